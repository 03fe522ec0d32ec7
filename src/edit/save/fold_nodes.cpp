// The part of Fold that adds, moves and removes nodes.
#include <map>
#include <set>

#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/address_rewrite.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/save/fold.hpp"
#include "world/addresses.hpp"
#include "world/removals.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// Takes the transient components and fields out of a node and its overrides.
void dropTransient(const ComponentRegistry& registry, Value& node) {
  if (Value* overrides = node.find("overrides")) {
    for (auto& over : overrides->editMembers()) dropTransient(registry, over.second);
  }
  Value* components = node.find("components");
  if (components == nullptr) return;
  const auto isTransient = [&](const Value::Member& component) {
    const ComponentType* type = registry.find(component.first);
    return type != nullptr && type->transient;
  };
  const bool dropped = std::erase_if(components->editMembers(), isTransient) > 0;
  for (auto& [name, fields] : components->editMembers()) {
    const ComponentType* type = registry.find(name);
    if (type == nullptr || !fields.isObject()) continue;
    std::erase_if(fields.editMembers(), [&](const Value::Member& member) {
      const FieldInfo* field = type->field(member.first);
      return field != nullptr && field->options.transient;
    });
  }
  if (dropped && components->size() == 0) node.erase("components");
}

}  // namespace

/// Early, so that their keys are free; the nodes that code took out from under them step aside.
Result<> Fold::removeDropped(std::span<const SlotIndex> slots) {
  const std::unordered_set<DefId>& dropped = droppedNodes(live_, editing_.scene);
  if (dropped.empty() || isNewLayer()) return {};
  Document& document = editing_.document();
  Result<> result;
  for (const SlotIndex slot : slots) {
    if (result && originOf(live_, slot).reparented && defOf(slot) != kNoDef)
      result = document.move(defOf(slot), {});
  }
  for (const DefId def : std::set(dropped.begin(), dropped.end())) {
    if (result && document[def].alive) result = removeKeepingKeysApart(document, def);
  }
  return result;
}

Result<> Fold::removeFromBases(std::span<const std::string> addresses) {
  const FileView& view = editing_.view;
  for (const std::string& address : addresses) {
    const DefId root = view.document().root();
    const Target target =
        isNewLayer() ? Target{root, resolvePart(*view.templateOf(root), address)} : view.resolve(address);
    if (target && target.part == kInstanceItself) continue;
    // Other arguments may bring back one that the base lacks now.
    const Result<> written = target && target.part != kNoPart
                                 ? writeField(editing_, target, {"removed"}, true)
                                 : writeByAddress(root, address, {"removed"}, true);
    if (!written) return written;
  }
  return {};
}

Result<> Fold::removeAbsentParts() {
  for (auto [slot, address] : absentRemovals(live_, editing_.scene)) {
    DefId def = defOf(slot);
    if (def == kNoDef) {
      if (originOf(live_, slot).origin == Origin::Spawned || !editing_.view.document().hasBase()) continue;
      def = editing_.view.document().root();
      address.insert(0, addressOf(live_, {slot}) + "/");
    }
    if (Result<> written = writeByAddress(def, address, {"removed"}, true); !written) return written;
  }
  return {};
}

Result<> Fold::writeParent(NodeId node, const std::string& parent) {
  const FileView& view = editing_.view;
  if (savedAddress(node.slot, node.part).empty() || parent.empty()) {
    if (!matters(node)) return {};
    return fail(
        "bad-value",
        quote(editing_.world().address(node)) + " is under a node that is not saved; give it another parent",
        {view.file().path});
  }
  written_.emplace_back(node, FieldPath{"parent"});
  const Target target = targetOf(node);
  if (const Target home = target ? view.parent(target) : Target{};
      home && parent == (home.def == kFileDef ? std::string(kRootKey) : view.address(home)))
    return eraseField(editing_, target, {"parent"});
  if (Result<> allowed = checkVersionAllows(view.document(), Value::Object{{"parent", parent}}); !allowed)
    return matters(node) ? allowed : Result<>{};
  return writeValue(node, nullptr, false, {"parent"}, parent);
}

