// Run-time writes to a node's fields: making them and forgetting them.
#include "world/fields/writes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "assets/geometry/mesh_check.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/rig.hpp"
#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "world/addresses.hpp"
#include "world/describe.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/placer.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// Filling a slot makes its instance anew, so the poses that clips gave its models are carried over.
void refillSlot(WorldState& world, SlotIndex slot) {
  const Instance* old = world.slots.instance(slot);
  const std::shared_ptr<Poses> poses = old != nullptr ? old->poses : nullptr;
  std::vector<std::pair<PartIndex, Transform>> posed;
  if (poses) {
    for (const auto& [owner, pose] : *poses) {
      const Rig& rig = *rigOf(old->source(), owner);
      for (const Pose::Track& track : pose.tracks)
        posed.emplace_back(rig.parts[track.node], (*old)[rig.parts[track.node]].local);
    }
  }
  fillSlot(world, slot);
  fitSlot(world, slot, true);
  if (Instance* fresh = world.slots.instance(slot); fresh != nullptr && poses) {
    fresh->poses = poses;
    for (const auto& [part, local] : posed) world.slots.writeTransform({slot, part}, 0) = local;
  }
  flushComponents(world);
}

void writeSwitches(WorldState& world, NodeRef node, std::uint16_t on, std::uint16_t bits) {
  const NodeView before = world.stateOf(node);
  // Writing a value that is in force changes nothing, unless it stops the node from inheriting one.
  if (((before.on ^ on) & bits) == 0 && (~before.set & bits & Flags::kNearest) == 0) return;
  if (node.isPart()) {
    SlotContent& content = world.slots.ownContent(node.slot);
    NodeState& state = content.instance->edit(node.part).state;
    overlaySwitches(state, on, bits);
    state.written |= bits;
    content.partsWritten = true;
    content.instance->spread(node.part);
  } else {
    SlotHead& head = world.slots.heads[node.slot];
    head.set |= bits;
    head.on = static_cast<std::uint8_t>((head.on & ~bits) | (on & bits));
    head.written |= bits;
  }
  world.record(world.id(node), Change::kRestyled);
  fitSlot(world, node.slot, true);
}

/// `write` is an override with no transform or switches.
Result<> writeFields(WorldState& world, NodeRef node, const Value& write) {
  const Result<Fields> fields = fieldsOfWrite(write);
  if (!fields) return fail("bad-value", fields.error().first().message);
  if (fields->source != Source::None && fields->source != world.stateOf(node).fields->source) {
    return fail("bad-value", fmt::format("{} has no `{}`; spawn a node with one instead",
                                         quote(addressOf(world, node)), sourceName(fields->source)));
  }
  const NodeId id = world.id(node);
  Value writes = runTimeWrites(world, node.slot, id.part);
  const bool tookOff =
      std::ranges::any_of(writes["components"].members(), [](const auto& c) { return c.second.isNull(); });
  mergeValue(writes, write);
  storeRunTimeWrites(world, node.slot, id.part, std::move(writes));
  if (!node.isPart() || tookOff) {
    refillSlot(world, node.slot);
    return {};
  }
  SlotContent& content = world.slots.ownContent(node.slot);
  content.instance->overlay(node.part, *fields);
  if (changesLook(*fields)) content.instance->repaint(world.library, node.part, *content.fields);
  if (fields->source == Source::Mesh) {
    measureContent(content);
    world.slots.markMoved(node.slot);
  }
  world.record(id, Change::kRestyled | (write.find("components") != nullptr ? Change::kComponents : 0));
  matchComponents(world, node);
  flushComponents(world);
  return {};
}

