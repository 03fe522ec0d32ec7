#include "assets/project/move_records.hpp"

#include <algorithm>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"

namespace diorama {
namespace {

/// Normalized, but a folder keeps its last `/`. It is "" for a path that leaves the project.
std::string recordedPath(const std::string& written) {
  const std::string path = normalPath(written);
  if (path.empty() || path == "." || path == ".." || path.starts_with('/') || path.starts_with("../"))
    return {};
  return written.ends_with('/') || written.ends_with('\\') ? path + "/" : path;
}

/// The keys that could speak for a file, nearest first: "a/b/c", "a/b/" and "a/".
std::vector<std::string> recordKeysOf(const std::string& path) {
  std::vector<std::string> keys{path};
  for (std::string_view folder = folderOf(path); !folder.empty() && folder != "/"; folder = folderOf(folder))
    keys.push_back(std::string(folder) + "/");
  return keys;
}

}  // namespace

MoveRecords::MoveRecords(const Value& project) {
  for (const auto& [written, target] : project[kMovedKey].members()) {
    const std::string from = recordedPath(written);
    const std::string to = recordedPath(target.asString());
    if (from.empty() || to.empty() || from == to || from.ends_with('/') != to.ends_with('/')) continue;
    newPaths_[from] = {to, written};
    oldPaths_.emplace(to, from);
  }
  for (const auto& [written, guid] : project["guids"].members()) {
    const std::string path = recordedPath(written);
    if (path.empty()) continue;
    guids_[path] = guid.asString();
    guidOwners_[guid.asString()] = path;
  }
}

std::optional<MoveRecords::Step> MoveRecords::next(const std::string& path) const {
  if (newPaths_.empty()) return std::nullopt;
  for (const std::string& key : recordKeysOf(path)) {
    if (const auto found = newPaths_.find(key); found != newPaths_.end())
      return Step{found->second.path + path.substr(key.size()), found->second.record};
  }
  return std::nullopt;
}

std::optional<MoveRecords::Step> MoveRecords::nextByGuid(const std::string& path) const {
  const auto owner = guidOwners_.empty() ? guidOwners_.end() : guidOwners_.find(guidFromPath(path));
  if (owner == guidOwners_.end() || owner->second == path) return std::nullopt;
  return Step{owner->second, {}};
}

bool MoveRecords::mayHaveMoved(const std::string& path) const {
  const auto guid = guids_.find(path);
  return (guid != guids_.end() && guid->second != guidFromPath(path)) || !formerPaths(path).empty();
}

std::vector<std::string> MoveRecords::formerPaths(const std::string& path) const {
  std::vector<std::string> paths{path};
  for (std::size_t i = 0; i < paths.size() && paths.size() <= kMostMoves; ++i) {
    for (const std::string& key : recordKeysOf(paths[i])) {
      for (auto [entry, end] = oldPaths_.equal_range(key); entry != end; ++entry) {
        std::string former = entry->second + paths[i].substr(key.size());
        if (std::ranges::count(paths, former) == 0) paths.push_back(std::move(former));
      }
    }
  }
  paths.erase(paths.begin());
  return paths;
}

std::optional<std::string> MoveRecords::formerPathByGuid(const std::string& path,
                                                         std::span<const std::string> folders) const {
  const auto guid = guids_.find(path);
  if (guid == guids_.end()) return std::nullopt;
  for (const std::string& folder : folders) {
    std::string former = pathIn(folder, fileNameOf(path));
    if (guidFromPath(former) == guid->second) return former;
  }
  return std::nullopt;
}

}  // namespace diorama
