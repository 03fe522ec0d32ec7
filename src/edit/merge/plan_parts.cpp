// A part that one side removed and the other still wants is a conflict, as it is for a node. A side can
// remove one part by an override, or all that a node holds by giving it another source, as `extract` and
// `unpack` do.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "document/storage/entry.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/new_source.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/versions.hpp"
#include "edit/merge/written_member.hpp"

namespace diorama::merging {
namespace {

/// An override without those inside it, which are listed on their own.
struct FlatOverride {
  std::string part;
  FieldPath at;
  Value fields;

  bool removes() const { return fields["removed"] == Value(true); }
};

std::vector<FlatOverride> flatOverrides(const Value& node) {
  std::vector<FlatOverride> all;
  for (const WrittenOverride& written : writtenOverrides(node)) {
    all.push_back({written.address, written.at, *written.fields});
    all.back().fields.erase("overrides");
  }
  return all;
}

/// Weighs what one side, the keeper, did against the parts that the other removed.
class PartConflictFinder {
 public:
  PartConflictFinder(Merge& merge, Plan& plan, Side keeper)
      : merge_(merge), plan_(plan), keeper_(keeper), remover_(opposite(keeper)) {}

  Result<> weigh() {
    for (const MatchedNode& node : plan_.nodes) {
      if (!node.in(kBase) || !node.in(kHost) || !node.in(kGuest)) continue;
      newSource_ = replacesContent(merge_, node, remover_);
      if (!newSource_ &&
          (!removesAnyPart(fieldsIn(remover_, node)) || bodyIn(kBase, node) == bodyIn(remover_, node)))
        continue;
      instance_ = &node;
      for (const Side side : {kBase, kHost, kGuest}) overrides_[side] = flatOverrides(valueIn(side, node));
      if (newSource_) {
        if (Result<> weighed = weighNewSource(); !weighed) return weighed;
        continue;
      }
      for (const FlatOverride& override : overrides_[remover_]) {
        if (Result<> weighed = override.removes() ? weighRemoval(override) : Result<>(); !weighed)
          return weighed;
      }
    }
    return {};
  }

 private:
  /// A matched node and the address of one of its parts; "" for the node itself.
  using Referent = std::pair<const MatchedNode*, std::string>;

  const Fields& fieldsIn(Side side, const MatchedNode& node) const {
    return *merge_[side][node.ids[side]].fields;
  }
  std::string_view bodyIn(Side side, const MatchedNode& node) const {
    return merge_[side].entry(node.ids[side]).body();
  }
  /// With references by the keys that the merge will have, so that a rename is no edit.
  Value valueIn(Side side, const MatchedNode& node) const {
    return merge_.addresses->renamedValue(merge_[side], node.ids[side],
                                          [&](DefId id) { return plan_.of(side, id).key; });
  }
  /// A `top` of "" is above every part, and no part itself.
  bool within(std::string_view part, std::string_view top) const {
    if (part.empty() || top.empty()) return !part.empty();
    const Side side = newSource_ ? keeper_ : remover_;
    return merge_.addresses->isAtOrBelow(fieldsIn(side, *instance_), part, top);
  }
  std::optional<Value> overrideIn(Side side, std::string_view part) const {
    std::optional<Value> found;
    for (const FlatOverride& override : overrides_[side]) {
      if (within(override.part, part) && within(part, override.part)) found = override.fields;
    }
    return found;
  }

  Result<> weighRemoval(const FlatOverride& removal) {
    const Value before = overrideIn(kBase, removal.part).value_or(Value())["removed"];
    const auto removesToo = [&](const FlatOverride& other) {
      return other.removes() && within(removal.part, other.part);
    };
    if (before == Value(true) || std::ranges::any_of(overrides_[keeper_], removesToo)) return {};
    const std::string interest = interestIn(removal.part);
    if (interest.empty()) return {};
    merge_.conflict(
        Conflict::Kind::Removed, fmt::format("{}/{}", instance_->key, removal.part), "",
        fmt::format("{} removed this part, and {} {}", merge_.nameOf(remover_), merge_.nameOf(keeper_),
                    interest),
        {overrideIn(kBase, removal.part), overrideIn(kHost, removal.part), overrideIn(kGuest, removal.part)});
    if (merge_.winner == remover_) return {};
    FieldPath flag = removal.at;
    flag.emplace_back("removed");
    const DefId id = instance_->ids[remover_];
    return before.isNull() ? merge_[remover_].unset(id, flag) : merge_[remover_].set(id, flag, before);
  }

  Result<> weighNewSource() {
    std::string interest = fieldsIn(kBase, *instance_).instance ? interestIn("") : "";
    const BySide<Value> values{valueIn(kBase, *instance_), valueIn(kHost, *instance_),
                               valueIn(kGuest, *instance_)};
    if (interest.empty()) interest = interestInContent(merge_, plan_, *instance_, keeper_, values);
    if (interest.empty() && commentsOnOverrides()) interest = "commented on its overrides";
    if (!interest.empty()) {
      merge_.conflict(Conflict::Kind::Removed, std::string(instance_->key), "",
                      fmt::format("{} changed its source, which replaces what it held, and {} {}",
                                  merge_.nameOf(remover_), merge_.nameOf(keeper_), interest),
                      {values[kBase], values[kHost], values[kGuest]});
    } else if (!instance_->childDisputed || fieldsIn(remover_, *instance_).source != Source::Prefab) {
      return {};
    }
    return resolveNewSource(merge_, plan_, *instance_, remover_);
  }

