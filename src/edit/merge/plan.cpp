#include "edit/merge/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "core/text.hpp"
#include "document/storage/entry.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/identity.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {
namespace {

class Planner {
 public:
  explicit Planner(Merge& merge) : merge_(merge) {}

  Result<Plan> plan() && {
    plan_.nodes.resize(merge_[kBase].idLimit());
    plan_.indexes[kBase].resize(plan_.nodes.size());
    std::iota(plan_.indexes[kBase].begin(), plan_.indexes[kBase].end(), 0);
    for (DefId id = kFileDef; id < plan_.nodes.size(); ++id) plan_.nodes[id].ids[kBase] = id;
    BySide<std::vector<DefId>> matches;
    for (const Side side : {kHost, kGuest}) {
      matches[side] = matchVersions(merge_[kBase], merge_[side]);
      unmatchReplaced(merge_[kBase], merge_[side], matches[side]);
    }
    trace(kHost, matches[kHost], {});
    trace(kGuest, matches[kGuest],
          findTwins({merge_[kHost], matches[kHost]}, {merge_[kGuest], matches[kGuest]}));
    alignOverrides();

    for (MatchedNode& node : plan_.nodes) {
      node.exists = !node.in(kBase) || (node.in(kHost) && node.in(kGuest));
      chooseKey(node);
    }
    traceChoiceOverrides(merge_, plan_);
    for (const Side side : {kHost, kGuest}) markPlaced(side, matches[side]);
    for (const Side side : {kHost, kGuest}) weighRemovals(side);
    weighRemovedChoices(merge_, plan_);
    if (Result<> weighed = weighRemovedParts(merge_, plan_); !weighed)
      return fail(std::move(weighed.error()));
    do {
      dropOrphans();
    } while (resolveSharedKeys());
    planPlaces(merge_, plan_);
    return std::move(plan_);
  }

 private:
  std::string_view keyIn(Side side, const MatchedNode& node) const {
    return merge_[side][node.ids[side]].key;
  }
  Entry entryIn(Side side, const MatchedNode& node) const { return merge_[side].entry(node.ids[side]); }

  /// Enters the nodes of one side. `twins` are the host's nodes that are the same additions as the guest's.
  void trace(Side side, const std::vector<DefId>& match, const std::vector<DefId>& twins) {
    plan_.indexes[side] = match;
    for (DefId id = kFileDef; id < match.size(); ++id) {
      std::uint32_t& index = plan_.indexes[side][id];
      if (side == kGuest && twins[id] != kNoDef) index = plan_.indexes[kHost][twins[id]];
      if (index == kNoDef) {
        index = static_cast<std::uint32_t>(plan_.nodes.size());
        plan_.nodes.emplace_back();
      }
      plan_.nodes[index].ids[side] = id;
    }
  }

  void alignOverrides() {
    for (const MatchedNode& node : plan_.nodes) {
      if (!node.in(kBase) || !node.in(kHost) || !node.in(kGuest) ||
          !merge_[kBase][node.ids[kBase]].fields->instance)
        continue;
      BySide<NodeIn> versions;
      for (const Side side : {kBase, kHost, kGuest})
        versions[side] = {merge_.documents[side], node.ids[side]};
      merge_.addresses->alignOverrides(versions, !merge_.partsRespelt);
    }
  }

  void markPlaced(Side side, const std::vector<DefId>& match) {
    plan_.placed[side] = reorderedNodes(merge_[kBase], merge_[side], match);
    for (DefId id = 1; id < match.size(); ++id) {
      if (match[id] == kNoDef || !samePlace(merge_, plan_, plan_.of(side, id), kBase, side))
        plan_.placed[side][id] = true;
    }
  }

  void chooseKey(MatchedNode& node) {
    if (!node.in(kHost) && !node.in(kGuest)) return;
    node.key = keyIn(node.in(kHost) ? kHost : kGuest, node);
    if (!node.in(kBase) || !node.exists) return;
    const BySide<std::string_view> keys{keyIn(kBase, node), node.key, keyIn(kGuest, node)};
    if (keys[kGuest] == keys[kBase] || keys[kGuest] == keys[kHost]) return;
    node.key = keys[keys[kHost] == keys[kBase] ? kGuest : merge_.winner];
    if (keys[kHost] == keys[kBase]) return;
    merge_.conflict(Conflict::Kind::Key, std::string(keys[kBase]), "", "renamed two ways",
                    {keys[kBase], keys[kHost], keys[kGuest]});
  }

