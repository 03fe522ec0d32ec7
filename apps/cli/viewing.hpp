/// The options that choose a picture's size and view, shared so that `pick` sees what `render` draws.
#pragma once

#include <diorama/world.hpp>

#include "command.hpp"

namespace diorama::cli {

inline constexpr Parameter kSizeOption{"--size WxH", "The picture's size in pixels (default: 1280x720)"};
inline constexpr Parameter kCameraOption{"--camera ADDRESS", "Look through this camera node"};

Vec2 pictureSize(const Arguments& arguments);
/// Through --camera, else the scene's own view.
Result<View> chosenView(const Arguments& arguments, const World& world);

}  // namespace diorama::cli
