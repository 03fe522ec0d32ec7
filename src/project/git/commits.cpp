#include "project/git/commits.hpp"

#include <diorama/review.hpp>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "document/format/field_path.hpp"
#include "edit/merge/fingerprinted_files.hpp"
#include "edit/merge/new_moves.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/git/run_git.hpp"

namespace diorama {
namespace {

/// Reads each blob once, since most files are the same in all three commits.
class GitBlobs {
 public:
  explicit GitBlobs(std::string top) : top_(std::move(top)) {}

  const std::string& top() const { return top_; }
  std::optional<std::string> read(const std::string& hash) {
    const std::lock_guard lock(mutex_);
    const auto [blob, added] = blobs_.try_emplace(hash);
    if (added) blob->second = runGit(top_, {"cat-file", "blob", hash});
    return blob->second;
  }

 private:
  std::string top_;
  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> blobs_;
};

/// The files of one commit. What lies outside the repository, in a submodule or behind a symbolic link is
/// read from the disk.
class CommitFiles final : public merging::FingerprintedFiles {
 public:
  CommitFiles(std::shared_ptr<GitBlobs> blobs, const std::string& commit) : blobs_(std::move(blobs)) {
    // Each entry reads "MODE TYPE HASH\tPATH".
    for (const std::string& entry :
         split(runGit(blobs_->top(), {"ls-tree", "-r", "-z", commit}).value_or(""), '\0')) {
      const std::size_t tab = entry.find('\t');
      if (tab == std::string::npos) continue;
      const std::size_t hash = entry.rfind(' ', tab) + 1;
      hashes_[entry.substr(tab + 1)] = entry.starts_with("100") ? entry.substr(hash, tab - hash) : "";
    }
  }

  Result<std::string> read(const std::string& path) const override {
    const std::string inside = pathFromFolder(blobs_->top(), path);
    if (inside.starts_with("../")) return diskFiles()->read(path);
    for (std::string at = inside; !at.empty(); at = std::string(folderOf(at))) {
      const auto entry = hashes_.find(at);
      if (entry == hashes_.end()) continue;
      if (entry->second.empty()) return diskFiles()->read(path);
      if (auto bytes = at == inside ? blobs_->read(entry->second) : std::nullopt) return std::move(*bytes);
      break;
    }
    return missingFile(path, "");
  }

  std::string fingerprint(const std::string& path) const override {
    const auto entry = hashes_.find(pathFromFolder(blobs_->top(), path));
    return entry != hashes_.end() ? entry->second : "";
  }

  /// The file with this content; of several, the one most like `wanted`. "" when there is none.
  std::string pathOf(const std::string& blob, const std::string& wanted) const {
    std::string found;
    for (const auto& [inside, hash] : hashes_) {
      if (hash != blob) continue;
      std::string path = pathIn(blobs_->top(), inside);
      if (path == wanted) return path;
      if (found.empty() || fileNameOf(path) == fileNameOf(wanted)) found = std::move(path);
    }
    return found;
  }

 private:
  std::shared_ptr<GitBlobs> blobs_;
  /// By path from the repository's folder; "" for a submodule or a symbolic link.
  std::map<std::string, std::string> hashes_;
};

/// As Commit::files describes them. Git is not asked until a file is read.
class CommittedScenes final : public FileSource {
 public:
  CommittedScenes(std::string top, std::string commit) : top_(std::move(top)), commit_(std::move(commit)) {}

  Result<std::string> read(const std::string& path) const override {
    if (!hasExtension(path, ".json") && isOnDisk(path)) return diskFiles()->read(path);
    std::call_once(listed_, [&] { files_.emplace(std::make_shared<GitBlobs>(top_), commit_); });
    std::error_code error;
    const std::string real = std::filesystem::weakly_canonical(absolutePath(path), error).string();
    return files_->read(error ? path : real);
  }
  std::string identity(const std::string& path) const override { return diskFiles()->identity(path); }
  std::vector<std::string> list(const std::string& folder) const override {
    return diskFiles()->list(folder);
  }

