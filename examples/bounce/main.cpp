#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <iostream>

struct Bounce {
  float gravity = 9.8F;
  float speed = 0;
  int bounces = 0;

  void update(const diorama::Context& at, double dt) {
    const auto seconds = static_cast<float>(dt);
    diorama::Vec3 position = at.world.transform(at.node).position;
    speed -= gravity * seconds;
    position.y += speed * seconds;
    if (position.y < 0.5F && speed < 0) {
      speed = -speed;
      ++bounces;
    }
    at.world.setPosition(at.node, position);
  }
};

diorama::Result<> draw(const diorama::World& world, const std::string& path) {
  auto renderer = diorama::Renderer::headless();
  if (!renderer) return diorama::fail(renderer.error());
  const auto stats = renderer->render(world, world.view(16.F / 9), {.width = 640, .height = 360});
  if (!stats) return diorama::fail(stats.error());
  const auto picture = renderer->picture();
  if (!picture) return diorama::fail(picture.error());
  const auto png = diorama::encodePng(*picture);
  if (!png) return diorama::fail(png.error());
  return diorama::writeFile(path, *png);
}

int main() {
  diorama::Game game;
  game.addAspect<Bounce>("Bounce").field("gravity", &Bounce::gravity, {.min = 0});

  const auto scene = game.open("balls.scene.json");
  if (!scene) {
    std::cerr << scene.error().text() << '\n';
    return 1;
  }
  for (const auto& problem : game.diagnostics()) std::cerr << problem.text() << '\n';

  for (int frame = 0; frame < 600; ++frame) game.step();

  const diorama::World& world = game.world();
  world.forEach<Bounce>([&](diorama::NodeId ball, const Bounce& bounce) {
    std::cout << world.address(ball) << " bounced " << bounce.bounces << " times\n";
  });

  const auto drawn = draw(world, "balls.png");
  if (!drawn) std::cerr << drawn.error().text() << '\n';
  return drawn ? 0 : 1;
}
