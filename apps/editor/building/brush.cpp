#include "building/brush.hpp"

#include <QFileInfo>
#include <algorithm>
#include <utility>

#include "base/convert.hpp"

namespace diorama::editor {

void followMovedAsset(const Stage& stage, Brush& brush) {
  const auto exists = [](const std::string& path) { return QFileInfo::exists(qt(path)); };
  if (brush.asset.empty() || exists(brush.asset)) return;
  std::string place = stage.placeOf(brush.asset);
  if (const auto former = std::ranges::find_if(brush.formerPaths, exists);
      place == brush.asset && former != brush.formerPaths.end())
    place = *former;
  if (place == brush.asset) return;
  brush.formerPaths.insert(brush.formerPaths.begin(), std::exchange(brush.asset, place));
  brush.changed();
}

}  // namespace diorama::editor
