#include "core/paths.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

namespace diorama {
namespace {

std::vector<std::string_view> pathSegments(std::string_view path) {
  std::vector<std::string_view> segments;
  while (!path.empty()) {
    const std::size_t end = std::min(path.find_first_of("/\\"), path.size());
    if (end > 0) segments.push_back(path.substr(0, end));
    path.remove_prefix(std::min(end + 1, path.size()));
  }
  return segments;
}

void appendPathSegment(std::string& path, std::string_view segment) {
  if (!path.empty() && path.back() != '/') path += '/';
  path += segment;
}

char asciiLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

bool isAbsolute(std::string_view path) { return path.starts_with('/') || path.starts_with('\\'); }

std::string_view packRootOf(std::string_view path) {
  for (; !path.empty() && !path.ends_with(kPackMark); path = path.substr(0, folderOf(path).size())) {
    if (path.size() == 1) return {};
  }
  return path;
}

std::string normalPath(std::string_view path) {
  const bool rooted = isAbsolute(path);
  std::vector<std::string_view> kept;
  for (const std::string_view segment : pathSegments(path)) {
    if (segment == "." || (segment == ".." && !kept.empty() && kept.back().ends_with(kPackMark))) continue;
    if (segment == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (segment != ".." || !rooted) {
      kept.push_back(segment);
    }
  }
  std::string result = rooted ? "/" : "";
  for (const std::string_view segment : kept) appendPathSegment(result, segment);
  return result.empty() && !path.empty() ? "." : result;
}

std::string pathIn(std::string_view folder, std::string_view written) {
  if (isAbsolute(written)) folder = packRootOf(folder);
  if (folder.empty()) return normalPath(written);
  return normalPath(std::string(folder).append("/").append(written));
}

std::string pathBeside(std::string_view holder, std::string_view written) {
  return pathIn(folderOf(holder), written);
}

std::string pathFromFolder(std::string_view folder, std::string_view target) {
  const std::string from = absolutePath(folder);
  const std::string to = absolutePath(target);
  const auto fromSegments = pathSegments(from);
  const auto toSegments = pathSegments(to);
  auto [up, down] = std::ranges::mismatch(fromSegments, toSegments);
  std::string result;
  for (; up != fromSegments.end(); ++up) appendPathSegment(result, "..");
  for (; down != toSegments.end(); ++down) appendPathSegment(result, *down);
  return result.empty() ? "." : result;
}

std::string pathFrom(std::string_view holder, std::string_view target) {
  return pathFromFolder(folderOf(holder), target);
}

std::string absolutePath(std::string_view path) {
  if (isAbsolute(path)) return normalPath(path);
  std::error_code ignored;
  return pathIn(std::filesystem::current_path(ignored).string(), path);
}

std::string_view folderOf(std::string_view path) {
  const std::size_t slash = path.find_last_of("/\\");
  if (slash == std::string_view::npos) return {};
  return path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string_view fileNameOf(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

bool sameButForCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, asciiLower, asciiLower);
}

bool hasExtension(std::string_view path, std::string_view ending) {
  return path.size() >= ending.size() && sameButForCase(path.substr(path.size() - ending.size()), ending);
}

bool isModelName(std::string_view path) { return hasExtension(path, ".gltf") || hasExtension(path, ".glb"); }

}  // namespace diorama
