// Which nodes' actors a change to the world concerns.
#include <algorithm>

#include "physics/actors/actors.hpp"

namespace diorama::physics {
namespace {

/// With fewer colliders than this, each gets its actor at once.
constexpr std::size_t kFewestDormant = 512;
/// The same for those that come with cells, which must fit into a frame.
constexpr std::size_t kFewestDormantArrivals = 64;

/// Visits a node and the parts below it, which one entry of the change log stands for.
template <class Visit>
void forEachPart(const World& world, NodeId node, Visit visit) {
  const bool mayHaveParts =
      node != node.instance() || world.source(node) == Source::Prefab || world.source(node) == Source::Model;
  if (!mayHaveParts || !world.hasChildren(node)) return visit(node);
  world.forEach(
      [&](NodeId below) {
        if (below.instance() == node.instance()) visit(below);
      },
      node);
}

}  // namespace

bool Actors::hasComponents(NodeId node) const {
  return world_.get<Collider>(node) != nullptr || world_.get<Joint>(node) != nullptr || isOwner(world_, node);
}

void Actors::scan() {
  dormant_.clear();
  for (const auto& entry : all_) marked_.push_back(entry.second->node);
  markedJoints_ = joints.all();
  const auto mark = [&](NodeId node, const auto& /*component*/) { marked_.push_back(node); };
  world_.forEach<Body>(mark);
  world_.forEach<Character>(mark);
  world_.forEach<Joint>(mark);
  if (world_.count<Collider>() < kFewestDormant) return world_.forEach<Collider>(mark);

  // The bodies claim their colliders first. The rest stand still.
  refreshMarked();
  Colliders still;
  still.reserve(world_.count<Collider>());
  std::unordered_set<NodeId> claimed;
  for (const auto& entry : all_) {
    claimed.insert(entry.second->node);
    claimed.insert(entry.second->members.begin(), entry.second->members.end());
  }
  world_.forEach<Collider>([&](NodeId node, const Collider& collider) {
    if (!claimed.contains(node)) still.emplace_back(node, &collider);
  });
  makeDormant(std::move(still));
}

Bounds Actors::makeDormant(Colliders still) {
  const auto precedes = [&](const auto& a, const auto& b) { return world_.precedes(a.first, b.first); };
  if (!std::ranges::is_sorted(still, precedes)) std::ranges::sort(still, precedes);
  reader_.colliders().forgetBounds();
  Bounds all;
  for (std::size_t i = 0; i < still.size(); ++i) {
    const auto& [node, collider] = still[i];
    const std::size_t later = i + Dormant::kRunLength;
    if (later < still.size() && still[later].first.instance() == node.instance())
      dormant_.takeByParts(node.instance());
    const Bounds box = reader_.colliders().roughBounds(node, *collider, dormant_.isByParts(node));
    box.empty() ? marked_.push_back(node) : dormant_.add(node, box);
    all.add(box);
  }
  dormant_.finish();
  return all;
}

/// Takes the colliders that cells have brought, and that stand still, off the marked nodes.
void Actors::makeArrivalsDormant() {
  if (marked_.size() < kFewestDormantArrivals) return;
  std::unordered_set<NodeId> seen;
  std::unordered_set<NodeId> targets;
  world_.forEach<Joint>([&](NodeId /*node*/, const Joint& joint) { targets.insert(joint.to); });
  Colliders still;
  std::erase_if(marked_, [&](NodeId node) {
    if (!seen.insert(node).second) return true;
    const Collider* collider = world_.get<Collider>(node);
    if (collider == nullptr || solids_.contains(node) || triggers_.contains(node) || targets.contains(node) ||
        world_.get<Joint>(node) != nullptr || ownerOf(world_, node))
      return false;
    still.emplace_back(node, collider);
    return true;
  });
  const Bounds box = makeDormant(std::move(still));
  if (box.empty()) return;
  // What sleeps or stands there would not look around.
  space.refitBodies();
  for (btCollisionWorld* among : {static_cast<btCollisionWorld*>(&space), &space.triggers}) {
    for (const Actor* actor : actorsIn(*among, toBullet(box.min), toBullet(box.max))) {
      const btBroadphaseProxy& its = *actor->rigid->getBroadphaseHandle();
      if (actor->isMover()) dormant_.wakeIn(its.m_aabbMin, its.m_aabbMax, marked_);
    }
  }
}

/// A collider may take its shape from the nodes below it, so those above the node wake too.
void Actors::wakeDormantAt(NodeId node, bool withParts) {
  dormant_.wakeAt(node, marked_);
  if (withParts && dormant_.isByParts(node)) {
    if (node == node.instance()) {
      dormant_.wakeInstance(node, marked_);
    } else if (world_.alive(node)) {
      forEachPart(world_, node, [&](NodeId part) { dormant_.wakeAt(part, marked_); });
    }
  }
  const auto next = [&](NodeId from) {
    return world_.parent(dormant_.isByParts(from) ? from : from.instance());
  };
  NodeId above = next(node);
  if (std::exchange(climbedFrom_, above) == above) return;
  for (; above && hasDormant(); above = next(above)) dormant_.wakeAt(above, marked_);
}

void Actors::markWatchers(NodeId node) {
  const auto found = watchers_.find(node);
  if (found == watchers_.end()) return;
  for (const Actor* actor : found->second) marked_.push_back(actor->node);
}

void Actors::follow(const Change& change) {
  const NodeId node = change.node;
  std::uint16_t kinds = change.kinds;
  if ((kinds & Change::kComponents) != 0 && change.component != Change::kAnyComponent) {
    const std::type_index type = world_.components().types()[change.component]->storage;
    if (type != typeid(Collider) && type != typeid(Body) && type != typeid(Character) &&
        type != typeid(Joint))
      kinds &= ~Change::kComponents;
  }
  if (!node && (kinds & Change::kComponents) != 0) scan();
  if (!node || kinds == 0) return;

  if (hasDormant()) wakeDormantAt(node, kinds != Change::kHierarchy);
  joints.appendConcerned(node.instance(), markedJoints_);
  const auto watching = watchersOfInstance_.find(node.instance());
  const bool isWatched = watching != watchersOfInstance_.end();
  if (!world_.alive(node)) {
    if (!isWatched) return;
    for (const Actor* actor : watching->second) {
      const auto isGone = [&](NodeId source) { return !world_.alive(source); };
      if (std::ranges::any_of(actor->sources, isGone)) marked_.push_back(actor->node);
    }
    return;
  }
  if (kinds == Change::kHierarchy) return markWatchers(node);
  const bool mayBring = (kinds & (Change::kAdded | Change::kRestyled | Change::kComponents)) != 0;
  if (!isWatched && !mayBring) return;
  forEachPart(world_, node, [&](NodeId part) {
    if (isWatched) markWatchers(part);
    if (mayBring && hasComponents(part)) marked_.push_back(part);
  });
}

void Actors::sync() {
  const std::uint64_t cells = world_.streaming().version();
  const bool cellsChanged = std::exchange(cellsVersion_, cells) != cells;
  world_.listMoves();
  const Changes changes = world_.changes(cursor_);
  if (!changes.everything && changes.list.empty() && !cellsChanged) return;
  climbedFrom_ = {};
  if (changes.everything) scan();
  for (const Change& change : changes.list) follow(change);
  if (cellsChanged) {
    joints.appendWaiting(markedJoints_);
    if (!changes.everything) makeArrivalsDormant();
  }
  refreshMarked();
  problems_.clearRemoved();
}

std::vector<Actor*> Actors::syncAfterWriting() {
  world_.listMoves();
  const Changes changes = world_.changes(cursor_);
  if (changes.everything) scan();
  std::vector<Actor*> carried;
  for (const Change& change : changes.list) {
    if ((change.kinds & Change::kMoved) == 0) continue;
    const auto watching = watchersOfInstance_.find(change.node.instance());
    if (watching == watchersOfInstance_.end()) continue;
    if (watching->second.size() == 1 && (*watching->second.begin())->written) continue;
    forEachPart(world_, change.node, [&](NodeId node) {
      if (triggers_.contains(node)) marked_.push_back(node);
      Actor* actor = solidOf(node);
      if (actor == nullptr || actor->written) return;
      actor->role == Role::Dynamic || actor->role == Role::Character ? carried.push_back(actor)
                                                                     : marked_.push_back(node);
    });
  }
  // What hangs below those is about to move again.
  if (carried.empty()) refreshMarked();
  return carried;
}

}  // namespace diorama::physics
