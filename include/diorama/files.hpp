/// @file
/// Where a world's files come from.
#pragma once

#include <diorama/result.hpp>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// The name of the file that marks a project's root, and holds its settings.
inline constexpr std::string_view kProjectFileName = "diorama.project.json";

/// Implement this to read scenes and models from an archive or a network. Calls may come from any thread.
class FileSource {
 public:
  virtual ~FileSource() = default;

  /// Reads a whole file, or fails with `missing-file` or `limit`. The caller adds the location that named the
  /// file.
  virtual Result<std::string> read(const std::string& path) const = 0;
  /// A string that is equal for all the paths that lead to the same file.
  virtual std::string identity(const std::string& path) const;
  /// The files at any depth below `folder`, sorted, without what is hidden (a name that starts with a dot)
  /// or in `node_modules`. Only the search for a GUID needs it; by default there are none.
  virtual std::vector<std::string> list(const std::string& folder) const;
};

/// The file system. It reads regular files only: a folder, a pipe or a device is refused.
std::shared_ptr<const FileSource> diskFiles();

/// Replaces or makes a file on disk in one step: after a crash or a failure (`write-failed`) the old file is
/// whole. Its permissions stay, and so does a symbolic link to it. The folder must exist.
Result<> writeFile(const std::string& path, std::string_view bytes);

/// Files held in memory. Do not change them while a world is reading.
class MemoryFiles final : public FileSource {
 public:
  /// Adds a file, or replaces it.
  void write(const std::string& path, std::string bytes);
  /// Drops a file, if it is there.
  void erase(const std::string& path);
  Result<std::string> read(const std::string& path) const override;
  std::vector<std::string> list(const std::string& folder) const override;

 private:
  std::map<std::string, std::string> files_;
};

}  // namespace diorama
