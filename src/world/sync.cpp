#include "world/sync.hpp"

#include <algorithm>
#include <iterator>

#include "compose/overrides/composed_values.hpp"
#include "document/format/field_path.hpp"
#include "world/addresses.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/placer.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

std::vector<SourceFile*> sceneFiles(const WorldState& world) {
  std::vector<SourceFile*> files;
  files.reserve(world.store->scenes.size());
  for (const SceneState& scene : world.store->scenes) files.push_back(scene.placed->file);
  return files;
}

/// Gives back the memory of the prefabs and models that the last change left unused.
void releaseUnused(WorldState& world, std::span<SourceFile* const> recomposed) {
  std::vector<SourceFile*> candidates(world.store->abandoned.begin(), world.store->abandoned.end());
  world.store->abandoned.clear();
  for (const SourceFile* file : recomposed) {
    if (!Library::isComposed(*file)) continue;
    for (const auto& uses : file->uses) {
      for (const auto& entry : uses) candidates.push_back(entry.second.file);
    }
  }
  bool released = false;
  for (SourceFile* file : candidates) released = world.library.release(*file) || released;
  if (released) world.library.assets().collect();
}

/// Appends the keys that may name another node, or one in another place, after these nodes were touched: the
/// present and former keys at and below them. It gives up, and returns false, past `limit` keys.
bool appendKeysAtAndBelow(const Document& document, std::span<const DefId> touched, std::size_t limit,
                          std::vector<std::string_view>& keys) {
  for (const DefId root : touched) {
    if (root == kFileDef || !document[root].alive) continue;
    const DefId parent = document[root].parent;
    if (parent != kFileDef && std::ranges::binary_search(touched, parent)) continue;
    for (DefId def = root; def != kNoDef; def = document.nextBelow(def, root)) {
      if (keys.size() > limit) return false;
      keys.push_back(document[def].key);
      if (const auto& rare = document.fields(def)->rare)
        keys.insert(keys.end(), rare->was.begin(), rare->was.end());
    }
  }
  return true;
}

/// One pass of syncFiles. `restyle` lists more slots to compose again.
void syncOnce(WorldState& world, std::span<SourceFile* const> changed, std::vector<SlotIndex> restyle) {
  TouchedNodes touched;
  std::vector<std::string> lostKeys;
  for (SourceFile* file : changed) {
    if (!file->document || touched.contains(file)) continue;
    std::ranges::move(file->document->takeLostKeys(), std::back_inserter(lostKeys));
    std::ranges::sort(touched[file] = file->document->takeTouched());
  }
  const std::vector<SourceFile*> files = world.library.invalidate(changed, sceneFiles(world));
  bool rebind = false;
  for (const SourceFile* file : files) {
    const auto users = world.store->slotsUsing.find(file);
    if (users == world.store->slotsUsing.end() || users->second.empty()) continue;
    restyle.insert(restyle.end(), users->second.begin(), users->second.end());
    rebind = true;
    const auto defs = touched.find(file);
    if (defs != touched.end() && std::ranges::binary_search(defs->second, kFileDef))
      world.record({}, Change::kSettings);
  }
  std::vector<std::string_view> keys(lostKeys.begin(), lostKeys.end());
  bool keysChanged = false;
  const bool restyles = !restyle.empty();
  for (SceneState& scene : world.store->scenes) {
    const auto isOwn = [&](SlotIndex index) { return world.slots.placed(index).scene == scene.id; };
    std::vector<SlotIndex> refilled;
    std::ranges::copy_if(restyle, std::back_inserter(refilled), isOwn);
    std::erase_if(restyle, isOwn);
    if (refilled.empty() && std::ranges::count(files, scene.placed->file) == 0) continue;
    for (const std::shared_ptr<PlacedFile>& level : scene.levels)
      yieldSpawnedKeys(world, scene, *level->file->document, touched[level->file]);
    const std::vector<DefId>& defs = touched[scene.placed->file];
    const bool wasStacked =
        scene.levels.size() > 1 || !scene.placed->routes.byNode.empty() || scene.rootNode != 0;
    if (!syncScene(world, scene, touched, refilled)) continue;
    rebind = rebind || wasStacked || scene.rootNode != 0 || !scene.arguments->values.empty();
    keysChanged = true;
    // With more keys than references it is quicker to look at every reference.
    rebind = rebind || restyles ||
             !appendKeysAtAndBelow(*scene.placed->file->document, defs, countReferrers(world), keys);
  }
  if (rebind) {
    rebindComponents(world);
  } else if (keysChanged) {
    rebindComponents(world, keys);
  }
  releaseUnused(world, files);
}

