// One side renames a parameter or a choice of a prefab. The other side's arguments still have the old name,
// so all three versions are respelt before they are compared.
#include <algorithm>

#include "compose/parameters/signature.hpp"
#include "core/paths.hpp"
#include "document/format/field_path.hpp"
#include "document/splice/field_batch.hpp"
#include "document/storage/entry.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/parameter_names.hpp"

namespace diorama::merging {
namespace {

class ArgumentRespeller {
 public:
  ArgumentRespeller(Branches& branches, Side side, Document& document)
      : branches_(branches), side_(side), addresses_(branches.addresses(side)), document_(document) {}

  Result<> respellInherited() {
    if (!document_.hasBase()) return {};
    return changeNames(document_, changesIn(addresses_.prefabOf(*document_.fields(document_.root()))));
  }

  Result<> respellArguments(DefId id) {
    const std::shared_ptr<const Fields> node = document_.fields(id);
    const std::vector<Override> none;
    const std::vector<Override>& overrides = id == kFileDef   ? document_.file().choiceOverrides
                                             : node->instance ? node->instance->overrides
                                                              : none;
    FieldBatch batch(document_);
    KeyChanges keys;
    Result<> result;
    const auto respellAt = [&](const FieldPath& at, const Value& args, const NameChanges& changes) {
      for (const auto& [name, value] : args.members()) {
        const FieldPath path = joined(at, FieldPath{"args", name});
        const auto choice = changes.choices.find({name, value.asString()});
        if (result && choice != changes.choices.end()) result = batch.of(id).set(path, choice->second);
        if (changes.parameters.contains(name)) keys.emplace_back(path, changes.parameters.at(name));
      }
    };
    if ((node->set & Fields::kArgs) != 0)
      respellAt({}, node->rare->args, changesIn(addresses_.prefabOf(*node)));
    Value text;
    std::vector<WrittenOverride> written;
    for (std::size_t i = 0; i < overrides.size(); ++i) {
      if ((overrides[i].fields->set & Fields::kArgs) == 0) continue;
      const NameChanges& changes = changesIn(prefabOfOverride(id, overrides[i]));
      if (changes.empty()) continue;
      if (written.empty()) {
        text = document_.value(id);
        written = id == kFileDef ? writtenChoiceOverrides(text) : writtenOverrides(text);
      }
      respellAt(written[i].at, overrides[i].fields->rare->args, changes);
    }
    return result.and_then([&] { return batch.finish(); }).map([&] {
      changeKeys(document_, id, std::move(keys));
    });
  }

 private:
  const Document* prefabOfOverride(DefId id, const Override& override) {
    if (const auto& swap = override.fields->instance) {
      return swap->kind == Source::Prefab && !swap->path.empty()
                 ? addresses_.prefabAt(pathBeside(addresses_.path(), swap->path))
                 : nullptr;
    }
    const auto [instance, part] = id == kFileDef ? addresses_.splitAtPart(document_, override.address)
                                                 : std::pair(id, std::string_view(override.address));
    if (instance == kNoDef) return nullptr;
    if (part.empty()) return addresses_.prefabOf(*document_.fields(instance));
    const std::vector<AddressTrace::Step> steps =
        addresses_.stepsInPrefabs(*document_.fields(instance), part);
    if (steps.empty()) return nullptr;
    return addresses_.prefabOf(*steps.back().document->fields(steps.back().def),
                               steps.back().document->path());
  }

  /// Those of a prefab and its bases; none for null.
  const NameChanges& changesIn(const Document* prefab) {
    const auto [known, added] = changes_.try_emplace(prefab);
    if (added && prefab != nullptr)
      known->second = branches_.separate() ? renamedOnBranches(*prefab) : formerNames(*prefab);
    return known->second;
  }

  NameChanges renamedOnBranches(const Document& prefab) {
    NameChanges all;
    for (const Document* file : addresses_.withBases(prefab)) {
      BySide<const Document*> versions{};
      for (const Side side : kSides) versions[side] = branches_.addresses(side).prefabAt(file->path());
      if (std::ranges::count(versions, nullptr) > 0) continue;
      BySide<NameChanges> found = findNameChanges(versions);
      all.parameters.merge(found[side_].parameters);
      all.choices.merge(found[side_].choices);
    }
    return all;
  }

  /// With one version of the prefab at hand, each former name stands for the present one.
  NameChanges formerNames(const Document& prefab) {
    NameChanges all;
    const std::shared_ptr<const Signature> signature = signatureOf(addresses_.withBases(prefab));
    for (std::size_t index = 0; index < signature->parameters.size(); ++index) {
      const FieldInfo& field = signature->parameters[index].field;
      for (const std::string& former : field.options.was) {
        if (signature->indexOf(former) == index) all.parameters[former] = field.name;
      }
    }
    for (const auto& [former, present] : signature->formerChoices) {
      const FieldInfo& set = signature->parameters[former.first].field;
      all.choices[{set.name, former.second}] = present;
      for (const std::string& name : set.options.was) {
        if (all.parameters.contains(name)) all.choices[{name, former.second}] = present;
      }
    }
    return all;
  }

  Branches& branches_;
  Side side_;
  Addresses& addresses_;
  Document& document_;
  std::map<const Document*, NameChanges> changes_;
};

}  // namespace

Result<> followParameterRenames(Branches& branches, const BySide<Document*>& documents) {
  // Without each branch's prefabs a former name may be older than the base, so it is changed only in a node
  // that both sides edited.
  const auto isContested = [&](Side side, DefId id) {
    BySide<std::string_view> bodies;
    for (const Side version : kSides) {
      const DefId namesake = id == kFileDef ? id : documents[version]->find((*documents[side])[id].key);
      if (namesake == kNoDef) return false;
      bodies[version] = documents[version]->entry(namesake).body();
    }
    return bodies[kHost] != bodies[kBase] && bodies[kGuest] != bodies[kBase];
  };
  BySide<std::vector<DefId>> ids;
  for (const Side side : kSides) {
    if (documents[side]->file().version < 2) continue;
    ids[side] = documents[side]->nodesWith(Traits::kRare);
    ids[side].push_back(kFileDef);
    if (!branches.separate()) std::erase_if(ids[side], [&](DefId id) { return !isContested(side, id); });
  }
  Result<> result;
  for (const Side side : kSides) {
    ArgumentRespeller respeller(branches, side, *documents[side]);
    for (const DefId id : ids[side]) {
      if (result) result = respeller.respellArguments(id);
      if (result && id == kFileDef) result = respeller.respellInherited();
    }
  }
  return result;
}

}  // namespace diorama::merging
