#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace diorama {

/// Sorts `starts` and all their dependencies into groups, each after the groups that it needs. A group of
/// more than one item is a cycle. `needsOf(item)` is called once for each item. This is Tarjan's algorithm,
/// without recursion.
template <class Item, class NeedsOf>
std::vector<std::vector<Item>> dependencyOrder(const std::vector<Item>& starts, NeedsOf needsOf) {
  constexpr std::size_t kPlaced = ~std::size_t{0};
  struct Visit {
    std::vector<Item> needs;
    std::size_t next = 0;
    /// The item's index in `open`, and the lowest index that it can reach.
    std::size_t place = 0;
    std::size_t lowest = 0;
  };
  std::vector<std::vector<Item>> groups;
  std::unordered_map<Item, std::size_t> placeOf;
  std::vector<Item> open;
  std::vector<Visit> path;
  const auto enter = [&](const Item& item) {
    placeOf[item] = open.size();
    path.push_back({needsOf(item), 0, open.size(), open.size()});
    open.push_back(item);
  };
  const auto leave = [&] {
    const std::size_t place = path.back().place;
    const std::size_t lowest = path.back().lowest;
    path.pop_back();
    if (lowest < place) {
      path.back().lowest = std::min(path.back().lowest, lowest);
      return;
    }
    groups.emplace_back(open.begin() + static_cast<std::ptrdiff_t>(place), open.end());
    for (const Item& item : groups.back()) placeOf[item] = kPlaced;
    open.resize(place);
  };

  for (const Item& start : starts) {
    if (!placeOf.contains(start)) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next == visit.needs.size()) {
        leave();
        continue;
      }
      const Item need = visit.needs[visit.next++];
      if (const auto seen = placeOf.find(need); seen != placeOf.end()) {
        visit.lowest = std::min(visit.lowest, seen->second);
      } else {
        enter(need);
      }
    }
  }
  return groups;
}

}  // namespace diorama
