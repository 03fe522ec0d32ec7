#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <filesystem>

#include "bench.hpp"

namespace diorama::bench {
namespace {

constexpr const char* kFoxModel = "../shared/models/khronos-sample-assets/Fox/glTF-Binary/Fox.glb";

std::string herdOfFoxes(int count) {
  const std::string model = Value(std::filesystem::absolute(kFoxModel).string()).text();
  std::string nodes;
  for (int i = 0; i < count; ++i) {
    nodes += fmt::format(R"("fox{}": {{"model": {}, "position": [{}, 0, {}], "scale": 0.01,
      "components": {{"Animator": {{"clip": "[{}]", "start": {}}}}}}},)",
                         i, model, i % 40, i / 40 * 2, i % 3, i * 0.013);
  }
  return R"({"nodes": {)" + nodes + "}}";
}

void measureAnimation(const Context& context) {
  if (!std::filesystem::exists(kFoxModel)) {
    fmt::print(stderr, "skipped: it needs Khronos's sample fox at {}\n", kFoxModel);
    return;
  }
  Game game;
  must(game.open(context.write("foxes.scene.json", herdOfFoxes(1000))));
  require(game.diagnostics().empty(), "the foxes load");
  const World& world = game.world();
  const Bounds before = world.bounds(world.find("fox998"));
  const Report report{"foxes1000"};
  report.time("animated_frame", 30, [&] { game.step(); }, {.atMost = 1000.0 / 60});
  require(world.bounds(world.find("fox998")) != before, "the foxes move");
  report.time("animated_frame_and_100_picks", 30, [&] {
    game.step();
    for (int i = 0; i < 100; ++i) {
      require(world.pick({Vec3(i % 40, 5, i / 4 * 2), {0, -1, 0}}).has_value(), "a ray finds a fox's back");
    }
  });

  turnOffRasteriser();
  Renderer renderer = must(Renderer::headless("software"));
  const View view = world.view(16.F / 9);
  report.time("animated_frame_and_submit", 10, [&] {
    game.step();
    require(must(renderer.render(world, view)).drawn == 1000, "every fox is drawn");
  });
}

const Group kAnimationGroup("animation", "1,000 skinned foxes, each playing by itself", measureAnimation);

}  // namespace
}  // namespace diorama::bench
