#include <diorama/game.hpp>
#include <diorama/physics.hpp>
#include <memory>

#include "physics/queries.hpp"
#include "physics/step/step.hpp"

namespace diorama {
namespace physics {
namespace {

class Engine final : public PhysicsEngine {
 public:
  explicit Engine(Game& game)
      : game_(game),
        problems_(game),
        system_(game.addSystem("physics", FramePhase::AfterAspects, [this](Game& /*game*/, double dt) {
          if (Actors* actors = current()) step(*actors, game_.world(), dt);
        })) {}

  std::optional<Hit> cast(const CastShape& shape, Vec3 from, Vec3 to, const CastOptions& options) override {
    Actors* actors = current();
    return actors != nullptr ? physics::cast(*actors, game_.world(), shape, from, to, options) : std::nullopt;
  }

  std::vector<NodeId> overlap(const CastShape& shape, Vec3 at, const CastOptions& options) override {
    Actors* actors = current();
    return actors != nullptr ? physics::overlap(*actors, game_.world(), shape, at, options)
                             : std::vector<NodeId>();
  }

  std::vector<MarkerLine> outlines(Vec3 near) override {
    Actors* actors = current();
    return actors != nullptr ? physics::outlines(*actors, near) : std::vector<MarkerLine>();
  }

  void check() override { current(); }

  void restart() override {
    actors_.reset();
    problems_.clearAll();
  }

 private:
  /// The actors, in step with the world. They are null, and cost nothing, until it has a component of
  /// physics.
  Actors* current() {
    const World& world = game_.world();
    if (!actors_) {
      if (world.count<Collider>() + world.count<Body>() + world.count<Character>() + world.count<Joint>() ==
          0)
        return nullptr;
      actors_ = std::make_unique<Actors>(game_, problems_);
    }
    actors_->sync();
    return actors_.get();
  }

  Game& game_;
  Problems problems_;
  std::unique_ptr<Actors> actors_;
  Subscription system_;
};

void addComponents(ComponentRegistry& types) {
  constexpr int kVersion = 2;
  if (types.find("Collider") == nullptr) {
    types.addBuiltIn<Collider>("Collider", kVersion)
        .field("shape", &Collider::shape,
               {.choices = {"auto", "box", "sphere", "capsule", "cylinder", "hull", "mesh"}})
        .field("size", &Collider::size)
        .field("radius", &Collider::radius, {.min = 0})
        .field("height", &Collider::height, {.min = 0})
        .field("offset", &Collider::offset)
        .field("model", &Collider::model)
        .field("trigger", &Collider::trigger)
        .field("friction", &Collider::friction, {.min = 0})
        .field("bounce", &Collider::bounce, {.min = 0, .max = 1})
        .field("layer", &Collider::layer)
        .field("mask", &Collider::mask);
  }
  if (types.find("Body") == nullptr) {
    types.addBuiltIn<Body>("Body", kVersion)
        .field("mass", &Body::mass)
        .field("kinematic", &Body::kinematic)
        .field("velocity", &Body::velocity)
        .field("angularVelocity", &Body::angularVelocity)
        .field("damping", &Body::damping, {.min = 0})
        .field("upright", &Body::upright);
  }
  if (types.find("Character") == nullptr) {
    types.addBuiltIn<Character>("Character", kVersion)
        .field("radius", &Character::radius, {.min = 0})
        .field("height", &Character::height, {.min = 0})
        .field("step", &Character::step, {.min = 0})
        .field("slope", &Character::slope, {.min = 0, .max = 90})
        .field("velocity", &Character::velocity)
        .field("grounded", &Character::grounded)
        .field("push", &Character::push, {.min = 0})
        .field("layer", &Character::layer)
        .field("mask", &Character::mask);
  }
  if (types.find("Joint") == nullptr) {
    types.addBuiltIn<Joint>("Joint", kVersion)
        .field("kind", &Joint::kind, {.choices = {"fixed", "hinge", "slider", "ball"}})
        .field("to", &Joint::to)
        .field("axis", &Joint::axis)
        .field("pivot", &Joint::pivot)
        .field("limits", &Joint::limits)
        .field("motor", &Joint::motor)
        .field("strength", &Joint::strength, {.min = 0})
        .field("position", &Joint::position)
        .field("ends", &Joint::ends);
  }
}

}  // namespace
}  // namespace physics

void enablePhysics(Game& game) {
  physics::addComponents(game.components());
  game.setPhysics(std::make_unique<physics::Engine>(game));
}

}  // namespace diorama
