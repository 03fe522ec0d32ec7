/// `check --fix`: the bounds of cells.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "project/cells/bounds.hpp"
#include "project/cells/tour.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {
namespace {

/// What all the scenes need of one definition of a cell.
struct NeededBounds {
  Bounds box;
  bool isStale = false;
  /// The most instances that it was seen inside. Those may be cells, which have to grow with it.
  int depth = 0;
};
/// By the file's path and the node's key.
using BoundsNeeds = std::map<std::pair<std::string, std::string>, NeededBounds>;

/// With `onlyGrows`, the bounds that other files have written stay, for the sake of scenes that nobody has
/// measured.
void measureCellsOf(World& world, const std::string& scene, BoundsNeeds& needs, bool onlyGrows) {
  if (!world.load(scene)) return;
  tourCells(world, [&](std::span<const NodeId> cells) {
    for (const NodeId node : cells) {
      const Cell cell = world.streaming().cell(node).value_or(Cell{});
      if (cell.state != CellState::Loaded || !needsBounds(cell)) continue;
      const Bounds measured = world.streaming().measure(node).value_or(Bounds{});
      const auto [file, def] = definitionOfCell(world, node);
      NeededBounds& needed = needs[{file->path, std::string((*file->document)[def].key)}];
      needed.box.add(measured);
      if (onlyGrows && file != world.state().fileOf({})) needed.box.add(cell.bounds);
      needed.isStale = needed.isStale || outgrows(measured, cell.bounds);
      if (const NodeRef ref = world.state().find(node); ref.isPart())
        needed.depth =
            std::max<int>(needed.depth, world.state().instanceOf(ref.slot)->source().info[ref.part].level);
    }
  });
}

bool mayHaveCellsBelow(ProjectDraft& draft, SourceFile& scene) {
  return std::ranges::any_of(draft.library().reachable(std::array{&scene}), [](const SourceFile* file) {
    return file->document && !cellsIn(*file->document).empty();
  });
}

/// Bounds serve every instance of their file, so new ones must also fit that file alone and its other users.
void measureOtherUsers(ProjectDraft& draft, std::span<SourceFile* const> measured, BoundsNeeds& needs) {
  std::vector<std::string> paths;
  for (const auto& [place, needed] : needs) {
    if (needed.isStale && (paths.empty() || paths.back() != place.first)) paths.push_back(place.first);
  }
  draft.take(paths);
  std::set<const SourceFile*> done(measured.begin(), measured.end());
  BoundsNeeds others;
  for (const std::string& path : paths) {
    SourceFile* const file = draft.library().find(path);
    for (SourceFile* user : file != nullptr ? draft.usersOf(*file) : std::vector<SourceFile*>()) {
      if (done.insert(user).second) measureCellsOf(*draft.worldSoFar(), user->path, others, false);
    }
  }
  for (auto& [place, needed] : needs) needed.box.add(others[place].box);
}

Result<> updateBoundsOf(ProjectDraft& draft, std::span<SourceFile* const> scenes) {
  // Each round takes the deepest cells that are left.
  for (int depth = kMaxPrefabDepth + 1; depth > 0;) {
    BoundsNeeds needs;
    for (SourceFile* scene : scenes) {
      if (mayHaveCellsBelow(draft, *scene)) measureCellsOf(*draft.worldSoFar(), scene->path, needs, true);
    }
    measureOtherUsers(draft, scenes, needs);
    std::erase_if(needs,
                  [&](const auto& entry) { return !entry.second.isStale || entry.second.depth >= depth; });
    depth = 0;
    for (const auto& entry : needs) depth = std::max(depth, entry.second.depth);
    std::erase_if(needs, [&](const auto& entry) { return entry.second.depth < depth; });
    std::vector<std::string> paths;
    for (const auto& entry : needs) {
      if (paths.empty() || paths.back() != entry.first.first) paths.push_back(entry.first.first);
    }
    draft.take(paths);
    // Each splice makes the next `locate` count the file's lines again, so all the places are noted first.
    for (const bool writes : {false, true}) {
      for (const auto& [place, needed] : needs) {
        const Result<Editing> editing = draft.editing(place.first);
        if (!editing) continue;
        const DefId def = editing->view.document().find(place.second);
        if (!writes) {
          draft.warn(
              "repaired",
              fmt::format("the bounds of {} are now {}", quote(place.second), shortBounds(needed.box).text()),
              editing->view.document().locate(def, {"stream", "bounds"}));
        } else if (Result<> written = writeBounds(editing->document(), def, needed.box); !written) {
          return written;
        }
      }
    }
  }
  return {};
}

}  // namespace

Result<Refactored> updateCellBounds(Workspace& workspace, std::span<const std::string> scenes,
                                    const RefactorOptions& options) {
  return changeScenes(workspace, scenes, "Update the bounds of cells", options, noCell, updateBoundsOf);
}

}  // namespace diorama
