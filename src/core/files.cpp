#include <algorithm>
#include <diorama/files.hpp>
#include <filesystem>

#include "core/folder_survey.hpp"
#include "core/lfs.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

class DiskFiles final : public FileSource {
 public:
  Result<std::string> read(const std::string& path) const override {
    return refuseLfsPointer(readFile(path), path);
  }

  std::string identity(const std::string& path) const override {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(absolutePath(path), error);
    return error ? absolutePath(path) : real.string();
  }

  std::vector<std::string> list(const std::string& folder) const override {
    namespace fs = std::filesystem;
    std::vector<std::string> paths;
    std::error_code error;
    fs::recursive_directory_iterator entry(folder.empty() ? "." : folder,
                                           fs::directory_options::skip_permission_denied, error);
    for (; !error && entry != fs::end(entry); entry.increment(error)) {
      std::error_code dangling;
      if (isUnlisted(entry->path().filename().native())) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file(dangling)) {
        paths.push_back(normalPath(entry->path().native()));
      }
    }
    std::ranges::sort(paths);
    return paths;
  }
};

}  // namespace

std::string FileSource::identity(const std::string& path) const { return normalPath(path); }

std::vector<std::string> FileSource::list(const std::string& /*folder*/) const { return {}; }

std::shared_ptr<const FileSource> diskFiles() {
  static const auto disk = std::make_shared<DiskFiles>();
  return disk;
}

Result<> writeFile(const std::string& path, std::string_view bytes) {
  return writeFileAtomically(path, bytes);
}

void MemoryFiles::write(const std::string& path, std::string bytes) {
  files_[normalPath(path)] = std::move(bytes);
}

void MemoryFiles::erase(const std::string& path) { files_.erase(normalPath(path)); }

Result<std::string> MemoryFiles::read(const std::string& path) const {
  const std::string wanted = normalPath(path);
  if (const auto found = files_.find(wanted); found != files_.end()) return found->second;
  for (const auto& [name, bytes] : files_) {
    if (lookAlike(name, wanted)) return missingFile(path, name);
  }
  return missingFile(path, {});
}

std::vector<std::string> MemoryFiles::list(const std::string& folder) const {
  std::vector<std::string> paths;
  for (const auto& [name, bytes] : files_) {
    // A file outside the folder starts with "..", which counts as hidden.
    const std::filesystem::path below = pathFromFolder(folder, name);
    if (std::none_of(below.begin(), below.end(),
                     [](const auto& segment) { return isUnlisted(segment.native()); }))
      paths.push_back(name);
  }
  return paths;
}

}  // namespace diorama
