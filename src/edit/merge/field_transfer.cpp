#include "edit/merge/field_transfer.hpp"

#include <algorithm>

#include "edit/definitions.hpp"

namespace diorama::merging {
namespace {

bool sameOrBothAbsent(const Value* a, const Value* b) {
  return a == nullptr || b == nullptr ? a == b : *a == *b;
}

/// Finds the changes from `before` to `after` that `current` lacks; false where it has a third value.
bool findChanges(const Value* before, const Value* after, const Value* current, FieldPath& path,
                 std::vector<FieldChange>& changes) {
  if (sameOrBothAbsent(before, after) || sameOrBothAbsent(current, after)) return true;
  const auto opens = [](const Value* value) { return value != nullptr && isMergeable(*value); };
  if (!opens(after) || !opens(current) || (before != nullptr && !opens(before))) {
    changes.push_back({path, after != nullptr ? std::optional(*after) : std::nullopt});
    return sameOrBothAbsent(before, current);
  }
  const auto member = [&](const std::string& key) {
    path.push_back(key);
    const bool found = findChanges(before != nullptr ? before->find(key) : nullptr, after->find(key),
                                   current->find(key), path, changes);
    path.pop_back();
    return found;
  };
  const auto dropped = [&](const Value::Member& field) {
    return after->find(field.first) != nullptr || member(field.first);
  };
  return (before == nullptr || std::ranges::all_of(before->members(), dropped)) &&
         std::ranges::all_of(after->members(), member, &Value::Member::first);
}

bool hasEveryField(const Value& fields, const Value& wanted) {
  // A null takes a component off, and without it the prefab's fields are back.
  if (wanted.isNull() && isMergeable(fields)) return false;
  return !isMergeable(wanted) || std::ranges::all_of(wanted.members(), [&](const Value::Member& field) {
    return fields.find(field.first) != nullptr && hasEveryField(fields[field.first], field.second);
  });
}

}  // namespace

WrittenFields::WrittenFields(Addresses& addresses, const Document& document, DefId id)
    : WrittenFields(addresses, document, id, addresses.path(), addresses.prefabOf(*document[id].fields)) {}

WrittenFields::WrittenFields(Addresses& addresses, const Document& document, DefId id, std::string holder,
                             const Document* prefab)
    : addresses_(addresses),
      fields_(*document[id].fields),
      prefab_(prefab),
      holder_(std::move(holder)),
      own_(document.value(id)) {
  for (WrittenOverride& override : writtenOverrides(own_)) {
    const std::string part =
        addresses_.canonicalPart(fields_, override.address, holder_).value_or(override.address);
    overrides_[part].push_back(std::move(override));
  }
}

std::set<std::string> WrittenFields::overriddenParts() const {
  std::set<std::string> parts;
  for (const auto& overrides : overrides_) parts.insert(overrides.first);
  return parts;
}

Value WrittenFields::inPrefab(const std::string& part) const {
  const std::size_t slash = part.find('/');
  const Document* const prefab = prefab_;
  if (prefab == nullptr) return Value::Object{};
  DefId id = prefab->find(part.substr(0, slash));
  std::string rest = slash == std::string::npos ? "" : part.substr(slash + 1);
  if (id == kNoDef && (part.empty() || prefab->hasBase())) {
    id = prefab->root();
    rest = part;
  }
  if (id == kNoDef) return Value::Object{};
  const Document* const inner = id == prefab->root()
                                    ? addresses_.baseOf(*prefab)
                                    : addresses_.prefabOf(*prefab->fields(id), prefab->path());
  Value fields = WrittenFields(addresses_, *prefab, id, prefab->path(), inner).at(rest);
  // The instance's own `prefab` stands for the root's.
  for (const char* const source : {"prefab", "model"}) {
    if (part.empty()) fields.erase(source);
  }
  fields.erase("was");
  visitMentions(
      fields,
      [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
        text = kind == Mention::Ref ? "/" + text : rebased(text, prefab->path(), holder_);
      },
      prefab->file().version);
  return fields;
}

Value WrittenFields::written(const std::string& part) const {
  Value fields = part.empty() ? own_ : Value::Object{};
  if (const auto found = overrides_.find(part); found != overrides_.end()) {
    for (const WrittenOverride& override : found->second) mergeValue(fields, *override.fields);
  }
  fields.erase("overrides");
  return fields;
}

bool WrittenFields::keepsAllOf(const WrittenFields& earlier, const std::string& part) const {
  return hasEveryField(written(part), earlier.written(part));
}

bool WrittenFields::dependsOnArguments(const std::string& part) const {
  const auto takesArguments = [&](const Fields& node, std::string_view holder) {
    const Document* const prefab = addresses_.prefabOf(node, holder);
    if (prefab == nullptr) return node.instance && node.instance->path.empty();
    return std::ranges::any_of(addresses_.withBases(*prefab), [](const Document* file) {
      return file->file().params.size() > 0 || !file->file().variants.empty();
    });
  };
  return takesArguments(fields_, holder_) ||
         (!part.empty() &&
          std::ranges::any_of(addresses_.stepsInPrefabs(fields_, part), [&](const AddressTrace::Step& step) {
            return takesArguments(*step.document->fields(step.def), step.document->path());
          }));
}

Value WrittenFields::at(const std::string& part) const {
  const bool hasRoot = prefab_ != nullptr && prefab_->root() != kNoDef;
  Value fields = part.empty() && !hasRoot ? own_ : inPrefab(part);
  if (part.empty() && hasRoot) {
    mergeOverride(fields, own_);
    fields.set("prefab", own_["prefab"]);
  }
  if (const auto found = overrides_.find(part); found != overrides_.end()) {
    for (const WrittenOverride& override : found->second) mergeOverride(fields, *override.fields);
  }
  fields.erase("overrides");
  dropRemovedComponents(fields);
  if (!fields["components"].isObject()) fields.set("components", Value::Object{});
  return fields;
}

std::optional<std::vector<FieldChange>> WrittenFields::changesFor(const std::string& part,
                                                                  const Value& before,
                                                                  const Value& after) const {
  const Value current = at(part);
  std::vector<FieldChange> changes;
  FieldPath path;
  if (!findChanges(&before, &after, &current, path, changes)) return std::nullopt;
  // Taking a part out would be to remove the node, with all that its side has done below it. And a node moves
  // in the text.
  const auto needsOverride = [](const FieldChange& change) {
    return change.path[0] == "removed" || change.path[0] == "parent";
  };
  if (part.empty() && std::ranges::any_of(changes, needsOverride)) return std::nullopt;
  const auto own = overrides_.find(part);
  const FieldPath holder = part.empty()              ? FieldPath{}
                           : own != overrides_.end() ? own->second.back().at
                                                     : FieldPath{"overrides", part};
  const Value beneath = inPrefab(part);
  for (FieldChange& change : changes) {
    const std::string& field = change.path[0];
    if (isNodeOnlyField(field) && !part.empty()) return std::nullopt;
    const bool replacedByRival = !rivalOf(field).empty() && after.find(rivalOf(field)) != nullptr;
    if (!change.value && !replacedByRival && valueAt(beneath, change.path) != nullptr) {
      // Of all that a prefab gives, an override can take away only a whole component.
      if (field != "components" || change.path.size() != 2) return std::nullopt;
      change.value = Value();
    }
    change.path = joined(holder, change.path);
  }
  return changes;
}

}  // namespace diorama::merging
