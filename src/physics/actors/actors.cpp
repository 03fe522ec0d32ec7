// Making, changing and dropping actors. actors_watch.cpp finds out which.
#include "physics/actors/actors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace diorama::physics {
namespace {

/// In definition order, each once. Those that are gone come first.
void sortNodes(const World& world, std::vector<NodeId>& nodes) {
  const auto living =
      std::stable_partition(nodes.begin(), nodes.end(), [&](NodeId node) { return !world.alive(node); });
  const auto precedes = [&](NodeId a, NodeId b) { return world.precedes(a, b); };
  if (!std::is_sorted(living, nodes.end(), precedes)) std::sort(living, nodes.end(), precedes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

Actors::Actors(Game& game, Problems& problems)
    : contacts(game, space),
      joints(game.world(), space, problems, [this](NodeId node) { return solidOf(node); }),
      holds(game.world().streaming(), space, joints),
      game_(game),
      world_(game.world()),
      problems_(problems),
      reader_(world_, problems) {}

Actor* Actors::solidOf(NodeId node) const {
  const auto found = solids_.find(node);
  return found != solids_.end() ? found->second : nullptr;
}

void Actors::noteMoved(Actor& actor) {
  if (!std::exchange(actor.listed, true)) moved.push_back(&actor);
}

void Actors::watch(Actor& actor, bool watches) {
  for (const NodeId source : actor.sources) {
    std::vector<Actor*>& ofNode = watchers_[source];
    std::unordered_set<Actor*>& ofInstance = watchersOfInstance_[source.instance()];
    if (watches) {
      ofNode.push_back(&actor);
      ofInstance.insert(&actor);
      continue;
    }
    std::erase(ofNode, &actor);
    ofInstance.erase(&actor);
    if (ofNode.empty()) watchers_.erase(source);
    if (ofInstance.empty()) watchersOfInstance_.erase(source.instance());
  }
}

/// Takes it out of the space, and wakes what rested on it.
void Actors::takeOut(Actor& actor) {
  std::ranges::copy(joints.release(actor), std::back_inserter(markedJoints_));
  space.wakeAround(actor);
  space.remove(actor);
  holds.forget(actor);
  characters.erase(actor.serial);
  driven.erase(actor.serial);
  stirred = true;
}

void Actors::drop(Actor& actor) {
  takeOut(actor);
  contacts.forget(actor);
  watch(actor, false);
  if (actor.listed) std::erase(moved, &actor);
  std::erase(pushing, &actor);
  all_.erase(actor.serial);
}

void Actors::reportCrowding() {
  const NodeId body = space.takeCrowdedBody();
  if (!body || !world_.alive(body) || std::exchange(reportedCrowding_, true)) return;
  problems_.report(
      body, "Body crowd", "components.Body",
      fmt::format("more than {} pairs of colliders overlap, plus {} for each collider, so some pass through "
                  "each other; do not put many bodies in one place",
                  kMaxPairs, kMaxPairsForCollider),
      Severity::Error, "limit");
}

void Actors::takeVelocities(Actor& actor, bool changed) {
  const bool isBody = actor.role == Role::Dynamic || actor.role == Role::Kinematic;
  Body& body = actor.body;
  if (!isSaneSpeed(actor.character.velocity) ||
      (isBody && !(isSaneSpeed(body.velocity) && isSaneSpeed(body.angularVelocity)))) {
    const bool turns = isBody && isSaneSpeed(body.velocity);
    problems_.report(
        actor.node, isBody ? "Body velocity" : "Character velocity",
        turns    ? "components.Body.angularVelocity"
        : isBody ? "components.Body.velocity"
                 : "components.Character.velocity",
        "it was given a velocity that is not a number, or is above a million, so it starts from rest");
    body.velocity = body.angularVelocity = actor.character.velocity = Vec3(0);
    badSpeeds.push_back(actor.node);
  }
  const bool isDriven =
      actor.role == Role::Kinematic && (body.velocity != Vec3(0) || body.angularVelocity != Vec3(0));
  isDriven ? void(driven[actor.serial] = &actor) : void(driven.erase(actor.serial));
  if (actor.held) return holds.reconsider();
  if (actor.role != Role::Dynamic || !changed) return;
  actor.rigid->setLinearVelocity(toBullet(body.velocity));
  actor.rigid->setAngularVelocity(toBullet(body.angularVelocity) * btRadians(1));
  actor.rigid->activate();
  stirred = true;
}

void Actors::rebuild(Actor& actor, ActorSpec spec) {
  const bool existed = actor.rigid != nullptr;
  if (existed) takeOut(actor);
  // Bullet's object refers to the old shapes until it goes.
  actor.rigid.reset();
  static_cast<ActorSpec&>(actor) = std::move(spec);
  actor.build();
  space.add(actor);
  if (actor.role == Role::Character) characters[actor.serial] = &actor;
  takeVelocities(actor, true);
  if (actor.role != Role::Dynamic) space.wakeAround(actor);
  noteMoved(actor);
  stirred = true;
}

/// Whether code has put it in another place, so that it has not passed through what lies between.
bool Actors::isJump(const Actor& actor, const btTransform& to) const {
  constexpr btScalar kLongestSlide = 1;
  if (actor.role == Role::Dynamic || actor.role == Role::Character ||
      (actor.role == Role::Trigger && !actor.owner))
    return true;
  const Actor* carrier = actor.role == Role::Trigger ? solidOf(actor.owner) : &actor;
  const bool isSimulated = carrier != nullptr && (carrier->written || driven.contains(carrier->serial));
  return !isSimulated && actor.frame.getOrigin().distance(to.getOrigin()) > kLongestSlide;
}

/// Whether a kinematic body above it is sliding. Friction takes it along, so the hierarchy must not.
bool Actors::isDragged(const Actor& actor) const {
  const Actor* above = solidOf(ownerOf(world_, world_.parent(actor.node)));
  return game_.mode() == Mode::Play && above != nullptr && above->role == Role::Kinematic &&
         !(above->before == above->rigid->getWorldTransform());
}

void Actors::adjust(Actor& actor, ActorSpec spec) {
  const bool hasMoved = !samePose(actor.frame, spec.frame, spec.reachInFloats());
  const bool isPushed =
      spec.body.velocity != actor.body.velocity || spec.body.angularVelocity != actor.body.angularVelocity;
  // The simulation's own numbers are more exact than those that went through the node.
  const bool keptItsTransform = spec.local == actor.local;
  const btTransform wanted = std::exchange(spec.frame, actor.frame);
  spec.pieces = std::move(actor.pieces);
  static_cast<ActorSpec&>(actor) = std::move(spec);
  takeVelocities(actor, isPushed);
  if (!hasMoved) return;
  if (actor.role == Role::Dynamic && keptItsTransform && isDragged(actor))
    return dragged.push_back(actor.node);
  const bool jumps = isJump(actor, wanted);
  space.wakeAround(actor);
  joints.carry(actor, wanted * actor.frame.inverse());
  actor.place(wanted);
  space.refit(actor);
  actor.rigid->activate();

  actor.wasMoved |= game_.mode() == Mode::Play;
  if (jumps) {
    actor.before = actor.rigid->getWorldTransform();
    actor.footing.reset();
  }
  noteMoved(actor);
  stirred |= actor.role != Role::Trigger;
}

void Actors::update(NodeId node, std::optional<ActorSpec> spec, ByNode& byNode) {
  const auto found = byNode.find(node);
  Actor* actor = found != byNode.end() ? found->second : nullptr;
  if (actor == nullptr && !spec) return;
  // The colliders that join or leave a body may have actors of their own to lose or to gain.
  if (actor == nullptr || !spec || actor->members != spec->members) {
    for (const ActorSpec* each : {static_cast<ActorSpec*>(actor), spec ? &*spec : nullptr}) {
      if (each != nullptr) std::ranges::remove_copy(each->members, std::back_inserter(marked_), node);
    }
  }
  if (!spec) {
    byNode.erase(found);
    return drop(*actor);
  }
  if (actor == nullptr) {
    actor = byNode[node] = (all_[++lastSerial_] = std::make_unique<Actor>()).get();
    actor->node = node;
    actor->serial = lastSerial_;
  }
  const bool hasNewSources = actor->sources != spec->sources;
  if (hasNewSources) watch(*actor, false);
  actor->rigid&& buildsAlike(*actor, *spec) ? adjust(*actor, std::move(*spec))
                                            : rebuild(*actor, std::move(*spec));
  if (hasNewSources) watch(*actor, true);
}

void Actors::refresh(NodeId node) {
  const NodeId owner = ownerOf(world_, node);
  update(node, reader_.solidOf(node, owner, solidOf(node)), solids_);
  update(node, reader_.triggerOf(node, owner), triggers_);
  const bool isMember = world_.get<Collider>(node) != nullptr || world_.get<Joint>(node) != nullptr;
  if (const Actor* above = owner && owner != node && isMember ? solidOf(owner) : nullptr;
      above != nullptr && world_.active(node) && std::ranges::count(above->members, node) == 0)
    marked_.push_back(owner);
  if (const Joint* joint = world_.get<Joint>(node)) {
    markedJoints_.push_back(node);
    if (joint->to && hasDormant()) dormant_.wakeAt(joint->to, marked_);
  }
}

void Actors::refreshMarked() {
  while (!marked_.empty()) {
    std::vector<NodeId> nodes = std::exchange(marked_, {});
    // Ids differ from run to run, and the order in which actors go must not.
    const auto serialOf = [&](NodeId node) {
      const auto trigger = triggers_.find(node);
      const Actor* actor = trigger != triggers_.end() ? trigger->second : solidOf(node);
      return actor != nullptr ? actor->serial : 0;
    };
    sortNodes(world_, nodes);
    const auto living = std::ranges::find_if(nodes, [&](NodeId node) { return world_.alive(node); });
    std::ranges::stable_sort(nodes.begin(), living, {}, serialOf);
    for (const NodeId node : nodes) refresh(node);
  }
  sortNodes(world_, markedJoints_);
  stirred |= !markedJoints_.empty();
  if (!markedJoints_.empty()) holds.reconsider();
  for (const NodeId node : std::exchange(markedJoints_, {})) joints.refresh(node);
}

void Actors::wakeIn(const btVector3& low, const btVector3& high) {
  if (!hasDormant()) return;
  dormant_.wakeIn(low, high, marked_);
  refreshMarked();
}

void Actors::wakeAlong(const btVector3& from, const btVector3& to, const btVector3& half) {
  if (!hasDormant()) return;
  dormant_.wakeAlong(from, to, half, marked_);
  refreshMarked();
}

}  // namespace diorama::physics
