#include "view/hiding.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>
#include <vector>

namespace diorama::editor {
namespace {

/// Takes a node out of `hidden`. Its hidden ancestors come out too, and their other children go in.
void uncover(const World& world, NodeId node, std::unordered_set<NodeId>& hidden) {
  std::vector<NodeId> ancestors;
  for (NodeId above = world.parent(node); above; above = world.parent(above)) ancestors.push_back(above);
  for (auto above = ancestors.rbegin(); above != ancestors.rend(); ++above) {
    if (hidden.erase(*above) == 0) continue;
    for (const NodeId child : world.children(*above)) hidden.insert(child);
  }
  hidden.erase(node);
}

}  // namespace

void hideSelection(Stage& stage) {
  const World& world = stage.world();
  Display& display = stage.display;
  if (std::ranges::all_of(stage.selection(), [&](NodeId node) { return display.hides(world, node); })) {
    for (const NodeId node : stage.selection()) uncover(world, node, display.hidden);
  } else {
    for (const NodeId node : stage.topmost()) display.hidden.insert(node);
    // A key such as Delete must not reach what the user cannot see.
    stage.select({});
  }
  display.changed();
}

void toggleIsolation(Stage& stage) {
  const World& world = stage.world();
  Display& display = stage.display;
  if (display.hiddenBeforeIsolation) {
    display.hidden = *std::exchange(display.hiddenBeforeIsolation, std::nullopt);
  } else {
    display.hiddenBeforeIsolation = display.hidden;
    for (const NodeId root : world.roots()) display.hidden.insert(root);
    for (const NodeId node : stage.topmost()) uncover(world, node, display.hidden);
  }
  display.changed();
}

void revealAll(Stage& stage) {
  stage.display.hidden.clear();
  stage.display.hiddenBeforeIsolation.reset();
  stage.display.changed();
}

QString hidingReminder(const Stage& stage) {
  if (stage.display.hiddenBeforeIsolation) return "Isolated. Shift+H brings back the rest.";
  const auto count =
      std::ranges::count_if(stage.display.hidden, [&](NodeId node) { return stage.world().alive(node); });
  return count == 0 ? QString() : QString("%1 hidden. Alt+H shows all.").arg(count);
}

}  // namespace diorama::editor
