#include "world/store/hierarchy.hpp"

#include <algorithm>

namespace diorama {
namespace {

bool isPresent(const Instance& instance, PartIndex index) {
  return (instance[index].state.flags & Flags::kRemoved) == 0;
}

bool isAnchored(const Instance& instance, PartIndex index) {
  return instance.anchors && instance.anchors->contains(index);
}

std::span<const NodeId> guestsOf(const WorldState& world, NodeRef node) {
  const SlotExtra* extra = world.slots.extra(node.slot);
  if (extra == nullptr || extra->guests.empty()) return {};
  const auto found = extra->guests.find(world.id(node).part);
  return found != extra->guests.end() ? std::span(found->second) : std::span<const NodeId>();
}

/// Appends the children that are not the node's own parts.
void appendChildSlots(const WorldState& world, NodeRef node, std::vector<NodeRef>& out) {
  for (const bool generated : {false, true}) {
    for (const NodeId guest : generated ? guestsOf(world, node) : std::span<const NodeId>()) {
      if (const NodeRef part = world.find(guest)) out.push_back(part);
    }

    for (SlotIndex at = world.slots.children(node, generated).first; at != 0; at = world.slots[at].next) {
      out.push_back({at});
    }
  }
}

bool hasNodesUnderParts(const SlotExtra* extra) {
  return extra != nullptr &&
         (!extra->guests.empty() || (!extra->attached.empty() && extra->attached.rbegin()->first.first != 0));
}

void walkParts(const Instance& instance, SlotIndex slot, Walk walk,
               const std::function<void(NodeRef)>& visit) {
  const auto visitPresent = [&](PartIndex index) {
    if (isPresent(instance, index)) visit({slot, index});
  };
  const auto gainedFields = [&](const Instance::OwnPart& own) {
    return own.part.state.fields->rare && !instance.source().parts[own.index].state.fields->rare;
  };
  if (walk == Walk::Notable && std::ranges::none_of(instance.own(), gainedFields)) {
    std::ranges::for_each(instance.source().notable, visitPresent);
    return;
  }
  for (PartIndex index = 0; index < instance.source().size(); ++index) visitPresent(index);
}

/// Sorts siblings: parts, the slots that are not generated, parts from elsewhere, and generated slots.
std::pair<int, std::int64_t> siblingRank(const WorldState& world, NodeRef node) {
  if (node.isPart() && !isAnchored(*world.slots.instance(node.slot), node.part)) return {0, node.part};
  if (node.isPart()) {
    const std::span<const NodeId> guests = guestsOf(world, parentOf(world, node));
    return {2, std::ranges::find(guests, world.id(node)) - guests.begin()};
  }
  const SlotTable& slots = world.slots;
  if (!slots.heads[node.slot].isNode) return {1, slots.placed(node.slot).scene.value};
  return {slots.isOutputTop(node.slot) ? 3 : 1, slots[node.slot].order};
}

std::vector<NodeId> idsOf(const WorldState& world, std::span<const NodeRef> nodes) {
  std::vector<NodeId> ids;
  ids.reserve(nodes.size());
  for (const NodeRef node : nodes) ids.push_back(world.id(node));
  return ids;
}

/// The nodes that pass a test of their fields. The answer is kept until the world's structure changes.
std::vector<NodeId> queryNodes(WorldState& world, const std::string& key, Walk walk,
                               const std::function<bool(NodeRef, const Fields&)>& test) {
  if (std::exchange(world.store->queriedVersion, world.structureVersion) != world.structureVersion)
    world.store->queries.clear();
  const auto [entry, isNew] = world.store->queries.try_emplace(key);
  std::vector<NodeId>& nodes = entry->second;
  if (!isNew) return nodes;
  walkNodes(world, {}, walk, [&](NodeRef node) {
    if (test(node, *world.stateOf(node).fields)) nodes.push_back(world.id(node));
  });
  return nodes;
}

constexpr std::uint16_t kAnyStructure = Change::kAdded | Change::kRemoved | Change::kHierarchy;

}  // namespace

void appendChildren(const WorldState& world, NodeRef node, std::vector<NodeRef>& out) {
  if (const Instance* instance = world.slots.instance(node.slot)) {
    const Template& source = instance->source();
    const PartIndex end = node.isPart() ? source.info[node.part].end : source.size();
    for (PartIndex at = node.part + 1; at < end; at = source.info[at].end) {
      if (isPresent(*instance, at) && !isAnchored(*instance, at)) out.push_back({node.slot, at});
    }
  }
  appendChildSlots(world, node, out);
}

NodeRef parentOfAnchored(const WorldState& world, NodeRef part) {
  const Instance& instance = *world.slots.instance(part.slot);
  const auto moved = world.store->moves.parts.find(world.id(part));
  if (!isAnchored(instance, part.part) || moved == world.store->moves.parts.end() ||
      !world.find(moved->second.instance()))
    return {part.slot, instance.source().info[part.part].parent};
  return {moved->second.slot,
          std::max(world.partIndex(moved->second.slot, moved->second.part), kInstanceItself)};
}

bool isAtOrBelow(const WorldState& world, NodeRef node, NodeRef ancestor) {
  while (node && node != ancestor && isAway(world, node)) node = parentOf(world, node);

  while (node && node.slot != ancestor.slot) node = parentOf(world, {node.slot});
  if (!node || !ancestor.isPart()) return static_cast<bool>(node);
  return node.part >= ancestor.part &&
         node.part < world.slots.instance(node.slot)->source().info[ancestor.part].end;
}

void walkNodes(const WorldState& world, NodeRef root, Walk walk, const std::function<void(NodeRef)>& visit) {
  std::vector<NodeRef> pending;
  if (root) {
    pending.push_back(root);
  } else {
    std::for_each(world.store->scenes.rbegin(), world.store->scenes.rend(),
                  [&](const SceneState& s) { pending.push_back({s.root}); });
  }
  while (!pending.empty()) {
    const NodeRef node = pending.back();
    pending.pop_back();
    if (world.slots.heads[node.slot].isNode) visit(node);
    const Instance* instance = world.slots.instance(node.slot);
    const auto mark = std::ssize(pending);
    if (instance != nullptr && !node.isPart() && !instance->anchors &&
        !hasNodesUnderParts(world.slots.extra(node.slot))) {
      walkParts(*instance, node.slot, walk, visit);
      appendChildSlots(world, node, pending);
    } else {
      appendChildren(world, node, pending);
    }
    std::reverse(pending.begin() + mark, pending.end());
  }
}

bool World::alive(NodeId node) const {
  if (node) state_->noteRead(node, Change::kHierarchy);
  return static_cast<bool>(state_->find(node));
}

NodeId World::parent(NodeId node) const {
  if (!alive(node)) return {};
  const NodeRef parent = parentOf(*state_, state_->find(node));
  return state_->isNode(parent.slot) ? state_->id(parent) : NodeId{};
}

std::vector<NodeId> World::children(NodeId node) const {
  std::vector<NodeRef> children;
  if (alive(node)) appendChildren(*state_, state_->find(node), children);
  return idsOf(*state_, children);
}

bool World::hasChildren(NodeId node) const {
  if (!alive(node)) return false;
  const NodeRef ref = state_->find(node);
  return state_->slots.children(ref, false).first != 0 || !children(node).empty();
}

std::vector<NodeId> World::roots(SceneId scene) const {
  state_->noteRead({}, kAnyStructure);
  std::vector<NodeRef> roots;
  if (const SceneState* found = state_->store->scene(scene)) appendChildren(*state_, {found->root}, roots);
  return idsOf(*state_, roots);
}

bool World::contains(NodeId ancestor, NodeId node) const {
  state_->noteRead({}, kAnyStructure);
  const NodeRef above = state_->find(ancestor);
  return above && isAtOrBelow(*state_, state_->find(node), above);
}

bool World::precedes(NodeId a, NodeId b) const {
  const WorldState& world = *state_;
  world.noteRead({}, kAnyStructure);
  std::array nodes{world.slots.find(a), world.slots.find(b)};
  if (!nodes[0] || !nodes[1]) return nodes[0] && !nodes[1];
  if (a.slot == b.slot && !isAway(world, nodes[0]) && !isAway(world, nodes[1]))
    return nodes[0].part < nodes[1].part;
  const auto isPlainChild = [&](NodeRef node) {
    return !node.isPart() && world.slots.extra(node.slot) == nullptr;
  };
  if (world.slots.heads[a.slot].parent == world.slots.heads[b.slot].parent &&
      std::ranges::all_of(nodes, isPlainChild))
    return world.slots[a.slot].order < world.slots[b.slot].order;
  if (parentOf(world, nodes[0]) == parentOf(world, nodes[1]))
    return siblingRank(world, nodes[0]) < siblingRank(world, nodes[1]);
  std::array<int, 2> depths{};
  for (std::size_t i = 0; i < 2; ++i) {
    for (NodeRef at = nodes[i]; at; at = parentOf(world, at)) ++depths[i];
  }
  for (int d = depths[0]; d > depths[1]; --d) nodes[0] = parentOf(world, nodes[0]);
  for (int d = depths[1]; d > depths[0]; --d) nodes[1] = parentOf(world, nodes[1]);
  if (nodes[0] == nodes[1]) return depths[0] < depths[1];
  while (parentOf(world, nodes[0]) != parentOf(world, nodes[1])) {
    nodes = {parentOf(world, nodes[0]), parentOf(world, nodes[1])};
  }
  return siblingRank(world, nodes[0]) < siblingRank(world, nodes[1]);
}

void World::forEach(const std::function<void(NodeId)>& visit, NodeId root) const {
  state_->noteRead({}, kAnyStructure);
  const NodeRef start = state_->find(root);
  if (start || !root) walkNodes(*state_, start, Walk::All, [&](NodeRef node) { visit(state_->id(node)); });
}

std::vector<NodeId> World::withTag(std::string_view tag) const {
  state_->noteRead({}, kAnyStructure | Change::kRestyled);
  return queryNodes(*state_, std::string("t").append(tag), Walk::Notable, [&](NodeRef, const Fields& fields) {
    return fields.rare && std::ranges::find(fields.rare->tags, tag) != fields.rare->tags.end();
  });
}

std::vector<NodeId> World::withComponent(std::string_view type) const {
  const ComponentType* known = state_->registry.find(type);
  state_->noteRead({}, Change::kHierarchy);
  if (known == nullptr) state_->noteRead({}, kAnyStructure);
  state_->noteRead({}, Change::kComponents, known != nullptr ? known->id : Change::kAnyComponent);
  return queryNodes(
      *state_, std::string("c").append(type), Walk::Notable,
      [&](NodeRef, const Fields& fields) { return fields.rare && !fields.rare->components[type].isNull(); });
}

std::vector<NodeId> World::withSource(Source source) const {
  state_->noteRead({}, kAnyStructure | Change::kRestyled);
  const bool notable = source == Source::Light || source == Source::Camera || source == Source::Make;
  return queryNodes(*state_, std::string("s").append(sourceName(source)), notable ? Walk::Notable : Walk::All,
                    [&](NodeRef node, const Fields& fields) {
                      const ModelNode* model = state_->modelNodeOf(node);
                      return fields.source == source ||
                             (fields.instance && fields.instance->kind == source) ||
                             (model != nullptr && ((source == Source::Light && model->light) ||
                                                   (source == Source::Camera && model->camera)));
                    });
}

WorldStats World::stats() const {
  state_->noteRead({}, kAnyStructure | Change::kRestyled);
  WorldStats stats;
  const auto count = [&](const NodeState& state, int sign) {
    if ((state.flags & Flags::kRemoved) != 0) return;
    stats.nodes += sign;
    if (state.look) stats.meshes += sign;
  };
  for (SlotIndex index = 1; index < state_->slots.size(); ++index) {
    if (!state_->isNode(index)) continue;
    const SlotContent& content = state_->slots.content(index);
    ++stats.nodes;
    if (content.look) ++stats.meshes;
    if (!content.instance) continue;
    const Template& source = content.instance->source();
    stats.nodes += source.presentNodes;
    stats.meshes += source.presentMeshes;
    for (const Instance::OwnPart& own : content.instance->own()) {
      count(source.parts[own.index].state, -1);
      count(own.part.state, 1);
    }
  }
  return stats;
}

}  // namespace diorama