 private:
  std::string top_;
  std::string commit_;
  mutable std::once_flag listed_;
  mutable std::optional<CommitFiles> files_;
};

/// The commit that `git merge` is bringing in, or "". Git names it in a variable while its drivers run, and
/// in MERGE_HEAD once it has stopped.
std::string mergedCommit(const std::string& top) {
  constexpr std::string_view kPrefix = "GITHEAD_";
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text(*variable);
    if (text.starts_with(kPrefix))
      return std::string(text.substr(kPrefix.size(), text.find('=') - kPrefix.size()));
  }
  return askGit(top, {"rev-parse", "--quiet", "--verify", "MERGE_HEAD"});
}

/// The pairs of commits that may hold the base and theirs. A rebase, a cherry-pick and a stash each apply one
/// commit that HEAD lacks, and that commit brought in or took out `blob`.
std::vector<std::pair<std::string, std::string>> candidateCommits(const std::string& top,
                                                                  const std::string& blob) {
  if (const std::string theirs = mergedCommit(top); !theirs.empty())
    return {{askGit(top, {"merge-base", "HEAD", theirs}), theirs}};
  std::vector<std::pair<std::string, std::string>> pairs;
  const std::string found =
      askGit(top, {"log", "--max-count=8", "--format=%H", "--diff-merges=first-parent", "--no-patch",
                   "--no-show-signature", "--find-object=" + blob, "--all", "--not", "HEAD"});
  for (const std::string& commit : split(found, '\n')) {
    if (!commit.empty()) pairs.emplace_back(commit + "^", commit);
  }
  return pairs;
}

/// Git takes a file that both sides moved to one place, and rewrote, for two new ones.
void findBaseOfMovedFile(std::span<SceneVersion> versions, const std::string& path) {
  const FileSource& base = *versions[0].files;
  const std::string root = findProjectRoot(*diskFiles(), path);
  const merging::NewMoves ours(root, base, *versions[1].files);
  const merging::NewMoves theirs(root, base, *versions[2].files);
  for (const std::string& origin : ours.origins()) {
    // The origin may be any folder above the file.
    for (std::size_t at = path.size(); at != 0 && at != std::string::npos; at = path.rfind('/', at - 1)) {
      const std::string old = origin + path.substr(at);
      if (old == path || ours.follow(old) != path || theirs.follow(old) != path) continue;
      if (Result<std::string> bytes = base.read(old)) {
        versions[0].bytes = std::move(*bytes);
        versions[0].path = old;
        return;
      }
    }
  }
}

}  // namespace

Result<Commit> lastCommit(const std::string& path) {
  const std::string top = askGit(std::string(folderOf(absolutePath(path))), {"rev-parse", "--show-toplevel"});
  if (top.empty()) return fail("git", "this file is in no git repository; `diorama init` makes one", {path});
  const std::string line =
      askGit(top, {"log", "--max-count=1", "--no-show-signature", "--format=%H %s", "HEAD", "--"});
  const std::size_t space = line.find(' ');
  if (space == std::string::npos) return fail("git", "the repository has no commit yet", {path});
  const std::string hash = line.substr(0, space);
  return Commit{hash, line.substr(space + 1), std::make_shared<CommittedScenes>(top, hash)};
}

void findVersionsInGit(const std::string& top, const std::string& path,
                       const std::array<std::string, 3>& blobs, std::span<SceneVersion> versions) {
  const auto cache = std::make_shared<GitBlobs>(top);
  for (const auto& [base, theirs] : candidateCommits(top, blobs[blobs[2].empty() ? 0 : 2])) {
    const std::array<std::string, 3> commits{base, "HEAD", theirs};
    std::vector<std::pair<std::string, std::shared_ptr<const FileSource>>> found;
    for (std::size_t i = 0; i < commits.size() && found.size() == i; ++i) {
      const auto files = std::make_shared<CommitFiles>(cache, commits[i]);
      const std::string place = blobs[i].empty() ? path : files->pathOf(blobs[i], path);
      if (!place.empty()) found.emplace_back(place, files);
    }
    if (found.size() < commits.size()) continue;
    for (std::size_t i = 0; i < found.size(); ++i) std::tie(versions[i].path, versions[i].files) = found[i];
    if (blobs[0].empty() && !blobs[1].empty() && !blobs[2].empty()) findBaseOfMovedFile(versions, path);
    return;
  }
}

std::string movedElsewhere(const SceneVersion& base, const SceneVersion& side, const std::string& path) {
  if (!base.files || !side.files || base.bytes.empty()) return "";
  const merging::NewMoves moves(findProjectRoot(*diskFiles(), path), *base.files, *side.files);
  const std::string destination = moves.follow(base.path);
  return destination == base.path || destination == path ? "" : destination;
}

}  // namespace diorama
