#include "edit/save/fold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <unordered_map>

#include "compose/overrides/override_rule.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/address_rewrite.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/format_versions.hpp"
#include "world/addresses.hpp"
#include "world/sync.hpp"
#include "world/unsavable.hpp"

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

/// An override merges into an inherited object, so the keys that `value` has dropped would come back. This
/// gives them null in `value`, and returns the first of them.
std::optional<std::string> nullDroppedKeys(Value& value, const Value& inherited) {
  if (!isMergeable(value) || !isMergeable(inherited)) return std::nullopt;
  Value::Object& members = value.editMembers();
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < members.size(); ++i) places.emplace(members[i].first, i);
  std::optional<std::string> first;
  for (const auto& [key, old] : inherited.members()) {
    const auto place = places.find(key);
    if (place == places.end()) members.emplace_back(key, Value());
    std::optional<std::string> dropped =
        place == places.end() ? std::optional(key) : nullDroppedKeys(members[place->second].second, old);
    if (!first) first = std::move(dropped);
  }
  return first;
}

}  // namespace

Diagnostic refLeaves(const std::string& node, std::span<const std::string> path, const std::string& target,
                     std::string_view wayOut, Location where) {
  if (path.front() == "components") path = path.subspan(1);
  return {Severity::Error, "ref-out-of-closure", std::move(where),
          fmt::format("{} of {} refers to {}, which is not among what is saved; {}", dotted(path),
                      quote(node), quote(target), wayOut)};
}

DefId Fold::defOf(SlotIndex slot) const {
  const SlotOrigin from = originOf(live_, slot);
  if (from.scene != editing_.scene) return kNoDef;
  if (const auto found = spawned_.find(slot); found != spawned_.end()) return found->second;
  return from.file == &editing_.view.file() ? from.def : kNoDef;
}

Target Fold::targetIn(SlotIndex slot, PartId part) const {
  const DefId def = defOf(slot);
  return {def, live_.partIndex(slot, part)};
}

Target Fold::targetOf(NodeId node) const { return targetIn(node.slot, node.part); }

bool Fold::matters(NodeId node) const {
  return roots_ == nullptr ||
         std::ranges::any_of(*roots_, [&](NodeId root) { return editing_.world().contains(root, node); });
}

/// A reference to a node that code removed reads as null. Left in the text it would name nothing.
Result<> Fold::clearDeadReferences(std::span<const SlotWrites> gathered) {
  const auto removesPart = [](const SlotWrites& slot) {
    return std::ranges::any_of(slot.writes, [](const NodeWrites& w) { return w.fields["removed"].asBool(); });
  };
  if (droppedNodes(live_, editing_.scene).empty() && std::ranges::none_of(gathered, removesPart)) return {};
  std::vector<AddressUse> dead = addressUses(editing_.view.document(), anyAddress, false);
  std::erase_if(dead, [&](const AddressUse& use) {
    const Target target = editing_.view.resolve(use.address);
    return editing_.view.leftOut(target) || editing_.world().alive(editing_.nodeOf(target));
  });
  FieldBatch batch(editing_.document());
  Result<> result;
  for (const AddressUse& use : dead) {
    if (result) result = batch.of(use.def).set({use.at.begin(), use.at.end() - 1}, nullptr);
  }
  return result.and_then([&] { return batch.finish(); });
}

