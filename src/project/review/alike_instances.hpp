/// Finds the parts that are the same in two worlds, without looking at those of each instance.
#pragma once

#include <diorama/world.hpp>
#include <functional>
#include <unordered_map>
#include <vector>

namespace diorama {

/// A part that instances share with their template is compared once for each pair of templates.
class AlikeInstances {
 public:
  AlikeInstances(const World& before, const World& after);

  /// As World::forEach over one of the two worlds, but it passes over the parts that are the same in both,
  /// unless they are above or below one that may differ.
  void forEach(const World& world, const std::function<void(NodeId)>& visit, NodeId root = {}) const;

 private:
  /// For each instance that has parts to pass over: whether to visit each part, by its index.
  using PartsToVisit = std::unordered_map<NodeId, std::vector<bool>>;

  const World& before_;
  PartsToVisit older_;
  PartsToVisit newer_;
};

}  // namespace diorama
