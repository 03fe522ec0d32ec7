/// Changes several files as one: all of them or none, even if the process is killed on the way.
///
/// A journal in the project's root holds the way back until the last file is done. Whoever next opens a
/// scene of that project and finds it there takes the finished part back.
#pragma once

#include <diorama/result.hpp>
#include <optional>
#include <span>
#include <string>

namespace diorama {

inline constexpr std::string_view kJournalName = ".diorama-journal";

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

/// In order; it makes the folders on the way. Fails with `write-failed`, and then nothing has changed.
Result<> changeFiles(const std::string& root, std::span<const FileOperation> operations);
/// Takes back what a killed changeFiles left, if there is a journal in this folder or one above it.
Result<> recoverFiles(const std::string& folder);

}  // namespace diorama
