#include <algorithm>
#include <diorama/write_lock.hpp>
#include <filesystem>
#include <map>
#include <set>
#include <thread>

#include "assets/project/guids.hpp"
#include "core/platform/file_system.hpp"
#include "edit/reload/disk_stamp.hpp"

namespace diorama {
namespace {

/// The folder that stands for the files of `folder`: the outermost project root at or above it, so that all
/// writers agree whatever root they work with. With no such root, the nearest folder that exists.
std::string lockFolderOf(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  fs::path chosen;
  std::error_code absent;
  for (fs::path at = folder;; at = at.parent_path()) {
    const bool isRoot = marksProjectRoot(*diskFiles(), at);
    if (isRoot || (chosen.empty() && fs::is_directory(at, absent))) chosen = at;
    if (!at.has_relative_path()) return chosen;
  }
}

Result<std::shared_ptr<FolderLock>> lockFolder(const std::string& folder,
                                               std::chrono::steady_clock::time_point deadline) {
  using namespace std::chrono_literals;
  thread_local std::map<std::string, std::weak_ptr<FolderLock>> held;
  std::erase_if(held, [](const auto& entry) { return entry.second.expired(); });
  if (auto mine = held[folder].lock()) return mine;

  std::error_code error;
  auto opened = std::make_shared<FolderLock>(folder, error);
  // A folder that may not be read cannot be locked, which is no reason to refuse to write in it.
  if (error && error != std::errc::permission_denied)
    return fail("write-failed", "cannot lock this folder: " + error.message(), {folder});
  for (auto pause = 1ms; !opened->tryLock(); pause = std::min(pause * 2, 16ms)) {
    if (std::chrono::steady_clock::now() >= deadline) {
      return fail(
          "locked",
          "another program is still writing in this folder, so nothing was changed; try again when it "
          "has finished (`lslocks` names it)",
          {folder});
    }
    std::this_thread::sleep_for(pause);
  }
  held[folder] = opened;
  return opened;
}

}  // namespace

Result<WriteLock> WriteLock::acquire(const std::vector<std::string>& files,
                                     std::chrono::milliseconds patience) {
  // The clock counts nanoseconds, in which `milliseconds::max()` would overflow.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(100);
  const auto deadline = std::chrono::steady_clock::now() + std::min(patience, kLongest);
  std::set<std::filesystem::path> parents;
  for (const std::string& file : files) parents.insert(std::filesystem::path(realPath(file)).parent_path());
  // Everyone locks in the same order, so no two writers wait for each other.
  std::set<std::string> folders;
  for (const std::filesystem::path& parent : parents) folders.insert(lockFolderOf(parent));
  WriteLock lock;
  for (const std::string& folder : folders) {
    Result<std::shared_ptr<FolderLock>> locked = lockFolder(folder, deadline);
    if (!locked) return fail(locked.error());
    lock.folders_.push_back(std::move(*locked));
  }
  return lock;
}

}  // namespace diorama
