// Settles a file that git left unmerged, from the three versions in its index.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/git.hpp>
#include <diorama/review.hpp>
#include <diorama/write_lock.hpp>
#include <filesystem>

#include "core/paths.hpp"
#include "document/format/field_path.hpp"
#include "project/git/commits.hpp"
#include "project/git/run_git.hpp"
#include "project/git/unrelated_files.hpp"

namespace diorama::detail {
namespace {

constexpr std::array<const char*, 3> kStageNames{"base", "ours", "theirs"};

class Settlement {
 public:
  /// `name` is the path as the user gave it.
  Settlement(std::string name, OnConflict onConflict, bool keepBoth)
      : name_(std::move(name)), onConflict_(onConflict), keepBoth_(keepBoth) {
    std::error_code error;
    path_ = std::filesystem::weakly_canonical(absolutePath(name_), error).string();
    std::string folder(folderOf(path_));
    while (folder.size() > 1 && !std::filesystem::is_directory(folder, error))
      folder = std::string(folderOf(folder));
    top_ = askGit(folder, {"rev-parse", "--show-toplevel"});
  }

  Result<SettledFile> run() {
    if (std::error_code ignored; std::filesystem::is_directory(path_, ignored))
      return fail("git", "this is a folder; name the files that `git status` lists as unmerged", {name_});
    if (top_.empty()) return fail("git", "this file is in no git repository", {name_});
    blobs_ = unmergedBlobs(path_);
    if (blobs_ == Blobs{})
      return fail("git", "git has no conflict in this file; `git status` lists the unmerged ones", {name_});
    for (std::size_t stage = 0; stage < versions_.size(); ++stage) {
      if (Result<> read = readStage(stage); !read) return fail(std::move(read.error()));
    }
    findVersionsInGit(top_, path_, blobs_, versions_);
    for (const std::size_t side : {1, 2}) {
      const std::string destination = movedElsewhere(versions_[0], versions_[side], path_);
      if (!destination.empty() && !blobs_[3 - side].empty() && versions_[side].path == versions_[0].path)
        return carryChanges(side, destination);
    }
    if (!keepBoth_ && areUnrelatedFiles(versions_)) {
      if (onConflict_ == OnConflict::Mark) return unrelatedFiles(name_);
      return chooseOrDelete();
    }
    return blobs_[1].empty() || blobs_[2].empty() ? chooseOrDelete() : mergeInPlace();
  }

 private:
  /// The blob hashes by merge stage; "" for a version that does not exist.
  using Blobs = std::array<std::string, 3>;

  Blobs unmergedBlobs(const std::string& path) const {
    Blobs blobs;
    // Each entry reads "MODE HASH STAGE\tPATH".
    for (const std::string& entry : split(askGit(top_, {"ls-files", "--unmerged", "-z", "--", path}), '\0')) {
      const std::size_t tab = entry.find('\t');
      if (tab == std::string::npos || pathIn(top_, entry.substr(tab + 1)) != path) continue;
      const std::vector<std::string> words = split(entry.substr(0, tab), ' ');
      blobs.at(std::stoul(words.at(2)) - 1) = words[1];
    }
    return blobs;
  }

  /// With the line ends and the encoding that git would give it in the working tree.
  Result<> readStage(std::size_t stage) {
    versions_[stage].name = fmt::format("{} ({})", name_, kStageNames[stage]);
    if (blobs_[stage].empty()) return {};
    std::optional<std::string> bytes =
        runGit(top_, {"cat-file", "--filters", "--path=" + pathFromFolder(top_, path_), blobs_[stage]});
    if (!bytes) return fail("git", "git cannot read this version", {versions_[stage].name});
    versions_[stage].bytes = std::move(*bytes);
    return {};
  }

  Result<MergedScene> merge(const std::string& path) const {
    return mergeScenes(versions_[0], versions_[1], versions_[2], onConflict_,
                       {.path = path, .keepBoth = keepBoth_, .writesCells = true});
  }

  SettledFile outcome(std::string path, MergedScene merged) const {
    for (Diagnostic& warning : merged.warnings) warning.where.file = path;
    const bool settled = merged.conflicts.empty() || onConflict_ != OnConflict::Mark;
    return {std::move(path), settled, std::move(merged.conflicts), std::move(merged.warnings)};
  }

  Result<> changeIndex(std::vector<std::string> words) const {
    if (runGit(top_, std::move(words))) return {};
    return fail("git", "git cannot change its index; `git status` will say why", {name_});
  }

  Result<> writeAndStage(const std::string& path, const std::string& bytes) const {
    return writeFile(path, bytes).and_then([&] { return changeIndex({"add", "--force", "--", path}); });
  }

  /// Gives the unmerged path one side's version, or deletes it if that side has none.
  Result<> takeSide(std::size_t side, const std::string& bytes) const {
    return blobs_[side].empty() ? changeIndex({"rm", "--force", "--", path_}) : writeAndStage(path_, bytes);
  }

