/// How the editor shows a stage's nodes. None of it reaches the world or a file.
#pragma once

#include <cstdint>
#include <diorama/ids.hpp>
#include <unordered_map>
#include <unordered_set>

#include "base/signal.hpp"

namespace diorama::editor {

/// How a node differs from another version of its scene.
enum class Mark : std::uint8_t { Added, Removed, Changed, Conflict };

struct Display {
  /// These nodes, and all below them, are neither drawn nor picked.
  std::unordered_set<NodeId> hidden;
  std::unordered_map<NodeId, Mark> marks;
  /// Whoever changes the above emits it.
  Signal<> changed;
};

}  // namespace diorama::editor
