#include "assets/project/moved_files.hpp"

#include <algorithm>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "assets/project/written_paths.hpp"
#include "core/folder_survey.hpp"
#include "core/paths.hpp"
#include "core/platform/file_system.hpp"
#include "document/encoding.hpp"

namespace diorama {

struct MovedFiles::Project {
  std::string root;
  FileStamp stamp;
  std::optional<MoveRecords> records;
  /// The project's folders relative to its root, listed on first use.
  std::vector<std::string> folders;
};

MovedFiles::MovedFiles(const FileSource& below) : below_(below), onDisk_(isDiskBacked(below)) {}

MovedFiles::~MovedFiles() = default;

Result<std::string> MovedFiles::read(const std::string& path) const {
  Result<std::string> bytes = below_.read(path);
  if (bytes && mayHoldPaths(path)) {
    const std::lock_guard lock(mutex_);
    holders_.insert(path);
    unindexed_.insert(path);
  }
  return bytes;
}

/// A file that is there but cannot be read exists: its own error is the one to report.
bool MovedFiles::exists(const std::string& path) const {
  if (onDisk_ && packRootOf(path).empty()) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    return error ? error == std::errc::permission_denied : !std::filesystem::is_directory(status);
  }
  return !isMissing(below_.read(path));
}

std::shared_ptr<MovedFiles::Project> MovedFiles::projectAt(const std::string& folder) const {
  const std::string path = pathIn(folder, kProjectFileName);
  const bool plain = onDisk_ && packRootOf(path).empty();
  const FileStamp stamp = plain ? stampOfFile(path) : FileStamp{.changed = forgotten_};
  std::shared_ptr<Project>& project = projects_[folder];
  if (project && project->stamp == stamp) return project;
  const bool wasKnown = project != nullptr;
  project = std::make_shared<Project>(Project{folder, stamp, {}, {}});
  if (plain && stamp == FileStamp{}) return project;
  const Result<Value> json =
      below_.read(path).and_then([&](std::string&& bytes) { return parseJsonFile(std::move(bytes), path); });
  if (json) project->records.emplace(*json);
  // With other records, other files count as moved.
  if (json && wasKnown) unindexed_ = holders_;
  return project;
}

/// Nearest first. Nothing outside a pack speaks for the files in it.
std::vector<std::shared_ptr<MovedFiles::Project>> MovedFiles::projectsAbove(
    const std::string& identity) const {
  std::vector<std::shared_ptr<Project>> projects;
  for (std::string_view folder = folderOf(identity);; folder = folderOf(folder)) {
    if (auto project = projectAt(std::string(folder)); project->records)
      projects.push_back(std::move(project));
    if (folder.empty() || folder == "/" || folder.ends_with(kPackMark)) return projects;
  }
}

/// Rule 2.
std::optional<MovedFiles::Trail> MovedFiles::follow(const std::string& identity) const {
  Trail trail{identity, {}};
  const auto step = [&](auto next) {
    for (const std::shared_ptr<Project>& project : projectsAbove(trail.file)) {
      const auto found = ((*project->records).*next)(pathFromFolder(project->root, trail.file));
      if (!found) continue;
      trail.file = pathIn(project->root, found->path);
      trail.records.emplace_back(project->root, found->record);
      return true;
    }
    return false;
  };
  while (trail.records.size() < kMostMoves && (step(&MoveRecords::next) || step(&MoveRecords::nextByGuid))) {
    // No move makes a model of a scene. A keyed asset would forget that it was used as a prefab.
    const bool changesKind = hasExtension(identity, ".json") && isModelName(trail.file);
    if (!changesKind && exists(trail.file)) return trail;
  }
  return std::nullopt;
}

void MovedFiles::indexMovedHolders() const {
  for (const std::string& holder : std::exchange(unindexed_, {})) {
    const std::string identity = below_.identity(holder);
    const auto moved = [&](const std::shared_ptr<Project>& project) {
      return project->records->mayHaveMoved(pathFromFolder(project->root, identity));
    };
    // A pack lists GUIDs for all its files, and none of them has moved inside it.
    if (!packRootOf(identity).empty() || std::ranges::none_of(projectsAbove(identity), moved)) continue;
    for (const std::string& text : pathsWrittenIn(holder, below_.read(holder).value_or("")))
      written_[absolutePath(pathBeside(holder, text))].insert({identity, text});
  }
}

std::vector<std::string> MovedFiles::formerPaths(Project& project, const std::string& fromRoot) const {
  std::vector<std::string> paths = project.records->formerPaths(fromRoot);
  if (!paths.empty() || !project.records->mayHaveMoved(fromRoot)) return paths;
  if (project.folders.empty()) {
    std::set<std::string> folders{""};
    for (const std::string& file : below_.list(project.root)) {
      std::string folder = pathFromFolder(project.root, file);
      while (folders.insert(folder = std::string(folderOf(folder))).second) {
      }
    }
    project.folders.assign(folders.begin(), folders.end());
  }
  if (auto former = project.records->formerPathByGuid(fromRoot, project.folders))
    paths.push_back(std::move(*former));
  return paths;
}

