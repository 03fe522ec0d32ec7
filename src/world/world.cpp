// Opening and closing scenes, frames, and the plain reads of a node.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/world.hpp>
#include <utility>

#include "compose/overrides/composed_values.hpp"
#include "world/arguments.hpp"
#include "world/store/copied_parts.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

/// Adds or removes the slots of a scene. If they are most of the world, reading the whole world costs a
/// reader no more than a list of them would, so none is made.
template <class Work>
void changeScenes(WorldState& world, bool mostOfTheWorld, Work work) {
  world.updateTransforms();
  if (mostOfTheWorld) world.log.mute();
  work();
  world.record({}, Change::kSettings | Change::kHierarchy);
  world.updateTransforms();
  if (mostOfTheWorld) world.log.restart();
  world.log.noteSceneChange();
}

Result<> checkRoomForScene(WorldState& world, SourceFile& file, const Value& args) {
  const std::shared_ptr<Configuration> configuration = configurationWith(world.library, file, args);
  if (world.store->hasRoomFor(configuration->nodeCount))
    return checkCopiedParts(world.library, *configuration, args);
  return fail("limit",
              fmt::format("with this scene the world would pass {} million nodes", kMaxNodes / 1'000'000),
              {file.path});
}

void placeScene(WorldState& world, SceneId id, SourceFile* file, const Value& args) {
  const std::shared_ptr<Configuration> configuration = configurationWith(world.library, *file, args);
  std::size_t slots = file->document->liveNodes();
  for (const SourceFile* base : configuration->bases)
    slots += base->document ? base->document->liveNodes() : 0;
  flushComponents(world);
  changeScenes(world, slots >= world.slots.liveCount(), [&] {
    SceneState& scene = world.store->scenes.emplace_back(
        SceneState{id, std::make_shared<PlacedFile>(PlacedFile{id, Origin::File, file})});
    scene.levels = {scene.placed};
    scene.placed->slotOf.reserve(file->document->idLimit() + file->document->idLimit() / 2);
    scene.placed->slotOf.resize(file->document->idLimit());
    scene.args = scene.openedArgs = args;

    scene.root = allocateSlot(world, world.slots.newContent(scene.placed), kFileDef);
    world.slots.worlds[scene.root] = {};
    world.store->loading = std::make_shared<LoadArena>();
    buildScene(world, scene);
    if (world.store->moves.stale) arrangeMoves(world);
    std::exchange(world.store->loading, nullptr)->close();
  });
  flushComponents(world);
}

Result<SceneId> addScene(WorldState& world, SourceFile* file, const Value& args = {}) {
  return checkRoomForScene(world, *file, args).map([&] {
    const SceneId id{++world.store->lastScene};
    placeScene(world, id, file, args);
    return id;
  });
}

}  // namespace

World::World(WorldOptions options) : state_(std::make_unique<WorldState>(std::move(options))) {}
World::~World() = default;

ComponentRegistry& World::components() { return state_->registry; }
const ComponentRegistry& World::components() const { return state_->registry; }

Result<SceneId> World::load(const std::string& path) {
  return state_->library.open(path).and_then([&](SourceFile* file) { return addScene(*state_, file); });
}

Result<SceneId> World::load(const std::string& path, std::string text) {
  return state_->library.openText(std::move(text), path).and_then([&](SourceFile* file) {
    return addScene(*state_, file);
  });
}

Result<SceneId> World::loadWith(const std::string& path, const Value& args) {
  if (args.isNull() || args == Value::Object{}) return load(path);
  Value given = args.isObject() ? args : Value();
  scopeValue(given, "", 1);
  return state_->library.open(path, given).and_then([&](SourceFile* file) {
    return acceptedArguments(*this, {}, *file, args, false).and_then([&](Value&& accepted) {
      scopeValue(accepted, "", 1);
      return addScene(*state_, file, accepted);
    });
  });
}

