// Nodes that code makes or moves: spawning, generated output and reparenting.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/splice/field_splices.hpp"
#include "document/storage/former_keys.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/fields/writes.hpp"
#include "world/generate.hpp"
#include "world/kept_transform.hpp"
#include "world/spawn/definition_list.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/placer.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// The node that `parent` names, or with a null one the top level of the scene.
Result<NodeRef> placeToSpawn(WorldState& world, NodeId parent, SceneId id) {
  if (parent) {
    if (const NodeRef node = world.find(parent)) return node;
    return fail("unknown-address", "the parent has been removed");
  }
  if (const SceneState* scene = world.store->scene(id)) return NodeRef{scene->top()};
  return fail("unknown-address", "no such scene is open; load one first");
}

SceneState& sceneAt(WorldState& world, NodeRef node) { return world.store->sceneOf(node.slot); }

/// The references in `nodes` are `$ref`s.
Result<std::shared_ptr<PlacedFile>> readDefinition(WorldState& world, Value nodes,
                                                   const std::string& basePath, SceneId scene,
                                                   Origin origin) {
  const auto file =
      Document::fromValue(std::move(nodes), basePath).and_then([&](std::unique_ptr<Document> read) {
        return world.library.scratch(std::move(read));
      });
  if (!file) return fail(file.error());
  auto placed = std::make_shared<PlacedFile>(PlacedFile{scene, origin, file->get(), *file});
  std::vector<std::weak_ptr<PlacedFile>>& all = world.store->codeDefinitions;
  if (all.size() == all.capacity()) {
    std::erase_if(all, [](const auto& each) { return each.expired(); });
    all.reserve(2 * all.size());
  }
  all.push_back(placed);
  return placed;
}

Result<> checkRoom(const WorldState& world, const PlacedFile& placed) {
  if (world.store->hasRoomFor(placed.file->nodeCount)) return {};
  return fail("limit", fmt::format("a world holds at most {} million nodes", kMaxNodes / 1'000'000));
}

Result<> checkSourcesLoaded(const PlacedFile& placed) {
  for (const auto& uses : placed.file->uses) {
    for (const auto& entry : uses) {
      if (entry.second.file->failure) return fail(*entry.second.file->failure);
    }
  }
  return {};
}

bool isKeyTaken(const WorldState& world, const SceneState& scene, const std::string& key) {
  return scene.spawned.find(world.slots, key) != 0 ||
         std::ranges::any_of(scene.levels,
                             [&](const auto& level) { return isKeyKnown(*level->file->document, key); });
}

void nameSpawned(WorldState& world, SceneState& scene, SlotIndex slot, const std::string& wanted) {
  const bool usable = !wanted.empty() && wanted.find('/') == std::string::npos && !wanted.starts_with("__");
  const bool isInstance = world.slots.content(slot).fields->instance != nullptr;
  const std::string_view stem = usable ? std::string_view(wanted) : isInstance ? "instance" : "entity";
  std::string key = wanted;
  // A number that a dangling reference names is passed over, or a save would give it this node.
  const auto isNumberTaken = [&] {
    return isKeyTaken(world, scene, key) || std::ranges::any_of(scene.levels, [&](const auto& level) {
             return !level->file->document->nodesNaming(key).empty();
           });
  };
  for (bool taken = !usable || isKeyTaken(world, scene, key); taken; taken = isNumberTaken()) {
    key.assign(stem).append(1, '-').append(std::to_string(++scene.lastNumber[isInstance ? 1 : 0]));
  }
  scene.spawned.insert(world.slots, slot, std::move(key));
}

/// Calls `visit` with each slot that a definition made, and the note on it; gives `lines` their meshes.
template <class Visit>
void finishSlots(WorldState& world, const PlacedFile& placed, const DefinitionList& list, Visit visit) {
  const Document& document = *placed.file->document;
  for (DefId def = document.nextBelow(kFileDef); def != kNoDef; def = document.nextBelow(def)) {
    const SlotIndex slot = placed.slotOf[def];
    if (slot == 0) continue;
    DefinitionList::Note note = list.note(document[def].key);
    if (note.segment.empty()) note.name = note.segment = document[def].key;
    visit(slot, note);
    if (!note.mesh) continue;
    world.slots.makeExtra(slot).mesh = note.mesh;
    fillSlot(world, slot);
  }
}

