#include "world/spawn/definition_list.hpp"

#include <fmt/core.h>

#include "assets/content_pool.hpp"
#include "assets/gltf/part_names.hpp"

namespace diorama {
namespace {

constexpr int kMaxListDepth = 256;

Result<std::shared_ptr<const Mesh>> lineMesh(const Value& lines) {
  auto geometry = std::make_shared<Geometry>();
  geometry->topology = Topology::Lines;
  for (const Value& item : lines["points"].items()) {
    const std::optional<Vec3> point = item.asVec3();
    if (!point || !std::isfinite(point->x + point->y + point->z)) {
      return fail("bad-value", "each of the `points` of `lines` must be three numbers");
    }
    geometry->positions.push_back(*point);
  }
  const auto count = static_cast<std::uint32_t>(geometry->positions.size());
  if (count < 2) return fail("bad-value", "`lines` needs `points`, a list of at least two");
  for (std::uint32_t i = 0; i < (lines["closed"].asBool() ? count : count - 1); ++i) {
    geometry->indices.insert(geometry->indices.end(), {i, (i + 1) % count});
  }
  seal(*geometry);
  auto mesh = std::make_shared<Mesh>();
  mesh->primitives.push_back({std::move(geometry), Material{.unlit = true}});
  seal(*mesh);
  return mesh;
}

}  // namespace

Result<Value> DefinitionList::convert(const Value& nodes, int depth) {
  if (depth >= kMaxListDepth)
    return fail("limit", fmt::format("nodes nest more than {} deep", kMaxListDepth));
  if (!nodes.isArray() && !nodes.isObject() && !nodes.isNull()) {
    return fail("bad-value", "expected a list of node definitions, not " + nodes.text());
  }
  std::vector<std::string_view> names;
  for (const auto& member : nodes.members()) names.push_back(member.first);
  for (const Value& node : nodes.items()) names.push_back(node["name"].asString());
  const std::vector<std::string> segments = partSegments(names);

  Value::Object converted;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name(names[i]);
    const bool keepsKey = nodes.isObject() && !notes_.contains(name);
    const std::string key = keepsKey ? name : fmt::format("#{}", notes_.size());
    Note& note = notes_[key] = {name, segments[i], nullptr};
    Result<Value> node = convertNode(nodes.isObject() ? nodes.members()[i].second : nodes[i], note, depth);
    if (!node) return node;
    converted.emplace_back(key, std::move(*node));
  }
  return converted;
}

Result<Value> DefinitionList::convertNode(const Value& definition, Note& note, int depth) {
  // A script's empty table may arrive as a list.
  if (!definition.isObject() && !(definition.isArray() && definition.size() == 0)) {
    return fail("bad-value", "a node definition must be an object of fields, not " + definition.text());
  }
  Value::Object node;
  for (const auto& [key, value] : definition.members()) {
    if (key == "children") {
      Result<Value> children = convert(value, depth + 1);
      if (!children) return children;
      node.emplace_back(key, std::move(*children));
    } else if (key == "lines") {
      auto mesh = lineMesh(value);
      if (!mesh) return fail(mesh.error());
      note.mesh = std::move(*mesh);
      node.emplace_back("mesh", Value::Object{{"kind", "box"}});
    } else if (key != "name") {
      node.emplace_back(key, value);
    }
  }
  return node;
}

const DefinitionList::Note& DefinitionList::note(std::string_view key) const {
  static const Note kNone;
  const auto found = notes_.find(std::string(key));
  return found == notes_.end() ? kNone : found->second;
}

}  // namespace diorama
