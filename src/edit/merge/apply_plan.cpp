// Carries out a plan as splices to the host's document, which keep that valid at every step.
#include <fmt/core.h>

#include <unordered_map>

#include "document/splice/layout.hpp"
#include "document/storage/entry.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {
namespace {

/// The node's value with none of the nodes below it.
std::string textWithoutChildren(const Entry& entry) {
  std::string text(entry.text.substr(0, entry.valueEnd));
  for (std::size_t i = entry.childrenGaps().size(); i-- > 0;) {
    const ChildrenGap& childrenGap = entry.childrenGaps()[i];
    const bool afterComment =
        endsInLineComment(entry.text.substr(childrenGap.brace, childrenGap.filler - childrenGap.brace));
    const bool breaks = text[childrenGap.filler + 1] == '\n' || text[childrenGap.filler + 1] == '\r';
    text.replace(childrenGap.filler, 1, afterComment && !breaks ? "\n" : "");
  }
  return text.substr(entry.valueAt());
}

/// As Place::holder, but the root has a name of its own, since it is no sibling of the top-level nodes.
std::string mapHolding(const Document& document, DefId id) {
  return document[id].holder == kRootHolder ? std::string(kRootKey) : holderOf(document, id);
}

class PlanApplier {
 public:
  PlanApplier(const Merge& merge, Plan& plan)
      : plan_(plan), host_(merge[kHost]), guest_(merge[kGuest]), waiting_(plan.nodes.size()) {
    for (std::uint32_t i = 1; i < plan.nodes.size(); ++i) {
      const MatchedNode& node = plan.nodes[i];
      waiting_[i] = node.exists && (node.placedBy == kGuest || node.orphan);
      if (waiting_[i] && node.orphan) orphans_[node.parent].push_back(i);
    }
  }

  Result<> apply() {
    // These go with their choices, in one splice.
    std::vector<bool> goesLater(host_.idLimit());
    for (DefId id = host_[kFileDef].firstChild; id != kNoDef; id = host_[id].next)
      goesLater[id] = host_[id].holder >= 0 && plan_.choiceOverrides[kHost][host_[id].holder].dropped;
    for (const MatchedNode& node : plan_.nodes) {
      if (!node.exists || !node.in(kHost) || host_[node.ids[kHost]].key == node.key) continue;
      freeKey(node.key);
      check(host_.rename(node.ids[kHost], node.key));
    }
    fill(0);
    for (const MatchedNode& node : plan_.nodes) {
      if (!node.exists && node.in(kHost) && host_[node.ids[kHost]].alive && !goesLater[node.ids[kHost]])
        check(host_.remove(node.ids[kHost]));
    }
    return std::move(outcome_);
  }

 private:
  void check(Result<> result) {
    if (outcome_) outcome_ = std::move(result);
  }

  /// A node that still has the key is about to go or to be renamed.
  void freeKey(std::string_view key) {
    const DefId holder = host_.find(key);
    if (holder == kNoDef) return;
    std::string spare = fmt::format("{}~", holder);
    while (host_.find(spare) != kNoDef || guest_.find(spare) != kNoDef) spare += '~';
    check(host_.rename(holder, spare));
  }

  /// Brings in the children that this node is to have. Going from the top down, no move can make a loop.
  void fill(std::uint32_t index) {
    const MatchedNode& parent = plan_.nodes[index];
    if (parent.in(kGuest)) placeGuestChildren(index);
    if (const auto found = orphans_.find(index); found != orphans_.end()) {
      for (const std::uint32_t orphan : found->second) put(orphan, {parent.ids[kHost]});
    }
    std::vector<std::uint32_t> children;
    for (DefId child = host_[parent.ids[kHost]].firstChild; child != kNoDef && outcome_;
         child = host_[child].next) {
      const std::uint32_t below = plan_.indexes[kHost][child];
      if (plan_.nodes[below].exists && !waiting_[below]) children.push_back(below);
    }
    for (const std::uint32_t child : children) fill(child);
  }

  bool hostPlaced(DefId id) const {
    const MatchedNode& node = plan_.of(kHost, id);
    const bool bothPlaced = node.in(kGuest) && plan_.placed[kGuest][node.ids[kGuest]];
    return id < plan_.placed[kHost].size() && plan_.placed[kHost][id] && node.placedBy == kHost &&
           !bothPlaced;
  }

