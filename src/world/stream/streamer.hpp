/// Decides which cells are loaded, and spends each frame's budget on getting there.
#pragma once

#include <diorama/stream.hpp>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "compose/background_load.hpp"
#include "world/stream/cell_table.hpp"

namespace diorama {

/// The work behind a Preload. Its world takes the load away when it is cancelled, or when the world ends.
struct PreloadState {
  std::unique_ptr<BackgroundLoad> load;
  float progress = 0;
  bool done = false;
  bool cancelled = false;
};

class Streamer {
 public:
  explicit Streamer(World& owner) : owner_(owner), world_(owner.state()), table_(owner) {}
  Streamer(const Streamer&) = delete;
  Streamer& operator=(const Streamer&) = delete;
  ~Streamer();

  /// The world's one, which is made on first use.
  static Streamer& of(World& owner);

  StreamOptions options;
  std::map<std::string, std::variant<DVec3, NodeId>, std::less<>> viewers;
  /// Where the view is, if that is not the world's camera.
  std::optional<DVec3> editView;
  std::set<NodeId> pins;

  /// The table, up to date.
  const CellTable& table();
  CellState stateOf(NodeId cell) const;
  std::uint64_t version() { return table().version() + stateChanges_; }
  bool busy() const { return busy_; }

  /// Returns whether another would have work to do. Inside one it does nothing, and returns false.
  bool update(Deadline deadline);
  /// Loads a cell now, whatever the viewers want.
  Result<> load(NodeId cell);
  std::shared_ptr<PreloadState> preload(const std::string& path);
  /// Lets go of the files that it holds for cells which no longer exist.
  void forgetDeadCells();
  /// See WorldState::slotsStreamedSince.
  std::vector<SlotIndex> slotsStreamedSince(std::uint64_t& cursor) const;
  /// Those of the cells that have failed.
  void appendProblems(Diagnostics& out) const;

 private:
  /// Why a cell has failed.
  struct Fault {
    /// What the node said then. Once that or the configuration is out of date, the cell is tried again.
    std::shared_ptr<const InstanceFields> instance;
    std::shared_ptr<Configuration> configuration;
    /// Unless the configuration has the cause.
    std::optional<Error> cause;
  };
  /// The template that a slot will have once one of its nested cells has come or gone. Each slot has one at a
  /// time, since each cell that comes or goes changes the template that the next needs.
  struct Recomposition {
    NodeId cell;
    std::unique_ptr<BackgroundLoad> work;
  };
  /// The cells to have, nearest first, and those that may stay.
  struct Wishes {
    std::vector<NodeId> wanted;
    std::set<NodeId> kept;
  };

  // wishes.cpp
  std::vector<DVec3> viewerPositions() const;
  std::optional<DVec3> viewPosition() const;
  std::vector<NodeId> cellsThatMovesNeed() const;
  Wishes wishes() const;

  /// Where the file that a cell's definition names is; "" if that is computed.
  std::string writtenPathOf(NodeRef cell) const;
  std::shared_ptr<Configuration> configurationOf(NodeId cell);
  /// What the cell's slot will be an instance of once the cell has come, or has gone.
  std::shared_ptr<Configuration> slotConfigurationWith(NodeId cell, bool loaded);
  /// Builds a template's BVH, in a world that has been picked in or culled; else null.
  std::function<void(const Template&)> treeBuilder() const;
  std::optional<Error> cycleThrough(NodeRef cell) const;
  void start(NodeId cell);
  /// Goes on with the Recomposition that a nested cell needs. Returns whether the cell may now come or go.
  bool prepareSlotOf(NodeId cell, Deadline deadline);
  void endRecompositions(const std::function<bool(NodeId)>& ends);
  /// Returns whether the cell has loaded. If not, it has a fault.
  bool finish(NodeId cell);
  void cancel(std::unique_ptr<BackgroundLoad> load);
  Diagnostics problemsOf(NodeId cell, const Fault& fault) const;
  void retryChangedFaults(const Wishes& wishes);
  /// These return whether they have work left.
  bool loadWanted(const Wishes& wishes, Deadline deadline);
  bool unloadOthers(const Wishes& wishes, Deadline deadline);
  bool advancePreloads(Deadline deadline);
  bool freeMemory(Deadline deadline);
  /// Whether this update may take one more cell in or out.
  bool hasRoom(Deadline deadline) const;
  void count(NodeId cell);

  World& owner_;
  WorldState& world_;
  CellTable table_;
  std::map<NodeId, std::unique_ptr<BackgroundLoad>> loads_;
  /// By slot.
  std::map<NodeId, Recomposition> recompositions_;
  std::map<NodeId, Fault> faults_;
  /// The loaded cells that nobody waited for, each with `stateChanges_` as of its coming, oldest first.
  std::vector<std::pair<std::uint64_t, NodeId>> streamedIn_;
  std::vector<std::shared_ptr<PreloadState>> preloads_;
  /// Cancelled loads whose threads have yet to notice.
  std::vector<std::unique_ptr<BackgroundLoad>> ending_;
  Task<void> freeing_;
  std::uint64_t stateChanges_ = 0;
  /// The cells, and their parts, that this update has taken in or out.
  std::size_t cellsMoved_ = 0;
  std::size_t partsMoved_ = 0;
  bool busy_ = false;
  bool updating_ = false;
};

}  // namespace diorama
