/// The rule for `parent` overrides that would put a node below itself.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace diorama {

/// `moves` leads from each moved node to its new parent, and `homeOf(node)` gives any node's parent without
/// them. It erases every move that is part of a loop, so the order in which they were written does not
/// matter, and returns their nodes. `top` is above all nodes.
template <class Node, class HomeOf>
std::vector<Node> dropLoopingMoves(std::map<Node, Node>& moves, const Node& top, const HomeOf& homeOf) {
  std::vector<Node> dropped;
  std::vector<Node> starts;
  starts.reserve(moves.size());
  for (const auto& move : moves) starts.push_back(move.first);
  std::set<Node> reachTheTop{top};
  for (const Node& start : starts) {
    std::vector<Node> path;
    std::set<Node> onPath;
    for (Node at = start; !reachTheTop.contains(at);) {
      if (onPath.insert(at).second) {
        path.push_back(at);
        const auto moved = moves.find(at);
        at = moved != moves.end() ? moved->second : homeOf(at);
        continue;
      }
      for (auto step = std::ranges::find(path, at); step != path.end(); ++step) {
        if (moves.erase(*step) > 0) dropped.push_back(*step);
      }
      path.clear();
      onPath.clear();
      at = start;
    }
    reachTheTop.insert(path.begin(), path.end());
  }
  return dropped;
}

}  // namespace diorama
