#include "physics/actors/joints.hpp"

#include <algorithm>
#include <cmath>
#include <diorama/stream.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "physics/actors/actor_reader.hpp"

namespace diorama::physics {
namespace {

using JointKind = Joint::Kind;

constexpr std::string_view kJointTopic = "Joint";
/// Bullet's numbers for moving along X and turning about it. A joint's frames have its axis as their X.
constexpr int kAlongAxis = 0;
constexpr int kAboutAxis = 3;

/// The solver passes a turn from a body to its joint slowly if the body is small and its arm is long.
int iterationsFor(const btRigidBody& body, const btVector3& pivot) {
  const btVector3& ease = body.getInvInertiaDiagLocal();
  const btScalar leverage =
      body.getMass() * pivot.distance2(body.getCenterOfMassPosition()) * ease[ease.maxAxis()];
  return static_cast<int>(std::clamp(2 * leverage, 40.0, 2000.0));
}

btTransform frameOfNode(const World& world, NodeId node) {
  const Affine matrix = world.worldMatrix(node);
  return poseOf(world, node,
                faultOfMatrix(matrix).empty() ? decompose(matrix) : Transform{matrix.position()});
}

/// How the joint's own end is moved against the other at its `position`.
btTransform travelOf(const Joint& joint) {
  if (joint.kind == JointKind::Slider) return poseAt({joint.position, 0, 0});
  return btTransform(btQuaternion({1, 0, 0}, joint.kind == JointKind::Hinge ? btRadians(joint.position) : 0));
}

bool hasSameFrames(const Joint& a, const Joint& b) {
  return a.kind == b.kind && a.to == b.to && a.axis == b.axis && a.pivot == b.pivot;
}

/// Joint::ends has two poses of seven numbers each, and last 1 if the second is in a node's frame. If the
/// second is far, three numbers between them hold what its floats leave out.
constexpr std::size_t kEndNumbers = 15;
constexpr std::size_t kFarEndNumbers = 18;

bool hasEnds(const Joint& joint) {
  const auto isTurn = [&](std::size_t at) {
    return std::abs(glm::length(glm::make_vec4(&joint.ends[at])) - 1) < 0.01F;
  };
  return (joint.ends.size() == kEndNumbers || joint.ends.size() == kFarEndNumbers) && isTurn(3) &&
         isTurn(10) && std::ranges::all_of(joint.ends, [](float number) { return std::abs(number) < 1e12F; });
}

btTransform poseFrom(const float* n) {
  return btTransform(btQuaternion(n[3], n[4], n[5], n[6]).normalized(), {n[0], n[1], n[2]});
}

void appendPose(const btTransform& pose, std::vector<float>& numbers) {
  const Vec3 place = toVec(pose.getOrigin());
  const Quat turn = toQuat(pose.getRotation());
  numbers.insert(numbers.end(), {place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w});
}

/// Whether it was meant for a node that is not there, such as one that stayed behind in another level.
bool lostItsTarget(const World& world, NodeId node, const Joint& joint) {
  if (joint.to) return false;
  if (hasEnds(joint)) return joint.ends.back() != 0;
  const std::vector<Assignment> written = world.why(node, "components.Joint.to");
  return !written.empty() && written.front().value["$ref"].isString();
}

}  // namespace

void Joints::watch(NodeId node, NodeId watched, bool watches) {
  if (!watched) return;
  std::vector<NodeId>& nodes = watchers_[watched.instance()];
  watches ? nodes.push_back(node) : void(nodes.erase(std::ranges::find(nodes, node)));
  if (nodes.empty()) watchers_.erase(watched.instance());
}

void Joints::detach(NodeId node, Link& link) {
  if (link.constraint) space_.removeConstraint(link.constraint.get());
  link.constraint.reset();
  motors_.erase(node);

  for (Actor** end : {&link.own, &link.other}) {
    if (*end == nullptr) continue;
    (*end)->rigid->activate();
    std::erase(std::exchange(*end, nullptr)->joints, node);
  }
}

/// Under load a joint gives a little, so its ends are taken from the pose only once.
void Joints::findEnds(NodeId node, Link& link) {
  const Joint& joint = link.settings;
  if (hasEnds(joint)) {
    link.inNode = poseFrom(joint.ends.data());
    link.inTarget = poseFrom(&joint.ends[kEndNumbers / 2]);
    if (joint.ends.size() == kFarEndNumbers)
      link.inTarget.getOrigin() += toBullet(glm::make_vec3(&joint.ends[kEndNumbers - 1]));
    return;
  }
  const Affine matrix = world_.worldMatrix(node);
  // The mirror image of a turn goes the other way about the mirrored axis.
  const bool isMirrored = joint.kind == JointKind::Hinge &&
                          glm::dot(glm::cross(matrix.axis(0), matrix.axis(1)), matrix.axis(2)) < 0;
  const btVector3 axis = toBullet(matrix.direction(isMirrored ? -joint.axis : joint.axis)).normalized();
  const bool marksPivot = joint.to && world_.get<Collider>(joint.to) == nullptr && !isOwner(world_, joint.to);
  const btTransform ownEnd(
      shortestArcQuat({1, 0, 0}, axis),
      toBullet(marksPivot ? world_.exactWorldPosition(joint.to) : world_.toWorldSpace(node, joint.pivot)));
  link.inNode = frameOfNode(world_, node).inverseTimes(ownEnd);
  link.inTarget = frameOfNode(world_, joint.to).inverseTimes(ownEnd * travelOf(joint).inverse());
  unwritten_.push_back(node);
}

void Joints::attach(NodeId node, Link& link) {
  const Joint& joint = link.settings;
  for (Actor* end : {link.own, link.other}) {
    if (end != nullptr) end->joints.push_back(node);
  }
  if (link.own->role != Role::Dynamic && (link.other == nullptr || link.other->role != Role::Dynamic)) return;
  findEnds(node, link);
  const btTransform ownEnd = frameOfNode(world_, node) * link.inNode;
  const btTransform otherEnd = frameOfNode(world_, joint.to) * link.inTarget;
  btRigidBody& other = link.other != nullptr ? *link.other->rigid : space_.anchor;
  link.constraint = std::make_unique<btGeneric6DofSpring2Constraint>(
      other, *link.own->rigid, other.getWorldTransform().inverseTimes(otherEnd),
      link.own->rigid->getWorldTransform().inverseTimes(ownEnd));
  link.constraint->setOverrideNumSolverIterations(std::max(
      iterationsFor(other, ownEnd.getOrigin()), iterationsFor(*link.own->rigid, ownEnd.getOrigin())));
  space_.addConstraint(link.constraint.get(), true);
}

void Joints::tune(Link& link) const {
  const Joint& joint = link.settings;
  btGeneric6DofSpring2Constraint& constraint = *link.constraint;
  // An axis whose lower limit is above its upper one is free.
  for (int axis = 0; axis < 6; ++axis)
    constraint.setLimit(axis, joint.kind == JointKind::Ball && axis >= kAboutAxis ? 1 : 0, 0);
  if (joint.kind == JointKind::Hinge || joint.kind == JointKind::Slider) {
    const int axis = joint.kind == JointKind::Hinge ? kAboutAxis : kAlongAxis;
    // Bullet counts angles clockwise.
    const btScalar unit = joint.kind == JointKind::Hinge ? -btRadians(1) : 1;
    if (joint.limits.empty()) {
      constraint.setLimit(axis, 1, 0);
    } else {
      const auto [least, most] = std::minmax({joint.limits[0] * unit, joint.limits[1] * unit});
      constraint.setLimit(axis, least, most);
    }
    constraint.enableMotor(axis, joint.motor != 0);
    // Its linear motors run against the axis.
    constraint.setTargetVelocity(axis, -joint.motor * std::abs(unit));
    constraint.setMaxMotorForce(axis, joint.strength);
  }
  if (link.other == nullptr && joint.to)
    constraint.setFrames(frameOfNode(world_, joint.to) * link.inTarget, constraint.getFrameOffsetB());
  constraint.getRigidBodyA().activate();
  constraint.getRigidBodyB().activate();
}

bool Joints::isValid(NodeId node, const Joint& joint, const Actor* own) {
  const auto refuse = [&](std::string_view field, const std::string& cause) {
    problems_.report(node, kJointTopic, "components.Joint" + std::string(field),
                     cause + ", so it holds nothing");
    return false;
  };
  const float widest = joint.kind == JointKind::Hinge ? 180 : 1e9F;
  if (own == nullptr) return refuse("", "there is no Body at or above the node");
  if (joint.to && ownerOf(world_, joint.to) == own->node)
    return refuse(".to", "`to` is a part of the joint's own body");
  if (!std::isnormal(glm::length(world_.worldMatrix(node).direction(joint.axis))))
    return refuse(".axis", "its axis has no direction");
  if (lostItsTarget(world_, node, joint)) return refuse(".to", "the node that it is joined to is not there");
  if (!isSaneSpeed(joint.pivot) || !isSaneSpeed({joint.motor, joint.position, 0}) || !(joint.strength >= 0))
    return refuse("", "its pivot, motor and position must be at most a million, and its strength 0 or more");
  if (!joint.limits.empty() &&
      (joint.limits.size() != 2 ||
       !(-widest <= joint.limits[0] && joint.limits[0] <= joint.limits[1] && joint.limits[1] <= widest)))
    return refuse(".limits",
                  "its limits must be the least and the greatest position, for a hinge from -180 to 180");
  problems_.clear(node, kJointTopic);
  return true;
}

void Joints::refresh(NodeId node) {
  const Joint* joint = world_.active(node) ? world_.get<Joint>(node) : nullptr;
  const auto known = links_.find(node);
  if (known == links_.end() && joint == nullptr) return;
  const bool hasWaited = waiting_.erase(node) > 0;
  Link& link = links_[node];
  if (known != links_.end()) {
    for (const NodeId watched : {node, link.settings.to}) watch(node, watched, false);
  }
  if (joint == nullptr) {
    detach(node, link);
    links_.erase(node);
    return problems_.clear(node, kJointTopic);
  }
  if (!joint->to && world_.streaming().refersAway(node, "Joint", "to")) {
    detach(node, link);
    link.settings.to = {};
    watch(node, node, true);
    waiting_.insert(node);
    return problems_.clear(node, kJointTopic);
  }
  if (joint->to) link.broken = false;
  if (!joint->to && link.settings.to && !world_.alive(link.settings.to)) {
    link.broken = true;
    unwritten_.push_back(node);
    problems_.report(node, "Joint target", "components.Joint.to",
                     "the node that it was joined to has been removed, so it lets go", Severity::Warning,
                     "unresolved-ref");
  }

  const NodeId otherOwner = ownerOf(world_, joint->to);
  Actor* own = findActor_(ownerOf(world_, node));
  Actor* other = findActor_(otherOwner ? otherOwner : joint->to);
  const bool holds = !link.broken && isValid(node, *joint, own) && (!joint->to || world_.active(joint->to));
  const bool isRedefined = known != links_.end() && !hasWaited && !hasSameFrames(*joint, link.settings);
  const bool isNew =
      !holds || own != link.own || other != link.other || isRedefined || joint->ends != link.settings.ends;
  const bool isRetuned = joint->limits != link.settings.limits || joint->motor != link.settings.motor ||
                         joint->strength != link.settings.strength;
  const bool targetMoved =
      link.constraint && other == nullptr && joint->to &&
      !samePose(frameOfNode(world_, joint->to) * link.inTarget, link.constraint->getFrameOffsetA(), 0);
  link.settings = *joint;
  if (isRedefined) link.settings.ends.clear();

  for (const NodeId watched : {node, link.settings.to}) watch(node, watched, true);
  if (isNew) detach(node, link);
  if (isNew && holds) {
    link.own = own;
    link.other = other;
    attach(node, link);
  }
  if (link.constraint && (isNew || isRetuned || targetMoved)) tune(link);
  const bool isDriven = link.constraint && joint->motor != 0 &&
                        (joint->kind == JointKind::Hinge || joint->kind == JointKind::Slider);
  isDriven ? void(motors_.insert(node)) : void(motors_.erase(node));
}

std::vector<NodeId> Joints::release(Actor& actor) {
  std::vector<NodeId> nodes = actor.joints;
  for (const NodeId node : nodes) detach(node, links_.at(node));
  return nodes;
}

void Joints::appendConcerned(NodeId instance, std::vector<NodeId>& nodes) const {
  if (const auto found = watchers_.find(instance); found != watchers_.end())
    nodes.insert(nodes.end(), found->second.begin(), found->second.end());
}

std::vector<NodeId> Joints::all() const {
  std::vector<NodeId> nodes;
  nodes.reserve(links_.size());
  for (const auto& entry : links_) nodes.push_back(entry.first);
  return nodes;
}

std::unordered_set<const Actor*> Joints::waitingActors() const {
  std::unordered_set<const Actor*> actors;
  for (const NodeId node : waiting_) actors.insert(findActor_(ownerOf(world_, node)));
  return actors;
}

bool Joints::wakeMotors() {
  for (const NodeId node : motors_) {
    links_.at(node).constraint->getRigidBodyA().activate();
    links_.at(node).constraint->getRigidBodyB().activate();
  }
  return !motors_.empty();
}

void Joints::carry(const Actor& actor, const btTransform& move) {
  for (const NodeId node : actor.joints) {
    Link& link = links_.at(node);
    if (link.constraint && !link.settings.to) {
      link.inTarget = move * link.inTarget;
      link.constraint->setFrames(link.inTarget, link.constraint->getFrameOffsetB());
      unwritten_.push_back(node);
    }
    for (Actor* end : {link.own, link.other}) {
      if (end != nullptr) end->rigid->activate();
    }
  }
}

void Joints::writePositions(const Actor& actor) {
  for (const NodeId node : actor.joints) {
    Link& link = links_.at(node);
    const JointKind kind = link.settings.kind;
    if (!link.constraint || (kind != JointKind::Hinge && kind != JointKind::Slider)) continue;
    btGeneric6DofSpring2Constraint& constraint = *link.constraint;
    constraint.calculateTransforms();
    const btScalar position = kind == JointKind::Hinge ? -btDegrees(constraint.getAngle(0))
                                                       : constraint.getRelativePivotPosition(0);
    link.settings.position = static_cast<float>(position);
    if (auto* joint = world_.modify<Joint>(node)) joint->position = link.settings.position;
  }
}

void Joints::writeComponents() {
  for (const NodeId node : std::exchange(unwritten_, {})) {
    const auto found = links_.find(node);
    if (found == links_.end()) continue;
    Link& link = found->second;
    if (link.broken) world_.erase<Joint>(node);
    Joint* joint = link.constraint ? world_.modify<Joint>(node) : nullptr;
    if (joint == nullptr) continue;
    joint->ends.clear();
    appendPose(link.inNode, joint->ends);
    appendPose(link.inTarget, joint->ends);
    const btVector3& place = link.inTarget.getOrigin();
    for (int axis = 0; isFar(toVec(place)) && axis < 3; ++axis) {
      // Without `volatile`, the vectoriser of g++ 12 takes a double that has been through a float for the
      // same.
      const volatile auto rounded = static_cast<float>(place[axis]);
      joint->ends.push_back(static_cast<float>(place[axis] - rounded));
    }
    joint->ends.push_back(joint->to ? 1 : 0);
    link.settings.ends = joint->ends;
  }
}

}  // namespace diorama::physics