/// Whether the value holds a node that no `$ref` in the scene can name: a generated one, or another scene's.
bool holdsUnaddressable(const WorldState& world, SceneId scene, const Value& value) {
  if (const NodeRef node = world.find(value.asNode()))
    return world.slots.placed(node.slot).origin == Origin::Generated ||
           world.slots.placed(node.slot).scene != scene;
  const auto holds = [&](const Value& inner) { return holdsUnaddressable(world, scene, inner); };
  return std::ranges::any_of(value.items(), holds) ||
         std::ranges::any_of(value.members(), holds, &Value::Member::second);
}

/// A spawned definition names nodes by address, which loses such nodes. This writes them again, in the node's
/// components and in those of its parts and children.
void restoreUnaddressable(WorldState& world, const PlacedFile& placed, NodeRef node,
                          const Value& definition) {
  const SceneId scene = world.slots.placed(node.slot).scene;
  for (const auto& [type, fields] : definition["components"].members()) {
    for (const auto& [name, value] : fields.members()) {
      // A field that is unknown or does not fit is reported from the text.
      if (holdsUnaddressable(world, scene, value))
        (void)writeComponent(world, node, type, Value::Object{{name, value}});
    }
  }
  for (const auto& [address, fields] : definition["overrides"].members()) {
    const Instance* instance = world.slots.instance(node.slot);
    const PartIndex part =
        instance != nullptr ? resolvePartFrom(instance->source(), node.part, address) : kNoPart;
    if (part != kNoPart) restoreUnaddressable(world, placed, {node.slot, part}, fields);
  }
  for (const auto& [key, child] : definition["children"].members()) {
    const SlotIndex slot = placed.slotOf[placed.file->document->find(key)];
    if (slot != 0) restoreUnaddressable(world, placed, {slot}, child);
  }
}

/// Makes the definition's slots, after the parent's last child.
Result<NodeId> placeSpawned(WorldState& world, const std::shared_ptr<PlacedFile>& placed, NodeRef parent) {
  return checkSourcesLoaded(*placed).and_then([&] { return checkRoom(world, *placed); }).map([&] {
    Placer(world, sceneAt(world, parent), placed).build(parent, world.slots.children(parent, false).last);
    return world.id({world.slots.children(parent, false).last});
  });
}

void rememberDefinition(SceneState& scene, std::shared_ptr<PlacedFile> placed) {
  constexpr std::size_t kRemembered = 8;
  if (scene.recentDefinitions.size() == kRemembered)
    scene.recentDefinitions.erase(scene.recentDefinitions.begin());
  scene.recentDefinitions.push_back(std::move(placed));
}

/// `nodes` holds one definition: in a list, or under its key.
Result<NodeId> spawnNamed(WorldState& world, const Value& nodes, NodeRef parent,
                          const std::string& basePath) {
  DefinitionList list;
  const Result<Value> live = list.convert(nodes);
  if (!live) return fail(live.error());
  Value written = addressedValue(world, *live);
  SceneState& scene = sceneAt(world, parent);
  const auto placed = checkWritable(written).and_then(
      [&] { return readDefinition(world, std::move(written), basePath, scene.id, Origin::Spawned); });
  if (!placed) return fail(placed.error());
  Result<NodeId> top = placeSpawned(world, *placed, parent);
  if (!top) return top;
  const NodeId id = *top;
  if (nodes.isArray() && (*placed)->file->document->liveNodes() == 1) rememberDefinition(scene, *placed);
  finishSlots(world, **placed, list, [&](SlotIndex slot, const DefinitionList::Note& note) {
    nameSpawned(world, scene, slot, note.name);
  });
  flushComponents(world);
  if (world.find(id) && holdsUnaddressable(world, world.slots.placed(id.slot).scene, *live))
    restoreUnaddressable(world, **placed, {id.slot}, live->members().front().second);
  return id;
}

