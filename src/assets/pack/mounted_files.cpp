#include "assets/pack/mounted_files.hpp"

#include <algorithm>

#include "assets/project/guids.hpp"
#include "core/lfs.hpp"
#include "core/paths.hpp"

namespace diorama {
namespace {

/// What a pack with another extension gets, so that its mount point too ends in the mark.
constexpr std::string_view kLongPackMark = "!.pack!";

std::string packBehind(std::string_view point) {
  point.remove_suffix(point.ends_with(kLongPackMark) ? kLongPackMark.size() : 1);
  return std::string(point);
}

std::string nameInside(std::string_view point, std::string_view path) {
  return std::string(path.substr(std::min(point.size() + 1, path.size())));
}

}  // namespace

std::string mountPointOf(const std::string& path) {
  const bool plain = path.ends_with(".pack") && !path.ends_with("!.pack");
  return normalPath(path).append(plain ? "!" : kLongPackMark);
}

Result<std::string> MountedFiles::mount(const std::string& path, std::string bytes) const {
  const auto pack = PackArchive::open(std::move(bytes), path);
  if (!pack) return fail(pack.error());
  const std::string point = mountPointOf(path);
  const std::string key = identity(point);
  const std::lock_guard lock(mutex_);
  packs_[key] = *pack;
  return pathIn(point, (*pack)->mainScene());
}

std::shared_ptr<const PackArchive> MountedFiles::mountedAt(const std::string& point) const {
  const std::string key = identity(point);
  const std::lock_guard lock(mutex_);
  const auto found = packs_.find(key);
  return found == packs_.end() ? nullptr : found->second;
}

Result<std::string> MountedFiles::read(const std::string& path) const {
  return refuseLfsPointer(readBytes(path), path);
}

Result<std::string> MountedFiles::readBytes(const std::string& path) const {
  if (const std::string guid = unknownGuidIn(path); !guid.empty()) return unknownGuid(guid);
  if (path.find(kPackMark) == std::string::npos) return below_->read(path);
  const std::string normal = normalPath(path);
  const std::string point(packRootOf(normal));
  if (point.empty()) return below_->read(normal);
  constexpr std::ptrdiff_t kMostMarks = 64;
  if (std::ranges::count(point, '!') > kMostMarks)
    return fail("limit", "the path leads through too many packs");
  if (!mountedAt(point)) {
    const std::string pack = packBehind(point);
    const auto mounted =
        read(pack).and_then([&](std::string&& bytes) { return mount(pack, std::move(bytes)); });
    if (!mounted) return fail(mounted.error());
  }
  const auto pack = mountedAt(point);
  if (!pack) return fail("missing-file", "\"" + path + "\" does not lead into a pack");
  return pack->read(nameInside(point, normal));
}

std::string MountedFiles::identity(const std::string& path) const {
  if (path.find(kPackMark) == std::string::npos) return below_->identity(path);
  const std::string normal = normalPath(path);
  std::string_view outermost;
  for (auto point = packRootOf(normal); !point.empty(); point = packRootOf(folderOf(point)))
    outermost = point;
  if (outermost.empty()) return below_->identity(normal);
  return pathIn(mountPointOf(below_->identity(packBehind(outermost))), nameInside(outermost, normal));
}

std::vector<std::string> MountedFiles::list(const std::string& folder) const {
  return packRootOf(folder).empty() ? below_->list(folder) : std::vector<std::string>();
}

}  // namespace diorama
