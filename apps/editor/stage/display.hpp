/// How the editor shows a stage's nodes. None of it reaches the world or a file.
#pragma once

#include <QColor>
#include <cstdint>
#include <diorama/world.hpp>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/signal.hpp"
#include "base/theme.hpp"

namespace diorama::editor {

/// How a node differs from another version of its scene.
enum class Mark : std::uint8_t { Added, Removed, Changed, Conflict };

inline QColor colorOf(Mark mark) {
  return mark == Mark::Added     ? colors::kGreen
         : mark == Mark::Removed ? colors::kRed
         : mark == Mark::Changed ? colors::kAmber
                                 : colors::kViolet;
}

struct Display {
  /// Whether the node is in `hidden`, or below one that is.
  bool hides(const World& world, NodeId node) const {
    if (hidden.empty()) return false;
    while (node && !hidden.contains(node)) node = world.parent(node);
    return static_cast<bool>(node);
  }

  /// These nodes, and all below them, are neither drawn nor picked.
  std::unordered_set<NodeId> hidden;
  /// While a selection is isolated: what `hidden` goes back to.
  std::optional<std::unordered_set<NodeId>> hiddenBeforeIsolation;
  std::unordered_map<NodeId, Mark> marks;
  /// Whoever changes the above emits it.
  Signal<> changed;
};

}  // namespace diorama::editor
