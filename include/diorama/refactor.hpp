/// @file
/// Changes that reach every file of a project, open or closed, and leave its worlds as they were.
///
/// Each writes the files that it changes at once, with any unsaved edits that they have: all of them or
/// none, even if the process is killed. It is one undo step of the workspace, and undoing it writes them
/// back. A file of the project that cannot be read or does not parse stops it before anything is written,
/// with an error for each such file, and last one with the code `not-searched`.
/// ```
/// auto plan = renameNode(scene, "bulb", "globe", {.dryRun = true});
/// if (plan) std::cout << plan->diff();
/// ```
#pragma once

#include <cstdint>
#include <diorama/scene.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace diorama {

/// The options that every refactoring takes.
struct RefactorOptions {
  /// Works everything out and changes nothing.
  bool dryRun = false;
  /// Goes on when files or folders of the project cannot be read, with a `not-searched` warning for each.
  /// They stay as they are, so the paths and addresses in them may go out of date.
  bool skipUnreadable = false;
};

/// What becomes of one file.
struct FileChange {
  std::string path;
  /// Where the file or folder goes; "" when it stays.
  std::string movedTo;
  /// The old text; nothing for a new file, or one that only moves.
  std::optional<std::string> before;
  /// The new text; nothing for a file that only moves.
  std::optional<std::string> after;
};

/// What a refactoring did, or in a dry run would do.
struct Refactored {
  std::vector<FileChange> files;
  /// Warnings about what it could not rewrite, such as a path in a Lua script, and about other things to
  /// check.
  Diagnostics warnings;

  /// A unified diff of all the files.
  std::string diff() const;
};

/// Gives a node of the scene's file another key. With the address of a part, it renames that node in the
/// prefab that defines it.
Result<Refactored> renameNode(Scene scene, const std::string& address, const std::string& key,
                              const RefactorOptions& options = {});

/// Gives a parameter or a variant set of the scene's file another name, in the file or the base that first
/// declares it. Each `$param`, `$expr`, argument and later declaration follows, and `was` keeps the old name.
Result<Refactored> renameParameter(Scene scene, const std::string& name, const std::string& to,
                                   const RefactorOptions& options = {});

/// Gives a choice of a variant set another name, and its `__was` keeps the old name. Arguments and defaults
/// follow, as do the strings that an `$expr` compares the set with.
Result<Refactored> renameChoice(Scene scene, const std::string& set, const std::string& choice,
                                const std::string& to, const RefactorOptions& options = {});

/// Turns the value in force of a dotted field into a parameter of the scene's file, with that value as its
/// default, and writes `{"$param": name}` in its place. A parameter that has this name and value is used
/// again.
Result<Refactored> exposeField(Scene scene, const std::string& address, const std::string& field,
                               const std::string& name, const RefactorOptions& options = {});

/// Moves a file or a folder, and records its old path and the GUIDs that its files had in the project file.
/// When `to` is a folder, it goes inside.
/// A file that is open as a scene must be closed first.
Result<Refactored> moveFile(Workspace& workspace, const std::string& from, const std::string& to,
                            const RefactorOptions& options = {});

/// The current path of a file that a scene names. `path` is the written path joined to the scene's folder.
/// The result is `path` itself, unless a move has made it out of date.
std::string locateFile(Workspace& workspace, const std::string& path);

/// Moves the scene's override of a part, or one dotted field of it, into a prefab. For an instance it does so
/// for every part. In a scene of format version 1 that is the prefab that defines the part. From version 2 it
/// is the instance's own prefab, which also takes the instance's children, its arguments as defaults, and its
/// fields but for the transform.
Result<Refactored> applyOverride(Scene scene, const std::string& address, const std::string& field = {},
                                 const RefactorOptions& options = {});

/// Like `applyOverride`, into the file `prefab`, which may be any that the part comes from: a base, or the
/// prefab of a nested instance. For an instance, what does not come from that file stays in the scene.
Result<Refactored> applyOverrideTo(Scene scene, const std::string& address, const std::string& prefab,
                                   const std::string& field = {}, const RefactorOptions& options = {});

/// Makes a new prefab of a node's source and children, and makes the node an instance of it. From format
/// version 2 the node, with its components and tags, becomes the prefab's root.
Result<Refactored> extractPrefab(Scene scene, const std::string& address, const std::string& prefab,
                                 const RefactorOptions& options = {});

