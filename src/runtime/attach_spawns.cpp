#include "runtime/attach_spawns.hpp"

#include <algorithm>

namespace diorama {

void AttachSpawns::noteAttach(NodeId host, const std::shared_ptr<const Behavior>& behavior,
                              ChangeCursor before) {
  WorldState& state = world_.state();
  const auto isSpawn = [&](const Change& change) {
    return (change.kinds & Change::kAdded) != 0 && world_.origin(change.node) == Origin::Spawned;
  };
  const std::span<const Change> changes = state.changes(before).list;
  if (std::ranges::none_of(changes, isSpawn)) return;
  ComponentEntry* entry = findComponent(state, host, behavior->type);
  if (entry == nullptr) return;
  const ComponentPool& pool = state.components.pools[behavior->type];
  if (changedFields(state, pool, *entry, false).size() > 0) return;
  for (const Change& change : changes) {
    if (isSpawn(change)) spawners_[change.node.slot] = {change.node, host, behavior};
  }
}

void AttachSpawns::noteSave(NodeId spawned) {
  const auto found = spawners_.find(spawned.slot);
  if (found == spawners_.end() || found->second.node != spawned) return;
  const auto& [node, host, behavior] = found->second;
  if (findComponent(world_.state(), host, behavior->type) == nullptr) return;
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
