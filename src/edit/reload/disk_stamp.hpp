/// Tells cheaply whether files changed on disk.
#pragma once

#include <cstdint>
#include <diorama/mesh.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace diorama {

struct WorkspaceState;

/// The absolute path, with symbolic links resolved as far as the path exists.
std::string realPath(const std::string& path);

class DiskWatch {
 public:
  /// Notes the state of the files that a workspace has just read.
  void start(const WorkspaceState& workspace);
  void add(const std::string& path);
  /// Takes the file as it is now for known, so that it does not count as changed.
  void accept(const std::string& path);
  /// The files in use, and the added ones, that may have changed since the last call.
  std::vector<std::string> changed(const WorkspaceState& workspace);
  /// After `changed`: the same question for an open scene file that it did not look at.
  bool changedWhileUnused(const std::string& path);
  bool added(const std::string& path) const { return added_.contains(path); }

 private:
  struct Stamp {
    /// All zero for a file that is not there.
    std::int64_t modified = 0;
    std::int64_t size = 0;
    std::uint64_t inode = 0;
    /// A hash of the content, kept while the file is so recent that another write might not change its
    /// timestamp.
    std::optional<ContentHash> content;
  };

  static Stamp stampOf(const std::string& path);
  static void hashIfRecent(Stamp& stamp, const std::string& path);
  bool update(const std::string& path, bool isScene);

  std::map<std::string, Stamp> stamps_;
  std::set<std::string> added_;
  /// When the files in use were last listed, by the clock that the file system uses.
  std::int64_t listedAt_ = 0;
  /// The cached list of files in use, and the WorldState::structureVersion and workspace version it was made
  /// at.
  std::vector<std::string> inUse_;
  std::pair<std::uint64_t, std::uint64_t> listedFor_;
};

}  // namespace diorama
