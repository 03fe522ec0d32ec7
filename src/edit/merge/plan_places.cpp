// Which side's parent and order each node takes.
#include <fmt/core.h>

#include "core/text.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {
namespace {

class PlacePlanner {
 public:
  PlacePlanner(Merge& merge, Plan& plan) : merge_(merge), plan_(plan) {}

  void plan() {
    for (std::size_t i = 1; i < plan_.nodes.size(); ++i) {
      MatchedNode& node = plan_.nodes[i];
      if (!node.exists) continue;
      Side side = chooseSide(node);
      if (placeIsGone(side, node) && node.in(opposite(side))) side = opposite(side);
      takePlace(node, side);
    }
    while (breakLoops()) {
    }
  }

 private:
  bool placeIsGone(Side side, const MatchedNode& node) const {
    const Definition definition = merge_[side][node.ids[side]];
    if (definition.parent != kFileDef) return !plan_.of(side, definition.parent).exists;
    return definition.holder >= 0 && plan_.choiceOverrides[side][definition.holder].dropped;
  }

  BySide<std::optional<Value>> parentsOf(const MatchedNode& node) const {
    BySide<std::optional<Value>> parents;
    for (const Side side : {kBase, kHost, kGuest}) {
      if (node.in(side)) parents[side] = Value::Object{{"parent", parentValue(merge_[side], node.ids[side])}};
    }
    return parents;
  }

  /// The nearest sibling before the node that neither side has placed or removed; the file for none.
  std::uint32_t landmarkBefore(Side side, const MatchedNode& node) {
    std::vector<std::uint32_t>& landmarks = landmarks_[side];
    const Document& document = merge_[side];
    for (auto id = static_cast<DefId>(landmarks.size()); id <= node.ids[side]; ++id) {
      const DefId previous = document[id].previous;
      if (previous == kNoDef || document[previous].holder != document[id].holder) {
        landmarks.push_back(0);
        continue;
      }
      const MatchedNode& sibling = plan_.of(side, previous);
      const auto still = [&](Side version) {
        return sibling.in(version) && !plan_.placed[version][sibling.ids[version]];
      };
      landmarks.push_back(still(kHost) && still(kGuest) ? plan_.indexes[side][previous]
                                                        : landmarks[previous]);
    }
    return landmarks[node.ids[side]];
  }

  Side chooseSide(const MatchedNode& node) {
    if (!node.in(kGuest) || !node.in(kHost)) return node.in(kHost) ? kHost : kGuest;
    if (!plan_.placed[kGuest][node.ids[kGuest]]) return kHost;
    if (!plan_.placed[kHost][node.ids[kHost]]) return kGuest;
    const auto stayed = [&](Side side) {
      return node.in(kBase) && samePlace(merge_, plan_, node, kBase, side);
    };
    if (!samePlace(merge_, plan_, node, kHost, kGuest)) {
      // Which of two swapped siblings counts as reordered is a guess, so a move outranks that.
      if (stayed(kHost) || stayed(kGuest)) return stayed(kHost) ? kGuest : kHost;
      merge_.conflict(Conflict::Kind::Place, std::string(node.key), "", "put under two different parents",
                      parentsOf(node));
      return merge_.winner;
    }
    if (!stayed(kHost) || landmarkBefore(kHost, node) == landmarkBefore(kGuest, node)) return kHost;
    BySide<std::optional<Value>> places;
    for (const Side side : {kBase, kHost, kGuest}) {
      const DefId previous = merge_[side][node.ids[side]].previous;
      places[side] =
          Value::Object{{"after", previous == kNoDef ? Value() : Value(merge_[side][previous].key)}};
    }
    merge_.conflict(Conflict::Kind::Place, std::string(node.key), "", "reordered two ways",
                    std::move(places));
    return merge_.winner;
  }

  void takePlace(MatchedNode& node, Side side) {
    const Document& document = merge_[side];
    DefId parent = document[node.ids[side]].parent;
    node.placedBy = side;
    node.orphan = placeIsGone(side, node);
    while (!plan_.of(side, parent).exists) parent = document[parent].parent;
    // The root's own children stand at the top level.
    if (node.orphan && parent == document.root()) parent = kFileDef;
    node.parent = plan_.indexes[side][parent];
  }

  /// Gives the nodes of each loop the winner's parents, which may close other loops.
  bool breakLoops() {
    // For each node, the first from which it was reached.
    std::vector<std::uint32_t> reachedFrom(plan_.nodes.size());
    bool found = false;
    for (std::uint32_t start = 1; start < plan_.nodes.size(); ++start) {
      std::uint32_t at = start;
      for (; at != 0 && reachedFrom[at] == 0; at = plan_.nodes[at].parent) reachedFrom[at] = start;
      if (at == 0 || reachedFrom[at] != start) continue;
      breakLoop(at);
      found = true;
    }
    return found;
  }

  void breakLoop(std::uint32_t start) {
    std::vector<MatchedNode*> loop{&plan_.nodes[start]};
    while (loop.back()->parent != start) loop.push_back(&plan_.nodes[loop.back()->parent]);
    std::string chain;
    for (const MatchedNode* node : loop) chain += quote(node->key) + " under ";
    chain += quote(loop[0]->key);
    for (MatchedNode* node : loop) {
      if (node->in(kHost) && node->in(kGuest) && !samePlace(merge_, plan_, *node, kHost, kGuest)) {
        merge_.conflict(Conflict::Kind::Place, std::string(node->key), "",
                        fmt::format("the two sides' moves make a loop: {}", chain), parentsOf(*node));
      }
      if (node->in(merge_.winner)) takePlace(*node, merge_.winner);
    }
  }

  Merge& merge_;
  Plan& plan_;
  /// The landmarks by node id, computed on demand.
  BySide<std::vector<std::uint32_t>> landmarks_;
};

}  // namespace

void planPlaces(Merge& merge, Plan& plan) { PlacePlanner(merge, plan).plan(); }

}  // namespace diorama::merging
