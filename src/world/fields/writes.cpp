// Run-time writes to a node's built-in fields.
#include "world/fields/writes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/geometry/mesh_check.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/overrides/override_rule.hpp"
#include "core/text.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/describe.hpp"
#include "world/frame/puppet.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

/// Filling a slot makes its instance anew, so the poses that clips gave its models are carried over.
void refillSlot(WorldState& world, SlotIndex slot, bool partsMayChange = false) {
  const KeptPoses poses(world, slot);
  if (partsMayChange) {
    refillKeepingPlace(world, slot);
  } else {
    fillSlot(world, slot);
    fitSlot(world, slot, true);
  }
  poses.restore();
  flushComponents(world);
}

void noteRemovedOutput(WorldState& world, NodeRef node) {
  NodeRef host = node;
  while (world.slots.placed(host.slot).origin == Origin::Generated) host = parentOf(world, host);
  if (host != node)
    world.store->sceneOf(node.slot).removedOutput.try_emplace(world.id(host), addressOf(world, node));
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

/// Whether code may write the field while the world runs.
bool isWritable(const FieldSpec& top) { return top.merging == Merging::Overridable && !top.isStructure(); }

/// Whether the row's value is checked by itself, and holds neither nodes nor structure.
bool isPlainField(const FieldSpec& top) {
  return isWritable(top) && top.storage.type != FieldStorage::Type::Value &&
         top.syntax != Syntax::Materials && top.check == nullptr;
}

Value& memberOf(Value& object, std::string_view key) {
  Value* const member = object.find(key);
  return member != nullptr ? *member : object.set(key, {});
}

Result<> checkHasSource(const WorldState& world, NodeRef node, Source source) {
  if (source == Source::None || source == world.stateOf(node).fields->source) return {};
  return hasNone(world, node, sourceName(source));
}

/// Brings a node up to date after `patch` was merged into its stored writes.
void showWrite(WorldState& world, NodeRef node, const Fields& patch) {
  const bool hasComponents = (patch.set & Fields::kComponents) != 0;
  if ((patch.set & Fields::kArgs) != 0) return refillSlot(world, node.slot, true);

  if (!node.isPart()) {
    const bool composes =
        hasComponents || patch.source == Source::Make || world.slots.content(node.slot).fields->instance;
    return composes ? refillSlot(world, node.slot) : restyleSlot(world, node.slot, patch);
  }
  SlotContent& content = world.slots.ownContent(node.slot);
  content.instance->overlay(node.part, patch);
  if (changesLook(patch)) content.instance->repaint(world.library, node.part, *content.fields);
  if (patch.source == Source::Mesh) {
    measureContent(content);
    world.slots.markMoved(node.slot);
  }
  world.record(world.id(node), Change::kRestyled | (hasComponents ? Change::kComponents : 0));
  matchComponents(world, node);
  flushComponents(world);
}

/// Only a file can hold a `$param` or an `$expr` for a built-in field.
Result<> checkIsNotComputed(const Fields& patch) {
  if (bindingsOf(patch).empty()) return {};
  return fail("bad-value",
              fmt::format("{} takes a value while the world runs, and no formula; compute it first",
                          bindingsOf(patch).front().field->name.whole));
}

/// `top` is the field itself, or the object that holds it.
Result<> writePlainField(WorldState& world, NodeRef node, const FieldSpec& top, const FieldSpec& field,
                         const Value& value) {
  const Result<Fields> patch = parseField(field, value, "");
  if (!patch) return fail("bad-value", patch.error().first().message);
  if (Result<> plain = checkIsNotComputed(*patch); !plain) return plain;
  if (top.syntax == Syntax::Switch) {
    writeSwitches(world, node, patch->on, top.bit);
  } else if (top.bit == Fields::kPosition) {
    world.slots.writePosition(node, patch->transform.exactPosition());
  } else if (top.isTransform()) {
    overlayTransform(world.slots.writeTransform(node, top.bit), patch->transform, top.bit);
  } else {
    if (Result<> has = checkHasSource(world, node, patch->source); !has) return has;
    Value& held = memberOf(editRunTimeWrites(world, node), top.name.key);
    mergeValue(&field == &top ? held : memberOf(held, field.name.key), value);
    showWrite(world, node, *patch);
  }
  return {};
}

}  // namespace

Failure hasNone(const WorldState& world, NodeRef node, std::string_view what) {
  return fail("bad-value", fmt::format("{} has no `{}`; spawn a node with one instead",
                                       quote(addressOf(world, node)), what));
}