  /// Each goes after the last sibling before it that is a fixed point, and after what the host put there.
  void placeGuestChildren(std::uint32_t index) {
    const MatchedNode& parent = plan_.nodes[index];
    DefId anchor = kNoDef;
    for (DefId child = guest_[parent.ids[kGuest]].firstChild; child != kNoDef && outcome_;
         child = guest_[child].next) {
      const DefId previous = guest_[child].previous;
      if (previous != kNoDef && guest_[previous].holder != guest_[child].holder) anchor = kNoDef;
      const std::uint32_t below = plan_.indexes[kGuest][child];
      const MatchedNode& node = plan_.nodes[below];
      if (waiting_[below] && node.placedBy == kGuest && !node.orphan) {
        Place place{parent.ids[kHost], mapHolding(guest_, child)};
        place.before = nextAfter(anchor, place, node.in(kHost) ? kNoDef : host_.find(node.key));
        put(below, place);
      }
      if (!node.exists || !node.in(kHost) || waiting_[below] || node.parent != index ||
          hostPlaced(node.ids[kHost]))
        continue;
      if (mapHolding(host_, node.ids[kHost]) == mapHolding(guest_, child)) anchor = node.ids[kHost];
    }
  }

  /// It stops at `rival`, the node that loses its key to the new one, which keeps the two side by side in
  /// conflict markers.
  DefId nextAfter(DefId anchor, const Place& place, DefId rival) const {
    const auto inMap = [&](DefId id) { return mapHolding(host_, id) == place.holder; };
    DefId next = anchor != kNoDef ? host_[anchor].next : host_[place.parent].firstChild;
    while (anchor == kNoDef && next != kNoDef && !inMap(next)) next = host_[next].next;
    // Past the nodes that are about to leave, too. A later search starts beyond them, so none is passed
    // twice.
    const auto leaves = [&](DefId id) {
      return !plan_.of(kHost, id).exists || waiting_[plan_.indexes[kHost][id]];
    };
    while (next != kNoDef && next != rival && inMap(next) && (hostPlaced(next) || leaves(next)))
      next = host_[next].next;
    return next != kNoDef && inMap(next) ? next : kNoDef;
  }

  void put(std::uint32_t index, const Place& place) {
    const MatchedNode& node = plan_.nodes[index];
    waiting_[index] = false;
    if (node.in(kHost)) return check(host_.move(node.ids[kHost], place));
    freeKey(node.key);
    const DefId source = node.ids[kGuest];
    const Entry entry = guest_.entry(source);
    const bool whole = comesWhole(source);
    const std::string value = whole ? guest_.sourceText(source) : textWithoutChildren(entry);
    const Result<DefId> id = host_.insertText(
        place, node.key, fmt::format("{}{}{}", entry.lead(), value, withoutComma(entry.tail())));
    if (!id) return check(fail(id.error()));
    plan_.indexes[kHost].resize(host_.idLimit());
    for (DefId made = *id, from = source; made != kNoDef;
         made = host_.nextBelow(made, *id), from = guest_.nextBelow(from, source)) {
      plan_.indexes[kHost][made] = plan_.indexes[kGuest][from];
      plan_.of(kGuest, from).ids[kHost] = made;
      waiting_[plan_.indexes[kGuest][from]] = false;
    }
  }

  /// Whether all below this node of the guest comes with it unchanged.
  bool comesWhole(DefId root) const {
    for (DefId id = guest_.nextBelow(root, root); id != kNoDef; id = guest_.nextBelow(id, root)) {
      const MatchedNode& node = plan_.of(kGuest, id);
      if (!node.exists || node.in(kHost) || node.key != guest_[id].key || host_.find(node.key) != kNoDef)
        return false;
    }
    return true;
  }

  Plan& plan_;
  Document& host_;
  const Document& guest_;
  /// For each node of the plan, whether it still has to be placed.
  std::vector<bool> waiting_;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> orphans_;
  Result<> outcome_;
};

}  // namespace

Result<> applyPlan(const Merge& merge, Plan& plan) { return PlanApplier(merge, plan).apply(); }

}  // namespace diorama::merging
