#include "physics/actors/joints.hpp"

#include <algorithm>
#include <cmath>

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
  return faultOfMatrix(matrix).empty() ? poseOf(decompose(matrix)) : poseAt(toBullet(matrix.position()));
}

/// How the joint's own end is moved against the other at its `position`.
btTransform travelOf(const Joint& joint) {
  if (joint.kind == JointKind::Slider) return poseAt({joint.position, 0, 0});
  return btTransform(btQuaternion({1, 0, 0}, joint.kind == JointKind::Hinge ? btRadians(joint.position) : 0));
}

bool hasSameFrames(const Joint& a, const Joint& b) {
  return a.kind == b.kind && a.to == b.to && a.axis == b.axis && a.pivot == b.pivot &&
         a.position == b.position;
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
  for (Actor** end : {&link.own, &link.other}) {
    if (*end == nullptr) continue;
    (*end)->rigid->activate();
    std::erase(std::exchange(*end, nullptr)->joints, node);
  }
}

void Joints::attach(NodeId node, Link& link) {
  const Joint& joint = link.settings;
  for (Actor* end : {link.own, link.other}) {
    if (end != nullptr) end->joints.push_back(node);
  }
  if (link.own->role != Role::Dynamic && (link.other == nullptr || link.other->role != Role::Dynamic)) return;
  const Affine matrix = world_.worldMatrix(node);
  const bool marksPivot = joint.to && world_.get<Collider>(joint.to) == nullptr && !isOwner(world_, joint.to);
  const btTransform ownEnd(
      shortestArcQuat({1, 0, 0}, toBullet(matrix.direction(joint.axis)).normalized()),
      toBullet(marksPivot ? world_.worldMatrix(joint.to).position() : matrix.point(joint.pivot)));
  const btTransform otherEnd = ownEnd * travelOf(joint).inverse();
  link.inTarget = frameOfNode(world_, joint.to).inverseTimes(otherEnd);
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
  if (!allFinite(joint.pivot) || !isSaneSpeed({joint.motor, joint.position, 0}) || !(joint.strength >= 0))
    return refuse("", "its pivot, motor, strength or position is no finite number");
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
  Link& link = links_[node];
  if (known != links_.end()) {
    for (const NodeId watched : {node, link.settings.to}) watch(node, watched, false);
  }
  if (joint == nullptr) {
    detach(node, link);
    links_.erase(node);
    return problems_.clear(node, kJointTopic);
  }
  if (joint->to) link.broken = false;
  if (!joint->to && link.settings.to && !world_.alive(link.settings.to)) {
    link.broken = true;
    broken_.push_back(node);
    problems_.report(node, "Joint target", "components.Joint.to",
                     "the node that it was joined to has been removed, so it lets go", Severity::Warning,
                     "unresolved-ref");
  }

  const NodeId otherOwner = ownerOf(world_, joint->to);
  Actor* own = findActor_(ownerOf(world_, node));
  Actor* other = findActor_(otherOwner ? otherOwner : joint->to);
  const bool holds = !link.broken && isValid(node, *joint, own) && (!joint->to || world_.active(joint->to));
  const bool isNew =
      !holds || own != link.own || other != link.other || !hasSameFrames(*joint, link.settings);
  const bool isRetuned = joint->limits != link.settings.limits || joint->motor != link.settings.motor ||
                         joint->strength != link.settings.strength;
  const bool targetMoved =
      link.constraint && other == nullptr && joint->to &&
      !samePose(frameOfNode(world_, joint->to) * link.inTarget, link.constraint->getFrameOffsetA(), 0);
  link.settings = *joint;
  for (const NodeId watched : {node, link.settings.to}) watch(node, watched, true);
  if (isNew) detach(node, link);
  if (isNew && holds) {
    link.own = own;
    link.other = other;
    attach(node, link);
  }
  if (link.constraint && (isNew || isRetuned || targetMoved)) tune(link);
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

void Joints::wakeJoinedTo(const Actor& actor) {
  for (const NodeId node : actor.joints) {
    const Link& link = links_.at(node);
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

void Joints::eraseBroken() {
  for (const NodeId node : std::exchange(broken_, {})) {
    if (const auto link = links_.find(node); link != links_.end() && link->second.broken)
      world_.erase<Joint>(node);
  }
}

}  // namespace diorama::physics
