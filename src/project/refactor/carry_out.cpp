/// Puts a refactoring on disk and into the open documents, and takes it back on undo.
#include <algorithm>

#include "edit/journal.hpp"
#include "edit/saving.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {
namespace {

/// What a workspace knew of the disk for one open file.
struct DiskKnowledge {
  std::weak_ptr<FileRecord> record;
  Revision saved = 0;
  std::optional<ContentHash> digest;
};

DiskKnowledge knowledgeOf(WorkspaceState& state, SourceFile& file) {
  const Revision saved = state.record(file).saved;
  return {file.record, saved, file.digest};
}

struct Travel {
  std::vector<FileOperation> operations;
  /// Once the operations are done.
  std::vector<DiskKnowledge> knowledge;
};

SourceFile* openDocument(WorkspaceState& state, const std::string& path) {
  SourceFile* file = state.library().find(path);
  return file != nullptr && file->document ? file : nullptr;
}

/// Whether the disk holds what this workspace, or one linked to it, last read or wrote there.
bool isKnownOnDisk(WorkspaceState& state, const std::string& path) {
  const auto knows = [&](WorkspaceState* member) {
    const SourceFile* open = openDocument(*member, path);
    return open != nullptr && checkDisk(*member, *open);
  };
  return state.group ? std::ranges::any_of(*state.group, knows) : knows(&state);
}

Failure changedSince(const std::string& path) {
  return fail("changed-on-disk", "this file has changed on disk in the meantime, so nothing was done",
              {path});
}

/// Checks that the disk is as the operations expect. An open file may hold what the workspace has saved
/// since.
Result<> fitToDisk(WorkspaceState& state, std::vector<FileOperation>& operations) {
  for (auto operation = operations.begin(); operation != operations.end(); ++operation) {
    if (!operation->movedTo.empty()) {
      if (!isOnDisk(operation->path)) return changedSince(operation->path);
      if (isOnDisk(operation->movedTo)) return changedSince(operation->movedTo);
      continue;
    }
    std::string path = operation->path;
    for (const FileOperation& earlier : std::span(operations.begin(), operation)) {
      if (!earlier.movedTo.empty()) path = pathAfterMove(path, earlier.movedTo, earlier.path).value_or(path);
    }
    std::optional<std::string> now = bytesOnDisk(path);
    if (now != operation->before && !isKnownOnDisk(state, path)) return changedSince(path);
    operation->before = std::move(now);
  }
  return {};
}

Result<> travelOnDisk(WorkspaceState& state, const std::string& root, Travel& travel) {
  std::vector<std::string> paths;
  for (const FileOperation& operation : travel.operations) paths.push_back(operation.path);
  const Result<WriteLock> lock = lockForWriting(paths);
  if (!lock) return fail(lock.error());
  Result<> done =
      fitToDisk(state, travel.operations).and_then([&] { return changeFiles(root, travel.operations); });
  if (!done) return done;
  for (const DiskKnowledge& known : travel.knowledge) {
    const std::shared_ptr<FileRecord> record = known.record.lock();
    if (!record) continue;
    record->saved = known.saved;
    record->file->digest = known.digest;
  }
  return {};
}

/// The world may remember other things under the paths that the change has filled.
void forgetFormerFiles(Workspace& workspace, std::span<const PlannedChange> plan) {
  Library& library = workspace.state().library();
  std::vector<std::string> paths;
  for (const auto& [file, sceneText] : plan) {
    if (file.movedTo.empty()) {
      if (!sceneText && isOnDisk(file.path)) paths.push_back(file.path);
      continue;
    }
    paths.push_back(file.movedTo);
    std::ranges::move(library.assets().files().list(file.movedTo), std::back_inserter(paths));
  }
  for (const std::string& path : paths) {
    library.forgetAsset(path);
    if (library.find(path) != nullptr || library.find(path, true) != nullptr) (void)workspace.reload(path);
  }
}

}  // namespace

Result<> carryOut(Workspace& workspace, const std::string& root, std::span<const PlannedChange> plan,
                  std::string label) {
  if (workspace.inTransaction())
    return fail("bad-edit", "a refactoring writes files, so it cannot be part of a transaction");
  WorkspaceState& state = workspace.state();
  auto forward = std::make_shared<Travel>();
  auto backward = std::make_shared<Travel>();
  std::vector<std::pair<SourceFile*, const PlannedChange*>> open;
  for (const PlannedChange& change : plan) {
    forward->operations.push_back(
        {change.file.path, change.file.movedTo, change.file.before, change.file.after});
    SourceFile* file =
        change.file.after && change.file.before ? openDocument(state, change.file.path) : nullptr;
    if (file == nullptr) continue;
    if (Result<> same = checkDisk(state, *file); !same) return same;
    open.emplace_back(file, &change);
    backward->knowledge.push_back(knowledgeOf(state, *file));
  }
  if (Result<> done = travelOnDisk(state, root, *forward); !done) return done;
  for (std::size_t i = forward->operations.size(); i-- > 0;)
    backward->operations.push_back(forward->operations[i].reversed());
  forgetFormerFiles(workspace, plan);

  Changeset changes(state);
  for (const auto& [file, change] : open) {
    if (change->sceneText) (void)changes.change(*file).assign(*change->sceneText);
  }
  const OutsideChange onDisk = [&state, root, forward, backward](bool again) {
    return travelOnDisk(state, root, again ? *forward : *backward);
  };
  changes.commit({std::move(label), {}, {}, onDisk});
  for (const auto& [file, change] : open) {
    noteSaved(state, {file, *change->file.after});
    forward->knowledge.push_back(knowledgeOf(state, *file));
    shareFiles(state, {&file, 1});
  }
  state.notify();
  return {};
}

}  // namespace diorama
