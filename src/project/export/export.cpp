#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <diorama/export.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <iterator>

#include "compose/address/address.hpp"
#include "core/text.hpp"
#include "project/export/export_outline.hpp"
#include "project/export/mesh_writer.hpp"

namespace diorama {
namespace {

/// An instance is a position, a rotation and a scale, and viewers turn the faces of a mirrored one inside
/// out.
bool fitsAnInstance(const Affine& matrix) {
  const auto square = [&](int a, int b) {
    return std::abs(glm::dot(matrix.axis(a), matrix.axis(b))) <=
           1e-5F * glm::length(matrix.axis(a)) * glm::length(matrix.axis(b));
  };
  return determinant(matrix) > 0 && square(0, 1) && square(1, 2) && square(2, 0);
}

bool needsSorting(const Look& look) {
  for (std::size_t index = 0; index < look.mesh->primitives.size(); ++index) {
    if (look.material(index).alphaMode == AlphaMode::Blend) return true;
  }
  return false;
}

/// Moves the meshes that can be instances into nodes of their own at the top level.
void gatherInstances(const World& world, std::vector<ExportNode>& nodes, MeshWriter& meshes) {
  struct Group {
    bool blended = false;
    std::vector<std::size_t> nodes;
    std::vector<Affine> matrices;
  };
  std::map<std::size_t, Group> groups;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const ExportNode& node = nodes[index];
    if (!node.mesh || node.moves || !node.members.isNull()) continue;
    const auto [group, added] = groups.try_emplace(*node.mesh);
    if (added) group->second.blended = needsSorting(*node.look);
    const Affine matrix = world.worldMatrix(node.id) * toAffine(Transform{.scale = node.look->size});
    // The positions of instances are floats.
    if (group->second.blended || !fitsAnInstance(matrix) || isFar(matrix.position())) continue;
    group->second.nodes.push_back(index);
    group->second.matrices.push_back(matrix);
  }
  for (const auto& [mesh, group] : groups) {
    if (group.nodes.size() < 2) continue;
    ExportNode holder{.name = nodes[group.nodes[0]].name + " instances", .mesh = mesh};
    holder.member("extensions").set("EXT_mesh_gpu_instancing", meshes.instancing(group.matrices));
    for (const std::size_t index : group.nodes) {
      nodes[index].mesh.reset();
      nodes[index].absorbed = true;
    }
    nodes.push_back(std::move(holder));
  }
}

/// A primitive's dimensions join its node's scale; where that would reach children, it gets a node of its
/// own.
void placeDimensions(std::vector<ExportNode>& nodes, const std::vector<bool>& hasChildren) {
  for (std::size_t index = 0; index < hasChildren.size(); ++index) {
    ExportNode& node = nodes[index];
    if (!node.mesh || node.look == nullptr || node.look->size == Vec3(1)) continue;
    if (!hasChildren[index]) {
      node.local.scale *= node.look->size;
      continue;
    }
    ExportNode shape{.parent = index, .name = node.name + " mesh", .local = {{.scale = node.look->size}}};
    std::swap(shape.mesh, node.mesh);
    nodes.push_back(std::move(shape));
  }
}

/// Spreads `absorbed` to the groups that hold nothing else, and returns which nodes still have children.
std::vector<bool> pruneAbsorbed(std::vector<ExportNode>& nodes) {
  std::vector<bool> hasChildren(nodes.size());
  for (std::size_t index = nodes.size(); index-- > 0;) {
    ExportNode& node = nodes[index];
    if (hasChildren[index] || node.mesh || node.moves || !node.members.isNull()) node.absorbed = false;
    if (node.parent == kNoExportNode) continue;
    if (node.absorbed) {
      nodes[node.parent].absorbed = true;
    } else {
      hasChildren[node.parent] = true;
    }
  }
  return hasChildren;
}

/// A city has a million of these, so they are written as text at once.
void appendNodeJson(std::string& out, const ExportNode& node, const std::vector<std::size_t>& children) {
  const auto to = std::back_inserter(out);
  const auto& [position, given, scale] = static_cast<const Transform&>(node.local);
  const Quat rotation = std::abs(glm::length(given) - 1) > 1e-6F ? glm::normalize(given) : given;
  if (!node.name.empty()) out.append(",\"name\":").append(quote(node.name));
  if (isFar(position)) {
    out.append(",\"translation\":").append(Value::position(node.local.exactPosition()).text());
  } else if (position != Vec3(0)) {
    fmt::format_to(to, ",\"translation\":[{},{},{}]", position.x, position.y, position.z);
  }
  if (rotation != Quat(1, 0, 0, 0)) {
    const Vec4 q = glm::clamp(Vec4(rotation.x, rotation.y, rotation.z, rotation.w), -1.F, 1.F);
    fmt::format_to(to, ",\"rotation\":[{},{},{},{}]", q.x, q.y, q.z, q.w);
  }
  if (scale != Vec3(1)) fmt::format_to(to, ",\"scale\":[{},{},{}]", scale.x, scale.y, scale.z);
  if (node.mesh) fmt::format_to(to, ",\"mesh\":{}", *node.mesh);
  if (!children.empty()) fmt::format_to(to, ",\"children\":[{}]", fmt::join(children, ","));
  for (const auto& [key, value] : node.members.members()) fmt::format_to(to, ",\"{}\":{}", key, value.text());
  out.replace(0, 1, "{").append("}");
}

bool isFiniteTransform(const Transform& transform) {
  const Quat& q = transform.rotation;
  const Vec3 zeroes = transform.position * 0.F + transform.scale * 0.F;
  return std::isfinite(zeroes.x + zeroes.y + zeroes.z + q.x + q.y + q.z + q.w);
}

/// Returns the numbers of the top-level nodes.
Value::Array writeExportNodes(const std::vector<ExportNode>& nodes, GlbBuilder& glb) {
  Value::Array roots;
  std::vector<std::vector<std::size_t>> children(nodes.size());
  for (const ExportNode& node : nodes) {
    if (node.absorbed) continue;
    if (node.parent == kNoExportNode) roots.emplace_back(node.number);
    if (node.parent != kNoExportNode) children[node.parent].push_back(node.number);
  }
  std::string text;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].absorbed) continue;
    text.clear();
    appendNodeJson(text, nodes[index], children[index]);
    glb.add("nodes", text);
  }
  return roots;
}

