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

  /// Opens a pack and returns the path of its main scene. It replaces an earlier mount of the pack, unless it
  /// fails.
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
  /// The mounted packs, by the identity of their mount points.
  mutable std::map<std::string, std::shared_ptr<const PackArchive>> packs_;
};

}  // namespace diorama
