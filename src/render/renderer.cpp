#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <diorama/renderer.hpp>
#include <diorama/world.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <new>
#include <type_traits>

#include "render/gl/context.hpp"
#include "render/gl/device_choice.hpp"
#include "render/passes/color_pass.hpp"
#include "render/passes/surface_pass.hpp"

namespace diorama {
namespace {

Result<> checkView(const View& view) {
  const Camera& camera = view.camera;
  const float turn = glm::length(view.rotation);
  if (!std::isfinite(glm::length(view.position)) || !std::isfinite(turn) || turn == 0) {
    return fail(
        "bad-value",
        "the view's position or rotation is not finite; check the transforms of the camera and its parents");
  }
  const bool lens =
      camera.ortho > 0 ? std::isfinite(camera.ortho) : camera.fov > 0 && camera.fov < 180 && camera.near > 0;
  if (!lens || !std::isfinite(camera.near) || !(camera.far > camera.near)) {
    return fail("bad-value", fmt::format("a camera with fov {}, ortho {}, near {} and far {} sees nothing; "
                                         "keep fov between 0 and 180, and near between 0 and far",
                                         camera.fov, camera.ortho, camera.near, camera.far));
  }
  return {};
}

Result<> checkSize(const RenderOptions& options, int most) {
  if (std::min(options.width, options.height) >= 1 && std::max(options.width, options.height) <= most)
    return {};
  return fail("limit", fmt::format("a picture of {}x{} pixels cannot be drawn; keep each side from 1 to {}",
                                   options.width, options.height, most));
}

/// All the objects that belong to the GL context.
struct GpuSide {
  render::Device device;
  render::ColorPass color{device.memoryStats};
  render::HiddenNodes hidden;
  std::uint64_t tightVersion = 0;

  render::Frame beginFrame(const World& world, const View& view, const RenderOptions& options, bool streams) {
    device.memoryStats.uploaded = 0;
    device.sync(world.state(), view.exactPosition(), options.repeatable, streams);
    if (options.repeatable &&
        std::exchange(tightVersion, device.tables.version()) != device.tables.version()) {
      device.tables.tightenBounds(world.state());
    }
    hidden.update(world, options.hidden);
    const DVec3 origin = device.tables.origin();
    const render::Lens lens(view.from(origin), options.width, options.height, device.tables.bounds());
    return {world, world.state(), world.environment(), options, hidden, lens, origin};
  }
};

}  // namespace

struct Renderer::State {
  static Result<Renderer> open(render::OpenedDevice opened) {
    auto state = std::make_unique<State>();
    state->context = std::move(opened.context);
    state->wayRound = std::move(opened.wayRound);
    state->warnings = std::move(opened.warnings);
    const auto described = state->run([&](GpuSide&) {
      state->device = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
      return state->largestSide =
                 std::min(render::glLimit(GL_MAX_TEXTURE_SIZE), render::glLimit(GL_MAX_RENDERBUFFER_SIZE));
    });
    if (!described) return fail(described.error());
    return Renderer(std::move(state));
  }

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    const render::GlContext::Use use(*context);
    std::optional<render::GlObject::NoContextScope> abandon;
    if (!use.entered()) abandon.emplace();
    gpu.reset();
  }

  /// Does some work in the context. After a failure nothing on the GPU is trusted: the next call starts
  /// afresh.
  template <class Work>
  Result<std::invoke_result_t<Work, GpuSide&>> run(Work work) {
    if (lost) return fail(*lost);
    const render::GlContext::Use use(*context);
    if (auto entered = use.entered(); !entered) return fail(entered.error());
    Error error;
    try {
      if (!gpu) gpu = std::make_unique<GpuSide>();
      auto result = work(*gpu);
      render::requireGl();
      return result;
    } catch (const render::GlFailure& failure) {
      error = failure.error;
    } catch (const std::bad_alloc&) {
      error = render::outOfGpuMemory().value();
    }
    gpu.reset();
    if (error.first().code.starts_with("gl-")) error.diagnostics.back().message += wayRound;
    if (error.first().code == "gl-lost") lost = error;
    return fail(error);
  }

  Result<> check(const View& view, const RenderOptions& options) const {
    return checkSize(options, largestSide).and_then([&] { return checkView(view); });
  }

  std::unique_ptr<render::GlContext> context;
  std::unique_ptr<GpuSide> gpu;
  std::optional<Error> lost;
  std::string device;
  std::string wayRound;
  Diagnostics warnings;
  int largestSide = 0;
};

Renderer::Renderer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

Result<Renderer> Renderer::headless() { return headless({}); }

Result<Renderer> Renderer::headless(std::string_view device) {
  return render::openDevice(device).and_then(State::open);
}

Result<std::vector<RenderDevice>> Renderer::devices() { return render::describeDevices(); }

Result<Renderer> Renderer::inCurrentContext() {
  auto context = render::GlContext::current();
  if (!context) return fail(context.error());
  return State::open({.context = std::move(*context)});
}

Result<RenderStats> Renderer::render(const World& world, const View& view, const RenderOptions& options) {
  if (auto valid = state_->check(view, options); !valid) return fail(valid.error());
  return state_->run([&](GpuSide& gpu) {
    const bool streams = options.detail == Detail::Streaming && !options.repeatable;
    const render::Frame frame = gpu.beginFrame(world, view, options, streams);
    render::Device& device = gpu.device;
    const bool streaming = options.detail != Detail::Full &&
                           device.tables.items().batches().makeLevels(options.detail == Detail::Reduced);
    RenderStats stats = gpu.color.draw(device, frame);
    device.geometry.trim();
    stats.uploadedBytes = device.memoryStats.uploaded;
    stats.residentBytes = device.memoryStats.resident;
    stats.streaming = streaming;
    stats.uploading = device.uploader.busy();
    return stats;
  });
}

Result<Picture> Renderer::picture() {
  if (!state_->lost && (!state_->gpu || state_->gpu->color.result() == nullptr)) {
    return fail("bad-value", "there is no frame to read; draw one with `render` first");
  }
  return state_->run([](GpuSide& gpu) {
    const render::Target& target = *gpu.color.result();
    return Picture{target.format().width, target.format().height,
                   target.read<std::uint8_t>(0, GL_RGBA, GL_UNSIGNED_BYTE, 4)};
  });
}

Result<Surfaces> Renderer::surfaces(const World& world, const View& view, const RenderOptions& options) {
  if (auto valid = state_->check(view, options); !valid) return fail(valid.error());
  return state_->run([&](GpuSide& gpu) {
    return render::drawSurfaces(gpu.device, gpu.beginFrame(world, view, options, false));
  });
}

std::string Renderer::device() const { return state_->device; }
Diagnostics Renderer::warnings() const { return state_->warnings; }

}  // namespace diorama
