#include "view/framing.hpp"

#include <diorama/mesh.hpp>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace diorama::editor {
namespace {

/// Around `roots` and all below them, apart from `left` and all below those.
Bounds boundsWithout(const Vicinity& here, std::vector<NodeId> roots,
                     const std::unordered_set<NodeId>& left) {
  const World& world = here.world;
  std::unordered_set<NodeId> ancestors;
  for (const NodeId node : left) {
    NodeId above = world.parent(node);
    while (above && ancestors.insert(above).second) above = world.parent(above);
  }
  Bounds bounds;
  while (!roots.empty()) {
    const NodeId node = roots.back();
    roots.pop_back();
    if (left.contains(node)) continue;
    if (!ancestors.contains(node)) {
      bounds.add(here.bounds(node));
      continue;
    }
    if (const auto own = world.mesh(node); own && world.visible(node) && !own->mesh->bounds.empty()) {
      const Bounds& box = own->mesh->bounds;
      bounds.add(here.matrix(node) * Bounds{box.min * own->scale, box.max * own->scale});
    }
    for (const NodeId child : world.children(node)) roots.push_back(child);
  }
  return bounds;
}

/// `cells` holds the absent cells at and below the node.
Bounds boundsOfSelected(const Vicinity& here, NodeId node, const Bounds& cells) {
  const World& world = here.world;
  std::unordered_set<NodeId> generated;
  const auto note = [&](NodeId below) {
    if (world.origin(below) == Origin::Generated) generated.insert(below);
  };
  world.forEach(note, node);
  Bounds bounds = boundsWithout(here, {node}, generated);
  bounds.add(cells);
  if (bounds.empty()) bounds = here.bounds(node);
  if (bounds.empty()) world.forEach([&](NodeId below) { bounds.add(here.position(below)); }, node);
  return bounds;
}

}  // namespace

Bounds boundsToFrame(const Stage& stage, DVec3 origin) {
  const World& world = stage.world();
  const Vicinity here{world, origin};
  const std::unordered_set<NodeId>& hidden = stage.display.hidden;
  // By the topmost selected node at or above them, or by null.
  std::unordered_map<NodeId, Bounds> cells;
  for (const Cell& cell : stage.cells().absent()) {
    NodeId top;
    for (NodeId node = cell.node; node; node = world.parent(node)) top = stage.isSelected(node) ? node : top;
    if (top || (world.visible(cell.node) && !stage.display.hides(world, cell.node)))
      cells[top].add(boxOfCell(cell, origin));
  }
  Bounds bounds;
  if (stage.selection().empty()) {
    bounds = hidden.empty() ? here.bounds() : boundsWithout(here, world.roots(), hidden);
    bounds.add(cells[{}]);
  }
  for (const NodeId node : stage.topmost()) bounds.add(boundsOfSelected(here, node, cells[node]));
  return bounds;
}

}  // namespace diorama::editor