Value Fold::spawnedDefinition(SlotIndex slot) const {
  const SlotOrigin from = originOf(live_, slot);
  const Document& scratch = *from.file->document;
  Value node = scratch.value(from.def);
  visitMentions(node, rebasing(scratch.path(), editing_.view.document().path()));
  dropTransient(live_.registry, node);
  return node;
}

/// Each part that gets its first child rewrites its instance's text, so where there are many, those of one
/// instance are inserted together. What this passes over, or fails on, is left for `place`.
void Fold::placeUnderParts(std::span<const SlotIndex> slots) {
  constexpr std::size_t kFewestTogether = 16;
  struct Group {
    std::vector<SlotIndex> slots;
    std::vector<AddedNode> nodes;
  };
  std::map<DefId, Group> groups;
  std::set<std::pair<DefId, PartIndex>> passedOver;
  for (const SlotIndex slot : slots) {
    const SlotOrigin from = originOf(live_, slot);
    if (from.origin != Origin::Spawned && !from.reparented) continue;
    const Target parent = targetIn(from.parent, from.parentPart);
    if (!parent || !isPart(parent) || (from.origin != Origin::Spawned && defOf(slot) == kNoDef)) continue;
    Value definition = from.origin == Origin::Spawned ? spawnedDefinition(slot) : Value();
    // Siblings keep their order, so after one that is passed over the rest are too.
    if (definition.isNull() || !checkVersionAllows(editing_.view.document(), definition))
      passedOver.emplace(parent.def, parent.part);
    if (passedOver.contains({parent.def, parent.part})) continue;
    Group& group = groups[parent.def];
    group.slots.push_back(slot);
    group.nodes.push_back(
        {editing_.view.overrideFor(parent), keyFor(slot, parent.def), std::move(definition)});
  }
  for (const auto& [instance, group] : groups) {
    if (group.slots.size() < kFewestTogether) continue;
    const std::vector<DefId> ids =
        editing_.document().insertFirstChildren(instance, group.nodes).value_or(std::vector<DefId>{});
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != kNoDef) spawned_.emplace(group.slots[i], ids[i]);
    }
  }
}

std::string Fold::keyFor(SlotIndex slot, DefId parent) const {
  const std::string name = editing_.world().name(live_.id({slot}));
  return isNewLayer() ? name : keyForSaving(editing_, name, parent);
}

Result<> Fold::place(SlotIndex slot) {
  const SlotOrigin from = originOf(live_, slot);
  const bool spawned = from.origin == Origin::Spawned;
  if (!spawned && !from.reparented) return {};
  // A node of a base moves by an override, which waits until its parent has a key.
  if (!spawned && defOf(slot) == kNoDef) return {};
  const Target parent = parentIn(from.parent, from.parentPart);
  const std::string stranded = parent ? "" : strandedAddress(from.parent, from.parentPart);
  const NodeId node = live_.id({slot});
  if (!parent && stranded.empty()) {
    if (!matters(node)) return {};
    return fail("bad-value",
                quote(editing_.world().address(node)) +
                    " is under a node that the scene has only with the arguments that it was given; save a "
                    "layer, which keeps those, or give it another parent",
                spawned ? Location{editing_.view.file().path} : editing_.view.locate({defOf(slot)}));
  }
  const Place under =
      parent ? editing_.view.placeUnder(parent) : Place{editing_.view.document().root(), stranded};
  if (!spawned) {
    written_.emplace_back(node, FieldPath{"parent"});
    return editing_.document().move(defOf(slot), under);
  }
  const Value definition = spawnedDefinition(slot);
  if (Result<> allowed = checkVersionAllows(editing_.world(), editing_.view.document(), definition);
      !allowed && matters(node))
    return allowed;
  return editing_.document().insert(under, keyFor(slot, under.parent), definition).map([&](DefId def) {
    spawned_.emplace(slot, def);
  });
}

}  // namespace diorama