void syncWith(WorldState& world, std::span<SourceFile* const> changed, std::vector<SlotIndex> restyle) {
  const bool hadCycles = world.library.hasCycles();
  syncOnce(world, changed, std::move(restyle));
  // A new cycle is cut where the change met it; a second pass cuts it where a fresh load would.
  if (!hadCycles && world.library.hasCycles()) syncOnce(world, changed, {});
  ++world.structureVersion;
  flushComponents(world);
}

/// Whether a node or one of its overrides names this image or any material file, or computes a field.
bool mayPaintWith(const Fields& fields, const std::string& path) {
  if (materialFileOf(fields) != nullptr || !bindingsOf(fields).empty() ||
      std::ranges::any_of(materialsOf(fields),
                          [&](const auto& named) { return mayPaintWith(*named.fields, path); }) ||
      std::ranges::count(filesOf(fields), path, &FileField::path) > 0)
    return true;
  return fields.instance && std::ranges::any_of(fields.instance->overrides, [&](const Override& override) {
           return mayPaintWith(*override.fields, path);
         });
}

bool fileMayPaintWith(const Document& document, const std::string& path) {
  return !document.file().choiceOverrides.empty() ||
         std::ranges::any_of(document.nodesWith(Traits::kRare),
                             [&](DefId def) { return mayPaintWith(*document[def].fields, path); });
}

/// Returns whether the slot had any.
bool forgetAllWrites(WorldState& world, SlotIndex index) {
  SlotTable& slots = world.slots;
  bool had = std::exchange(slots.heads[index].written, 0) != 0;
  if (slots.content(index).partsWritten || hasRunTimeWrites(world, index)) {
    had = true;
    SlotContent& content = slots.ownContent(index);
    content.partsWritten = false;
    // A moved part may set `partsWritten` again before the slot is filled.
    for (std::size_t i = 0; content.instance && i < content.instance->own().size(); ++i)
      content.instance->edit(content.instance->own()[i].index).state.written = 0;
    storeRunTimeWrites(world, index, 0, {});
  }
  SlotExtra* extra = slots.extra(index);
  if (extra != nullptr) {
    extra->partWrites.clear();
    if (slots.placed(index).origin == Origin::File) had |= std::exchange(extra->mesh, nullptr) != nullptr;
  }
  if (slots.heads[index].hasComponents || (extra != nullptr && !extra->partComponents.empty()))
    world.components.stale.push_back(world.id({index}));
  retireComponents(world, index);
  return had;
}

/// Sends home the parts that went with a parent which is gone, since that parent may be written below them
/// and then cannot return first. Returns whether the slot had any.
bool forgetLostAnchors(WorldState& world, SlotIndex index) {
  const Instance* instance = world.slots.instance(index);
  return instance != nullptr && instance->anchors &&
         std::erase_if(*instance->anchors,
                       [](const auto& anchor) { return (anchor.second.flags & Flags::kRemoved) != 0; }) > 0;
}

}  // namespace

void syncFiles(WorldState& world, std::span<SourceFile* const> changed) { syncWith(world, changed, {}); }

std::vector<SourceFile*> filesInUse(WorldState& world) {
  std::vector<SourceFile*> roots = sceneFiles(world);
  for (const std::weak_ptr<PlacedFile>& scratch : world.store->codeDefinitions) {
    if (const auto placed = scratch.lock(); placed && placed->liveSlots > 0) roots.push_back(placed->file);
  }
  std::vector<SourceFile*> computed;
  for (const SceneState& scene : world.store->scenes) {
    for (const std::shared_ptr<PlacedFile>& level : scene.levels) computed.push_back(level->file);
  }
  for (const auto& entry : world.store->computedUses)
    computed.insert(computed.end(), entry.second.begin(), entry.second.end());
  std::ranges::sort(computed, {}, &SourceFile::path);
  std::vector<SourceFile*> files = world.library.reachable(roots);
  const std::unordered_set<const SourceFile*> known(files.begin(), files.end());
  std::erase_if(computed, [&](const SourceFile* file) { return known.contains(file); });
  if (computed.empty()) return files;
  files.insert(files.end(), computed.begin(), computed.end());
  return world.library.reachable(files);
}

