#include "edit/reload/reload_moved.hpp"

#include <algorithm>

#include "assets/project/moved_files.hpp"
#include "edit/save/file_transaction.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

std::vector<std::string> pathsLeadingTo(const MovedFiles& moves, const std::string& path) {
  std::vector<std::string> paths{path};
  for (const auto& [named, found] : moves.redirects()) {
    if (found == path) paths.push_back(named);
  }
  return paths;
}

}  // namespace

bool reloadMovedFile(WorkspaceState& state, const std::string& path) {
  if (isOnDisk(path)) return false;
  Library& library = state.library();
  const MovedFiles& moves = library.assets().moves();
  moves.forget();
  const SourceFile* scene = library.find(path);
  if (scene != nullptr && scene->record && scene->record->unsaved()) return false;
  if (scene != nullptr || library.find(path, true) != nullptr) {
    const std::vector<SourceFile*> gone = library.followMove(path);
    if (gone.empty()) return false;
    syncFiles(state.world.state(), gone);
  } else {
    const std::vector<std::string> paths = pathsLeadingTo(moves, path);
    if (std::ranges::none_of(paths, [&](const std::string& each) { return isOnDisk(moves.locate(each)); }))
      return false;
    for (const std::string& each : paths) syncAsset(state.world.state(), each);
  }
  state.notify();
  return true;
}

void syncAssetByAllPaths(WorkspaceState& state, const std::string& path) {
  for (const std::string& each : pathsLeadingTo(state.library().assets().moves(), path))
    syncAsset(state.world.state(), each);
}

}  // namespace diorama
