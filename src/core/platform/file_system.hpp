/// What the library needs of the file system beyond `std::filesystem` and whole-file reads and writes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <system_error>

namespace diorama {

/// Changes whenever a file is written or replaced. All zero for a file that does not exist.
struct FileStamp {
  /// When the content or the attributes last changed, in nanoseconds on the clock of `fileClock`.
  std::int64_t changed = 0;
  std::int64_t size = 0;
  std::uint64_t inode = 0;

  bool operator==(const FileStamp&) const = default;
};

FileStamp stampOfFile(const std::string& path);

/// The present time in nanoseconds, on the coarse clock that the file system stamps files with.
std::int64_t fileClock();

/// A text that differs for each copy of a folder, and cannot be known by whoever sent the folder.
std::string folderIdentity(const std::string& folder);

/// Does nothing unless the path is an empty folder; a link to one stays. Returns whether it was removed.
bool removeEmptyFolder(const std::string& path);

/// Waits until a file or folder is on the disk. One that cannot be opened is skipped.
std::error_code syncFile(const std::string& path);
/// Waits until everything on the file system that holds `path` is on the disk.
std::error_code syncFileSystem(const std::string& path);

class Descriptor;

/// An advisory, exclusive lock on a folder. It leaves no file behind, and a killed process cannot keep it.
class FolderLock {
 public:
  /// Opens the folder without locking it. `error` is set if that fails.
  FolderLock(const std::string& folder, std::error_code& error);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// False only while another holds the lock. A folder that nobody can lock counts as locked.
  bool tryLock();

 private:
  std::unique_ptr<Descriptor> folder_;
};

}  // namespace diorama
