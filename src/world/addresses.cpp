#include "world/addresses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "compose/address/address.hpp"
#include "compose/overrides/composed_values.hpp"
#include "core/text.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

constexpr std::string_view kGeneratedMark = "/__generated/";

/// The text before the first `separator`, which is taken off `text` with it.
std::string_view takeUntil(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.find(separator);
  const std::string_view head = text.substr(0, at);
  text = at == std::string_view::npos ? std::string_view() : text.substr(at + separator.size());
  return head;
}

NodeRef presentOrNull(const WorldState& world, NodeRef node) {
  return node && node.part != kNoPart ? world.find(world.id(node)) : NodeRef{};
}

NodeRef findInPlacedFile(WorldState& world, const PlacedFile& placed, std::string_view address,
                         std::string* why) {
  const auto slotOf = [&](DefId def) { return def < placed.slotOf.size() ? placed.slotOf[def] : 0; };
  const auto templateOf = [&](DefId def) -> const Template* {
    const Instance* instance = world.slots.instance(slotOf(def));
    return instance != nullptr ? &instance->source() : nullptr;
  };
  const Target target = resolveInFile(*placed.file->document, templateOf, address, why);
  if (!target) return {};
  const NodeRef node = presentOrNull(world, {slotOf(target.def), target.part});
  if (!node && why != nullptr) *why = "it is removed, or is below a part that is gone";
  return node;
}

/// In the scene's own file and its bases.
NodeRef findInFiles(const WorldState& world, const SceneState& scene, std::string_view address,
                    std::string* why) {
  return presentOrNull(world, findInStack(world, scene, 0, address, why));
}

NodeRef partOfSlot(const WorldState& world, SlotIndex slot, std::string_view address) {
  const Instance* instance = world.slots.instance(slot);
  return instance != nullptr
             ? presentOrNull(world, {slot, resolvePartFrom(instance->source(), kInstanceItself, address)})
             : NodeRef{};
}

/// Whether a spawned node's key may follow the address of `before`. After an instance it must be below that.
bool mayFollow(const WorldState& world, NodeRef before, SlotIndex spawned) {
  if (!before) return false;
  if (isUnloadedCell(world, before)) return isAtOrBelow(world, {spawned}, before);
  return world.slots.instance(before.slot) == nullptr || isAtOrBelow(world, {spawned}, before) ||
         isAtOrBelow(world, {spawned}, {before.slot});
}

/// `rest` is what follows the key of a spawned node. Its parts come first, even those that are removed.
NodeRef findAfterSpawned(const WorldState& world, const SceneState& scene, SlotIndex slot,
                         std::string_view rest) {
  while (!rest.empty()) {
    const Instance* instance = world.slots.instance(slot);
    const PartIndex part =
        instance != nullptr ? resolvePartFrom(instance->source(), kInstanceItself, rest) : kNoPart;
    if (part != kNoPart) return presentOrNull(world, {slot, part});
    const SlotIndex next = scene.spawned.find(world.slots, takeUntil(rest, "/"));
    if (next == 0 || !mayFollow(world, {slot}, next)) return {};
    slot = next;
  }
  return {slot};
}

/// The keys of spawned nodes count as keys of the scene's file, so they never hide an instance's parts.
NodeRef findSpawned(const WorldState& world, const SceneState& scene, std::string_view address) {
  bool first = true;
  for (std::string_view rest = address; !rest.empty() && !scene.spawned.empty(); first = false) {
    const std::string_view before = address.substr(0, address.size() - rest.size() - (first ? 0 : 1));
    const SlotIndex found = scene.spawned.find(world.slots, takeUntil(rest, "/"));
    if (found == 0) continue;
    const bool leadsThere = first || (!findInStack(world, scene, 0, address) &&
                                      mayFollow(world, findInFiles(world, scene, before, nullptr), found));
    return leadsThere ? findAfterSpawned(world, scene, found, rest) : NodeRef{};
  }
  return {};
}

/// `path` is TYPE/PATH.
NodeRef findGenerated(const WorldState& world, NodeRef host, std::string_view path) {
  const std::string_view type = takeUntil(path, "/");
  SlotIndex slot = 0;
  for (ChildList list = world.slots.children(host, true); !path.empty(); list = world.slots[slot].children) {
    const std::string_view whole = path;
    const std::string_view segment = takeUntil(path, "/");
    SlotIndex child = list.first;
    for (; child != 0; child = world.slots[child].next) {
      const SlotExtra* extra = world.slots.extra(child);
      if (extra != nullptr && extra->key == segment && (slot != 0 || extra->generator == type)) break;
    }
    if (child == 0) return partOfSlot(world, slot, whole);
    slot = child;
  }
  return {slot};
}

