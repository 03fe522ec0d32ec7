// Whole frames on a GPU. The group is skipped where there is none.
#include <fmt/core.h>

#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>
#include <functional>

#include "bench.hpp"

namespace diorama::bench {
namespace {

RenderOptions fullHd() { return {.width = 1920, .height = 1080}; }

/// The mean time of a frame in a run of them. The picture is read once, which waits for the GPU.
void timeRun(const Report& report, std::string_view measure, Renderer& renderer, const World& world,
             View view, const std::function<void()>& beforeFrame, const RenderOptions& options = fullHd()) {
  constexpr int kFrames = 60;
  const double run = leastTime(3, [&] {
    for (int frame = 0; frame < kFrames; ++frame) {
      beforeFrame();
      view.position.y += 0.001F;
      must(renderer.render(world, view, options));
    }
    must(renderer.picture());
  });
  report.value(fmt::format("{}_wall", measure), run / kFrames, "ms");
}

void measureTown(Renderer& renderer, const std::string& name) {
  Game game;
  enableLua(game);
  must(game.open(fmt::format("examples/town/{}.scene.json", name)));
  timeRun({name}, "gpu_frame", renderer, game.world(), game.world().view(16.F / 9),
          [&] { game.step(1.F / 60); });
}

void measureStill(const Report& report, Renderer& renderer, const std::string& path) {
  World world;
  must(world.load(path));
  const View view = world.view(16.F / 9);
  report.time("gpu_first_frame", 1, [&] {
    const RenderStats stats = must(renderer.render(world, view, fullHd()));
    require(stats.drawn == world.stats().meshes, "the whole scene is in view");
    must(renderer.picture());
  });
  timeRun(report, "gpu_frame", renderer, world, view, [] {});
  const std::vector<NodeId> roots = world.roots();
  timeRun(report, "gpu_frame_all_moved", renderer, world, view, [&] {
    for (const NodeId root : roots)
      world.setPosition(root, world.transform(root).position + Vec3(0, 0.001F, 0));
  });
  RenderOptions full = fullHd();
  full.detail = Detail::Full;
  timeRun(report, "gpu_frame_full_detail", renderer, world, view, [] {}, full);
}

void measureGpuFrames(const Context& context) {
  const auto devices = must(Renderer::devices());
  if (devices.empty() || devices.front().id == "software" || !devices.front().problem.empty()) {
    fmt::print(stderr, "gpu: skipped, since no GPU can draw\n");
    return;
  }
  Renderer renderer = must(Renderer::headless(devices.front().id));
  measureTown(renderer, "town");
  measureTown(renderer, "night");
  measureStill({"city10000"}, renderer, context.city());
  measureStill({"flat"}, renderer, context.flat());
}

const Group kGpuGroup("gpu", "whole frames of the town and the city at 1080p, if there is a GPU",
                      measureGpuFrames);

}  // namespace
}  // namespace diorama::bench
