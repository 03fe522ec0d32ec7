#include "edit/save/file_transaction.hpp"

#include <algorithm>
#include <array>
#include <diorama/write_lock.hpp>
#include <filesystem>
#include <set>
#include <vector>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/platform/file_system.hpp"
#include "edit/definitions.hpp"
#include "edit/reload/disk_stamp.hpp"

namespace diorama {
namespace {

/// Version 2 has one more field at its start: the identity of the project's folder.
constexpr std::string_view kFirstRecoveryFileHeading = "diorama journal 1\n";
constexpr std::string_view kRecoveryFileHeading = "diorama journal 2\n";

/// Each field is its length, or "-" for nothing, on a line, and then its bytes.
void appendField(std::string& recoveryFile, const std::optional<std::string>& field) {
  recoveryFile += field ? std::to_string(field->size()) + "\n" : "-\n";
  if (field) recoveryFile += *field;
}

bool readField(std::string_view& recoveryFile, std::optional<std::string>& field) {
  const std::size_t end = recoveryFile.find('\n');
  if (end == std::string_view::npos) return false;
  const std::string_view head = recoveryFile.substr(0, end);
  recoveryFile.remove_prefix(end + 1);
  if (head == "-") return true;
  const std::optional<std::size_t> size = parseIndex(head);
  if (!size || *size > recoveryFile.size()) return false;
  field = recoveryFile.substr(0, *size);
  recoveryFile.remove_prefix(*size);
  return true;
}

std::string recoveryFileOf(const std::string& root, std::span<const FileOperation> operations) {
  std::string recoveryFile(kRecoveryFileHeading);
  appendField(recoveryFile, folderIdentity(root));
  for (const FileOperation& operation : operations) {
    appendField(recoveryFile, pathFromFolder(root, absolutePath(operation.path)));
    appendField(recoveryFile,
                operation.movedTo.empty() ? "" : pathFromFolder(root, absolutePath(operation.movedTo)));
    appendField(recoveryFile, operation.before);
    appendField(recoveryFile, operation.after);
  }
  return recoveryFile;
}

/// A recovery file that was written in another copy of the project may come from a stranger. It may therefore
/// restore only the project's visible files, and outside the project only a JSON file whose current bytes it
/// knows.
bool mayRestore(const std::string& root, const FileOperation& operation) {
  const auto isVisibleInside = [&](const std::string& path) {
    const std::string fromRoot = pathFromFolder(realPath(root), realPath(path));
    return !fromRoot.starts_with('.') && fromRoot.find("/.") == std::string::npos;
  };
  if (!operation.movedTo.empty())
    return isVisibleInside(operation.path) && isVisibleInside(operation.movedTo);
  return isVisibleInside(operation.path) ||
         (operation.after && hasExtension(realPath(operation.path), ".json"));
}

std::optional<std::vector<FileOperation>> readRecoveryFile(const std::string& root,
                                                           std::string_view recoveryFile) {
  const bool hasIdentity = recoveryFile.starts_with(kRecoveryFileHeading);
  if (!hasIdentity && !recoveryFile.starts_with(kFirstRecoveryFileHeading)) return std::nullopt;
  recoveryFile.remove_prefix(kRecoveryFileHeading.size());
  std::optional<std::string> identity;
  if (hasIdentity && !readField(recoveryFile, identity)) return std::nullopt;
  const bool writtenHere = identity == folderIdentity(root);
  std::vector<FileOperation> operations;
  while (!recoveryFile.empty()) {
    std::array<std::optional<std::string>, 4> fields;
    const auto read = [&](std::optional<std::string>& field) { return readField(recoveryFile, field); };
    if (!std::ranges::all_of(fields, read)) return std::nullopt;
    const std::string movedTo = fields[1].value_or("");
    operations.push_back({pathIn(root, fields[0].value_or("")), movedTo.empty() ? "" : pathIn(root, movedTo),
                          std::move(fields[2]), std::move(fields[3])});
    if (!writtenHere && !mayRestore(root, operations.back())) return std::nullopt;
  }
  return operations;
}

/// Up to the first that holds something, and never the root.
void removeEmptyFolders(const std::string& root, const std::string& file) {
  for (std::string folder(folderOf(absolutePath(file)));
       folder.starts_with(root + "/") && removeEmptyFolder(folder);) {
    folder = std::string(folderOf(folder));
  }
}

Result<> perform(const FileOperation& operation, Durability durability = Durability::Sync) {
  const std::string& target = operation.movedTo.empty() ? operation.path : operation.movedTo;
  const bool deletes = operation.movedTo.empty() && !operation.after;
  std::error_code error;
  if (deletes) {
    std::filesystem::remove(target, error);
  } else {
    std::filesystem::create_directories(folderOf(absolutePath(target)), error);
  }
  if (!error && !operation.movedTo.empty()) std::filesystem::rename(operation.path, target, error);
  if (error) return fail("write-failed", "cannot change this file: " + error.message(), {target});
  return operation.movedTo.empty() && operation.after
             ? writeFileAtomically(target, *operation.after, durability)
             : Result<>{};
}

/// Waiting once for the file system is far quicker than waiting for each of many files.
Result<> syncAll(const std::string& root, std::span<const FileOperation> operations) {
  constexpr std::size_t kFew = 32;
  std::error_code error;
  if (operations.size() > kFew) {
    error = syncFileSystem(root);
  } else {
    for (const FileOperation& operation : operations) {
      const std::string path = absolutePath(operation.movedTo.empty() ? operation.path : operation.movedTo);
      if (!error) error = syncFile(path);
      if (!error) error = syncFile(std::string(folderOf(path)));
    }
  }
  if (!error) return {};
  return fail("write-failed", "the disk did not take the files: " + error.message(), {operations[0].path});
}

/// Takes back those that were done. A file that someone has changed since is left alone.
Result<> takeBack(const std::string& root, std::span<const FileOperation> operations) {
  for (std::size_t i = operations.size(); i-- > 0;) {
    const FileOperation& operation = operations[i];
    const bool moves = !operation.movedTo.empty();
    removeLeftoverOf(operation.path);
    const std::optional<std::string> now = moves ? std::nullopt : bytesOnDisk(operation.path);
    // A power cut may leave a file that was just replaced empty.
    const bool done = moves ? isOnDisk(operation.movedTo) && !isOnDisk(operation.path)
                            : now == operation.after || now == "";
    if (Result<> undone = done ? perform(operation.reversed()) : Result<>{}; !undone) return undone;
    if (moves || !operation.before) removeEmptyFolders(root, moves ? operation.movedTo : operation.path);
  }
  return perform({pathIn(root, kRecoveryFileName), "", {}, {}});
}

/// The caller holds the lock.
Result<> recoverIn(const std::string& root) {
  const std::string path = pathIn(root, kRecoveryFileName);
  removeLeftoverOf(path);
  const std::optional<std::string> recoveryFile = bytesOnDisk(path);
  if (!recoveryFile) return {};
  if (const auto operations = readRecoveryFile(root, *recoveryFile)) return takeBack(root, *operations);
  return fail(
      "bad-asset",
      "this record of an interrupted change cannot be used; check the project's files, then delete it",
      {path});
}

}  // namespace

FileOperation FileOperation::reversed() const {
  return movedTo.empty() ? FileOperation{path, "", after, before} : FileOperation{movedTo, path, {}, {}};
}

bool isOnDisk(const std::string& path) {
  std::error_code unreachable;
  return std::filesystem::exists(path, unreachable);
}

std::optional<std::string> bytesOnDisk(const std::string& path) {
  Result<std::string> bytes = readFile(path);
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

Result<> changeFiles(const std::string& root, std::span<const FileOperation> operations) {
  if (operations.size() < 2) return operations.empty() ? Result<>{} : perform(operations[0]);
  const std::string folder = absolutePath(root.empty() ? "." : root);
  const std::string recoveryFile = pathIn(folder, kRecoveryFileName);
  const Result<WriteLock> lock = WriteLock::acquire({recoveryFile});
  if (!lock) return fail(lock.error());
  Result<> result = recoverIn(folder).and_then(
      [&] { return writeFileAtomically(recoveryFile, recoveryFileOf(folder, operations)); });
  if (!result) return result;
  for (const FileOperation& operation : operations) {
    if (result) result = perform(operation, Durability::NoSync);
  }
  if (result) result = syncAll(folder, operations);
  if (result) result = perform({recoveryFile, "", {}, {}});
  // If even the rollback fails, the recovery file stays and the next open tries again.
  if (!result) (void)takeBack(folder, operations);
  return result;
}

Result<> recoverFiles(const std::string& folder) {
  for (std::string at = absolutePath(folder.empty() ? "." : folder);; at = std::string(folderOf(at))) {
    const std::string recoveryFile = pathIn(at, kRecoveryFileName);
    if (isOnDisk(recoveryFile) || isOnDisk(leftoverOf(recoveryFile))) {
      // If its writer is still running, the recovery file is gone by the time that we hold the lock.
      Result<> recovered = WriteLock::acquire({recoveryFile}).and_then([&](const WriteLock& /*lock*/) {
        return recoverIn(at);
      });
      if (!recovered) return recovered;
    }
    if (at.size() <= 1) return {};
  }
}

Result<> recoverFile(const std::string& path) {
  removeLeftoverOf(path);
  const std::string named(folderOf(absolutePath(path)));
  const std::string real(folderOf(realPath(path)));
  return recoverFiles(named).and_then([&] { return real == named ? Result<>{} : recoverFiles(real); });
}

Result<> rollBackInterruptedWrites(const std::string& path) { return recoverFile(path); }

Result<WriteLock> lockForWriting(const std::vector<std::string>& paths) {
  Result<WriteLock> lock = WriteLock::acquire(paths);
  std::set<std::string> folders;
  for (const std::string& path : paths) {
    if (!lock || !folders.emplace(folderOf(path)).second) continue;
    if (Result<> whole = recoverFile(path); !whole) return fail(whole.error());
  }
  return lock;
}

}  // namespace diorama
