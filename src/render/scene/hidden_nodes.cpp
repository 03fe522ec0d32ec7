#include "render/scene/hidden_nodes.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace diorama::render {
namespace {

/// The slots in which other meshes may be hidden after these changes; nothing if they are many.
std::optional<std::set<SlotIndex>> slotsReachedBy(const World& world, const Changes& changes) {
  constexpr std::size_t kMostSlots = 1000;
  if (changes.everything) return std::nullopt;
  std::set<SlotIndex> slots;
  for (const Change& change : changes.list) {
    if (!change.node || (change.kinds & ~(Change::kMoved | Change::kComponents)) == 0) continue;
    slots.insert(change.node.slot);
    // A node may have taken its subtree to another parent, which a scene's root never does.
    if ((change.kinds & Change::kHierarchy) != 0 && world.alive(change.node) &&
        (world.parent(change.node) || world.name(change.node) != kRootKey))
      world.forEach([&](NodeId below) { slots.insert(below.slot); }, change.node);
    if (slots.size() > kMostSlots) return std::nullopt;
  }
  return slots;
}

}  // namespace

bool StructureStamp::renew(const WorldState& world) {
  const bool differs = version_ != world.structureVersion || !isOf(world);
  version_ = world.structureVersion;
  world_ = world.identity;
  return differs;
}

PartsBySlot meshesBelow(const World& world, const std::vector<NodeId>& roots) {
  const WorldState& state = world.state();
  PartsBySlot parts;
  const auto add = [&](NodeId node) {
    const NodeRef found = state.find(node);
    if (state.stateOf(found).look) parts[found.slot].push_back(found.part);
  };
  for (const NodeId root : roots) {
    if (state.find(root)) world.forEach(add, root);
  }
  for (auto& [slot, list] : parts) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return parts;
}

void HiddenNodes::update(const World& world, const std::vector<NodeId>& roots) {
  if (roots.empty() && roots_.empty()) return;
  if (!stamp_.isOf(world.state())) cursor_ = {};
  const bool restructured = stamp_.renew(world.state());
  const Changes changes = world.changes(cursor_);
  if (roots != roots_) {
    roots_ = roots;
    isRoot_ = {roots.begin(), roots.end()};
  } else if (!restructured) {
    return;
  } else if (const auto slots = slotsReachedBy(world, changes)) {
    return refresh(world, *slots);
  }
  PartsBySlot found = meshesBelow(world, roots_);
  if (found.empty()) {
    meshes_.reset();
  } else if (!meshes_ || *meshes_ != found) {
    meshes_ = std::make_shared<const PartsBySlot>(std::move(found));
  }
}

std::vector<PartIndex> HiddenNodes::hiddenPartsOf(const World& world, SlotIndex slot) const {
  const WorldState& state = world.state();
  std::vector<PartIndex> parts;
  if (!state.isNode(slot)) return parts;
  const auto consider = [&](PartIndex part) {
    const NodeId node = state.id({slot, part});
    if (state.find(node) && state.stateOf({slot, part}).look && covers(world, node)) parts.push_back(part);
  };
  consider(kInstanceItself);
  const Instance* instance = state.instanceOf(slot);
  for (PartIndex part = 0; instance != nullptr && part < instance->source().size(); ++part) consider(part);
  std::ranges::sort(parts);
  return parts;
}

void HiddenNodes::refresh(const World& world, const std::set<SlotIndex>& slots) {
  // Whoever holds the old set must go on seeing it, so the first difference makes a copy.
  std::optional<PartsBySlot> next;
  for (const SlotIndex slot : slots) {
    std::vector<PartIndex> parts = hiddenPartsOf(world, slot);
    const bool known = meshes_ && meshes_->contains(slot);
    if (known ? meshes_->at(slot) == parts : parts.empty()) continue;
    if (!next) next = meshes_ ? *meshes_ : PartsBySlot{};
    next->erase(slot);
    if (!parts.empty()) next->emplace(slot, std::move(parts));
  }
  if (next) meshes_ = next->empty() ? nullptr : std::make_shared<const PartsBySlot>(std::move(*next));
}

bool HiddenNodes::covers(const World& world, NodeId node) const {
  if (isRoot_.empty()) return false;
  while (node && !isRoot_.contains(node)) node = world.parent(node);
  return static_cast<bool>(node);
}

}  // namespace diorama::render
