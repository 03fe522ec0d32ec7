// How run-time writes have made a scene differ from its files, for a save.
#include <algorithm>

#include "compose/far_parts.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/overlay.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/describe.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// Takes out of `write` what `files` says already.
void dropWhatIsSaid(Value& write, const Value& files) {
  std::erase_if(write.editMembers(), [&](Value::Member& member) {
    const Value* said = files.find(member.first);
    if (said == nullptr) return false;
    if (!isMergeable(member.second) || !isMergeable(*said)) return identical(member.second, *said);
    dropWhatIsSaid(member.second, *said);
    return member.second.size() == 0;
  });
}

Value componentWrites(WorldState& world, NodeRef node, Value written, const Value& files) {
  const NodeId id = world.id(node);
  dropWhatIsSaid(written, files);
  std::erase_if(written.editMembers(), [&](const Value::Member& member) {
    const ComponentType* type = world.registry.find(member.first);
    return (type != nullptr && type->transient) ||
           (member.second.isNull() && files.find(member.first) == nullptr);
  });
  for (ComponentPool& pool : world.components.pools) {
    ComponentEntry* entry = pool.type->transient ? nullptr : findComponent(world, id, pool.type->id);
    if (entry == nullptr) continue;
    const Value changed = changedFields(world, pool, *entry, false);
    if (changed.size() == 0) continue;
    // It holds fields already if code wrote them before the type was registered.
    Value* fields = written.find(pool.type->name);
    if (fields == nullptr) fields = &written.set(pool.type->name, {});
    layChanges(pool.type->fields, *fields, changed);
  }
  return written;
}

/// The written bits whose values differ from those of the node as its files make it.
std::uint16_t differingBits(const NodeView& state, const ExactTransform& local, const NodeState& plain,
                            const ExactTransform& plainLocal) {
  unsigned bits = ((state.on ^ plain.on) | (~plain.set & Flags::kNearest)) & Fields::kSwitches;
  if (local.exactPosition() != plainLocal.exactPosition()) bits |= Fields::kPosition;
  if (local.rotation != plainLocal.rotation) bits |= Fields::kRotation;
  if (local.scale != plainLocal.scale) bits |= Fields::kScale;
  return static_cast<std::uint16_t>(bits & state.written);
}

Value writesOfNode(WorldState& world, NodeRef node, const Part& plain) {
  const NodeView state = world.stateOf(node);
  const DVec3 position = world.slots.exactPosition(node);
  const ExactTransform local = withPosition(world.slots.local(node), position);
  const std::uint16_t bits = differingBits(state, local, plain.state, exactLocalOf(plain));
  if ((bits & Fields::kRemoved) != 0) return Value::Object{{"removed", true}};
  Value fields = Value::Object{};
  const NodeId id = world.id(node);
  // A part that code put under a node which it then removed goes with that node, and would not in the file.
  if (!world.find(id) && world.store->moves.byCode.contains(id)) fields.set("removed", true);
  if (!world.find(id)) return fields;

  putLiveFields(fields, local, position, state.on, bits);
  if (const auto moved = world.store->moves.byCode.find(id); moved != world.store->moves.byCode.end())
    fields.set("parent",
               standsForScene(world, world.find(moved->second)) ? Value(kRootKey) : Value(moved->second));
  const Value stored = runTimeWrites(world, node.slot, id.part);
  if (stored.isNull() && componentTypesOf(world, id).empty()) return fields;
  Value write = stored.isNull() ? Value::Object{} : writtenValue(world, node, stored);
  const Value files = write.size() > 0 ? fileDefinition(world, node) : Value();
  Value components = componentWrites(world, node, write["components"], files["components"]);
  write.erase("components");
  dropWhatIsSaid(write, files);
  mergeValue(fields, write);
  if (components.size() > 0) fields.set("components", std::move(components));
  return fields;
}

/// The parts that run-time writes may have reached, ascending.
std::vector<PartIndex> writtenParts(const WorldState& world, SlotIndex index) {
  std::vector<PartIndex> parts;
  for (const Instance::OwnPart& own : world.slots.instance(index)->own()) {
    if (own.part.state.written != 0) parts.push_back(own.index);
  }
  const std::map<NodeId, NodeId>& moved = world.store->moves.byCode;
  for (auto at = moved.lower_bound(world.id({index})); at != moved.end() && at->first.slot == index; ++at)
    parts.push_back(world.partIndex(index, at->first.part));
  if (const SlotExtra* extra = world.slots.extra(index)) {
    for (const auto& write : extra->partWrites) parts.push_back(world.partIndex(index, write.first));
    for (const ComponentLink& link : extra->partComponents)
      parts.push_back(world.partIndex(index, link.part));
  }
  std::erase_if(parts, [](PartIndex part) { return part < 0; });
  std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return parts;
}

}  // namespace

bool mayDifferFromFile(const WorldState& world, SlotIndex slot) {
  const SlotHead& head = world.slots.heads[slot];
  const SlotContent& content = world.slots.content(slot);
  const SlotExtra* extra = world.slots.extra(slot);
  bool differs = content.placed->origin == Origin::Spawned || head.reparented || head.written != 0 ||
                 content.partsWritten || hasRunTimeWrites(world, slot) || (extra != nullptr && extra->mesh);
  forEachLink(world, slot, [&](const ComponentLink& link) {
    const ComponentPool& pool = world.components.pools[link.type];
    differs = differs || pool.allModified || pool.entries[link.entry].modified;
  });
  return differs;
}

std::vector<NodeWrites> writesOf(WorldState& world, SlotIndex index) {
  std::vector<NodeWrites> writes;
  const auto add = [&](NodeRef node, const Part& plain) {
    Value fields = writesOfNode(world, node, plain);
    if (fields.size() > 0) writes.push_back({world.id(node), std::move(fields)});
  };
  // The parts are compared with those that the slot's arguments give, so code's arguments count as the
  // files'.
  const NodeSite own = siteOfSlot(world, index);
  const std::vector<RoutedOverride> routed = overridesInForce(world, index, own);
  const NodeSite site{own.in, own.arguments, own.def, routed, own.up};
  ComposedNode node = composeSlot(world, index, site);
  Part inFile{.state = initialState(node.fields)};
  overlayTransform(inFile, node.transform, Fields::kTransform);
  add({index}, inFile);
  const Instance* instance = world.slots.instance(index);
  const std::vector<PartIndex> parts =
      instance != nullptr ? writtenParts(world, index) : std::vector<PartIndex>{};
  if (parts.empty()) return writes;
  node.source = instance->sharedSource();
  Instance plain(node.source);
  plain.applyOverrides(world.library, site, node);
  for (const PartIndex part : parts) add({index, part}, plain[part]);
  return writes;
}

std::vector<SlotIndex> writtenSlots(WorldState& world, SceneId id) {
  std::vector<SlotIndex> written;
  const SceneState* scene = world.store->scene(id);
  if (scene == nullptr) return written;
  std::vector<SlotIndex> pending{scene->root};
  while (!pending.empty()) {
    const SlotIndex index = pending.back();
    pending.pop_back();
    if (world.slots.placed(index).origin == Origin::Generated) continue;
    if (mayDifferFromFile(world, index)) written.push_back(index);
    const auto mark = std::ssize(pending);
    world.slots.forEachChild(index, [&](SlotIndex child) { pending.push_back(child); });
    std::reverse(pending.begin() + mark, pending.end());
  }
  return written;
}

}  // namespace diorama
