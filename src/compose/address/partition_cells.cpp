#include "compose/address/partition_cells.hpp"

#include "core/paths.hpp"

namespace diorama {

std::string_view keyInSceneAbove(std::string_view entry, std::size_t levels) {
  if (!entry.starts_with(kKeyInScenePrefix) || levels == 0) return {};
  entry.remove_prefix(kKeyInScenePrefix.size());
  return entry.starts_with(kKeyInScenePrefix) ? keyInSceneAbove(entry, levels - 1) : entry;
}

std::vector<DefId> partitionCellsIn(const Document& scene) {
  std::vector<DefId> cells = scene.nodesWith(Traits::kInstance);
  std::erase_if(cells, [&](DefId def) {
    const Fields& fields = *scene.fields(def);
    return fields.source != Source::Prefab || def == scene.root() ||
           !folderOf(fields.instance->path).ends_with(kCellFolderEnding);
  });
  return cells;
}

}  // namespace diorama
