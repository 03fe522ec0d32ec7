/// A prefab or a model, composed once into a flat list, and instances that store only what differs.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "assets/model.hpp"
#include "compose/part.hpp"
#include "compose/routes.hpp"
#include "core/sparse_table.hpp"
#include "document/document.hpp"

namespace diorama {

struct SourceFile;
class Library;
class PartTree;
struct Poses;
struct ComposedNode;
struct NodeSite;

/// An index into one Template's lists. It is not stable: a recomposed template numbers its parts again.
using PartIndex = std::int32_t;
/// The PartIndex that stands for the instance itself rather than one of its parts.
inline constexpr PartIndex kInstanceItself = -1;
inline constexpr PartIndex kNoPart = -2;
/// A part's stable id, the same in every template of its file. It is NodeId::part, so 0 is the instance
/// itself.
using PartId = std::uint32_t;

/// The facts about a part that no override can change.
struct PartInfo {
  PartId id = 0;
  PartIndex parent = kInstanceItself;
  /// The parent that it would have if no override had moved it. A model's materials pass down these links.
  PartIndex home = kInstanceItself;
  /// One past the index of the part's last descendant.
  PartIndex end = 0;
  /// The prefab or model node whose file defines this part.
  PartIndex owner = kInstanceItself;
  /// The node of the template's own file that this part is or belongs to; kNoDef in a model's template. The
  /// parts of a base belong to the root.
  DefId def = kNoDef;
  /// The part's index in the template of `def`, or kInstanceItself if the part is `def`.
  PartIndex inner = kInstanceItself;
  /// How many `owner` links lead from this part to the instance; at least 1.
  std::uint16_t level = 1;
  /// Whether an override in this template or an inner one applies to the part.
  bool overridden = false;
  /// Set for a part of a model. Its index in Model::nodes is `modelNode - model->nodes.data()`.
  const ModelNode* modelNode = nullptr;
  const Model* model = nullptr;
};

/// Where the nodes of one model that has skins or clips stand in a Template.
struct Rig {
  /// The part that is the `model` node.
  PartIndex owner = kInstanceItself;
  const Model* model = nullptr;
  /// The part for each index in Model::nodes.
  std::vector<PartIndex> parts;
  /// The indices in Model::nodes of the meshes that have a skin, morph targets or a material that a clip
  /// changes.
  std::vector<int> deformable;
};

std::uint64_t newTemplateSerial();

/// A composed prefab or model, which is immutable. Parts are in depth-first order, so a subtree is a range.
/// Removed parts stay in the list with a flag, since an outer file may restore them.
struct Template {
  /// A node of the template's own file.
  struct Entry {
    /// kInstanceItself for the root.
    PartIndex index = kNoPart;
    /// Null unless it is a prefab or model node that loaded.
    std::shared_ptr<const Template> source;
    /// For each part of `source`, its index in this template.
    std::vector<PartIndex> indices;
  };

  SourceFile* file = nullptr;
  /// A unique number: never 0, and never reused for another template.
  std::uint64_t serial = newTemplateSerial();
  std::vector<PartInfo> info;
  std::vector<Part> parts;
  /// Maps a PartId to its index; kNoPart for a part that no longer exists. A nested cell takes new ids each
  /// time that it loads, so they can be far higher than the number of parts.
  SparseTable<PartIndex, kNoPart> indexOfId;
  /// The nodes of the template's own file, by DefId.
  std::vector<Entry> entries;
  /// For a model's template: the model, and its parts by `PARENT-INDEX/SEGMENT`.
  std::shared_ptr<const Model> model;
  std::unordered_map<std::string, PartIndex> modelParts;

  /// What its instances are before their own fields, with the transform; null if the file says nothing of
  /// that.
  std::shared_ptr<const Fields> root;
  /// The overrides that its configuration laid over the file's nodes. Null for a model.
  std::shared_ptr<const Routes> routes;
  /// The arguments that it was composed with, and those of each nested instance that has parameters.
  SharedArguments arguments = noArguments();
  std::map<PartIndex, SharedArguments> nestedArguments;
  /// The parts to which other arguments may give other values.
  std::vector<PartIndex> bound;
  /// The first few computed values that failed while it was composed.
  Diagnostics failures;
  /// The `parent` overrides of its own file that would have put a part below itself: the part, and the
  /// address.
  std::vector<std::pair<PartIndex, std::string>> loops;
  /// Whether any part's `parent` is not its `home`.
  bool hasMoves = false;
  /// Whether any part is far from the instance.
  bool hasFarParts = false;

  /// The parts that have a look, and those with tags, components, a light, a camera or a factory.
  std::vector<PartIndex> drawn;
  std::vector<PartIndex> notable;
  /// The parts that have `stream`, ascending.
  std::vector<PartIndex> cells;
  /// The rigs, sorted by Rig::owner.
  std::vector<Rig> rigs;
  /// How many parts are not removed, and how many of those have a look.
  std::size_t presentNodes = 0;
  std::size_t presentMeshes = 0;
  /// The bounds of all looks, including hidden ones, in the instance's space.
  Bounds bounds;

