#include "render/gl/drivers.hpp"

#include <epoxy/egl.h>
#include <fmt/core.h>

#include <map>

#include "core/platform/process.hpp"

namespace diorama::render {
namespace {

bool canOpenLibrary(const char* library) { return loadSharedLibrary(library) != nullptr; }

std::vector<EGLDeviceEXT> eglDeviceHandles() {
  if (!listsExtension(eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS), "EGL_EXT_platform_device")) return {};
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLint count = 0;
  if (list == nullptr || list(0, nullptr, &count) == EGL_FALSE || count <= 0) return {};
  std::vector<EGLDeviceEXT> handles(count);
  if (list(count, handles.data(), &count) == EGL_FALSE) return {};
  handles.resize(count);
  return handles;
}

const char* eglDeviceString(EGLDeviceEXT handle, EGLint name) {
  return reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"))(
      handle, name);
}

}  // namespace

bool hasGlLibrary() { return canOpenLibrary("libOpenGL.so.0") || canOpenLibrary("libGL.so.1"); }

bool listsExtension(const char* list, const char* name) {
  return list != nullptr && epoxy_extension_in_string(list, name);
}

Result<std::vector<EglDevice>> listEglDevices() {
  if (!canOpenLibrary("libEGL.so.1") || !hasGlLibrary())
    return fail("no-gl", fmt::format("there is no OpenGL library; {}", kInstallGl));

  std::vector<EglDevice> devices;
  EglDevice software{std::string(kSoftwareDevice), {}};
  // Two handles with one device file, such as /dev/dri/card0, are one GPU.
  std::map<std::string, std::size_t> numberOfFile;
  for (EGLDeviceEXT handle : eglDeviceHandles()) {
    const char* extensions = eglDeviceString(handle, EGL_EXTENSIONS);
    if (listsExtension(extensions, "EGL_MESA_device_software")) {
      software.handles.push_back(handle);
      continue;
    }
    const char* file = listsExtension(extensions, "EGL_EXT_device_drm")
                           ? eglDeviceString(handle, EGL_DRM_DEVICE_FILE_EXT)
                           : nullptr;
    std::size_t number = devices.size();
    if (file != nullptr && *file != '\0') number = numberOfFile.try_emplace(file, number).first->second;
    if (number == devices.size()) devices.push_back({std::to_string(number), {}});
    devices[number].handles.push_back(handle);
  }
  if (!software.handles.empty()) devices.push_back(std::move(software));
  if (devices.empty())
    return fail("no-gl", fmt::format("no driver offers a device through EGL; {}", kInstallGl));
  return devices;
}

}  // namespace diorama::render
