// The part of Fold that writes fields, arguments and references.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "compose/overrides/override_rule.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "edit/addresses/address_rewrite.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/save/fold.hpp"
#include "world/addresses.hpp"
#include "world/sync.hpp"

namespace diorama {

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

Diagnostic refLeaves(const std::string& node, std::span<const std::string> path, const std::string& target,
                     std::string_view wayOut, Location where) {
  if (path.front() == "components") path = path.subspan(1);
  return {Severity::Error, "ref-out-of-closure", std::move(where),
          fmt::format("{} of {} refers to {}, which is not among what is saved; {}", dotted(path),
                      quote(node), quote(target), wayOut)};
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
    if (leadsIntoUnloadedCell(live_, editing_.scene, use.address)) return true;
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

/// A layer cannot change the text of such a reference in its base or a prefab, so it overrides the field.
Result<> Fold::writeClearedFields(std::span<NodeWrites> cleared) {
  for (NodeWrites& writes : cleared) {
    if (!matters(writes.node) || savedAddress(writes.node.slot, writes.node.part).empty()) continue;
    if (Result<> written = writeFields(writes.node, std::move(writes.fields)); !written) return written;
  }
  return {};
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

void Fold::relativize(Value& fields) const {
  visitMentions(fields, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref) text = pathFrom(editing_.view.document().path(), text);
  });
}

Result<> Fold::writeFields(NodeId node, Value fields) {
  if (Result<> allowed = checkVersionAllows(editing_.world(), editing_.view.document(), fields);
      !allowed && matters(node))
    return allowed;
  relativize(fields);
  FieldPath path;
  return writeMembers(node, fields, path);
}

void Fold::addressNodes(Value& value, NodeId holder, const FieldPath& path) {
  if (value.isArray()) {
    for (Value& item : value.editItems()) addressNodes(item, holder, path);
  } else if (value.isObject()) {
    for (auto& member : value.editMembers()) addressNodes(member.second, holder, path);
  } else if (value.isNode()) {
    const World& world = editing_.world();
    const NodeId node = value.asNode();
    const std::string address = world.alive(node) ? savedAddress(node.slot, node.part) : "";
    value = address.empty() ? Value() : Value(Value::Object{{"$ref", address}});
    if (!address.empty() || !world.alive(node) || !matters(holder)) return;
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
  if (change.size() < field.fields.size() || !targetOf(node)) return true;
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

Result<> Fold::writeByAddress(DefId instance, const std::string& address, const FieldPath& path,
                              const Value& value) {
  return editing_.document().set(instance, joined(FieldPath{"overrides", address}, path), value);
}

Result<> Fold::writeValue(NodeId node, const FieldInfo* field, bool typed, const FieldPath& path,
                          Value value) {
  const Target target = targetOf(node);
  if (!target)
    return writeByAddress(editing_.view.document().root(), strandedAddress(node.slot, node.part), path,
                          value);
  return typed ? writeTypedField(node, field, path, std::move(value))
               : writeField(editing_, target, path, value);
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
      result = writeValue(node, field, typed, path, std::move(written));
      written_.emplace_back(node, path);
    }
    if (!result && descends) return result;
    if (!result && matters(node)) {
      Diagnostic& cause = result.error().diagnostics.front();
      cause.message = fmt::format("{} of {}, as code wrote it: {}", dotted(path),
                                  quote(savedAddress(node.slot, node.part)), cause.message);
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

Result<> Fold::writeSlot(SlotWrites& gathered) {
  const SlotIndex slot = gathered.slot;
  const SlotOrigin from = originOf(live_, slot);
  if (from.origin == Origin::Spawned && defOf(slot) == kNoDef) return {};
  if (Result<> set = gathered.references.empty() ? Result<>{} : writeReferences(gathered); !set) return set;
  if (from.reparented && defOf(slot) == kNoDef) {
    if (Result<> moved = writeParent(live_.id({slot}), savedAddress(from.parent, from.parentPart)); !moved)
      return moved;
  }
  for (NodeWrites& writes : gathered.writes) {
    const Target target = writes.fields.size() > 0 ? targetOf(writes.node) : Target{};
    if (writes.fields.size() == 0) continue;
    if (!target && strandedAddress(slot, writes.node.part).empty()) {
      if (!matters(writes.node)) continue;
      return fail("bad-value",
                  fmt::format("code changed {}, which the scene has only with the arguments that it was "
                              "given; save a layer, which keeps those",
                              quote(addressOf(live_, {slot, live_.partIndex(slot, writes.node.part)}))),
                  {editing_.view.file().path});
    }
    if (const Value parent = writes.fields["parent"]; writes.fields.erase("parent")) {
      const NodeId above = parent.asNode();
      const std::string address =
          parent.isNode() ? savedAddress(above.slot, above.part) : std::string(kRootKey);
      if (Result<> moved = writeParent(writes.node, address); !moved) return moved;
    }
    // A component that an override took off and code added again has its defaults, but in the file it will
    // merge with the prefab's.
    const NodeRef node = live_.find(writes.node);
    if (const Fields* below = node && target && writes.fields.find("components") != nullptr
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

}  // namespace diorama
