#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "core/platform/descriptor.hpp"
#include "core/platform/disk.hpp"

namespace diorama {
namespace {

thread_local const std::function<int(WriteStep)>* writeFaultHook = nullptr;

/// False, with errno set, when a test makes this step fail.
bool stepAllowed(WriteStep step) {
  errno = writeFaultHook != nullptr ? (*writeFaultHook)(step) : 0;
  return errno == 0;
}

/// The file that a chain of symbolic links ends at, whether or not it exists.
std::filesystem::path endOfLinks(std::filesystem::path path) {
  constexpr int kMaxLinks = 40;
  for (int hop = 0; hop < kMaxLinks; ++hop) {
    std::error_code notALink;
    const std::filesystem::path next = std::filesystem::read_symlink(path, notALink);
    if (notALink) break;
    path = path.parent_path() / next;
  }
  return path;
}

/// The name of the temporary file that will replace `target`. It follows from the target's name, so that what
/// a killed process left can be found again. Writers of one target at one time count `attempt` up.
std::string temporaryName(const std::filesystem::path& target, unsigned attempt) {
  const std::size_t hash = std::hash<std::string>{}(target.filename().string());
  return target.parent_path() / fmt::format(".diorama-{:016x}-{}.tmp", hash, attempt);
}

bool isStillNamed(const Descriptor& file, const std::string& name) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && lstat(name.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

/// Deletes a temporary file whose writer has died. A living writer holds a lock on its file, and only the
/// holder of that lock ever renames or deletes it.
void removeIfAbandoned(const std::string& name) {
  const Descriptor file(open(name.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0 && isStillNamed(file, name)) unlink(name.c_str());
}

/// Gives an open file the extended attributes of the file at `from`, its access list among them. False with
/// errno set.
bool copyAttributes(const char* from, int to) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  // The new file may have inherited one from its folder.
  fremovexattr(to, kAccessList);
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t length = listxattr(from, names.data(), names.size());
  if (length <= 0) return length == 0 || errno == ENOTSUP;
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const char* name = names.data(); name < names.data() + length; name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(from, name, value.data(), value.size());
    if (size >= 0 && fsetxattr(to, name, value.data(), static_cast<std::size_t>(size), 0) == 0) continue;
    // The other kinds, such as security labels, belong to the system, which may forbid setting them.
    const std::string_view failed = name;
    if (failed.starts_with("user.") || failed == kAccessList) return false;
  }
  return true;
}

/// A temporary file beside the target, which takes the new content and then the target's place. A step that
/// fails returns false with errno set.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& target)
      : target_(target), folder_(target.has_parent_path() ? target.parent_path().string() : ".") {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  bool create(mode_t mode) {
    if (!stepAllowed(WriteStep::Create)) return false;
    for (unsigned attempt = 0;; ++attempt) {
      std::string name = temporaryName(target_, attempt);
      removeIfAbandoned(name);
      file_ = Descriptor(open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
      if (!file_ && errno != EEXIST) return false;
      // Until it is locked, another writer can take the new file for an abandoned one.
      if (!file_ || (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) continue;
      if (!isStillNamed(file_, name)) continue;
      name_ = std::move(name);
      lock_ = Descriptor(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0));
      return static_cast<bool>(lock_);
    }
  }

  bool fill(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count =
          stepAllowed(WriteStep::Write) ? write(file_.get(), bytes.data(), bytes.size()) : -1;
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
  }

  bool inherit(const struct stat& old) {
    // Only root may give a file away; anyone else keeps at least its group where they can.
    if (fchown(file_.get(), old.st_uid, old.st_gid) != 0) {
      std::ignore = fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid);
    }
    // Some file systems have no permissions to set.
    return stepAllowed(WriteStep::Permissions) && copyAttributes(target_.c_str(), file_.get()) &&
           (fchmod(file_.get(), old.st_mode & ALLPERMS) == 0 || errno == EPERM || errno == ENOTSUP);
  }

  bool commit(Durability durability) {
    const bool sync = durability == Durability::Sync;
    if (sync && !(stepAllowed(WriteStep::Sync) && fsync(file_.get()) == 0)) return false;
    if (!stepAllowed(WriteStep::Close) || !file_.close()) return false;
    if (!stepAllowed(WriteStep::Rename) || std::rename(name_.c_str(), target_.c_str()) != 0) return false;
    name_.clear();
    // The file is replaced by now, so a folder that cannot be synced is no failure.
    if (sync) fsync(Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
    return true;
  }

 private:
  std::filesystem::path target_;
  std::string folder_;
  std::string name_;
  Descriptor file_;
  /// A duplicate that keeps the lock after `file_` is closed, which is when late write errors show.
  Descriptor lock_;
};

Failure notWritten(const std::string& path, std::string_view cause) {
  return fail("write-failed", fmt::format("cannot write the file: {}; nothing was changed", cause), {path});
}

Failure notWritten(const std::string& path, int error) {
  return notWritten(path,
                    error == ENOENT ? "its folder does not exist" : std::generic_category().message(error));
}

}  // namespace

WriteFaults::WriteFaults(std::function<int(WriteStep)> hook)
    : hook_(std::move(hook)), outer_(std::exchange(writeFaultHook, &hook_)) {}

WriteFaults::~WriteFaults() { writeFaultHook = outer_; }

std::string leftoverOf(const std::string& path) { return temporaryName(endOfLinks(path), 0); }

void removeLeftoverOf(const std::string& path) { removeIfAbandoned(leftoverOf(path)); }

Result<> writeFileAtomically(const std::string& path, std::string_view bytes, Durability durability) {
  if (path.empty() || path.find('\0') != std::string::npos) return notWritten(path, "that is no file name");
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return notWritten(path, errno);
  if (exists && !S_ISREG(old.st_mode)) return notWritten(path, "it is a folder, a pipe or a device");
  if (exists && access(path.c_str(), W_OK) != 0) return notWritten(path, errno);

  Replacement replacement(endOfLinks(path));
  if (replacement.create(exists ? S_IRUSR | S_IWUSR : DEFFILEMODE) && replacement.fill(bytes) &&
      (!exists || replacement.inherit(old)) && replacement.commit(durability)) {
    return {};
  }
  return notWritten(path, errno);
}

}  // namespace diorama
