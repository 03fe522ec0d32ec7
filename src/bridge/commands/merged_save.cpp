#include "bridge/commands/merged_save.hpp"

#include <fmt/core.h>

#include <diorama/write_lock.hpp>

#include "assets/content_pool.hpp"
#include "assets/project/moved_files.hpp"
#include "bridge/limits.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/workspace_state.hpp"

namespace diorama::bridge {
namespace {

/// A try fails only if a program that does not take the write lock wrote a file during the one before.
constexpr int kSaveTries = 4;
/// The game stands still while a save waits for another writer.
constexpr std::chrono::seconds kLockPatience{3};

std::string hexDigestOf(std::string_view bytes) {
  const ContentHash hash = hashOf(bytes);
  return fmt::format("{:016x}{:016x}", hash[0], hash[1]);
}

/// A file whose unsaved edits did not merge with the disk.
struct DisputedFile {
  std::string path;
  /// What the disk held just before the merge was tried.
  std::string theirs;
  /// Objects as the protocol sends them.
  Value::Array places;
  /// False when one version must replace the other, as when the file on disk does not parse.
  bool mergeable = true;
};

/// Merges one file if that needs no choice.
std::optional<DisputedFile> tryMerge(Workspace& workspace, const std::string& path) {
  if (!isOnDisk(path)) return std::nullopt;
  DisputedFile file{path, bytesOnDisk(path).value_or("")};
  const Result<std::vector<Conflict>> conflicts = mergeWithDisk(workspace, path);
  if (!conflicts) {
    file.mergeable = false;
    const std::string cause = "the file on disk cannot be merged: " + conflicts.error().first().text();
    file.places.emplace_back(
        Value::Object{{"conflict", "file"}, {"address", "/"}, {"cause", cause}, {"file", path}});
    return file;
  }
  if (conflicts->empty()) return std::nullopt;
  for (const Conflict& conflict : *conflicts) file.places.emplace_back(conflict.toJson()).set("file", path);
  return file;
}

Result<> resolveDispute(Workspace& workspace, const DisputedFile& file, OnConflict keep) {
  // The choice was for this version. The next try of the save will ask about a newer one.
  if (bytesOnDisk(file.path).value_or("") != file.theirs) return {};
  if (file.mergeable) return mergeWithDisk(workspace, file.path, keep).map([](const auto& /*settled*/) {});
  if (keep == OnConflict::TakeTheirs) return workspace.reload(file.path);
  workspace.keep(file.path);
  return {};
}

Value conflictOf(const Workspace& workspace, const std::vector<DisputedFile>& files) {
  std::string versions;
  Value::Array places;
  for (const DisputedFile& file : files) {
    versions += file.path + hexDigestOf(workspace.text(file.path).value_or("")) + hexDigestOf(file.theirs);
    places.insert(places.end(), file.places.begin(), file.places.end());
  }
  const std::size_t count = places.size();
  places.resize(std::min(count, kMaxListedProblems));
  return Value::Object{{"id", hexDigestOf(versions)}, {"count", count}, {"places", std::move(places)}};
}

/// Such as `fox scale: both sides changed it, and 2 more`.
std::string summaryOf(const Value& first, std::size_t count) {
  const std::string& field = first["field"].asString();
  return fmt::format("{}{}: {}{}", first["address"].asString(), field.empty() ? "" : " " + field,
                     first["cause"].asString(), count > 1 ? fmt::format(", and {} more", count - 1) : "");
}

/// `path` itself, unless its project records that the file was moved from there.
std::string presentPlaceOf(Workspace& workspace, const std::string& path) {
  return workspace.state().library().assets().moves().locate(path);
}

std::string freeCopyName(const std::string& path) {
  std::string name = path + ".unsaved";
  for (int number = 2; isOnDisk(name); ++number) name = fmt::format("{}.unsaved{}", path, number);
  return name;
}

Diagnostic writeUnsavedCopy(Workspace& workspace, const std::string& path) {
  const std::optional<DisputedFile> disputed = tryMerge(workspace, path);
  const std::string copy = freeCopyName(path);
  const Result<> written =
      workspace.text(path).and_then([&](const std::string& text) { return writeFile(copy, text); });
  if (!written) {
    return {Severity::Error,
            "write-failed",
            {path},
            "its unsaved edits are lost, since no copy could be written: " + written.error().first().message};
  }
  std::string advice = "to keep them, rename the copy over this file";
  if (disputed) {
    advice = fmt::format(
        "the copy lacks what changed on disk meanwhile, which conflicts ({}), so compare the two with "
        "`diorama diff`",
        summaryOf(disputed->places.front(), disputed->places.size()));
  } else if (const std::string place = presentPlaceOf(workspace, path); place != path) {
    advice = fmt::format(
        "this file was moved to {}, which may have changed since, so compare the two with `diorama diff`",
        place);
  }
  return {Severity::Warning,
          "unsaved-edits",
          {path},
          fmt::format("its edits were not saved, but {} is a copy that has them; {}", copy, advice)};
}

}  // namespace

Result<> saveMerged(Workspace& workspace, const ConflictChoice& choice, Value& conflict) {
  const Result<WriteLock> lock = WriteLock::acquire(workspace.unsaved(), kLockPatience);
  if (!lock) return fail(lock.error());
  for (int tries = 1;; ++tries) {
    Result<> saved = workspace.save({.runTimeChanges = false});
    if (saved || saved.error().first().code != "changed-on-disk" || tries == kSaveTries) return saved;

    const std::string& refused = saved.error().first().where.file;
    if (const std::string place = presentPlaceOf(workspace, refused); place != refused) {
      return fail("changed-on-disk",
                  fmt::format("this file was moved to {}, so nothing was saved; move it back with `diorama "
                              "mv` and save again",
                              place),
                  {refused});
    }

    std::vector<DisputedFile> disputed;
    for (const std::string& path : workspace.unsaved()) {
      if (std::optional<DisputedFile> file = tryMerge(workspace, path)) disputed.push_back(std::move(*file));
    }
    if (disputed.empty()) continue;
    if (Value found = conflictOf(workspace, disputed); found["id"].asString() != choice.id) {
      conflict = std::move(found);
      const auto count = static_cast<std::size_t>(conflict["count"].asNumber());
      return fail("changed-on-disk",
                  fmt::format("this file changed on disk in a way that conflicts with the unsaved edits "
                              "({}); nothing was saved, so choose which side to keep",
                              summaryOf(disputed.front().places.front(), count)),
                  {disputed.front().path});
    }
    for (const DisputedFile& file : disputed) {
      if (Result<> settled = resolveDispute(workspace, file, choice.keep); !settled) return settled;
    }
  }
}

Diagnostics writeUnsavedCopies(Workspace& workspace) {
  Diagnostics report;
  for (const std::string& path : workspace.unsaved()) report.push_back(writeUnsavedCopy(workspace, path));
  return report;
}

}  // namespace diorama::bridge