  Result<SettledFile> mergeInPlace() const {
    const Result<WriteLock> lock = WriteLock::acquire({path_});
    if (!lock) return fail(lock.error());
    Result<MergedScene> merged = merge(path_);
    if (!merged) return fail(std::move(merged.error()));
    if (Result<> written = writeCells(*merged); !written) return fail(std::move(written.error()));
    const std::string bytes = std::move(merged->bytes);
    SettledFile settled = outcome(name_, std::move(*merged));
    return (settled.staged ? writeAndStage(path_, bytes) : writeFile(path_, bytes)).map([&] {
      return std::move(settled);
    });
  }

  /// Git may have merged other changes into those files already. They are written only with a scene that is
  /// settled, since git's index has no way back for them.
  Result<> writeCells(MergedScene& scene) const {
    if (scene.cells.empty()) return {};
    std::vector<std::string> results;
    for (const ChangedCell& cell : scene.cells) {
      const std::string shown = pathFromFolder(".", cell.path);
      if (unmergedBlobs(cell.path) != Blobs{})
        return fail("conflict", fmt::format("{}; settle {} first", cell.cause, shown), {name_});
      Result<MergedScene> merged = diskFiles()->read(cell.path).and_then([&](std::string present) {
        return mergeScenes({cell.before, shown}, {std::move(present), shown}, {cell.after, shown},
                           OnConflict::TakeTheirs, {.path = cell.path});
      });
      if (!merged) return fail(std::move(merged.error()));
      if (!merged->conflicts.empty()) {
        return fail("conflict",
                    fmt::format("{}, and that file has other changes now: {}", cell.cause,
                                merged->conflicts[0].text()),
                    {name_});
      }
      results.push_back(std::move(merged->bytes));
    }
    if (!scene.conflicts.empty() && onConflict_ == OnConflict::Mark) {
      std::string message = fmt::format(
          "{}, so the conflicts cannot be marked; choose with --ours or --theirs", scene.cells[0].cause);
      for (const Conflict& conflict : scene.conflicts) message += "\nconflict: " + conflict.text();
      return fail("conflict", message, {name_});
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const ChangedCell& cell = scene.cells[i];
      if (Result<> written = writeAndStage(cell.path, results[i]); !written) return written;
      scene.warnings.push_back(
          {Severity::Warning, "moved-to-cell", {}, cell.cause + ", so that file is changed and staged too"});
    }
    return {};
  }

  Result<SettledFile> chooseOrDelete() const {
    if (onConflict_ == OnConflict::Mark) {
      return fail("conflict",
                  fmt::format("{} has no such file; choose whether it stays, with --ours or --theirs",
                              kStageNames[blobs_[1].empty() ? 1 : 2]),
                  {name_});
    }
    const std::size_t side = onConflict_ == OnConflict::TakeOurs ? 1 : 2;
    // Git can put conflict markers into the index, when the sides moved one file to two places.
    const std::string bytes =
        MarkedScene::sideOf(versions_[side].bytes,
                            side == 1 ? MarkedScene::Side::Ours : MarkedScene::Side::Theirs)
            .value_or(versions_[side].bytes);
    if (const auto parsed = diffScenes({}, {bytes, versions_[side].name}); !parsed)
      return fail(parsed.error());
    const Result<WriteLock> lock = WriteLock::acquire({path_});
    if (!lock) return fail(lock.error());
    return takeSide(side, bytes).map([&] { return SettledFile{blobs_[side].empty() ? "" : name_, true}; });
  }

  /// For a move that git did not see, because it rewrote too many lines or a new file took the old path.
  Result<SettledFile> carryChanges(std::size_t mover, const std::string& destination) {
    const std::string shown = pathFromFolder(".", destination);
    if (unmergedBlobs(destination) != Blobs{}) {
      return fail("conflict",
                  fmt::format("{} moved this file to {}, which is unmerged too; merge the two by hand",
                              kStageNames[mover], shown),
                  {name_});
    }
    const Result<WriteLock> lock = WriteLock::acquire({path_, destination});
    if (!lock) return fail(lock.error());
    Result<std::string> moved = diskFiles()->read(destination);
    if (!moved) return fail(std::move(moved.error()));
    const std::string successor = std::exchange(versions_[mover].bytes, std::move(*moved));
    versions_[mover].path = destination;
    versions_[mover].name = shown;
    Result<MergedScene> merged = merge(destination);
    if (!merged) return fail(std::move(merged.error()));
    if (Result<> written = writeCells(*merged); !written) return fail(std::move(written.error()));
    const std::string bytes = std::move(merged->bytes);
    SettledFile settled = outcome(shown, std::move(*merged));
    // Markers are not written, since git's index has no way back for a file that it counts as merged.
    if (!settled.staged) return settled;
    return writeAndStage(destination, bytes).and_then([&] { return takeSide(mover, successor); }).map([&] {
      return std::move(settled);
    });
  }

  std::string name_;
  OnConflict onConflict_;
  bool keepBoth_;
  std::string path_;
  std::string top_;
  Blobs blobs_;
  std::array<SceneVersion, 3> versions_;
};

}  // namespace

Result<SettledFile> settleFile(const std::string& path, OnConflict onConflict, bool keepBoth) {
  return Settlement(path, onConflict, keepBoth).run();
}

}  // namespace diorama::detail
