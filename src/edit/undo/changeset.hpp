/// Splices to any number of open documents, which become one undo step or are all taken back.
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
  /// Takes back whatever was not committed.
  ~Changeset();

  WorkspaceState& workspace() const { return state_; }
  /// The document, to splice, with all the changes that were waiting in it. The world and the templates do
  /// not follow until `commit`.
  Document& change(SourceFile& file);
  /// The same for a change to the fields of one node. The changes to other nodes go on waiting.
  Document& changeNode(SourceFile& file, DefId def);

  /// The changes to a file's overrides that are checked but not spliced yet. See TargetText.
  struct Waiting {
    explicit Waiting(Document& document) : batch(document) {}

    FieldBatch batch;
    /// Where the overrides of each changed part stand, by its instance and its index.
    std::map<std::pair<DefId, PartIndex>, std::vector<FieldPath>> holders;
  };
  Waiting& waiting(SourceFile& file);
  /// Splices all the changes that are waiting.
  void flush();

  /// At the commit, the run-time writes to this field give way to the files.
  void dropWrites(NodeId node, FieldPath field);

  /// `step` gives the label and the rest; its `files` are filled in. It adds no step if nothing changed.
  /// Without `undoable` the change stays out of the history, as if another program had made it.
  void commit(Step step, bool undoable = true);

 private:
  WorkspaceState& state_;
  /// In the order of their first change.
  std::vector<SourceFile*> files_;
  std::map<SourceFile*, Waiting> waiting_;
  std::vector<std::pair<NodeId, FieldPath>> overruled_;
};

}  // namespace diorama
