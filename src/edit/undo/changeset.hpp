/// Collects splices to any number of open documents, which either become one undo step or are all rolled
/// back.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "document/splice/field_batch.hpp"
#include "edit/workspace_state.hpp"

namespace diorama {

class Changeset {
 public:
  explicit Changeset(WorkspaceState& state) : state_(state) {}
  Changeset(const Changeset&) = delete;
  Changeset& operator=(const Changeset&) = delete;
  /// Rolls back whatever was not committed.
  ~Changeset();

  WorkspaceState& workspace() const { return state_; }
  /// Returns the file's document for splicing, after applying the changes that were waiting for it. The world
  /// and the templates are not updated until `commit`.
  Document& change(SourceFile& file);
  /// Like `change`, for an edit to one node's fields. Changes to other nodes keep waiting.
  Document& changeNode(SourceFile& file, DefId def);

  /// The changes to a file's overrides that are checked but not spliced yet. See TargetText.
  struct Waiting {
    explicit Waiting(Document& document) : batch(document) {}

    FieldBatch batch;
    /// The paths of each changed part's overrides, by its instance and its index.
    std::map<std::pair<DefId, PartIndex>, std::vector<FieldPath>> holders;
  };
  Waiting& waiting(SourceFile& file);
  /// Those that were given out for changing since the last commit.
  std::span<SourceFile* const> files() const { return files_; }
  /// Splices all the changes that are waiting.
  void flush();

  /// Drops the run-time writes to this field at the commit, so that the files' value shows.
  void dropWrites(NodeId node, FieldPath field);

  /// Adds the changes to the history as `step`, whose `files` it fills in; if nothing changed it adds no
  /// step. Without `undoable` the change stays out of the history, as if another program had made it.
  void commit(Step step, bool undoable = true);

 private:
  WorkspaceState& state_;
  /// The changed files, in the order of their first change.
  std::vector<SourceFile*> files_;
  std::map<SourceFile*, Waiting> waiting_;
  std::vector<std::pair<NodeId, FieldPath>> overruled_;
};

}  // namespace diorama