  /// The BVH over the parts, built by the first pick or cull that reaches this template.
  mutable std::shared_ptr<const PartTree> tree;
  mutable std::once_flag treeBuilt;

  PartIndex size() const { return static_cast<PartIndex>(parts.size()); }
  PartIndex indexOf(PartId id) const { return indexOfId[id]; }
};

/// The model of a `model` node in the template, or of the instance itself; null for any other node, and for a
/// model that has no parts.
const Model* modelAt(const Template& source, PartIndex owner);

/// A part's local matrix. A model's node keeps the model's exact matrix as long as its transform is
/// unchanged.
Affine localMatrixOf(const PartInfo& info, const Transform& local);

/// The parts of one prefab or model node. They are shared with the template, and copied when first changed.
class Instance {
 public:
  struct OwnPart {
    Part part;
    PartIndex index = 0;
  };

  /// With `memory`, its copies of parts are stored there.
  explicit Instance(std::shared_ptr<const Template> source,
                    std::shared_ptr<std::pmr::memory_resource> memory = {})
      : source_(std::move(source)),
        memory_(std::move(memory)),
        ownNumbers_(memory_ ? memory_.get() : std::pmr::new_delete_resource()),
        own_(ownNumbers_.get_allocator()) {}
  Instance(Instance&&) = default;

  const Template& source() const { return *source_; }
  const std::shared_ptr<const Template>& sharedSource() const { return source_; }
  const Part& operator[](PartIndex index) const {
    const std::uint32_t own = ownNumber(index);
    return own == 0 ? source_->parts[index] : own_[own - 1].part;
  }
  /// 0 if the part is shared with the template, or else one more than its index in `own()`.
  std::uint32_t ownNumber(PartIndex index) const {
    const auto at = static_cast<std::size_t>(index - firstNumbered_);
    return at < ownNumbers_.size() ? ownNumbers_[at] : 0;
  }
  /// The parts that this instance has copied, in no particular order. The list only grows.
  std::span<const OwnPart> own() const { return own_; }
  /// Bounds around all looks, in the instance's space. They may be larger than necessary.
  Bounds bounds() const;
  /// Whether any part is far from the instance, or is so in the template.
  bool hasFarParts() const;

  /// The instance's own copy of a part, made on first use. The reference is valid until the next call of
  /// `edit`.
  Part& edit(PartIndex index);
  /// Applies the node's overrides, arguments and material to the parts. Their `parent`s go to `node.moves`.
  void applyOverrides(Library& library, const NodeSite& site, ComposedNode& node);
  /// Applies resolved fields to one part. Call `spread` afterwards if its transform or switches changed, and
  /// `repaint` if its mesh or material did.
  void overlay(PartIndex index, const Fields& fields);
  /// Recomputes the matrices and flags at and below a part.
  void spread(PartIndex index);
  /// Calls `spread` for many parts, visiting each once. Entries that are below another are removed from the
  /// list.
  void spread(std::vector<PartIndex>& indices);
  /// Recomputes the looks that depend on the mesh or material of a part, or of the instance itself.
  void repaint(Library& library, PartIndex index, const Fields& node);
  /// Transforms from the part's space to its parent's.
  Affine localMatrix(PartIndex index) const;

  /// What stands in for the parent of a part that has been moved under a node outside the template.
  struct Anchor {
    /// Transforms from that node's space to the instance's.
    Affine matrix;
    /// That node's Flags in force, with Flags::kDetached.
    std::uint16_t flags = 0;

    bool operator==(const Anchor&) const = default;
  };
  /// By part; null when there are none. `spread` follows them.
  std::unique_ptr<std::map<PartIndex, Anchor>> anchors;
  /// Null until a clip is shown; see compose/rig.hpp.
  std::shared_ptr<Poses> poses;

 private:
  /// The parts that need `spread` and `repaint` once all overrides are applied.
  struct Pending {
    std::vector<PartIndex> toSpread;
    std::vector<PartIndex> toRepaint;
  };
  void makeRoomForNumber(PartIndex index);
  void applyArguments(Library& library, const NodeSite& site, const ComposedNode& node, Pending& pending);

  std::shared_ptr<const Template> source_;
  std::shared_ptr<std::pmr::memory_resource> memory_;
  /// From `firstNumbered_` on. They cover the subtree of the first part that was copied, and all parts once
  /// another is.
  std::pmr::vector<std::uint32_t> ownNumbers_;
  PartIndex firstNumbered_ = 0;
  std::pmr::vector<OwnPart> own_;
};

}  // namespace diorama
