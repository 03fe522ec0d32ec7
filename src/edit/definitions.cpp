#include "edit/definitions.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/paths.hpp"
#include "document/splice/field_batch.hpp"

namespace diorama {
namespace {

void takeChildrenOf(Value& holder, const std::string& address, std::vector<ChildDefinition>& into) {
  Value* children = holder.find("children");
  if (children == nullptr || !children->isObject()) return;
  for (auto& [key, child] : children->editMembers()) into.push_back({address, key, std::move(child)});
  holder.erase("children");
}

/// Those of the overrides in `holder`, whose own address with a last "/" is `prefix`.
void takeAddedChildren(Value& holder, const std::string& prefix, std::vector<ChildDefinition>& into) {
  Value* overrides = holder.find("overrides");
  if (overrides == nullptr || !overrides->isObject()) return;
  for (auto& [address, fields] : overrides->editMembers()) {
    takeChildrenOf(fields, prefix + address, into);
    takeAddedChildren(fields, prefix + address + "/", into);
  }
}

/// Sets the members of the object `after`, at any depth, that `before` lacks or spells otherwise.
Result<> spliceDifferences(FieldSplices& splices, const FieldPath& at, const Value& before,
                           const Value& after) {
  for (const auto& [key, value] : after.members()) {
    const Value* old = before.find(key);
    const FieldPath path = joined(at, {&key, 1});
    Result<> result;
    if (old != nullptr && isMergeable(*old) && isMergeable(value)) {
      result = spliceDifferences(splices, path, *old, value);
    } else if (old == nullptr || old->text() != value.text()) {
      result = splices.set(path, value);
    }
    if (!result) return result;
  }
  return {};
}

/// Makes the text at `at`, which holds `before`, hold `after`. It splices only what differs.
Result<> spliceChanges(FieldSplices& splices, const FieldPath& at, const Value& before, const Value& after) {
  Result<> result;
  if (before.isArray() && after.isArray() && before.size() == after.size()) {
    for (std::size_t i = 0; result && i < after.size(); ++i) {
      if (before[i] != after[i])
        result = spliceChanges(splices, joined(at, FieldPath{std::to_string(i)}), before[i], after[i]);
    }
    return result;
  }
  if (!before.isObject() || !after.isObject()) return before == after ? result : splices.set(at, after);
  std::map<std::string_view, const Value*> left;
  for (const auto& [key, value] : before.members()) left.emplace(key, &value);
  for (const auto& [key, value] : after.members()) {
    const FieldPath path = joined(at, {&key, 1});
    const auto old = left.extract(key);
    result = old ? spliceChanges(splices, path, *old.mapped(), value) : splices.set(path, value);
    if (!result) return result;
  }
  for (const auto& gone : left) splices.unset(joined(at, FieldPath{std::string(gone.first)}), at.size());
  return result;
}

}  // namespace

void visitMentions(Value& object, const MentionVisitor& visit, int version, FieldList rows) {
  visitLinks(object, rows, version, [&](const Link& link, Value& value) {
    std::string text = value.asString();
    if (text.empty() || (link.file && link.field != nullptr && !link.field->namesFile(text))) return;
    const Mention kind = !link.file                      ? Mention::Ref
                         : link.file == FileRole::Prefab ? Mention::Prefab
                         : link.file == FileRole::Model  ? Mention::Model
                                                         : Mention::OtherFile;
    visit(kind, link.at, text);
    if (text != value.asString()) value = std::move(text);
  });
}

void visitAllMentions(Value& object, const MentionVisitor& visit, int version) {
  std::vector<FieldPath> toTheTop;
  if (version > 1 && object["parent"].asString() == kRootKey) toTheTop.push_back({"parent"});
  for (const WrittenOverride& over :
       version > 1 ? writtenOverrides(object) : std::vector<WrittenOverride>{}) {
    if ((*over.fields)["parent"].asString() == kRootKey)
      toTheTop.push_back(joined(over.at, FieldPath{"parent"}));
  }
  visitMentions(object, visit, version);
  for (const FieldPath& at : toTheTop) {
    std::string address(kRootKey);
    visit(Mention::Ref, at, address);
    // It is a part of `object`, which is not const.
    const_cast<Value&>(*valueAt(object, at)) = std::move(address);
  }
}

Result<> rewriteFields(Document& document, DefId id, const std::function<Result<>(Value& fields)>& change) {
  const Value before = document.value(id);
  Value after = before;
  if (Result<> changed = change(after); !changed || after.text() == before.text()) return changed;
  return document.editFields(
      id, [&](FieldSplices& splices) { return spliceChanges(splices, {}, before, after); });
}

Result<> rewriteMentions(Document& document, DefId id, const MentionVisitor& visit) {
  if (id != kFileDef && !document[id].fields->rare && !document[id].fields->instance) return {};
  FieldBatch batch(document);
  Result<> result;
  const MentionVisitor splicing = [&](Mention kind, const FieldPath& at, std::string& text) {
    const std::string before = text;
    visit(kind, at, text);
    if (result && text != before) result = batch.of(id).set(at, text);
  };
  Value own = document.value(id);
  visitMentions(own, splicing, document.file().version, fieldTableOf(id));
  return result.and_then([&] { return batch.finish(); });
}

Result<> rewriteMentions(Document& document, const MentionVisitor& visit) {
  for (DefId id = kFileDef; id != kNoDef; id = document.nextBelow(id)) {
    if (Result<> done = rewriteMentions(document, id, visit); !done) return done;
  }
  return {};
}

bool goesToRoot(std::string_view field) {
  constexpr auto kOfTheThing =
      std::to_array<std::string_view>({"material", "materials", "components", "tags", "args", "overrides",
                                       "castShadows", "receiveShadows", "autoBatch"});
  return isSourceField(field) || std::ranges::count(kOfTheThing, field) > 0;
}

bool mayHoldRefs(const Fields& fields) {
  bool found = (fields.set & Fields::kParent) != 0;
  walkFormsOf(fields, nullptr, [&](const Value& form) { found = found || form.find("$ref") != nullptr; });
  if (found) return true;
  return fields.instance && std::ranges::any_of(fields.instance->overrides, [](const Override& over) {
           return mayHoldRefs(*over.fields);
         });
}

std::string rebased(const std::string& written, const std::string& from, const std::string& to) {
  if (isAbsolute(written) || folderOf(from) == folderOf(to)) return written;
  return pathFrom(to, pathBeside(from, written));
}

MentionVisitor rebasing(std::string from, std::string to) {
  return
      [from = std::move(from), to = std::move(to)](Mention kind, const FieldPath& /*at*/, std::string& text) {
        if (kind != Mention::Ref) text = rebased(text, from, to);
      };
}

Result<> mergeInto(Document& document, DefId id, const FieldPath& holder, const Value& over) {
  // One splice, since a value may be valid only together with another, as a mesh's size is with its kind.
  return document.editFields(
      id, [&](FieldSplices& splices) { return mergeInto(splices, holder, over, document.file().version); });
}

Result<> mergeInto(FieldSplices& splices, const FieldPath& holder, const Value& over, int version) {
  const Value before = splices.value(holder).value_or(Value::Object{});
  Value after = before;
  // A node or an override can speak of one source only. If `over` has effect, any other had none. From
  // version 2, values for the source of a prefab's root may stand beside `prefab`.
  for (const auto& given : over.members()) {
    if (!isSourceField(given.first)) continue;
    std::erase_if(after.editMembers(), [&, &source = given.first](const Value::Member& field) {
      const auto either = [&](std::string_view name) { return field.first == name || source == name; };
      return isSourceField(field.first) && over.find(field.first) == nullptr &&
             (version < 2 || !either("prefab") || either("model"));
    });
  }
  mergeOverride(after, over);
  for (const auto& field : before.members()) {
    if (after.find(field.first) == nullptr) splices.unset(joined(holder, {&field.first, 1}), holder.size());
  }
  return spliceDifferences(splices, holder, before, after);
}

std::vector<ChildDefinition> takeChildren(Value& node) {
  std::vector<ChildDefinition> children;
  takeAddedChildren(node, "", children);
  takeChildrenOf(node, "", children);
  return children;
}

std::string freeKey(std::string_view wanted, const std::function<bool(const std::string&)>& taken) {
  if (!taken(std::string(wanted))) return std::string(wanted);
  static constexpr std::size_t kMostDigits = 15;
  const std::size_t digits =
      std::min(wanted.size() - (wanted.find_last_not_of("0123456789") + 1), kMostDigits);
  const std::string stem(wanted.substr(0, wanted.size() - digits));
  const auto numbered = [&](std::size_t number) {
    const std::string text = std::to_string(number);
    return stem + std::string(digits - std::min(digits, text.size()), '0') + text;
  };
  // Doubling and halving finds the end of a long run of numbers without trying each.
  std::size_t used = parseIndex(wanted.substr(stem.size())).value_or(1);
  std::size_t stride = 1;
  for (; taken(numbered(used + stride)); stride *= 2) used += stride;
  for (stride /= 2; stride > 0; stride /= 2) {
    if (taken(numbered(used + stride))) used += stride;
  }
  return numbered(used + 1);
}

}  // namespace diorama
