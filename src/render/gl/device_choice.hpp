/// Which device a headless renderer draws on, and what the user is told when one fails.
#pragma once

#include <diorama/renderer.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "render/gl/context.hpp"

namespace diorama::render {

struct OpenedDevice {
  std::unique_ptr<GlContext> context;
  /// Advice on using another device, to append to the message of a later driver failure. It may be empty.
  std::string wayRound{};
  /// One warning for each GPU that was skipped.
  Diagnostics warnings{};
};

/// Opens the device `id`, as Renderer::headless describes it. It never falls back from a device that was
/// named.
Result<OpenedDevice> openDevice(std::string_view id);

/// Opens each device in turn to learn its name.
Result<std::vector<RenderDevice>> describeDevices();

}  // namespace diorama::render
