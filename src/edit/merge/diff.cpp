#include <algorithm>
#include <array>
#include <diorama/merge.hpp>
#include <tuple>
#include <unordered_map>

#include "document/splice/ordering.hpp"
#include "document/storage/entry.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/identity.hpp"
#include "edit/merge/keyed_versions.hpp"
#include "edit/merge/parameter_names.hpp"
#include "edit/merge/version_addresses.hpp"
#include "edit/merge/versions.hpp"

namespace diorama {
namespace merging {
namespace {

bool hasFields(const Value* value, Role role) {
  return value != nullptr && value->isObject() &&
         !(mayBeForm(role) && value->size() == 1 && isFormTag(value->members()[0].first));
}

std::optional<Value> copyOf(const Value* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

/// Each node's index among the children of its holder.
std::vector<std::uint32_t> siblingIndexes(const Document& document) {
  std::vector<std::uint32_t> indexes(document.idLimit());
  for (DefId id = 1; id < document.idLimit(); ++id) {
    const DefId previous = document[id].previous;
    if (previous != kNoDef && document[previous].holder == document[id].holder)
      indexes[id] = indexes[previous] + 1;
  }
  return indexes;
}

class Differ {
 public:
  Differ(Document& before, Document& after, Addresses& addresses)
      : before_(before),
        after_(after),
        addresses_(addresses),
        names_(findNameChanges({&before, &after, &after})[kBase]) {
    // A version that cannot be respelt shows more differences, but no wrong ones.
    std::ignore = changeNames(before, names_);
    match_ = matchVersions(before, after);
    heirs_ = heirsOf(before, match_);
    std::ignore = addresses.followRenames(before, kFileDef, [&](DefId node) { return newKey(heirs_[node]); });
    std::ignore = addresses.followRenames(after, kFileDef, [&](DefId node) { return newKey(node); });
    for (DefId id = kFileDef; id < after.idLimit(); ++id) {
      if (match_[id] == kNoDef) continue;
      anyRenamed_ = anyRenamed_ || !newKey(id).empty();
      if (after[id].fields->instance)
        addresses.alignOverrides(std::array<NodeIn, 2>{{{&before, match_[id]}, {&after, id}}}, false);
    }
  }

  std::vector<Difference> differences() && {
    using Kind = Difference::Kind;
    for (DefId old = 1; old < before_.idLimit(); ++old) {
      if (heirs_[old] != kNoDef) continue;
      found_.push_back(
          {Kind::Removed, addressOf(before_, old), "", before_.value(old), {}, parentAddress(before_, old)});
    }
    compareFiles();
    const std::vector<bool> reordered = reorderedNodes(before_, after_, match_);
    const std::vector<std::uint32_t> oldIndexes = siblingIndexes(before_);
    const std::vector<std::uint32_t> indexes = siblingIndexes(after_);
    for (DefId id = 1; id < after_.idLimit(); ++id) {
      const DefId old = match_[id];
      if (old == kNoDef) {
        found_.push_back(
            {Kind::Added, addressOf(after_, id), "", {}, after_.value(id), parentAddress(after_, id)});
        continue;
      }
      const auto note = [&](Kind kind, Value from, Value to) {
        found_.push_back({kind, addressOf(after_, id), "", std::move(from), std::move(to)});
      };
      if (!newKey(id).empty()) note(Kind::Renamed, before_[old].key, after_[id].key);
      if (before_[old].parent != match_[after_[id].parent] ||
          holderOf(before_, old) != holderOf(after_, id)) {
        note(Kind::Moved, parentValue(before_, old), parentValue(after_, id));
      }
      if (reordered[id]) note(Kind::Reordered, oldIndexes[old], indexes[id]);
      compareFields(id);
    }
    return std::move(found_);
  }

 private:
  /// `id` is of the newer version.
  std::string_view newKey(DefId id) const {
    return id == kNoDef || match_[id] == kNoDef || before_[match_[id]].key == after_[id].key ? ""
                                                                                             : after_[id].key;
  }

  void compareFields(DefId id) {
    if (before_.entry(match_[id]).body() == after_.entry(id).body() &&
        !(anyRenamed_ && mayHoldRefs(*after_[id].fields)))
      return;
    Value old =
        addresses_.renamedValue(before_, match_[id], [&](DefId node) { return newKey(heirs_[node]); });
    Value now = addresses_.renamedValue(after_, id, [&](DefId node) { return newKey(node); });
    // `was` is how a rename is written.
    if (!newKey(id).empty()) {
      old.erase("was");
      now.erase("was");
    }
    address_ = addressOf(after_, id);
    compare(&old, &now, Role::Node);
  }

  void compareFiles() {
    Value old = before_.value(kFileDef);
    Value now = after_.value(kFileDef);
    // The version is 1 where it is not written.
    old.set("diorama", before_.file().version);
    now.set("diorama", after_.file().version);
    for (const auto& [former, name] : names_.parameters) {
      const bool isSet = now["variants"].find(name) != nullptr;
      found_.push_back(
          {Difference::Kind::Renamed, "/", (isSet ? "variants." : "params.") + name, former, name});
      for (Value* file : {&old, &now}) dropFormerNames(*file, name);
    }
    for (const auto& [former, name] : names_.choices) {
      const std::string& set =
          names_.parameters.contains(former.first) ? names_.parameters.at(former.first) : former.first;
      found_.push_back(
          {Difference::Kind::Renamed, "/", dotted(FieldPath{"variants", set, name}), former.second, name});
      for (Value* file : {&old, &now}) {
        if ((*file)["variants"][set].find(name) != nullptr)
          file->find("variants")->find(set)->find(name)->erase(kFormerChoicesKey);
      }
    }
    address_ = "/";
    compare(&old, &now, Role::File);
  }

  /// Leaves a parameter's declaration as it would be without a rename.
  static void dropFormerNames(Value& file, const std::string& name) {
    if (!file["params"][name].isObject()) return;
    Value& declaration = *file.find("params")->find(name);
    declaration.erase("was");
    if (declaration.size() == 1 && declaration.find("default") != nullptr) {
      declaration = Value(declaration["default"]);
    } else if (declaration.size() == 0) {
      file.find("params")->erase(name);
    }
  }

  /// The order of variant sets and of their choices has a meaning.
  void compareOrder(const Value& old, const Value& now) {
    std::unordered_map<std::string_view, std::uint32_t> oldIndexes;
    for (const Value::Member& member : old.members()) oldIndexes.emplace(member.first, oldIndexes.size());
    std::vector<std::uint32_t> ranks;
    std::vector<std::size_t> indexes;
    for (std::size_t i = 0; i < now.size(); ++i) {
      const auto rank = oldIndexes.find(now.members()[i].first);
      if (rank == oldIndexes.end()) continue;
      ranks.push_back(rank->second);
      indexes.push_back(i);
    }
    const std::vector<bool> moved = outOfOrder(ranks);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (moved[i])
        found_.push_back({Difference::Kind::Reordered, "/",
                          dotted(path_) + "." + now.members()[indexes[i]].first, ranks[i], indexes[i]});
    }
  }

  void compare(const Value* old, const Value* now, Role role) {
    const auto opens = [&](const Value* value) {
      return hasFields(value, role) || (value == nullptr && !hasMeaningWhenEmpty(role));
    };
    // An override may add a component by naming it with no fields.
    const bool bare = role == Role::Settings && path_.size() > 1 && path_[path_.size() - 2] == "components" &&
                      (old == nullptr || now == nullptr) && (old != nullptr ? old : now)->size() == 0;
    if (opens(old) && opens(now) && !bare) {
      const Value none;
      return compareMembers(old != nullptr ? *old : none, now != nullptr ? *now : none, role);
    }
    if (old != nullptr && now != nullptr && *old == *now) return;
    auto [address, field] = nameField(address_, path_);
    found_.push_back(
        {Difference::Kind::Changed, std::move(address), std::move(field), copyOf(old), copyOf(now)});
  }

  void compareMembers(const Value& old, const Value& now, Role role) {
    if (role == Role::Variants || role == Role::VariantSet) compareOrder(old, now);
    std::unordered_map<std::string_view, const Value*> unmatched;
    for (const auto& [key, value] : old.members()) unmatched.emplace(key, &value);
    const auto compareMember = [&](const std::string& key, const Value* value) {
      const auto taken = unmatched.extract(key);
      path_.push_back(key);
      compare(taken ? taken.mapped() : nullptr, value,
              roleOfMember(role, key, std::max(before_.file().version, after_.file().version)));
      path_.pop_back();
    };
    for (const auto& [key, value] : now.members()) compareMember(key, &value);
    for (const Value::Member& member : old.members()) {
      if (unmatched.contains(member.first)) compareMember(member.first, nullptr);
    }
  }

  const Document& before_;
  const Document& after_;
  Addresses& addresses_;
  NameChanges names_;
  std::vector<DefId> match_;
  /// For each old node, its newer id.
  std::vector<DefId> heirs_;
  bool anyRenamed_ = false;
  std::string address_;
  FieldPath path_;
  std::vector<Difference> found_;
};

}  // namespace
}  // namespace merging

Result<std::vector<Difference>> diffScenes(SceneVersion before, SceneVersion after,
                                           const CompareOptions& options) {
  merging::Addresses addresses(
      CompareOptions{options.path.empty() ? after.name : options.path, options.files});
  std::array versions{std::move(before), std::move(after)};
  const Result<bool> keyed = merging::areKeyed(versions);
  if (!keyed) return fail(keyed.error());
  for (std::size_t i = 0; *keyed && i < versions.size(); ++i) {
    Result<SceneVersion> scene = merging::sceneOfKeyed(versions[i]);
    if (!scene) return fail(std::move(scene.error()));
    versions[i] = std::move(*scene);
  }
  const auto documents = merging::parseVersions(versions, 2);
  if (!documents) return fail(documents.error());
  return merging::Differ(*(*documents)[0], *(*documents)[1], addresses).differences();
}

}  // namespace diorama
