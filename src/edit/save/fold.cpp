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

bool Fold::matters(NodeId node) const {
  return roots_ == nullptr ||
         std::ranges::any_of(*roots_, [&](NodeId root) { return editing_.world().contains(root, node); });
}

/// A reference to a node that code removed reads as null. Left in the text it would name nothing.
Result<> Fold::clearDeadReferences(std::span<const SlotWrites> gathered) {
  const auto removesPart = [](const SlotWrites& slot) {
    return std::ranges::any_of(slot.writes, [](const NodeWrites& w) { return w.fields["removed"].asBool(); });
  };
  if (isNewLayer() ||
      (droppedAddresses(live_, editing_.scene).empty() && std::ranges::none_of(gathered, removesPart)))
    return {};
  std::vector<AddressUse> dead = addressUses(editing_.view.document(), anyAddress, false);
  std::erase_if(dead, [&](const AddressUse& use) {
    const Target target = use.at.back() == "$ref" ? editing_.view.resolve(use.address) : Target{};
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

/// Only a variant has a place for the arguments that its scene was given.
Result<> Fold::writeSceneArguments() {
  Value args = givenSceneArguments(live_, editing_.scene);
  if (args.size() == 0 || !editing_.view.document().hasBase()) return {};
  const Target root{editing_.view.document().root()};
  Value fields = Value::Object{{"args", std::move(args)}};
  relativize(fields);
  for (auto& [name, value] : fields.find("args")->editMembers()) {
    // Nodes are addressed once they all have their places.
    sceneArguments_.set(name, value);
    value = replaceForms(value, [](const Value& form) { return form.isNode() ? Value() : form; });
    if (Result<> written = writeField(editing_, root, {"args", name}, value); !written) return written;
  }
  editing_.view.library().invalidate(std::array{&editing_.view.file()}, {});
  return {};
}

/// Arguments decide which parts there are, so they go first, from the outside in. Those that hold nodes
/// decide nothing, and are written with the other fields.
Result<> Fold::writeArguments(std::span<SlotWrites> gathered) {
  for (bool wrote = true; std::exchange(wrote, false); editing_.changes.flush()) {
    for (SlotWrites& slot : gathered) {
      for (NodeWrites& writes : slot.writes) {
        Value* const args = writes.fields.find("args");
        if (args == nullptr || !targetOf(writes.node)) continue;
        Value plain = Value::Object{};
        std::erase_if(args->editMembers(), [&](const Value::Member& arg) {
          bool holdsNodes = false;
          walkForms(arg.second, nullptr,
                    [&](const Value& form) { holdsNodes = holdsNodes || form.isNode(); });
          if (!holdsNodes) plain.set(arg.first, arg.second);
          return !holdsNodes;
        });
        if (args->size() == 0) writes.fields.erase("args");
        if (plain.size() == 0) continue;
        wrote = true;
        if (Result<> written = writeFields(writes.node, Value::Object{{"args", std::move(plain)}}); !written)
          return written;
      }
    }
  }
  return {};
}

Result<> Fold::removeFromBases(std::span<const std::string> addresses) {
  const FileView& view = editing_.view;
  for (const std::string& address : addresses) {
    const DefId root = view.document().root();
    const Target target =
        isNewLayer() ? Target{root, resolvePart(*view.templateOf(root), address)} : view.resolve(address);
    if (!target || target.part < 0) continue;
    if (Result<> written = writeField(editing_, target, {"removed"}, true); !written) return written;
  }
  return {};
}

Result<> Fold::writeParent(NodeId node, Target parent) {
  const FileView& view = editing_.view;
  const Target target = targetOf(node);
  if (!target || !parent) {
    if (!matters(node)) return {};
    return fail(
        "bad-value",
        quote(editing_.world().address(node)) + " is under a node that is not saved; give it another parent",
        {view.file().path});
  }
  const auto addressOf = [&](Target each) {
    return each.def == kFileDef ? std::string(kRootKey) : view.address(each);
  };
  const Value field = Value::Object{{"parent", addressOf(parent)}};
  written_.emplace_back(node, FieldPath{"parent"});
  if (addressOf(parent) == addressOf(view.parent(target))) return eraseField(editing_, target, {"parent"});
  if (Result<> allowed = checkVersionAllows(view.document(), field); !allowed)
    return matters(node) ? allowed : Result<>{};
  return writeField(editing_, target, {"parent"}, field["parent"]);
}

void Fold::relativize(Value& fields) const {
  visitMentions(fields, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref) text = pathFrom(editing_.view.document().path(), text);
  });
}

Result<> Fold::writeFields(NodeId node, Value fields) {
  if (Result<> allowed = checkVersionAllows(editing_.view.document(), fields); !allowed && matters(node))
    return allowed;
  relativize(fields);
  FieldPath path;
  return writeMembers(node, fields, path);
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
  return editing_.document().insert(under, keyFor(slot, under.parent), definition).map([&](DefId def) {
    spawned_.emplace(slot, def);
  });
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
  const Fields* const below = editing_.view.inheritedFields(target);
  if (const RareFields* inner = below != nullptr ? below->rare.get() : nullptr) {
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
                          !(path.size() == 2 && path[0] == "args") &&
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
  if (defOf(slot) == kNoDef) {
    return fail("bad-value",
                quote(editing_.world().address(node)) +
                    " draws a mesh made in code, which an override cannot give it; hide it and spawn a node "
                    "with that mesh",
                {editing_.view.file().path});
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
    if (use.at.back() != "$ref") continue;

    gathered.references.emplace_back(FieldPath(use.at.begin(), use.at.end() - 1),
                                     evaluateValue(live_, {slot}, Value::Object{{"$ref", use.address}}));
  }
  return gathered;
}

Result<> Fold::writeSlot(SlotWrites& gathered) {
  const SlotIndex slot = gathered.slot;
  const SlotOrigin from = originOf(live_, slot);
  if (from.origin == Origin::Spawned && defOf(slot) == kNoDef) return {};
  if (Result<> set = gathered.references.empty() ? Result<>{} : writeReferences(gathered); !set) return set;
  if (from.reparented && defOf(slot) == kNoDef) {
    if (Result<> moved = writeParent(live_.id({slot}), targetIn(from.parent, from.parentPart)); !moved)
      return moved;
  }
  for (NodeWrites& writes : gathered.writes) {
    const Target target = writes.fields.size() > 0 ? targetOf(writes.node) : Target{};
    if (writes.fields.size() == 0) continue;
    if (!target) {
      if (!matters(writes.node)) continue;
      return fail("bad-value",
                  fmt::format("code changed {}, which the scene has only with the arguments that it was "
                              "given; save a layer, which keeps those",
                              quote(addressOf(live_, {slot, live_.partIndex(slot, writes.node.part)}))),
                  {editing_.view.file().path});
    }
    if (const Value parent = writes.fields["parent"]; writes.fields.erase("parent")) {
      if (Result<> moved =
              writeParent(writes.node, parent.isNode() ? targetOf(parent.asNode()) : Target{kFileDef});
          !moved)
        return moved;
    }
    // A component that an override took off and code added again has its defaults, but in the file it will
    // merge with the prefab's.
    const NodeRef node = live_.find(writes.node);
    if (const Fields* below = node && writes.fields.find("components") != nullptr
                                  ? editing_.view.inheritedFields(target)
                                  : nullptr)
      hideLostFields(writes.fields, *below, *live_.stateOf(node).fields, live_.registry);
    if (Result<> result = writeFields(writes.node, std::move(writes.fields)); !result) return result;
  }
  return from.mesh && matters(live_.id({slot})) ? writeMesh(slot) : Result<>{};
}

Result<> Fold::writeReferences(SlotWrites& gathered) {
  const DefId def = defOf(gathered.slot);
  FieldBatch references(editing_.changes.changeNode(editing_.view.file(), def));
  for (auto& [field, target] : gathered.references) {
    // A transient field is not in the text.
    if (!references.of(def).has(field)) continue;
    addressNodes(target, live_.id({gathered.slot}), field);
    if (Result<> set = references.of(def).set(field, target); !set) return set;
  }
  return references.finish();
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
  const std::vector<std::string> fromBases =
      isNewLayer() ? droppedAddresses(live_, editing_.scene) : droppedFromBases(live_, editing_.scene);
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
  for (SlotWrites& writes : gathered) {
    if (result) result = writeSlot(writes);
    // All the nodes of a base are overrides of one root, which is spliced once.
    if (defOf(writes.slot) != kNoDef) editing_.changes.changeNode(editing_.view.file(), defOf(writes.slot));
  }
  result = result.and_then([&] { return removeFromBases(fromBases); });
  for (auto& [name, value] : sceneArguments_.editMembers()) {
    addressNodes(value, {}, {"args", name});
    if (result) result = writeField(editing_, {editing_.view.document().root()}, {"args", name}, value);
  }
  editing_.changes.flush();
  if (!result) return result;
  if (!refusals_.diagnostics.empty()) return fail(refusals_);
  if (roots_ != nullptr) return {};
  noteSave(live_, editing_.scene);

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
  if (sceneArguments_.size() > 0) forgetSceneArguments(live_, editing_.scene);
  for (auto& [node, path] : written_) editing_.changes.dropWrites(node, std::move(path));
  // They are no part of an open transaction, whose `cancel` would take them out of the world and the text.
  editing_.changes.commit({"Keep run-time changes"}, editing_.changes.workspace().transactions.empty());
  for (const HeldField& field : held) (void)editing_.world().set(field.node, field.name, field.value);
}

}  // namespace diorama
