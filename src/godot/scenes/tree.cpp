#include "godot/scenes/tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace diorama::godot {
namespace {

struct Found {
  const Node* node = nullptr;
  /// What the addresses of its file need before them.
  std::string prefix{};
};

/// What is left of a name when each version of Godot has replaced or dropped the characters it disallows.
std::string lettersOf(std::string name) {
  std::erase_if(name, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
  return name;
}

const Node* ownChild(const Node& parent, const std::string& name) {
  if (const auto found = parent.childrenByName.find(name); found != parent.childrenByName.end())
    return found->second;
  if (parent.model == nullptr || parent.base != nullptr) return nullptr;
  const auto isAlike = [letters = lettersOf(name)](const Node* child) {
    return lettersOf(child->name) == letters;
  };
  return std::ranges::count_if(parent.children, isAlike) == 1
             ? *std::ranges::find_if(parent.children, isAlike)
             : nullptr;
}

Found findChild(Found from, const std::string& name) {
  for (; from.node != nullptr; from = {from.node->base, joinAddress(from.prefix, from.node->prefix)}) {
    if (const Node* child = ownChild(*from.node, name)) return {child, from.prefix};
  }
  return {};
}

}  // namespace

std::string Keys::take(const std::string& name, const std::string& qualifier) {
  const auto keyOf = [](std::string text) {
    std::ranges::replace_if(text, [](unsigned char letter) { return letter == '/' || letter < ' '; }, '_');
    return text.empty() || text.starts_with("__") || text.starts_with('$') ? "node" + text : text;
  };
  std::string key = keyOf(name);
  if (isTaken(key) && !qualifier.empty()) key = keyOf(qualifier + "_" + name);
  for (const std::string stem = key; isTaken(key);)
    key = fmt::format("{}_{}", stem, ++lastNumbers_.try_emplace(stem, 1).first->second);
  taken_.insert(key);
  return key;
}

std::string joinAddress(const std::string& prefix, const std::string& address) {
  return prefix.empty() || address.empty() ? prefix + address : prefix + "/" + address;
}

std::vector<std::string> namesIn(std::string_view path) {
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (!name.empty() && name != ".") names.emplace_back(name);
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return names;
}

std::vector<std::string> pathTo(const Node& node) {
  std::vector<std::string> names;
  for (const Node* step = &node; step->parent != nullptr; step = step->parent) names.push_back(step->name);
  std::ranges::reverse(names);
  return names;
}

std::string placeOf(const Scene& scene, const Node& node) {
  return node.parent == nullptr ? scene.path : fmt::format("{}:{}", scene.path, fmt::join(pathTo(node), "/"));
}

Node& addChild(Scene& scene, Node& parent, Node child) {
  Node& added = scene.nodes.emplace_back(std::move(child));
  added.parent = &parent;
  parent.children.push_back(&added);
  parent.childrenByName.try_emplace(added.name, &added);
  return added;
}

void deriveFrom(Node& node, const Node& base, std::string prefix) {
  node.type = base.type;
  node.base = &base;
  node.prefix = std::move(prefix);
  node.properties.base = &base.properties;
  node.transform = base.transform;
  node.frame = base.frame;
  node.holdsDetached = base.holdsDetached;
  node.model = base.model;
  node.isAlias = base.isAlias;
  node.bones = base.bones;
}

Node* reachChild(Context& context, Scene& scene, Node& parent, const std::string& name) {
  const Found found = findChild({&parent}, name);
  if (found.node == nullptr) return nullptr;
  if (const auto known = parent.childrenByName.find(found.node->name); known != parent.childrenByName.end())
    return known->second;
  if (!context.spend()) return nullptr;
  Node& part = addChild(scene, parent,
                        {.name = found.node->name,
                         .host = parent.host != nullptr ? parent.host : &parent,
                         .address = joinAddress(found.prefix, found.node->address),
                         .parentFrame = found.node->parentFrame});
  deriveFrom(part, *found.node, found.prefix);
  return &part;
}

void forEachInheritedChild(const Node& node, const std::function<void(const Node&)>& visit) {
  std::unordered_set<std::string_view> seen;
  for (const Node* base = node.base; base != nullptr; base = base->base) {
    for (const Node* child : base->children) {
      if (seen.insert(child->name).second) visit(*child);
    }
  }
}

std::optional<std::string> addressAt(const Scene& scene, const Node& from, std::string_view path) {
  if (path.starts_with('/')) return std::nullopt;
  std::vector<std::string> names = pathTo(from);
  for (std::string& name : namesIn(path)) {
    if (name.starts_with('%')) {
      const auto unique = scene.uniqueNames.find(name.substr(1));
      if (unique == scene.uniqueNames.end()) return std::nullopt;
      names = unique->second;
    } else if (name != "..") {
      names.push_back(std::move(name));
    } else if (names.empty()) {
      return std::nullopt;
    } else {
      names.pop_back();
    }
  }
  Found found{&scene.nodes.front()};
  for (const std::string& name : names) found = findChild(found, name);
  if (found.node == nullptr) return std::nullopt;
  return joinAddress(found.prefix, found.node->address);
}

bool isSpatial(const Node& node) {
  static const std::set<std::string> kOthers{
      "",           "Decal",         "FogVolume",       "GridMap",
      "LightmapGI", "LightmapProbe", "ReflectionProbe", "RootMotionView",
      "VoxelGI"};
  return (node.type.ends_with("3D") && node.type != "NavigationAgent3D") || kOthers.contains(node.type) ||
         node.transform != Matrix(1);
}

bool isDetached(const Node& node) {
  return node.parent != nullptr && isSpatial(node) &&
         (!isSpatial(*node.parent) || node.properties["top_level"].asBool());
}

Matrix worldOf(const Node& node) {
  return node.parent == nullptr || isDetached(node) || !isSpatial(node)
             ? node.transform
             : worldOf(*node.parent) * node.transform;
}

}  // namespace diorama::godot