void World::unload(SceneId id) {
  WorldState& world = *state_;
  if (world.store->scene(id) == nullptr) return;
  id = world.store->scene(id)->id;
  announceRemoval(world, world.id({world.store->scene(id)->root}));
  if (world.store->scene(id) == nullptr) return;
  std::size_t slots = 0;
  for (const std::shared_ptr<PlacedFile>& level : world.store->scene(id)->levels) slots += level->liveSlots;
  changeScenes(world, 2 * slots >= world.slots.liveCount(), [&] {
    destroySlot(world, world.store->scene(id)->root, false);
    std::erase_if(world.store->scenes, [&](const SceneState& scene) { return scene.id == id; });
  });
  for (SceneState& scene : world.store->scenes) {
    scene.prefabDefinitions.clear();
    scene.recentDefinitions.clear();
  }
  world.store->abandoned.clear();
  forgetClosedCells(world);
  std::erase_if(world.store->slotsUsing, [](const auto& entry) { return entry.second.empty(); });
  std::vector<SourceFile*> kept =
      world.store->scenes.empty() ? std::vector<SourceFile*>{} : filesInUse(world);
  kept.insert(kept.end(), world.store->pinned.begin(), world.store->pinned.end());
  world.library.keepOnly(kept);
  flushComponents(world);
}

Result<> replaceScene(World& owner, SceneId id, SourceFile& file, const Value& args,
                      std::vector<SourceFile*> pinned) {
  WorldState& world = owner.state();
  if (Result<> room = checkRoomForScene(world, file, args); !room) return room;
  std::vector<SceneState>& scenes = world.store->scenes;
  const auto place = std::ranges::find(scenes, id, &SceneState::id) - scenes.begin();
  world.store->pinned = pinned;
  world.store->pinned.push_back(&file);
  owner.unload(id);
  world.store->pinned = std::move(pinned);
  Value scoped = args;
  scopeValue(scoped, "", 1);
  placeScene(world, id, &file, scoped);
  std::rotate(scenes.begin() + std::min(place, std::ssize(scenes) - 1), scenes.end() - 1, scenes.end());
  ++world.structureVersion;
  return {};
}

NodeId chosenCamera(const WorldState& world) { return world.store->chosenCamera; }

std::vector<SceneId> World::scenes() const {
  std::vector<SceneId> ids;
  ids.reserve(state_->store->scenes.size());
  for (const SceneState& scene : state_->store->scenes) ids.push_back(scene.id);
  return ids;
}

std::string World::path(SceneId id) const {
  const SceneState* scene = state_->store->scene(id);
  return scene != nullptr ? scene->placed->file->path : "";
}

const Environment& World::environment(SceneId id) const {
  static const Environment kDefault;
  state_->noteRead({}, Change::kSettings);
  const SceneState* scene = state_->store->scene(id);
  return scene != nullptr ? scene->settingsInForce().env : kDefault;
}

SceneId World::scene(NodeId node) const { return state_->slots.placed(state_->find(node).slot).scene; }

Origin World::origin(NodeId node) const {
  const NodeRef ref = state_->find(node);
  const PlacedFile& placed = state_->slots.placed(ref.slot);
  return (ref.isPart() || placed.level > 0) && placed.origin != Origin::Generated ? Origin::Part
                                                                                  : placed.origin;
}

Source World::source(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  if (!ref) return Source::None;
  const Fields& fields = *state_->stateOf(ref).fields;
  return fields.instance ? fields.instance->kind : fields.source;
}

Source World::rootSource(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  return ref ? state_->stateOf(ref).fields->source : Source::None;
}

bool World::visible(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  return ref && (state_->flagsOf(ref) & Flags::kUnseen) == 0;
}

bool World::active(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  return ref && (state_->flagsOf(ref) & Flags::kInactive) == 0;
}

bool World::locked(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  return ref && (state_->stateOf(ref).on & Fields::kLocked) != 0;
}

std::vector<std::string> World::tags(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  const RareFields* rare = ref ? state_->stateOf(ref).fields->rare.get() : nullptr;
  return rare != nullptr ? rare->tags : std::vector<std::string>{};
}

void World::update() {
  WorldState& world = *state_;
  flushComponents(world);
  freeRetiredComponents(world);
  world.updateTransforms();
  world.log.endFrame(world.slots.size());
}

void World::listMoves() const { state_->updateTransforms(); }

Changes World::changes(ChangeCursor& cursor) const { return state_->log.readEach(cursor); }

}  // namespace diorama
