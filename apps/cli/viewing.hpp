/// The options that choose a picture's size, view and device, shared so that `pick` sees what `render` draws
/// and `serve` draws where `render` does.
#pragma once

#include <diorama/world.hpp>

#include "command.hpp"

namespace diorama::cli {

inline constexpr Parameter kSizeOption{"--size WxH", "The picture's size in pixels (default: 1280x720)"};
inline constexpr Parameter kCameraOption{"--camera ADDRESS", "Look through this camera node"};
inline constexpr Parameter kDeviceOption{
    "--device N|software",
    "Draw on this GPU, or on none; `diorama devices` lists them (default: the first that works)"};

Vec2 pictureSize(const Arguments& arguments);
/// Through --camera, else the scene's own view.
Result<View> chosenView(const Arguments& arguments, const World& world);

}  // namespace diorama::cli
