#include "edit/changeset.hpp"

#include <algorithm>

#include "world/sync.hpp"

namespace diorama {

Changeset::~Changeset() {
  bool spliced = false;
  for (SourceFile* file : files_) {
    const std::shared_ptr<DocumentUndo> splices = file->document->takeUndo();
    if (!splices) continue;
    file->document->undo(*splices);
    (void)file->document->takeUndo();
    spliced = true;
  }
  if (spliced) syncFiles(state_.world.state(), files_);
}

Document& Changeset::change(SourceFile& file) {
  if (std::ranges::count(files_, &file) == 0) files_.push_back(&file);
  return *file.document;
}

void Changeset::dropWrites(NodeId node, FieldPath field) {
  if (node) overruled_.emplace_back(node, std::move(field));
}

void Changeset::commit(Step step, bool undoable) {
  std::vector<SourceFile*> changed;
  for (SourceFile* file : std::exchange(files_, {})) {
    std::optional<FileStep> back = logSplices(state_, *file, newRevision());
    if (!back) continue;
    step.files.push_back(std::move(*back));
    changed.push_back(file);
  }
  const bool isStep = !changed.empty() || step.outside;
  if (isStep && undoable) addStep(state_, std::move(step));

  WorldState& world = state_.world.state();
  if (!changed.empty()) syncFiles(world, changed);
  for (const auto& [node, field] : std::exchange(overruled_, {})) diorama::dropWrites(world, node, field);
  if (!isStep) return;
  shareFiles(state_, changed);
  state_.notify();
}

}  // namespace diorama