/// Early, so that their keys are free; the nodes that code took out from under them step aside.
Result<> Fold::removeDropped(std::span<const SlotIndex> slots) {
  const std::unordered_set<DefId>& dropped = droppedNodes(live_, editing_.scene);
  if (dropped.empty()) return {};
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
    const Target parent = targetIn(from.parent, from.parentPart);
    if (!parent || !isPart(parent) || (from.origin != Origin::Spawned && !from.reparented)) continue;
    Value definition = from.origin == Origin::Spawned ? spawnedDefinition(slot) : Value();
    // Siblings keep their order, so after one that is passed over the rest are too.
    if (definition.isNull() || !checkVersionAllows(editing_.view.document(), definition))
      passedOver.emplace(parent.def, parent.part);
    if (passedOver.contains({parent.def, parent.part})) continue;
    Group& group = groups[parent.def];
    group.slots.push_back(slot);
    group.nodes.push_back({editing_.view.overrideFor(parent),
                           keyForSaving(editing_, editing_.world().name(live_.id({slot})), parent.def),
                           std::move(definition)});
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

Result<> Fold::place(SlotIndex slot) {
  const SlotOrigin from = originOf(live_, slot);
  const bool spawned = from.origin == Origin::Spawned;
  if (!spawned && !from.reparented) return {};
  const Target parent = targetIn(from.parent, from.parentPart);
  const NodeId node = live_.id({slot});
  if (!parent) {
    if (spawned || !matters(node)) return {};
    return fail("bad-value",
                quote(editing_.world().address(node)) +
                    " is under a generated node, which is never saved; give it another parent",
                editing_.view.locate({defOf(slot)}));
  }
  const Place under = editing_.view.placeUnder(parent);
  if (!spawned) {
    written_.emplace_back(node, FieldPath{"parent"});
    return editing_.document().move(defOf(slot), under);
  }
  const Value definition = spawnedDefinition(slot);
  if (Result<> allowed = checkVersionAllows(editing_.view.document(), definition); !allowed && matters(node))
    return allowed;
  return editing_.document()
      .insert(under, keyForSaving(editing_, editing_.world().name(node), under.parent), definition)
      .map([&](DefId def) { spawned_.emplace(slot, def); });
}

void Fold::addressNodes(Value& value, NodeId holder, const FieldPath& path) {
  if (value.isArray()) {
    for (Value& item : value.editItems()) addressNodes(item, holder, path);
  } else if (value.isObject()) {
    for (auto& member : value.editMembers()) addressNodes(member.second, holder, path);
  } else if (value.isNode()) {
    const World& world = editing_.world();
    const NodeId node = value.asNode();
    const Target target = world.alive(node) ? targetOf(node) : Target{};
    value = target ? Value(Value::Object{{"$ref", editing_.view.address(target)}}) : Value();
    if (target || !world.alive(node) || !matters(holder)) return;
    refusals_.diagnostics.push_back(refLeaves(
        world.address(holder), path, world.address(node),
        world.scene(node) == editing_.scene ? "a generated node never is" : "it belongs to another scene",
        {editing_.view.file().path}));
  }
}

/// Whether a change to a struct can be written inner field by inner field. It cannot where the text has a
/// `$expr` or a wrong value in the struct's place, and then the change holds all of the struct.
bool Fold::writesInside(NodeId node, const FieldInfo& field, const FieldPath& path,
                        const Value& change) const {
  if (!isSingleStruct(field)) return false;
  if (change.size() < field.fields.size()) return true;
  const Value fields = fieldsInForce(editing_, targetOf(node));
  const auto takesThem = [&](const FieldPath& each) {
    const Value* written = valueAt(fields, each);
    return written == nullptr || takesInnerFields(*written);
  };
  return takesThem(path) && std::ranges::all_of(otherPathsTo(live_.registry, path), takesThem);
}

Result<> Fold::writeTypedField(NodeId node, const FieldInfo* field, const FieldPath& path, Value value) {
  const Target target = targetOf(node);
  if (const RareFields* inner = isPart(target) ? editing_.view.innerFields(target).rare.get() : nullptr) {
    const Value* inherited = valueAt(inner->components, std::span(path).subspan(1));
    const std::optional<std::string> dropped =
        inherited != nullptr ? nullDroppedKeys(value, *inherited) : std::nullopt;
    // To a script a null member is no member, so its field does read back the same.
    if (dropped && (field == nullptr || !field->whyUnreadable)) {
      return fail("bad-value",
                  fmt::format("an override cannot take the key {} out of the prefab's object; set it to null",
                              quote(*dropped)),
                  {editing_.view.file().path});
    }
  }
  return writeField(editing_, target, path, value).and_then([&] {
    return eraseFormerNames(editing_, target, path);
  });
}

Result<> Fold::writeMembers(NodeId node, const Value& fields, FieldPath& path) {
  const bool typed = path.size() >= 2 && path[0] == "components" && live_.registry.find(path[1]) != nullptr;
  for (const auto& [key, value] : fields.members()) {
    path.push_back(key);
    Result<> result;
    const FieldInfo* field = typed ? componentFieldAt(live_.registry, path) : nullptr;
    const bool descends = isMergeable(value) && value.size() > 0 &&
                          (!typed || (field != nullptr && writesInside(node, *field, path, value)));
    if (descends) {
      result = writeMembers(node, value, path);
    } else {
      Value written = value;
      addressNodes(written, node, path);
      result = typed ? writeTypedField(node, field, path, std::move(written))
                     : writeField(editing_, targetOf(node), path, written);
      written_.emplace_back(node, path);
    }
    if (!result && descends) return result;
    if (!result && matters(node)) {
      Diagnostic& cause = result.error().diagnostics.front();
      cause.message = fmt::format("{} of {}, as code wrote it: {}", dotted(path),
                                  quote(editing_.view.address(targetOf(node))), cause.message);
      return result;
    }
    path.pop_back();
  }
  return {};
}

/// A node that draws a mesh made in code is saved as an instance of the model that holds that mesh.
Result<> Fold::writeMesh(SlotIndex slot) {
  const NodeId node = live_.id({slot});
  const std::string& scenePath = editing_.view.document().path();
  const std::vector<RegisteredAsset>& assets = editing_.changes.workspace().assets;
  const auto known = std::ranges::find(assets, originOf(live_, slot).mesh,
                                       [](const auto& asset) { return asset.mesh.lock(); });
  Result<std::string> model =
      fail("asset-unresolved", "it has no GUID; give it one with Workspace::registerAsset");
  if (known != assets.end()) model = live_.library.assets().pathOfGuid(known->guid, scenePath);
  if (!model) {
    refusals_.diagnostics.push_back(
        {Severity::Error,
         "asset-unresolved",
         {editing_.view.file().path},
         fmt::format("{} draws a mesh made in code, and {}", quote(editing_.world().address(node)),
                     model.error().first().message)});
    return {};
  }
  withCodeMesh_.push_back(node);
  Document& document = editing_.document();
  const std::string source(sourceName(document[defOf(slot)].fields->source));
  return document.unset(defOf(slot), {source.empty() ? "mesh" : source}).and_then([&] {
    return document.set(defOf(slot), {"model"}, pathFrom(scenePath, *model));
  });
}

Fold::SlotWrites Fold::gather(SlotIndex slot) const {
  SlotWrites gathered{slot, writesOf(live_, slot), {}};
  const SlotOrigin from = originOf(live_, slot);
  if (from.origin != Origin::Spawned) return gathered;
  for (const AddressUse& use : referencesOf(*from.file->document, from.def)) {
    gathered.references.emplace_back(FieldPath(use.at.begin(), use.at.end() - 1),
                                     evaluateValue(live_, {slot}, Value::Object{{"$ref", use.address}}));
  }
  return gathered;
}

Result<> Fold::writeSlot(SlotWrites& gathered) {
  const SlotIndex slot = gathered.slot;
  if (defOf(slot) == kNoDef) return {};
  FieldBatch references(editing_.changes.changeNode(editing_.view.file(), defOf(slot)));
  for (auto& [field, target] : gathered.references) {
    // A transient field is not in the text.
    if (!references.of(defOf(slot)).has(field)) continue;
    addressNodes(target, live_.id({slot}), field);
    if (Result<> set = references.of(defOf(slot)).set(field, target); !set) return set;
  }
  if (Result<> set = references.finish(); !set) return set;
  const std::string& scenePath = editing_.view.document().path();
  for (NodeWrites& writes : gathered.writes) {
    // A component that an override took off and code added again has its defaults, but in the file it will
    // merge with the prefab's.
    if (const NodeRef part = live_.find(writes.node);
        part && part.isPart() && writes.fields.find("components") != nullptr) {
      hideLostFields(writes.fields, editing_.view.innerFields(targetOf(writes.node)),
                     *live_.stateOf(part).fields, live_.registry);
    }
    if (Result<> allowed = checkVersionAllows(editing_.view.document(), writes.fields);
        !allowed && matters(writes.node))
      return allowed;
    visitMentions(writes.fields, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
      if (kind != Mention::Ref) text = pathFrom(scenePath, text);
    });
    FieldPath path;
    if (Result<> result = writeMembers(writes.node, writes.fields, path); !result) return result;
  }
  return originOf(live_, slot).mesh && matters(live_.id({slot})) ? writeMesh(slot) : Result<>{};
}

Result<> Fold::checkValues(std::span<const SlotIndex> slots) const {
  Error error;
  std::set<const FieldInfo*> listed;
  for (const SlotIndex slot : slots) {
    for (UnsavableField& found : unsavableFields(live_, slot)) {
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
  Result<> result = clearDeadReferences(gathered).and_then([&] { return removeDropped(slots); });
  // Every node has its place before any field is written, since a reference may lead forward.
  if (result) placeUnderParts(slots);
  for (const SlotIndex slot : slots) {
    if (result && !spawned_.contains(slot)) result = place(slot);
  }
  for (SlotWrites& writes : gathered) {
    if (result) result = writeSlot(writes);
    editing_.changes.flush();
  }
  if (!result) return result;
  if (!refusals_.diagnostics.empty()) return fail(refusals_);
  if (roots_ != nullptr) return {};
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
  for (auto& [node, path] : written_) editing_.changes.dropWrites(node, std::move(path));
  // They are no part of an open transaction, whose `cancel` would take them out of the world and the text.
  editing_.changes.commit({"Keep run-time changes"}, editing_.changes.workspace().transactions.empty());
  for (const HeldField& field : held) (void)editing_.world().set(field.node, field.name, field.value);
}

}  // namespace diorama
