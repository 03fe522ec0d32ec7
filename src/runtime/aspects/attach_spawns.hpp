/// Warns when a save keeps nodes that an `attach` hook will spawn again once the saved scene is played.
#pragma once

#include <memory>
#include <unordered_map>

#include "runtime/aspects/behaviors.hpp"
#include "runtime/reports.hpp"
#include "world/state.hpp"

namespace diorama {

class AttachSpawns {
 public:
  AttachSpawns(World& world, Reports& reports) : world_(world), reports_(reports) {}

  /// Call it after an `attach`, with the end of the change log as it was before. It remembers the
  /// nodes that the hook spawned, unless the hook could have noted that in a field that is saved.
  void noteAttach(NodeId host, const std::shared_ptr<const Behavior>& behavior, ChangeCursor before);
  /// Warns if this is one of the nodes remembered.
  void noteSave(NodeId spawned);
  void clear() { spawners_.clear(); }

 private:
  struct Spawner {
    NodeId node;
    NodeId host;
    std::shared_ptr<const Behavior> behavior;
  };

  World& world_;
  Reports& reports_;
  /// By the slot of the spawned node, so that a long game does not pile up entries.
  std::unordered_map<SlotIndex, Spawner> spawners_;
};

}  // namespace diorama