/// The value with each `$expr` computed, if the field can hold that. A struct is merged into `present`, which
/// is what the field holds now.
Result<Value> valueForField(WorldState& world, const ComponentType& type, const FieldInfo& field,
                            const Value& given, const Value& present) {
  Result<> result;
  Value value = replaceForms(given, [&](const Value& form) {
    if (!form["$expr"].isString()) return form;
    Result<Value> computed = world.library.evaluate(form["$expr"].asString());
    if (!computed) result = fail("script", field.name + ": " + computed.error().first().message);
    return computed.value_or(Value());
  });
  for (const FieldProblem& problem : problemsOf(field, value)) {
    // What code has put in one inner field is no reason to refuse a write to another.
    const Value* held = problem.path.empty() ? nullptr : valueAt(present, problem.path);
    if (result && (held == nullptr || !identical(*held, *valueAt(value, problem.path))))
      result = fail(problem.code, problem.message);
  }
  value = completed(field, value, present);
  if (result) result = checkMemberHolds(type, field, value);
  if (result) return value;
  return fail(result.error().first().code, type.name + "." + result.error().first().message);
}

/// Merges `patch`, which nests its value in the keys of `path`, into `whole`. A key that meets a list is the
/// index of one of its items, as in World::get.
Result<> writeInside(Value& whole, std::span<const std::string> path, const Value& patch) {
  if (!path.empty() && whole.size() > 0 && whole.isArray()) {
    const std::size_t index = parseIndex(path[0]).value_or(whole.size());
    if (index >= whole.size())
      return fail("bad-value", fmt::format("the list has the items 0 to {}, and no item {}", whole.size() - 1,
                                           quote(path[0])));
    return writeInside(whole.editItems()[index], path.subspan(1), patch[path[0]]);
  }
  if (Value* inner = path.empty() || !isMergeable(whole) ? nullptr : whole.find(path[0]))
    return writeInside(*inner, path.subspan(1), patch[path[0]]);
  mergeValue(whole, patch);
  return {};
}

std::uint16_t bitsOfField(const FieldPath& field) {
  if (field.empty()) return Fields::kTransform | Fields::kSwitches;
  const FieldSpec* row = nodeFieldTable().find(field[0]);
  return row != nullptr ? row->bit & (Fields::kTransform | Fields::kSwitches) : 0;
}

/// Returns whether there was anything at the path.
bool eraseWrite(Value& write, std::span<const std::string> path) {
  if (path.size() == 1) return write.erase(path[0]);
  Value* inner = write.find(path[0]);
  if (inner == nullptr) return false;
  return isMergeable(*inner) ? eraseWrite(*inner, path.subspan(1)) : write.erase(path[0]);
}

}  // namespace

Result<> checkMemberHolds(const ComponentType& type, const FieldInfo& field, const Value& value,
                          FieldPath* at) {
  const auto isHuge = [](const Value& item) { return std::isinf(item.asFloat()); };
  Result<> result;
  std::optional<Value> held;
  FieldPath path{field.name};
  forEachLeaf(field, value, path, [&](const FieldInfo& leaf, const Value& given) {
    const bool mayClamp =
        leaf.type == FieldType::Integer ||
        (leaf.type != FieldType::Any && (isHuge(given) || std::ranges::any_of(given.items(), isHuge)));
    if (!result || !mayClamp || type.storage == typeid(DynamicComponent)) return;
    if (!held) {
      const std::shared_ptr<void> probe = probeOf(type);
      field.set(probe.get(), value);
      held = field.get(probe.get());
    }
    const Value* kept = valueAt(*held, std::span(path).subspan(1));
    if (kept == nullptr || *kept == given) return;
    result = fail("bad-value", fmt::format("{} cannot hold {}, which is out of the range of its C++ type",
                                           dotted(path), given.text()));
    if (at != nullptr) *at = path;
  });
  return result;
}

