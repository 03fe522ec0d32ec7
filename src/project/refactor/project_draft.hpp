/// A private copy of a project's scenes, in which a refactoring is worked out before anything is written.
#pragma once

#include <diorama/refactor.hpp>
#include <diorama/write_lock.hpp>
#include <map>
#include <memory>

#include "edit/addresses/address_rewrite.hpp"
#include "edit/edits/editing.hpp"
#include "project/refactor/project_search.hpp"

namespace diorama {

class ProjectDraft {
 public:
  /// Reads every scene of the project at `root` and of those around it, those in `named`, those that the
  /// workspace has open, and all that they use; unsaved edits count. What cannot be read stops `finish`.
  static Result<std::unique_ptr<ProjectDraft>> open(Workspace& workspace, const std::string& root,
                                                    std::span<const std::string> named);
  /// For the project of an open scene.
  static Result<std::unique_ptr<ProjectDraft>> open(Scene scene);
  ProjectDraft(Workspace& workspace, std::string root, std::string scope, WriteLock lock);

  const std::string& root() const { return root_; }
  const FileSource& files() const { return library().assets().files(); }
  /// The folder that is searched: the root, or that of a project around it.
  const std::string& scope() const { return scope_; }
  const ProjectSearch& search() const { return search_; }
  /// Every file of the search, once.
  const std::vector<std::string>& listing() const { return search_.files(); }
  /// The file that a written path, joined to its folder, means: a move may have made it out of date.
  std::string locate(const std::string& path) const { return library().assets().locate(path); }
  /// Each has a document.
  const std::vector<SourceFile*>& scenes() const { return scenes_; }
  /// The file itself, and the scenes that use it at any depth.
  std::vector<SourceFile*> usersOf(SourceFile& file) const;
  Library& library() const { return world_.state().library; }
  /// One of the `named` files, or `read-only` for a pack or a model.
  Result<Editing> editing(const std::string& path);
  Editing editing(SourceFile& file) { return {changes_, {library(), file}, {}}; }
  FileView view(SourceFile& file) const { return {library(), file}; }
  Changeset& changes() { return changes_; }
  /// Brings the templates up to date with the splices so far. Targets that name parts go stale.
  void commitSplices() { changes_.commit({}); }

  void warn(std::string code, std::string message, Location where);
  /// Why files that the refactoring has to see could not be read.
  const Diagnostics& unread() const { return unread_; }
  void noteUnread(const Diagnostics& problems);
  /// What `write` was given for this file, or else what the disk holds.
  std::optional<std::string> bytesToBe(const std::string& path) const;
  /// For a file that is not among `scenes`.
  void write(const std::string& path, std::string bytes);
  /// After all writes, which use the paths from before it.
  void move(const std::string& from, const std::string& to) { moves_.push_back({from, to, {}, {}}); }

  /// Lists what changed, and unless it is a dry run makes it so, on disk and in the workspace.
  Result<Refactored> finish(std::string label, const RefactorOptions& options);

 private:
  Result<> load(std::span<const std::string> named);
  Result<> acceptUnread(const RefactorOptions& options);
  Result<> repairPathsOfChanged();

  /// Held from before the first read, so that no other writer adds a use that the draft would miss.
  WriteLock lock_;
  Workspace& real_;
  std::string root_;
  std::string scope_;
  World world_;
  Workspace workspace_{world_};
  Changeset changes_{workspace_.state()};
  ProjectSearch search_;
  std::vector<SourceFile*> scenes_;
  /// By absolute path: the path as it was given, and the bytes.
  std::map<std::string, std::pair<std::string, std::string>> written_;
  std::vector<FileChange> moves_;
  Diagnostics notes_;
  Diagnostics unread_;
};

/// The project of any file. With nothing to mark one, a path that leads down from the working folder has
/// that for its root.
std::string projectOfFile(Workspace& workspace, const std::string& path);

/// A change to one file, as the disk and as an open document take it.
struct PlannedChange {
  FileChange file;
  /// For a scene that stays where it is.
  std::optional<std::string> sceneText;
};

/// Changes the disk and the open documents, as one undo step. Returns a warning if that drops run-time
/// changes.
Result<Diagnostics> carryOut(Workspace& workspace, const std::string& root,
                             std::span<const PlannedChange> plan, std::string label);

/// Where a file is after `from`, which may be a folder, has gone to `to`; nothing when it stays.
std::optional<std::string> pathAfterMove(const std::string& path, const std::string& from,
                                         const std::string& to);

}  // namespace diorama
