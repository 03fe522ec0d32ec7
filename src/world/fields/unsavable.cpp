#include "world/unsavable.hpp"

#include <fmt/core.h>

#include <set>

#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/splice/field_splices.hpp"
#include "world/addresses.hpp"
#include "world/store/store.hpp"

namespace diorama {
namespace {

/// The first key in the value that would load as something other than data; "" when there is none. A live
/// asset is `{"$asset": PATH}`, and a `$ref` in a field for nodes can only be meant as one.
std::string_view misleadingKey(const FieldInfo& field, const Value& value, int version) {
  for (const auto& [key, member] : value.members()) {
    const bool wellFormed = value.size() == 1 && member.isString();
    const bool meant = key == "$asset" || (key == "$ref" && field.type == FieldType::Ref);
    if ((version > 1 ? isFormTag(key) : isDataFormTag(key)) && !(wellFormed && meant)) return key;
    if (const std::string_view inner = misleadingKey(field, member, version); !inner.empty()) return inner;
  }
  for (const Value& item : value.items()) {
    if (const std::string_view inner = misleadingKey(field, item, version); !inner.empty()) return inner;
  }
  return {};
}

/// "" when the value would load into the field as it is.
std::string whyUnsavable(const WorldState& world, const FieldInfo& field, const Value& value, int version) {
  if (const Result<> fits = field.check(value); !fits) {
    const bool unnamedEnum = !field.whyUnreadable && field.type == FieldType::String && value.isNumber();
    return fits.error().first().message +
           (unnamedEnum ? "; an enum that does not count 0, 1, 2 needs `numbers` beside its `choices`"
                        : "; keep it within its declaration, or change that");
  }
  if (const std::string_view key = misleadingKey(field, value, version); !key.empty())
    return fmt::format("the key {} has a meaning of its own in a file; use another key", quote(key));
  const Result<> writable =
      mayHoldNodes(field) ? checkWritable(addressedValue(world, value)) : checkWritable(value);
  return writable ? "" : writable.error().first().message;
}

void appendUnsavable(WorldState& world, const ComponentPool& pool, ComponentEntry& entry, int version,
                     std::vector<UnsavableField>& out) {
  const NodeRef node = world.find(entry.node);
  if (pool.type->transient || (!entry.modified && !pool.allModified) || !node) return;
  if (world.slots.placed(node.slot).origin == Origin::Generated) return;
  for (const FieldInfo& field : pool.type->fields) {
    if (field.options.transient) continue;
    // A script's fields are the keys of a table, so only a C++ type can repeat a name.
    const FieldInfo* namesake = field.whyUnreadable ? &field : pool.type->field(field.name);
    const bool clashes = namesake != &field && namesake->get(entry.data) != field.get(entry.data);
    std::string why = field.whyUnreadable ? field.whyUnreadable(entry.data) : "";
    if (why.empty()) {
      if (!clashes && whyUnsavable(world, field, field.get(entry.data), version).empty()) continue;
      // A default such as infinity is never written, so it needs no place in a file.
      const Value changed = changedFields(world, pool, entry, false);
      if (changed.find(field.name) == nullptr) continue;
      why = clashes ? "two members are registered under this name; rename one"
                    : whyUnsavable(world, field, changed[field.name], version);
      if (why.empty()) continue;
    }
    out.push_back({entry.node, &field,
                   fmt::format("{}.{} of {} cannot be saved as code left it: {}", pool.type->name, field.name,
                               quote(addressOf(world, node)), why)});
  }
}

}  // namespace

std::vector<UnsavableField> unsavableFields(WorldState& world, SlotIndex slot, int version) {
  std::vector<UnsavableField> found;
  forEachLink(world, slot, [&](const ComponentLink& link) {
    ComponentPool& pool = world.components.pools[link.type];
    appendUnsavable(world, pool, pool.entries[link.entry], version, found);
  });
  return found;
}

void warnOfUnsavableFields(const World& world, Diagnostics& out) {
  WorldState& state = world.state();
  std::vector<UnsavableField> found;
  for (ComponentPool& pool : state.components.pools) {
    for (ComponentEntry& entry : pool.entries) {
      if (!state.find(entry.node)) continue;
      const Document& file = *state.store->sceneOf(entry.node.slot).placed->file->document;
      appendUnsavable(state, pool, entry, file.file().version, found);
    }
  }
  std::set<const FieldInfo*> listed;
  for (UnsavableField& each : found) {
    if (listed.insert(each.field).second)
      out.push_back({Severity::Warning, "bad-value", world.location(each.node), std::move(each.message)});
  }
}

}  // namespace diorama
