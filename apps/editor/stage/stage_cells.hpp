/// Which of a stage's cells are loaded: those near its views, those that the user works in, and those pinned.
#pragma once

#include <cstdint>
#include <diorama/game.hpp>
#include <diorama/stream.hpp>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace diorama::editor {

class StageCells {
 public:
  /// `wake` asks for a frame of the game, before which `apply` must be called.
  StageCells(Game& game, std::function<void()> wake);

  /// Whether the scene has a cell, or has had one.
  bool any() const { return streaming_.version() != 0; }
  /// Whether cells are on their way in or out.
  bool busy() const { return behind_ || (any() && streaming_.busy()); }
  /// Those that are not loaded.
  const std::vector<Cell>& absent() const;

  /// Cells load around these points, in place of those that this view gave before.
  void setViewpoints(const void* view, std::vector<DVec3> points);
  /// The cells that these nodes would go with stay loaded, in place of the last call's.
  void keepNodes(const std::vector<NodeId>& nodes);
  /// The user's own pins, which outlast play.
  bool isPinned(NodeId cell) const { return pinned_.contains(cell); }
  void setPinned(const std::vector<NodeId>& cells, bool pinned);

  /// Gives the world these viewers and pins. Stopping play drops them there.
  void apply();

 private:
  void applyPins();
  void wake();

  Game& game_;
  Streaming streaming_;
  std::function<void()> wake_;
  std::map<const void*, std::vector<DVec3>> viewpoints_;
  /// How many viewers the world was last given.
  std::size_t viewers_ = 0;
  std::set<NodeId> pinned_;
  std::set<NodeId> inUse_;
  /// The pins that this has made. The others are a script's.
  std::set<NodeId> applied_;
  bool behind_ = false;
  mutable std::vector<Cell> absent_;
  mutable std::uint64_t absentVersion_ = 0;
};

/// Whether the node is a cell that is not loaded.
bool isAbsentCell(World& world, NodeId node);
/// The cells that a node would go with, innermost first.
std::vector<NodeId> cellsHolding(World& world, NodeId node);
/// The node at an address, or else the absent cell that the address leads into; or null.
NodeId nodeOrItsCell(World& world, const std::string& address);
/// All cells, starting with the one that is nearest to the middle of them.
std::vector<Cell> cellsFromMiddle(World& world);
/// Its box as measured from `origin`. A cell without bounds gets a cube of one metre.
Bounds boxOfCell(const Cell& cell, DVec3 origin);

}  // namespace diorama::editor
