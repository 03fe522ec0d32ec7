#include "edit/save/saving.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/content_pool.hpp"
#include "assets/project/moved_files.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/text.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/fold.hpp"

namespace diorama {
namespace {

Result<> writeAll(WorkspaceState& state, std::span<const PendingSave> saves, Durability durability) {
  if (saves.empty()) return {};
  if (saves.size() == 1) return writeFileAtomically(saves[0].file->path, saves[0].bytes, durability);
  std::vector<FileOperation> operations;
  for (const PendingSave& save : saves) {
    operations.push_back({save.file->path, "", bytesOnDisk(save.file->path), save.bytes});
  }
  return changeFiles(state.library().assets().projectRoot(saves.back().file->path), operations);
}

Result<WriteLock> lockFiles(std::span<SourceFile* const> files, const std::string& another) {
  std::vector<std::string> paths{another};
  for (const SourceFile* file : files) paths.push_back(file->path);
  return lockForWriting(paths);
}

/// The unsaved files, but for those that only other scenes than these use.
std::vector<SourceFile*> unsavedOf(WorkspaceState& state, std::span<SourceFile* const> own) {
  std::vector<SourceFile*> files = state.unsavedFiles();
  std::vector<SourceFile*> others;
  for (const SceneId scene : state.world.scenes()) {
    if (std::ranges::count(own, state.fileOf(scene)) == 0) others.push_back(state.fileOf(scene));
  }
  if (others.empty()) return files;
  const std::vector<SourceFile*> ours = state.library().reachable(own);
  const std::vector<SourceFile*> theirs = state.library().reachable(others);
  std::erase_if(files, [&](SourceFile* file) {
    return std::ranges::count(theirs, file) > 0 && std::ranges::count(ours, file) == 0;
  });
  return files;
}

/// Writes a scene's own file, with its run-time changes, and `others`.
Result<> saveScene(WorkspaceState& state, SceneId scene, std::vector<SourceFile*> others,
                   const SaveOptions& options) {
  SourceFile& own = *state.fileOf(scene);
  std::optional<Result<WriteLock>> lock = lockFiles(others, own.path);
  if (!*lock) return fail(lock->error());
  Changeset changes(state);
  const Editing editing{changes, {state.library(), own}, scene};
  Fold fold(editing);
  const std::uint64_t version = own.document->version();
  if (Result<> folded = options.runTimeChanges ? fold.splice() : Result<>{}; !folded) return folded;

  // Prefabs go first, so that a scene on disk never speaks of a part that its prefab has yet to gain.
  const bool unsaved = std::erase(others, &own) > 0 || own.document->version() != version;
  const bool vanished = own.form != SceneForm::Pack && own.form != SceneForm::Model && !isOnDisk(own.path);
  if (unsaved || vanished || (options.overwrite && !checkDisk(state, own))) others.push_back(&own);
  std::vector<PendingSave> saves;
  for (SourceFile* file : others) {
    Result<PendingSave> save = prepareSave(state, *file, options.overwrite);
    if (!save) return fail(save.error());
    saves.push_back(std::move(*save));
  }
  if (Result<> written = writeAll(state, saves, options.sync ? Durability::Sync : Durability::NoSync);
      !written)
    return written;

  fold.commit();
  for (const PendingSave& save : saves) noteSaved(state, save);
  lock.reset();
  state.mayMerge = false;
  shareFiles(state, others);
  state.notify();
  return {};
}

/// Whether the scene's text and its history would mean the same under another name. A refactoring's step
/// names the old file, and so does another scene that uses this one.
bool canRename(const WorkspaceState& state, const SourceFile& file, const std::string& path) {
  const auto reachesOutside = [](const Step& step) { return static_cast<bool>(step.outside); };
  return file.form == SceneForm::Text && file.users.empty() && state.library().find(path) == nullptr &&
         folderOf(absolutePath(path)) == folderOf(absolutePath(file.path)) &&
         std::ranges::none_of(state.steps, reachesOutside);
}

}  // namespace

std::string movedPlaceOf(WorkspaceState& state, const SourceFile& file) {
  if (!file.digest || isOnDisk(file.path)) return {};
  std::string place = state.library().assets().moves().locate(file.path);
  return place == file.path ? std::string() : place;
}

Result<> checkDisk(WorkspaceState& state, const SourceFile& file) {
  if (!isOnDisk(file.path)) {
    if (file.digest && !isAbsolute(file.path) && absolutePath(".") != state.workingFolder) {
      return fail("write-failed",
                  fmt::format("this path leads from {}, which is no longer the working folder; go back there "
                              "to save, or open scenes by absolute paths",
                              quote(state.workingFolder)),
                  {file.path});
    }
    const std::string moved = movedPlaceOf(state, file);
    if (moved.empty()) return {};
    return fail("changed-on-disk",
                fmt::format("this file was moved to {} after it was read; open it there, or save it under "
                            "another name",
                            quote(moved)),
                {file.path});
  }
  const Result<std::string> now = file.form == SceneForm::Text
                                      ? readFile(file.path)
                                      : state.library().assets().scene(file.path).map(&SceneFile::bytes);
  if (now && hashOf(*now) == file.digest) return {};
  return fail("changed-on-disk",
              file.digest
                  ? "this file changed on disk after it was read; reload it, or save over it on purpose"
                  : "there is a file here already; open it, or save over it on purpose",
              {file.path});
}

Result<PendingSave> prepareSave(WorkspaceState& state, SourceFile& file, bool overwrite) {
  const bool inPack = file.form == SceneForm::Pack || !packRootOf(file.document->path()).empty();
  if (inPack || file.form == SceneForm::Model) {
    return fail(
        "read-only",
        fmt::format("{} is not changed in place; save it as a scene (`diorama save -o`) and edit that",
                    inPack ? "a pack" : "a glTF file"),
        {file.path});
  }
  if (Result<> same = overwrite ? Result<>{} : checkDisk(state, file); !same) return fail(same.error());
  if (file.form == SceneForm::Text) return PendingSave{&file, file.document->bytes()};
  return state.library()
      .assets()
      .keyed(file.document->bytes(), file.path, file.path, true)
      .map([&](std::string&& bytes) { return PendingSave{&file, std::move(bytes)}; });
}

void noteSaved(WorkspaceState& state, const PendingSave& saved) {
  SourceFile& file = *saved.file;
  state.record(file).markSaved();
  if (file.form == SceneForm::Text) {
    file.digest = hashOf(saved.bytes);
  } else if (Result<SceneFile> read = state.library().assets().scene(file.path)) {
    file.digest = hashOf(read->bytes);
    file.record->savedText = std::make_shared<const std::string>(std::move(read->bytes));
  }
}

Result<> Scene::save(const SaveOptions& options) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  const std::array own{state.fileOf(id_)};
  return saveScene(state, id_, unsavedOf(state, own), options);
}

