#include "edit/undo/changeset.hpp"

#include <stdexcept>

#include "world/sync.hpp"

namespace diorama {
namespace {

/// Each waiting change was checked when it was made, so a failure to splice them is a bug in Diorama.
void mustSplice(const Result<>& result) {
  if (!result) throw std::logic_error(result.error().first().text());
}

}  // namespace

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

Changeset::Waiting& Changeset::waiting(SourceFile& file) {
  const auto [entry, isNew] = waiting_.try_emplace(&file, *file.document);
  if (isNew) files_.push_back(&file);
  return entry->second;
}

Document& Changeset::change(SourceFile& file) {
  Waiting& changes = waiting(file);
  mustSplice(changes.batch.finish());
  changes.holders.clear();
  return *file.document;
}

Document& Changeset::changeNode(SourceFile& file, DefId def) {
  Waiting& changes = waiting(file);
  mustSplice(changes.batch.finish(def));
  changes.holders.erase(changes.holders.lower_bound({def, 0}), changes.holders.lower_bound({def + 1, 0}));
  return *file.document;
}

void Changeset::flush() {
  for (SourceFile* file : files_) change(*file);
}

void Changeset::dropWrites(NodeId node, FieldPath field) {
  if (node) overruled_.emplace_back(node, std::move(field));
}

void Changeset::commit(Step step, bool undoable) {
  flush();
  waiting_.clear();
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
  diorama::dropWrites(world, std::exchange(overruled_, {}));
  if (!isStep) return;
  shareFiles(state_, changed);
  state_.notify();
}

}  // namespace diorama