void writeExportMeshes(std::vector<ExportNode>& nodes, MeshWriter& meshes) {
  for (ExportNode& node : nodes) {
    if (node.look != nullptr) node.mesh = meshes.write(*node.look, node.rig, node.rigged);
    if (!node.mesh || node.look->mesh->instances.empty()) continue;
    node.member("extensions").set("EXT_mesh_gpu_instancing", meshes.instancing(node.look->mesh->instances));
  }
}

void warnOfUnloadedCells(const World& world, const ExportOutline& outline, Diagnostics& out) {
  const WorldState& state = world.state();
  std::vector<NodeId> empty;
  for (const ExportNode& node : outline.nodes) {
    const NodeRef ref = state.find(node.id);
    if (!ref || !state.library.isCell(*state.stateOf(ref).fields)) continue;
    const Instance* instance = state.instanceOf(ref.slot);
    if (instance == nullptr || (ref.isPart() && isUnloadedCell(instance->source(), ref.part)))
      empty.push_back(node.id);
  }
  if (empty.empty()) return;
  out.push_back(
      {Severity::Warning, "not-exported", world.location(empty[0]),
       fmt::format("cells that are not loaded are exported empty: {}{}; to have them all, export a world "
                   "that does not stream",
                   quote(world.address(empty[0])),
                   empty.size() > 1 ? fmt::format(" and {} more", empty.size() - 1) : "")});
}

}  // namespace

Result<Export> exportGlb(const World& world, const ExportOptions& options) {
  const std::vector<SceneId> scenes = world.scenes();
  const SceneId scene = options.scene == SceneId{} && !scenes.empty() ? scenes.front() : options.scene;
  if (std::ranges::count(scenes, scene) == 0)
    return fail("closed", "there is no such scene to export; open one first");

  GlbBuilder glb;
  MeshWriter meshes(glb);
  ExportLosses losses(world);
  ExportOutline outline = outlineForExport(world, scene, glb, losses);
  markRigged(outline, losses);
  writeExportMeshes(outline.nodes, meshes);
  if (options.instancing) gatherInstances(world, outline.nodes, meshes);
  placeDimensions(outline.nodes, pruneAbsorbed(outline.nodes));

  std::size_t number = 0;
  for (ExportNode& node : outline.nodes) {
    if (!isFiniteTransform(node.local)) {
      return fail("bad-value", fmt::format("the transform of {} is not finite; correct it", quote(node.name)),
                  world.location(node.id));
    }
    if (!node.absorbed) node.number = number++;
  }
  writeRigs(outline, meshes, glb);
  Value json = Value::Object{};
  if (Value::Array roots = writeExportNodes(outline.nodes, glb); !roots.empty())
    json.set("nodes", std::move(roots));
  if (Value settings = settingsForExport(world, scene, outline, losses); settings.isObject()) {
    json.set("extras", Value::Object{{"diorama", std::move(settings)}});
  }
  glb.add("scenes", json.text());
  Diagnostics warnings = losses.warnings(scene);
  warnOfUnloadedCells(world, outline, warnings);
  return glb.finish().map([&](std::string&& bytes) { return Export{std::move(bytes), std::move(warnings)}; });
}

}  // namespace diorama