/// Whether two values would be written alike, with their keys in the same order. With `apart`, the value of
/// that member is not compared.
bool speltAlike(const Value& a, const Value& b, std::string_view apart = {}) {
  if (a.kind() != b.kind()) return false;
  if (a.isArray())
    return std::ranges::equal(a.items(), b.items(),
                              [](const Value& x, const Value& y) { return speltAlike(x, y); });
  if (!a.isObject()) return identical(a, b);
  return std::ranges::equal(a.members(), b.members(), [&](const auto& x, const auto& y) {
    return x.first == y.first && ((!apart.empty() && x.first == apart) || speltAlike(x.second, y.second));
  });
}

Result<NodeId> spawnUnnamed(WorldState& world, const Value& definition, NodeRef parent,
                            const std::string& basePath) {
  SceneState& scene = sceneAt(world, parent);
  static const FieldSpec& positionField = *findField("position");
  const Value* const position = definition.find("position");
  for (const std::shared_ptr<PlacedFile>& placed : scene.recentDefinitions | std::views::reverse) {
    const Document& document = *placed->file->document;
    const Value& known = *document.givenValue(1);
    if (!speltAlike(known, definition, "position") || document.path() != basePath) continue;
    // Another position is a run-time write over the shared definition.
    std::optional<DVec3> moved;
    if (position != nullptr && !identical(*position, known["position"])) {
      const Result<Fields> read = parseField(positionField, *position, basePath);
      if (!read) return fail(read.error());
      moved = read->transform.exactPosition();
    }
    return placeSpawned(world, placed, parent).map([&](NodeId id) {
      nameSpawned(world, scene, id.slot, "");
      if (moved) world.slots.writePosition({id.slot}, *moved);
      flushComponents(world);
      return id;
    });
  }
  Value list;
  list.push(definition);
  return spawnNamed(world, list, parent, basePath);
}

Result<std::shared_ptr<PlacedFile>> prefabDefinition(WorldState& world, SceneState& scene,
                                                     const std::string& path) {
  if (const auto found = scene.prefabDefinitions.find(path); found != scene.prefabDefinitions.end())
    return found->second;
  const char* source = isModelName(path) ? "model" : "prefab";
  const Value nodes = Value::Object{{"#0", Value::Object{{source, path}}}};
  auto placed = readDefinition(world, nodes, scene.placed->file->document->path(), scene.id, Origin::Spawned);
  if (!placed) return placed;
  return checkSourcesLoaded(**placed).map([&] { return scene.prefabDefinitions[path] = *placed; });
}

/// Whether the part stands under `parent` by its template, and no override moves it from there.
bool isWrittenParent(const WorldState& world, NodeRef part, NodeRef parent) {
  const auto moves = world.store->moves.written.find(part.slot);
  return parent == NodeRef{part.slot, world.slots.instance(part.slot)->source().info[part.part].parent} &&
         (moves == world.store->moves.written.end() ||
          std::ranges::count(moves->second, world.id(part).part, &Moves::Written::part) == 0);
}

std::vector<NodeId> outputOf(const WorldState& world, NodeRef host, std::string_view type) {
  std::vector<NodeId> nodes;
  for (SlotIndex at = world.slots.children(host, true).first; at != 0; at = world.slots[at].next) {
    if (world.slots.extra(at)->generator == type) nodes.push_back(world.id({at}));
  }
  return nodes;
}

}  // namespace

void yieldSpawnedKeys(WorldState& world, SceneState& scene, const Document& document,
                      std::span<const DefId> touched) {
  for (const DefId def : scene.spawned.empty() ? std::span<const DefId>() : touched) {
    const SlotIndex slot = document[def].alive ? scene.spawned.find(world.slots, document[def].key) : 0;
    if (slot == 0) continue;
    const std::string key(document[def].key);
    scene.spawned.erase(world.slots, slot);
    nameSpawned(world, scene, slot, key.starts_with("entity-") || key.starts_with("instance-") ? "" : key);
    world.record(world.id({slot}), Change::kHierarchy);
  }
}

Result<NodeId> spawnFrom(WorldState& world, const Value& definition, NodeId parent, SceneId scene,
                         const std::string& basePath) {
  return placeToSpawn(world, parent, scene).and_then([&](NodeRef place) {
    return spawnUnnamed(world, definition, place, basePath);
  });
}

