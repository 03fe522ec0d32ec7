/// What a Workspace knows: the state of each file that was edited, and the history.
#pragma once

#include <diorama/scene.hpp>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/listeners.hpp"
#include "edit/disk_stamp.hpp"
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

/// Takes one file to another revision.
struct FileStep {
  std::weak_ptr<FileRecord> record;
  std::shared_ptr<DocumentUndo> splices;
  Revision revision = 0;
};

/// A change that reaches beyond the open documents, such as a refactoring. It is called with false to
/// take that back and with true to make it again, after the documents have changed and before the world has.
using OutsideChange = std::function<Result<>(bool forward)>;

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
  explicit WorkspaceState(World& owner) : world(owner) {}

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

  Library& library() const { return world.state().library; }
  /// Null for a scene that is closed.
  SourceFile* fileOf(SceneId scene) const;
  /// The open scene file at this path, or `not-open`.
  Result<SourceFile*> openFile(const std::string& path) const;
  FileRecord& record(SourceFile& file);
  std::vector<SourceFile*> unsavedFiles() const;

  /// Brings the world and the linked workspaces up to date with these files, and tells the listeners.
  void show(std::span<SourceFile* const> changed);
  void notify();
};

Failure closedScene();

// history.cpp

/// Adds a step that was just made, to the open transaction if there is one.
void addStep(WorkspaceState& state, Step step);
/// Undoes or redoes one step.
Result<> travel(WorkspaceState& state, bool forward);
/// Takes the steps from `first` on out of the history.
std::vector<Step> cutSteps(WorkspaceState& state, std::size_t first);
/// Drops what the history holds of files that the world has forgotten.
void pruneHistory(WorkspaceState& state);

// links.cpp

/// Takes on a text that came from outside, as the given revision. It is an undo step if the history
/// reaches the file, or if `keepOld` asks for one.
Result<> receiveText(WorkspaceState& state, SourceFile& file, std::string text, Revision revision, Step step,
                     bool keepOld = false);
/// Gives linked workspaces the text and the saved state of these files.
void shareFiles(WorkspaceState& state, std::span<SourceFile* const> changed);
/// Takes from linked workspaces their edits to the files that this one has only just read.
void fetchSharedFiles(WorkspaceState& state);
void leaveGroup(WorkspaceState& state);

}  // namespace diorama
