#include "edit/reload/disk_stamp.hpp"

#include <algorithm>
#include <filesystem>

#include "assets/content_pool.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/platform/file_system.hpp"
#include "edit/workspace_state.hpp"

namespace diorama {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

ContentHash contentOf(const std::string& path) {
  const Result<std::string> bytes = readFile(path);
  return bytes ? hashOf(*bytes) : ContentHash{};
}

}  // namespace

std::string realPath(const std::string& path) {
  std::error_code error;
  const std::string absolute = absolutePath(path);
  const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : real.string();
}

DiskWatch::Stamp DiskWatch::stampOf(const std::string& path) {
  const FileStamp file = stampOfFile(path);
  return {file.changed, file.size, file.inode, std::nullopt};
}

void DiskWatch::hashIfRecent(Stamp& stamp, const std::string& path) {
  // A time with no fraction comes from a file system that counts in seconds, or in pairs of them.
  const std::int64_t tick = stamp.modified % kSecond == 0 ? 2 * kSecond : kSecond / 50;
  if (std::abs(fileClock() - stamp.modified) <= tick) stamp.content = contentOf(path);
}

void DiskWatch::start(const WorkspaceState& workspace) {
  listedAt_ = fileClock();
  for (const std::string& path : workspace.world.files()) {
    if (!stamps_.contains(path)) hashIfRecent(stamps_[path] = stampOf(path), path);
  }
}

void DiskWatch::add(const std::string& path) {
  if (added_.insert(path).second) hashIfRecent(stamps_[path] = stampOf(path), path);
}

void DiskWatch::accept(const std::string& path) {
  for (auto& [known, stamp] : stamps_) {
    if (absolutePath(known) == absolutePath(path)) hashIfRecent(stamp = stampOf(known), known);
  }
}

bool DiskWatch::update(const std::string& path, bool isScene) {
  Stamp now = stampOf(path);
  const auto known = stamps_.find(path);
  // A scene knows the digest of what it read, so it is safe to suspect one that is new here.
  bool differs = isScene || now.modified >= listedAt_;
  if (known != stamps_.end()) {
    const Stamp& before = known->second;
    differs = now.modified != before.modified || now.size != before.size || now.inode != before.inode;
    if (!differs && !before.content) return false;
    differs = differs || contentOf(path) != *before.content;
  }
  hashIfRecent(now, path);
  stamps_[path] = now;
  return differs;
}

std::vector<std::string> DiskWatch::changed(const WorkspaceState& workspace) {
  const std::int64_t now = fileClock();
  const std::pair versions{workspace.world.state().structureVersion, workspace.version};
  if (std::exchange(listedFor_, versions) != versions) {
    inUse_ = workspace.world.files();
    std::erase_if(inUse_, [](const std::string& path) { return !packRootOf(path).empty(); });
    std::ranges::sort(inUse_);
  }
  std::vector<std::string> found;
  for (const std::string& path : inUse_) {
    if (update(path, !stamps_.contains(path) && workspace.library().find(path) != nullptr))
      found.push_back(path);
  }
  for (const std::string& path : added_) {
    if (!std::ranges::binary_search(inUse_, path) && update(path, false)) found.push_back(path);
  }
  listedAt_ = now;
  return found;
}

bool DiskWatch::changedWhileUnused(const std::string& path) {
  return !std::ranges::binary_search(inUse_, path) && !added_.contains(path) && packRootOf(path).empty() &&
         update(path, true);
}

}  // namespace diorama