/// Makes the parts of a prefab instance nodes of the scene, one level deep, with their overrides,
/// arguments and chosen variants folded in. The instance becomes what its prefab's root is.
Result<Refactored> unpackInstance(Scene scene, const std::string& address,
                                  const RefactorOptions& options = {});

/// How partitionScene divides a scene.
struct PartitionOptions {
  /// The side of a cell's square on the ground, in metres.
  double cellSize = 100;
  /// The `stream.distance` of the new cells; by default three times their size.
  std::optional<double> distance{};
};

/// Moves the nodes of a version 2 scene into streamed cells, whose files lie in the folder NAME.cells. A node
/// that cannot move safely stays, and a `not-moved` warning says why. New nodes join the cells of an earlier
/// run.
Result<Refactored> partitionScene(Scene scene, const PartitionOptions& partition,
                                  const RefactorOptions& options = {});

/// Writes new `stream.bounds` for the cells of these scenes, nested ones too, that `checkCells` finds stale.
/// The warnings list each repair.
Result<Refactored> updateCellBounds(Workspace& workspace, std::span<const std::string> scenes,
                                    const RefactorOptions& options = {});

/// Loads each cell of a world in turn, nested ones too, with only a few in memory. It calls `diagnose` first
/// and again for each few, and returns the problems that this gave, each once, with a `stale-bounds` warning
/// for each cell whose parts stick out of its bounds.
/// ```
/// Diagnostics all = checkCells(world, [&] { return world.diagnostics(); });
/// ```
Diagnostics checkCells(World& world, const std::function<Diagnostics()>& diagnose);

/// Rewrites the overrides and references of these scene files that use a former key, the former names of
/// parameters and choices, and the paths that a move has made out of date. An address that names nothing, or
/// that could mean two nodes, is left alone. The warnings list each repair.
Result<Refactored> repairAddresses(Workspace& workspace, std::span<const std::string> scenes,
                                   const RefactorOptions& options = {});

/// Drops the `was` entries of these scene files that nothing in the project needs. The warnings list the
/// addresses whose `reused-key` or `shadowed-key` warning this settles.
Result<Refactored> pruneFormerKeys(Workspace& workspace, std::span<const std::string> scenes,
                                   const RefactorOptions& options = {});

/// Drops the `moved` entries that no path needs from the project files of these scenes, which also ends their
/// `reused-path` warnings.
Result<Refactored> pruneFormerPaths(Workspace& workspace, std::span<const std::string> scenes,
                                    const RefactorOptions& options = {});

/// Raises these scene files or keyed assets on disk to the newest version of the format, and changes no other
/// byte. It writes none of them if one does not parse, or holds an unknown field that would gain a meaning
/// (`changes-meaning`). It needs no workspace and is no undo step; a workspace that has one open reloads it.
Result<Refactored> upgradeScenes(std::span<const std::string> scenes, const RefactorOptions& options = {});

/// Scene::saveTo cannot rewrite a path that a `$param` or an `$expr` gives as a plain string. This gives a
/// warning for each such path that would lead elsewhere from a copy of the whole scene at `copy`.
Diagnostics pathsBrokenInCopy(Scene scene, const std::string& copy);

/// What findScenes found.
struct FoundScenes {
  /// The scenes' paths, in a deterministic order.
  std::vector<std::string> paths;
  /// Why some files and folders were passed over.
  Diagnostics unread;
};

/// The scenes at any depth below a folder on disk: `NAME.scene.json` files, keyed assets, and other `.json`
/// files that look like scenes. It follows symbolic links, and leaves out hidden folders and `node_modules`.
FoundScenes findScenes(const std::string& folder);

/// One place that names a file or a node.
struct Use {
  /// How the place names it. Script is a string in a Lua file that looks like the path or the key.
  enum class Kind : std::uint8_t { Prefab, Model, File, Override, Reference, Script };

  Kind kind = Kind::File;
  Location where;
  /// The key of the node that holds it; "" outside any node.
  std::string node;
  /// The path or the address, as written.
  std::string written;
};

/// What findUses found.
struct Uses {
  std::vector<Use> list;
  /// Why some files and folders were passed over.
  Diagnostics unread;
};

/// Finds the places in the project that name a file. With a key, it finds those that name that node of the
/// file (or that part of a model) or the node's parts. Files that cannot be read or do not parse are skipped.
Result<Uses> findUses(Workspace& workspace, const std::string& file, const std::string& key = {});

}  // namespace diorama
