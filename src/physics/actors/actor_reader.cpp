#include "physics/actors/actor_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace diorama::physics {
namespace {

constexpr std::string_view kBodyTopic = "Body";
constexpr std::string_view kCharacterTopic = "Character";

bool isWithin(float number, float least, float most) { return number >= least && number <= most; }

bool isScaledEvenly(const Affine& matrix) {
  const Vec3 lengths(glm::length(matrix.axis(0)), glm::length(matrix.axis(1)), glm::length(matrix.axis(2)));
  return glm::distance(lengths, Vec3(lengths.x)) <= 1e-3F * lengths.x;
}

}  // namespace

NodeId ownerOf(const World& world, NodeId node) {
  while (node && !isOwner(world, node)) node = world.parent(node);
  return node;
}

bool isSaneSpeed(Vec3 velocity) { return glm::length(velocity) <= 1e6F; }

ActorSpec ActorReader::specAt(NodeId node, Role role) const {
  const Affine matrix = world_.worldMatrix(node);
  const bool isUpright = role == Role::Character || !faultOfMatrix(matrix).empty();
  const Transform place = isUpright ? Transform{matrix.position()} : decompose(matrix);
  ActorSpec spec{.role = role,
                 .frame = poseOf(world_, node, place),
                 .scale = place.scale,
                 .local = world_.transform(node),
                 .sources = {node}};
  for (NodeId above = world_.parent(node); above; above = world_.parent(above)) ++spec.depth;
  return spec;
}

void ActorReader::addCollider(NodeId node, const Collider& collider, ActorSpec& spec) {
  using Use = ColliderReader::Use;
  const std::size_t first = spec.pieces.size();
  colliders_.read(node, collider,
                  spec.role == Role::Dynamic   ? Use::Dynamic
                  : spec.role == Role::Trigger ? Use::Trigger
                                               : Use::Unmoved,
                  spec.pieces, spec.sources);
  for (std::size_t i = first; i < spec.pieces.size(); ++i)
    spec.pieces[i].pose = spec.frame.inverseTimes(spec.pieces[i].pose);
  if (first > 0 || spec.pieces.empty()) return;
  spec.friction = collider.friction;
  spec.bounce = collider.bounce;
  spec.layer = collider.layer;
  spec.mask = collider.mask;
}

/// Takes the colliders and the joints at and below the node, down to the next owners.
void ActorReader::addMembers(NodeId node, ActorSpec& spec) {
  const Collider* collider = world_.get<Collider>(node);
  if (collider != nullptr || world_.get<Joint>(node) != nullptr) spec.members.push_back(node);
  if (collider != nullptr && !collider->trigger && spec.role != Role::Character)
    addCollider(node, *collider, spec);
  if (!world_.hasChildren(node)) return;
  for (const NodeId child : world_.children(node)) {
    // A character's shape does not depend on its parts, which may move in every frame.
    if (spec.role != Role::Character) spec.sources.push_back(child);
    if (world_.active(child) && !isOwner(world_, child)) addMembers(child, spec);
  }
}

std::optional<ActorSpec> ActorReader::characterOf(NodeId node, const Character& character) {
  constexpr float kLargest = 1e4F;
  for (const auto& [field, fits] : {std::pair("radius", isWithin(character.radius, 0.05F, kLargest)),
                                    std::pair("height", isWithin(character.height, 0.1F, kLargest)),
                                    std::pair("step", isWithin(character.step, 0, kLargest)),
                                    std::pair("slope", isWithin(character.slope, 0, 90)),
                                    std::pair("push", isWithin(character.push, 0, 1e12F))}) {
    if (fits) continue;
    problems_.report(
        node, kCharacterTopic, fmt::format("components.Character.{}", field),
        fmt::format("its {} is out of range, so it stands still and collides with nothing; the least "
                    "radius is 0.05, and the least height 0.1",
                    field));
    return std::nullopt;
  }
  if (world_.get<Body>(node) != nullptr) {
    problems_.report(node, kCharacterTopic, "components.Body",
                     "the node's Body has no effect; take one of the two off", Severity::Warning);
  } else {
    problems_.clear(node, kCharacterTopic);
  }
  ActorSpec spec = specAt(node, Role::Character);
  spec.character = character;
  spec.layer = character.layer;
  spec.mask = character.mask;
  const float across = std::min(2 * character.radius, character.height);
  spec.pieces.push_back(
      {colliders_.shapes().get({ShapeSpec::Kind::Capsule, {across, character.height, across}}),
       poseAt({0, character.height / 2, 0})});
  addMembers(node, spec);
  return spec;
}

