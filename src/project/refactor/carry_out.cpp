/// Puts a refactoring on disk and into the open documents, and takes it back on undo.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/merge.hpp>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/saving.hpp"
#include "edit/undo/replay.hpp"
#include "project/refactor/later_uses.hpp"
#include "project/refactor/project_draft.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

using Operations = std::vector<FileOperation>;

/// The first of the linked workspaces that has a scene file open, beginning with `state`.
struct OpenDocument {
  WorkspaceState* state = nullptr;
  SourceFile* file = nullptr;

  explicit operator bool() const { return file != nullptr; }
};

OpenDocument openDocument(WorkspaceState& state, const std::string& path) {
  for (WorkspaceState* member : state.members()) {
    SourceFile* file = member->library().find(path);
    if (file != nullptr && file->document) return {member, file};
  }
  return {};
}

Failure changedSince(const std::string& path) {
  return fail("changed-on-disk", "this file has changed on disk in the meantime, so nothing was done",
              {path});
}

Result<WriteLock> lockOperations(const Operations& operations) {
  std::vector<std::string> paths;
  for (const FileOperation& operation : operations) paths.push_back(operation.path);
  return lockForWriting(paths);
}

/// Calls `fit` for each operation that writes, with its file's path from before the moves, and checks that
/// the moves can be made.
Result<> fitToDisk(Operations& operations,
                   const std::function<Result<>(FileOperation&, const std::string&)>& fit) {
  std::vector<const FileOperation*> moves;
  for (FileOperation& operation : operations) {
    if (!operation.movedTo.empty()) {
      if (!isOnDisk(operation.path)) return changedSince(operation.path);
      if (isOnDisk(operation.movedTo)) return changedSince(operation.movedTo);
      moves.push_back(&operation);
      continue;
    }
    std::string path = operation.path;
    for (const FileOperation* move : moves)
      path = pathAfterMove(path, move->movedTo, move->path).value_or(path);
    if (Result<> fits = fit(operation, path); !fits) return fits;
  }
  return {};
}

/// The world may remember other things under the paths that the operations have filled.
void forgetFormerFiles(WorkspaceState& state, const Operations& operations,
                       const std::set<std::string>& scenes) {
  Library& library = state.library();
  std::vector<std::string> paths;
  for (const FileOperation& operation : operations) {
    if (operation.movedTo.empty()) {
      if (!scenes.contains(operation.path) && isOnDisk(operation.path)) paths.push_back(operation.path);
      continue;
    }
    paths.push_back(operation.movedTo);
    std::ranges::move(library.assets().files().list(operation.movedTo), std::back_inserter(paths));
  }
  for (const std::string& path : paths) {
    library.forgetAsset(path);
    const bool known = library.find(path) != nullptr || library.find(path, true) != nullptr;
    if (known && !state.isUnsavedAnywhere(path)) (void)followDisk(state, path);
  }
}

/// A refactoring that was carried out, as an undo step.
class RefactoringUndoStep {
 public:
  RefactoringUndoStep(Workspace& workspace, std::string root, std::span<const PlannedChange> plan)
      : workspace_(workspace), state_(workspace.state()), root_(std::move(root)) {
    for (const auto& [file, sceneText] : plan) {
      operations_.push_back({file.path, file.movedTo, file.before, file.after});
      moves_ = moves_ || !file.movedTo.empty();
      if (!sceneText) continue;
      scenes_.insert(file.path);
      SourceFile* open = state_.library().find(file.path);
      if (open == nullptr || !open->document) continue;
      state_.record(*open);
      inStep_[file.path] = open->record;
    }
  }

  /// The first time. The plan was made from the open documents, so it holds their unsaved edits.
  Result<> begin() {
    Operations operations = operations_;
    const auto fit = [&](FileOperation& operation, const std::string& path) -> Result<> {
      std::optional<std::string> now = bytesOnDisk(path);
      const OpenDocument open = openDocument(state_, path);
      if (open && (open.state == &state_ || now != operation.before)) {
        if (Result<> same = checkDisk(*open.state, *open.file); !same) return same;
      }
      if (!open && now != operation.before) return changedSince(path);
      operation.before = std::move(now);
      return {};
    };
    return lockOperations(operations).and_then([&](const WriteLock& /*lock*/) {
      return fitToDisk(operations, fit).and_then([&] { return write(operations); });
    });
  }

