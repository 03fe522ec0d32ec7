// A variant set, a choice or a parameter that one side removed and the other still wants is a conflict, as it
// is for a node. One side then wins it whole, with the nodes that it adds.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "compose/parameters/signature.hpp"
#include "core/text.hpp"
#include "document/splice/field_batch.hpp"
#include "document/storage/entry.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/parameter_names.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/written_member.hpp"

namespace diorama::merging {
namespace {

bool startsWithPath(const FieldPath& path, const FieldPath& start) {
  return path.size() >= start.size() && std::equal(start.begin(), start.end(), path.begin());
}

/// The choice that an instance has when it gives no argument.
Value defaultChoiceIn(const Value& file, const std::string& set) {
  const Value& declared = file["params"][set];
  if (declared.isString()) return declared;
  if (!declared["default"].isNull()) return declared["default"];
  const Value& choices = file["variants"][set];
  return choices.size() > 0 ? Value(choices.members()[0].first) : Value();
}

/// Weighs what one side, the keeper, did against the declarations that the other removed.
class ChoiceConflictFinder {
 public:
  ChoiceConflictFinder(Merge& merge, Plan& plan, Side keeper)
      : merge_(merge), plan_(plan), keeper_(keeper), remover_(opposite(keeper)) {
    for (const Side side : kSides) {
      if (merge[side].file().version > 1) files_[side] = merge[side].value(kFileDef);
    }
  }

  void weigh() {
    for (const auto& [set, choices] : files_[kBase]["variants"].members()) {
      if (wasRemoved({"variants", set})) {
        weighChoices({"variants", set});
        continue;
      }
      for (const Value::Member& choice : choices.members()) {
        if (const FieldPath path{"variants", set, choice.first}; wasRemoved(path)) weighChoices(path);
      }
    }
    for (const Value::Member& parameter : files_[kBase]["params"].members()) {
      const FieldPath path{"params", parameter.first};
      if (!wasRemoved(path) || files_[kBase]["variants"].find(parameter.first) != nullptr) continue;
      if (const std::string interest = newUseOf(parameter.first); !interest.empty())
        plan_.removals.push_back({path, keeperWins(path, interest)});
    }
  }

 private:
  bool wasRemoved(const FieldPath& path) const {
    return valueAt(files_[kBase], path) != nullptr && valueAt(files_[remover_], path) == nullptr &&
           valueAt(files_[keeper_], path) != nullptr;
  }

  /// Lists the conflict.
  bool keeperWins(const FieldPath& path, const std::string& interest) {
    BySide<std::optional<Value>> values{*valueAt(files_[kBase], path)};
    values[keeper_] = *valueAt(files_[keeper_], path);
    merge_.conflict(
        Conflict::Kind::Removed, "/", dotted(path),
        fmt::format("{} removed it, and {} {}", merge_.nameOf(remover_), merge_.nameOf(keeper_), interest),
        std::move(values));
    return merge_.winner == keeper_;
  }

  /// `path` is that of a set or of one choice.
  void weighChoices(const FieldPath& path) {
    const Document& document = merge_[keeper_];
    std::vector<ChoiceOverride>& overrides = plan_.choiceOverrides[keeper_];
    std::vector<DefId> added;
    for (DefId id = document[kFileDef].firstChild; id != kNoDef; id = document[id].next) {
      if (document[id].holder >= 0 && startsWithPath(overrides[document[id].holder].at, path))
        added.push_back(id);
    }
    const std::string interest = interestIn(path, added);
    const bool stays = !interest.empty() && keeperWins(path, interest);
    plan_.removals.push_back({path, stays});
    if (const FieldPath declaration{"params", path[1]}; path.size() == 2 && stays && wasRemoved(declaration))
      plan_.removals.push_back({declaration, true});
    for (ChoiceOverride& override : overrides)
      override.dropped |= !stays && startsWithPath(override.at, path);
    for (const DefId top : added) {
      for (DefId id = top; id != kNoDef; id = document.nextBelow(id, top)) {
        MatchedNode& node = plan_.of(keeper_, id);
        if (!node.in(remover_) && (stays || id == top)) node.exists = stays;
      }
    }
  }

