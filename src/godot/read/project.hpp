/// The files of a Godot project. Every read goes through here, and none leaves the project.
#pragma once

#include <diorama/files.hpp>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "godot/read/variant.hpp"

namespace diorama::godot {

/// The last extension in lower case, with its dot.
std::string extensionOf(const std::string& path);
bool isSceneFile(const std::string& path);
/// Whether the name is one that Godot gives a resource other than a scene.
bool isResourceFile(const std::string& path);

/// Paths start at the project's root.
class Project final : public FileSource {
 public:
  /// With `files` null it reads the disk.
  Project(std::filesystem::path root, const std::shared_ptr<const FileSource>& files);

  Result<std::string> read(const std::string& path) const override;
  /// The path as the user would write it, which also leads to the file.
  std::string shown(const std::string& path) const { return (root_ / path).lexically_normal(); }
  bool isOnDisk() const { return onDisk_; }

  /// All the files that Godot sees.
  const std::set<std::string>& paths() const { return paths_; }

  /// Reads a scene or a resource, once.
  const Result<const File*>& load(const std::string& path);
  /// The same for `project.godot` or an `.import` file.
  const Result<const File*>& loadSettings(const std::string& path);

  /// The file that a `res://` path, a `uid://` or a path from the file `holder` names. A `uid` wins if the
  /// project knows it. The file need not exist. Failures have no location.
  Result<std::string> locate(const std::string& written, std::uint64_t uid = 0,
                             const std::string& holder = "");

  /// 0 if it has none.
  std::uint64_t uidOfFile(const std::string& path);

 private:
  const Result<const File*>& parse(const std::string& path, bool isSettings);

  std::filesystem::path root_;
  std::shared_ptr<const FileSource> files_;
  bool onDisk_;
  std::set<std::string> paths_;
  std::deque<File> storage_;
  std::map<std::pair<std::string, bool>, Result<const File*>> loaded_;
  /// Made when a UID is first not at its path.
  std::optional<std::map<std::uint64_t, std::string>> pathsByUid_;
};

}  // namespace diorama::godot