Result<NodeId> World::spawn(const Value& definition, NodeId parent, std::string_view key, SceneId scene) {
  const Result<NodeRef> place = placeToSpawn(*state_, parent, scene);
  if (!place) return fail(place.error());
  const SceneState& found = sceneAt(*state_, *place);
  const std::string& basePath = found.placed->file->document->path();
  if (key.empty()) return spawnUnnamed(*state_, definition, *place, basePath);
  if (isKeyTaken(*state_, found, std::string(key))) {
    return fail("duplicate-key", fmt::format("the key {} is in use; give another, or none", quote(key)),
                {basePath});
  }
  return spawnNamed(*state_, Value::Object{{std::string(key), definition}}, *place, basePath);
}

Result<NodeId> World::spawnPrefab(const std::string& path, const Transform& transform, NodeId parent,
                                  SceneId scene) {
  return spawnPrefabWith(path, {}, transform, parent, scene);
}

Result<NodeId> World::spawnPrefabWith(const std::string& path, const Value& args, const Transform& transform,
                                      NodeId parent, SceneId sceneId) {
  WorldState& world = *state_;
  const Result<NodeRef> place = placeToSpawn(world, parent, sceneId);
  if (!place) return fail(place.error());
  SceneState& scene = sceneAt(world, *place);
  const auto placed = prefabDefinition(world, scene, path);
  if (!placed) return fail(placed.error());
  SourceFile& definition = *(*placed)->file;
  const Result<Value> accepted =
      args.isNull()
          ? args
          : acceptedArguments(*this, scene.id,
                              world.library.used(definition, *definition.document->fields(1)->instance), args,
                              true);
  if (!accepted) return fail(accepted.error());
  return placeSpawned(world, *placed, *place).map([&](NodeId id) {
    nameSpawned(world, scene, id.slot, "");
    if (accepted->size() > 0) {
      editRunTimeWrites(world, {id.slot}).set("args", *accepted);
      fillSlot(world, id.slot);
      fitSlot(world, id.slot);
    }
    const Transform unmoved;
    if (transform.position != unmoved.position) setPosition(id, transform.position);
    if (transform.rotation != unmoved.rotation) setRotation(id, transform.rotation);
    if (transform.scale != unmoved.scale) setScale(id, transform.scale);
    flushComponents(world);
    return id;
  });
}

Result<> World::reparent(NodeId id, NodeId parentId, bool keepWorld) {
  WorldState& world = *state_;
  const NodeRef node = world.find(id);
  if (!node) return {};
  const auto refuse = [&](const char* why) {
    return fail("bad-value", fmt::format("{} cannot move there: {}", quote(address(id)), why));
  };

  if (origin(id) == Origin::Generated) return refuse("it is generated, and its generator decides its parent");
  const Result<NodeRef> parent = placeToSpawn(world, parentId, scene(id));
  if (!parent) return fail(parent.error());
  if (world.slots.placed(parent->slot).scene != scene(id)) return refuse("the parent is in another scene");
  if (world.slots.placed(parent->slot).origin == Origin::Generated) return refuse("the parent is generated");
  if (isAtOrBelow(world, *parent, node)) return refuse("it would be below itself");
  if (isAway(world, *parent) && dependsOn(world, *parent, node))
    return refuse("the parent is, or is below, one of its own parts");
  if (keepWorld) {
    const std::optional<Affine> toParent = inverse(worldMatrix(world.id(*parent)));
    if (!toParent) return refuse("the parent has a zero scale, so no transform keeps its place");
    const std::optional<DVec3> far = keptFarPosition(*this, id, world.id(*parent));
    setTransform(id, keptTransform(*toParent * worldMatrix(this->parent(id)), transform(id),
                                   *world.stateOf(node).fields));
    if (far) setExactPosition(id, *far);
  }
  world.store->moves.undone.erase(id);
  if (node.isPart()) {
    movePart(world, id, isWrittenParent(world, node, *parent) ? NodeId{} : world.id(*parent));
    flushComponents(world);
    return {};
  }
  world.record(parentIdOf(world, node.slot), Change::kHierarchy);
  world.slots.unlink(node.slot);
  world.slots.link(node.slot, *parent, world.slots.children(*parent, false).last);
  world.slots.heads[node.slot].reparented = true;
  world.record(parentIdOf(world, node.slot), Change::kHierarchy);
  world.record(id, Change::kHierarchy | Change::kRestyled);
  world.slots.markMoved(node.slot);
  fitSlot(world, node.slot);
  // An override that made a loop may no longer do so.
  if (world.store->moves.loops.empty()) return {};
  world.store->moves.stale = true;
  flushComponents(world);
  return {};
}