  /// Whether the keeper wrote a comment among the overrides, which go with the old source.
  bool commentsOnOverrides() const {
    const auto commentsIn = [&](Side side) {
      const Entry entry = merge_[side].entry(instance_->ids[side]);
      for (const WrittenMember& member : WrittenMember(entry).members()) {
        if (member.key() == "overrides") return commentLines(member.text());
      }
      return std::string();
    };
    const std::string comments = commentsIn(keeper_);
    if (comments.empty() || comments == commentsIn(kBase)) return false;
    CommentSet known = allComments(merge_[kBase]);
    known.merge(allComments(merge_[remover_]));
    return hasCommentBeyond(comments, known);
  }

  /// Describes what the side that keeps the part changed at or below it; "" if nothing.
  std::string interestIn(const std::string& top) {
    const auto nameOf = [&](const std::string& part) { return within(top, part) ? "it" : quote(part); };
    for (const FlatOverride& override : overrides_[keeper_]) {
      if (within(override.part, top) && edits(override)) return "edited " + nameOf(override.part);
    }
    const Document& document = merge_[keeper_];
    for (DefId child = document[instance_->ids[keeper_]].firstChild; child != kNoDef;
         child = document[child].next) {
      const std::string holder = holderOf(document, child);
      if (holder.empty() || !within(holder, top)) continue;
      if (std::string interest = interestInNode(child, nameOf(holder)); !interest.empty()) return interest;
    }
    for (auto at = newReferences().lower_bound({instance_, ""});
         at != newReferences().end() && at->first.first == instance_; ++at) {
      if (within(at->first.second, top))
        return fmt::format("made {} refer to {}", at->second, nameOf(at->first.second));
    }
    return {};
  }

  bool edits(const FlatOverride& override) const {
    const Value base = overrideIn(kBase, override.part).value_or(Value());
    const Value other = overrideIn(remover_, override.part).value_or(Value());
    const auto holds = [](const Value& fields, const Value::Member& field) {
      const Value* value = fields.find(field.first);
      return value != nullptr && *value == field.second;
    };
    return std::ranges::any_of(override.fields.members(), [&](const Value::Member& field) {
      return field.first != "removed" && !holds(base, field) && !holds(other, field);
    });
  }

  /// The same for a node of the file that hangs from the part, and those below it.
  std::string interestInNode(DefId id, const std::string& parent) {
    const Document& document = merge_[keeper_];
    const MatchedNode& node = plan_.of(keeper_, id);
    const std::string key = quote(document[id].key);
    const auto stayed = [&](Side side) {
      return node.in(kBase) && node.in(side) && samePlace(merge_, plan_, node, kBase, side);
    };
    // What the remover did to this very node is weighed elsewhere.
    if (node.in(kBase) ? stayed(keeper_) && !stayed(remover_) : node.in(remover_)) return {};
    if (!stayed(keeper_)) return fmt::format("gave {} the child {}", parent, key);
    const Value fields = valueIn(keeper_, node);
    if (fields != valueIn(kBase, node) && fields != valueIn(remover_, node)) return "edited " + key;
    if (const auto at = newReferences().lower_bound({&node, ""});
        at != newReferences().end() && at->first.first == &node) {
      return fmt::format("made {} refer to {}", at->second, key);
    }
    for (DefId child = document[id].firstChild; child != kNoDef; child = document[child].next) {
      if (std::string interest = interestInNode(child, key); !interest.empty()) return interest;
    }
    return {};
  }

  std::set<Referent> referentsOf(Side side, const MatchedNode& node) const {
    std::set<Referent> referents;
    if (!node.in(side)) return referents;
    for (const HeldAddress& held : addressesIn(merge_[side], node.ids[side])) {
      const auto [id, part] = merge_.addresses->splitAtPart(merge_[side], held.address);
      if (id == kNoDef || held.isKey) continue;
      const MatchedNode& target = plan_.of(side, id);
      referents.emplace(
          &target, merge_.addresses->canonicalPart(fieldsIn(side, target), part).value_or(std::string(part)));
    }
    return referents;
  }

  /// For each thing that the keeper alone began to refer to, the name of something that does.
  const std::map<Referent, std::string>& newReferences() {
    if (referrers_) return *referrers_;
    std::map<Referent, std::string> referrers;
    for (const MatchedNode& node : plan_.nodes) {
      std::set<Referent> known = referentsOf(kBase, node);
      known.merge(referentsOf(remover_, node));
      for (const Referent& referent : referentsOf(keeper_, node)) {
        if (!known.contains(referent))
          referrers.emplace(referent, nameOfHolder(merge_[keeper_], node.ids[keeper_]));
      }
    }
    for (const ChoiceOverride& override : plan_.choiceOverrides[keeper_]) {
      if (override.edited && override.node != kNoDef)
        referrers.emplace(Referent{&plan_.nodes[override.node], override.part}, nameOfChoice(override.at));
    }
    return referrers_.emplace(std::move(referrers));
  }

  Merge& merge_;
  Plan& plan_;
  Side keeper_;
  Side remover_;
  /// The node being weighed, and its overrides.
  const MatchedNode* instance_ = nullptr;
  bool newSource_ = false;
  BySide<std::vector<FlatOverride>> overrides_;
  std::optional<std::map<Referent, std::string>> referrers_;
};

}  // namespace

Result<> weighRemovedParts(Merge& merge, Plan& plan) {
  // The winner's removals come first, since weighing the loser's may take them back.
  return PartConflictFinder(merge, plan, opposite(merge.winner)).weigh().and_then([&] {
    return PartConflictFinder(merge, plan, merge.winner).weigh();
  });
}

}  // namespace diorama::merging