/// Rule 3. Where two former folders lead to two files, it takes neither.
std::optional<MovedFiles::Trail> MovedFiles::fromFormerFolder(const std::string& path) const {
  indexMovedHolders();
  const auto mentions = written_.find(absolutePath(path));
  if (mentions == written_.end()) return std::nullopt;
  std::optional<Trail> found;
  for (const auto& [holder, text] : mentions->second) {
    for (const std::shared_ptr<Project>& project : projectsAbove(holder)) {
      for (const std::string& former : formerPaths(*project, pathFromFolder(project->root, holder))) {
        const std::string meant = below_.identity(pathBeside(pathIn(project->root, former), text));
        std::optional<Trail> trail = exists(meant) ? Trail{meant, {}} : follow(meant);
        if (!trail) continue;
        if (found && found->file != trail->file) return std::nullopt;
        if (!found) found = Trail{trail->file, {}};
        found->records.insert(found->records.end(), trail->records.begin(), trail->records.end());
        auto step = project->records->next(former);
        for (std::size_t i = 0; step && i < kMostMoves; ++i, step = project->records->next(step->path))
          found->records.emplace_back(project->root, step->record);
      }
    }
  }
  return found;
}

/// Relative when `path` is, as the paths in messages are.
std::string MovedFiles::spelledLike(const std::string& path, const std::string& identity) const {
  if (path.starts_with('/')) return identity;
  return pathFromFolder(below_.identity("."), identity);
}

std::string MovedFiles::locate(const std::string& path) const {
  // Only the disk can be asked cheaply, so with another source that question comes last.
  if (path.empty() || (onDisk_ && packRootOf(path).empty() && exists(path))) return path;
  const std::lock_guard lock(mutex_);
  std::optional<Trail> trail = follow(below_.identity(path));
  if (!trail) trail = fromFormerFolder(path);
  if (!trail || exists(path)) {
    redirects_.erase(path);
    return path;
  }
  usedRecords_.insert(trail->records.begin(), trail->records.end());
  return redirects_[path] = spelledLike(path, trail->file);
}

std::string MovedFiles::locateCached(const std::string& path) const {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = located_.find(path); known != located_.end()) return known->second;
  }
  std::string found = locate(path);
  const std::lock_guard lock(mutex_);
  return located_[path] = std::move(found);
}

std::string MovedFiles::lastLocated(const std::string& path) const {
  const std::lock_guard lock(mutex_);
  const auto found = redirects_.find(path);
  return found == redirects_.end() ? path : found->second;
}

std::string MovedFiles::formerOwner(const std::string& path) const {
  const std::string identity = below_.identity(path);
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Project>& project : projectsAbove(identity)) {
    const auto step = project->records->next(pathFromFolder(project->root, identity));
    if (!step || !exists(path)) continue;
    const std::string went = pathIn(project->root, step->path);
    const std::optional<Trail> trail = exists(went) ? Trail{went, {}} : follow(went);
    if (trail && below_.identity(trail->file) != identity) return spelledLike(path, trail->file);
  }
  return {};
}

bool MovedFiles::concerns(const std::string& holder) const {
  const std::lock_guard lock(mutex_);
  if (!redirects_.empty()) return true;
  const auto [entry, isNew] = hasRecordsAbove_.try_emplace(std::string(folderOf(holder)));
  if (isNew) {
    entry->second = std::ranges::any_of(projectsAbove(below_.identity(holder)),
                                        [](const auto& project) { return project->records->any(); });
  }
  return entry->second;
}

std::map<std::string, std::string> MovedFiles::redirects() const {
  const std::lock_guard lock(mutex_);
  return redirects_;
}

std::set<std::pair<std::string, std::string>> MovedFiles::usedRecords() const {
  const std::lock_guard lock(mutex_);
  return usedRecords_;
}

void MovedFiles::forgetAnswers() const {
  const std::lock_guard lock(mutex_);
  if (!located_.empty()) located_.clear();
  hasRecordsAbove_.clear();
}

void MovedFiles::forget() const {
  forgetAnswers();
  const std::lock_guard lock(mutex_);
  ++forgotten_;
}

Result<std::string> FollowedFiles::read(const std::string& path) const {
  Result<std::string> bytes = files_.read(path);
  if (!isMissing(bytes)) return bytes;
  const std::string found = files_.locate(path);
  return found == path ? bytes : files_.read(found);
}

}  // namespace diorama
