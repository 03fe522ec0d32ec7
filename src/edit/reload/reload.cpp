/// Takes on the files that changed on disk.
#include <fmt/core.h>

#include <algorithm>

#include "assets/content_pool.hpp"
#include "assets/gltf/gltf.hpp"
#include "assets/image/image_codecs.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"
#include "edit/reload/reload_moved.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/saving.hpp"
#include "edit/workspace_state.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

Result<> rereadFile(WorkspaceState& state, SourceFile& file) {
  if (Result<> read = state.library().reread(file); !read) return read;
  const std::array changed{&file};
  state.show(changed);
  return {};
}

/// Replaces unsaved edits by the disk's text, as a step whose undo brings them back.
Result<> discardEdits(WorkspaceState& state, SourceFile& file, std::string text) {
  auto disk = std::make_shared<DiskVersion>(diskVersionOf(state, file));
  if (Result<> assigned = file.document->assign(std::move(text)); !assigned) return assigned;
  if (std::optional<FileStep> back = logSplices(state, file, newRevision())) {
    back->disk = std::move(disk);
    addStep(state, {"Reload " + std::string(fileNameOf(file.path)), {}, {std::move(*back)}});
  }
  const std::array changed{&file};
  syncFiles(state.world.state(), changed);
  return {};
}

Result<> takeDiskText(WorkspaceState& state, SourceFile& file, SceneFile read, bool asStep = false) {
  const ContentHash digest = hashOf(read.bytes);
  FileRecord& record = state.record(file);
  if (read.bytes != file.document->bytes()) {
    Result<> taken = asStep && record.unsaved()
                         ? discardEdits(state, file, std::move(read.bytes))
                         : receiveText(state, file, std::move(read.bytes), newRevision());
    if (!taken) return taken;
  }
  record.markSaved();
  file.digest = digest;
  file.form = read.form;
  const std::array changed{&file};
  shareFiles(state, changed);
  state.notify();
  return {};
}

/// A moved file cannot be read again or saved, so its edits would hold up every later save. It goes back to
/// the text that was last read, and the scenes that use it then take it from its new place.
Result<> discardEditsOfMoved(WorkspaceState& state, SourceFile& file, std::string lastRead) {
  const std::string path = file.path;
  return takeDiskText(state, file, {std::move(lastRead), path, file.form}, true).map([&] {
    for (WorkspaceState* member : state.members()) reloadMovedFile(*member, path);
  });
}

Result<> reloadScene(WorkspaceState& state, SourceFile& file, bool asStep) {
  if (!file.document) return rereadFile(state, file);
  if (asStep && state.record(file).unsaved() && !movedPlaceOf(state, file).empty()) {
    if (const auto lastRead = diskVersionOf(state, file).text)
      return discardEditsOfMoved(state, file, *lastRead);
  }
  return state.library().assets().scene(file.path).and_then(
      [&](SceneFile&& read) { return takeDiskText(state, file, std::move(read), asStep); });
}

/// Reads an image, a buffer or a material file on the side, so that a broken one replaces nothing.
Result<> checkAsset(WorldState& world, const std::string& path) {
  const Assets& assets = world.library.assets();
  const Result<std::string> bytes = assets.files().read(path);
  if (!bytes) return fail(bytes.error());
  const auto nothing = [](const auto& /*value*/) {};
  if (const std::optional<int> version = world.library.materialVersion(path)) {
    return parseJsonFile(*bytes, path)
        .and_then([&](const Value& keys) {
          return parseOverride(Value::Object{{"material", keys}}, path, *version);
        })
        .map(nothing);
  }
  const auto readModel = [&](const std::string& model) {
    ContentPool pool(assets.memoryBudget());
    std::vector<std::string> used;
    return readGltf(model, assets.followedFiles(), pool, used);
  };
  const bool lendsClips = world.library.lenders().files().contains(path);
  if (lendsClips && isModelName(path)) return readModel(path).map(nothing);
  Result<> image = decodeImage(*bytes, assets.memoryBudget()).map(nothing);
  if (image) return image;
  // It may be no image, but a buffer.
  const auto located = [&](const std::string& named) { return assets.locate(named); };
  for (const SourceFile* user : filesInUse(world)) {
    if (!user->model || std::ranges::count(user->model->files, path, located) == 0) continue;
    const Result<Model> model = readModel(user->path);
    if (!model) return fail(model.error());
    return hasErrors(model->diagnostics) && !hasErrors(user->model->diagnostics) ? image : Result<>{};
  }
  return lendsClips ? Result<>{} : image;
}

