/// @file
/// Worlds larger than memory: instances that load when a viewer comes near, and scenes read in the
/// background.
#pragma once

#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

class World;

/// Whether a cell is in memory.
enum class CellState : std::uint8_t {
  Unloaded,  ///< It has no parts.
  Loading,   ///< It has no parts yet, and is being read.
  Loaded,    ///< It is an instance like any other.
  Failed     ///< Its file is missing or broken. World::diagnostics has the cause.
};

/// A prefab or model node that has `stream`.
struct Cell {
  NodeId node;
  CellState state = CellState::Unloaded;
  /// Its `stream.distance`; nothing if only code loads it.
  std::optional<float> distance;
  /// Its `stream.bounds`, which may be empty. They are in the space that the node has while it is unloaded.
  Bounds bounds;
  /// The lowest corner of a box around them in the world. Without bounds, the box is the node's position.
  DVec3 min{0};
  /// The highest corner.
  DVec3 max{0};
  /// Whether Streaming::pin keeps it loaded.
  bool pinned = false;
};

/// How a world streams.
struct StreamOptions {
  /// The seconds that one `update` may spend. It finishes the step that it is in, and always makes one.
  double budget = 0.001;
  /// A cell stays until all viewers are further away than its distance and this share of it.
  float margin = 0.1F;
  /// Whether cells also load around World::view. Turn it off on a server.
  bool followsView = true;
  /// With true, `update` waits for every cell that is wanted, so that each run gives the same frames.
  bool waits = false;
};

/// A scene whose files are being read and composed on other threads. Once it is done, opening that path finds
/// them in memory. Destroying it cancels the work, and frees what no scene has come to use.
class Preload {
 public:
  /// A preload that is done, and holds nothing.
  Preload() = default;
  /// Takes over the other's work.
  Preload(Preload&& other) noexcept = default;
  /// Cancels its own work, and takes over the other's.
  Preload& operator=(Preload&& other) noexcept;
  ~Preload() { cancel(); }

  /// Rises from 0 to 1, by the files that are known so far.
  float progress() const;
  /// Whether the work has ended. It is also true when a file failed to load, which opening the scene then
  /// reports.
  bool done() const;
  /// Gives the work up, and returns at once. A file that is being decoded is dropped when that ends.
  void cancel();

 private:
  friend class Streaming;
  std::shared_ptr<struct PreloadState> state_;
};

/// The cells of a world; see World::streaming. It is a handle, as cheap to copy as a pointer.
/// ```
/// Streaming streaming = world.streaming();
/// streaming.setViewer("player", player);
/// while (running) {
///   streaming.update();  // A Game does this in each frame.
///   world.update();
/// }
/// ```
/// A cell's parts get new ids each time that it loads. What code has changed in them is kept meanwhile.
class Streaming {
 public:
  /// The same as `world.streaming()`.
  explicit Streaming(World& world) : world_(&world) {}

  /// The options in force.
  const StreamOptions& options() const;
  /// Replaces the options. Throws std::invalid_argument for a budget or a margin that is negative or not
  /// finite.
  void setOptions(const StreamOptions& options);

  /// Adds a viewer at a point in the world, or moves it there. One named "view" stands in for the view.
  /// Throws std::invalid_argument for a point that is not finite.
  void setViewer(std::string_view name, DVec3 position);
  /// Adds a viewer that follows a node for as long as that lives.
  void setViewer(std::string_view name, NodeId node);
  /// Removes a viewer. An unknown name is ignored.
  void removeViewer(std::string_view name);

  /// Makes a cell wanted wherever the viewers are, or with false ends that. Fails with `bad-value` for a node
  /// that is no cell, as do `load` and `measure`.
  Result<> pin(NodeId cell, bool pinned = true);
  /// Waits until the cell has loaded, or fails as its file does. Unless it is pinned or near a viewer, the
  /// next `update` may unload it again.
  Result<> load(NodeId cell);
  /// As World::require, after loading the cells that the address leads into.
  Result<NodeId> reach(std::string_view address, SceneId scene = {});
  /// Loads the cell, and gives the bounds that its `stream` should have. They hold the meshes of its parts,
  /// hidden ones too, the origins of all others, and the bounds of the cells in it.
  Result<Bounds> measure(NodeId cell);

  /// Starts and cancels loads, nearest first, and takes cells in and out, within the budget.
  void update();
  /// Updates until all cells that are wanted have loaded or failed, and the others have gone and given back
  /// their memory.
  void settle();
  /// Whether `update` had work left, for cells or a Preload.
  bool busy() const;

  /// A cell's state and bounds; nothing for a node that is no cell.
  std::optional<Cell> cell(NodeId node) const;
  /// All cells, in no set order. Those inside an unloaded cell do not exist.
  std::vector<Cell> cells() const;
  /// Whether this box in the world touches the bounds of a cell that has a distance, and has neither loaded
  /// nor failed. Physics holds a body still there.
  bool awaits(DVec3 min, DVec3 max) const;
  /// Whether a reference in this field of a node's component reads as null only because a cell is not loaded.
  bool refersAway(NodeId node, std::string_view component, std::string_view field) const;
  /// Rises when a cell comes, goes, moves or changes its state. It is 0 until the world has had a cell.
  std::uint64_t version() const;

  /// Starts to read a scene, without its cells. It goes on in each `update`.
  Preload preload(const std::string& path);

 private:
  World* world_;
};

}  // namespace diorama
