#include "building/settling.hpp"

#include <algorithm>
#include <cstddef>
#include <diorama/physics.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "building/placing.hpp"
#include "stage/node_edits.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

constexpr int kMostSettleFrames = 1800;
/// So many frames in a row without motion count as rest.
constexpr int kRestingFrames = 30;
/// How far to the side of the selection a mesh still takes part, in metres.
constexpr float kSettleReach = 20;
/// It brings a ball to a stop.
constexpr float kSettleDamping = 0.7F;

/// Copies of meshes in a game that has physics and nothing else. Its origin is that of the stage's vicinity.
class FallTrial {
 public:
  explicit FallTrial(const Stage& stage) : stage_(stage), game_({.world = {.project = stage.project()}}) {
    enablePhysics(game_);
  }

  /// Where each of the nodes comes to lie, without its scale.
  Result<std::vector<Transform>> run(const std::vector<NodeId>& nodes) {
    const auto built = game_.create(stage_.path(), R"({"diorama": 2})")
                           .and_then([&](const Scene&) { return addBodies(nodes); })
                           .and_then([&] { return addSurroundings(nodes); });
    if (!built) return fail(built.error());
    for (int frame = 0, still = 0; frame < kMostSettleFrames && still < kRestingFrames; ++frame) {
      game_.step();
      still = atRest() ? still + 1 : 0;
    }
    std::vector<Transform> places;
    places.reserve(bodies_.size());
    for (const NodeId body : bodies_) places.push_back(game_.world().transform(body));
    return places;
  }

  bool atRest() const {
    return std::ranges::all_of(bodies_, [this](NodeId node) {
      const Body& body = *game_.world().get<Body>(node);
      return glm::length(body.velocity) < 0.005F && glm::length(body.angularVelocity) < 1;
    });
  }

 private:
  /// Copies what a node draws. Without a parent, the copy is an obstacle.
  Result<> copyMesh(NodeId node, const NodeMesh& drawn, NodeId parent) {
    World& trial = game_.world();
    // Physics has exact shapes for these, on which things slide more smoothly than on triangles.
    const bool exact = drawn.shape == "box" || drawn.shape == "plane" || drawn.shape == "sphere";
    Value definition = Value::Object{{"components", Value::Object{{"Collider", Value::Object{}}}}};
    if (exact) definition.set("mesh", Value::Object{{"kind", drawn.shape}});
    const Result<NodeId> copy = trial.spawn(definition, parent);
    if (!copy) return fail(copy.error());
    const Vec3 scale = exact ? drawn.scale / trial.mesh(*copy)->scale : drawn.scale;
    trial.setWorldTransform(*copy,
                            decompose(stage_.vicinity().matrix(node) * toAffine(Transform{.scale = scale})));
    if (exact) return {};
    auto mesh = std::make_shared<Mesh>(*drawn.mesh);
    for (Primitive& primitive : mesh->primitives) {
      if (auto rest = primitive.geometry->rest) primitive.geometry = std::move(rest);
    }
    seal(*mesh);
    return trial.setMesh(*copy, mesh);
  }

  Result<> addBodies(const std::vector<NodeId>& nodes) {
    const World& world = stage_.world();
    Result<> result;
    for (const NodeId node : nodes) {
      const Value fields = Value::Object{{"damping", kSettleDamping}};
      const Result<NodeId> body =
          game_.world().spawn(Value::Object{{"components", Value::Object{{"Body", fields}}}});
      if (!body) return fail(body.error());
      game_.world().setPosition(*body, stage_.vicinity().position(node));
      bodies_.push_back(*body);
      world.forEach(
          [&](NodeId part) {
            const auto drawn = world.mesh(part);
            if (result && drawn && world.visible(part)) result = copyMesh(part, *drawn, *body);
          },
          node);
    }
    return result;
  }

  Result<> addSurroundings(const std::vector<NodeId>& nodes) {
    const World& world = stage_.world();
    const Vicinity here = stage_.vicinity();
    Bounds falling;
    for (const NodeId node : nodes) falling.add(here.bounds(node));
    const Bounds region{falling.min - Vec3(kSettleReach, kInfinity, kSettleReach),
                        falling.max + Vec3(kSettleReach, 0, kSettleReach)};
    const auto reaches = [&](const Bounds& box) {
      return glm::all(glm::lessThanEqual(box.min, region.max)) &&
             glm::all(glm::lessThanEqual(region.min, box.max));
    };
    const std::unordered_set<NodeId> moving(nodes.begin(), nodes.end());
    // Extents are in the world, and what rounding does to them is small beside the reach.
    const Affine fromWorld = toAffine(Transform{-here.origin});
    float floor = here.floor();
    for (std::vector<NodeId> open = world.roots(); !open.empty();) {
      const NodeId node = open.back();
      open.pop_back();
      if (moving.contains(node) || !world.visible(node) || stage_.display.hidden.contains(node)) continue;
      if (node.part == 0 && !reaches(fromWorld * world.extent(node))) continue;
      for (const NodeId child : world.children(node)) open.push_back(child);
      const auto drawn = world.mesh(node);
      if (!drawn) continue;
      const Bounds box = here.matrix(node) * toAffine(Transform{.scale = drawn->scale}) * drawn->mesh->bounds;
      if (!reaches(box)) continue;
      floor = std::min(floor, box.min.y);
      if (auto copied = copyMesh(node, *drawn, {}); !copied) return copied;
    }
    // What misses all else lands on the plane Y = 0, or level with the lowest mesh.
    const Vec3 size(region.size().x + 200, 10, region.size().z + 200);
    const Value collider = Value::Object{{"size", size}};
    return game_.world()
        .spawn(Value::Object{{"position", Vec3(falling.center().x, floor - size.y / 2, falling.center().z)},
                             {"components", Value::Object{{"Collider", collider}}}})
        .map([](NodeId) {});
  }

  const Stage& stage_;
  Game game_;
  std::vector<NodeId> bodies_;
};

}  // namespace

void settleSelection(QWidget* window, Stage& stage) {
  const World& world = stage.world();
  std::vector<NodeId> nodes = movableSelection(stage);
  if (std::erase_if(nodes, [&](NodeId node) { return world.bounds(node).empty(); }) > 0)
    stage.notice("A node that shows no mesh cannot fall, and stays where it is.");
  if (nodes.empty()) return;
  stage.workNear(world.exactWorldPosition(nodes.back()));
  Result<std::vector<Transform>> places;
  bool rested = false;
  runLongWork(window, "Letting the selection fall…", [&] {
    FallTrial trial(stage);
    places = trial.run(nodes);
    rested = places && trial.atRest();
  });
  const bool done = stage.change(labelFor(world, "Settle", nodes), [&]() -> Result<> {
    if (!places) return fail(places.error());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Transform& place = (*places)[i];
      // A thing that lands flat keeps its rotation exactly.
      constexpr float kLeastSine = 1e-3F;
      const bool turned =
          glm::length(Vec3(place.rotation.x, place.rotation.y, place.rotation.z)) > kLeastSine;
      auto moved = shiftNode(stage, nodes[i], place.position - stage.vicinity().position(nodes[i]),
                             turned ? std::optional(place.rotation) : std::nullopt);
      if (!moved) return moved;
    }
    return {};
  });
  if (done && !rested)
    stage.notice("Some things were still moving after 30 seconds. Let them fall again to go on.");
}

}  // namespace diorama::editor
