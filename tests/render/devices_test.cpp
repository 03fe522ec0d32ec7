/// The choice of a device, on machines that are made up by standing in for EGL's list of devices.
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "drawing.hpp"
#include "render/gl/drivers.hpp"
#include "stand_in.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// One entry of EGL's list. Those that work draw on the real software rasteriser.
struct ListedDevice {
  /// Null for the software rasteriser.
  const char* file = nullptr;
  /// GL_RENDERER, or null for one whose driver does not start.
  const char* name = nullptr;
};

struct MadeUpMachine {
  std::vector<ListedDevice> devices;
  /// Those whose drivers were started, in that order.
  std::vector<ListedDevice> started;
  EGLDisplay realDisplay = EGL_NO_DISPLAY;
  PFNEGLGETPROCADDRESSPROC realProcAddress = nullptr;
  PFNGLGETSTRINGPROC realString = nullptr;
} machine;

EGLBoolean listMadeUpDevices(EGLint /*most*/, EGLDeviceEXT* handles, EGLint* count) {
  *count = static_cast<EGLint>(machine.devices.size());
  for (EGLint number = 0; handles != nullptr && number < *count; ++number)
    handles[number] = &machine.devices[number];
  return EGL_TRUE;
}

const char* describeMadeUpDevice(EGLDeviceEXT handle, EGLint what) {
  const char* file = static_cast<ListedDevice*>(handle)->file;
  if (what != EGL_EXTENSIONS) return file;
  return file != nullptr ? "EGL_EXT_device_drm" : "EGL_MESA_device_software";
}

EGLDisplay openMadeUpDevice(EGLenum /*platform*/, void* handle, const EGLint* /*attributes*/) {
  const ListedDevice& device = machine.started.emplace_back(*static_cast<ListedDevice*>(handle));
  return device.name != nullptr ? machine.realDisplay : EGL_NO_DISPLAY;
}

auto madeUpProcAddress(const char* name) -> void (*)() {
  const std::string_view wanted = name;
  if (wanted == "eglQueryDevicesEXT") return reinterpret_cast<void (*)()>(listMadeUpDevices);
  if (wanted == "eglQueryDeviceStringEXT") return reinterpret_cast<void (*)()>(describeMadeUpDevice);
  if (wanted == "eglGetPlatformDisplayEXT") return reinterpret_cast<void (*)()>(openMadeUpDevice);
  return machine.realProcAddress(name);
}

const GLubyte* madeUpString(GLenum what) {
  return what == GL_RENDERER ? reinterpret_cast<const GLubyte*>(machine.started.back().name)
                             : machine.realString(what);
}

constexpr ListedDevice kRasteriser{nullptr, "llvmpipe"};

class Devices : public DrawingTest {
 protected:
  void install(std::vector<ListedDevice> devices) {
    // A first frame makes libepoxy resolve its pointers, which it would otherwise do over the stand-ins.
    open("");
    draw();
    const auto display =
        reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(eglGetProcAddress("eglGetPlatformDisplayEXT"));
    void* software = must(render::listEglDevices()).back().handles.front();
    machine = {std::move(devices),
               {},
               display(EGL_PLATFORM_DEVICE_EXT, software, nullptr),
               epoxy_eglGetProcAddress,
               epoxy_glGetString};
    procAddress_.emplace(epoxy_eglGetProcAddress, madeUpProcAddress);
    string_.emplace(epoxy_glGetString, madeUpString);
  }

  static std::string errorOf(const Result<Renderer>& made) { return made ? "" : made.error().text(); }

 private:
  std::optional<StandIn<PFNEGLGETPROCADDRESSPROC>> procAddress_;
  std::optional<StandIn<PFNGLGETSTRINGPROC>> string_;
};

