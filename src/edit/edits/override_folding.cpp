#include "edit/edits/override_folding.hpp"

#include <algorithm>
#include <ranges>

#include "compose/overrides/override_index.hpp"
#include "edit/definitions.hpp"

namespace diorama {
namespace {

const Fields* fieldsBelow(const FoldingPlace& place) {
  if (place.source == nullptr) return nullptr;
  return place.part == kInstanceItself ? place.source->root.get()
                                       : place.source->parts[place.part].state.fields.get();
}

bool hasComponent(const Fields* fields, const std::string& type) {
  return fields != nullptr && fields->rare && !fields->rare->components[type].isNull();
}

}  // namespace

void dropFieldsWithoutEffect(Value& fields, const Fields& node, bool inModel, int version) {
  std::erase_if(fields.editMembers(), [&](const Value::Member& field) {
    const FieldSpec* const row = nodeFieldTable().find(field.first, version);
    return row != nullptr && (row->overrideVersion > version || !overrideCanSet(node, inModel, field.first));
  });
}

void dropNeedlessNulls(Value& fields, const Fields* below) {
  Value* const components = fields.find("components");
  if (components == nullptr || !components->isObject()) return;
  const std::size_t dropped = std::erase_if(components->editMembers(), [&](const Value::Member& type) {
    return type.second.isNull() && !hasComponent(below, type.first);
  });
  if (dropped > 0 && components->size() == 0) fields.erase("components");
}

FieldSplices& OverrideFolding::textOf(DefId def) {
  return batch_.of(copy_.find(def == kFileDef ? kRootKey : (*original_.document)[def].key));
}

std::vector<FieldPath> OverrideFolding::holdersOf(const FoldingPlace& place) {
  if (place.part == kInstanceItself) return {FieldPath{}};
  std::vector<FieldPath> holders;
  for (const std::size_t index : overridesOfPart(original_, place.def, *place.source, place.part))
    holders.push_back(overrideText(original_, place.def, index).at);
  FieldPath canonical{"overrides", partAddress(*place.source, place.part)};
  if (std::ranges::count(holders, canonical) == 0) holders.push_back(std::move(canonical));
  std::erase_if(holders, [&](const FieldPath& holder) { return !textOf(place.def).has(holder); });
  return holders;
}

FieldPath OverrideFolding::holderFor(const FoldingPlace& place, const std::string& field) {
  const std::vector<FieldPath> holders = holdersOf(place);
  if (holders.empty()) return {"overrides", partAddress(*place.source, place.part)};
  for (const FieldPath& holder : holders | std::views::reverse) {
    for (const std::string& name : {field, std::string(rivalOf(field))}) {
      if (textOf(place.def).has(joined(holder, {&name, 1}))) return holder;
    }
  }
  return holders.back();
}

Result<> OverrideFolding::lay(const FoldingPlace& place, const Value& fields) {
  Value given = fields;
  dropNeedlessNulls(given, fieldsBelow(place));
  for (const auto& [key, value] : given.members()) {
    if (key == "components" && value.size() == 0) continue;
    Result<> merged = mergeInto(textOf(place.def), holderFor(place, key), Value::Object{{key, value}},
                                copy_.file().version);
    if (!merged) return merged;
  }
  for (const auto& [type, value] : fields["components"].members()) {
    if (given["components"].find(type) != nullptr) continue;
    for (const FieldPath& holder : holdersOf(place))
      textOf(place.def).unset(joined(holder, FieldPath{"components", type}), 0);
  }
  return {};
}

Result<> OverrideFolding::layStray(DefId def, const std::string& address, const Value& fields) {
  return mergeInto(textOf(def), {"overrides", address}, fields, copy_.file().version);
}

Result<> OverrideFolding::hideLost(const FoldingPlace& place, const Fields& wanted,
                                   const ComponentRegistry& types) {
  const Fields* const below = fieldsBelow(place);
  if (below == nullptr && place.part == kInstanceItself) return {};
  const Fields shown = componentsAt(place);
  Value lost = Value::Object{};
  hideLostFields(lost, shown, wanted, types);
  if (lost.size() == 0) return {};
  Value over = Value::Object{};
  for (const FieldPath& holder : holdersOf(place)) mergeOverride(over, *textOf(place.def).value(holder));
  std::erase_if(over.editMembers(), [&](const Value::Member& field) { return !lost.find(field.first); });
  hideLostFields(over, shown, wanted, types);
  return lay(place, over);
}

Fields OverrideFolding::componentsAt(const FoldingPlace& place) {
  const Fields* const below = fieldsBelow(place);
  Fields fields = below != nullptr ? *below : Fields{};
  RareFields& rare = FieldWriter(fields).rare();
  for (const FieldPath& holder : holdersOf(place)) {
    const auto written = [&](const std::string& field) {
      return textOf(place.def).value(joined(holder, {&field, 1})).value_or(Value::Object{});
    };
    mergeComponents(rare.components, written("components"));
    if (fields.source == Source::Make) mergeScoped(rare.make, written("make"));
  }
  return fields;
}

}  // namespace diorama
