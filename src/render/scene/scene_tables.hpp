/// The renderer's copy of a world, kept in sync through the change log.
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
  /// The unit vector along which the light points.
  Vec3 direction{0, 0, -1};
  bool visible = true;

  bool operator==(const PlacedLight&) const = default;
};

/// The instances of one template that have overridden the same set of drawn parts.
struct OverrideGroup {
  /// The parts of which each member has its own copy, ascending.
  std::span<const PartIndex> ownParts;
  std::size_t members = 0;
  /// A unique number from 1 up, which is never reused.
  std::uint64_t number = 0;
};

class SceneTables {
 public:
  /// Updates the tables, at a cost proportional to the changes since the last call. A different world
  /// rebuilds everything, and so does a new origin. With `repeatable`, the origin depends on `eye` alone.
  DroppedIds sync(WorldState& world, DVec3 eye = DVec3(0), bool repeatable = false);
  /// The point of the world from which all places in the tables are measured. It is zero unless the eye is
  /// far.
  DVec3 origin() const { return origin_; }
  /// WorldState::view, as the tables have the slot.
  SlotView viewOf(const WorldState& world, SlotIndex slot) const {
    return hasFarPlaces_ ? viewAmongFarPlaces(world, slot) : world.view(slot);
  }

  /// Increases with each `sync` that finds a change.
  std::uint64_t version() const { return version_; }
  /// The slots that changed since `version`, ascending. Null if any may have, or if `version` is not the
  /// previous one.
  const std::vector<SlotIndex>* changedSince(std::uint64_t version) const {
    return version + 1 == version_ && !everything_ ? &changed_ : nullptr;
  }

  /// The items of a slot's own look, or of one of its parts. `instance` must be the slot's instance.
  Range itemsOf(SlotIndex slot, const Instance* instance, PartIndex part) const {
    const SlotRecord& record = slots_[slot];
    if (part == kInstanceItself) return record.items;
    const std::uint32_t own = record.flat ? part + 1 : instance->ownNumber(part);
    return own == 0 ? record.source->items[part] : record.parts[own - 1].items;
  }
  /// The slot's override group. Null unless its template has many items, none of which needs special handling
  /// in any view.
  const OverrideGroup* overrideGroupOf(SlotIndex slot) const {
    return slots_[slot].overrideGroup ? &(*slots_[slot].overrideGroup)->second : nullptr;
  }
  /// The batches of the slots that have got the parts of a cell since the last call, nearest first. It leaves
  /// out those that code waited for, and those that were there when the tables first saw this world.
  std::vector<std::uint32_t> takeStreamedBatches(const WorldState& world);
  ItemTable& items() { return items_; }
  const ItemTable& items() const { return items_; }
  /// The world matrices by SlotIndex. They are current only for slots that have items.
  MirroredArray<Affine>& matrices() { return matrices_; }

  /// The number of visible nodes that have a mesh.
  std::size_t meshes() const { return meshes_; }
  /// Bounds around the slots that show a mesh. They may be larger than necessary until `tightenBounds` is
  /// called.
  const Bounds& bounds() const { return bounds_; }
  void tightenBounds(const WorldState& world);

  const std::map<SlotIndex, std::vector<PlacedLight>>& lights() const { return lights_; }
  std::uint64_t lightsVersion() const { return lightsVersion_; }

 private:
  using OverrideGroups = std::map<std::vector<PartIndex>, OverrideGroup>;

  struct TemplateRecord {
    std::shared_ptr<const Template> source;
    /// The items of each part, by PartIndex.
    std::vector<Range> items;
    /// Around them all.
    Range allItems;
    std::vector<PartIndex> lights;
    std::size_t meshes = 0;
    std::size_t users = 0;
    bool hasOverrideGroups = false;
    OverrideGroups overrideGroups;
  };
  /// The state from which the items of an instance's own copy of a part were made.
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
    /// Whether the node or one of its parts is a light.
    bool shines = false;
    /// Whether the slot changed in any way other than moving as a whole.
    bool reshaped = false;
    /// Its matrix is the identity, and each of its parts has items of its own, placed in the world. That is
    /// for an instance with far parts, whose matrices would lose their precision in a product on the GPU.
    bool flat = false;
  };

  /// Reads the change log, and returns whether anything changed.
  bool readChanges(WorldState& world);
  /// Returns whether the origin changed.
  bool followEye(DVec3 eye, bool repeatable);
  SlotView viewAmongFarPlaces(const WorldState& world, SlotIndex slot) const;
  bool mustBeFlat(const SlotView& slot) const {
    return slot.hasFarParts && (origin_ != DVec3(0) || isFar(slot.matrix.position()));
  }
  void syncEverything(const WorldState& world);
  void syncItems(const WorldState& world, SlotIndex slot);
  void syncPlace(const WorldState& world, SlotIndex slot);
  void syncTemplate(SlotRecord& record, const Instance* instance);
  /// Returns how many more meshes the instance's own parts show than the template's.
  std::ptrdiff_t syncParts(SlotRecord& record, const Instance* instance);
  void joinOverrideGroup(SlotRecord& record);
  /// As `syncParts`, for a flat slot.
  std::ptrdiff_t syncFlatParts(const WorldState& world, SlotIndex slot);
  void syncPart(PartRecord& known, const NodeState& state, const Affine& matrix, PartIndex index);
  static void leaveOverrideGroup(SlotRecord& record);
  void syncLights(const WorldState& world, SlotIndex slot);
  void addBounds(const WorldState& world, SlotIndex slot);
  void dropUnusedTemplates();

  std::weak_ptr<const bool> world_;
  ChangeCursor cursor_;
  std::uint64_t streamCursor_ = 0;
  std::uint64_t version_ = 1;
  bool everything_ = true;
  std::vector<SlotIndex> changed_;
  DVec3 origin_{0};
  bool hasFarPlaces_ = false;
  /// The bounds of the flat slots.
  std::unordered_map<SlotIndex, Bounds> flatExtents_;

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
