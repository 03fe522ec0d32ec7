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

namespace diorama {

inline constexpr std::size_t kNoExportNode = ~std::size_t{0};

struct ExportNode {
  /// Null for a node that only the export has.
  NodeId id;
  std::size_t parent = kNoExportNode;
  std::string name;
  Transform local;
  /// Null unless it is seen.
  const Look* look = nullptr;
  /// Its index in the file, once `mesh` is known and the nodes are numbered.
  std::size_t number = kNoExportNode;
  std::optional<std::size_t> mesh;
  /// More members of its JSON; null for most.
  Value members;
  /// The model's own mesh, when the export keeps its skin or morph targets.
  const Mesh* rig = nullptr;
  /// A clip or a skin may move it.
  bool moves = false;
  /// Its mesh became an instance, or all below it went that way.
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
  /// For each of Model::nodes, its place in the outline, or kNoExportNode when it was removed.
  std::vector<std::size_t> nodes;
  /// By model node, the morph weights that a clip has put in place of the model's.
  std::map<int, std::vector<float>> weights;
};

/// Counts the nodes that lose something, by what they lose.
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

/// Reads the world. Lights and cameras go into `glb` on the way.
ExportOutline outlineForExport(const World& world, SceneId scene, GlbBuilder& glb, ExportLosses& losses);

/// For `extras.diorama`: `env` as far as it differs from the defaults, the `camera` block, and as `view` the
/// place among the camera nodes of the one that the scene is seen through.
Value settingsForExport(const World& world, SceneId scene, const ExportOutline& outline,
                        ExportLosses& losses);

/// Marks the nodes whose skin or morph targets can be kept.
void markRigged(ExportOutline& outline, ExportLosses& losses);
/// Writes the skins and the clips, once the nodes are numbered.
void writeRigs(ExportOutline& outline, GlbBuilder& glb);

}  // namespace diorama
