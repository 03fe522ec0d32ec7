#include "stage/locks.hpp"

#include <QApplication>

#include "base/convert.hpp"
#include "base/dialogs.hpp"

namespace diorama::editor {

NodeId lockOver(const World& world, NodeId node) {
  while (node && !world.locked(node)) node = world.parent(node);
  return node;
}

NodeId lockOverAny(const World& world, const std::vector<NodeId>& nodes) {
  for (const NodeId node : nodes) {
    if (const NodeId lock = lockOver(world, node)) return lock;
  }
  return {};
}

NodeId lockAround(const World& world, const std::vector<NodeId>& nodes) {
  NodeId lock = lockOverAny(world, nodes);
  const auto visit = [&](NodeId node) {
    if (!lock && world.locked(node) && world.origin(node) != Origin::Generated) lock = node;
  };
  for (auto root = nodes.begin(); root != nodes.end() && !lock; ++root) world.forEach(visit, *root);
  return lock;
}

bool agreesDespiteLock(const World& world, NodeId lock, const QString& verb) {
  return !lock ||
         ask(QApplication::activeWindow(), qt(world.address(lock)) + " is locked.",
             "A lock protects the node and all that is below it.", {verb + " Anyway", "Cancel"}, 1) == 0;
}

}  // namespace diorama::editor
