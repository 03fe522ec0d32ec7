// Plays a scene for five seconds with no window, and draws it to game.png.
#include <cstdio>
#include <diorama/physics.hpp>
#include <diorama/plugin.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>

namespace {

diorama::Result<> draw(const diorama::World& world) {
  auto renderer = diorama::Renderer::headless();
  if (!renderer) return diorama::fail(renderer.error());
  return renderer->render(world, world.view(16.F / 9))
      .and_then([&](const diorama::RenderStats&) { return renderer->picture(); })
      .and_then([](const diorama::Picture& picture) { return diorama::encodePng(picture); })
      .and_then([](const std::string& png) { return diorama::writeFile("game.png", png); });
}

diorama::Result<> play(const std::string& path) {
  diorama::Game game;
  diorama::enableLua(game);
  diorama::enablePhysics(game);
  dioramaRegister(game);
  if (const auto scene = game.open(path); !scene) return diorama::fail(scene.error());
  while (game.time() < 5) game.step();
  if (const diorama::Diagnostics problems = game.diagnostics(); diorama::hasErrors(problems))
    return diorama::fail(diorama::Error{problems});

  const diorama::World& world = game.world();
  std::printf("The ball hopped %s times.\n",
              world.get(world.find("ball"), "components.Hopper.hops").text().c_str());
  return draw(world);
}

}  // namespace

int main(int argc, char** argv) {
  const diorama::Result<> played = play(argc > 1 ? argv[1] : "main.scene.json");
  if (!played) std::fprintf(stderr, "%s\n", played.error().text().c_str());
  return played ? 0 : 1;
}