NodeRef findAnywhere(WorldState& world, std::string_view address, SceneId id, std::string* why) {
  const SceneState* scene = world.store->scene(id);
  if (scene == nullptr && why != nullptr) *why = "no such scene is open";
  if (scene == nullptr) return {};
  if (address.ends_with('/')) {
    if (why != nullptr) *why = "an address does not end in a slash";
    return {};
  }
  NodeRef node = findInScene(world, *scene, takeUntil(address, kGeneratedMark), why);
  while (node && !address.empty()) {
    const NodeRef host = std::exchange(node, findGenerated(world, node, takeUntil(address, kGeneratedMark)));
    if (!node && why != nullptr) *why = quote(addressOf(world, host)) + " has no such generated node";
  }
  world.noteRead(node ? world.id(node) : NodeId{}, Change::kAdded | Change::kHierarchy);
  return node;
}

std::string_view keyOfSlot(const SlotTable& slots, SlotIndex slot) {
  const PlacedFile& placed = slots.placed(slot);
  if (placed.level == PlacedFile::kRootLevel) return kRootKey;
  return placed.origin == Origin::File ? (*placed.file->document)[slots[slot].def].key
                                       : slots.extra(slot)->key;
}

/// For a part of the model that the root of a scene, or of its last base, has.
std::string addressOfRootPart(const WorldState& world, NodeRef part) {
  std::string address = partAddress(world.slots.instance(part.slot)->source(), part.part);
  for (const std::shared_ptr<PlacedFile>& level :
       world.store->sceneOf(part.slot).levels | std::views::reverse) {
    const Document& document = *level->file->document;
    address = addressThrough(document, document.root(), std::move(address));
  }
  return address;
}

}  // namespace

NodeRef findInScene(const WorldState& world, const SceneState& scene, std::string_view address,
                    std::string* why) {
  const NodeRef spawned = findSpawned(world, scene, address);
  return spawned ? spawned : findInFiles(world, scene, address, why);
}

NodeId resolveReference(WorldState& world, NodeRef node, const Value& form) {
  const std::string& address = form["$ref"].asString();
  const SlotContent& slot = world.slots.content(node.slot);
  int up = upOf(form);
  for (; up > 0 && node.isPart(); --up) node.part = slot.instance->source().info[node.part].owner;
  NodeRef target;
  if (up == 0 && slot.instance && (node.isPart() || slot.placed->level != PlacedFile::kRootLevel)) {
    target = presentOrNull(world, {node.slot, resolvePartFrom(slot.instance->source(), node.part, address)});
  } else {
    if (slot.placed->origin == Origin::Spawned)
      target = findInPlacedFile(world, *slot.placed, address, nullptr);
    if (!target) target = findInScene(world, *world.store->scene(slot.placed->scene), address, nullptr);
  }
  return target ? world.id(target) : NodeId{};
}

Value evaluateValue(WorldState& world, NodeRef node, const Value& scoped, std::vector<NodeId>* targets) {
  return replaceForms(scoped, [&](const Value& form) -> Value {
    if (form.isNode()) return world.find(form.asNode()) ? form : Value();
    if (isParamForm(form)) return form;
    if (const Value* source = form.find("$expr"))
      return world.library.expressions().evaluate(source->asString()).value_or(Value());
    if (form.find("$asset") != nullptr) {
      return Value::Object{{"$asset", world.library.assets().locate(form["$file"].asString())}};
    }
    const NodeId target = resolveReference(world, node, form);
    if (targets != nullptr) targets->push_back(target);
    return target;
  });
}

Value writtenValue(WorldState& world, NodeRef node, const Value& scoped) {
  return replaceForms(scoped, [&](const Value& form) -> Value {
    if (form.isNode() || form.find("$ref") != nullptr) return evaluateValue(world, node, form);
    return Value::Object{form.members().front()};
  });
}

