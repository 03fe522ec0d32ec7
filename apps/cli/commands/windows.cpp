// `edit` and `play`. Both hand over to diorama-editor, so that this program links no Qt and starts quickly.
#include <fmt/core.h>

#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "output.hpp"
#include "platform.hpp"

namespace diorama::cli {
namespace {

constexpr Parameter kScreenshotOption{"--screenshot OUT",
                                      "Save the window as a PNG once the scene is drawn, and quit"};
constexpr Parameter kWindowSizeOption{"--size WxH", "The window's size"};

bool hasDisplay() {
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return true;
  }
  return false;
}

Result<> startWindow(const Arguments& arguments) {
  if (!hasDisplay()) {
    return fail("no-display",
                "there is no display; run it on a desktop or under xvfb-run, or use `diorama render` or "
                "`diorama serve`, which need none");
  }
  const std::string editor = thisProgram().replace_filename("diorama-editor");
  std::vector<std::string> words{editor};
  if (arguments.command().name == "play") words.emplace_back("--play");
  arguments.passOn(words, {"--edit", "--trust", "--json"},
                   {"--size", "--select", "--frames", "--arg", "--project", "--plugin", "--input", "--seed",
                    "--saves", "--record"});
  if (const std::string path = arguments.text("--screenshot"); arguments.has("--screenshot"))
    words.push_back("--screenshot=" + (isStandardOutput(path) ? "-" : path));
  if (arguments.has("SCENE")) words.insert(words.end(), {"--", arguments.text("SCENE")});

  const std::error_code error = becomeProgram(std::move(words));
  return fail(
      "no-editor",
      fmt::format("the editor cannot be started ({}); it is built only where Qt 6 is found", error.message()),
      {editor});
}

const Registration kEditWindowCommand({
    .name = "edit",
    .group = Group::Run,
    .summary = "Open the editor",
    .details =
        "A scene that does not exist yet is made when you save it. With no scene, the editor starts on "
        "a new one.",
    .opens = Opens::ForEdit,
    .loads = Loads::AroundTheView,
    .arguments = {{"[SCENE]", kSceneArgument.help}},
    .options = {kScreenshotOption,
                kWindowSizeOption,
                {"--select ADDRESS...", "Start with this node selected"}},
    .examples = {{"edit town.scene.json", "Edit a scene"},
                 {"edit town.scene.json --screenshot editor.png", "Save a picture of the editor's window"}},
    .run = startWindow,
    .endless = true,
});

const Registration kPlayWindowCommand({
    .name = "play",
    .group = Group::Run,
    .summary = "Play a scene in a window",
    .details =
        "Scripts see the keyboard and the pointer, and files that change on disk are reloaded. F6 pauses, "
        "F7 plays one frame, F11 fills the screen and Ctrl+Q quits.",
    .opens = Opens::ForPlay,
    .loads = Loads::AroundTheView,
    .arguments = {kSceneArgument},
    .options = {kScreenshotOption,
                kWindowSizeOption,
                {"--record FILE", "Write the keys and the pointer to a file, for --input"}},
    .examples = {{"play town.scene.json", "Play a scene"},
                 {"play level1.scene.json --record run.jsonl", "Record a run, to test the game with"}},
    .run = startWindow,
    .endless = true,
});

}  // namespace
}  // namespace diorama::cli
