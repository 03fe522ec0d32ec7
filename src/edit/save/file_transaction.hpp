/// Changes several files as one: all of them or none, even if the process is killed on the way.
///
/// A journal in the project's root holds the way back until the last file is done. Whoever next opens a
/// scene of that project and finds it there takes the finished part back.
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
  /// When given, the file or folder moves here, and the bytes are not looked at.
  std::string movedTo;
  /// What the disk holds at `path` before and after; nothing for no file.
  std::optional<std::string> before;
  std::optional<std::string> after;

  FileOperation reversed() const;
};

bool isOnDisk(const std::string& path);
std::optional<std::string> bytesOnDisk(const std::string& path);

/// Locks the files' projects, and takes back what a killed writer left there. Hold the lock from the check
/// that the files are as expected until they are written.
Result<WriteLock> lockForWriting(const std::vector<std::string>& paths);
/// For a caller that holds the lock. It works in order, and makes the folders on the way. Fails with
/// `write-failed`, and then nothing has changed.
Result<> changeFiles(const std::string& root, std::span<const FileOperation> operations);
/// Takes back what a killed changeFiles left, if there is a journal in this folder or one above it.
Result<> recoverFiles(const std::string& folder);
/// The same for the project of a file, by its name and by where its links lead. It also deletes the temporary
/// file that a killed save of this one left.
Result<> recoverFile(const std::string& path);

}  // namespace diorama
