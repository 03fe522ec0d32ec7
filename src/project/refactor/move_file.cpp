#include <algorithm>
#include <filesystem>

#include "assets/guids.hpp"
#include "core/paths.hpp"
#include "edit/journal.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

bool isFolder(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

class FileMove {
 public:
  FileMove(ProjectDraft& draft, std::string from, std::string to)
      : draft_(draft), from_(std::move(from)), to_(std::move(to)), realFrom_(throughLinks(from_)) {}

  Result<> run() {
    Result<> result =
        rewriteScenes().and_then([&] { return rewriteOthers(); }).and_then([&] { return recordGuids(); });
    warnOfScripts(draft_, [&](const std::string& script, const std::string& text) {
      return text.find('.') != std::string::npos && !isFolder(pathBeside(script, text)) &&
             isOnDisk(pathBeside(script, text)) && respell(script, text) != text;
    });
    draft_.move(from_, to_);
    return result;
  }

 private:
  /// Links to folders on the way are followed; a link that the path names is itself what moves.
  std::string throughLinks(const std::string& path) {
    const std::string absolute = absolutePath(path);
    const auto [entry, isNew] = realFolders_.try_emplace(std::string(folderOf(absolute)));
    if (isNew) entry->second = realPath(entry->first);
    return pathIn(entry->second, fileNameOf(absolute));
  }

  std::optional<std::string> after(const std::string& path) {
    return pathAfterMove(throughLinks(path), realFrom_, to_);
  }

  std::string respell(const std::string& holder, const std::string& written) {
    const std::string target = pathBeside(holder, written);
    const std::optional<std::string> newTarget = after(target);
    const std::optional<std::string> newHolder = after(holder);
    if (isAbsolute(written)) return newTarget ? absolutePath(*newTarget) : written;
    if (!newTarget && !newHolder) return written;
    const std::string from = absolutePath(newHolder.value_or(holder));
    const std::string wanted = absolutePath(newTarget.value_or(target));
    return pathBeside(from, written) == wanted ? written : pathFrom(from, wanted);
  }

  Result<> rewriteScenes() {
    for (SourceFile* scene : draft_.scenes()) {
      // A keyed asset names its files by their GUIDs, which stay.
      if (scene->form == SceneForm::Keyed) continue;
      Result<> rewritten = rewriteMentions(draft_.changes().change(*scene),
                                           [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
                                             if (kind != Mention::Ref) text = respell(scene->path, text);
                                           });
      if (!rewritten) return rewritten;
    }
    return {};
  }

  Result<> rewriteOthers() {
    for (const MentioningFile& file : mentioningFiles(draft_)) {
      std::vector<std::string> paths;
      paths.reserve(file.mentions.size());
      for (const PathMention& mention : file.mentions) paths.push_back(respell(file.path, mention.path));
      if (std::ranges::equal(paths, file.mentions, {}, {}, &PathMention::path)) continue;
      Result<std::string> bytes = withMentions(draft_, file, paths);
      if (!bytes) return fail(bytes.error());
      if (absolutePath(file.path) == absolutePath(projectFile())) {
        projectText_ = std::move(*bytes);
      } else {
        draft_.write(file.path, std::move(*bytes));
      }
    }
    return {};
  }

  std::string projectFile() const { return pathIn(draft_.root(), kProjectFileName); }

  Result<> recordGuids() {
    const std::string path = projectFile();
    const std::optional<std::string> before = bytesOnDisk(path);
    const Result<ProjectGuids> guids = ProjectGuids::open(draft_.files(), draft_.root());
    if (!guids) return fail(guids.error());
    // To a document its members are fields of the file, and it splices them like any others.
    const auto project = Document::parse(projectText_.value_or(before.value_or("{\n}\n")), path);
    if (!project) return fail(project.error());
    const std::uint64_t untouched = (*project)->version();
    for (const std::string& file : isFolder(from_) ? draft_.files().list(from_) : std::vector{from_}) {
      const std::string guid = guids->of(file);
      const std::string newPath = pathFromFolder(draft_.root(), after(file).value_or(file));
      const bool implied =
          guid == guidFromPath(newPath) ||
          (hasExtension(file, ".json") && !ownGuidIn(draft_.files().read(file).value_or("")).empty());
      Result<> result = implied ? (*project)->unset(kFileDef, {"guids", newPath})
                                : (*project)->set(kFileDef, {"guids", newPath}, guid);
      if (result) result = (*project)->unset(kFileDef, {"guids", pathFromFolder(draft_.root(), file)});
      if (!result) return result;
    }
    if (projectText_ || (*project)->version() != untouched) draft_.write(path, (*project)->bytes());
    return {};
  }

  ProjectDraft& draft_;
  std::map<std::string, std::string> realFolders_;
  std::string from_;
  std::string to_;
  std::string realFrom_;
  std::optional<std::string> projectText_;
};

Result<> checkMove(Workspace& workspace, const std::string& root, const std::string& from,
                   const std::string& to) {
  if (!isOnDisk(from)) return fail("missing-file", "there is no such file or folder to move", {from});
  if (isOnDisk(to))
    return fail("file-exists", "there is a file here already; remove it, or choose another name", {to});
  if (pathAfterMove(to, from, to)) return fail("bad-edit", "a folder cannot move into itself", {from});
  if (pathAfterMove(pathIn(root, kProjectFileName), from, to)) {
    return fail("bad-edit",
                "this marks the project's root, and cannot move inside it; move the whole project by hand",
                {from});
  }
  if (!pathAfterMove(realPath(std::string(folderOf(absolutePath(to)))), realPath(root), to)) {
    return fail(
        "outside-project",
        "this is outside the project at " + absolutePath(root) + "; give --project a folder that holds both",
        {to});
  }
  for (const SceneId scene : workspace.world().scenes()) {
    const std::string path = workspace.world().path(scene);
    if (pathAfterMove(path, from, to))
      return fail("bad-edit", "this scene is open; close it before it moves", {path});
  }
  return {};
}

}  // namespace

Result<Refactored> moveFile(Workspace& workspace, const std::string& from, const std::string& to,
                            const RefactorOptions& options) {
  const std::string source = normalPath(from);
  const std::string root = projectOfFile(workspace, source);
  if (Result<> whole = recoverFiles(root); !whole) return fail(whole.error());
  const std::string target =
      isFolder(to) || to.ends_with('/') ? pathIn(to, fileNameOf(source)) : normalPath(to);
  if (Result<> fits = checkMove(workspace, root, source, target); !fits) return fail(fits.error());
  return ProjectDraft::open(workspace, root, {}).and_then([&](const std::unique_ptr<ProjectDraft>& draft) {
    return FileMove(*draft, source, target).run().and_then([&] {
      return draft->finish("Move " + std::string(fileNameOf(source)) + " to " + pathFromFolder(root, target),
                           options);
    });
  });
}

}  // namespace diorama
