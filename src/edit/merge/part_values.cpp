#include "edit/merge/part_values.hpp"

#include <set>

#include "edit/definitions.hpp"

namespace diorama::merging {
namespace {

std::optional<Value> copyOrNothing(const Value* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

void addValueChanges(const std::string& part, FieldPath& path, const Value* before, const Value* after,
                     std::vector<ValueChange>& changes) {
  if (before != nullptr && after != nullptr && *before == *after) return;
  const Value none = Value::Object{};
  const Value& old = before != nullptr ? *before : none;
  const Value& now = after != nullptr ? *after : none;
  const bool isOtherKind = path.size() == 1 && isSourceField(path[0]) && old["kind"] != now["kind"];
  const bool opens = path.empty() || (path.size() == 1 && path[0] == "components") ||
                     (after != nullptr && isMergeable(old) && isMergeable(now) && !isOtherKind &&
                      (before != nullptr || now.size() > 0));
  if (!opens) {
    changes.push_back({part, path, copyOrNothing(before), copyOrNothing(after)});
    return;
  }
  const auto member = [&](const std::string& key) {
    path.push_back(key);
    addValueChanges(part, path, old.find(key), now.find(key), changes);
    path.pop_back();
  };
  for (const Value::Member& field : old.members()) {
    if (now.find(field.first) == nullptr) member(field.first);
  }
  for (const Value::Member& field : now.members()) member(field.first);
}

}  // namespace

PartOverrides overridesByPart(Addresses& addresses, const Fields& fields, const Value& node,
                              std::string_view holder) {
  PartOverrides overrides;
  for (const WrittenOverride& written : writtenOverrides(node)) {
    Value own = *written.fields;
    own.erase("overrides");
    overrides.emplace(addresses.canonicalPart(fields, written.address, holder).value_or(written.address),
                      PartOverride{written.at, std::move(own)});
  }
  return overrides;
}

PartValues valuesByPart(Addresses& addresses, const Fields& fields, const Value& node,
                        std::string_view holder) {
  PartValues values{{"", node}};
  values[""].erase("overrides");
  values[""].erase("was");
  for (const auto& [part, override] : overridesByPart(addresses, fields, node, holder))
    mergeOverride(values.try_emplace(part, Value::Object{}).first->second, override.fields);
  return values;
}

std::vector<ValueChange> changesBetween(const PartValues& before, const PartValues& after) {
  std::set<std::string> parts;
  for (const PartValues* values : {&before, &after}) {
    for (const auto& entry : *values) parts.insert(entry.first);
  }
  std::vector<ValueChange> changes;
  for (const std::string& part : parts) {
    const auto of = [&](const PartValues& values) {
      return values.contains(part) ? &values.at(part) : nullptr;
    };
    FieldPath path;
    addValueChanges(part, path, of(before), of(after), changes);
  }
  return changes;
}

std::optional<Value> valueOfPart(const PartValues& values, const std::string& part, const FieldPath& path) {
  return copyOrNothing(values.contains(part) ? valueAt(values.at(part), path) : nullptr);
}

}  // namespace diorama::merging
