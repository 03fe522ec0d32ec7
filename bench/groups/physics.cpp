// Falling boxes beside the same in bare Bullet, sleeping ones, and a city of colliders.
#include <btBulletDynamicsCommon.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <diorama/game.hpp>
#include <diorama/physics.hpp>
#include <memory>
#include <vector>

#include "bench.hpp"

namespace diorama::bench {
namespace {

constexpr int kBoxes = 5000;
/// Three seconds, in which the boxes fall, hit each other, and begin to settle.
constexpr int kFallFrames = 180;

/// Five layers, each a little askew of the one below.
Vec3 startOfBox(int number) {
  const int layer = number / 1000;
  const int row = number % 1000 / 40;
  return Vec3(number % 40 * 2.0 + layer * 0.1, 1 + layer * 1.5, row * 2.0 + layer * 0.05);
}

/// Bullet with the shapes, frictions and settings that Diorama gives it.
class BareBullet {
 public:
  BareBullet() {
    world_.setGravity({0, -9.81, 0});
    box_.setMargin(0.01);
    floor_.setMargin(0.01);
    world_.getSolverInfo().m_splitImpulsePenetrationThreshold = -0.005;
    world_.getSolverInfo().m_numIterations = 20;
    add(0, floor_, {0, -0.5F, 0});
    for (int i = 0; i < kBoxes; ++i) add(1, box_, startOfBox(i));
  }
  void step() { world_.stepSimulation(1.0 / 60, 0); }
  double heightOfLast() const { return bodies_.back()->getWorldTransform().getOrigin().y(); }

 private:
  void add(double mass, btCollisionShape& shape, Vec3 at) {
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape);
    shape.calculateLocalInertia(mass, info.m_localInertia);
    info.m_startWorldTransform.setOrigin({at.x, at.y, at.z});
    info.m_friction = std::sqrt(0.5);
    info.m_linearSleepingThreshold = 0.04;
    info.m_angularSleepingThreshold = 0.08;
    world_.addRigidBody(bodies_.emplace_back(std::make_unique<btRigidBody>(info)).get());
  }

  btBoxShape box_{{0.5, 0.5, 0.5}};
  btBoxShape floor_{{200, 0.5, 200}};
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

void measureBoxes(const Context& context) {
  std::string text = R"({"diorama": 2, "nodes": {"floor": {"mesh": {"kind": "box", "size": [400, 1, 400]},
    "position": [0, -0.5, 0], "components": {"Collider": {}}},)";
  for (int i = 0; i < kBoxes; ++i) {
    text += fmt::format(
        R"("box{}": {{"mesh": {{"kind": "box"}}, "position": {}, "components": {{"Collider": {{}}, "Body": {{}}}}}},)",
        i, Value(startOfBox(i)).text());
  }
  Game game;
  enablePhysics(game);
  const Scene scene = must(game.open(context.write("boxes.scene.json", text + "}}")));
  const NodeId last = scene.find(fmt::format("box{}", kBoxes - 1));
  game.diagnostics();
  BareBullet bare;
  // They take turns, so that a busy moment on the machine falls on both.
  double ours = 0;
  double theirs = 0;
  for (int frame = 0; frame < kFallFrames; frame += 10) {
    ours += leastTime(1, [&] {
      for (int i = 0; i < 10; ++i) game.step();
    });
    theirs += leastTime(1, [&] {
      for (int i = 0; i < 10; ++i) bare.step();
    });
  }
  require(std::abs(game.world().transform(last).position.y - 4.5) < 0.1 &&
              std::abs(bare.heightOfLast() - 4.5) < 0.1,
          "the boxes stack up");
  const Report report{"boxes5000"};
  report.value("falling_frame", ours / kFallFrames, "ms");
  report.value("falling_over_bullet", ours / theirs, "ratio", {.atMost = 1.15});

  const auto isAwake = [&] {
    bool any = false;
    game.world().forEach<Body>([&](NodeId, const Body& body) { any |= body.velocity != Vec3(0); });
    return any;
  };
  while (isAwake() && game.time() < 60) game.step();
  require(!isAwake(), "the boxes fall asleep");
  report.time("sleeping_frame", 100, [&] { game.step(); }, {.atMost = 0.01});
}

void measureCityOfColliders(const Context& context) {
  const auto copy = [&](const std::string& name) {
    return context.write(name, must(diskFiles()->read(context.scenes + "/" + name)));
  };
  copy("block.scene.json");
  Value lamp = must(Value::parse(must(diskFiles()->read(context.scenes + "/lamp.scene.json"))));
  lamp.set("diorama", 2);
  lamp.set("root", must(Value::parse(R"({"components": {"Collider": {}}})")));
  context.write("lamp.scene.json", lamp.text());
  const std::string solidCity = copy("city10000.scene.json");

  const auto timeStart = [](const std::string& path, bool withPhysics, std::size_t colliders) {
    Game game;
    if (withPhysics) enablePhysics(game);
    const double ms = leastTime(1, [&] {
      must(game.open(path));
      game.step();
    });
    require(game.world().count<Collider>() == colliders, "each lamp has a collider, or none has");
    require(colliders == 0 || game.cast({}, {3, 50, 2}, {3, -50, 2}), "a ray meets a lamp");
    return ms;
  };
  double plain = 1e9;
  double unused = 1e9;
  double solid = 1e9;
  for (int run = 0; run < 7; ++run) {
    plain = std::min(plain, timeStart(context.city(), false, 0));
    unused = std::min(unused, timeStart(context.city(), true, 0));
  }
  for (int run = 0; run < 7; ++run) solid = std::min(solid, timeStart(solidCity, true, 100'000));
  const Report report{"city10000"};
  report.value("no_collider_start_ratio", unused / plain, "ratio", {.atMost = 1.1});
  report.value("collider_start", solid, "ms");
  report.value("collider_start_ratio", solid / plain, "ratio", {.atMost = 5});
}

void measurePhysics(const Context& context) {
  measureCityOfColliders(context);
  measureBoxes(context);
}

const Group kPhysicsGroup("physics", "5,000 boxes beside bare Bullet, and 100,000 colliders", measurePhysics);

}  // namespace
}  // namespace diorama::bench