TEST_F(Devices, ANumberChoosesAGpuAndSoftwareStartsNone) {
  install({kRasteriser, {"/dev/dri/card0", "First"}, {"/dev/dri/card1", "Second"}});
  EXPECT_EQ(must(Renderer::headless("software")).device(), "llvmpipe");
  EXPECT_EQ(machine.started.size(), 1U);
  EXPECT_EQ(must(Renderer::headless("1")).device(), "Second");
  EXPECT_EQ(must(Renderer::headless("0")).device(), "First");
  const Renderer chosen = must(Renderer::headless());
  EXPECT_EQ(chosen.device(), "First");
  EXPECT_THAT(chosen.warnings(), testing::IsEmpty());
}

TEST_F(Devices, AGpuThatTwoDriversListHasOneNumber) {
  install({{"/dev/dri/card0", "First"},
           {"/dev/dri/card1", nullptr},
           {"/dev/dri/card1", "Second"},
           {"/dev/dri/card0", nullptr},
           {"/dev/dri/card2", "llvmpipe (LLVM)"},
           kRasteriser});
  std::vector<std::string> rows;
  for (const RenderDevice& device : must(Renderer::devices()))
    rows.push_back(device.id + "|" + device.name + "|" + device.problem);
  EXPECT_THAT(rows,
              testing::ElementsAre("0|First|", "1|Second|", "2||it has no driver but the software rasteriser",
                                   "software|llvmpipe|"));
}

TEST_F(Devices, TheDefaultPassesOverAFailingGpuWithAWarning) {
  install({{"/dev/dri/card0", nullptr}, {"/dev/dri/card1", "Second"}, kRasteriser});
  const Renderer second = must(Renderer::headless());
  EXPECT_EQ(second.device(), "Second");
  ASSERT_EQ(second.warnings().size(), 1U);
  EXPECT_THAT(second.warnings()[0].text(),
              AllOf(HasSubstr("warning[gpu-skipped]: GPU 0 cannot draw"), HasSubstr("`--device 1`")));

  machine.devices[1].name = nullptr;
  const Renderer software = must(Renderer::headless());
  EXPECT_EQ(software.device(), "llvmpipe");
  EXPECT_EQ(software.warnings().size(), 2U);

  machine.devices.pop_back();
  EXPECT_THAT(errorOf(Renderer::headless()),
              AllOf(HasSubstr("no-gl"), HasSubstr("GPU 1 cannot draw"), HasSubstr("libegl-mesa0")));
}

TEST_F(Devices, AGpuThatWasAskedForIsNotReplaced) {
  install({{"/dev/dri/card0", nullptr}, {"/dev/dri/card1", "Second"}, kRasteriser});
  EXPECT_THAT(errorOf(Renderer::headless("0")),
              AllOf(HasSubstr("error[no-gl]: GPU 0 cannot draw"), HasSubstr("`--device software`")));
  EXPECT_THAT(errorOf(Renderer::headless("2")),
              AllOf(HasSubstr("no-device"), HasSubstr("`0` (cannot draw"), HasSubstr("`1` (Second)"),
                    HasSubstr("`software` (llvmpipe)")));
}

TEST_F(Devices, ADriverThatRefusesAShaderNamesTheWayRound) {
  install({{"/dev/dri/card0", "First"}, kRasteriser});
  spawn(R"({"mesh": {"kind": "box"}})");
  const StandIn refuse(epoxy_glGetProgramiv, [](GLuint, GLenum, GLint* linked) { *linked = GL_FALSE; });
  const auto failureOn = [&](std::string_view device) {
    const auto drawn = must(Renderer::headless(device)).render(*world, view, options);
    return drawn ? "" : drawn.error().text();
  };
  EXPECT_THAT(failureOn(""), AllOf(HasSubstr("refused a shader"), HasSubstr("GPU 0, First"),
                                   HasSubstr("`--device software`")));
  EXPECT_THAT(failureOn("software"), AllOf(HasSubstr("refused a shader"), Not(HasSubstr("--device"))));
}

}  // namespace
}  // namespace diorama::test
