#include <algorithm>
#include <diorama/refactor.hpp>
#include <diorama/review.hpp>
#include <map>
#include <set>

#include "assets/project/guids.hpp"
#include "assets/project/moved_files.hpp"
#include "assets/project/written_paths.hpp"
#include "core/paths.hpp"

namespace diorama {

// It reads the scenes as text and composes none, since git asks this for every file of a diff.
std::vector<std::string> scenesReachedBy(const std::string& path) {
  const std::shared_ptr<const FileSource> disk = diskFiles();
  const std::string root = findProjectRoot(*disk, normalPath(path));
  if (!marksProjectRoot(*disk, root)) return {};
  const MovedFiles moves(*disk);
  std::multimap<std::string, std::string> users;
  for (const std::string& scene : findScenes(root.empty() ? "." : root).paths) {
    for (const std::string& written : pathsWrittenIn(scene, disk->read(scene).value_or("")))
      users.emplace(disk->identity(moves.locate(pathBeside(scene, written))), scene);
  }
  std::vector<std::string> reached;
  std::set<std::string> seen{disk->identity(path)};
  for (std::vector<std::string> pending{disk->identity(path)}; !pending.empty();) {
    auto [user, end] = users.equal_range(pending.back());
    for (pending.pop_back(); user != end; ++user) {
      std::string identity = disk->identity(user->second);
      if (!seen.insert(identity).second) continue;
      pending.push_back(std::move(identity));
      reached.push_back(isAbsolute(path) ? user->second : pathFromFolder(".", user->second));
    }
  }
  std::ranges::sort(reached);
  return reached;
}

}  // namespace diorama
