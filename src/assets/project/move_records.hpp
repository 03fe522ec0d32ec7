/// What one project file says about the files that `diorama mv` has moved.
#pragma once

#include <diorama/value.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace diorama {

/// The member of the project file that maps old paths to new ones. A folder's two paths end in `/`.
inline constexpr const char* kMovedKey = "moved";

/// All paths here start from the project's root.
class MoveRecords {
 public:
  /// An entry that is not a pair of paths inside the project is ignored.
  explicit MoveRecords(const Value& project);

  struct Step {
    std::string path;
    /// The key under `moved`, as written; "" if the move is known only from the GUID.
    std::string record;
  };

  bool any() const { return !newPaths_.empty() || !guids_.empty(); }
  /// Where the file at `path` went by one entry of `moved`: its own, or else that of its nearest folder.
  std::optional<Step> next(const std::string& path) const;
  /// Where the file went according to `guids`, in which a moved file keeps the GUID derived from its first
  /// path.
  std::optional<Step> nextByGuid(const std::string& path) const;
  /// Whether the file at `path` may have had a different path before.
  bool mayHaveMoved(const std::string& path) const;
  /// The paths that the file had before, by any number of entries of `moved`.
  std::vector<std::string> formerPaths(const std::string& path) const;
  /// The path from which the file's recorded GUID was derived, if that is the same file name in one of these
  /// folders.
  std::optional<std::string> formerPathByGuid(const std::string& path,
                                              std::span<const std::string> folders) const;

 private:
  std::map<std::string, Step> newPaths_;
  std::multimap<std::string, std::string> oldPaths_;
  std::map<std::string, std::string> guids_;
  std::map<std::string, std::string> guidOwners_;
};

/// The most `moved` entries that one path is followed through. This also stops a cycle of them.
inline constexpr std::size_t kMostMoves = 64;

}  // namespace diorama
