// How run-time writes have made a scene differ from its files, for a save.
#include <algorithm>

#include "compose/overlay.hpp"
#include "compose/values.hpp"
#include "core/value_identity.hpp"
#include "document/component_values.hpp"
#include "world/addresses.hpp"
#include "world/describe.hpp"
#include "world/hierarchy.hpp"
#include "world/slots.hpp"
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
std::uint16_t differingBits(const NodeState& state, const Transform& local, const NodeState& plain,
                            const Transform& plainLocal) {
  unsigned bits = ((state.on ^ plain.on) | (~plain.set & Flags::kNearest)) & Fields::kSwitches;
  if (local.position != plainLocal.position) bits |= Fields::kPosition;
  if (local.rotation != plainLocal.rotation) bits |= Fields::kRotation;
  if (local.scale != plainLocal.scale) bits |= Fields::kScale;
  return static_cast<std::uint16_t>(bits & state.written);
}

Value writesOfNode(WorldState& world, NodeRef node, const Part& plain) {
  const Slot& slot = world.slots[node.slot];
  const NodeState& state = world.stateOf(node);
  const Transform& local = node.isPart() ? (*slot.instance)[node.part].local : world.locals[node.slot];
  const std::uint16_t bits = differingBits(state, local, plain.state, plain.local);
  if ((bits & Fields::kRemoved) != 0) return Value::Object{{"removed", true}};
  Value fields = Value::Object{};
  const NodeId id = world.id(node);
  if (!world.find(id)) return fields;
  putLiveFields(fields, local, state.on, bits);
  if (!slot.extra || (slot.extra->writes.empty() && slot.extra->components.empty())) return fields;
  const auto found = slot.extra->writes.find(id.part);
  Value write =
      found != slot.extra->writes.end() ? writtenValue(world, node, found->second) : Value::Object{};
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
  const Slot& slot = world.slots[index];
  std::vector<PartIndex> parts;
  for (const Instance::OwnPart& own : slot.instance->own()) {
    if (own.part.state.written != 0) parts.push_back(own.index);
  }
  if (slot.extra) {
    for (const auto& write : slot.extra->writes) parts.push_back(world.partIndex(index, write.first));
    for (const ComponentLink& link : slot.extra->components)
      parts.push_back(world.partIndex(index, link.part));
  }
  std::erase_if(parts, [](PartIndex part) { return part < 0; });
  std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return parts;
}

}  // namespace

std::vector<NodeWrites> writesOf(WorldState& world, SlotIndex index) {
  std::vector<NodeWrites> writes;
  const auto add = [&](NodeRef node, const Part& plain) {
    Value fields = writesOfNode(world, node, plain);
    if (fields.size() > 0) writes.push_back({world.id(node), std::move(fields)});
  };
  const Slot& slot = world.slots[index];
  const std::shared_ptr<const Fields>& fields = (*slot.unit->file->document)[slot.def].fields;
  add({index}, Part{{}, slot.unit->file->document->transform(slot.def), initialState(fields)});
  const std::vector<PartIndex> parts = slot.instance ? writtenParts(world, index) : std::vector<PartIndex>{};
  if (parts.empty()) return writes;
  Instance plain(slot.instance->sharedSource());
  plain.applyOverrides(world.library, *slot.unit->file, *fields);
  for (const PartIndex part : parts) add({index, part}, plain[part]);
  return writes;
}

std::vector<SlotIndex> writtenSlots(WorldState& world, SceneId id) {
  std::vector<SlotIndex> written;
  const SceneState* scene = world.scene(id);
  if (scene == nullptr) return written;
  const auto modified = [&](const ComponentLink& link) {
    const ComponentPool& pool = world.components.pools[link.type];
    return pool.allModified || pool.entries[link.entry].modified;
  };
  std::vector<SlotIndex> pending{scene->root};
  while (!pending.empty()) {
    const SlotIndex index = pending.back();
    pending.pop_back();
    const Slot& slot = world.slots[index];
    if (slot.origin == Origin::Generated) continue;
    const SlotExtra* extra = slot.extra.get();
    if (slot.origin == Origin::Spawned || slot.reparented || slot.partsWritten || slot.state.written != 0 ||
        (extra != nullptr &&
         (extra->mesh || !extra->writes.empty() || std::ranges::any_of(extra->components, modified)))) {
      written.push_back(index);
    }
    const auto mark = std::ssize(pending);
    forEachChildSlot(world, index, [&](SlotIndex child) { pending.push_back(child); });
    std::reverse(pending.begin() + mark, pending.end());
  }
  return written;
}

}  // namespace diorama
