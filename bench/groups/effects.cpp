// What each effect adds to a whole frame of the demo town.
#include <fmt/core.h>

#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>
#include <filesystem>

#include "bench.hpp"

namespace diorama::bench {
namespace {

struct Effect {
  std::string_view name;
  /// Members of the layer's `env`, and of its overrides.
  std::string env;
  std::string overrides{};
};

std::string forEightLamps(std::string_view fields) {
  std::string overrides;
  for (int lamp = 2; lamp <= 9; ++lamp) overrides += fmt::format(R"("lamp{}/glow": {},)", lamp, fields);
  return overrides;
}

void measureEffects(const Context& context) {
  const std::string night =
      Value(std::filesystem::absolute("examples/town/night.scene.json").string()).text();
  const std::string plain = context.write(
      "plain.scene.json", fmt::format(R"({{"diorama": 2, "env": {{"ambientOcclusion": 0, "bloom": 0}},
                      "root": {{"prefab": {}, "overrides": {{{} "fountain/jet": {{"material": {{"opacity": 1}}}}}}}}}})",
                                      night, forEightLamps(R"({"light": {"shadows": false}})")));
  const auto effects =
      std::to_array<Effect>({{"none", ""},
                             {"sky", R"("sky": true)"},
                             {"occlusion", R"("ambientOcclusion": 1)"},
                             {"bloom", R"("bloom": 1)"},
                             {"point_shadows", "", forEightLamps(R"({"light": {"shadows": true}})")},
                             {"blending", "", R"("land/canal": {"material": {"opacity": 0.6}})"},
                             {"glass", "", R"("land/canal": {"material": {"transmission": 1}})"}});

  Renderer renderer = must(Renderer::headless());
  const Report report{"town"};
  for (const Effect& effect : effects) {
    Game game({.mode = Mode::Edit});
    enableLua(game);
    must(game.open(context.write(
        "effect.scene.json",
        fmt::format(R"({{"diorama": 2, "env": {{{}}}, "root": {{"prefab": {}, "overrides": {{{}}}}}}})",
                    effect.env, Value(plain).text(), effect.overrides))));
    require(game.diagnostics().empty(), "the town loads");
    World& world = game.world();
    View view = world.view(16.F / 9);
    const NodeId fountain = must(world.require("fountain"));
    // Something moves, so that every shadow map is drawn again.
    const auto frame = [&] {
      view.position.y += 0.01F;
      world.setPosition(fountain, world.transform(fountain).position + Vec3(0.001F, 0, 0));
      must(renderer.render(world, view));
      must(renderer.picture());
    };
    frame();
    report.time(fmt::format("effect_{}", effect.name), 5, frame);
  }
}

const Group kEffectsGroup("effects", "the town at night, with one effect at a time", measureEffects);

}  // namespace
}  // namespace diorama::bench
