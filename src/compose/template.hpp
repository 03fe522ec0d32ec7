/// A prefab or a model, composed once into a flat list, and instances that store only what differs.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "assets/model.hpp"
#include "compose/part.hpp"
#include "document/document.hpp"

namespace diorama {

struct SourceFile;
class Library;
class PartTree;
struct Poses;

/// A place in one Template's lists; a recomposed template has other places.
using PartIndex = std::int32_t;
/// The instance itself, where a part or its instance may be meant.
inline constexpr PartIndex kInstanceItself = -1;
inline constexpr PartIndex kNoPart = -2;
/// Names a part in every template of its file. It is NodeId::part, so 0 is the instance itself.
using PartId = std::uint32_t;

/// What no override can change about a part.
struct PartInfo {
  PartId id = 0;
  PartIndex parent = kInstanceItself;
  /// One past the last part below it.
  PartIndex end = 0;
  /// The prefab or model node whose file defines it.
  PartIndex owner = kInstanceItself;
  /// The node of the template's own file that it is, or is a part of; kNoDef in a model's template.
  DefId def = kNoDef;
  /// Its place in the template of `def`, or kInstanceItself when it is `def`.
  PartIndex inner = kInstanceItself;
  /// How many steps from owner to owner reach the instance; at least 1.
  std::uint16_t level = 1;
  /// Whether an override in this template or an inner one reaches it.
  bool overridden = false;
  /// Set for a part of a model. Its index in Model::nodes is `modelNode - model->nodes.data()`.
  const ModelNode* modelNode = nullptr;
  const Model* model = nullptr;
};

/// Where the nodes of one model that has skins or clips stand in a Template.
struct Rig {
  /// The model node.
  PartIndex owner = kInstanceItself;
  const Model* model = nullptr;
  /// By index in Model::nodes.
  std::vector<PartIndex> parts;
  /// The indices in Model::nodes of the meshes that have a skin or morph targets.
  std::vector<int> deformable;
};

std::uint64_t newTemplateSerial();

/// Immutable. Parts are depth first, so a subtree is a range. Removed parts stay, flagged, since an
/// outer file may bring them back.
struct Template {
  /// A node of the template's own file.
  struct Entry {
    PartIndex index = kNoPart;
    /// Null unless it is a prefab or model node that loaded.
    std::shared_ptr<const Template> source;
    /// Where each part of `source` stands here.
    std::vector<PartIndex> indices;
  };

  SourceFile* file = nullptr;
  /// Never 0, and never that of another template, even of one that is gone.
  std::uint64_t serial = newTemplateSerial();
  std::vector<PartInfo> info;
  std::vector<Part> parts;
  /// By PartId; kNoPart for one that is gone.
  std::vector<PartIndex> indexOfId;
  /// By DefId.
  std::vector<Entry> entries;
  /// For a model's template: the model, and its parts by `PARENT-INDEX/SEGMENT`.
  std::shared_ptr<const Model> model;
  std::unordered_map<std::string, PartIndex> modelParts;

  /// The parts that have a look, and those with tags, components, a light, a camera or a factory.
  std::vector<PartIndex> drawn;
  std::vector<PartIndex> notable;
  /// By ascending owner.
  std::vector<Rig> rigs;
  /// How many parts are not removed, and how many of those have a look.
  std::size_t presentNodes = 0;
  std::size_t presentMeshes = 0;
  /// Around every look, seen or not, in the instance's space.
  Bounds bounds;

  /// Built by the first pick or cull that reaches this template.
  mutable std::shared_ptr<const PartTree> tree;
  mutable std::once_flag treeBuilt;

  PartIndex size() const { return static_cast<PartIndex>(parts.size()); }
  PartIndex indexOf(PartId id) const { return id < indexOfId.size() ? indexOfId[id] : kNoPart; }
};

/// A part's matrix from its transform; a model's own matrix, while nothing changes that transform.
Affine localMatrixOf(const PartInfo& info, const Transform& local);

/// The parts of one prefab or model node: the template's, but for those that it has its own copy of.
class Instance {
 public:
  struct OwnPart {
    Part part;
    PartIndex index = 0;
  };

  explicit Instance(std::shared_ptr<const Template> source) : source_(std::move(source)) {}

  const Template& source() const { return *source_; }
  const std::shared_ptr<const Template>& sharedSource() const { return source_; }
  const Part& operator[](PartIndex index) const {
    const std::uint32_t own = ownNumber(index);
    return own == 0 ? source_->parts[index] : own_[own - 1].part;
  }
  /// 0 for a part that is the template's, else one more than its place in `own`.
  std::uint32_t ownNumber(PartIndex index) const { return ownNumbers_.empty() ? 0 : ownNumbers_[index]; }
  /// In no set order. The list only grows.
  std::span<const OwnPart> own() const { return own_; }
  /// Around every look, in the instance's space. It may be larger than it need be.
  Bounds bounds() const;

  /// The part's own copy, made now if need be. The reference lasts until the next such call.
  Part& edit(PartIndex index);
  /// Lays overrides and the material of `node`, a prefab or model node of `file`, over the parts.
  void applyOverrides(Library& library, const SourceFile& file, const Fields& node);
  /// Lays resolved fields over one part. `spread` and `repaint` must follow, as they apply.
  void overlay(PartIndex index, const Fields& fields);
  /// Recomputes the matrices and flags at and below a part.
  void spread(PartIndex index);
  /// The same for many, each once. The list keeps those that are below no other.
  void spread(std::vector<PartIndex>& indices);
  /// Recomputes the looks that depend on the mesh or material of a part, or of the instance itself.
  void repaint(Library& library, PartIndex index, const Fields& node);
  /// From the part's space to its parent's.
  Affine localMatrix(PartIndex index) const;

  /// Null until a clip is shown; see compose/rig.hpp.
  std::shared_ptr<Poses> poses;

 private:
  std::shared_ptr<const Template> source_;
  std::vector<std::uint32_t> ownNumbers_;
  std::vector<OwnPart> own_;
};

}  // namespace diorama
