#include <diorama/renderer.hpp>
#include <diorama/value.hpp>

#include "command.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

Result<> runDevices(const Arguments& /*arguments*/) {
  const auto devices = Renderer::devices();
  if (!devices) return fail(devices.error());
  const auto textOrNull = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
  for (const RenderDevice& device : *devices) {
    printLine(Value(Value::Object{{"id", device.id},
                                  {"name", textOrNull(device.name)},
                                  {"problem", textOrNull(device.problem)}})
                  .text());
  }
  return {};
}

const Registration kDevicesCommand({
    .name = "devices",
    .group = Group::Look,
    .summary = "List the GPUs and the software rasteriser, for --device",
    .details =
        "Prints a JSON line for each device: its id, which `render` and `serve` take after --device, and "
        "either its name or the problem that keeps it from drawing.",
    .examples = {{"devices", "See what this machine can draw on"}},
    .run = runDevices,
});

}  // namespace
}  // namespace diorama::cli
