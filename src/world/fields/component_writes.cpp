// Run-time writes to components: adding them, setting their fields and taking them off.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "compose/overrides/composed_values.hpp"
#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "document/format/field_path.hpp"
#include "world/fields/writes.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

/// The value with each `$expr` computed, if the field can hold that. A struct is merged into `present`, which
/// is what the field holds now.
Result<Value> valueForField(WorldState& world, const ComponentType& type, const FieldInfo& field,
                            const Value& given, const Value& present) {
  Result<> result;
  Value value = replaceForms(given, [&](const Value& form) {
    if (!form["$expr"].isString()) return form;
    Result<Value> computed = world.library.expressions().evaluate(form["$expr"].asString());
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

/// Adds a component with its defaults to a slot whose files and writes do not mention the type, without
/// composing the slot again. Returns false, and does nothing, for any other node.
bool addUnmentioned(WorldState& world, NodeRef node, const ComponentType& type) {
  const SlotContent& before = world.slots.content(node.slot);
  const std::shared_ptr<const RareFields>& rare = before.fields->rare;
  if (node.isPart() || world.components.registryVersion != world.registry.version() ||
      (rare && rare->components.find(type.name) != nullptr) ||
      (before.componentWrites && before.componentWrites->find(type.name) != nullptr)) {
    return false;
  }
  ComponentPool& pool = world.components.pools[type.id];
  ComponentPool::Addition& known = pool.lastAddition;
  if (!known.rareAfter || known.rareBefore != rare || known.writesBefore != before.componentWrites) {
    auto rareAfter = std::make_shared<RareFields>(rare ? *rare : RareFields{});
    mergeComponents(rareAfter->components, Value::Object{{type.name, Value::Object{}}});
    rareAfter->plainComponents &= ~newerComponentBit(type.name);
    auto writesAfter = std::make_shared<Value>(before.componentWrites ? *before.componentWrites : Value());
    writesAfter->set(type.name, Value::Object{});
    known = {rare, std::move(rareAfter), before.componentWrites, std::move(writesAfter)};
  }
  SlotContent& content = world.slots.ownContent(node.slot);
  Fields& fields = unshared(content.fields);
  fields.set |= Fields::kComponents;
  fields.rare = known.rareAfter;
  content.componentWrites = known.writesAfter;
  const NodeId id = world.slots.id(node);
  createComponent(world, pool, id).source = known.rareAfter;
  world.record(id, Change::kComponents, type.id);
  ++world.structureVersion;
  flushComponents(world);
  return true;
}

Result<> writeComponentValue(WorldState& world, NodeRef node, const std::string& name, const Value& value) {
  return writeFields(world, node, nestedIn(std::array<std::string, 2>{"components", name}, value));
}

/// For a node that lacks it.
Result<> addComponent(WorldState& world, NodeRef node, const ComponentType& type) {
  return addUnmentioned(world, node, type) ? Result<>{}
                                           : writeComponentValue(world, node, type.name, Value::Object{});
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
  const NodeId id = world.id(node);
  const ComponentType* type = componentTypeOn(world, id, name);
  if (type != nullptr && values.isNull()) {
    announceRemoval(world, id, type);
    node = world.find(id);
    if (!node) return {};
  }
  if (type == nullptr || !isMergeable(values)) return writeComponentValue(world, node, name, values);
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
    if (Result<> added = addComponent(world, node, *type); !added) return added;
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

void* World::modifyComponent(NodeId node, const ComponentType* type, bool add) {
  const NodeRef ref = state_->slots.find(node);
  if (type == nullptr || !ref) return nullptr;
  const std::uint32_t id = type->id;
  ComponentEntry* entry = findComponent(*state_, node, id);
  if (entry != nullptr) {
    state_->record(node, Change::kComponents, id);
  } else if (add && addComponent(*state_, ref, *type)) {
    entry = findComponent(*state_, node, id);
  }
  if (entry == nullptr) return nullptr;
  entry->modified = true;
  return entry->data;
}

void World::eraseComponent(NodeId node, const ComponentType* type) {
  if (type == nullptr || findComponent(*state_, node, type->id) == nullptr) return;
  (void)writeComponent(*state_, state_->find(node), type->name, Value());
}

}  // namespace diorama
