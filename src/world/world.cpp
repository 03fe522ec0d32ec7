// Opening and closing scenes, frames, and the plain reads of a node.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/world.hpp>

#include "world/placer.hpp"
#include "world/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// Makes a change too large to list: every reader of the record is told to look at everything.
template <class Work>
void changeUnlisted(WorldState& world, Work work) {
  world.settle();
  world.muted = true;
  work();
  world.journalStart += world.journal.size() + 1;
  world.journal.clear();
  ++world.structureVersion;
  world.settle();
  world.muted = false;
}

Result<SceneId> addScene(WorldState& world, SourceFile* file) {
  if (world.nodeBudgetUsed + file->nodeCount > kMaxNodes + world.scenes.size()) {
    return fail("limit",
                fmt::format("with this scene the world would pass {} million nodes", kMaxNodes / 1'000'000),
                {file->path});
  }
  flushComponents(world);
  const SceneId id{++world.lastScene};
  changeUnlisted(world, [&] {
    SceneState& scene =
        world.scenes.emplace_back(SceneState{id, std::make_shared<Unit>(Unit{file, nullptr, {}})});
    Placer placer(world, scene);
    scene.root = allocateSlot(world, scene.unit, kFileDef, id, Origin::File);
    world.worlds[scene.root] = {};
    placer.build({scene.root}, 0);
  });
  flushComponents(world);
  return id;
}

/// The node's state, for a read of its fields; null when it is not alive.
const NodeState* readState(const WorldState& world, NodeId node) {
  const NodeRef ref = world.find(node);
  if (!ref) return nullptr;
  world.noteRead(node, Change::kRestyled);
  return &world.stateOf(ref);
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

void World::unload(SceneId id) {
  WorldState& world = *state_;
  if (world.scene(id) == nullptr) return;
  id = world.scene(id)->id;
  announceRemoval(world, world.id({world.scene(id)->root}));
  if (world.scene(id) == nullptr) return;
  changeUnlisted(world, [&] {
    destroySlot(world, world.scene(id)->root, false);
    std::erase_if(world.scenes, [&](const SceneState& scene) { return scene.id == id; });
  });
  for (SceneState& scene : world.scenes) scene.prefabUnits.clear();
  world.abandoned.clear();
  std::erase_if(world.slotsUsing, [](const auto& entry) { return entry.second.empty(); });
  world.library.keepOnly(world.scenes.empty() ? std::vector<SourceFile*>{} : filesInUse(world));
  flushComponents(world);
}

std::vector<SceneId> World::scenes() const {
  std::vector<SceneId> ids;
  ids.reserve(state_->scenes.size());
  for (const SceneState& scene : state_->scenes) ids.push_back(scene.id);
  return ids;
}

std::string World::path(SceneId id) const {
  const SceneState* scene = state_->scene(id);
  return scene != nullptr ? scene->unit->file->path : "";
}

const Environment& World::environment(SceneId id) const {
  static const Environment kDefault;
  state_->noteRead({}, Change::kSettings);
  const SceneState* scene = state_->scene(id);
  return scene != nullptr ? scene->unit->file->document->file().env : kDefault;
}

SceneId World::scene(NodeId node) const { return state_->slots[state_->find(node).slot].scene; }

Origin World::origin(NodeId node) const {
  const NodeRef ref = state_->find(node);
  const Origin origin = state_->slots[ref.slot].origin;
  return ref.isPart() && origin != Origin::Generated ? Origin::Part : origin;
}

Source World::source(NodeId node) const {
  const NodeState* state = readState(*state_, node);
  return state != nullptr ? state->fields->source : Source::None;
}

bool World::visible(NodeId node) const {
  return readState(*state_, node) != nullptr && (state_->flagsOf(state_->find(node)) & Flags::kUnseen) == 0;
}

bool World::active(NodeId node) const {
  return readState(*state_, node) != nullptr && (state_->flagsOf(state_->find(node)) & Flags::kInactive) == 0;
}

bool World::locked(NodeId node) const {
  const NodeState* state = readState(*state_, node);
  return state != nullptr && (state->on & Fields::kLocked) != 0;
}

std::vector<std::string> World::tags(NodeId node) const {
  const NodeState* state = readState(*state_, node);
  return state != nullptr && state->fields->rare ? state->fields->rare->tags : std::vector<std::string>{};
}

std::optional<Light> World::light(NodeId node) const {
  const NodeState* state = readState(*state_, node);
  return state != nullptr ? lightOf(*state, state_->modelNodeOf(state_->find(node))) : std::nullopt;
}

std::optional<Camera> World::camera(NodeId node) const {
  const NodeState* state = readState(*state_, node);
  if (state == nullptr) return std::nullopt;
  const ModelNode* model = state_->modelNodeOf(state_->find(node));
  if (state->fields->source != Source::Camera && (model == nullptr || !model->camera)) return std::nullopt;
  return state->fields->rare ? state->fields->rare->camera.value : Camera{};
}

const void* World::component(NodeId node, const ComponentType* type) const {
  if (type == nullptr || !node) return nullptr;
  state_->noteRead(node, Change::kComponents, type->id);
  const ComponentEntry* entry = findComponent(*state_, node, type->id);
  if (entry == nullptr) return nullptr;
  if (state_->components.pools[type->id].holdsNodes) state_->noteRead({}, Change::kRemoved);
  return entry->data;
}

std::size_t World::countComponents(const ComponentType* type) const {
  if (type == nullptr) return 0;
  state_->noteRead({}, Change::kComponents, type->id);
  const std::vector<ComponentPool>& pools = state_->components.pools;
  return type->id < pools.size() ? pools[type->id].entries.size() : 0;
}

void World::eachComponent(const ComponentType* type,
                          const std::function<void(NodeId, const void*)>& visit) const {
  if (countComponents(type) == 0) return;
  const std::uint32_t id = type->id;
  std::vector<ComponentPool>& pools = state_->components.pools;
  if (pools[id].holdsNodes) state_->noteRead({}, Change::kRemoved);
  // The visitor may spawn and remove, so this goes over a list of its own.
  std::vector<std::pair<NodeId, const void*>> components;
  components.reserve(pools[id].entries.size());
  for (ComponentEntry& entry : pools[id].entries) {
    scrubComponent(*state_, pools[id], entry);
    components.emplace_back(entry.node, entry.data);
  }
  const std::uint64_t version = state_->structureVersion;
  for (const auto& [node, data] : components) {
    if (version == state_->structureVersion || findComponent(*state_, node, id) != nullptr) visit(node, data);
  }
}

void World::update() {
  WorldState& world = *state_;
  flushComponents(world);
  freeRetiredComponents(world);
  world.settle();
  world.outgrownJournals.clear();
  // The record keeps at least the last frame, and as many entries as reading everything would cost.
  const std::size_t fresh =
      world.journalStart + world.journal.size() - std::max(world.updatedAt, world.journalStart);
  const std::size_t keep = std::max({std::size_t{4096}, 2 * world.slots.size(), fresh});
  if (world.journal.size() > 3 * keep) {
    const std::size_t drop = world.journal.size() - keep;
    world.journal.erase(world.journal.begin(), world.journal.begin() + static_cast<std::ptrdiff_t>(drop));
    world.journalStart += drop;
  }
  world.updatedAt = world.journalStart + world.journal.size();
}

Changes World::changes(ChangeCursor& cursor) const { return state_->changes(cursor); }

}  // namespace diorama
