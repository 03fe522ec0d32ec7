/// The one rule for a path that leads nowhere because of a move, as happens when one branch runs
/// `diorama mv` and another goes on writing the old paths.
///
/// 1. A path that leads to a file means that file. Nothing else is looked at.
/// 2. Otherwise it means the file that a project file above it records as moved from there.
/// 3. Otherwise, if a file that was itself moved holds the path, it starts from that file's former folder.
#pragma once

#include <cstdint>
#include <diorama/files.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "assets/project/move_records.hpp"

namespace diorama {

/// Whether a read failed because the file does not exist.
template <class T>
bool isMissing(const Result<T>& result) {
  return !result && result.error().first().code == "missing-file";
}

/// A file source that can also locate moved files. `read` takes its path literally, and remembers it: most
/// paths arrive already joined to their folder, so rule 3 has to look for their holder among the files that
/// were read. Any thread may call it.
class MovedFiles final : public FileSource {
 public:
  /// `below` must outlive it.
  explicit MovedFiles(const FileSource& below);
  ~MovedFiles() override;

  Result<std::string> read(const std::string& path) const override;
  std::string identity(const std::string& path) const override { return below_.identity(path); }
  std::vector<std::string> list(const std::string& folder) const override { return below_.list(folder); }

  /// The file that a written path, joined to its folder, means. That is `path` itself unless a move explains
  /// why nothing is there.
  std::string locate(const std::string& path) const;
  /// Like `locate`, but reuses earlier answers.
  std::string locateCached(const std::string& path) const;
  /// The last answer that `locate` gave for this path, without reading any file.
  std::string lastLocated(const std::string& path) const;
  /// For a path at which a file exists: the current path of another file that was moved away from there, or
  /// "".
  std::string formerOwner(const std::string& path) const;
  /// Whether `locate` or `formerOwner` could affect any of the paths written in this file.
  bool concerns(const std::string& holder) const;

  /// Each path that `locate` has redirected, and its new path.
  std::map<std::string, std::string> redirects() const;
  /// The entries of `moved` that `locate` has relied on: the identity of the project's root, and the key.
  std::set<std::pair<std::string, std::string>> usedRecords() const;
  /// Clears the caches of `locateCached` and `concerns`.
  void forgetAnswers() const;
  /// Call it when any file, including a project file, may have changed.
  void forget() const;

 private:
  struct Project;
  /// The identity of a file that was found, and the `moved` entries that led to it.
  struct Trail {
    std::string file;
    std::vector<std::pair<std::string, std::string>> records;
  };
  struct WrittenPath {
    std::string holder;
    std::string text;
    auto operator<=>(const WrittenPath&) const = default;
  };

  bool exists(const std::string& path) const;
  std::vector<std::shared_ptr<Project>> projectsAbove(const std::string& identity) const;
  std::shared_ptr<Project> projectAt(const std::string& folder) const;
  std::optional<Trail> follow(const std::string& identity) const;
  std::optional<Trail> fromFormerFolder(const std::string& path) const;
  std::vector<std::string> formerPaths(Project& project, const std::string& fromRoot) const;
  void indexMovedHolders() const;
  std::string spelledLike(const std::string& path, const std::string& identity) const;

  const FileSource& below_;
  const bool onDisk_;

  mutable std::mutex mutex_;
  /// The projects, by the identity of their folders. A folder without a project file has no records.
  mutable std::unordered_map<std::string, std::shared_ptr<Project>> projects_;
  /// Counts the calls of `forget`, which is the only sign of change for a project file that is not on disk.
  mutable std::int64_t forgotten_ = 0;
  /// The files read so far that can hold paths, and those of them that `written_` does not cover yet.
  mutable std::set<std::string> holders_;
  mutable std::set<std::string> unindexed_;
  /// The paths written in moved files, by the absolute path that each means from its file's current folder.
  mutable std::unordered_map<std::string, std::set<WrittenPath>> written_;
  mutable std::unordered_map<std::string, std::string> located_;
  /// Caches for `concerns` whether a folder has records of moves at or above it.
  mutable std::map<std::string, bool> hasRecordsAbove_;
  mutable std::map<std::string, std::string> redirects_;
  mutable std::set<std::pair<std::string, std::string>> usedRecords_;
};

/// A file source for paths written in files: if one leads nowhere, it reads the file that `locate` finds.
class FollowedFiles final : public FileSource {
 public:
  explicit FollowedFiles(const MovedFiles& files) : files_(files) {}

  Result<std::string> read(const std::string& path) const override;
  std::string identity(const std::string& path) const override { return files_.identity(path); }

 private:
  const MovedFiles& files_;
};

}  // namespace diorama