void showPart(WorldState& world, NodeRef part, bool visible) {
  const NodeView before = world.stateOf(part);
  if ((before.written & Fields::kVisible) != 0 || ((before.on & Fields::kVisible) != 0) == visible) return;
  Instance& instance = *world.slots.ownContent(part.slot).instance;
  overlaySwitches(instance.edit(part.part).state, visible ? Fields::kVisible : 0, Fields::kVisible);
  instance.spread(part.part);
  world.record(world.id(part), Change::kRestyled);
  fitSlot(world, part.slot, true);
}

Result<> writeFields(WorldState& world, NodeRef node, const Value& write) {
  const Result<Fields> patch = parseOverride(write, "").map(scopedWrite);
  if (!patch) return fail("bad-value", patch.error().first().message);
  if (Result<> has = checkHasSource(world, node, patch->source); !has) return has;
  if (!materialsOf(*patch).empty() && world.stateOf(node).fields->source != Source::Model &&
      world.modelNodeOf(node) == nullptr)
    return hasNone(world, node, "model");
  if (Result<> plain = checkIsNotComputed(*patch); !plain) return plain;
  const PartId part = world.id(node).part;
  Value writes = runTimeWrites(world, node.slot, part);
  const bool tookOff =
      std::ranges::any_of(writes["components"].members(), [](const auto& c) { return c.second.isNull(); });
  mergeOverride(writes, write);
  // Members that are each valid may not be so together, as with a camera's `near` and `far`.
  if (const FieldSpec* source = fieldOfSource(patch->source); source != nullptr && source->check != nullptr) {
    if (const Result<Fields> merged = parseField(*source, writes[source->name.key], ""); !merged)
      return fail("bad-value", merged.error().first().message);
  }
  storeRunTimeWrites(world, node.slot, part, std::move(writes));
  tookOff ? refillSlot(world, node.slot, (patch->set & Fields::kArgs) != 0) : showWrite(world, node, *patch);
  return {};
}

Result<> World::set(NodeId id, std::string_view field, const Value& value) {
  WorldState& world = *state_;
  const NodeRef node = world.slots.find(id);
  if (!node) return {};
  const std::size_t dot = field.find('.');
  const FieldSpec* const top = nodeFieldTable().find(field.substr(0, dot));
  if (top != nullptr && isPlainField(*top)) {
    const FieldSpec* row = dot == std::string_view::npos ? top : top->members.find(field.substr(dot + 1));
    if (row != nullptr) return writePlainField(world, node, *top, *row, value);
  }
  const FieldPath path = splitField(field);
  if (top == nullptr || !isWritable(*top) || field == "components") {
    std::vector<std::string_view> writable;
    for (const FieldSpec& row : nodeFieldTable()) {
      if (isWritable(row) && row.syntax != Syntax::Components) writable.push_back(row.name.key);
    }
    return fail("unknown-field", fmt::format("{} is no field that can be written while the world runs{}",
                                             quote(field), didYouMean(path[0], writable)));
  }
  if (top->syntax == Syntax::Arguments) {
    if (path.size() < 3) return writeArguments(*this, node, nestedIn(std::span(path).subspan(1), value));
    Value whole = get(id, "args." + path[1]);
    const std::span<const std::string> inner = std::span(path).subspan(2);
    return writeInside(whole, inner, nestedIn(inner, value)).and_then([&] {
      return writeArguments(*this, node, Value::Object{{path[1], whole}});
    });
  }
  const Value write = replaceForms(nestedIn(path, value), [&](const Value& form) {
    return form.find("$ref") != nullptr ? Value(find(form["$ref"].asString(), scene(id))) : form;
  });
  if (top->syntax != Syntax::Components) return writeFields(world, node, write);
  Value values = write["components"][path[1]];
  if (path.size() > 3) {
    Value whole = get(id, fmt::format("components.{}.{}", path[1], path[2]));
    if (const Result<> inside = writeInside(whole, std::span(path).subspan(3), values[path[2]]); !inside)
      return fail("bad-value", fmt::format("{}: {}", quote(field), inside.error().first().message));
    values.set(path[2], std::move(whole));
  }
  return writeComponent(world, node, path[1], values);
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

void World::remove(NodeId id) {
  WorldState& world = *state_;
  announceRemoval(world, id);
  const NodeRef node = world.find(id);
  if (!node) return;
  noteRemovedOutput(world, node);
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

}  // namespace diorama