  /// Describes what the keeper did that shows that it wants the set or the choice; "" if nothing.
  std::string interestIn(const FieldPath& path, const std::vector<DefId>& added) {
    for (const DefId id : added) {
      const MatchedNode& node = plan_.of(keeper_, id);
      const std::string key = quote(merge_[keeper_][id].key);
      if (!node.in(kBase) || !samePlace(merge_, plan_, node, kBase, keeper_))
        return "gave it the node " + key;
      if (node.disputed) return "still wants its node " + key;
    }
    for (const ChoiceOverride& override : plan_.choiceOverrides[keeper_]) {
      if (override.edited && startsWithPath(override.at, path))
        return "edited its override of " + quote(override.at[3]);
    }
    const std::string& set = path[1];
    for (const auto& [choice, block] : files_[keeper_]["variants"][set].members()) {
      if (path.size() > 2 && choice != path[2]) continue;
      const Value* const old = files_[kBase]["variants"][set].find(choice);
      if (old == nullptr) return "gave it the choice " + quote(choice);
      if ((*old)[kFormerChoicesKey] != block[kFormerChoicesKey])
        return "renamed a choice to " + quote(choice);
    }
    const Value chosen = defaultChoiceIn(files_[keeper_], set);
    if (chosen != defaultChoiceIn(files_[kBase], set) && (path.size() == 2 || chosen == Value(path[2])))
      return fmt::format("made {} the default", chosen.text());
    if (commentsOn(path)) return "commented on it";
    return path.size() == 2 ? newUseOf(set) : "";
  }

  bool commentsOn(const FieldPath& path) {
    const Entry entry = merge_[keeper_].entry(kFileDef);
    WrittenMember member(entry);
    for (const std::string& key : path) {
      const std::vector<WrittenMember> members = member.members();
      member = *std::ranges::find(members, key, &WrittenMember::key);
    }
    const std::string comments = commentLines(member.trivia(TriviaPlace::Above)) +
                                 commentLines(member.text()) +
                                 commentLines(member.trivia(TriviaPlace::After));
    if (comments.empty()) return false;
    if (!baseComments_) baseComments_ = allComments(merge_[kBase]);
    return hasCommentBeyond(comments, *baseComments_);
  }

  std::string newUseOf(const std::string& name) {
    // A variant that drops a declaration may still inherit the name.
    if (inheritsParameter(merge_, remover_, name)) return {};
    if (!newUses_) {
      std::set<std::pair<std::string, std::uint32_t>> known;
      newUses_.emplace();
      for (const Side side : {kBase, keeper_}) {
        std::vector<DefId> ids = merge_[side].nodesWith(Traits::kRare);
        ids.push_back(kFileDef);
        for (const DefId id : ids) {
          forEachParameterUse(merge_[side], id, [&](const std::string& used) {
            if (known.emplace(used, plan_.indexes[side][id]).second && side == keeper_)
              newUses_->emplace(used, id);
          });
        }
      }
    }
    const auto user = newUses_->find(name);
    if (user == newUses_->end()) return {};
    return "used it in " +
           (user->second == kFileDef ? "a default or a choice" : quote(merge_[keeper_][user->second].key));
  }

