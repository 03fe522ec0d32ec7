/// Writes a scene's run-time changes into its text, or into that of a new layer over it.
#pragma once

#include <map>

#include "edit/edits/editing.hpp"
#include "world/sync.hpp"
#include "world/unloaded.hpp"

namespace diorama {

class Fold {
 public:
  /// With `roots`, only the nodes at or below them have to be savable.
  explicit Fold(const Editing& editing, const std::vector<NodeId>* roots = nullptr)
      : editing_(editing), live_(editing.world().state()), roots_(roots) {}

  /// Makes the splices without changing the world. Fails with `bad-value` for each component field that would
  /// not load again, or else with every `ref-out-of-closure` and `asset-unresolved`.
  Result<> splice();
  /// The node or part of the text that a live node now corresponds to; null for a generated node.
  Target targetOf(NodeId node) const;
  /// Commits the splices, and drops the run-time changes that the text now holds.
  void commit();

 private:
  struct SlotWrites {
    SlotIndex slot;
    std::vector<NodeWrites> writes;
    /// The resolved references of a spawned definition. Its text names nodes by keys that may differ from
    /// those they got.
    std::vector<std::pair<FieldPath, Value>> references;
  };

  /// Whether the text is a new layer's, to which all the scene's nodes are parts of the root.
  bool isNewLayer() const { return &editing_.view.file() != live_.fileOf(editing_.scene); }
  /// kNoDef for a node that the text does not define.
  DefId defOf(SlotIndex slot) const;
  Target targetIn(SlotIndex slot, PartId part) const;
  /// Like `targetIn`, but the scene's top level and a `__root` that the text does not write are kFileDef.
  Target parentIn(SlotIndex slot, PartId part) const;
  /// A base's node that was moved out of a part which the instance no longer has is in the world, but is no
  /// Target, so overrides reach it by this address alone. It is "" for any other node.
  std::string strandedAddress(SlotIndex slot, PartId part) const;
  /// How the text refers to a node; "" if it cannot.
  std::string savedAddress(SlotIndex slot, PartId part) const;
  /// Sets a field in the override with this address, whatever that names.
  Result<> writeByAddress(DefId instance, const std::string& address, const FieldPath& path,
                          const Value& value);
  Result<> removeAbsentParts();
  Result<> writeUnloaded();
  Result<> writeClearedFields(std::span<NodeWrites> cleared);
  Result<> writeValue(NodeId node, const FieldInfo* field, bool typed, const FieldPath& path, Value value);
  bool matters(NodeId node) const;
  Result<> clearDeadReferences(std::span<const SlotWrites> gathered);
  Result<> removeDropped(std::span<const SlotIndex> slots);
  Result<> writeSceneArguments();
  Result<> writeArguments(std::span<SlotWrites> gathered);
  Result<> removeFromBases(std::span<const std::string> addresses);
  Result<> writeParent(NodeId node, const std::string& parent);
  void placeUnderParts(std::span<const SlotIndex> slots);
  std::string keyFor(SlotIndex slot, DefId parent) const;
  Result<> place(SlotIndex slot);
  Value spawnedDefinition(SlotIndex slot) const;
  SlotWrites gather(SlotIndex slot) const;
  Result<> checkValues(std::span<const SlotIndex> slots) const;
  Result<> writeSlot(SlotWrites& gathered);
  Result<> writeReferences(SlotWrites& gathered);
  /// Makes the paths that the world has start from the file.
  void relativize(Value& fields) const;
  Result<> writeFields(NodeId node, Value fields);
  Result<> writeMembers(NodeId node, const Value& fields, FieldPath& path);
  bool writesInside(NodeId node, const FieldInfo& field, const FieldPath& path, const Value& change) const;
  Result<> writeTypedField(NodeId node, const FieldInfo* field, const FieldPath& path, Value value);
  Result<> writeMesh(SlotIndex slot);
  void addressNodes(Value& value, NodeId holder, const FieldPath& path);

  const Editing& editing_;
  WorldState& live_;
  const std::vector<NodeId>* roots_;
  std::map<SlotIndex, DefId> spawned_;
  std::vector<NodeId> withCodeMesh_;
  /// The run-time writes that the text now holds.
  std::vector<std::pair<NodeId, FieldPath>> written_;
  /// The scene's arguments, if the root takes them.
  Value sceneArguments_;

  Error refusals_;
};

/// An override merges into an inherited object, so the keys that `value` has dropped would come back. This
/// gives them null in `value`, and returns the first of them.
std::optional<std::string> nullDroppedKeys(Value& value, const Value& inherited);

/// The `ref-out-of-closure` error. `path` leads to the field from the node.
Diagnostic refLeaves(const std::string& node, std::span<const std::string> path, const std::string& target,
                     std::string_view wayOut, Location where);

}  // namespace diorama
