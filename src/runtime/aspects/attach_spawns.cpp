#include "runtime/aspects/attach_spawns.hpp"

#include <algorithm>

#include "world/components.hpp"

namespace diorama {

void AttachSpawns::noteAttach(NodeId host, const std::shared_ptr<const Behavior>& behavior,
                              ChangeCursor before) {
  WorldState& state = world_.state();
  std::vector<NodeId> spawns;
  state.log.read(before).forEach(Change::kAdded, [&](const Change& change) {
    if (world_.origin(change.node) == Origin::Spawned) spawns.push_back(change.node);
  });
  if (spawns.empty() || componentData(state, host, behavior->type) == nullptr) return;
  if (hasChangedFields(state, host, behavior->type)) return;
  for (const NodeId node : spawns) spawners_[node.slot] = {node, host, behavior};
}

void AttachSpawns::noteSave(NodeId spawned) {
  const auto found = spawners_.find(spawned.slot);
  if (found == spawners_.end() || found->second.node != spawned) return;
  const auto& [node, host, behavior] = found->second;
  if (componentData(world_.state(), host, behavior->type) == nullptr) return;
  Diagnostic warning = scriptProblem(
      world_, host, behavior->name, "spawned nodes in attach, and the save keeps them",
      ScriptError("attach runs again when the saved scene is played, so set a field there and spawn only "
                  "while it is unset"),
      behavior->hooks.where);
  warning.severity = Severity::Warning;
  warning.code = "spawns-again";
  reports_.set({Reports::Topic::Aspect, behavior->name}, std::move(warning));
  // The report is about the type, and one node of it is enough.
  std::erase_if(spawners_,
                [type = behavior->type](const auto& each) { return each.second.behavior->type == type; });
}

}  // namespace diorama
