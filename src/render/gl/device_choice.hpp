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
  /// To append to the message of a later failure of the driver: how to draw elsewhere. It may be empty.
  std::string wayRound{};
  /// One for each GPU that was passed over.
  Diagnostics warnings{};
};

/// `id` is as for Renderer::headless. A device that was asked for is never replaced by another.
Result<OpenedDevice> openDevice(std::string_view id);

/// Opens each device in turn to learn its name.
Result<std::vector<RenderDevice>> describeDevices();

}  // namespace diorama::render
