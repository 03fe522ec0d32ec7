// What a running game does, through the public calls alone: cities with no prefabs, and 100,000 boxes.
#include <fmt/core.h>

#include <cmath>
#include <cstddef>
#include <diorama/game.hpp>
#include <glm/geometric.hpp>
#include <span>
#include <string>
#include <vector>

#include "bench.hpp"
#include "fresh_process.hpp"

namespace diorama::bench {
namespace {

constexpr std::size_t kNodesInBlock = 101;
constexpr int kCityFrames = 5;

/// The node's world position, from the local transforms alone.
Vec3 positionByClimbing(const World& world, NodeId node) {
  Vec3 position(0);
  for (; node; node = world.parent(node)) position = toAffine(world.transform(node)).point(position);
  return position;
}

/// Raises blocks of a city. A frame ends with a ray, so that the upkeep of the BVH is counted.
class CityFrames {
 public:
  explicit CityFrames(World& world)
      : world_(world),
        blocks_(world.roots()),
        cap_(must(world.require("cap0-3"))),
        capPosition_(positionByClimbing(world, cap_)),
        down_{capPosition_ + Vec3(0, 50, 0), {0, -1, 0}} {}

  void castRay() const { require(world_.pick(down_).has_value(), "a ray hits the first block"); }

  /// Raises every `step`th block by a metre. Each call starts one block further on.
  void frame(std::size_t step) {
    const std::size_t first = frames_++ % step;
    for (std::size_t block = first; block < blocks_.size(); block += step)
      world_.setPosition(blocks_[block], world_.transform(blocks_[block]).position + Vec3(0, 1, 0));
    world_.update();
    castRay();
    if (first == 0) capPosition_.y += 1;
  }

  /// The sum of the heights of all nodes.
  double readEveryMatrix() const {
    double sum = 0;
    std::size_t count = 0;
    world_.forEachMatrix([&](std::span<const NodeId> /*nodes*/, std::span<const Affine> matrices) {
      for (const Affine& matrix : matrices) sum += matrix.position().y;
      count += matrices.size();
    });
    require(count == blocks_.size() * kNodesInBlock, "every matrix is read");
    return sum;
  }

  void checkCap() const {
    require(glm::distance(world_.worldMatrix(cap_).position(), capPosition_) < 1e-3F, "the cap's position");
  }

 private:
  World& world_;
  std::vector<NodeId> blocks_;
  NodeId cap_;
  /// Where the frames so far should have put the cap of a lamp in the first block.
  Vec3 capPosition_;
  Ray down_;
  std::size_t frames_ = 0;
};

void measureWrittenOutCity(const Context& context, const std::string& name) {
  const Report report{name};
  World world;
  const double before = residentBytes();
  report.time("load", 1, [&] {
    must(world.load(fmt::format("{}/{}.scene.json", context.scenes, name)));
    world.update();
  });
  const double loaded = residentBytes();
  const auto nodes = static_cast<double>(world.stats().nodes);
  report.value("rss_per_node", (loaded - before) / nodes, "B");

  CityFrames city(world);
  report.time("first_pick", 1, [&] { city.castRay(); });
  report.time("frame_1pct", kCityFrames, [&] { city.frame(100); });
  report.time("frame_100pct", kCityFrames, [&] { city.frame(1); });
  city.checkCap();

  const double heightsBefore = city.readEveryMatrix();
  double heights = 0;
  report.time("frame_100pct_and_read", kCityFrames, [&] {
    city.frame(1);
    heights = city.readEveryMatrix();
  });
  require(std::abs((heights - heightsBefore) / nodes - kCityFrames) < 1e-3, "every node has risen");
  report.value("rss_per_node_running", (residentBytes() - before) / nodes, "B");

  report.time("small_scene_beside", 5, [&] {
    const SceneId scene = must(world.load(context.scenes + "/block.scene.json"));
    world.update();
    city.castRay();
    world.unload(scene);
    world.update();
  });
  city.checkCap();
}

struct Rise {
  float speed = 1;

  void update(const diorama::Context& at, double dt) const {
    Vec3 position = at.world.transform(at.node).position;
    position.y += speed * static_cast<float>(dt);
    at.world.setPosition(at.node, position);
  }
};

void measureRunningBoxes(const Context& context) {
  const Report report{"flat"};
  Game game;
  game.addAspect<Rise>("Rise").field("speed", &Rise::speed);
  must(game.open(context.flat()));
  World& world = game.world();
  const std::vector<NodeId> boxes = world.roots();

  report.time("move_100000", 5, [&] {
    for (const NodeId box : boxes) world.setPosition(box, {1, 2, 3});
    game.step();
  });
  int round = 0;
  report.time("recolour_100000", 3, [&] {
    const Value colour(++round % 2 != 0 ? "#f00" : "#00f");
    for (const NodeId box : boxes) must(world.set(box, "material.color", colour));
    game.step();
  });
  report.time("read_colour_100000", 3, [&] {
    for (const NodeId box : boxes) require(world.get(box, "material.color") == Value("#f00"), "the colour");
  });
  report.time("add_component_100000", 1, [&] {
    for (const NodeId box : boxes) require(world.add<Rise>(box) != nullptr, "a component is added");
    game.step();
  });
  report.time("aspects_100000", 10, [&] { game.step(); });
  require(world.transform(boxes.back()).position.y > 2.1F, "the aspects ran");

  const Value box = Value::Object{{"mesh", Value::Object{{"kind", "box"}}}};
  report.time("spawn_100000", 1, [&] {
    for (std::size_t i = 0; i < boxes.size(); ++i) must(world.spawn(box));
    world.update();
  });
  const auto spawnVaried = [&](const char* measure, const char* field) {
    report.time(measure, 1, [&] {
      Value varied = box;
      for (std::size_t i = 0; i < boxes.size(); ++i) {
        varied.set(field, Vec3(static_cast<float>(i + 1), 1, 1));
        must(world.spawn(varied));
      }
      world.update();
    });
  };
  spawnVaried("spawn_placed_100000", "position");
  spawnVaried("spawn_distinct_100000", "scale");
  require(world.stats().nodes == 4 * boxes.size(), "the boxes are spawned");
}

void measureRunning(const Context& context) {
  for (const char* name : {"plain", "varied"}) {
    inFreshProcess<bool>([&] {
      measureWrittenOutCity(context, name);
      return true;
    });
  }
  measureRunningBoxes(context);
}

const Group kRunningGroup("running", "written-out cities and run-time writes, beside EnTT and Godot",
                          measureRunning);

}  // namespace
}  // namespace diorama::bench
