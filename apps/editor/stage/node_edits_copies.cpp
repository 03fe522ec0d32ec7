// Duplicating the selection, and where the copies stand in the file.
#include <QStringList>
#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "stage/choice_editing.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "stage/side_effects.hpp"

namespace diorama::editor {
namespace {

/// "bush" for "bush12".
std::string keyStem(const std::string& key) { return key.substr(0, key.find_last_not_of("0123456789") + 1); }

/// Each copy starts right after its original. This moves those of one parent, which are in definition order,
/// to the last of them, and on past the earlier copies of that one.
Result<> gatherCopies(Stage& stage, NodeId parent, const std::vector<NodeId>& copies) {
  const World& world = stage.world();
  std::vector<NodeId> siblings = parent ? world.children(parent) : world.roots();
  std::erase_if(siblings, [&](NodeId node) { return world.origin(node) != Origin::File; });
  const auto last = std::ranges::find(siblings, copies.back());
  if (last == siblings.end()) return {};
  const std::string stem = keyStem(world.name(*last));
  const auto end =
      std::find_if(last, siblings.end(), [&](NodeId node) { return keyStem(world.name(node)) != stem; });
  if (copies.size() == 1 && end == last + 1) return {};
  std::optional<std::size_t> index;
  if (end != siblings.end()) index = static_cast<std::size_t>(end - siblings.begin()) - 1;
  for (const NodeId copy : copies) {
    const auto moved =
        stage.apply(Edit::move(world.address(copy), parent ? world.address(parent) : "", index));
    if (!moved) return fail(moved.error());
  }
  return {};
}

}  // namespace

Signal<Stage&, const std::vector<NodeCopy>&>& selectionDuplicated() {
  static Signal<Stage&, const std::vector<NodeCopy>&> signal;
  return signal;
}

std::vector<NodeCopy> duplicateSelection(Stage& stage) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = stage.topmost();
  // A copy leaves its original alone, but adds a child to the original's parent.
  std::vector<NodeId> parents;
  parents.reserve(nodes.size());
  for (const NodeId node : nodes) parents.push_back(world.parent(node));
  if (nodes.empty() || !agreesDespiteLock(world, lockOverAny(world, parents), "Duplicate")) return {};

  std::vector<NodeId> ordered = nodes;
  std::ranges::sort(ordered, [&](NodeId a, NodeId b) { return world.precedes(a, b); });
  std::unordered_map<NodeId, std::string> copyAddresses;
  const bool done = stage.change(labelFor(world, "Duplicate", nodes), [&]() -> Result<> {
    std::unordered_map<NodeId, std::vector<NodeId>> byParent;
    for (const NodeId node : ordered) {
      if (ChoiceEditing::on(stage) != nullptr) {
        const Result<NodeId> copy = copyIntoEditedChoice(stage, node);
        if (!copy) return fail(copy.error());
        copyAddresses[node] = world.address(*copy);
        continue;
      }
      const auto made = stage.apply(Edit::duplicate(world.address(node)));
      if (!made) return fail(made.error());
      copyAddresses[node] = world.address(made->node());
      if (world.origin(node) == Origin::File) byParent[world.parent(made->node())].push_back(made->node());
    }
    for (const auto& [parent, copies] : byParent) {
      if (auto gathered = gatherCopies(stage, parent, copies); !gathered) return gathered;
    }
    return {};
  });
  if (!done) return {};
  std::vector<NodeCopy> made;
  std::vector<NodeId> copies;
  for (const NodeId node : nodes) {
    copies.push_back(world.find(copyAddresses[node]));
    made.push_back({node, copies.back()});
  }
  stage.select(copies);
  if (const QStringList entries = choiceEntriesWithin(stage, nodes); !entries.isEmpty()) {
    stage.notice(
        entries[0] +
        " A copy does not get what choices change. To keep that, duplicate while you edit the choice.");
  }
  selectionDuplicated()(stage, made);
  return made;
}

}  // namespace diorama::editor
