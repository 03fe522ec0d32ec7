/// @file
/// Looking at other people's changes: which live nodes they touch, which scenes they reach, and the conflicts
/// that a merge left in a file. Link `diorama::project`.
///
/// ```
/// auto commit = lastCommit("town.scene.json");
/// World before({.files = commit->files}), after;
/// if (before.load("town.scene.json") && after.load("town.scene.json"))
///   for (NodeId node : compareWorlds(before, after).added) std::puts(after.address(node).c_str());
/// ```
#pragma once

#include <cstddef>
#include <cstdint>
#include <diorama/merge.hpp>
#include <diorama/world.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace diorama {

class Scene;

/// The colour, in sRGB, in which the editor and `diorama diff --picture` show an added node.
inline constexpr Vec3 kAddedColor{0.49F, 0.827F, 0.373F};
/// The colour of a removed node.
inline constexpr Vec3 kRemovedColor{0.957F, 0.384F, 0.384F};
/// The colour of a changed node.
inline constexpr Vec3 kChangedColor{0.949F, 0.702F, 0.298F};

/// How the nodes of two worlds differ. The parts of an added or removed instance are not listed, nor are
/// generated nodes.
struct NodeChanges {
  /// Nodes of the newer world, in definition order.
  std::vector<NodeId> added;
  /// Nodes of the newer world that have another name, parent, field or material.
  std::vector<NodeId> changed;
  /// Nodes of the older world.
  std::vector<NodeId> removed;
  /// For RenderOptions::lines: the edges of what was removed, and of what has moved, where it used to be.
  std::vector<MarkerLine> outlines;
};

/// Compares two versions of a scene as they are composed, so a change to a prefab shows in each instance.
/// Nodes are matched by address, through their former keys too. It visits every node of both worlds.
NodeChanges compareWorlds(const World& before, const World& after);

/// A commit of a git repository.
struct Commit {
  std::string hash;
  /// The first line of its message.
  std::string subject;
  /// The project's `.json` files as they were committed. Models, images and scripts come from the disk while
  /// they are there, since git may hold only pointers to them.
  std::shared_ptr<const FileSource> files;
};

/// HEAD of the repository that holds a file. Fails with `git` if there is no repository or no commit.
Result<Commit> lastCommit(const std::string& path);

/// The scenes on disk that use a file, directly or through other scenes, sorted. It searches the file's
/// project, and finds none unless a project file or `.git` marks that project's root. It follows the paths
/// that the scenes spell out, and none that a formula computes.
std::vector<std::string> scenesReachedBy(const std::string& path);

/// An override in a scene that is not open.
struct ClosedOverride {
  std::string scene;
  /// The part that it names, as that scene addresses it.
  std::string address;
};

/// The overrides that give a node of `scene` a transform or a parent, in the project's scenes that its
/// workspace has not read. They are measured from the node's parent, so a new parent would move those
/// instances. The project is searched at most once between two saves.
std::vector<ClosedOverride> closedOverridesPlacing(Scene scene, NodeId node);

/// A scene's text with conflict markers, from Diorama's merge or from git's own.
class MarkedScene {
 public:
  /// A side of the merge.
  enum class Side : std::uint8_t { Ours, Theirs };

  /// The text that takes one side at every marker; nothing if it has no markers, or they do not pair up.
  static std::optional<std::string> sideOf(std::string bytes, Side side);
  /// Reads the markers. `path` is the file's real place. Fails with `conflict` where `sideOf` gives nothing
  /// and for a keyed asset, and with a side's errors if that is no valid scene.
  static Result<MarkedScene> parse(std::string bytes, const std::string& path);

  /// The scene with one side of every conflict.
  std::string text(Side side) const;
  /// For each conflict, how theirs differs from ours; that is nothing where only comments or layout do.
  /// Markers that make sense only together are one conflict.
  const std::vector<std::vector<Difference>>& conflicts() const;
  /// The side that each conflict has in a text which may have been edited since; nothing where it is neither.
  Result<std::vector<std::optional<Side>>> sidesIn(const std::string& text) const;
  /// That text with one side of one conflict, and with all its other edits. Fails with `conflict` if that
  /// side removes a node that the text has edited, or if the text has renamed or removed the node of a
  /// disputed field, or has given another parent to a node whose transform is disputed.
  Result<std::string> take(const std::string& text, std::size_t conflict, Side side) const;

 private:
  struct State;
  explicit MarkedScene(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace diorama