  Merge& merge_;
  Plan& plan_;
  Side keeper_;
  Side remover_;
  BySide<Value> files_;
  std::optional<CommentSet> baseComments_;
  /// For each name that the keeper began to use somewhere, one such node.
  std::optional<std::map<std::string, DefId>> newUses_;
};

}  // namespace

bool inheritsParameter(const Merge& merge, Side side, const std::string& name) {
  const Document& document = merge[side];
  if (!document.hasBase() || document.fields(document.root())->source != Source::Prefab) return false;
  const Document* const base = merge.addresses->prefabOf(*document.fields(document.root()));
  return base == nullptr || signatureOf(merge.addresses->withBases(*base))->indexOf(name);
}

void traceChoiceOverrides(const Merge& merge, Plan& plan) {
  std::map<std::string, Value> inBase;
  for (const Side side : kSides) {
    const Document& document = merge[side];
    if (document.file().choiceOverrides.empty()) continue;
    const Value file =
        merge.addresses->renamedValue(document, kFileDef, [&](DefId id) { return plan.of(side, id).key; });
    for (const WrittenOverride& written : writtenChoiceOverrides(file)) {
      ChoiceOverride& override = plan.choiceOverrides[side].emplace_back(ChoiceOverride{.at = written.at});
      const auto [id, part] = merge.addresses->splitAtPart(document, written.address);
      override.part = part;
      if (id != kNoDef) {
        override.node = plan.indexes[side][id];
        if (!part.empty())
          override.part = merge.addresses->canonicalPart(*document.fields(id), part).value_or(override.part);
      }
      // A choice may name the root whether or not the file writes one.
      const std::string target =
          written.address == kRootKey ? written.address : fmt::format("{}/{}", override.node, override.part);
      override.identity = fmt::format("{}/{}/{}", written.at[1], written.at[2], target);
      Value fields = *written.fields;
      fields.erase("overrides");
      if (side == kBase) {
        inBase[override.identity] = std::move(fields);
        continue;
      }
      const auto old = inBase.find(override.identity);
      override.edited =
          old == inBase.end() || std::ranges::any_of(fields.members(), [&](const Value::Member& field) {
            const Value* const before = old->second.find(field.first);
            return before == nullptr || *before != field.second;
          });
    }
    for (DefId id = document[kFileDef].firstChild; side != kBase && id != kNoDef; id = document[id].next) {
      const MatchedNode& node = plan.of(side, id);
      if (document[id].holder >= 0 && (!node.in(kBase) || !samePlace(merge, plan, node, kBase, side)))
        plan.choiceOverrides[side][document[id].holder].edited = true;
    }
  }
}

void weighRemovedChoices(Merge& merge, Plan& plan) {
  const FileFields& base = merge[kBase].file();
  if (base.variants.empty() && base.params.size() == 0) return;
  for (const Side keeper : {kHost, kGuest}) ChoiceConflictFinder(merge, plan, keeper).weigh();
}

void alignChoiceOverrides(const Merge& merge, const Plan& plan) {
  // By identity: the path of each version's override. It is empty where there are two, or a nested one.
  BySide<std::map<std::string, FieldPath>> paths;
  for (const Side side : kSides) {
    if (plan.choiceOverrides[side].empty()) continue;
    const Value file = merge[side].value(kFileDef);
    const std::vector<WrittenOverride> written = writtenChoiceOverrides(file);
    for (std::size_t i = 0; i < written.size(); ++i) {
      const auto [path, added] = paths[side].emplace(plan.choiceOverrides[side][i].identity, written[i].at);
      if (!added || written[i].at.size() > 4) path->second.clear();
    }
  }
  // A spelling that a side chose wins over the base's.
  std::map<std::string, std::string> chosen;
  for (const Side side : {kHost, kGuest}) {
    for (const auto& [identity, path] : paths[side]) {
      const auto old = paths[kBase].find(identity);
      if (!path.empty() && (old == paths[kBase].end() || old->second != path))
        chosen.emplace(identity, path.back());
    }
  }
  for (const Side side : kSides) {
    KeyChanges keys;
    for (const auto& [identity, path] : paths[side]) {
      if (!path.empty() && chosen.contains(identity)) keys.emplace_back(path, chosen.at(identity));
    }
    changeKeys(merge[side], kFileDef, std::move(keys));
  }
}

Result<> settleRemovals(const Merge& merge, const Plan& plan) {
  for (const Side side : kSides) {
    FieldBatch batch(merge[side]);
    for (const Removal& removal : plan.removals) {
      // What the base lacks and the keeper has merges as an addition.
      if (side == kBase || !removal.stays) batch.of(kFileDef).unset(removal.path, 0);
    }
    if (Result<> dropped = batch.finish(); !dropped) return dropped;
  }
  return {};
}

}  // namespace diorama::merging
