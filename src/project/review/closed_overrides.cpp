#include <diorama/review.hpp>
#include <diorama/scene.hpp>
#include <string>
#include <vector>

#include "document/storage/document_text.hpp"
#include "edit/addresses/closed_users.hpp"

namespace diorama {

std::vector<ClosedOverride> closedOverridesPlacing(Scene scene, NodeId node) {
  const World& world = scene.world();
  if (!scene || !world.alive(node)) return {};
  WorkspaceState& state = scene.workspace().state();
  Changeset unused(state);
  const Editing editing{unused, {state.library(), *state.fileOf(scene.id())}, {}};
  const Target target = editing.view.resolve(world.address(node));
  if (!target) return {};
  // The closed scenes may not have seen a rename yet.
  const Definition own = editing.view.document()[target.def];
  std::vector<std::string> keys(formerKeysOf(own).begin(), formerKeysOf(own).end());
  keys.emplace_back(own.key);
  ClosedUsers& users = ClosedUsers::of(editing, openUsersOf(editing.view.file()));
  std::vector<ClosedOverride> found;
  for (const std::string& key : keys) {
    for (const ClosedUsers::Placing& placing : users.placingsOf(key)) {
      const Target placed =
          editing.view.resolve(std::string(own.key) + (placing.part.empty() ? "" : "/") + placing.part);
      if (placed.def != target.def || placed.part != target.part) continue;
      // The nodes of a base are addressed from the top level.
      const std::string root = std::string(kRootKey) + '/';
      found.push_back(
          {placing.scene, placing.address.substr(placing.address.starts_with(root) ? root.size() : 0)});
    }
  }
  return found;
}

}  // namespace diorama
