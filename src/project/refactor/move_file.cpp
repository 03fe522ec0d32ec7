#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "assets/project/guids.hpp"
#include "assets/project/moved_files.hpp"
#include "core/folder_survey.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/refactor/computed_warnings.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/module_uses.hpp"
#include "project/refactor/record_move.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

bool isFolder(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

bool isSymbolicLink(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_symlink(path, error);
}

class FileMove {
 public:
  FileMove(ProjectDraft& draft, std::string from, std::string to)
      : draft_(draft),
        from_(std::move(from)),
        to_(std::move(to)),
        realFrom_(throughLinks(from_)),
        movesLink_(isSymbolicLink(from_)) {}

  Result<> run() {
    draft_.takeCells([&](Document& cell) { return concerns(cell); });
    warnOfComputedPaths();

    Result<> result =
        checkLinks().and_then([&] { return rewriteScenes(); }).and_then([&] { return rewriteOthers(); });
    for (const std::string& root : projectsHolding(draft_, from_)) {
      if (result) result = recordMove(draft_, root, from_, to_);
    }
    warnOfScripts(draft_, [&](const std::string& script, const std::string& text) {
      return text.find('.') != std::string::npos && !isFolder(pathBeside(script, text)) &&
             leadsToFile(script, text) && respellFrom(script, text) != text;
    });
    rewriteModuleNames(draft_, [&](const std::string& path) { return after(path); });
    warnOfSubmodules();
    warnOfKeyedAssets();
    draft_.move(from_, to_);
    return result;
  }

 private:
  /// throughFolderLinks, with one look at the disk for each folder.
  std::string throughLinks(const std::string& path) {
    const std::string absolute = absolutePath(path);
    const auto [entry, isNew] = realFolders_.try_emplace(std::string(folderOf(absolute)));
    if (isNew) entry->second = realPath(entry->first);
    return pathIn(entry->second, fileNameOf(absolute));
  }

  std::optional<std::string> after(const std::string& path) {
    if (!movesLink_) return pathAfterMove(throughLinks(path), realFrom_, to_);
    const std::string absolute = absolutePath(path);
    for (std::string start = absolute; start.size() > 1; start = std::string(folderOf(start))) {
      if (throughLinks(start) == realFrom_) return to_ + absolute.substr(start.size());
    }
    return std::nullopt;
  }

  /// A refactoring can take back changes to files, but not to links, so it breaks none.
  Result<> checkLinks() {
    Error error;
    std::set<std::string> links(draft_.search().links().begin(), draft_.search().links().end());
    if (movesLink_) links.insert(from_);
    for (const std::string& link : links) {
      std::error_code unreadable;
      const std::string text = std::filesystem::read_symlink(link, unreadable);
      if (unreadable || !isOnDisk(link)) continue;
      const std::string target = pathBeside(throughLinks(link), text);
      const std::string newLink = throughLinks(after(link).value_or(link));
      const std::string newTarget = throughLinks(after(target).value_or(target));
      if (throughLinks(pathBeside(newLink, text)) == newTarget) continue;
      const std::string advice =
          after(target)
              ? "delete the link, run this again, and then link to " + quote(pathFrom(newLink, newTarget))
              : "make it a link to the absolute path " + quote(target) + ", and run this again";
      error.diagnostics.push_back({Severity::Error,
                                   "bad-edit",
                                   {link},
                                   "this symbolic link would lead nowhere after the move; " + advice});
    }
    return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
  }

  /// Whether a cell's paths may have to follow, or lead to files that the search did not see.
  bool concerns(Document& cell) {
    const std::vector<std::string> names = draft_.search().namesOf(cell.path());
    std::set<std::string> paths;
    (void)rewriteMentions(cell, [&](Mention kind, const FieldPath& /*at*/, const std::string& text) {
      if (kind != Mention::Ref) paths.insert(text);
    });
    const auto mayChange = [&](const std::string& written) {
      return !pathAfterMove(pathBeside(cell.path(), written), draft_.scope(), "") ||
             std::ranges::any_of(
                 names, [&](const std::string& name) { return respellFrom(name, written) != written; });
    };
    return after(cell.path()) || cell.file().params.size() > 0 || std::ranges::any_of(paths, mayChange);
  }

  /// A string is a path only to the field that it is computed for.
  void warnOfComputedPaths() {
    FileReadings readings(draft_.library(), draft_.scenes());
    for (SourceFile* scene : draft_.scenes()) {
      const auto respell = [&](const std::string& text) { return respellFrom(scene->path, text); };
      for (const Diagnostic& warning : unfollowedPaths(readings, *scene, respell))
        draft_.warn(warning.code, warning.message, warning.where);
    }
  }

  /// Git keeps a submodule's path in places of its own.
  void warnOfSubmodules() {
    for (std::string folder = pathBeside(from_, "."); pathAfterMove(folder, draft_.scope(), "");
         folder = pathIn(folder, "..")) {
      for (const std::string& submodule : submodulesOf(folder)) {
        const std::optional<std::string> moved = after(submodule);
        if (!moved) continue;
        draft_.warn("not-rewritten",
                    fmt::format("git does not know that this submodule moved; put it back at {} by hand, and "
                                "bring it here again with `git mv`",
                                quote(submodule)),
                    {*moved});
      }
      if (absolutePath(folder) == "/") break;
    }
  }

  /// The GUIDs in a keyed asset are those of the project that it lies in.
  void warnOfKeyedAssets() {
    const Assets& assets = draft_.library().assets();
    for (const SourceFile* scene : draft_.scenes()) {
      const auto moved = scene->form == SceneForm::Keyed ? after(scene->path) : std::nullopt;
      if (!moved) continue;
      const std::string root = assets.projectRoot(scene->path);
      if (after(root) || absolutePath(root) == absolutePath(assets.projectRoot(*moved))) continue;
      draft_.warn("not-rewritten",
                  fmt::format("this keyed asset holds GUIDs of the project at {}, which it has left; save it "
                              "as a scene, with `diorama save -o` and that folder for --project",
                              quote(root)),
                  {*moved});
    }
  }

  bool leadsToFile(const std::string& holder, const std::string& written) const {
    return isOnDisk(draft_.locate(pathBeside(holder, written)));
  }

  std::string respellFrom(const std::string& holder, const std::string& written) {
    const std::string target = draft_.locate(pathBeside(holder, written));
    const std::optional<std::string> newTarget = after(target);
    const std::optional<std::string> newHolder = after(holder);
    if (isAbsolute(written)) return newTarget ? absolutePath(*newTarget) : written;
    // An out-of-date path is rewritten too if what moves would take that path, and with it this use.
    const bool taken =
        target != pathBeside(holder, written) && pathAfterMove(pathBeside(holder, written), to_, "");
    if (!newTarget && !newHolder && !taken) return written;
    const std::string from = absolutePath(newHolder.value_or(holder));
    const std::string wanted = absolutePath(newTarget.value_or(target));
    return pathBeside(from, written) == wanted ? written : pathFrom(from, wanted);
  }

  /// `names` are those of one file. The first from which the path leads to a file decides.
  std::string respell(std::span<const std::string> names, const std::string& written) {
    if (names.size() == 1) return respellFrom(names[0], written);
    std::optional<std::string> chosen;
    for (const std::string& name : names) {
      if (!leadsToFile(name, written)) continue;
      if (!chosen) chosen = respellFrom(name, written);
      const std::string target = draft_.locate(pathBeside(name, written));
      const std::string reached = pathBeside(after(name).value_or(name), *chosen);
      if (throughLinks(reached) == throughLinks(after(target).value_or(target))) continue;
      draft_.warn(
          "not-rewritten",
          fmt::format("this is another name of {}, and from here {} no longer leads to the same file; "
                      "give each folder a copy of its own",
                      quote(names[0]), quote(*chosen)),
          {name});
    }
    return chosen ? *chosen : respellFrom(names[0], written);
  }

  Result<> rewriteScenes() {
    for (SourceFile* scene : draft_.scenes()) {
      // A keyed asset names its files by their GUIDs, which stay.
      if (scene->form == SceneForm::Keyed) continue;
      const std::vector<std::string> names = draft_.search().namesOf(scene->path);
      std::map<std::string, std::string> spellings;
      const auto rewrite = [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
        if (kind == Mention::Ref) return;
        const auto [entry, isNew] = spellings.try_emplace(text);
        if (isNew) entry->second = respell(names, text);
        text = entry->second;
      };
      if (Result<> rewritten = rewriteMentions(draft_.changes().change(*scene), rewrite); !rewritten)
        return rewritten;
    }
    return {};
  }

  /// Whether the move may concern a model or a material file that could not be read.
  bool mayConcern(const MentioningFile& file) {
    if (const auto moved = after(file.path))
      return folderOf(absolutePath(*moved)) != folderOf(absolutePath(file.path));
    if (moving_.empty()) moving_ = isFolder(from_) ? draft_.files().list(from_) : std::vector{from_};
    return std::ranges::any_of(moving_, [&](const std::string& path) { return mayName(file, path); });
  }

  Result<> rewriteOthers() {
    for (const MentioningFile& file : mentioningFiles(draft_)) {
      if (!file.unread.empty() && mayConcern(file)) draft_.noteUnread(file.unread);
      if (file.mentions.empty()) continue;
      const std::vector<std::string> names = draft_.search().namesOf(file.path);
      std::vector<std::string> paths;
      paths.reserve(file.mentions.size());
      for (const PathMention& mention : file.mentions) paths.push_back(respell(names, mention.path));
      if (std::ranges::equal(paths, file.mentions, {}, {}, &PathMention::path)) continue;
      Result<std::string> bytes = withMentions(draft_, file, paths);
      if (!bytes) return fail(bytes.error());
      draft_.write(file.path, std::move(*bytes));
    }
    return {};
  }

  ProjectDraft& draft_;
  std::map<std::string, std::string> realFolders_;
  std::string from_;
  std::string to_;
  std::string realFrom_;
  bool movesLink_;
  /// The files that move, listed at the first need.
  std::vector<std::string> moving_;
};

bool liesBelow(const std::string& path, const std::string& folder) {
  return pathAfterMove(throughFolderLinks(path), realPath(folder), "").has_value();
}

Result<> checkMove(Workspace& workspace, const std::string& root, const std::string& from,
                   const std::string& to) {
  if (!isOnDisk(from)) return fail("missing-file", "there is no such file or folder to move", {from});
  if (isOnDisk(to) || isSymbolicLink(to))
    return fail("file-exists", "there is a file here already; remove it, or choose another name", {to});
  if (pathAfterMove(to, from, to)) return fail("bad-edit", "a folder cannot move into itself", {from});
  if (pathAfterMove(pathIn(root, kProjectFileName), from, to)) {
    return fail("bad-edit",
                "this marks the project's root, and cannot move inside it; move the whole project by hand",
                {from});
  }
  if (!liesBelow(to, root)) {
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

std::string locateFile(Workspace& workspace, const std::string& path) {
  return workspace.state().library().assets().moves().locate(normalPath(path));
}

Result<Refactored> moveFile(Workspace& workspace, const std::string& from, const std::string& to,
                            const RefactorOptions& options) {
  const std::string source = normalPath(from);
  std::string root = projectOfFile(workspace, source);
  if (Result<> whole = recoverFiles(root); !whole) return fail(whole.error());
  const std::string target =
      isFolder(to) || to.ends_with('/') ? pathIn(to, fileNameOf(source)) : normalPath(to);
  // A file may leave a submodule for the project around it.
  if (!liesBelow(target, root)) root = enclosingProject(workspace.state().library().assets().files(), root);
  if (Result<> fits = checkMove(workspace, root, source, target); !fits) return fail(fits.error());
  return ProjectDraft::open(workspace, root, {}, noCell)
      .and_then([&](const std::unique_ptr<ProjectDraft>& draft) {
        return FileMove(*draft, source, target).run().and_then([&] {
          return draft->finish(
              "Move " + std::string(fileNameOf(source)) + " to " + pathFromFolder(root, target), options);
        });
      });
}

}  // namespace diorama
