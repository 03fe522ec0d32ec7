#include "runtime/generators/recipe_inputs.hpp"

#include <unordered_set>

#include "world/generate.hpp"

namespace diorama {
namespace {

void collectTargets(const Value& value, std::vector<NodeId>& targets) {
  if (value.isNode()) targets.push_back(value.asNode());
  for (const Value& item : value.items()) collectTargets(item, targets);
  for (const auto& [key, member] : value.members()) collectTargets(member, targets);
}

bool isOutputOf(const WorldState& world, NodeId node, std::string_view type) {
  return node.part == 0 && generatorOf(world, node.slot) == type;
}

void mixDigest(std::size_t& digest, std::size_t value) {
  digest = (digest ^ value ^ (digest >> 29U)) * 0x9E3779B97F4A7C15ULL + 1;
}

}  // namespace

std::vector<NodeId> watchedNodes(const World& world, NodeId host, std::string_view type,
                                 const Value& fields) {
  std::vector<NodeId> open;
  collectTargets(fields, open);
  std::vector<NodeId> nodes;
  std::unordered_set<NodeId> seen;
  while (!open.empty()) {
    const NodeId node = open.back();
    open.pop_back();
    if (!world.alive(node) || !seen.insert(node).second) continue;
    nodes.push_back(node);
    for (const NodeId child : world.children(node)) {
      if (node != host || !isOutputOf(world.state(), child, type)) open.push_back(child);
    }
  }
  return nodes;
}

std::vector<Affine> watchedMatrices(const World& world, NodeId host, std::string_view type,
                                    std::span<const NodeId> nodes) {
  const bool isFactory = type == kMakeType;
  std::vector<Affine> matrices;
  matrices.reserve(nodes.size() + 1);
  const auto addWorldMatrix = [&](NodeId node) {
    const Vec3 rounded = matrices.emplace_back(world.worldMatrix(node)).position();
    // A small move far away leaves the floats as they are.
    if (isFar(rounded)) matrices.push_back(world.worldMatrixFrom(rounded, node));
  };
  for (const NodeId node : nodes) {
    if (isFactory && world.contains(host, node)) {
      matrices.push_back(node == host ? Affine() : toAffine(world.transform(node)));
    } else {
      addWorldMatrix(node);
    }
  }
  if (!isFactory) addWorldMatrix(host);
  return matrices;
}

std::size_t watchedContent(const World& world, std::span<const NodeId> nodes) {
  const WorldState& state = world.state();
  std::size_t digest = 0;
  for (const NodeId node : nodes) {
    Value definition = world.definition(node);
    for (const char* key : {"position", "eulerAngles", "rotation", "scale"}) definition.erase(key);
    mixDigest(digest, std::hash<std::string>()(world.name(node) + world.addressed(definition).text()));
    mixDigest(digest, std::hash<NodeId>()(world.parent(node)));
    const NodeRef ref = state.find(node);
    mixDigest(digest, state.flagsOf(ref));
    // A model that is read again changes no definition.
    if (const auto& look = state.stateOf(ref).look) {
      for (const Primitive& primitive : look->mesh->primitives)
        mixDigest(digest, primitive.geometry->hash[0]);
    }
  }
  return digest;
}

}  // namespace diorama
