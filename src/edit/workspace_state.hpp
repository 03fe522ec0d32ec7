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

/// Names one state of a file's text, in any workspace; 0 is the text as it was first read.
using Revision = std::uint64_t;
Revision newRevision();

/// Its SourceFile owns it, so it goes when the world forgets that file.
struct FileRecord {
  SourceFile* file = nullptr;
  Revision revision = 0;
  Revision saved = 0;
  /// The same in the linked workspaces that show each other's edits to this file.
  Revision matched = newRevision();
  TextLog log;
  /// The text on disk is the log's at this state, or else `savedText`. See diskVersionOf.
  TextLog::State savedState = 0;
  std::shared_ptr<const std::string> savedText;
  /// How many FileSteps of the history name it.
  std::size_t steps = 0;
  /// The keys that came since the last save and were not in it, and those of that save which went.
  std::set<std::string, std::less<>> freshKeys;
  std::set<std::string, std::less<>> retiredKeys;
  /// What the project's closed scenes name in this file. Null until an edit gives out a key.
  std::shared_ptr<class ClosedUsers> closedUsers;

  bool unsaved() const { return revision != saved; }
  void keyCame(std::string_view key);
  void keyWent(std::string_view key);
  void markSaved();
};

/// The version of a file that a workspace last read from the disk or wrote there.
struct DiskVersion {
  /// Nothing for a file that was never on disk, which has no text either.
  std::optional<ContentHash> digest;
  std::shared_ptr<const std::string> text;
};

/// Takes one file from one state to another.
struct FileStep {
  std::weak_ptr<FileRecord> record;
  /// Null once the step has been merged over someone else's change; the log's texts serve from then on.
  std::shared_ptr<DocumentUndo> splices;
  /// The revision of `to`.
  Revision revision = 0;
  TextLog::State from = 0;
  TextLog::State to = 0;
  /// For a reload over unsaved edits: the version that those edits started from. It comes back with them, so
  /// that a save cannot replace the newer file unasked.
  std::shared_ptr<DiskVersion> disk;
};

/// A change that reaches beyond the open documents, such as a refactoring. It is called with false to take
/// that back and with true to make it again, before the documents change. What it returns is called after
/// they and the world have.
using OutsideChange = std::function<Result<std::function<void()>>(bool forward)>;

struct Step {
  std::string label;
  std::string merge;
  /// Played from the last to the first; playing them leaves their reverse here.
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
  /// What the open transactions have done, and where in it each began.
  Step pending;
  std::vector<std::size_t> transactions;

  std::uint64_t version = 1;
  Listeners<> listeners;
  /// The linked workspaces, this one among them; null when there are none.
  std::shared_ptr<std::vector<WorkspaceState*>> group;
  Workspace::FileTest allowed;
  std::vector<RegisteredAsset> assets;
  DiskWatch disk;
  /// The process's working folder when a scene was last opened, from which its relative paths lead.
  std::string workingFolder;

  Library& library() const { return world.state().library; }
  /// Null for a scene that is closed.
  SourceFile* fileOf(SceneId scene) const;
  /// The open scene file at this path, or `not-open`.
  Result<SourceFile*> openFile(const std::string& path) const;
  FileRecord& record(SourceFile& file);
  std::vector<SourceFile*> unsavedFiles() const;
  /// This workspace, and then those linked to it.
  std::vector<WorkspaceState*> members();
  /// Whether any of the members has unsaved edits to this file.
  bool isUnsavedAnywhere(const std::string& path);

  /// Brings the world and the linked workspaces up to date with these files, and tells the listeners.
  void show(std::span<SourceFile* const> changed);
  void notify();
};

Failure closedScene();

// history.cpp

/// Logs the splices that a document has just had, and gives the file this revision. Returns the way back, or
/// nothing if there were none.
std::optional<FileStep> logSplices(WorkspaceState& state, SourceFile& file, Revision revision);
/// Adds a step that was just made, to the open transaction if there is one.
void addStep(WorkspaceState& state, Step step);
/// Undoes or redoes one step.
Result<> travel(WorkspaceState& state, bool forward);
/// Takes the steps from `first` on out of the history.
std::vector<Step> cutSteps(WorkspaceState& state, std::size_t first);
/// Drops what the history holds of files that the world has forgotten.
void pruneHistory(WorkspaceState& state);

// disk_version.cpp

DiskVersion diskVersionOf(WorkspaceState& state, const SourceFile& file);
/// Notes that the disk holds this scene text. The file is unsaved unless its document has the same.
void noteDiskText(WorkspaceState& state, SourceFile& file, std::string text);

// reload.cpp

/// Reads one file again, as someone else's change: any unsaved edits that it has go, and it is no undo step.
Result<> followDisk(WorkspaceState& state, const std::string& path);

// links.cpp

/// Takes on a text that came from outside, as the given revision. It is no undo step, and undo keeps it.
Result<> receiveText(WorkspaceState& state, SourceFile& file, std::string text, Revision revision);
/// Gives linked workspaces the text and the saved state of these files.
void shareFiles(WorkspaceState& state, std::span<SourceFile* const> changed);
/// Takes from linked workspaces their edits to the files that this one does not share with them yet.
void fetchSharedFiles(WorkspaceState& state);
void leaveGroup(WorkspaceState& state);

}  // namespace diorama
