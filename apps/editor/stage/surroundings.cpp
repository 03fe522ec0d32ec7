#include "stage/surroundings.hpp"

#include <algorithm>
#include <diorama/stream.hpp>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "base/convert.hpp"

namespace diorama::editor {
namespace {

/// The instance is below the place of the prefab's root, and the inverses of a scale and of a pose. No single
/// transform can undo an uneven scale.
std::string holderTextFor(const Surroundings::Place& place) {
  Value node = Value::Object{{"prefab", fileName(place.scene).toStdString()}};
  if (place.arguments.size() > 0) node.set("args", place.arguments);
  Value nodes = Value::Object{{"surroundings", node}};
  for (const char* key : {"inversePose", "inverseScale", "prefabRoot"})
    nodes = Value::Object{{key, Value::Object{{"locked", true}, {"children", nodes}}}};
  return Value(Value::Object{{"diorama", 2}, {"nodes", nodes}}).text();
}

bool holdsLiveNode(const Value& value) {
  return value.isNode() || std::ranges::any_of(value.items(), holdsLiveNode) ||
         std::ranges::any_of(value.members(), holdsLiveNode, &Value::Member::second);
}

/// The arguments that an instance is given, without those that lead to nodes of its scene.
Value argumentsGivenTo(const World& world, NodeId instance) {
  const Value written = world.definition(instance)["args"];
  Value given = Value::Object{};
  if (written.size() == 0) return given;
  const Value inForce = world.arguments(instance);
  const auto isWritten = [&](const std::string& name) { return written.find(name) != nullptr; };
  for (const PrefabParameter& parameter : world.sceneParameters()) {
    const FieldInfo& field = parameter.field;
    const Value* value = inForce.find(field.name);
    if (value != nullptr && !holdsLiveNode(*value) &&
        (isWritten(field.name) || std::ranges::any_of(field.options.was, isWritten)))
      given.set(field.name, *value);
  }
  return given;
}

}  // namespace

Result<> Surroundings::show(Place place) {
  hide();
  if (!holders_.contains(place.scene)) {
    const Result<SceneId> made = game_.world().load(place.scene + ".surroundings", holderTextFor(place));
    if (!made) return fail(made.error());
    holders_.emplace(place.scene, *made);
    // Only an edit or a new link brings in the unsaved edits that other tabs have made to these files.
    World unused;
    Workspace newcomer(unused);
    game_.workspace().link(newcomer);
  }
  holder_ = holders_.at(place.scene);
  place_ = std::move(place);
  update();
  return {};
}

void Surroundings::hide() {
  showArguments(Value::Object{});
  takeAway();
  place_.reset();
  holder_ = {};
}

NodeId Surroundings::root() const { return place_ ? game_.world().find("prefabRoot", holder_) : NodeId{}; }

void Surroundings::takeAway() {
  if (const NodeId top = root()) game_.world().remove(top);
  // Stopping play drops them.
  argumentsDropped();
}

void Surroundings::update() {
  World& world = game_.world();
  if (game_.mode() == Mode::Play) return;
  // Stopping play and some refactorings bring back what was taken away.
  for (const auto& [scene, holder] : holders_) {
    if (holder == holder_) continue;
    for (const NodeId top : world.roots(holder)) world.remove(top);
  }
  if (!place_) return;
  if (!root()) game_.workspace().scene(holder_).dropRunTimeChanges();
  Streaming streaming = world.streaming();
  const std::string address = "surroundings/" + place_->address;
  const NodeId instance = streaming.reach(address, holder_).value_or(NodeId{});
  if (!instance) return;
  // The instance gives the prefab its place and its arguments, so it must stay wherever the views go.
  for (NodeId node = instance; node; node = world.parent(node)) {
    if (streaming.cell(node) && streaming.pin(node)) (void)streaming.load(node);
  }
  if (world.visible(instance)) world.setVisible(instance, false);
  showArguments(argumentsGivenTo(world, instance));
  fitToInstance(instance);
}

void Surroundings::showArguments(Value arguments) {
  if (arguments == arguments_) return;
  if (arguments_.size() > 0) game_.workspace().scene().dropRunTimeChanges();
  arguments_ = std::move(arguments);
  // They are in force on an instance of the same file, so they fit.
  if (arguments_.size() > 0) (void)game_.world().setSceneArguments(arguments_);
}

void Surroundings::fitToInstance(NodeId instance) {
  World& world = game_.world();
  const NodeId mount = world.find("inversePose", holder_);
  Affine inScene;
  for (NodeId node = instance; node && node != mount; node = world.parent(node))
    inScene = toAffine(world.transform(node)) * inScene;
  if (!inverse(inScene)) return;
  const auto put = [&](const char* key, const Transform& transform) {
    const NodeId node = world.find(key, holder_);
    if (world.transform(node) != transform) world.setTransform(node, transform);
  };
  const Transform pose = decompose(inScene);
  const Quat back = glm::conjugate(pose.rotation);
  const NodeId ownRoot = world.find("__root");
  put("prefabRoot", world.transform(ownRoot));
  if (world.exactPosition(root()) != world.exactPosition(ownRoot))
    world.setExactPosition(root(), world.exactPosition(ownRoot));
  put("inverseScale", {.scale = 1.F / pose.scale});
  if (!isFar(pose.position)) return put("inversePose", {.position = back * -pose.position, .rotation = back});
  // Floats would miss a far instance by up to a metre, so its distance from where it belongs is measured.
  constexpr double kNearEnough = 2e-4;
  put("inversePose", {.position = world.transform(mount).position, .rotation = back});
  const DVec3 miss = world
                         .toLocalSpace(world.parent(mount), world.toWorldSpace(world.parent(instance),
                                                                               world.exactPosition(instance)))
                         .value_or(DVec3(0));
  if (glm::length(miss) > kNearEnough) world.setExactPosition(mount, world.exactPosition(mount) - miss);
}

}  // namespace diorama::editor