Result<> writeComponent(WorldState& world, NodeRef node, const std::string& name, const Value& values) {
  const auto write = [&](const Value& value) {
    return writeFields(world, node, nestedIn(std::array<std::string, 2>{"components", name}, value));
  };
  const NodeId id = world.id(node);
  const ComponentType* type = world.registry.find(name);
  if (type != nullptr && values.isNull()) {
    announceRemoval(world, id, type);
    node = world.find(id);
    if (!node) return {};
  }
  if (type == nullptr || !isMergeable(values)) return write(values);
  Value::Object accepted;
  for (const auto& [key, value] : values.members()) {
    const FieldInfo* field = type->field(key);
    if (field == nullptr) return fail("unknown-field", fmt::format("{} has no field {}", name, quote(key)));
    const ComponentEntry* held =
        field->type == FieldType::Struct ? findComponent(world, id, type->id) : nullptr;
    const bool isCurrent = held != nullptr && world.components.pools[type->id].type.get() == type;
    Result<Value> fitting =
        valueForField(world, *type, *field, value, isCurrent ? field->get(held->data) : field->defaultValue);
    if (!fitting) return fail(fitting.error());
    accepted.emplace_back(key, std::move(*fitting));
  }
  const std::uint32_t typeId = type->id;
  if (findComponent(world, id, typeId) == nullptr) {
    if (Result<> added = write(Value::Object{}); !added) return added;
  }
  ComponentEntry* entry = findComponent(world, id, typeId);
  if (entry == nullptr) return {};
  for (const auto& [key, value] : accepted) {
    if (const FieldInfo* field = world.components.pools[typeId].type->field(key))
      field->set(entry->data, value);
  }
  entry->modified = true;
  world.record(id, Change::kComponents, typeId);
  return {};
}

void World::setVisible(NodeId node, bool visible) {
  if (const NodeRef ref = state_->find(node))
    writeSwitches(*state_, ref, visible ? Fields::kVisible : 0, Fields::kVisible);
}

void World::setActive(NodeId node, bool active) {
  if (const NodeRef ref = state_->find(node))
    writeSwitches(*state_, ref, active ? Fields::kActive : 0, Fields::kActive);
}

Result<> World::setMesh(NodeId node, std::shared_ptr<const Mesh> mesh) {
  const NodeRef ref = state_->find(node);
  if (!ref) return {};
  if (ref.isPart())
    return fail("bad-value", "a part keeps its prefab's mesh; hide it and spawn a child instead");
  if (Result<> sound = mesh ? checkMesh(*mesh) : Result<>{}; !sound) return sound;
  state_->slots.makeExtra(ref.slot).mesh = std::move(mesh);
  refillSlot(*state_, ref.slot);
  return {};
}

Result<> World::set(NodeId id, std::string_view field, const Value& value) {
  WorldState& world = *state_;
  const NodeRef node = world.find(id);
  if (!node) return {};
  const FieldPath path = splitField(field);
  const Value write = replaceForms(nestedIn(path, value), [&](const Value& form) {
    return form.find("$ref") != nullptr ? Value(find(form["$ref"].asString(), scene(id))) : form;
  });
  if (const std::uint16_t bits = bitsOfField(path); bits != 0 && bits != Fields::kRemoved) {
    const Result<Fields> fields = parseOverride(write, "");
    if (!fields) return fail("bad-value", fields.error().first().message);
    if ((bits & Fields::kSwitches) != 0) writeSwitches(world, node, fields->on, bits);
    if ((bits & Fields::kTransform) != 0)
      overlayTransform(world.slots.writeTransform(node, bits), fields->transform, bits);
    return {};
  }
  if (path[0] == "components" && path.size() > 1) {
    Value values = write["components"][path[1]];
    if (path.size() > 3) {
      Value whole = get(id, fmt::format("components.{}.{}", path[1], path[2]));
      if (const Result<> inside = writeInside(whole, std::span(path).subspan(3), values[path[2]]); !inside)
        return fail("bad-value", fmt::format("{}: {}", quote(field), inside.error().first().message));
      values.set(path[2], std::move(whole));
    }
    return writeComponent(world, node, path[1], values);
  }
  constexpr std::array<std::string_view, 6> kWritable{"material", "mesh", "light", "camera", "make", "tags"};
  if (std::ranges::find(kWritable, path[0]) != kWritable.end()) return writeFields(world, node, write);
  return fail("unknown-field", fmt::format("{} is no field that can be written while the world runs{}",
                                           quote(field), didYouMean(path[0], kWritable)));
}

