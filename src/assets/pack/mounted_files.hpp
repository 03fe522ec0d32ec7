#pragma once

#include <diorama/files.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "assets/pack/pack_archive.hpp"

namespace diorama {

/// The folder that stands for the inside of the pack at `path`: `town.pack!` for `town.pack`.
std::string mountPointOf(const std::string& path);

/// A source in which the paths that lead into a pack are read from the archive, and from nowhere else.
class MountedFiles final : public FileSource {
 public:
  explicit MountedFiles(std::shared_ptr<const FileSource> below) : below_(std::move(below)) {}

  /// Opens the pack, in place of its earlier state unless that fails. Returns the path of its main scene.
  Result<std::string> mount(const std::string& path, std::string bytes) const;

  /// A pack that is not mounted yet is mounted by the first path into it.
  Result<std::string> read(const std::string& path) const override;
  std::string identity(const std::string& path) const override;
  std::vector<std::string> list(const std::string& folder) const override;

 private:
  Result<std::string> readBytes(const std::string& path) const;
  std::shared_ptr<const PackArchive> mountedAt(const std::string& point) const;

  std::shared_ptr<const FileSource> below_;
  mutable std::mutex mutex_;
  /// By the identity of the mount point.
  mutable std::map<std::string, std::shared_ptr<const PackArchive>> packs_;
};

}  // namespace diorama
