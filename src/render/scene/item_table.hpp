/// An item is one mesh primitive with one matrix in a slot's space. The parts of a template have one set of
/// items, however many slots use it.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "compose/template.hpp"
#include "render/mirror.hpp"
#include "render/range_allocator.hpp"
#include "render/scene/batch_table.hpp"

namespace diorama::render {

/// The item data that the vertex shader reads: five texels.
struct ItemData {
  /// For a skinned item, the first number is where its joints start, and those include the matrix.
  Affine matrix;
  Vec4 color{0};
  Vec3 emissive{0};
  /// Sixteen bits each, with the roughness in the low half.
  std::uint32_t roughnessAndMetalness = 0;
};

/// The item data that the CPU reads to build a draw list.
struct ItemInfo {
  /// The item's bounding sphere, in the slot's space.
  Vec3 center{0};
  float radius = 0;
  /// The largest factor by which the item's matrix scales the geometry.
  float scale = 0;
  std::uint32_t batch = 0;
  std::uint32_t shape = 0;
  PartIndex part = kInstanceItself;
  /// The part's own Flags, to be combined with the slot's.
  std::uint16_t flags = 0;
  bool mirrored = false;
  /// A pose can bend what a level of detail has left straight, so such an item is drawn in full.
  bool skinned = false;
  /// Whether the item is one of its mesh's `instances`, which node culling does not test separately.
  bool repeated = false;
};

/// The length of the matrix's longest axis.
float largestScale(const Affine& matrix);

/// Stores all items. Item 0 is never allocated, and draws nothing.
class ItemTable {
 public:
  ItemTable() { clear(); }

  /// Stores a look's items, with `matrix` in the slot's space, and sets `items` to their range. It reuses the
  /// old range if they fit. `flags` are the part's own.
  void write(Range& items, const std::shared_ptr<const Look>& drawn, std::uint16_t flags,
             const Affine& matrix, PartIndex part);
  /// Stores the items of all a template's parts in one range, which it returns. `ofPart` receives each
  /// part's.
  Range writeAll(const Template& source, std::vector<Range>& ofPart);
  void erase(Range& items);
  /// Forgets every item.
  void clear();
  bool sparse() const { return places_.sparse(); }

  const ItemInfo& operator[](std::uint32_t item) const { return info_[item]; }
  MirroredArray<ItemData>& data() { return data_; }
  MirroredArray<Affine>& joints() { return joints_; }
  BatchTable& batches() { return batches_; }
  const BatchTable& batches() const { return batches_; }

 private:
  static std::uint32_t countItems(const Look& look);
  void fillAll(Range items, const Look& look, std::uint16_t flags, const Affine& matrix, PartIndex part);
  /// Gives a part the items that another with the same look and flags has, at its own place.
  void copyAll(Range from, std::uint32_t to, const Look& look, const Affine& matrix, PartIndex part);
  /// With `skin`, the item follows the joints from `firstJoint` on.
  void fill(std::uint32_t item, const Primitive& primitive, const Material& material, const Affine& matrix,
            const SkinPose* skin, std::uint32_t firstJoint);
  /// Stores the joints of the items that start at `first`, or with none frees them. Returns where they start.
  std::uint32_t writeJoints(std::uint32_t first, std::span<const Affine> joints, const Affine& matrix);
  void releaseBatches(Range items);
  void fit();

  RangeAllocator places_;
  MirroredArray<ItemData> data_;
  std::vector<ItemInfo> info_;
  BatchTable batches_;
  RangeAllocator jointPlaces_;
  MirroredArray<Affine> joints_;
  /// By the first item of a skinned look.
  std::unordered_map<std::uint32_t, Range> jointsOf_;
};

}  // namespace diorama::render
