/// The scene on its way into a glTF file: a flat list of nodes, parents first.
#pragma once

#include <cstdint>
#include <diorama/world.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "assets/model.hpp"
#include "compose/part.hpp"
#include "project/export/glb_builder.hpp"
#include "project/export/mesh_writer.hpp"

namespace diorama {

inline constexpr std::size_t kNoExportNode = ~std::size_t{0};

struct ExportNode {
  /// Null for a node that only the export has.
  NodeId id;
  std::size_t parent = kNoExportNode;
  std::string name;
  ExactTransform local;
  /// What the node draws; null if it draws nothing or is hidden.
  const Look* look = nullptr;
  /// The node's index in the glTF file, set once `mesh` is known and the nodes are numbered.
  std::size_t number = kNoExportNode;
  std::optional<std::size_t> mesh;
  /// Extra members of the node's JSON; null for most nodes.
  Value members;
  /// The model's own mesh, when the export keeps its skin or morph targets.
  const Mesh* rig = nullptr;
  /// The model that the node is a part of, if that has skins, morph targets or clips.
  const Model* rigged = nullptr;
  /// Whether the node's mesh and light are left out, because it or a node above it is hidden.
  bool unseen = false;
  /// Whether a clip, a skin or KHR_node_visibility acts on the node, so that it cannot become a GPU instance.
  bool moves = false;
  /// Set when the node is not written, because its mesh became a GPU instance or all its descendants did.
  bool absorbed = false;

  Value& member(std::string_view key) {
    Value* const found = members.find(key);
    return found != nullptr ? *found : members.set(key, Value::Object{});
  }
};

/// One instance of a model that has skins, morph targets or clips.
struct ExportRig {
  const Model* model = nullptr;
  /// The `model` node's address.
  std::string address;
  /// For each of Model::nodes, its index in ExportOutline::nodes, or kNoExportNode if it was removed.
  std::vector<std::size_t> nodes;
  /// The morph weights that a clip has set, by model node.
  std::map<int, std::vector<float>> weights;
};

/// Counts, for each feature that the export cannot keep, the nodes that lose it.
class ExportLosses {
 public:
  explicit ExportLosses(const World& world) : world_(&world) {}
  void note(std::string_view what, NodeId node = {});
  Diagnostics warnings(SceneId scene) const;

 private:
  struct Loss {
    NodeId first;
    std::size_t count = 0;
  };
  const World* world_;
  std::map<std::string, Loss, std::less<>> losses_;
};

struct ExportOutline {
  std::vector<ExportNode> nodes;
  std::vector<ExportRig> rigs;
};

/// Lists the scene's nodes for export, and adds its lights and cameras to `glb`.
ExportOutline outlineForExport(const World& world, SceneId scene, GlbBuilder& glb, ExportLosses& losses);

/// The content of `extras.diorama`: the `env` values that differ from the defaults, the `camera` block, and
/// `view`, the index of the active camera among the camera nodes.
Value settingsForExport(const World& world, SceneId scene, const ExportOutline& outline,
                        ExportLosses& losses);

/// Marks the nodes whose skin or morph targets can be kept.
void markRigged(ExportOutline& outline, ExportLosses& losses);
/// Writes the skins and the clips, once the nodes are numbered.
void writeRigs(ExportOutline& outline, MeshWriter& meshes, GlbBuilder& glb);

}  // namespace diorama
