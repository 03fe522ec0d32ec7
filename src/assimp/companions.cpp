#include "assimp/companions.hpp"

#include <algorithm>
#include <span>

#include "assimp/text.hpp"

namespace diorama::model_import {
namespace {

namespace fs = std::filesystem;

/// Of several entries that differ only in case, it takes the exact one, or else the first by name.
std::optional<fs::path> entryNamed(const fs::path& folder, const fs::path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  std::optional<fs::path> found;
  const std::string wanted = lowerCase(name.string());
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end;
       entry.increment(error)) {
    const fs::path own = entry->path().filename();
    if (lowerCase(own.string()) == wanted && (!found || folder / own < *found)) found = folder / own;
  }
  return found;
}

std::optional<fs::path> fileBelow(const fs::path& folder, std::span<const fs::path> segments) {
  std::optional<fs::path> place = folder;
  for (const fs::path& segment : segments) {
    if (place) place = entryNamed(*place, segment);
  }
  std::error_code ignored;
  return place && fs::is_regular_file(*place, ignored) ? place : std::nullopt;
}

}  // namespace

Companions::Companions(const fs::path& model) : folders_{model.parent_path()} {
  const fs::path folder = model.parent_path();
  for (const auto& candidate : {entryNamed(folder, model.stem() += ".fbm"), entryNamed(folder, "textures"),
                                entryNamed(folder / "..", "textures")}) {
    if (candidate) textureFolders_.push_back(*candidate);
  }
}

void Companions::addFolder(const fs::path& folder) {
  if (std::ranges::count(folders_, folder) == 0) folders_.insert(folders_.begin(), folder);
}

std::optional<fs::path> Companions::find(std::string written) const {
  std::ranges::replace(written, '\\', '/');
  std::erase(written, '"');
  const fs::path relative = fs::path(written).relative_path();
  const std::vector<fs::path> segments(relative.begin(), relative.end());
  for (const auto* folders : {&folders_, &textureFolders_}) {
    for (std::size_t skipped = 0; skipped < segments.size(); ++skipped) {
      for (const fs::path& folder : *folders) {
        if (auto found = fileBelow(folder, std::span(segments).subspan(skipped))) return found;
      }
    }
  }
  return written.starts_with('/') ? fileBelow(written, {}) : std::nullopt;
}

}  // namespace diorama::model_import
