#include <diorama/physics.hpp>
#include <diorama/plugin.hpp>

namespace {

/// Jumps whenever its node's Body hits something.
struct Hopper {
  float speed = 5;
  int hops = 0;

  void onCollide(const diorama::Context& at, const diorama::EventInfo& /*event*/) {
    ++hops;
    if (auto* body = at.world.modify<diorama::Body>(at.node)) body->velocity.y = speed;
  }
};

}  // namespace

/// Registers the project's types, for the program and for the plugin.
void dioramaRegister(diorama::Game& game) {
  game.addAspect<Hopper>("Hopper").field("speed", &Hopper::speed, {.min = 0}).field("hops", &Hopper::hops);
  game.addHandler("collide", &Hopper::onCollide);
}
