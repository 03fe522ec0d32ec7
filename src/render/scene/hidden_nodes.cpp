#include "render/scene/hidden_nodes.hpp"

#include <algorithm>
#include <utility>

namespace diorama::render {

bool StructureStamp::renew(const WorldState& world) {
  const bool differs = version_ != world.structureVersion || world_.lock() != world.identity;
  version_ = world.structureVersion;
  world_ = world.identity;
  return differs;
}

PartsBySlot meshesBelow(const World& world, const std::vector<NodeId>& roots) {
  const WorldState& state = world.state();
  PartsBySlot parts;
  const auto add = [&](NodeId node) {
    const NodeRef found = state.find(node);
    if (state.stateOf(found).look) parts[found.slot].push_back(found.part);
  };
  for (const NodeId root : roots) {
    if (state.find(root)) world.forEach(add, root);
  }
  for (auto& [slot, list] : parts) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return parts;
}

void HiddenNodes::update(const World& world, const std::vector<NodeId>& roots) {
  if (roots.empty() && roots_.empty()) return;
  const bool restructured = stamp_.renew(world.state());
  if (roots != roots_) {
    roots_ = roots;
    isRoot_ = {roots.begin(), roots.end()};
  } else if (!restructured) {
    return;
  }
  PartsBySlot found = meshesBelow(world, roots_);
  if (found.empty()) {
    meshes_.reset();
  } else if (!meshes_ || *meshes_ != found) {
    meshes_ = std::make_shared<const PartsBySlot>(std::move(found));
  }
}

bool HiddenNodes::covers(const World& world, NodeId node) const {
  if (isRoot_.empty()) return false;
  while (node && !isRoot_.contains(node)) node = world.parent(node);
  return static_cast<bool>(node);
}

}  // namespace diorama::render
