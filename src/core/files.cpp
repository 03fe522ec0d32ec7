#include <diorama/files.hpp>
#include <filesystem>

#include "core/disk.hpp"
#include "core/paths.hpp"

namespace diorama {
namespace {

class DiskFiles final : public FileSource {
 public:
  Result<std::string> read(const std::string& path) const override { return readFile(path); }

  std::string identity(const std::string& path) const override {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(absolutePath(path), error);
    return error ? absolutePath(path) : real.string();
  }
};

}  // namespace

std::string FileSource::identity(const std::string& path) const { return normalPath(path); }

std::shared_ptr<FileSource> diskFiles() {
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
    if (sameButForCase(name, wanted)) return missingFile(path, name);
  }
  return missingFile(path, {});
}

}  // namespace diorama
