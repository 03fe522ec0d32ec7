#include "render/gl/device_choice.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "render/gl/drivers.hpp"

namespace diorama::render {
namespace {

constexpr std::string_view kChooseAnotherDevice =
    "draw without a GPU with `--device software`, or on another with `--device N` (in C++, pass the same "
    "word to Renderer::headless)";

struct NamedContext {
  std::unique_ptr<GlContext> context;
  /// GL_RENDERER.
  std::string name;
};

Result<NamedContext> openEglHandle(void* handle, bool isGpu) {
  auto context = GlContext::headless(handle);
  if (!context) return fail(context.error());
  std::string name;
  {
    const GlContext::Use use(**context);
    if (auto entered = use.entered(); !entered) return fail(entered.error());
    if (const GLubyte* text = glGetString(GL_RENDERER)) name = reinterpret_cast<const char*>(text);
  }
  // Mesa runs its rasteriser under the handle of a GPU that it has no driver for.
  if (isGpu && (name.starts_with("llvmpipe") || name.starts_with("softpipe")))
    return fail("no-gl", "it has no driver but the software rasteriser");
  return NamedContext{std::move(*context), std::move(name)};
}

/// Opens a device with the first of its drivers that works, or else returns the first driver's failure.
Result<NamedContext> openEglDevice(const EglDevice& device) {
  std::optional<Error> first;
  for (void* handle : device.handles) {
    auto opened = openEglHandle(handle, device.isGpu());
    if (opened) return opened;
    if (!first) first = opened.error();
  }
  return fail(first.value_or(Error{}));
}

std::string cannotDraw(const EglDevice& device, const Error& why) {
  return fmt::format("{} cannot draw: {}", device.isGpu() ? "GPU " + device.id : "the software rasteriser",
                     why.first().message);
}

OpenedDevice openedAs(const EglDevice& device, NamedContext opened, Diagnostics warnings = {}) {
  return {std::move(opened.context),
          device.isGpu()
              ? fmt::format(". This is GPU {}, {}; {}", device.id, opened.name, kChooseAnotherDevice)
              : "",
          std::move(warnings)};
}

Result<OpenedDevice> openFirstThatWorks(const std::vector<EglDevice>& devices) {
  std::vector<std::string> failures;
  for (const EglDevice& device : devices) {
    auto opened = openEglDevice(device);
    if (!opened) {
      failures.push_back(cannotDraw(device, opened.error()));
      continue;
    }
    Diagnostics warnings;
    warnings.reserve(failures.size());
    for (const std::string& failure : failures) {
      warnings.push_back({Severity::Warning,
                          "gpu-skipped",
                          {},
                          fmt::format("{}; {} draws instead. Choose it with `--device {}` to skip the GPU "
                                      "without this warning",
                                      failure, opened->name, device.id)});
    }
    return openedAs(device, std::move(*opened), std::move(warnings));
  }
  std::string causes;
  for (const std::string& failure : failures) causes += (causes.empty() ? "" : "; ") + failure;
  return fail("no-gl", fmt::format("no driver offers OpenGL 4.5 through EGL ({}); {}", causes, kInstallGl));
}

std::vector<RenderDevice> describeEglDevices(const std::vector<EglDevice>& devices) {
  std::vector<RenderDevice> described;
  for (const EglDevice& device : devices) {
    const auto opened = openEglDevice(device);
    described.push_back(
        {device.id, opened ? opened->name : "", opened ? "" : opened.error().first().message});
  }
  return described;
}

Failure noSuchDevice(std::string_view id, const std::vector<EglDevice>& devices) {
  std::string list;
  for (const RenderDevice& device : describeEglDevices(devices)) {
    list += fmt::format("{}`{}` ({})", list.empty() ? "" : ", ", device.id,
                        device.problem.empty() ? device.name : "cannot draw: " + device.problem);
  }
  if (id == kSoftwareDevice) {
    return fail("no-device", fmt::format("there is no software rasteriser, only {}; {}", list, kInstallGl));
  }
  return fail("no-device", fmt::format("there is no device \"{}\"; {}choose from {}", id,
                                       devices.front().isGpu() ? "" : "no GPU was found, so ", list));
}

}  // namespace

Result<OpenedDevice> openDevice(std::string_view id) {
  const auto devices = listEglDevices();
  if (!devices) return fail(devices.error());
  if (id.empty()) return openFirstThatWorks(*devices);
  const auto device = std::ranges::find(*devices, id, &EglDevice::id);
  if (device == devices->end()) return noSuchDevice(id, *devices);
  auto opened = openEglDevice(*device);
  if (opened) return openedAs(*device, std::move(*opened));
  return fail("no-gl", fmt::format("{}; {}", cannotDraw(*device, opened.error()),
                                   device->isGpu() ? kChooseAnotherDevice : kInstallGl));
}

Result<std::vector<RenderDevice>> describeDevices() { return listEglDevices().map(describeEglDevices); }

}  // namespace diorama::render
