/// Splices to any number of open documents, which become one undo step or are all taken back.
#pragma once

#include <utility>
#include <vector>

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
  /// The document, to splice. The world and the templates do not follow until `commit`.
  Document& change(SourceFile& file);
  const std::vector<SourceFile*>& files() const { return files_; }
  /// At the commit, the run-time writes to this field give way to the files.
  void dropWrites(NodeId node, FieldPath field);

  /// `step` gives the label and the rest; its `files` are filled in. It adds no step if nothing changed.
  /// Without `undoable` the change stays out of the history, as if another program had made it.
  void commit(Step step, bool undoable = true);

 private:
  WorkspaceState& state_;
  std::vector<SourceFile*> files_;
  std::vector<std::pair<NodeId, FieldPath>> overruled_;
};

}  // namespace diorama
