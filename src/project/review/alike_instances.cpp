#include "project/review/alike_instances.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "compose/address/address.hpp"
#include "compose/template.hpp"
#include "world/state.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// The instances that are as their files have them, with their own parts below them and nothing else.
std::unordered_set<NodeId> selfContainedInstances(const World& world) {
  WorldState& state = world.state();
  std::unordered_set<NodeId> found;
  for (SlotIndex slot = 1; slot < state.slotLimit(); ++slot) {
    const Instance* instance = state.isNode(slot) ? state.instanceOf(slot) : nullptr;
    if (instance != nullptr && !instance->anchors && writesOf(state, slot).empty())
      found.insert(state.id({slot}));
  }
  const auto noteGuest = [&](NodeRef guest) { found.erase(world.parent(state.id(guest)).instance()); };
  for (SlotIndex slot = 1; slot < state.slotLimit() && !found.empty(); ++slot) {
    if (!state.isNode(slot)) continue;
    noteGuest({slot});
    const Instance* instance = state.instanceOf(slot);
    if (instance == nullptr || !instance->anchors) continue;
    for (const auto& anchor : *instance->anchors) noteGuest({slot, anchor.first});
  }
  return found;
}

bool haveSameTree(const Template& a, const Template& b) {
  if (a.size() != b.size()) return false;
  for (PartIndex part = 0; part < a.size(); ++part) {
    if (a.info[part].parent != b.info[part].parent || partAddress(a, part) != partAddress(b, part))
      return false;
  }
  return true;
}

bool arePartsAlike(const World& before, NodeId old, const World& after, NodeId now) {
  if (!before.alive(old) || !after.alive(now)) return before.alive(old) == after.alive(now);
  return before.addressed(before.definition(old)) == after.addressed(after.definition(now)) &&
         before.material(old) == after.material(now);
}

/// Marks a part, and those above and below it.
void markLineOf(const Template& source, PartIndex part, std::vector<bool>& marks) {
  std::fill(marks.begin() + part, marks.begin() + source.info[part].end, true);
  for (PartIndex above = source.info[part].parent; above != kInstanceItself && !marks[above];
       above = source.info[above].parent)
    marks[above] = true;
}

}  // namespace

AlikeInstances::AlikeInstances(const World& before, const World& after) : before_(before) {
  const std::unordered_set<NodeId> candidates = selfContainedInstances(after);
  // Whether each part of two templates is alike, as far as that is known. It is empty if their trees differ.
  std::map<std::pair<const Template*, const Template*>, std::vector<std::optional<bool>>> verdicts;
  for (const NodeId old : selfContainedInstances(before)) {
    const std::string address = before.address(old);
    const NodeId now = after.find(address);
    // The parts of an instance that has moved are outlined where they were.
    if (!candidates.contains(now) || after.address(now) != address ||
        before.worldMatrix(old) != after.worldMatrix(now) ||
        before.exactWorldPosition(old) != after.exactWorldPosition(now) ||
        before.addressed(before.definition(old)) != after.addressed(after.definition(now)))
      continue;
    const Instance& older = *before.state().instanceOf(old.slot);
    const Instance& newer = *after.state().instanceOf(now.slot);
    const Template& source = older.source();
    const auto [entry, isNew] = verdicts.try_emplace({&source, &newer.source()});
    std::vector<std::optional<bool>>& alike = entry->second;
    if (isNew && haveSameTree(source, newer.source())) alike.resize(static_cast<std::size_t>(source.size()));
    if (alike.empty()) continue;
    std::vector<bool> toVisit(alike.size());
    for (PartIndex part = 0; part < source.size();) {
      const bool shared = older.ownNumber(part) == 0 && newer.ownNumber(part) == 0;
      if (shared && !alike[part]) {
        alike[part] = arePartsAlike(before, before.state().id({old.slot, part}), after,
                                    after.state().id({now.slot, part}));
      }
      const bool same = shared && alike[part] == true;
      if (!same) markLineOf(source, part, toVisit);
      part = same ? part + 1 : source.info[part].end;
    }
    older_.emplace(old, toVisit);
    newer_.emplace(now, std::move(toVisit));
  }
}

void AlikeInstances::forEach(const World& world, const std::function<void(NodeId)>& visit,
                             NodeId root) const {
  const PartsToVisit& toVisit = &world == &before_ ? older_ : newer_;
  if (toVisit.empty()) return world.forEach(visit, root);
  std::vector<NodeId> pending{root};
  if (!root) {
    pending.clear();
    for (const SceneId scene : world.scenes())
      std::ranges::copy(world.roots(scene), std::back_inserter(pending));
    std::ranges::reverse(pending);
  }
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    const auto listed = node.part != 0 ? toVisit.find(node.instance()) : toVisit.end();
    if (listed != toVisit.end() && !listed->second[world.state().find(node).part]) continue;
    visit(node);
    if (!world.hasChildren(node)) continue;
    const std::vector<NodeId> children = world.children(node);
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
}

}  // namespace diorama