  /// The plan's indices of the nodes that this node's references name.
  std::set<std::uint32_t> targetsOf(Side side, DefId id) const {
    std::set<std::uint32_t> targets;
    if (id == kNoDef) return targets;
    for (const HeldAddress& held : addressesIn(merge_[side], id)) {
      if (held.isKey) continue;
      merge_.addresses->forEachOwnNode(merge_[side], held.address, [&](std::string_view, DefId target) {
        targets.insert(plan_.indexes[side][target]);
      });
    }
    return targets;
  }

  /// For each node of the plan that this side began to refer to, the name of something that refers to it.
  std::unordered_map<std::uint32_t, std::string> newReferences(Side side) const {
    std::unordered_map<std::uint32_t, std::string> referrers;
    for (const ChoiceOverride& override : plan_.choiceOverrides[side]) {
      if (override.edited) referrers.emplace(override.node, nameOfChoice(override.at));
    }
    for (const DefId id : holdersOfAddresses(merge_[side])) {
      const MatchedNode& node = plan_.of(side, id);
      if (node.in(kBase) && entryIn(kBase, node).body() == entryIn(side, node).body()) continue;
      const std::set<std::uint32_t> old = targetsOf(kBase, node.ids[kBase]);
      for (const std::uint32_t target : targetsOf(side, id)) {
        if (!old.contains(target)) referrers.emplace(target, nameOfHolder(merge_[side], id));
      }
    }
    return referrers;
  }

  bool fieldsChanged(Side side, const MatchedNode& node) const {
    if (entryIn(kBase, node).body() == entryIn(side, node).body()) return false;
    const auto valueIn = [&](Side version) {
      return merge_.addresses->renamedValue(merge_[version], node.ids[version], [&](DefId id) {
        const MatchedNode& target = plan_.of(version, id);
        return target.in(kBase) && target.in(side) && keyIn(kBase, target) != keyIn(side, target)
                   ? keyIn(side, target)
                   : "";
      });
    };
    return valueIn(kBase) != valueIn(side);
  }

  /// What this side did to a node that shows that it is still wanted; "" when it did nothing.
  std::string interestIn(Side side, const MatchedNode& node) {
    const Document& document = merge_[side];
    const std::string key = quote(keyIn(kBase, node));
    if (keyIn(side, node) != keyIn(kBase, node))
      return fmt::format("renamed {} to {}", key, quote(keyIn(side, node)));
    if (fieldsChanged(side, node)) return "edited " + key;
    if (!samePlace(merge_, plan_, node, kBase, side)) return "moved " + key;
    for (DefId child = document[node.ids[side]].firstChild; child != kNoDef; child = document[child].next) {
      const MatchedNode& below = plan_.of(side, child);
      if (below.in(kBase) && samePlace(merge_, plan_, below, kBase, side)) continue;
      return fmt::format("gave {} the child {}", key, quote(document[child].key));
    }
    if (entryIn(kBase, node).text != entryIn(side, node).text) {
      if (!baseComments_) baseComments_ = allComments(merge_[kBase]);
      if (hasCommentBeyond(entryIn(side, node).text, *baseComments_)) return "commented on " + key;
    }
    return {};
  }

  std::string_view howRemoved(Side remover, const MatchedNode& node) const {
    const DefId namesake = merge_[remover].find(keyIn(kBase, node));
    if (namesake != kNoDef && !plan_.of(remover, namesake).in(kBase)) return "replaced it with another node";
    const Definition& parent = merge_[kBase][merge_[kBase][node.ids[kBase]].parent];
    const DefId heir = plan_.of(kBase, merge_[kBase][node.ids[kBase]].parent).ids[remover];
    const bool extracted = heir != kNoDef && merge_[remover][heir].fields->source == Source::Prefab &&
                           !sameSource(*parent.fields, *merge_[remover][heir].fields);
    return extracted ? "extracted it to a prefab" : "removed it";
  }