  /// Changes the disk for an undo or a redo, and returns what is left to do once the documents have changed.
  Result<std::function<void()>> travel(bool forward) {
    Operations operations = operations_;
    if (!forward) {
      std::ranges::reverse(operations);
      for (FileOperation& operation : operations) operation = operation.reversed();
    }
    const Result<WriteLock> lock = lockOperations(operations);
    if (!lock) return fail(lock.error());

    // Writing the scenes would roll a later save back. If all are open, they are changed in memory alone.
    const bool inMemory = std::ranges::all_of(operations,
                                              [&](const FileOperation& each) {
                                                return isNewPrefab(each) || inStep(each.path) != nullptr;
                                              }) &&
                          std::ranges::any_of(operations, [&](const FileOperation& each) {
                            return !isNewPrefab(each) && bytesOnDisk(each.path) != each.before;
                          });
    const auto prefabStays = [&](const FileOperation& operation) {
      if (!isNewPrefab(operation)) return false;
      return forward ? prefabKept_ && isOnDisk(operation.path) : inMemory || hasLaterWork(operation);
    };
    const bool kept = std::erase_if(operations, prefabStays) > 0;
    if (Result<> safe = checkLaterUses(workspace_, root_, operations, written_); !safe)
      return fail(safe.error());
    if (inMemory) std::erase_if(operations, [&](const FileOperation& each) { return !isNewPrefab(each); });

    const auto fit = [&](FileOperation& operation, const std::string& path) {
      return keepLaterWork(operation, path);
    };
    Result<> done = checkMovedFilesAreAtRest(operations)
                        .and_then([&] { return fitToDisk(operations, fit); })
                        .and_then([&] { return write(operations); });
    if (!done) return fail(done.error());
    prefabKept_ = kept;
    return [this, inMemory, lock] {
      if (!inMemory) updateOpenScenes(false);
    };
  }

  /// Tells the open documents of the scenes that were written. Those of the undo step have changed already.
  void updateOpenScenes(bool diskHasTheirEdits) {
    for (const std::string& path : scenes_) {
      if (SourceFile* file = inStep(path)) {
        Result<SceneFile> read = state_.library().assets().scene(file->path);
        if (read) noteDiskText(state_, *file, std::move(read->bytes));
        shareFiles(state_, {&file, 1});
      } else if (const OpenDocument open = openDocument(state_, path)) {
        if (diskHasTheirEdits || !state_.isUnsavedAnywhere(path)) {
          (void)followDisk(*open.state, path);
        } else {
          (void)mergeWithDisk(*open.state->workspace, path);
        }
      }
    }
  }

 private:
  SourceFile* inStep(const std::string& path) const {
    const auto found = inStep_.find(path);
    const std::shared_ptr<FileRecord> record = found != inStep_.end() ? found->second.lock() : nullptr;
    return record ? record->file : nullptr;
  }

  /// Whether it makes or deletes the prefab of an `extract`. A move makes only the project's own files.
  bool isNewPrefab(const FileOperation& operation) const {
    return !moves_ && operation.before.has_value() != operation.after.has_value();
  }

  /// Whether someone has changed, opened or used the new prefab that this operation would delete.
  bool hasLaterWork(const FileOperation& deletion) const {
    const std::string& path = deletion.path;
    if (bytesOnDisk(path) != deletion.before || state_.isUnsavedAnywhere(path) || isOpenAsScene(path))
      return true;
    const Result<Uses> uses = findUses(workspace_, path);
    return !uses || uses->list.size() > 1 || !uses->unread.empty();
  }

  /// Whether the file, or any file in the folder, is open as a scene.
  bool isOpenAsScene(const std::string& path) const {
    return std::ranges::any_of(state_.members(), [&](const WorkspaceState* member) {
      return std::ranges::any_of(member->world.scenes(), [&](SceneId scene) {
        return pathAfterMove(member->world.path(scene), path, "").has_value();
      });
    });
  }

  /// An open scene or unsaved edits would stay behind at the path that a file leaves.
  Result<> checkMovedFilesAreAtRest(const Operations& operations) const {
    for (const FileOperation& move : operations) {
      if (move.movedTo.empty()) continue;
      if (isOpenAsScene(move.path))
        return fail("later-work", "this is open as a scene; close it before it moves", {move.path});
      for (const WorkspaceState* member : state_.members()) {
        for (const SourceFile* file : member->unsavedFiles()) {
          if (pathAfterMove(file->path, move.path, ""))
            return fail("later-work", "this has unsaved edits; save it before it moves", {file->path});
        }
      }
    }
    return {};
  }

  /// Makes an operation change only what the refactoring did, in a file that has been written since.
  Result<> keepLaterWork(FileOperation& operation, const std::string& path) const {
    std::optional<std::string> now = bytesOnDisk(path);
    if (now == operation.before) return {};
    if (!now || !operation.before || !operation.after) return changedSince(path);
    if (const SourceFile* open = inStep(path); open != nullptr && !checkDisk(state_, *open))
      return changedSince(path);
    // The later uses were looked for in the unsaved text, and the disk's may hold others.
    if (moves_ && state_.isUnsavedAnywhere(path))
      return fail("later-work", "this file was saved after the move, and has changed again; save it first",
                  {path});
    Result<std::string> merged = replayOnLaterText(path, *operation.before, *operation.after, *now);
    if (!merged) return changedSince(path);
    operation.before = std::move(now);
    operation.after = std::move(*merged);
    return {};
  }

