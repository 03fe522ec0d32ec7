/// Changes several files atomically: all or none, even if the process is killed halfway. A recovery file in
/// the project's root describes how to roll back until the last file is done. The next program that opens a
/// scene of the project and finds that file rolls the partial change back.
#pragma once

#include <diorama/result.hpp>
#include <diorama/write_lock.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/platform/disk.hpp"

namespace diorama {

inline constexpr std::string_view kRecoveryFileName = ".diorama-journal";

struct FileOperation {
  std::string path;
  /// If not empty, the file or folder moves to this path, and `before` and `after` are ignored.
  std::string movedTo;
  /// What the disk holds at `path` before and after; nothing for no file.
  std::optional<std::string> before;
  std::optional<std::string> after;

  FileOperation reversed() const;
};

bool isOnDisk(const std::string& path);
std::optional<std::string> bytesOnDisk(const std::string& path);

/// Locks the files' projects, and rolls back any partial change that a killed writer left there. Hold the
/// lock from checking the files until they are written.
Result<WriteLock> lockForWriting(const std::vector<std::string>& paths);
/// Performs the operations in order, and creates folders as needed. The caller must hold the lock. On failure
/// it returns `write-failed`, and nothing has changed.
Result<> changeFiles(const std::string& root, std::span<const FileOperation> operations);
/// Rolls back an interrupted `changeFiles`, if this folder or one above it has a recovery file.
Result<> recoverFiles(const std::string& folder);
/// Calls `recoverFiles` for a file's project, both by the file's name and by where its links lead. It also
/// deletes any temporary file left by an interrupted save of this file.
Result<> recoverFile(const std::string& path);

}  // namespace diorama