/// Reloads a model, an image, a buffer or a material file.
Result<> reloadAsset(WorkspaceState& state, const std::string& path) {
  if (SourceFile* model = state.library().find(path, true)) return rereadFile(state, *model);
  if (Result<> sound = checkAsset(state.world.state(), path); !sound) return sound;
  syncAssetByAllPaths(state, path);
  state.notify();
  return {};
}

/// All that is in use of a pack which has just been read again, but for its main scene.
void reloadInside(WorkspaceState& state, std::string_view pack, const SourceFile& main) {
  for (const std::string& path : state.world.files()) {
    if (packRootOf(path) != pack) continue;
    SourceFile* scene = state.library().find(path);
    if (scene == nullptr) {
      (void)reloadAsset(state, path);
    } else if (scene != &main) {
      (void)reloadScene(state, *scene, true);
    }
  }
}

/// Whether anything was reloaded.
Result<bool> refreshFile(WorkspaceState& state, const std::string& path,
                         std::vector<std::string>& conflicts) {
  if (reloadMovedFile(state, path)) return true;
  const auto reloaded = [] { return true; };
  SourceFile* file = state.library().find(path);
  if (file == nullptr || (file->document && file->form == SceneForm::Model)) {
    return reloadAsset(state, path).map(reloaded);
  }
  if (!file->document) {
    // Its first failure is among the world's diagnostics, and needs no second telling.
    const Diagnostics before = file->failure ? file->failure->diagnostics : Diagnostics{};
    const Result<> read = rereadFile(state, *file);
    return !read && read.error().diagnostics == before ? false : read.map(reloaded);
  }
  Result<SceneFile> read = state.library().assets().scene(path);
  if (const std::string place = read ? std::string() : movedPlaceOf(state, *file); !place.empty())
    return fail("missing-file", fmt::format("this file was moved to {}", quote(place)));
  if (!read) return file->digest ? Result<bool>(fail(read.error())) : false;
  if (read->form == SceneForm::Pack) reloadInside(state, packRootOf(read->path), *file);
  if (hashOf(read->bytes) == file->digest) return read->form == SceneForm::Pack;
  if (file->record && file->record->unsaved() && read->bytes != file->document->bytes()) {
    conflicts.push_back(path);
    return false;
  }
  return takeDiskText(state, *file, std::move(*read)).map(reloaded);
}

/// A prefab stays open after its last instance has gone, and the next spawn would show its old text. Since
/// nothing uses it, its going missing or breaking is not reported.
void refreshUnusedPrefabs(WorkspaceState& state) {
  for (SourceFile* file : state.library().documents()) {
    if (!file->digest || (file->record && file->record->unsaved()) ||
        !state.disk.changedWhileUnused(file->path))
      continue;
    Result<SceneFile> read = state.library().assets().scene(file->path);
    if (read && hashOf(read->bytes) != file->digest) (void)takeDiskText(state, *file, std::move(*read));
  }
}

Result<> reloadFile(WorkspaceState& state, const std::string& path, bool asStep) {
  SourceFile* scene = state.library().find(path);
  Result<> result =
      scene == nullptr || scene->form == SceneForm::Model ? reloadAsset(state, path) : Result<>{};
  if (result && scene != nullptr) result = reloadScene(state, *scene, asStep);
  return result ? result : fail(Error{placedIn(path, result.error())});
}

}  // namespace

Result<> followDisk(WorkspaceState& state, const std::string& path) { return reloadFile(state, path, false); }

Refreshed Workspace::refresh() {
  Refreshed report;
  if (inTransaction()) return report;
  const std::vector<std::string> changed = state_->disk.changed(*state_);
  // Another program may be in the middle of changing several files, or have been killed there.
  if (Result<> whole = changed.empty() ? Result<>{} : recoverFile(changed.front()); !whole)
    report.diagnostics = whole.error().diagnostics;
  for (const std::string& path : changed) {
    const Result<bool> reloaded = state_->disk.added(path) && state_->library().find(path) == nullptr
                                      ? true
                                      : refreshFile(*state_, path, report.conflicts);
    if (!reloaded) {
      const Diagnostics problems = placedIn(path, reloaded.error());
      report.diagnostics.insert(report.diagnostics.end(), problems.begin(), problems.end());
    } else if (*reloaded) {
      report.reloaded.push_back(path);
    }
  }
  refreshUnusedPrefabs(*state_);
  return report;
}

void Workspace::watchFile(const std::string& path) { state_->disk.add(path); }

Result<> Workspace::reload(const std::string& path) { return reloadFile(*state_, path, true); }

}  // namespace diorama