std::string_view generatorOf(const WorldState& world, SlotIndex slot) {
  const SlotExtra* extra = world.slots.extra(slot);
  return extra != nullptr ? extra->generator : std::string_view();
}

void clearGenerated(WorldState& world, NodeId host, std::string_view type) {
  const NodeRef node = world.find(host);
  if (!node) return;
  const std::vector<NodeId> output = outputOf(world, node, type);
  for (const NodeId top : output) announceRemoval(world, top);
  for (const NodeId top : output) {
    if (world.find(top)) destroySlot(world, top.slot, true);
  }
  flushComponents(world);
}

Result<std::vector<NodeId>> setGenerated(WorldState& world, NodeId host, std::string_view type,
                                         const Value& definitions, const std::string& basePath) {
  DefinitionList list;
  const auto placed = list.convert(definitions).and_then([&](const Value& all) {
    const SceneId scene = world.slots.placed(world.find(host).slot).scene;
    return readDefinition(world, addressedValue(world, all), basePath, scene, Origin::Generated);
  });
  if (!placed) return fail(placed.error());
  if (const Result<> fits = checkRoom(world, **placed); !fits) return fail(fits.error());
  clearGenerated(world, host, type);
  const NodeRef parent = world.find(host);
  if (!parent) return std::vector<NodeId>{};
  sceneAt(world, parent).removedOutput.erase(host);
  // Outputs stand in the order of their types, whichever was made last.
  SlotIndex after = world.slots.children(parent, true).last;
  while (after != 0 && world.slots.extra(after)->generator > type) after = world.slots[after].previous;
  Placer(world, sceneAt(world, parent), *placed).build(parent, after, type);
  finishSlots(world, **placed, list, [&](SlotIndex slot, const DefinitionList::Note& note) {
    world.slots.makeExtra(slot).key = note.segment;
  });
  std::vector<NodeId> output = outputOf(world, parent, type);
  flushComponents(world);
  return output;
}

Value makeCall(WorldState& world, NodeId id) {
  const NodeRef node = world.find(id);
  const Fields* fields = node ? world.stateOf(node).fields.get() : nullptr;
  if (fields == nullptr || fields->source != Source::Make || !fields->rare) return {};
  const Value& args = fields->rare->make["args"];
  const std::string& name = fields->rare->make["$file"].asString();
  return Value::Object{{"fn", hasExtension(name, ".lua") ? world.library.assets().locate(name) : name},
                       {"args", args.isNull() ? Value::Object{} : evaluateValue(world, node, args)}};
}

std::vector<ScriptUse> scriptsInUse(WorldState& world) {
  std::vector<ScriptUse> scripts;
  const std::vector<SourceFile*> files = filesInUse(world);
  // A variant's script for a type replaces that of its bases.
  std::set<std::pair<const SourceFile*, std::string_view>> replaced;
  for (SourceFile* file : files) {
    if (!file->document || file->document->file().scripts.empty() || !file->document->hasBase()) continue;
    for (const SourceFile* base : world.library.standard(*file).bases) {
      for (const auto& script : file->document->file().scripts) replaced.emplace(base, script.first);
    }
  }
  for (const SourceFile* file : files) {
    if (!file->document) continue;
    const Document& document = *file->document;
    for (const auto& [type, path] : document.file().scripts) {
      if (replaced.contains({file, type})) continue;

      scripts.push_back({type, world.library.assets().locate(pathBeside(document.path(), path)),
                         document.locate(kFileDef, {"scripts", type}), document.file().version});
    }
  }
  return scripts;
}

}  // namespace diorama
