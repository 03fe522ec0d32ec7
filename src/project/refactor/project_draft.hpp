/// A private copy of a project's scenes, in which a refactoring is worked out before anything is written.
#pragma once

#include <diorama/refactor.hpp>
#include <diorama/write_lock.hpp>
#include <map>
#include <memory>
#include <unordered_set>

#include "edit/addresses/address_rewrite.hpp"
#include "edit/edits/editing.hpp"
#include "project/refactor/cell_files.hpp"
#include "project/refactor/project_search.hpp"

namespace diorama {

class UnsavedFiles;

class ProjectDraft {
 public:
  /// Reads every scene of the project at `root` and of the projects that enclose it, the `named` files, the
  /// workspace's open scenes, and all that they use. Unsaved edits are included. A file that cannot be read
  /// makes `finish` fail. The files of cells are set aside, unless `wanted` accepts them.
  static Result<std::unique_ptr<ProjectDraft>> open(Workspace& workspace, const std::string& root,
                                                    std::span<const std::string> named,
                                                    const CellFilter& wanted = saysMoreThanPlaces);
  /// Opens a draft of the project that an open scene belongs to. The cells along `address` have their parts
  /// while the draft lasts. If it names an instance, so do those in it that the scene's addresses enter.
  static Result<std::unique_ptr<ProjectDraft>> open(Scene scene, const std::string& address = {},
                                                    const CellFilter& wanted = saysMoreThanPlaces);
  ProjectDraft(Workspace& workspace, std::string root, std::string scope, WriteLock lock);

  const std::string& root() const { return root_; }
  const FileSource& files() const { return library().assets().files(); }
  /// The folder that is searched: the root, or the root of an enclosing project.
  const std::string& scope() const { return scope_; }
  const ProjectSearch& search() const { return search_; }
  /// Every file that the search found, each listed once.
  const std::vector<std::string>& listing() const { return search_.files(); }
  /// The file's current path, following recorded moves. `path` is a written path joined to its folder.
  std::string locate(const std::string& path) const { return library().assets().locate(path); }
  /// The scene files that a refactoring may change. Each has a document.
  const std::vector<SourceFile*>& scenes() const { return scenes_; }
  /// Adds those of the cells that were set aside which `wanted` accepts.
  void takeCells(const CellFilter& wanted) { take(cells_.matching(wanted)); }
  /// Adds these scenes, and all that they use.
  void take(std::span<const std::string> paths);
  /// The paths of the cells that are set aside.
  std::vector<std::string> cellsAside() const { return cells_.paths(); }
  /// For a search that changes nothing: calls `visit` with `scenes`, and then with a few of the cells that
  /// were set aside at a time.
  void forAllScenes(const std::function<void(std::span<SourceFile* const>)>& visit);
  /// The file itself, and the scenes that use it at any depth.
  std::vector<SourceFile*> usersOf(SourceFile& file) const;
  Library& library() const { return world_.state().library; }
  /// Starts editing a file, which may be a cell that was set aside. Fails with `read-only` for a pack or a
  /// model.
  Result<Editing> editing(const std::string& path);
  Editing editing(SourceFile& file) { return {changes_, {library(), file}, {}}; }
  FileView view(SourceFile& file) const { return {library(), file}; }
  Changeset& changes() { return changes_; }
  /// Brings the templates up to date with the splices so far. This invalidates targets that name parts.
  void commitSplices() { changes_.commit({}); }
  /// Commits, and returns an empty world that reads the files as they would be written now.
  std::unique_ptr<World> worldSoFar();

  void warn(std::string code, std::string message, Location where);
  /// The errors from files that the refactoring needs but could not read.
  const Diagnostics& unread() const { return unread_; }
  void noteUnread(const Diagnostics& problems);
  /// The bytes that this file will have: those given to `write`, or else those on disk.
  std::optional<std::string> bytesToBe(const std::string& path) const;
  /// Plans to write a file that is not among `scenes`.
  void write(const std::string& path, std::string bytes);
  /// Plans to move a file or folder. Moves happen after all writes, so writes use the old paths.
  void move(const std::string& from, const std::string& to) { moves_.push_back({from, to, {}, {}}); }

  /// Returns the list of changes and, unless it is a dry run, makes them on disk and in the workspace.
  Result<Refactored> finish(std::string label, const RefactorOptions& options);

 private:
  Result<> load(std::span<const std::string> named, const CellFilter& wanted);
  void showCellsAlong(SourceFile& scene, const std::string& address);
  Result<> acceptUnread(const RefactorOptions& options);
  Result<> repairPathsOfChanged();

  /// Held from before the first read, so that no other writer adds a use that the draft would miss.
  WriteLock lock_;
  Workspace& real_;
  std::string root_;
  std::string scope_;
  std::shared_ptr<UnsavedFiles> unsaved_;
  World world_;
  Workspace workspace_{world_};
  Changeset changes_{workspace_.state()};
  ProjectSearch search_;
  CellFiles cells_{library()};
  /// The files that were opened, and those with all that they use.
  std::vector<SourceFile*> roots_;
  std::unordered_set<const SourceFile*> taken_;
  std::vector<SourceFile*> scenes_;
  /// The planned writes by absolute path: the path as it was given, and the bytes.
  std::map<std::string, std::pair<std::string, std::string>> written_;
  std::vector<FileChange> moves_;
  Diagnostics notes_;
  Diagnostics unread_;
};

/// The root of the project that holds a file. If no folder is marked as a root, a file below the working
/// folder has the working folder as its root.
std::string projectOfFile(Workspace& workspace, const std::string& path);

/// Runs `change` on each of the scenes that can be written; they may be of several projects.
Result<Refactored> changeScenes(
    Workspace& workspace, std::span<const std::string> scenes, const std::string& label,
    const RefactorOptions& options, const CellFilter& wanted,
    const std::function<Result<>(ProjectDraft&, std::span<SourceFile* const>)>& change);

/// A planned change to one file, in the forms needed for the disk and for an open document.
struct PlannedChange {
  FileChange file;
  /// The new text of a scene that does not move.
  std::optional<std::string> sceneText;
};

/// Changes the disk and the open documents, as one undo step. Returns a warning if that drops run-time
/// changes.
Result<Diagnostics> carryOut(Workspace& workspace, const std::string& root,
                             std::span<const PlannedChange> plan, std::string label);

/// The new path of a file after the file or folder `from` moves to `to`; nothing if the file does not move.
std::optional<std::string> pathAfterMove(const std::string& path, const std::string& from,
                                         const std::string& to);

}  // namespace diorama
