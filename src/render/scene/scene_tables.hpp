/// A world as the renderer sees it, kept in step through the record of changes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "render/scene/item_table.hpp"
#include "world/state.hpp"

namespace diorama::render {

struct PlacedLight {
  Light light;
  Vec3 position{0};
  /// Where it points, with unit length.
  Vec3 direction{0, 0, -1};
  bool visible = true;

  bool operator==(const PlacedLight&) const = default;
};

/// The instances of one template that have their own copies of the same drawn parts.
struct OverrideGroup {
  /// Ascending.
  std::span<const PartIndex> ownParts;
  std::size_t members = 0;
  /// From 1, and never used again.
  std::uint64_t number = 0;
};

class SceneTables {
 public:
  /// Costs what changed since the last call. Another world than the last is a change of everything.
  DroppedIds sync(WorldState& world);

  /// Rises with each sync that found a change.
  std::uint64_t version() const { return version_; }
  /// The slots that changed from the version before this one, ascending; null when any may have.
  const std::vector<SlotIndex>* changedSince(std::uint64_t version) const {
    return version + 1 == version_ && !everything_ ? &changed_ : nullptr;
  }

  /// The items of a slot's own look, or of one of its parts. `instance` is the slot's.
  Range itemsOf(SlotIndex slot, const Instance* instance, PartIndex part) const {
    const SlotRecord& record = slots_[slot];
    if (part == kInstanceItself) return record.items;
    const std::uint32_t own = instance->ownNumber(part);
    return own == 0 ? record.source->items[part] : record.parts[own - 1].items;
  }
  /// Null unless the slot's template has many items, all of which any view lists plainly.
  const OverrideGroup* overrideGroupOf(SlotIndex slot) const {
    return slots_[slot].overrideGroup ? &(*slots_[slot].overrideGroup)->second : nullptr;
  }
  ItemTable& items() { return items_; }
  const ItemTable& items() const { return items_; }
  /// By SlotIndex; current for the slots that have items.
  MirroredArray<Affine>& matrices() { return matrices_; }

  /// The visible nodes that have a mesh.
  std::size_t meshes() const { return meshes_; }
  /// Around the slots that show a mesh. It may be larger than it need be, until `tightenBounds`.
  const Bounds& bounds() const { return bounds_; }
  void tightenBounds(const WorldState& world);

  const std::map<SlotIndex, std::vector<PlacedLight>>& lights() const { return lights_; }
  std::uint64_t lightsVersion() const { return lightsVersion_; }

 private:
  using OverrideGroups = std::map<std::vector<PartIndex>, OverrideGroup>;

  struct TemplateRecord {
    std::shared_ptr<const Template> source;
    /// By PartIndex.
    std::vector<Range> items;
    std::vector<PartIndex> lights;
    std::size_t meshes = 0;
    std::size_t users = 0;
    bool hasOverrideGroups = false;
    OverrideGroups overrideGroups;
  };
  /// What the items of an Instance's own part were made from.
  struct PartRecord {
    std::shared_ptr<const Look> look;
    Affine matrix;
    Range items;
    PartIndex index = kNoPart;
    std::uint16_t flags = 0;
  };
  struct SlotRecord {
    std::shared_ptr<const Look> look;
    Range items;
    TemplateRecord* source = nullptr;
    std::vector<PartRecord> parts;
    std::optional<OverrideGroups::iterator> overrideGroup;
    std::size_t meshes = 0;
    /// Whether it or a part of it is a light.
    bool shines = false;
    /// Whether it has changed by more than a move of the whole.
    bool reshaped = false;
  };

  /// Returns whether anything changed.
  bool readChanges(WorldState& world);
  void syncEverything(const WorldState& world);
  void syncItems(const WorldState& world, SlotIndex slot);
  void syncPlace(const WorldState& world, SlotIndex slot);
  void syncTemplate(SlotRecord& record, const Instance* instance);
  /// Returns how many more meshes the instance's own parts show than the template's.
  std::ptrdiff_t syncParts(SlotRecord& record, const Instance* instance);
  void joinOverrideGroup(SlotRecord& record);
  static void leaveOverrideGroup(SlotRecord& record);
  void syncLights(const WorldState& world, SlotIndex slot);
  void addBounds(const WorldState& world, SlotIndex slot);
  void dropUnusedTemplates();

  std::weak_ptr<const bool> world_;
  ChangeCursor cursor_;
  std::uint64_t version_ = 1;
  bool everything_ = true;
  std::vector<SlotIndex> changed_;

  ItemTable items_;
  MirroredArray<Affine> matrices_;
  std::vector<SlotRecord> slots_;
  std::unordered_map<const Template*, TemplateRecord> templates_;
  std::vector<const Template*> idleTemplates_;
  std::uint64_t lastOverrideGroup_ = 0;
  std::vector<PartIndex> ownParts_;
  std::size_t meshes_ = 0;
  Bounds bounds_;
  std::size_t changesSinceTight_ = 0;
  std::map<SlotIndex, std::vector<PlacedLight>> lights_;
  std::uint64_t lightsVersion_ = 1;
};

}  // namespace diorama::render