  Result<> write(const Operations& operations) {
    if (Result<> done = changeFiles(root_, operations); !done) return done;
    // The edits to a scene that moved went with it.
    for (const FileOperation& operation : operations) {
      const OpenDocument open = operation.after && !isOnDisk(operation.path)
                                    ? openDocument(state_, operation.path)
                                    : OpenDocument{};
      if (!open) continue;
      open.state->record(*open.file).markSaved();
      shareFiles(*open.state, {&open.file, 1});
    }
    for (WorkspaceState* member : state_.members()) forgetFormerFiles(*member, operations, scenes_);
    return {};
  }

  Workspace& workspace_;
  WorkspaceState& state_;
  std::string root_;
  /// As the refactoring planned them: `before` is the text with the unsaved edits that it had.
  Operations operations_;
  bool moves_ = false;
  /// The scenes that change and stay where they are, and those of them that are open in this workspace.
  std::set<std::string> scenes_;
  std::map<std::string, std::weak_ptr<FileRecord>> inStep_;
  std::chrono::system_clock::time_point written_ = std::chrono::system_clock::now();
  /// Whether the last undo left the new prefab on disk.
  bool prefabKept_ = false;
};

/// A node that code has written to, spawned, reparented or removed since the last save.
struct UnsavedNode {
  SceneId scene;
  std::string address;
  NodeId node;
  /// Set instead of `node` for a node of the file that code removed.
  DefId dropped = kNoDef;
};

std::vector<UnsavedNode> unsavedNodes(World& world) {
  WorldState& live = world.state();
  std::vector<UnsavedNode> nodes;
  for (const SceneId scene : world.scenes()) {
    const auto add = [&](NodeId node) {
      // A removed part has no address, so its instance stands for it.
      nodes.push_back({scene, world.address(world.alive(node) ? node : node.instance()), node, kNoDef});
    };
    for (const SlotIndex slot : writtenSlots(live, scene)) {
      const SlotOrigin from = originOf(live, slot);
      const bool placed = from.origin == Origin::Spawned || from.reparented;
      if (placed) add(live.id({slot}));
      for (const NodeWrites& writes : writesOf(live, slot)) {
        if (!placed || writes.node.part != 0) add(writes.node);
      }
    }
    for (const DefId def : droppedNodes(live, scene))
      nodes.push_back({scene, std::string((*live.fileOf(scene)->document)[def].key), {}, def});
  }
  return nodes;
}

/// A node that a refactoring makes anew starts from its files. This warns of those among `before`.
Diagnostics warnOfRemadeNodes(World& world, std::vector<UnsavedNode> before) {
  WorldState& live = world.state();
  std::erase_if(before, [&](const UnsavedNode& each) {
    if (live.fileOf(each.scene) == nullptr) return true;
    if (each.dropped != kNoDef) return droppedNodes(live, each.scene).contains(each.dropped);
    return live.find(each.node.instance()) && live.partIndex(each.node.slot, each.node.part) != kNoPart;
  });
  if (before.empty()) return {};
  return {
      {Severity::Warning,
       "run-time-changes",
       {world.path(before[0].scene)},
       fmt::format("{}{} lost the changes that code had made since the last save, because the refactoring "
                   "made nodes anew; save before a refactoring to keep such changes",
                   quote(before[0].address),
                   before.size() > 1 ? fmt::format(" and {} more", before.size() - 1) : "")}};
}

}  // namespace

Result<Diagnostics> carryOut(Workspace& workspace, const std::string& root,
                             std::span<const PlannedChange> plan, std::string label) {
  if (workspace.inTransaction())
    return fail("bad-edit", "a refactoring writes files, so it cannot be part of a transaction");
  WorkspaceState& state = workspace.state();
  const auto step = std::make_shared<RefactoringUndoStep>(workspace, root, plan);
  std::vector<UnsavedNode> unsaved = unsavedNodes(state.world);
  if (Result<> done = step->begin(); !done) return fail(done.error());

  Changeset changes(state);
  for (const auto& [file, sceneText] : plan) {
    SourceFile* open = sceneText ? state.library().find(file.path) : nullptr;
    if (open != nullptr && open->document) (void)changes.change(*open).assign(*sceneText);
  }
  changes.commit({std::move(label), {}, {}, [step](bool forward) { return step->travel(forward); }});
  step->updateOpenScenes(true);
  state.notify();
  return warnOfRemadeNodes(state.world, std::move(unsaved));
}

}  // namespace diorama
