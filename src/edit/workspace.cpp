#include <algorithm>
#include <atomic>
#include <utility>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/definitions.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/undo/changeset.hpp"
#include "world/sync.hpp"
#include "world/unloaded.hpp"

namespace diorama {

Revision newRevision() {
  static std::atomic<Revision> last{0};
  return ++last;
}

void FileRecord::keyCame(std::string_view key) {
  if (!retiredKeys.contains(key)) freshKeys.emplace(key);
}

void FileRecord::keyWent(std::string_view key) {
  if (!freshKeys.contains(key)) retiredKeys.emplace(key);
}

void FileRecord::markSaved() {
  saved = revision;
  if (steps == 0) log.clear();
  savedState = log.state();
  savedText = nullptr;
  freshKeys.clear();
  retiredKeys.clear();
}

Failure closedScene() { return fail("closed", "the scene is not open"); }

SourceFile* WorkspaceState::fileOf(SceneId scene) const {
  return scene ? world.state().fileOf(scene) : nullptr;
}

Result<SourceFile*> WorkspaceState::openFile(const std::string& path) const {
  SourceFile* file = library().find(path);
  if (file != nullptr && file->document) return file;
  if (file != nullptr && file->failure) return fail(*file->failure);
  return fail("not-open", quote(path) + " is neither an open scene nor a prefab of one");
}

FileRecord& WorkspaceState::record(SourceFile& file) {
  if (!file.record) {
    file.record = std::make_shared<FileRecord>();
    file.record->file = &file;
    records.push_back(file.record);
  }
  return *file.record;
}

std::vector<SourceFile*> WorkspaceState::unsavedFiles() const {
  std::vector<SourceFile*> files;
  for (const auto& weak : records) {
    if (const auto known = weak.lock(); known && known->unsaved()) files.push_back(known->file);
  }
  return files;
}

std::vector<WorkspaceState*> WorkspaceState::members() {
  std::vector<WorkspaceState*> all{this};
  if (group) std::ranges::remove_copy(*group, std::back_inserter(all), this);
  return all;
}

bool WorkspaceState::isUnsavedAnywhere(const std::string& path) {
  return std::ranges::any_of(members(), [&](const WorkspaceState* member) {
    const SourceFile* file = member->library().find(path);
    return file != nullptr && file->record && file->record->unsaved();
  });
}

void WorkspaceState::show(std::span<SourceFile* const> changed) {
  syncFiles(world.state(), changed);
  shareFiles(*this, changed);
  notify();
}

void WorkspaceState::notify() {
  ++version;
  listeners.callUnguarded();
}

Workspace::Workspace(World& world) : state_(std::make_unique<WorkspaceState>(*this, world)) {
  state_->workingFolder = absolutePath(".");
  state_->arrivals = onCellArrival(world.state(), [state = state_.get()] { fetchSharedFiles(*state); });
}

Workspace::~Workspace() {
  leaveGroup(*state_);
  for (const auto& weak : state_->records) {
    if (const auto record = weak.lock()) record->file->record.reset();
  }
}

World& Workspace::world() const { return state_->world; }

Result<Scene> Workspace::open(const std::string& path) { return openWith(path, {}); }

Result<Scene> Workspace::openWith(const std::string& path, const Value& args) {
  if (Result<> whole = recoverFile(path); !whole) return fail(whole.error());
  return world().loadWith(path, args).map([this](SceneId id) {
    state_->workingFolder = absolutePath(".");
    state_->disk.start(*state_);
    fetchSharedFiles(*state_);
    return Scene(*this, id);
  });
}

Result<Scene> Workspace::create(const std::string& path, std::string text) {
  if (text.empty()) text = emptyScene(kFormatVersion);
  return world().load(path, std::move(text)).map([this](SceneId id) {
    state_->workingFolder = absolutePath(".");
    SourceFile& file = *state_->fileOf(id);
    FileRecord& record = state_->record(file);
    record.revision = newRevision();
    for (DefId def = file.document->nextBelow(kFileDef); def != kNoDef; def = file.document->nextBelow(def)) {
      record.keyCame((*file.document)[def].key);
    }
    state_->disk.start(*state_);
    fetchSharedFiles(*state_);
    state_->notify();
    return Scene(*this, id);
  });
}

void Workspace::close(Scene scene) {
  if (!scene) return;
  world().unload(scene.id());
  pruneHistory(*state_);
  state_->notify();
}

Scene Workspace::scene(SceneId id) {
  if (world().state().fileOf(id) == nullptr) return {*this, SceneId{}};
  return {*this, id ? id : world().scenes().front()};
}

std::uint64_t Workspace::version() const { return state_->version; }

Subscription Workspace::onChange(std::function<void()> callback) {
  return state_->listeners.add(std::move(callback));
}

std::vector<std::string> Workspace::unsaved() const {
  std::vector<std::string> paths;
  for (const SourceFile* file : state_->unsavedFiles()) paths.push_back(file->path);
  return paths;
}

Result<std::string> Workspace::text(const std::string& path) const {
  return state_->openFile(path).map([](const SourceFile* file) { return file->document->bytes(); });
}

Result<> Workspace::setText(const std::string& path, std::string text, std::string label) {
  const Result<SourceFile*> file = state_->openFile(path);
  if (!file) return fail(file.error());
  if (text == (*file)->document->bytes()) return {};
  Changeset changes(*state_);
  if (Result<> assigned = changes.change(**file).assign(std::move(text)); !assigned) return assigned;
  changes.commit({label.empty() ? "Replace the text of " + std::string(fileNameOf(path)) : std::move(label)});
  return {};
}

Workspace::FileTest Workspace::confine(FileTest allowed) {
  return std::exchange(state_->allowed, std::move(allowed));
}

Workspace::FileTest Workspace::inside(const std::string& folder) {
  std::string root = realPath(folder.empty() ? "." : folder);
  if (!root.ends_with('/')) root += '/';
  return [root](const std::string& path) { return path.starts_with(root); };
}

void Workspace::registerAsset(const std::shared_ptr<const Mesh>& mesh, std::string guid) {
  std::erase_if(state_->assets, [&](const RegisteredAsset& known) {
    return known.mesh.expired() || known.mesh.lock() == mesh;
  });
  state_->assets.push_back({mesh, std::move(guid)});
}

}  // namespace diorama
