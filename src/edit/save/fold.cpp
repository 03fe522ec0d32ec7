#include "edit/save/fold.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "edit/addresses/address_rewrite.hpp"
#include "world/addresses.hpp"
#include "world/removals.hpp"
#include "world/sync.hpp"
#include "world/unsavable.hpp"

namespace diorama {

DefId Fold::defOf(SlotIndex slot) const {
  const SlotOrigin from = originOf(live_, slot);
  if (from.scene != editing_.scene) return kNoDef;
  if (const auto found = spawned_.find(slot); found != spawned_.end()) return found->second;
  if (!live_.isNode(slot)) return kFileDef;
  if (from.isRoot) return editing_.view.document().root();
  return from.file == &editing_.view.file() ? from.def : kNoDef;
}

Target Fold::targetIn(SlotIndex slot, PartId part) const {
  const FileView& view = editing_.view;
  const SlotOrigin from = originOf(live_, slot);
  const NodeRef node{slot, live_.partIndex(slot, part)};
  if (node.part == kNoPart || from.scene != editing_.scene) return {};
  const DefId def = defOf(slot);
  if (def != kNoDef && !node.isPart()) return {def};
  if (def != kNoDef && !from.isRoot) {
    // The two differ until the arguments that code gave are in the text.
    const Template& live = live_.instanceOf(slot)->source();
    const Template* written = view.templateOf(def);
    if (written == &live || written == nullptr) return written != nullptr ? Target{def, node.part} : Target{};
    const PartIndex index = resolvePart(*written, partAddress(live, node.part));
    return index != kNoPart ? Target{def, index} : Target{};
  }
  if (from.origin == Origin::Spawned || from.origin == Origin::Generated) return {};
  if (!isNewLayer()) return view.resolve(addressOf(live_, node));
  const DefId root = view.document().root();
  const PartIndex index = view.templateOf(root) != nullptr
                              ? resolvePart(*view.templateOf(root), addressOf(live_, node))
                              : kNoPart;
  return index != kNoPart ? Target{root, index} : Target{};
}

Target Fold::targetOf(NodeId node) const { return targetIn(node.slot, node.part); }

Target Fold::parentIn(SlotIndex slot, PartId part) const {
  const SlotOrigin from = originOf(live_, slot);
  const bool isTop = part == 0 && from.isRoot && from.scene == editing_.scene && defOf(slot) == kNoDef;
  return isTop ? Target{kFileDef} : targetIn(slot, part);
}

std::string Fold::strandedAddress(SlotIndex slot, PartId part) const {
  const SlotOrigin from = originOf(live_, slot);
  const NodeRef node{slot, live_.partIndex(slot, part)};
  const bool isOfBase = editing_.view.document().hasBase() && from.scene == editing_.scene &&
                        defOf(slot) == kNoDef && (from.origin == Origin::File || from.origin == Origin::Part);
  return isOfBase && node.part != kNoPart && !targetIn(slot, 0) ? addressOf(live_, node) : "";
}

std::string Fold::savedAddress(SlotIndex slot, PartId part) const {
  const Target target = parentIn(slot, part);
  if (!target) return strandedAddress(slot, part);
  return target.def == kFileDef ? std::string(kRootKey) : editing_.view.address(target);
}

bool Fold::matters(NodeId node) const {
  return roots_ == nullptr ||
         std::ranges::any_of(*roots_, [&](NodeId root) { return editing_.world().contains(root, node); });
}

Fold::SlotWrites Fold::gather(SlotIndex slot) const {
  SlotWrites gathered{slot, writesOf(live_, slot), {}};
  const SlotOrigin from = originOf(live_, slot);
  if (from.origin != Origin::Spawned) return gathered;
  for (const AddressUse& use : referencesOf(*from.file->document, from.def)) {
    if (use.at.back() != "$ref") continue;

    gathered.references.emplace_back(FieldPath(use.at.begin(), use.at.end() - 1),
                                     evaluateValue(live_, {slot}, Value::Object{{"$ref", use.address}}));
  }
  return gathered;
}

Result<> Fold::checkValues(std::span<const SlotIndex> slots) const {
  Error error;
  std::set<const FieldInfo*> listed;
  for (const SlotIndex slot : slots) {
    for (UnsavableField& found : unsavableFields(live_, slot, editing_.view.document().file().version)) {
      if (!matters(found.node) || !listed.insert(found.field).second) continue;
      error.diagnostics.push_back(
          {Severity::Error, "bad-value", editing_.world().location(found.node), std::move(found.message)});
    }
  }
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

Result<> Fold::splice() {
  const std::vector<SlotIndex> slots = writtenSlots(live_, editing_.scene);
  if (Result<> fit = checkValues(slots); !fit) return fit;
  // The world reads its documents, so it is asked for everything before they change.
  std::vector<SlotWrites> gathered;
  gathered.reserve(slots.size());
  for (const SlotIndex slot : slots) gathered.push_back(gather(slot));
  const std::vector<std::string> fromBases =
      isNewLayer() ? droppedAddresses(live_, editing_.scene) : droppedFromBases(live_, editing_.scene);
  std::vector<NodeWrites> cleared;
  if (editing_.view.document().hasBase()) cleared = fieldsWithoutRemovedNodes(live_, editing_.scene);
  if (isRootDropped(live_, editing_.scene) && roots_ == nullptr)
    return fail("bad-value",
                R"(code removed "__root", and the whole scene with it, so there is nothing to save)",
                {editing_.view.file().path});
  const auto changesRoot = [&](const SlotWrites& slot) {
    return !slot.writes.empty() && originOf(live_, slot.slot).isRoot;
  };
  Result<> result = clearDeadReferences(gathered).and_then([&] { return removeDropped(slots); });
  if (result && std::ranges::any_of(gathered, changesRoot))
    result = editing_.makeRoot().map([](Target /*root*/) {});
  result = result.and_then([&] { return writeSceneArguments(); }).and_then([&] {
    return writeArguments(gathered);
  });
  // Every node has its place before any field is written, since a reference may lead forward.
  if (result) placeUnderParts(slots);
  for (SlotWrites& slot : gathered) {
    if (result && !spawned_.contains(slot.slot)) result = place(slot.slot);
    // The nodes below may stand under parts that only its arguments give it.
    if (result && spawned_.contains(slot.slot)) result = writeArguments({&slot, 1});
  }
  result = result.and_then([&] { return writeClearedFields(cleared); });
  for (SlotWrites& writes : gathered) {
    if (result) result = writeSlot(writes);
    // All the nodes of a base are overrides of one root, which is spliced once.
    if (defOf(writes.slot) != kNoDef) editing_.changes.changeNode(editing_.view.file(), defOf(writes.slot));
  }
  result = result.and_then([&] { return removeFromBases(fromBases); }).and_then([&] {
    return removeAbsentParts();
  });
  for (auto& [name, value] : sceneArguments_.editMembers()) {
    addressNodes(value, {}, {"args", name});
    if (result) result = writeField(editing_, {editing_.view.document().root()}, {"args", name}, value);
  }
  editing_.changes.flush();
  if (result) result = writeUnloaded();
  if (!result) return result;
  if (!refusals_.diagnostics.empty()) return fail(refusals_);
  if (roots_ != nullptr) return {};
  noteSave(live_, editing_.scene, editing_.view.document().hasBase());

  for (WorldListener* listener : live_.listeners) {
    for (const auto& spawned : spawned_) listener->savingSpawned(live_.id({spawned.first}));
  }
  return {};
}

void Fold::commit() {
  std::vector<HeldField> held;
  for (const auto& spawned : spawned_)
    std::ranges::move(holdTransientFields(live_, spawned.first), std::back_inserter(held));
  for (const auto& [slot, def] : spawned_) adoptNode(live_, live_.id({slot}), def);
  for (const NodeId node : withCodeMesh_) (void)editing_.world().setMesh(node, nullptr);
  forgetDroppedFromBases(live_, editing_.scene);
  forgetAbsentRemovals(live_, editing_.scene);
  forgetSavedUnloadedWrites(live_, editing_.scene);
  if (sceneArguments_.size() > 0) forgetSceneArguments(live_, editing_.scene);
  for (auto& [node, path] : written_) editing_.changes.dropWrites(node, std::move(path));
  // They are no part of an open transaction, whose `cancel` would take them out of the world and the text.
  editing_.changes.commit({"Keep run-time changes"}, editing_.changes.workspace().transactions.empty());
  for (const HeldField& field : held) (void)editing_.world().set(field.node, field.name, field.value);
}

}  // namespace diorama
