/// Texts that arrive from outside a workspace, and the workspaces that show each other's edits.
#include <algorithm>
#include <utility>

#include "edit/workspace_state.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

void follow(WorkspaceState& follower, const SourceFile& leader) {
  SourceFile* file = follower.library().find(leader.path);
  if (file == nullptr || !file->document || !leader.record) return;
  FileRecord& record = follower.record(*file);
  const FileRecord& theirs = *leader.record;
  // Edits from before the link are not in the leader's text. The two stay apart as two programs would: the
  // second save is `changed-on-disk`, and mergeWithDisk joins them.
  if (record.unsaved() && record.matched != theirs.matched) return;
  record.matched = theirs.matched;
  if (record.revision != theirs.revision &&
      !receiveText(follower, *file, leader.document->bytes(), theirs.revision))
    return;
  if (!theirs.unsaved()) record.markSaved();
  record.saved = theirs.saved;
  record.savedText = theirs.savedText;
  record.freshKeys = theirs.freshKeys;
  record.retiredKeys = theirs.retiredKeys;
  file->digest = leader.digest;
  follower.notify();
}

}  // namespace

Result<> receiveText(WorkspaceState& state, SourceFile& file, std::string text, Revision revision) {
  if (Result<> assigned = file.document->assign(std::move(text)); !assigned) return assigned;
  if (!logSplices(state, file, revision)) state.record(file).revision = revision;
  const std::array changed{&file};
  syncFiles(state.world.state(), changed);
  return {};
}

void shareFiles(WorkspaceState& state, std::span<SourceFile* const> changed) {
  if (!state.group) return;
  for (WorkspaceState* other : std::vector(*state.group)) {
    if (other == &state) continue;
    for (const SourceFile* file : changed) follow(*other, *file);
  }
  for (WorkspaceState* member : std::vector(*state.group)) fetchSharedFiles(*member);
}

void fetchSharedFiles(WorkspaceState& state) {
  // A text that arrives may bring more files into use.
  for (bool fetched = state.group != nullptr; std::exchange(fetched, false);) {
    for (const WorkspaceState* other : std::vector(*state.group)) {
      for (const SourceFile* theirs : other->unsavedFiles()) {
        const SourceFile* ours = state.library().find(theirs->path);
        if (ours == nullptr || !ours->document) continue;
        if (ours->record && (ours->record->unsaved() || ours->record->matched == theirs->record->matched))
          continue;
        follow(state, *theirs);
        fetched = true;
      }
    }
  }
}

void leaveGroup(WorkspaceState& state) {
  if (state.group) std::erase(*state.group, &state);
}

void Workspace::link(Workspace& other) {
  const auto groupOf = [](WorkspaceState& state) {
    if (!state.group) state.group = std::make_shared<std::vector<WorkspaceState*>>(1, &state);
    return state.group;
  };
  const auto ours = groupOf(*state_);
  const auto theirs = groupOf(other.state());
  if (ours == theirs) return;
  for (WorkspaceState* member : *theirs) {
    member->group = ours;
    ours->push_back(member);
  }
  shareFiles(*state_, {});
}

}  // namespace diorama
