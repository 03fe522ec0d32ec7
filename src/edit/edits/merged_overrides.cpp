#include "edit/edits/merged_overrides.hpp"

#include <set>

#include "compose/overrides/override_index.hpp"
#include "edit/edits/override_folding.hpp"
#include "edit/edits/unfold.hpp"

namespace diorama {

Value mergedOverride(const FileView& view, Target part) {
  Value merged = Value::Object{};
  for (const std::size_t index :
       overridesOfPart(view.file(), part.def, *view.templateOf(part.def), part.part))
    mergeOverride(merged, overrideText(view.file(), part.def, index).fields);
  dropFieldsWithoutEffect(merged, view.innerFields(part), view.definitionSite(part).def == kNoDef,
                          view.document().file().version);
  return merged;
}

Result<> overrideLostFields(const Editing& editing, Target part, const Fields& shown, const Fields& wanted,
                            const ComponentRegistry& types) {
  Value lost = Value::Object{};
  hideLostFields(lost, shown, wanted, types);
  if (lost.size() == 0) return {};
  Value over = mergedOverride(editing.view, part);
  std::erase_if(over.editMembers(),
                [&](const Value::Member& field) { return lost.find(field.first) == nullptr; });
  hideLostFields(over, shown, wanted, types);
  return mergeFields(editing, part, over);
}

std::map<PartIndex, std::shared_ptr<const Fields>> partsWithUnmergeableOverrides(const FileView& view,
                                                                                 DefId def) {
  std::map<PartIndex, std::shared_ptr<const Fields>> parts;
  const Template* source = view.templateOf(def);
  if (source == nullptr) return parts;
  std::set<PartIndex> overridden;
  std::set<PartIndex> repeated;
  for (const Override& over : view.document()[def].fields->instance->overrides) {
    const PartIndex part = resolvePart(*source, over.address);
    if (part != kNoPart && !overridden.insert(part).second) repeated.insert(part);
  }
  if (repeated.empty()) return parts;
  const Instance composed = instanceOf(view, def);
  for (const PartIndex part : repeated) {
    Value lost = Value::Object{};
    hideLostFields(lost, view.innerFields({def, part}), *composed[part].state.fields, ComponentRegistry());
    if (lost.size() > 0) parts.emplace(part, composed[part].state.fields);
  }
  return parts;
}

}  // namespace diorama