std::string addressOf(const WorldState& world, NodeRef node) {
  std::string address;
  while (true) {
    const SlotContent& slot = world.slots.content(node.slot);
    if (slot.placed->level == PlacedFile::kRootLevel && node.isPart())
      return addressOfRootPart(world, node) + address;
    if (node.isPart()) address.insert(0, "/" + partAddress(slot.instance->source(), node.part));
    if (slot.placed->level > 0)
      return addressInStack(world.store->sceneOf(node.slot), *slot.placed, world.slots[node.slot].def) +
             address;
    address.insert(0, keyOfSlot(world.slots, node.slot));
    if (slot.placed->origin != Origin::Generated) return address;
    address.insert(0, world.slots.isOutputTop(node.slot)
                          ? fmt::format("{}{}/", kGeneratedMark, world.slots.extra(node.slot)->generator)
                          : "/");
    node = parentOf(world, {node.slot});
  }
}

Value addressedValue(const WorldState& world, const Value& value) {
  return replaceForms(value, [&](const Value& form) -> Value {
    if (!form.isNode()) return form;
    world.noteRead(form.asNode(), Change::kHierarchy);
    const NodeRef node = world.find(form.asNode());
    return node ? Value(Value::Object{{"$ref", addressOf(world, node)}}) : Value();
  });
}

NodeId World::find(std::string_view address, SceneId scene) const {
  const NodeRef node = findAnywhere(*state_, address, scene, nullptr);
  return node ? state_->id(node) : NodeId{};
}

NodeId World::findFrom(NodeId from, std::string_view address) const {
  WorldState& world = *state_;
  const NodeRef start = world.find(from);
  if (!start || address.empty() || address.ends_with('/')) return {};
  world.noteRead({}, Change::kAdded | Change::kRemoved | Change::kHierarchy);
  // Generated nodes and a model's parts have no keys, so below them an address is a path of names.
  if (origin(from) == Origin::Generated || world.modelNodeOf(start) != nullptr) {
    NodeId node = from;
    for (std::string_view rest = address; node && !rest.empty();) {
      const std::string_view segment = takeUntil(rest, "/");
      const std::vector<NodeId> below = children(node);
      const auto found = std::ranges::find(below, segment, [&](NodeId child) { return name(child); });
      node = found != below.end() ? *found : NodeId{};
    }
    if (node) return node;
  }
  const std::size_t generated = std::min(address.find(kGeneratedMark), address.size());
  // A part that was moved looks in its own instance, and not in those around it now.
  const auto outer = [&](NodeRef node) {
    return node.isPart() ? NodeRef{node.slot, world.slots.instance(node.slot)->source().info[node.part].owner}
                         : parentOf(world, node);
  };
  for (NodeRef scope = start; world.isNode(scope.slot); scope = outer(scope)) {
    const Instance* instance = world.slots.instance(scope.slot);
    const bool isScene = !scope.isPart() && world.slots.placed(scope.slot).level == PlacedFile::kRootLevel;
    if (instance == nullptr || isScene || !world.stateOf(scope).fields->instance) continue;
    const NodeRef part = presentOrNull(
        world, {scope.slot, resolvePartFrom(instance->source(), scope.part, address.substr(0, generated))});
    if (!part) {
      const Template* prefab = templateOfPart(instance->source(), scope.part);
      if (prefab != nullptr && leadsIntoUnloadedCell(*prefab, address)) return {};
      continue;
    }
    if (generated == address.size()) return world.id(part);
    return find(addressOf(world, part).append(address.substr(generated)), scene(from));
  }
  const PlacedFile& placed = world.slots.placed(start.slot);
  // The keys of a spawned definition may have been given numbers, to keep them apart from another's.
  const NodeRef spawned =
      placed.origin == Origin::Spawned ? findInPlacedFile(world, placed, address, nullptr) : NodeRef{};
  return spawned ? world.id(spawned) : find(address, placed.scene);
}

Result<NodeId> World::require(std::string_view address, SceneId scene) const {
  if (const NodeId node = find(address, scene)) return node;
  std::string why;
  findAnywhere(*state_, address, scene, &why);
  return fail("unknown-address", fmt::format("there is no node at {}: {}", quote(address), why),
              {path(scene)});
}

std::string World::address(NodeId node) const {
  return alive(node) ? addressOf(*state_, state_->find(node)) : "";
}

std::string World::name(NodeId node) const {
  if (!alive(node)) return "";
  const NodeRef ref = state_->find(node);
  const SlotContent& slot = state_->slots.content(ref.slot);
  return std::string(ref.isPart() ? partName(slot.instance->source(), ref.part)
                                  : keyOfSlot(state_->slots, ref.slot));
}

Value World::addressed(const Value& value) const { return addressedValue(*state_, value); }

}  // namespace diorama
