#include "stage/play_values.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <unordered_set>

namespace diorama::editor {

void dropPlayValue(Stage& stage, NodeId node, const std::string& field) {
  if (!stage.playing() || field.empty()) return;
  // Any edit of a field drops the run-time writes to it, and cancelling the edit does not bring them back.
  // The edit fails for a spawned node, which has no other values.
  stage.workspace().begin({});
  (void)stage.scene().edit(Edit::unset(stage.world().address(node), field));
  stage.workspace().cancel();
}

void dropPlayTransform(Stage& stage, NodeId node) {
  for (const char* field : {"position", "rotation", "scale"}) dropPlayValue(stage, node, field);
}

void showPlayTransform(Stage& stage, NodeId node, const LocalPlace& transform) {
  if (!stage.playing()) return;
  // Edits round what they write, so smaller differences than these are not play's.
  constexpr float kSameVector = 1e-3F;
  constexpr float kSameRotation = 0.9999999F;
  World& world = stage.world();
  const LocalPlace now = LocalPlace::of(world, node);
  if (glm::distance(now.position, transform.position) > kSameVector) {
    world.setExactPosition(node, transform.position);
    stage.notePlayValue(node, "position");
  }
  if (std::abs(glm::dot(now.rotation, transform.rotation)) < kSameRotation) {
    world.setRotation(node, transform.rotation);
    stage.notePlayValue(node, "rotation");
  }
  if (glm::distance(now.scale, transform.scale) > kSameVector) {
    world.setScale(node, transform.scale);
    stage.notePlayValue(node, "scale");
  }
}

RestingPlaces::RestingPlaces(Stage& stage, const std::vector<NodeId>& nodes) : stage_(stage) {
  if (!stage.playing()) return;
  const World& world = stage.world();
  std::unordered_set<NodeId> seen;
  std::vector<NodeId> ancestorsFirst;
  for (const NodeId node : nodes) {
    const auto start = static_cast<std::ptrdiff_t>(ancestorsFirst.size());
    for (NodeId at = node; at && seen.insert(at).second; at = world.parent(at)) ancestorsFirst.push_back(at);
    std::reverse(ancestorsFirst.begin() + start, ancestorsFirst.end());
  }
  for (const NodeId node : ancestorsFirst)
    places_.push_back({world.address(node), world.worldMatrix(node), world.exactWorldPosition(node)});
  for (const NodeId node : ancestorsFirst) dropPlayTransform(stage, node);
}

RestingPlaces::~RestingPlaces() {
  const World& world = stage_.world();
  for (const Place& place : places_) {
    const NodeId node = world.find(place.address);
    if (const auto toParent = inverse(world.worldMatrix(world.parent(node))); node && toParent) {
      const Transform local = decompose(*toParent * place.inWorld);
      const DVec3 position = world.toLocalSpace(world.parent(node), place.position).value_or(DVec3(0));
      showPlayTransform(stage_, node, {position, local.rotation, local.scale});
    }
  }
}

Result<std::string> copyWithoutPlay(Stage& stage, const std::vector<NodeId>& nodes) {
  const World& live = stage.world();
  const auto spawned = [&](NodeId node) { return live.origin(node.instance()) == Origin::Spawned; };
  if (!stage.playing() || std::ranges::all_of(nodes, spawned)) return stage.scene().copy(nodes);
  if (std::ranges::any_of(nodes, spawned)) {
    return fail("bad-edit", "some of these nodes were spawned in play; copy them apart from the others");
  }
  World resting({.project = stage.project()});
  Workspace workspace(resting);
  const auto scene = workspace.create(stage.path(), stage.scene().text());
  if (!scene) return fail(scene.error());
  // A prefab's unsaved text may be what brings the next one into use, so one pass is not always enough.
  std::vector<std::string> pending = stage.workspace().unsaved();
  const auto takeText = [&](const std::string& path) {
    return workspace.setText(path, stage.workspace().text(path).value_or("")).has_value();
  };
  while (std::erase_if(pending, takeText) > 0) {
  }
  std::vector<NodeId> originals;
  for (const NodeId node : nodes) {
    const auto original = resting.streaming().reach(live.address(node));
    if (!original) return fail(original.error());
    originals.push_back(*original);
  }
  return scene->copy(originals);
}

}  // namespace diorama::editor
