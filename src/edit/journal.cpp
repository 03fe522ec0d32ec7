#include "edit/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <vector>

#include "core/descriptor.hpp"
#include "core/disk.hpp"
#include "core/paths.hpp"
#include "edit/definitions.hpp"
#include "edit/disk_stamp.hpp"

namespace diorama {
namespace {

constexpr std::string_view kJournalHeading = "diorama journal 1\n";

/// Keeps other processes from changing or recovering a project at the same time.
class ProjectLock {
 public:
  explicit ProjectLock(const std::string& root)
      : folder_(open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    // A file system without locks is no reason to refuse the work.
    flock(folder_.get(), LOCK_EX);
  }

  int folder() const { return folder_.get(); }

 private:
  Descriptor folder_;
};

/// Each field is its length, or "-" for nothing, on a line, and then its bytes.
void appendField(std::string& journal, const std::optional<std::string>& field) {
  journal += field ? std::to_string(field->size()) + "\n" : "-\n";
  if (field) journal += *field;
}

bool readField(std::string_view& journal, std::optional<std::string>& field) {
  const std::size_t end = journal.find('\n');
  if (end == std::string_view::npos) return false;
  const std::string_view head = journal.substr(0, end);
  journal.remove_prefix(end + 1);
  if (head == "-") return true;
  const std::optional<std::size_t> size = parseIndex(head);
  if (!size || *size > journal.size()) return false;
  field = journal.substr(0, *size);
  journal.remove_prefix(*size);
  return true;
}

std::string journalOf(const std::string& root, std::span<const FileOperation> operations) {
  std::string journal(kJournalHeading);
  for (const FileOperation& operation : operations) {
    appendField(journal, pathFromFolder(root, absolutePath(operation.path)));
    appendField(journal,
                operation.movedTo.empty() ? "" : pathFromFolder(root, absolutePath(operation.movedTo)));
    appendField(journal, operation.before);
    appendField(journal, operation.after);
  }
  return journal;
}

/// A journal may come with a stranger's project, so it is trusted with no more than a refactoring needs:
/// the project's visible files, and elsewhere a JSON file whose present bytes it knows.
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

std::optional<std::vector<FileOperation>> readJournal(const std::string& root, std::string_view journal) {
  if (!journal.starts_with(kJournalHeading)) return std::nullopt;
  journal.remove_prefix(kJournalHeading.size());
  std::vector<FileOperation> operations;
  while (!journal.empty()) {
    std::array<std::optional<std::string>, 4> fields;
    const auto read = [&](std::optional<std::string>& field) { return readField(journal, field); };
    if (!std::ranges::all_of(fields, read)) return std::nullopt;
    const std::string movedTo = fields[1].value_or("");
    operations.push_back({pathIn(root, fields[0].value_or("")), movedTo.empty() ? "" : pathIn(root, movedTo),
                          std::move(fields[2]), std::move(fields[3])});
    if (!mayRestore(root, operations.back())) return std::nullopt;
  }
  return operations;
}

/// Up to the first that holds something, and never the root.
void removeEmptyFolders(const std::string& root, const std::string& file) {
  for (std::string folder(folderOf(absolutePath(file)));
       folder.starts_with(root + "/") && rmdir(folder.c_str()) == 0;) {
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
Result<> syncAll(const ProjectLock& project, std::span<const FileOperation> operations) {
  constexpr std::size_t kFew = 32;
  bool synced = operations.size() <= kFew || syncfs(project.folder()) == 0;
  for (const FileOperation& operation : operations.first(operations.size() <= kFew ? operations.size() : 0)) {
    const std::string path = absolutePath(operation.movedTo.empty() ? operation.path : operation.movedTo);
    for (const std::string& each : {path, std::string(folderOf(path))}) {
      const Descriptor file(open(each.c_str(), O_RDONLY | O_CLOEXEC));
      synced = synced && (!file || fsync(file.get()) == 0 || errno == EINVAL);
    }
  }
  if (synced) return {};
  return fail("write-failed", "the disk did not take the files: " + std::generic_category().message(errno),
              {operations[0].path});
}

/// Takes back those that were done. A file that someone has changed since is left alone.
Result<> takeBack(const std::string& root, std::span<const FileOperation> operations) {
  for (std::size_t i = operations.size(); i-- > 0;) {
    const FileOperation& operation = operations[i];
    const bool moves = !operation.movedTo.empty();
    const std::optional<std::string> now = moves ? std::nullopt : bytesOnDisk(operation.path);
    // A power cut may leave a file that was just replaced empty.
    const bool done = moves ? isOnDisk(operation.movedTo) && !isOnDisk(operation.path)
                            : now == operation.after || now == "";
    if (Result<> undone = done ? perform(operation.reversed()) : Result<>{}; !undone) return undone;
    if (moves || !operation.before) removeEmptyFolders(root, moves ? operation.movedTo : operation.path);
  }
  return perform({pathIn(root, kJournalName), "", {}, {}});
}

/// The caller holds the lock.
Result<> recoverIn(const std::string& root) {
  const std::string path = pathIn(root, kJournalName);
  const std::optional<std::string> journal = bytesOnDisk(path);
  if (!journal) return {};
  if (const auto operations = readJournal(root, *journal)) return takeBack(root, *operations);
  return fail(
      "bad-asset",
      "this record of an interrupted change cannot be used; check the project's files, then delete it",
      {path});
}

}  // namespace

FileOperation FileOperation::reversed() const {
  return movedTo.empty() ? FileOperation{path, "", after, before} : FileOperation{movedTo, path, {}, {}};
}

bool isOnDisk(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::optional<std::string> bytesOnDisk(const std::string& path) {
  Result<std::string> bytes = readFile(path);
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

Result<> changeFiles(const std::string& root, std::span<const FileOperation> operations) {
  if (operations.size() < 2) return operations.empty() ? Result<>{} : perform(operations[0]);
  const std::string folder = absolutePath(root.empty() ? "." : root);
  const std::string journal = pathIn(folder, kJournalName);
  const ProjectLock lock(folder);
  Result<> result =
      recoverIn(folder).and_then([&] { return writeFileAtomically(journal, journalOf(folder, operations)); });
  if (!result) return result;
  for (const FileOperation& operation : operations) {
    if (result) result = perform(operation, Durability::NoSync);
  }
  if (result) result = syncAll(lock, operations);
  if (result) result = perform({journal, "", {}, {}});
  // If even this fails the journal stays, and the next open tries again.
  if (!result) (void)takeBack(folder, operations);
  return result;
}

Result<> recoverFiles(const std::string& folder) {
  for (std::string at = absolutePath(folder.empty() ? "." : folder);; at = std::string(folderOf(at))) {
    if (isOnDisk(pathIn(at, kJournalName))) {
      const ProjectLock lock(at);
      return recoverIn(at);
    }
    if (at.size() <= 1) return {};
  }
}

}  // namespace diorama
