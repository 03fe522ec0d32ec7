/// @file
/// Comparing and merging scene files by what they mean. Link `diorama::edit`.
///
/// ```
/// auto merged = mergeScenes({base, "base"}, {ours, "town.scene.json"}, {theirs, "theirs"});
/// if (merged) for (const Conflict& conflict : merged->conflicts) std::puts(conflict.text().c_str());
/// ```
#pragma once

#include <cstdint>
#include <diorama/files.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace diorama {

class Workspace;

/// One version of a scene file.
struct SceneVersion {
  std::string bytes;
  /// The name that diagnostics use for this version.
  std::string name;
  /// Where the file stood in this version, if that is not CompareOptions::path. Its paths start there.
  std::string path{};
  /// The project's other files as they were in this version. Given these for all three versions, a merge
  /// follows the files that one side moved and the parts that it renamed. By default, CompareOptions::files.
  std::shared_ptr<const FileSource> files{};
};

/// How a diff or a merge finds prefabs. It reads them to tell whether two addresses name the same part, and
/// where extracted or unpacked nodes have gone. Without them it compares addresses as text, and an edit to
/// such a node is a conflict.
struct CompareOptions {
  /// The file's real path, from which its prefabs are found. By default, the name of the second version.
  std::string path{};
  /// Where prefabs are read from; by default, the disk.
  std::shared_ptr<const FileSource> files{};
  /// Whether a merge keeps both nodes when the sides gave the same key to different nodes. Theirs then gets a
  /// new key.
  bool keepBoth = false;
  /// Whether the caller writes MergedScene::cells. Without this, a merge that has any fails with `conflict`.
  bool writesCells = false;
};

/// One way in which two versions differ.
struct Difference {
  /// Moved means a different parent, and Reordered a different position under the same parent.
  enum class Kind : std::uint8_t { Added, Removed, Moved, Reordered, Renamed, Changed };

  Kind kind = Kind::Changed;
  /// A node by its newer key, a part that it overrides, or "/" for the file itself.
  std::string address;
  /// The dotted name of the field; only for Changed.
  std::string field;
  /// The older state. Depending on `kind`, it is the node's own fields, its parent's address (null at the
  /// top), its index among its siblings, its key, or the field's value. Nothing if the node or field is
  /// absent.
  std::optional<Value> before;
  /// The newer state, in the same form as `before`.
  std::optional<Value> after;
  /// The parent's address for an added or removed node; "" at the top level.
  std::string parent{};

  /// A one-line description for people.
  std::string text() const;
  /// As `diorama diff --json` prints it.
  Value toJson() const;
};

/// What changed, in the order of the newer file, with removals first. Layout, comments and the spelling of
/// numbers make no difference. An empty version is a scene with nothing in it.
Result<std::vector<Difference>> diffScenes(SceneVersion before, SceneVersion after,
                                           const CompareOptions& options = {});

/// A place where the two sides of a merge made incompatible changes.
struct Conflict {
  /// What the sides disagree about.
  enum class Kind : std::uint8_t {
    /// One field, set two ways.
    Field,
    /// One side removed a node that the other changed, gave a child or began to refer to.
    Removed,
    /// The sides gave one node different keys, or gave two nodes the same key.
    Key,
    /// The sides moved one node to different places, or their two moves make a loop.
    Place
  };

  Kind kind = Kind::Field;
  std::string address;
  /// The dotted name of the field; only for Field.
  std::string field;
  /// What each side did, in words.
  std::string cause;
  /// The value before either change. It, `ours` and `theirs` are nothing where the node or field is absent.
  std::optional<Value> base;
  std::optional<Value> ours;
  std::optional<Value> theirs;

  /// The address and the cause, then the three values on a line each.
  std::string text() const;
  /// As `diorama merge --json` prints it.
  Value toJson() const;
};

/// What to write where the sides conflict.
enum class OnConflict : std::uint8_t { Mark, TakeOurs, TakeTheirs };

/// The file of a cell that has to change with the scene. One side's `partition` moved a node into it, and the
/// other did to that node what no override can, such as renaming it.
struct ChangedCell {
  std::string path;
  /// Its bytes on the side that moved the node, and with the other side's changes.
  std::string before;
  std::string after;
  /// The first of those changes, in words.
  std::string cause;
};

/// What mergeScenes made.
struct MergedScene {
  /// A valid scene, unless it holds conflict markers.
  std::string bytes;
  /// The conflicts, including those that `OnConflict` resolved.
  std::vector<Conflict> conflicts;
  /// A `key-changed` for each node that got a new key, and a `moved-to-cell` if changes became overrides on
  /// cells.
  Diagnostics warnings{};
  /// Empty unless CompareOptions::writesCells is set.
  std::vector<ChangedCell> cells{};
};

/// Merges three versions by node and field, keeping the comments of both sides. `base` may be empty. It fails
/// if a version does not parse.
Result<MergedScene> mergeScenes(SceneVersion base, SceneVersion ours, SceneVersion theirs,
                                OnConflict onConflict = OnConflict::Mark, const CompareOptions& options = {});

/// Merges what changed on disk into the unsaved edits of an open file, so that the next save keeps both.
/// "Ours" is the workspace's text. With OnConflict::Mark and any conflict, it changes nothing and returns the
/// conflicts; call it again with a side. The disk's changes are not an undo step, and undo keeps them.
Result<std::vector<Conflict>> mergeWithDisk(Workspace& workspace, const std::string& path,
                                            OnConflict onConflict = OnConflict::Mark);

}  // namespace diorama
