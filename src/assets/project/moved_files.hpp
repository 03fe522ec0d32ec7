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

/// Whether a read failed for want of a file.
template <class T>
bool isMissing(const Result<T>& result) {
  return !result && result.error().first().code == "missing-file";
}

/// Reads exactly the paths that it is given, and remembers which those were: most paths arrive here already
/// joined to their folder, so rule 3 has to look for their holder among the files that were read.
/// Calls may come from any thread.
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
  /// The same, from memory where it has been asked before.
  std::string locateCached(const std::string& path) const;
  /// Where `locate` last led this path, without a look at any file.
  std::string lastLocated(const std::string& path) const;
  /// For a path that leads to a file: another file that was moved away from that same path, or "".
  std::string formerOwner(const std::string& path) const;
  /// Whether `locate` or `formerOwner` could have anything to say about the paths in this file.
  bool concerns(const std::string& holder) const;

  /// Each path that `locate` has led elsewhere, and where to.
  std::map<std::string, std::string> redirects() const;
  /// The entries of `moved` that `locate` has relied on: the identity of the project's root, and the key.
  std::set<std::pair<std::string, std::string>> usedRecords() const;
  /// Empties the memory of `locateCached` and `concerns`.
  void forgetAnswers() const;
  /// For when any file, a project file too, may have changed.
  void forget() const;

 private:
  struct Project;
  /// A file that was found, by its identity, and the entries that led there.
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
  /// By the identity of the folder. One that has no project file has no records.
  mutable std::unordered_map<std::string, std::shared_ptr<Project>> projects_;
  /// Counts the calls of `forget`, which is the only sign of change for a project file that is not on disk.
  mutable std::int64_t forgotten_ = 0;
  /// The files read so far that can hold paths, and those of them that `written_` does not cover yet.
  mutable std::set<std::string> holders_;
  mutable std::set<std::string> unindexed_;
  /// The paths in moved files, by the absolute path that each spells from where its file is.
  mutable std::unordered_map<std::string, std::set<WrittenPath>> written_;
  mutable std::unordered_map<std::string, std::string> located_;
  /// By folder, for `concerns`.
  mutable std::map<std::string, bool> hasRecordsAbove_;
  mutable std::map<std::string, std::string> redirects_;
  mutable std::set<std::pair<std::string, std::string>> usedRecords_;
};

/// A source for the paths that files hold: where one leads nowhere, it reads what `locate` finds.
class FollowedFiles final : public FileSource {
 public:
  explicit FollowedFiles(const MovedFiles& files) : files_(files) {}

  Result<std::string> read(const std::string& path) const override;
  std::string identity(const std::string& path) const override { return files_.identity(path); }

 private:
  const MovedFiles& files_;
};

}  // namespace diorama