Result<> Workspace::save(const SaveOptions& options) {
  for (const SceneId id : world().scenes()) {
    if (Result<> saved = scene(id).save(options); !saved) return saved;
  }
  return {};
}

Result<Scene> Scene::saveAs(const std::string& path) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  SourceFile* own = state.fileOf(id_);
  // A new scene replaces what is at its path, as at any other. One that was read keeps others' changes.
  if (state.library().find(path) == own) return save({.overwrite = !own->digest}).map([&] { return *this; });

  // The new scene will use the same prefabs, whose edits would go when this one closes.
  std::vector<SourceFile*> prefabs = unsavedOf(state, {&own, 1});
  std::erase(prefabs, own);
  const Result<WriteLock> lock = lockFiles(prefabs, path);
  if (!lock) return fail(lock.error());
  std::vector<PendingSave> saves;
  for (SourceFile* file : prefabs) {
    Result<PendingSave> save = prepareSave(state, *file);
    if (!save) return fail(save.error());
    saves.push_back(std::move(*save));
  }
  Result<> written = saveTo(path).and_then([&] { return writeAll(state, saves, Durability::Sync); });
  if (!written) return fail(written.error());
  for (const PendingSave& save : saves) {
    noteSaved(state, save);
    shareFiles(state, {&save.file, 1});
  }
  if (canRename(state, *own, path)) {
    state.library().rename(*own, path);
    noteDiskText(state, *own, bytesOnDisk(path).value_or(""));
    return save().map([&] { return *this; });
  }
  workspace_->close(*this);
  if (state.library().find(path) != nullptr) written = workspace_->reload(path);
  return written.and_then([&] { return workspace_->open(path); });
}

}  // namespace diorama