  /// Looks at each subtree that `keeper` has and the other side removed.
  void weighRemovals(Side keeper) {
    const Document& document = merge_[keeper];
    const auto removed = [&](DefId id) {
      return plan_.of(keeper, id).in(kBase) && !plan_.of(keeper, id).in(opposite(keeper));
    };
    std::map<DefId, std::vector<DefId>> subtrees;
    std::unordered_map<DefId, DefId> roots;
    for (DefId id = 1; id < document.idLimit(); ++id) {
      if (!removed(id)) continue;
      const DefId root = removed(document[id].parent) ? roots[document[id].parent] : id;
      subtrees[roots[id] = root].push_back(id);
    }
    if (subtrees.empty()) return;
    const auto referrers = newReferences(keeper);
    for (const auto& [root, members] : subtrees) {
      std::string interest;
      for (std::size_t i = 0; i < members.size() && interest.empty(); ++i) {
        interest = interestIn(keeper, plan_.of(keeper, members[i]));
        if (const auto referrer = referrers.find(plan_.indexes[keeper][members[i]]);
            referrer != referrers.end() && interest.empty() && members[i] != document.root()) {
          interest = fmt::format("made {} refer to {}", referrer->second, quote(document[members[i]].key));
        }
      }
      if (interest.empty()) continue;
      const MatchedNode& top = plan_.of(keeper, root);
      BySide<std::optional<Value>> values{merge_[kBase].wholeValue(top.ids[kBase])};
      values[keeper] = document.wholeValue(root);
      merge_.conflict(Conflict::Kind::Removed, std::string(keyIn(kBase, top)), "",
                      fmt::format("{} {}, and {} {}", merge_.nameOf(opposite(keeper)),
                                  howRemoved(opposite(keeper), top), merge_.nameOf(keeper), interest),
                      std::move(values));
      for (const DefId id : members) plan_.of(keeper, id).exists = keeper == merge_.winner;
      plan_.of(keeper, root).disputed = true;
      plan_.of(keeper, document[root].parent).childDisputed = true;
    }
  }

  /// What the loser added below a node that lost a conflict goes with that node.
  void dropOrphans() {
    const Side loser = opposite(merge_.winner);
    for (DefId id = 1; id < merge_[loser].idLimit(); ++id) {
      MatchedNode& node = plan_.of(loser, id);
      if (!node.in(kBase) && !node.in(merge_.winner) && !plan_.of(loser, merge_[loser][id].parent).exists)
        node.exists = false;
    }
  }

  /// Finds the keys that the loser gave to one node while the winner has them for another.
  bool resolveSharedKeys() {
    const Side winner = merge_.winner;
    const Side loser = opposite(winner);
    bool found = false;
    for (DefId id = 1; id < merge_[loser].idLimit(); ++id) {
      MatchedNode& node = plan_.of(loser, id);
      if (!node.exists || (node.in(winner) && node.key == keyIn(winner, node))) continue;
      if (!node.in(winner) && !plan_.of(loser, merge_[loser][id].parent).exists) {
        node.exists = false;
        continue;
      }
      const DefId rival = merge_[winner].find(node.key);
      if (rival == kNoDef || !plan_.of(winner, rival).exists || plan_.of(winner, rival).key != node.key)
        continue;
      BySide<std::optional<Value>> values;
      values[winner] = merge_[winner].wholeValue(rival);
      values[loser] = merge_[loser].wholeValue(id);
      const bool added = !node.in(kBase) && !plan_.of(winner, rival).in(kBase);
      const char* const how = values[winner] == values[loser] ? "added on both sides, as two copies"
                                                              : "added on both sides with different content";
      merge_.conflict(Conflict::Kind::Key, std::string(node.key), "",
                      added ? how : "the sides gave this key to different nodes", std::move(values));
      node.exists = node.in(winner);
      if (node.exists) node.key = keyIn(winner, node);
      found = true;
    }
    return found;
  }

  Merge& merge_;
  Plan plan_;
  std::optional<CommentSet> baseComments_;
};

}  // namespace

void Merge::conflict(Conflict::Kind kind, std::string address, std::string field, std::string cause,
                     BySide<std::optional<Value>> values) {
  conflicts.push_back({kind, std::move(address), std::move(field), std::move(cause), std::move(values[kBase]),
                       std::move(values[ours]), std::move(values[opposite(ours)])});
}

bool samePlace(const Merge& merge, const Plan& plan, const MatchedNode& node, Side a, Side b) {
  const Definition& first = merge[a][node.ids[a]];
  const Definition& second = merge[b][node.ids[b]];
  if (plan.indexes[a][first.parent] != plan.indexes[b][second.parent]) return false;
  if (first.holder < 0 || second.holder < 0) return first.holder < 0 && second.holder < 0;
  if (first.parent != kFileDef) return holderOf(merge[a], node.ids[a]) == holderOf(merge[b], node.ids[b]);
  return plan.choiceOverrides[a][first.holder].identity == plan.choiceOverrides[b][second.holder].identity;
}

Result<Plan> planMerge(Merge& merge) { return Planner(merge).plan(); }

}  // namespace diorama::merging
