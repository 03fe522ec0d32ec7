#include "edit/merge/parameter_names.hpp"

#include <algorithm>
#include <set>

#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/expression_names.hpp"
#include "document/format/declarations.hpp"
#include "document/format/field_path.hpp"
#include "document/splice/field_batch.hpp"
#include "edit/merge/held_addresses.hpp"

namespace diorama::merging {
namespace {

/// Present names, each with its former ones.
using NameList = std::map<std::string, std::set<std::string>>;
using NameMap = std::map<std::string, std::string>;

/// Whether an entry of `params` has the keys of a declaration. One for a variant set or for an inherited name
/// needs neither `type` nor `default`.
bool hasDeclarationKeys(const Document& document, const std::string& name, const Value& written) {
  return isDeclaration(written) ||
         (isMergeable(written) &&
          (document.hasBase() || std::ranges::count(document.file().variants, name, &VariantSet::name) > 0));
}

NameList parameterNamesOf(const Document& document) {
  NameList names;
  for (const VariantSet& set : document.file().variants) names[set.name];
  for (const auto& [name, written] : document.file().params.members()) {
    std::set<std::string>& formers = names[name];
    if (!hasDeclarationKeys(document, name, written)) continue;
    if (written["was"].isString()) formers.insert(written["was"].asString());
    for (const Value& former : written["was"].items()) formers.insert(former.asString());
  }
  return names;
}

NameList choiceNamesOf(const Document& document, const std::string& setName) {
  NameList names;
  const std::vector<VariantSet>& sets = document.file().variants;
  const auto set = std::ranges::find(sets, setName, &VariantSet::name);
  if (set == sets.end()) return names;
  for (const VariantChoice& choice : set->choices)
    names[choice.name].insert(choice.was.begin(), choice.was.end());
  return names;
}

/// For each name of `earlier` that `later` still has, its name there.
NameMap laterNames(const NameList& earlier, const NameList& later) {
  NameMap heirs;
  std::set<std::string> taken;
  const auto claim = [&](const std::string& old, const std::string& now) {
    if (!heirs.contains(old) && taken.insert(now).second) heirs[old] = now;
  };
  for (const auto& [name, formers] : later) {
    const auto namesake = earlier.find(name);
    for (const std::string& former : formers) {
      if (earlier.contains(former) && (namesake == earlier.end() || !namesake->second.contains(former)))
        claim(former, name);
    }
  }
  for (const auto& entry : later) {
    if (earlier.contains(entry.first)) claim(entry.first, entry.first);
  }
  // A rename that was taken back.
  for (const auto& [name, formers] : earlier) {
    for (const std::string& former : formers) {
      if (later.contains(former)) claim(name, former);
    }
  }
  return heirs;
}

/// For each version, the names that are not those of the merge. `prefix` starts their fields.
BySide<NameMap> namesToChange(const BySide<NameList>& lists, const std::string& prefix,
                              const ChooseName& choose) {
  BySide<NameMap> heirs;
  for (const Side side : kSides) heirs[side] = laterNames(lists[kBase], lists[side]);
  BySide<std::set<std::string>> inherited;
  for (const Side side : kSides) {
    for (const auto& entry : heirs[side]) inherited[side].insert(entry.second);
  }
  BySide<NameMap> changes;
  for (const auto& entry : lists[kBase]) {
    const std::string& old = entry.first;
    BySide<std::string> names;
    for (const Side side : kSides) names[side] = heirs[side].contains(old) ? heirs[side].at(old) : old;
    Side decides = names[kHost] != old ? kHost : kGuest;
    if (names[kGuest] != old && names[kGuest] != names[decides])
      decides = choose ? choose(prefix + old, names) : kBase;
    const std::string& merged = names[decides];
    // Where the other side added this name, the two are left to conflict as fields.
    const auto addedIn = [&](Side side) {
      return lists[side].contains(merged) && !inherited[side].contains(merged);
    };
    if (merged == old || addedIn(kHost) || addedIn(kGuest)) continue;
    for (const Side side : kSides) {
      if (heirs[side].contains(old) && names[side] != merged) changes[side][names[side]] = merged;
    }
  }
  return changes;
}

std::string expressionWith(std::string source, const NameChanges& changes) {
  // From the end, so that the other offsets stay right.
  std::map<std::size_t, std::pair<std::size_t, std::string>, std::greater<>> replacements;
  for (const auto& [name, compared] : variablesIn(source)) {
    if (const auto now = changes.parameters.find(name.text);
        now != changes.parameters.end() && isExpressionName(now->second))
      replacements[name.offset] = {name.text.size(), now->second};
    if (!compared) continue;
    const auto choice = changes.choices.find({name.text, compared->text});
    if (choice != changes.choices.end() && choice->second.find_first_of("\"'\\\n") == std::string::npos)
      replacements[compared->offset] = {compared->text.size(), choice->second};
  }
  for (const auto& [offset, replacement] : replacements)
    source.replace(offset, replacement.first, replacement.second);
  return source;
}

Result<> changeUses(Document& document, DefId id, const NameChanges& changes) {
  FieldBatch batch(document);
  Result<> result;
  const Value fields = document.value(id);
  FieldPath path;
  walkForms(fields, &path, [&](const Value& form) {
    const auto& [tag, written] = form.members().front();
    std::string now = tag == "$expr" ? expressionWith(written.asString(), changes) : written.asString();
    if (tag == "$param" && changes.parameters.contains(now)) now = changes.parameters.at(now);
    if (result && now != written.asString()) result = batch.of(id).set(joined(path, {&tag, 1}), now);
  });
  return result.and_then([&] { return batch.finish(); });
}

/// One side may have made a declaration of a plain default, as a rename does, while the other changed it.
Result<> spellOutDefaults(const Merge& merge) {
  BySide<std::map<std::string, Value>> written;
  for (const Side side : kSides) {
    for (const auto& [name, value] : merge[side].file().params.members()) written[side][name] = value;
  }
  BySide<FieldBatch> batches{FieldBatch(merge[kBase]), FieldBatch(merge[kHost]), FieldBatch(merge[kGuest])};
  Result<> result;
  for (const auto& entry : written[kHost]) {
    const std::string& name = entry.first;
    const auto valueIn = [&](Side side) {
      return written[side].contains(name) ? &written[side].at(name) : nullptr;
    };
    const auto declares = [&](const Value& value) { return hasDeclarationKeys(merge[kHost], name, value); };
    const Value* const base = valueIn(kBase);
    const Value* const guest = valueIn(kGuest);
    if (guest == nullptr || (base != nullptr && (*base == *guest || *base == entry.second)) ||
        (!declares(entry.second) && !declares(*guest)))
      continue;
    for (const Side side : kSides) {
      if (result && valueIn(side) != nullptr && !declares(*valueIn(side)))
        result = batches[side].of(kFileDef).set({"params", name}, Value::Object{{"default", *valueIn(side)}});
    }
  }
  for (FieldBatch& batch : batches) {
    if (result) result = batch.finish();
  }
  return result;
}

}  // namespace

BySide<NameChanges> findNameChanges(const BySide<const Document*>& versions, const ChooseName& choose) {
  BySide<NameList> parameters;
  for (const Side side : kSides) parameters[side] = parameterNamesOf(*versions[side]);
  BySide<NameMap> renamed = namesToChange(parameters, "params.", choose);
  BySide<NameChanges> changes;
  BySide<NameMap> heirs;
  for (const Side side : kSides) {
    changes[side].parameters = std::move(renamed[side]);
    heirs[side] = laterNames(parameters[kBase], parameters[side]);
  }
  for (const VariantSet& set : versions[kBase]->file().variants) {
    BySide<NameList> choices;
    for (const Side side : kSides) choices[side] = choiceNamesOf(*versions[side], heirs[side][set.name]);
    const BySide<NameMap> found = namesToChange(choices, "variants." + set.name + ".", choose);
    for (const Side side : kSides) {
      for (const auto& [old, now] : found[side]) changes[side].choices[{heirs[side][set.name], old}] = now;
    }
  }
  return changes;
}

Result<> changeNames(Document& document, const NameChanges& changes) {
  if (changes.empty() || document.file().version < 2) return {};
  Result<> result = changeUses(document, kFileDef, changes);
  for (const DefId id : document.nodesWith(Traits::kRare)) {
    if (result) result = changeUses(document, id, changes);
  }
  const Value file = document.value(kFileDef);
  KeyChanges keys;
  const auto rename = [&](FieldPath path, const std::string& now) {
    if (valueAt(file, path) != nullptr) keys.emplace_back(std::move(path), now);
  };
  for (const auto& [old, now] : changes.choices) {
    rename({"variants", old.first, old.second}, now);
    for (const FieldPath& path :
         {FieldPath{"params", old.first}, FieldPath{"params", old.first, "default"}}) {
      const Value* const chosen = valueAt(file, path);
      if (result && chosen != nullptr && *chosen == Value(old.second))
        result = document.set(kFileDef, path, now);
    }
  }
  for (const auto& [old, now] : changes.parameters) {
    rename({"params", old}, now);
    rename({"variants", old}, now);
  }
  changeKeys(document, kFileDef, std::move(keys));
  return result;
}

void forEachParameterUse(const Document& document, DefId id,
                         const std::function<void(const std::string&)>& visit) {
  const Value fields = document.value(id);
  walkForms(fields, nullptr, [&](const Value& form) {
    if (isParamForm(form)) visit(form["$param"].asString());
    for (const ExpressionVariable& variable : variablesIn(form["$expr"].asString()))
      visit(variable.name.text);
  });
}

Result<> alignParameters(Merge& merge) {
  const auto choose = [&](const std::string& field, const BySide<std::string>& names) {
    merge.conflict(Conflict::Kind::Key, "/", field, "renamed two ways",
                   {names[kBase], names[kHost], names[kGuest]});
    return merge.winner;
  };
  const BySide<NameChanges> changes = findNameChanges({&merge[kBase], &merge[kHost], &merge[kGuest]}, choose);
  for (const Side side : kSides) {
    if (Result<> changed = changeNames(merge[side], changes[side]); !changed) return changed;
  }
  return spellOutDefaults(merge);
}

}  // namespace diorama::merging