void syncAsset(WorldState& world, const std::string& path) {
  world.library.forgetAsset(path);
  std::vector<SourceFile*> changed;
  for (SourceFile* file : filesInUse(world)) {
    if (file->isModel) {
      const bool uses = !file->model || std::ranges::count(file->model->files, path) > 0;
      if (uses && world.library.reread(*file)) changed.push_back(file);
    } else if (Library::isComposed(*file) && fileMayPaintWith(*file->document, path)) {
      changed.push_back(file);
    }
  }
  std::vector<SlotIndex> restyle;
  for (SlotIndex index = 1; index < world.slots.size(); ++index) {
    if (!world.isNode(index)) continue;
    const bool isRouted = !world.slots.placed(index).routes.to(world.slots[index].def).empty();
    if (mayPaintWith(*world.slots.content(index).fields, path) || hasRunTimeWrites(world, index) || isRouted)
      restyle.push_back(index);
  }
  world.record({}, Change::kSettings);
  syncWith(world, changed, std::move(restyle));
}

std::vector<const SourceFile*> instancedFiles(const WorldState& world) {
  std::vector<const SourceFile*> files;
  for (const auto& [file, slots] : world.store->slotsUsing) {
    if (!slots.empty()) files.push_back(file);
  }
  for (const SceneState& scene : world.store->scenes) {
    for (std::size_t level = 1; level < scene.levels.size(); ++level)
      files.push_back(scene.levels[level]->file);
  }
  return files;
}

void revertScene(WorldState& world, SceneId id) {
  if (world.store->scene(id) == nullptr) return;
  id = world.store->scene(id)->id;
  announceRemoval(world, world.id({world.store->scene(id)->root}));
  forgetUnloadedWrites(world, id);
  SceneState& scene = *world.store->scene(id);
  TouchedNodes touched;
  for (const std::shared_ptr<PlacedFile>& level : scene.levels) {
    touched[level->file].assign(level->dropped.begin(), level->dropped.end());
    level->dropped.clear();
  }
  scene.rootDropped = scene.savedWithoutRemovals = false;
  scene.removedOutput.clear();
  scene.absentRemovals.clear();
  std::erase_if(world.store->moves.undone,
                [&](NodeId node) { return !world.find(node) || world.slots.placed(node.slot).scene == id; });
  const bool argumentsChange = std::exchange(scene.args, scene.openedArgs) != scene.openedArgs;
  world.store->moves.stale |= std::erase_if(world.store->moves.byCode, [&](const auto& move) {
                                return world.slots.placed(move.first.slot).scene == id;
                              }) > 0;
  std::vector<NodeId> spawned;
  std::vector<SlotIndex> written;
  for (SlotIndex index = 1; index < world.slots.size(); ++index) {
    SlotHead& head = world.slots.heads[index];
    if (!head.isNode || world.slots.placed(index).scene != id) continue;
    if (world.slots.placed(index).origin == Origin::Spawned) {
      spawned.push_back(world.id({index}));
      continue;
    }
    const bool hadLostAnchors = forgetLostAnchors(world, index);
    if (forgetAllWrites(world, index) || hadLostAnchors) written.push_back(index);
    if (head.reparented) touched[world.slots.placed(index).file].push_back(world.slots[index].def);
    head.reparented = false;
  }
  syncScene(world, scene, touched, written);
  if (argumentsChange) world.record({}, Change::kSettings);
  for (const NodeId node : spawned) {
    if (world.find(node)) destroySlot(world, node.slot, false);
  }
  scene.lastNumber = {};
  if (world.store->scenes.size() == 1) {
    for (ComponentPool& pool : world.components.pools) pool.allModified = false;
  }
  flushComponents(world);
}

}  // namespace diorama
