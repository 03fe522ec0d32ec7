#include <algorithm>

#include "compose/parameters/binding.hpp"
#include "core/text.hpp"
#include "project/refactor/play_check.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

void warnOfComputedParents(ProjectDraft& draft, std::span<SourceFile* const> users,
                           const std::string& former) {
  FileReadings readings(draft.library(), users);
  for (SourceFile* user : users) {
    for (const ComputedName& name : readings.computedNames(*user)) {
      if (name.field->file || !hasSegment(name.text, former)) continue;
      draft.warn("not-rewritten",
                 "this is computed as " + quote(name.text) + ", which may have to follow; change it by hand",
                 user->document->locate(name.def, name.at));
    }
  }
}

}  // namespace

Result<Refactored> renameNode(Scene scene, const std::string& address, const std::string& key,
                              const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene, address, noCell);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> from = draft.editing(scene.path());
  const Result<Target> target =
      from.and_then([&](const Editing& editing) { return editing.require(address, true); });
  if (!target) return fail(target.error());
  const DefinitionSite definitionSite = from->view.definitionSite(*target);
  if (definitionSite.def == kNoDef) {
    return fail("bad-edit",
                quote(address) + " is a part of a model; rename it in the program that made the model",
                {definitionSite.file->path});
  }
  Result<Editing> editing = draft.editing(definitionSite.file->path);
  if (!editing) return fail(editing.error());

  const std::string former((*definitionSite.file->document)[definitionSite.def].key);
  draft.takeCells([&](const Document& cell) {
    // A variant shares its keys with its base, and a formula may spell one.
    const auto computes = [&](DefId def) { return holdsComputed(cell.value(def)); };
    return !cell.nodesNaming(former).empty() || !cell.nodesNaming(key).empty() || cell.hasBase() ||
           (cell.file().params.size() > 0 && std::ranges::any_of(cell.nodesWith(Traits::kRare), computes));
  });
  const SourceFile* open = scene.workspace().state().library().find(definitionSite.file->path);
  if (open != nullptr && open->record) editing->record().freshKeys = open->record->freshKeys;
  const std::vector<SourceFile*> users = draft.usersOf(*definitionSite.file);
  if (key != former) {
    warnOfRenameInPlay(draft, definitionSite, scene.world());
    warnOfComputedParents(draft, users, former);
  }
  Diagnostics captured;
  editing->warnings = &captured;
  if (Result<> renamed = renameNode(*editing, definitionSite.def, key, users); !renamed)
    return fail(renamed.error());
  for (const Diagnostic& note : captured) draft.warn(note.code, note.message, note.where);
  if (key != former) {
    warnOfScripts(draft, [&](const std::string& /*script*/, const std::string& text) {
      return hasSegment(text, former);
    });
  }
  return draft.finish(Edit::rename(former, key).label(), options);
}

}  // namespace diorama
