#include "edit/edits/target_text.hpp"

#include <algorithm>

#include "compose/overrides/override_index.hpp"
#include "edit/definitions.hpp"

namespace diorama {

TargetText::TargetText(Changeset& changes, const FileView& view, Target target)
    : changes_(changes), view_(view), target_(target) {}

std::vector<FieldPath> TargetText::holders() const {
  if (!isPart(target_)) return {FieldPath{}};
  Changeset::Waiting& waiting = changes_.waiting(view_.file());
  std::vector<FieldPath> holders;
  if (const auto changed = waiting.holders.find({target_.def, target_.part});
      changed != waiting.holders.end()) {
    holders = changed->second;
  } else {
    for (const std::size_t index :
         overridesOfPart(view_.file(), target_.def, *view_.templateOf(target_.def), target_.part))
      holders.push_back(overrideText(view_.file(), target_.def, index).at);
  }
  if (waiting.batch.holds(target_.def))
    std::erase_if(holders,
                  [&](const FieldPath& holder) { return !waiting.batch.of(target_.def).has(holder); });
  return holders;
}

FieldPath TargetText::holderFor(const std::string& field) const {
  std::vector<FieldPath> all = holders();
  if (all.empty()) return {"overrides", partAddress(*view_.templateOf(target_.def), target_.part)};
  for (auto holder = all.rbegin(); all.size() > 1 && holder != all.rend(); ++holder) {
    const Value fields = fieldsAt(*holder);
    if (fields.find(field) != nullptr || fields.find(rivalOf(field)) != nullptr) return *holder;
  }
  return std::move(all.back());
}

Value TargetText::fieldsAt(const FieldPath& holder) const {
  if (!isPart(target_)) {
    Value fields = document().value(target_.def);
    if (holder.empty()) return fields;
    return *valueAt(fields, holder);
  }
  return changes_.waiting(view_.file()).batch.of(target_.def).value(holder).value_or(Value::Object{});
}

Result<> TargetText::editOverride(const FieldPath& path,
                                  const std::function<Result<>(FieldSplices&)>& edit) const {
  std::vector<FieldPath> all = holders();
  if (all.empty()) all.push_back({path[0], path[1]});
  Changeset::Waiting& waiting = changes_.waiting(view_.file());
  waiting.holders[{target_.def, target_.part}] = std::move(all);
  return waiting.batch.editOverride(target_.def, path, edit);
}

Result<> TargetText::set(const FieldPath& path, const Value& value) const {
  if (!isPart(target_)) return document().set(target_.def, path, value);
  return editOverride(path, [&](FieldSplices& fields) { return fields.set(path, value); });
}

Result<> TargetText::unset(const FieldPath& path, std::size_t keep) const {
  if (!isPart(target_)) return document().unset(target_.def, path, keep);
  return editOverride(path, [&](FieldSplices& fields) {
    fields.unset(path, keep);
    return Result<>{};
  });
}

Result<> TargetText::merge(const FieldPath& holder, const Value& over) const {
  if (!isPart(target_)) return mergeInto(document(), target_.def, holder, over);
  return editOverride(holder, [&](FieldSplices& fields) {
    return mergeInto(fields, holder, over, view_.document().file().version);
  });
}

}  // namespace diorama
