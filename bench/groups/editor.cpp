// The editor needs Qt and a display, so its measures are a program of their own: ../editor/.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "bench.hpp"

namespace diorama::bench {
namespace {

void startEditorBench(const Context& context) {
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("diorama_editor_bench");
  turnOffRasteriser();
  setenv("QT_QPA_PLATFORM", "xcb", 1);
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"}) {
    setenv(name, context.scratch.c_str(), 1);
  }
  execlp("xvfb-run", "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x800x24", program.c_str(),
         context.scenes.c_str(), context.scratch.c_str(), nullptr);
  require(false, "xvfb-run starts");
}

const Group kEditorGroup("editor", "opening, selecting, dragging, painting and idling in the editor",
                         startEditorBench);

}  // namespace
}  // namespace diorama::bench