void ActorReader::checkBody(NodeId node, ActorSpec& spec) {
  const Body& body = spec.body;
  const auto standStill = [&](std::string_view field, const std::string& cause) {
    problems_.report(node, kBodyTopic, field, cause + ", so it stands still");
    spec.role = Role::Still;
  };
  if (const std::string_view fault = faultOfMatrix(world_.worldMatrix(node)); !fault.empty())
    return standStill("scale", fmt::format("the node has {}", fault));
  if (spec.role == Role::Dynamic && !isWithin(body.mass, 1e-9F, 1e15F)) {
    return standStill(
        "components.Body.mass",
        fmt::format("its mass is {}, and must be positive, from 1e-9 to 1e15, unless the body is kinematic",
                    body.mass));
  }
  if (!isWithin(body.damping, 0, 1e6F))
    return standStill("components.Body.damping",
                      fmt::format("its damping is {}, and must be 0 or more", body.damping));
  if (spec.role == Role::Dynamic && !body.upright &&
      !isScaledEvenly(world_.worldMatrix(world_.parent(node)))) {
    return problems_.report(
        node, kBodyTopic, "components.Body",
        "its parent is scaled unevenly, so it is drawn sheared once it turns; move it out, or "
        "size the parent's mesh in place of scaling the node",
        Severity::Warning);
  }
  problems_.clear(node, kBodyTopic);
}

std::optional<ActorSpec> ActorReader::bodyOf(NodeId node, const Body& body, const Actor* present) {
  // The simulation itself has turned it under an uneven parent, which was warned of.
  if (present != nullptr && present->role == Role::Dynamic && !body.kinematic &&
      isSheared(world_.worldMatrix(node))) {
    ActorSpec spec = *present;
    spec.frame.setOrigin(toBullet(world_.exactWorldPosition(node)));
    spec.body.velocity = body.velocity;
    spec.body.angularVelocity = body.angularVelocity;
    return spec;
  }
  ActorSpec spec = specAt(node, body.kinematic ? Role::Kinematic : Role::Dynamic);
  spec.body = body;
  checkBody(node, spec);
  addMembers(node, spec);
  if (spec.role == Role::Dynamic && spec.members.empty() && (world_.mesh(node) || world_.hasChildren(node))) {
    problems_.report(
        node, kBodyTopic, "components.Body",
        R"(there is no Collider at or below the node, so it falls through everything; add "Collider": {})",
        Severity::Warning, "no-shape");
  }
  return spec;
}

std::optional<ActorSpec> ActorReader::solidOf(NodeId node, NodeId owner, const Actor* present) {
  const bool isActive = world_.active(node);
  const Character* character = isActive ? world_.get<Character>(node) : nullptr;
  const Body* body = isActive ? world_.get<Body>(node) : nullptr;
  const Collider* collider = isActive ? world_.get<Collider>(node) : nullptr;
  if (character == nullptr) problems_.clear(node, kCharacterTopic);
  if (body == nullptr) problems_.clear(node, kBodyTopic);
  if (collider == nullptr) problems_.clear(node, "Collider");
  if (character != nullptr) return characterOf(node, *character);
  if (body != nullptr) return bodyOf(node, *body, present);
  if (collider == nullptr || collider->trigger || owner) return std::nullopt;
  ActorSpec spec = specAt(node, Role::Still);
  addCollider(node, *collider, spec);
  return spec;
}

std::optional<ActorSpec> ActorReader::triggerOf(NodeId node, NodeId owner) {
  const Collider* collider = world_.get<Collider>(node);
  if (collider == nullptr || !collider->trigger || !world_.active(node)) return std::nullopt;
  ActorSpec spec = specAt(node, Role::Trigger);
  spec.owner = owner;
  addCollider(node, *collider, spec);
  return spec;
}

}  // namespace diorama::physics
