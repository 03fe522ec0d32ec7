/// The system's OpenGL libraries, and the devices that its EGL drivers offer.
#pragma once

#include <diorama/result.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::render {

/// The advice in an error which says that no driver was found.
inline constexpr std::string_view kInstallGl =
    "install Mesa's, which needs no GPU (sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0), "
    "or your GPU's own driver";

/// RenderDevice::id of the software rasteriser.
inline constexpr std::string_view kSoftwareDevice = "software";

/// One GPU, or the software rasteriser.
struct EglDevice {
  /// The device's RenderDevice::id.
  std::string id;
  /// An EGLDeviceEXT from each driver that lists it. Mesa also lists a GPU that only NVIDIA's driver can run.
  std::vector<void*> handles;

  bool isGpu() const { return id != kSoftwareDevice; }
};

/// The GPUs in EGL's order, then the software rasteriser; a failure if there is no device. No driver is
/// started, so a GPU keeps its number whether or not those before it work.
Result<std::vector<EglDevice>> listEglDevices();

/// Whether an OpenGL library is installed. Check this first: libepoxy aborts when a GL call finds no library.
bool hasGlLibrary();

/// Whether a list of extensions, which may be null, has this one.
bool listsExtension(const char* list, const char* name);

}  // namespace diorama::render
