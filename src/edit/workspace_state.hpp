/// What a Workspace knows: the state of each file that was edited, and the history.
#pragma once

#include <diorama/scene.hpp>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/listeners.hpp"
#include "edit/reload/disk_stamp.hpp"
#include "edit/undo/text_log.hpp"
#include "world/state.hpp"

namespace diorama {

/// Identifies one state of a file's text across all workspaces; 0 is the text as it was first read.
using Revision = std::uint64_t;
Revision newRevision();

/// The edit state of one file. Its SourceFile owns it, so it goes when the world forgets that file.
struct FileRecord {
  SourceFile* file = nullptr;
  Revision revision = 0;
  Revision saved = 0;
  /// Equal in all the linked workspaces that share their edits to this file.
  Revision matched = newRevision();
  TextLog log;
  /// The log's state that matches the disk, unless `savedText` holds that text. See `diskVersionOf`.
  TextLog::State savedState = 0;
  std::shared_ptr<const std::string> savedText;
  /// How many FileSteps in the history refer to this record.
  std::size_t steps = 0;
  /// The keys added since the last save, and the keys of that save that have since been removed.
  std::set<std::string, std::less<>> freshKeys;
  std::set<std::string, std::less<>> retiredKeys;
  /// Caches which of this file's keys the project's closed scenes name. Null until an edit assigns a key.
  std::shared_ptr<class ClosedUsers> closedUsers;

  bool unsaved() const { return revision != saved; }
  void keyCame(std::string_view key);
  void keyWent(std::string_view key);
  void markSaved();
};

/// The version of a file that a workspace last read from the disk or wrote there.
struct DiskVersion {
  /// Nothing for a file that was never on disk; `text` is then null too.
  std::optional<ContentHash> digest;
  std::shared_ptr<const std::string> text;
};

/// Takes one file from one state to another.
struct FileStep {
  std::weak_ptr<FileRecord> record;
  /// Null once the step has been merged with another writer's change; from then on the log's texts are used.
  std::shared_ptr<DocumentUndo> splices;
  /// The file's revision in the state `to`.
  Revision revision = 0;
  TextLog::State from = 0;
  TextLog::State to = 0;
  /// For a reload over unsaved edits: the disk version that those edits were based on. Undo restores it with
  /// them, so that a save cannot silently overwrite the newer file.
  std::shared_ptr<DiskVersion> disk;
};

/// A change beyond the open documents, such as a refactoring's writes to disk. It is called before the
/// documents change, with false to undo and true to redo. The function that it returns is called after the
/// documents and the world have changed.
using OutsideChange = std::function<Result<std::function<void()>>(bool forward)>;

struct Step {
  std::string label;
  std::string merge;
  /// Played from last to first. Playing them replaces each by its reverse.
  std::vector<FileStep> files;
  OutsideChange outside;
};

struct RegisteredAsset {
  std::weak_ptr<const Mesh> mesh;
  std::string guid;
};

struct WorkspaceState {
  WorkspaceState(Workspace& owner, World& shown) : workspace(&owner), world(shown) {}

  Workspace* workspace;
  World& world;
  std::vector<std::weak_ptr<FileRecord>> records;

  std::vector<Step> steps;
  /// How many of `steps` are done.
  std::size_t position = 0;
  bool mayMerge = false;
  /// The changes of the open transactions, and the index in `pending.files` at which each transaction began.
  Step pending;
  std::vector<std::size_t> transactions;

  std::uint64_t version = 1;
  Listeners<> listeners;
  /// The linked workspaces, this one among them; null when there are none.
  std::shared_ptr<std::vector<WorkspaceState*>> group;
  /// Brings a cell that has come the unsaved edits that a linked workspace has to its files.
  Subscription arrivals;
  Workspace::FileTest allowed;
  /// The scene in which a game has opened another level or a saved game. It takes no edits meanwhile.
  std::optional<SceneId> inOtherLevel;

  std::vector<RegisteredAsset> assets;
  DiskWatch disk;
  /// The process's working folder when a scene was last opened. Relative paths start there.
  std::string workingFolder;

  Library& library() const { return world.state().library; }
  /// Null for a scene that is closed.
  SourceFile* fileOf(SceneId scene) const;
  /// The open scene file at this path. Fails with `not-open`.
  Result<SourceFile*> openFile(const std::string& path) const;
  FileRecord& record(SourceFile& file);
  std::vector<SourceFile*> unsavedFiles() const;
  /// This workspace, and then those linked to it.
  std::vector<WorkspaceState*> members();
  /// Whether this workspace or a linked one has unsaved edits to the file.
  bool isUnsavedAnywhere(const std::string& path);

  /// Brings the world and the linked workspaces up to date with these files, and tells the listeners.
  void show(std::span<SourceFile* const> changed);
  void notify();
};

Failure closedScene();

// scene.cpp

/// Tries edits on the documents alone, up to the first undo or redo, and takes them back. Rolling back an
/// edit that the world has seen would not bring back the run-time changes that it removed, so a list is tried
/// first.
Result<> rehearseEdits(const Scene& scene, WorkspaceState& state, std::span<const Edit> edits,
                       std::size_t* failed);

// history.cpp

/// Logs the splices that a document has just received, and gives the file this revision. Returns the step
/// that undoes them, or nothing if there were none.
std::optional<FileStep> logSplices(WorkspaceState& state, SourceFile& file, Revision revision);
/// Adds a step that was just made, to the open transaction if there is one.
void addStep(WorkspaceState& state, Step step);
/// Undoes or redoes one step.
Result<> travel(WorkspaceState& state, bool forward);
/// Removes the steps from index `first` onward from the history, and returns them.
std::vector<Step> cutSteps(WorkspaceState& state, std::size_t first);
/// Drops the history's entries for files that the world has forgotten.
void pruneHistory(WorkspaceState& state);

// disk_version.cpp

DiskVersion diskVersionOf(WorkspaceState& state, const SourceFile& file);
/// Records that the disk holds this scene text. The file counts as unsaved unless its document has the same
/// text.
void noteDiskText(WorkspaceState& state, SourceFile& file, std::string text);

// reload.cpp

/// Reloads one file as another writer's change: its unsaved edits are lost, and no undo step is added.
Result<> followDisk(WorkspaceState& state, const std::string& path);

// linked_workspaces.cpp

/// Replaces the file's text by one from outside, as the given revision. It adds no undo step, and undo keeps
/// the change.
Result<> receiveText(WorkspaceState& state, SourceFile& file, std::string text, Revision revision);
/// Gives linked workspaces the text and the saved state of these files.
void shareFiles(WorkspaceState& state, std::span<SourceFile* const> changed);
/// Takes the linked workspaces' edits to files that this workspace does not share with them yet.
void fetchSharedFiles(WorkspaceState& state);
void leaveGroup(WorkspaceState& state);

}  // namespace diorama
