#include "core/platform/file_system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "core/platform/descriptor.hpp"

namespace diorama {
namespace {

std::int64_t nanosecondsOf(const timespec& time) {
  return (std::int64_t{time.tv_sec} * 1'000'000'000) + time.tv_nsec;
}

std::error_code lastSystemError() { return {errno, std::generic_category()}; }

}  // namespace

FileStamp stampOfFile(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {nanosecondsOf(status.st_ctim), status.st_size, status.st_ino};
}

std::int64_t fileClock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanosecondsOf(now);
}

std::string folderIdentity(const std::string& folder) {
  struct statx status{};
  statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &status);
  return fmt::format("{} {}.{}", std::uint64_t{status.stx_ino}, std::int64_t{status.stx_btime.tv_sec},
                     std::uint32_t{status.stx_btime.tv_nsec});
}

bool removeEmptyFolder(const std::string& path) { return rmdir(path.c_str()) == 0; }

std::error_code syncFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // EINVAL comes from a file system that has nothing to sync.
  return !file || fsync(file.get()) == 0 || errno == EINVAL ? std::error_code() : lastSystemError();
}

std::error_code syncFileSystem(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && syncfs(file.get()) == 0 ? std::error_code() : lastSystemError();
}

FolderLock::FolderLock(const std::string& folder, std::error_code& error)
    : folder_(std::make_unique<Descriptor>()) {
  *folder_ = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  error = *folder_ ? std::error_code() : lastSystemError();
}

FolderLock::~FolderLock() = default;

bool FolderLock::tryLock() { return flock(folder_->get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

}  // namespace diorama