void* World::modifyComponent(NodeId node, const ComponentType* type, bool add) {
  const NodeRef ref = state_->find(node);
  if (type == nullptr || !ref) return nullptr;
  const std::uint32_t id = type->id;
  if (add && findComponent(*state_, node, id) == nullptr)
    (void)writeComponent(*state_, ref, type->name, Value::Object{});
  ComponentEntry* entry = findComponent(*state_, node, id);
  if (entry == nullptr) return nullptr;
  entry->modified = true;
  state_->record(node, Change::kComponents, id);
  return entry->data;
}

void World::eraseComponent(NodeId node, const ComponentType* type) {
  if (type == nullptr || findComponent(*state_, node, type->id) == nullptr) return;
  (void)writeComponent(*state_, state_->find(node), type->name, Value());
}

void World::remove(NodeId id) {
  WorldState& world = *state_;
  announceRemoval(world, id);
  const NodeRef node = world.find(id);
  if (!node) return;
  if (node.isPart()) {
    const NodeId above = world.id(parentOf(world, node));
    writeSwitches(world, node, Fields::kRemoved, Fields::kRemoved);
    world.record(id, Change::kRemoved);
    world.record(above, Change::kHierarchy);
    world.components.stale.push_back(id.instance());
    ++world.components.removals;
  } else {
    destroySlot(world, node.slot, true);
  }
  flushComponents(world);
}

namespace {

/// Returns whether the slot must be composed again.
bool forgetWrite(WorldState& world, NodeId id, const FieldPath& field) {
  if (!world.find(id.instance())) return false;
  const NodeRef node{id.slot, world.partIndex(id.slot, id.part)};
  if (node.part == kNoPart) return false;
  SlotHead& head = world.slots.heads[id.slot];
  if (field == FieldPath{"parent"}) {
    if (node.isPart() || !head.reparented) return false;
    head.reparented = false;
    if (world.slots.unit(id.slot).origin != Origin::File) return false;
    Placer(world, world.store->sceneOf(id.slot)).sync({world.slots[id.slot].def});
    flushComponents(world);
    return false;
  }
  const std::uint16_t bits = bitsOfField(field) & world.stateOf(node).written;
  if (bits != 0)
    (node.isPart() ? world.slots.instance(id.slot)->edit(node.part).state.written : head.written) &= ~bits;
  bool dropped = bits != 0;
  if (Value writes = runTimeWrites(world, id.slot, id.part);
      !writes.isNull() && (field.empty() || eraseWrite(writes, field))) {
    storeRunTimeWrites(world, id.slot, id.part, field.empty() ? Value() : std::move(writes));
    dropped = true;
  }
  for (ComponentPool& pool : world.components.pools) {
    const bool named =
        field.empty() || (field[0] == "components" && (field.size() < 2 || field[1] == pool.type->name));
    ComponentEntry* entry = named ? findComponent(world, id, pool.type->id) : nullptr;
    if (entry == nullptr || (!entry->modified && !pool.allModified)) continue;
    resetComponent(world, pool, *entry, std::span(field).subspan(std::min<std::size_t>(2, field.size())));
  }
  return dropped;
}

}  // namespace

void dropWrites(WorldState& world, const std::vector<std::pair<NodeId, FieldPath>>& fields) {
  std::set<NodeId> stale;
  for (const auto& [node, field] : fields) {
    if (forgetWrite(world, node, field)) stale.insert(node.instance());
  }
  for (const NodeId node : stale) {
    if (!world.find(node)) continue;
    Placer placer(world, world.store->sceneOf(node.slot));
    placer.refill(node.slot);
    placer.sync({});
    flushComponents(world);
  }
}

}  // namespace diorama
