#include "core/lookalike_path.hpp"

#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <system_error>
#include <unordered_map>

#include "core/platform/file_system.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

struct FolderNames {
  /// The folder's stamp when it was listed; all zero if it could still change without getting another.
  FileStamp stamp;
  std::unordered_map<std::string, std::set<std::string>> byLookalikeKey;
};

const FolderNames& namesInFolder(const std::string& folder) {
  constexpr std::size_t kMostFolders = 64;
  thread_local std::map<std::string, FolderNames> known;
  if (known.size() >= kMostFolders && !known.contains(folder)) known.clear();
  FolderNames& names = known[folder];
  const FileStamp stamp = stampOfFile(folder);
  if (stamp == names.stamp && stamp != FileStamp{}) return names;
  names = {stamp.changed < fileClock() ? stamp : FileStamp{}, {}};
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    names.byLookalikeKey[lookalikeKey(name)].insert(name);
  }
  return names;
}

std::string lookalikeEntry(const std::filesystem::path& folder, const std::string& name) {
  const auto& names = namesInFolder(folder.empty() ? "." : folder.string()).byLookalikeKey;
  const auto candidates = names.find(lookalikeKey(name));
  if (candidates == names.end()) return {};
  for (const std::string& candidate : candidates->second) {
    if (lookAlike(candidate, name)) return candidate;
  }
  return {};
}

}  // namespace

std::string lookalikePath(const std::string& path) {
  std::filesystem::path reached;
  for (const std::filesystem::path& segment : std::filesystem::path(path)) {
    std::error_code ignored;
    const std::string name = std::filesystem::exists(reached / segment, ignored)
                                 ? segment.string()
                                 : lookalikeEntry(reached, segment.string());
    if (name.empty()) return {};
    reached /= name;
  }
  return reached.string();
}

}  // namespace diorama
