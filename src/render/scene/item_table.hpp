/// An item is one primitive at one place in a slot's space. The parts of a template have one set of items,
/// however many slots use it.
#pragma once

#include <memory>
#include <vector>

#include "compose/template.hpp"
#include "render/mirror.hpp"
#include "render/range_allocator.hpp"
#include "render/scene/batch_table.hpp"

namespace diorama::render {

/// What the vertex shader reads of an item: five texels.
struct ItemData {
  Affine matrix;
  Vec4 color{0};
  Vec3 emissive{0};
  /// Sixteen bits each, roughness low.
  std::uint32_t roughnessAndMetalness = 0;
};

/// What listing reads of an item.
struct ItemInfo {
  /// A sphere around it, in the slot's space.
  Vec3 center{0};
  float radius = 0;
  /// The most that its matrix stretches the geometry.
  float scale = 0;
  std::uint32_t batch = 0;
  std::uint32_t shape = 0;
  PartIndex part = kInstanceItself;
  /// The part's own Flags, to be combined with the slot's.
  std::uint16_t flags = 0;
  bool mirrored = false;
  bool blended = false;
  /// It is one of its mesh's `instances`, which the culling of nodes does not tell apart.
  bool repeated = false;
};

/// The length of the longest axis.
float largestScale(const Affine& matrix);

/// Item 0 is never given out, and draws nothing.
class ItemTable {
 public:
  ItemTable() { clear(); }

  /// Makes `items` those of a look at `matrix` in its slot, in the same place if they fit. `flags` are a
  /// part's.
  void write(Range& items, const std::shared_ptr<const Look>& drawn, std::uint16_t flags,
             const Affine& matrix, PartIndex part);
  void erase(Range& items);
  /// Forgets every item.
  void clear();
  bool sparse() const { return places_.sparse(); }

  const ItemInfo& operator[](std::uint32_t item) const { return info_[item]; }
  MirroredArray<ItemData>& data() { return data_; }
  BatchTable& batches() { return batches_; }
  const BatchTable& batches() const { return batches_; }

 private:
  void fill(std::uint32_t item, const Primitive& primitive, const Material& material, const Affine& matrix);
  void releaseBatches(Range items);
  void fit();

  RangeAllocator places_;
  MirroredArray<ItemData> data_;
  std::vector<ItemInfo> info_;
  BatchTable batches_;
};

}  // namespace diorama::render
