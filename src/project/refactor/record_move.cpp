#include "project/refactor/record_move.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "assets/project/guids.hpp"
#include "assets/project/move_records.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_batch.hpp"
#include "edit/reload/disk_stamp.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/starter/git_attributes.hpp"

namespace diorama {
namespace {

class MoveRecorder {
 public:
  MoveRecorder(ProjectDraft& draft, Document& project, std::string root, std::string from, std::string to)
      : draft_(draft), project_(project), root_(std::move(root)), from_(std::move(from)), to_(std::move(to)) {
    std::error_code ignored;
    isFolder_ = std::filesystem::is_directory(from_, ignored);
  }

  Result<> run() {
    const Result<ProjectGuids> guids = ProjectGuids::open(draft_.files(), root_);
    if (!guids) return fail(guids.error());
    if (!marksProjectRoot(draft_.files(), root_)) keepGuidsOfFormerRoots();
    recordGuids(*guids);
    recordPaths();
    return result_.and_then([&] { return changes_.finish(); });
  }

 private:
  void set(const char* table, const std::string& key, const std::string& value) {
    if (result_) result_ = changes_.of(kFileDef).set({table, key}, value);
  }
  void unset(const char* table, const std::string& key) { changes_.of(kFileDef).unset({table, key}, 0); }
  /// One table of the project file, with the changes so far.
  Value currentTable(const char* name) {
    if (result_) result_ = changes_.finish();
    return project_.value(kFileDef)[name];
  }

  /// Where nothing marks a project, each keyed asset takes its own folder for the root. The new project file
  /// ends that, so it lists the GUIDs that were made from there.
  void keepGuidsOfFormerRoots() {
    std::map<std::string, std::set<std::string>> unknown;
    for (SourceFile* scene : draft_.scenes()) {
      if (scene->form != SceneForm::Keyed) continue;
      (void)rewriteMentions(*scene->document,
                            [&](Mention /*kind*/, const FieldPath& /*at*/, std::string& text) {
                              if (std::string guid = unknownGuidIn(text); !guid.empty())
                                unknown[findProjectRoot(draft_.files(), scene->path)].insert(std::move(guid));
                            });
    }
    for (const auto& [folder, wanted] : unknown) {
      if (marksProjectRoot(draft_.files(), folder)) continue;
      Result<ProjectGuids> guids = ProjectGuids::open(draft_.files(), folder);
      for (const std::string& guid : wanted) {
        const Result<std::string> file =
            guids.and_then([&](ProjectGuids& known) { return known.find(guid); });
        if (!file) continue;
        formerGuids_[pathFromFolder(root_, *file)] = guid;
        set("guids", pathFromFolder(root_, *file), guid);
      }
    }
  }

  void recordGuids(const ProjectGuids& guids) {
    const Value recorded = currentTable("guids");
    std::set<std::string_view> keys;
    for (const auto& entry : recorded.members()) keys.insert(entry.first);
    for (const std::string& file : isFolder_ ? draft_.files().list(from_) : std::vector{from_}) {
      const std::string oldPath = pathFromFolder(root_, file);
      const std::string newPath = pathFromFolder(root_, pathAfterMove(file, from_, to_).value_or(file));
      const auto former = formerGuids_.find(oldPath);
      const std::string guid = former != formerGuids_.end() ? former->second : guids.of(file);
      const bool implied =
          guid == guidFromPath(newPath) ||
          (hasExtension(file, ".json") && !ownGuidIn(draft_.files().read(file).value_or("")).empty());
      if (!implied) set("guids", newPath, guid);
      if (implied && keys.contains(newPath)) unset("guids", newPath);
      if (keys.contains(oldPath)) unset("guids", oldPath);
    }
  }

  std::string recordKey(const std::string& path) const {
    return pathFromFolder(realPath(root_), throughFolderLinks(path)) + (isFolder_ ? "/" : "");
  }

  /// Older entries are brought up to date, so that a new file at a path on the way cannot catch them.
  void recordPaths() {
    const std::string from = recordKey(from_);
    const std::string to = recordKey(to_);
    if (from.starts_with("../") || to.starts_with("../")) return;
    const auto moves = [&](const std::string& path) {
      return isFolder_ ? path.starts_with(from) : path == from;
    };
    const Value records = currentTable(kMovedKey);
    for (const auto& [key, target] : records.members()) {
      const std::string& went = target.asString();
      if (moves(went)) {
        const std::string now = to + went.substr(from.size());
        now == key ? unset(kMovedKey, key) : set(kMovedKey, key, now);
      } else if (moves(key) && isOnDisk(pathIn(root_, key))) {
        draft_.warn(
            "reused-path",
            fmt::format("{} was the path of {} before; where another branch still uses it, it is read "
                        "as {} from now on, so check those uses after the merge",
                        quote(key), quote(went), quote(to + key.substr(from.size()))),
            {project_.path()});
        unset(kMovedKey, key);
      }
    }
    set(kMovedKey, from, to);
  }

  ProjectDraft& draft_;
  Document& project_;
  FieldBatch changes_{project_};
  std::string root_;
  std::string from_;
  std::string to_;
  bool isFolder_ = false;
  std::map<std::string, std::string> formerGuids_;
  Result<> result_;
};

}  // namespace

std::string throughFolderLinks(const std::string& path) {
  const std::string absolute = absolutePath(path);
  return pathIn(realPath(std::string(folderOf(absolute))), fileNameOf(absolute));
}

std::vector<std::string> projectsHolding(const ProjectDraft& draft, const std::string& from) {
  std::vector<std::string> roots{draft.root()};
  for (std::string folder = pathBeside(from, "."); pathAfterMove(folder, draft.scope(), "");
       folder = pathIn(folder, "..")) {
    // A bare `.git` gets a project file only for the sake of scenes that have it for their root.
    const auto belongs = [&](const SourceFile* scene) {
      return pathAfterMove(scene->path, folder, "") &&
             absolutePath(findProjectRoot(draft.files(), scene->path)) == absolutePath(folder);
    };
    if (absolutePath(folder) != absolutePath(draft.root()) && marksProjectRoot(draft.files(), folder) &&
        (hasProjectFile(draft.files(), folder) || std::ranges::any_of(draft.scenes(), belongs))) {
      roots.push_back(folder);
    }
    if (absolutePath(folder) == "/") break;
  }
  return roots;
}

Result<> recordMove(ProjectDraft& draft, const std::string& root, const std::string& from,
                    const std::string& to) {
  const std::string path = pathIn(root, kProjectFileName);
  // To a document its members are fields of the file, and it splices them like any others.
  const auto project = Document::parse(draft.bytesToBe(path).value_or("{\n}\n"), path);
  if (!project) return fail(project.error());
  const std::uint64_t untouched = (*project)->version();
  if (Result<> recorded = MoveRecorder(draft, **project, root, from, to).run(); !recorded) return recorded;
  if ((*project)->version() == untouched) return {};
  draft.write(path, (*project)->bytes());
  // Without this line git merges the project file by lines, and any two moves conflict.
  const std::string attributes = pathIn(root, ".gitattributes");
  if (auto text = withProjectFileAttribute(bytesOnDisk(attributes).value_or("")))
    draft.write(attributes, std::move(*text));
  return {};
}

}  // namespace diorama
