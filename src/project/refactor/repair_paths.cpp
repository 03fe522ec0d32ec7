#include "project/refactor/repair_paths.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/project/guids.hpp"
#include "assets/project/moved_files.hpp"
#include "compose/check/path_check.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_splices.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/module_uses.hpp"

namespace diorama {
namespace {

/// How `holder` should write a path: unchanged, unless a move has made it out of date.
std::string currentSpelling(const ProjectDraft& draft, const std::string& holder,
                            const std::string& written) {
  const std::string named = pathBeside(holder, written);
  const std::string found = draft.locate(named);
  if (found == named) return written;
  return isAbsolute(written) ? absolutePath(found) : pathFrom(holder, found);
}

void noteRepairedPath(ProjectDraft& draft, const std::string& before, const std::string& after,
                      Location where) {
  if (before != after)
    draft.warn("repaired", fmt::format("{} is now {}", quote(before), quote(after)), std::move(where));
}

/// Locates every path in the project, so that MovedFiles::usedRecords lists all the records that it needs.
void locateEveryPath(ProjectDraft& draft) {
  FileReadings readings(draft.library(), draft.scenes());
  for (SourceFile* scene : draft.scenes()) {
    for (const ComputedName& name : readings.computedNames(*scene)) {
      if (name.field->file) draft.locate(pathBeside(scene->path, name.text));
    }
    (void)rewriteMentions(*scene->document,
                          [&](Mention kind, const FieldPath& /*at*/, const std::string& text) {
                            if (kind != Mention::Ref) draft.locate(pathBeside(scene->path, text));
                          });
  }
  for (const MentioningFile& file : mentioningFiles(draft)) {
    draft.noteUnread(file.unread);
    for (const PathMention& mention : file.mentions) draft.locate(pathBeside(file.path, mention.path));
  }
  for (const ScriptString& literal : scriptStrings(draft))
    draft.locate(pathBeside(literal.where.file, literal.text));
  // Finding a module follows the records of moves, and so marks them as used.
  moduleUses(draft);
}

}  // namespace

Result<> repairPaths(ProjectDraft& draft, Document& document) {
  if (!draft.library().assets().moves().concerns(document.path())) return {};
  // Each splice makes the next `locate` count the file's lines again, so all the places are noted first.
  for (DefId def = kFileDef; def != kNoDef; def = document.nextBelow(def)) {
    (void)rewriteMentions(document, def, [&](Mention kind, const FieldPath& at, const std::string& text) {
      const std::string current = kind != Mention::Ref ? currentSpelling(draft, document.path(), text) : text;
      if (current != text) noteRepairedPath(draft, text, current, document.locate(def, at));
    });
  }
  return rewriteMentions(document, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref) text = currentSpelling(draft, document.path(), text);
  });
}

Result<> repairOwnPaths(ProjectDraft& draft, SourceFile& file) {
  // The check reads no text, so it is much quicker than the repair.
  Diagnostics found;
  checkMovedPaths(draft.library(), file, found);
  return found.empty() ? Result<>{} : repairPaths(draft, draft.changes().change(file));
}

Result<> repairPaths(ProjectDraft& draft, std::span<SourceFile* const> files) {
  const MovedFiles& moves = draft.library().assets().moves();
  if (std::ranges::none_of(files, [&](const SourceFile* file) { return moves.concerns(file->path); }))
    return {};
  for (const MentioningFile& file : mentioningFilesOf(draft, files)) {
    std::vector<std::string> paths;
    for (const PathMention& mention : file.mentions) {
      paths.push_back(currentSpelling(draft, file.path, mention.path));
      noteRepairedPath(draft, mention.path, paths.back(), mention.where);
    }
    if (std::ranges::equal(paths, file.mentions, {}, {}, &PathMention::path)) continue;
    Result<std::string> bytes = withMentions(draft, file, paths);
    if (!bytes) return fail(bytes.error());
    draft.write(file.path, std::move(*bytes));
  }
  for (SourceFile* file : files) {
    if (Result<> done = repairOwnPaths(draft, *file); !done) return done;
  }
  return {};
}

Result<> pruneMoveRecords(ProjectDraft& draft) {
  std::vector<std::unique_ptr<Document>> projects;
  for (const std::string& path : draft.listing()) {
    if (fileNameOf(path) != kProjectFileName) continue;
    const std::string root = pathBeside(path, ".");
    if (!pathAfterMove(root, draft.root(), "") && !pathAfterMove(draft.root(), root, "")) continue;
    auto project = Document::parse(draft.files().read(path).value_or("{}"), path);
    if (project && !(*project)->value(kFileDef)[kMovedKey].members().empty())
      projects.push_back(std::move(*project));
  }
  if (projects.empty()) return {};

  locateEveryPath(draft);
  const auto used = draft.library().assets().moves().usedRecords();
  for (const std::unique_ptr<Document>& project : projects) {
    const std::string root = draft.files().identity(pathBeside(project->path(), "."));
    const std::uint64_t untouched = project->version();
    const Value records = project->value(kFileDef)[kMovedKey];
    Result<> dropped = project->editFields(kFileDef, [&](FieldSplices& fields) {
      for (const auto& [key, target] : records.members()) {
        if (target.isString() && !used.contains({root, key})) fields.unset({kMovedKey, key}, 0);
      }
      return Result<>{};
    });
    if (!dropped) return dropped;
    if (project->version() != untouched) draft.write(project->path(), project->bytes());
  }
  return {};
}

}  // namespace diorama
