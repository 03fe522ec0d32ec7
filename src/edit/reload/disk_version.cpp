/// What a workspace knows of the disk's side of an open file, and merging that side into unsaved edits.
#include <diorama/merge.hpp>

#include "assets/content_pool.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/saving.hpp"
#include "edit/workspace_state.hpp"

namespace diorama {
namespace {

/// The file's saved text, if this workspace still has the text with that digest.
std::shared_ptr<const std::string> savedTextIn(WorkspaceState& state, const std::string& path,
                                               const ContentHash& digest) {
  SourceFile* file = state.library().find(path);
  if (file == nullptr || !file->document) return nullptr;
  const FileRecord& record = state.record(*file);
  if (record.savedText && hashOf(*record.savedText) == digest) return record.savedText;
  std::optional<std::string> text = record.log.textAt(*file->document, record.savedState);
  return text && hashOf(*text) == digest ? std::make_shared<const std::string>(std::move(*text)) : nullptr;
}

}  // namespace

DiskVersion diskVersionOf(WorkspaceState& state, const SourceFile& file) {
  DiskVersion version{file.digest, nullptr};
  // A linked workspace that came later never had the text that the edits started from.
  for (WorkspaceState* member : state.members()) {
    if (version.digest && !version.text) version.text = savedTextIn(*member, file.path, *version.digest);
  }
  return version;
}

void noteDiskText(WorkspaceState& state, SourceFile& file, std::string text) {
  const auto savesTheSame = [&] {
    const Result<PendingSave> save = prepareSave(state, file, true);
    return save && save->bytes == bytesOnDisk(file.path);
  };
  FileRecord& record = state.record(file);
  if (text == file.document->bytes() || (file.form == SceneForm::Keyed && savesTheSame())) {
    record.markSaved();
  } else {
    // No revision in the history is what the disk holds now.
    record.saved = newRevision();
  }
  file.digest = hashOf(text);
  record.savedText = std::make_shared<const std::string>(std::move(text));
}

Result<std::string> Workspace::savedText(const std::string& path) const {
  return state_->openFile(path).map([&](const SourceFile* file) {
    const DiskVersion version = diskVersionOf(*state_, *file);
    return version.text ? *version.text : std::string();
  });
}

void Workspace::keep(const std::string& path) {
  const Result<SourceFile*> file = state_->openFile(path);
  if (!file) return;
  Result<SceneFile> read = state_->library().assets().scene((*file)->path);
  if (!read || hashOf(read->bytes) == (*file)->digest) return;
  // Others may know the keys that are on disk, so a rename has to remember them. The text need not parse.
  std::erase_if(state_->record(**file).freshKeys, [&](const std::string& key) {
    return read->bytes.find('"' + key + '"') != std::string::npos;
  });
  noteDiskText(*state_, **file, std::move(read->bytes));
  shareFiles(*state_, {&*file, 1});
  state_->notify();
}

Result<std::vector<Conflict>> mergeWithDisk(Workspace& workspace, const std::string& path,
                                            OnConflict onConflict) {
  WorkspaceState& state = workspace.state();
  const Result<SourceFile*> open = state.openFile(path);
  if (!open) return fail(open.error());
  SourceFile& file = **open;
  if (Result<> same = checkDisk(state, file); same || !isOnDisk(file.path))
    return same.map([] { return std::vector<Conflict>{}; });
  Result<SceneFile> disk = state.library().assets().scene(file.path);
  if (!disk) return fail(disk.error());

  Result<MergedScene> merged =
      mergeScenes({*workspace.savedText(path), file.path}, {file.document->bytes(), file.path},
                  {disk->bytes, file.path}, onConflict);
  if (!merged) return fail(merged.error());
  if (onConflict == OnConflict::Mark && !merged->conflicts.empty()) return std::move(merged->conflicts);
  return receiveText(state, file, std::move(merged->bytes), newRevision()).map([&] {
    noteDiskText(state, file, std::move(disk->bytes));
    shareFiles(state, {&*open, 1});
    state.notify();
    return std::move(merged->conflicts);
  });
}

}  // namespace diorama
