// The public calls.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <diorama/stream.hpp>
#include <glm/vector_relational.hpp>
#include <stdexcept>

#include "core/text.hpp"
#include "document/format/links.hpp"
#include "world/spatial/trees.hpp"
#include "world/store/cell_slots.hpp"
#include "world/stream/bookmarks.hpp"
#include "world/stream/held_references.hpp"
#include "world/stream/streamer.hpp"
#include "world/stream/transitions.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

Result<> checkIsCell(World& world, NodeId node) {
  if (Streamer::of(world).table().find(node) != nullptr) return {};
  return fail("bad-value",
              (world.alive(node) ? quote(world.address(node)) : "a removed node") +
                  R"( is no cell; give it a "prefab" or a "model", and "stream")",
              world.location(node));
}

Cell describeCell(World& world, const Streamer& streamer, const CellRecord& record) {
  const StreamFields& stream = world.state().stateOf(world.state().find(record.node)).fields->rare->stream;
  return {.node = record.node,
          .state = streamer.stateOf(record.node),
          .distance = record.distance != kInfinity ? std::optional(record.distance) : std::nullopt,
          .bounds = (stream.set & StreamFields::kBounds) != 0 ? stream.bounds : Bounds{},
          .min = record.min,
          .max = record.max,
          .pinned = streamer.pins.contains(record.node)};
}

/// Around the sizes that a node's Collider gives, which may reach past its meshes. Empty if it gives none.
Bounds colliderBounds(const World& world, NodeId node) {
  const Value collider = world.get(node, "components.Collider");
  const float radius = collider["radius"].asFloat();
  const Vec3 half = glm::max(collider["size"].asVec3().value_or(Vec3(0)) / 2.F,
                             Vec3(radius, std::max(radius, collider["height"].asFloat() / 2), radius));
  const Vec3 offset = collider["offset"].asVec3().value_or(Vec3(0));
  return half == Vec3(0) ? Bounds{} : Bounds{offset - half, offset + half};
}

/// In the cell's present space.
Bounds boundsOfParts(World& owner, const CellTable& table, NodeId id) {
  const WorldState& world = owner.state();
  const NodeRef cell = world.find(id);
  const DVec3 origin = owner.exactWorldPosition(id);
  const Affine toCell = inverse(owner.worldMatrixFrom(origin, id)).value_or(Affine{});
  Bounds bounds;
  owner.forEach(
      [&](NodeId each) {
        const NodeRef node = world.find(each);
        if ((each != id && !goesWith(world, node, cell)) ||
            world.slots.placed(node.slot).origin == Origin::Generated)
          return;
        const Affine matrix = toCell * owner.worldMatrixFrom(origin, each);
        const NodeView state = world.stateOf(node);
        if (state.look) bounds.add(matrix * state.look->bounds());
        const Value* const collider =
            state.fields->rare ? state.fields->rare->components.find("Collider") : nullptr;
        if (const Bounds box = collider != nullptr ? colliderBounds(owner, each) : Bounds{}; !box.empty())
          bounds.add(matrix * box);
        // A light shows as far as it reaches, and its range is in metres whatever its scale.
        if (const std::optional<Light> light = owner.light(each);
            light && light->kind != LightKind::Sun && light->range != kInfinity) {
          const Vec3 at = owner.worldMatrixFrom(origin, each).position();
          bounds.add(toCell * Bounds{at - Vec3(light->range), at + Vec3(light->range)});
        }
        // How far these reach is not known here, so the bounds that were written for them stay.
        if (state.fields->source == Source::Make ||
            (collider != nullptr && collider->find("model") != nullptr))
          bounds.add(table.fromUnloadedSpace(id) * world.stateOf(cell).fields->rare->stream.bounds);
        if (each == id) return;
        if (isCell(world, node))
          bounds.add((matrix * table.fromUnloadedSpace(each)) * state.fields->rare->stream.bounds);
        // A group may have its origin far from all that it holds.
        if (!state.look && !owner.hasChildren(each)) bounds.add(matrix.position());
      },
      id);
  return bounds;
}

}  // namespace

Preload& Preload::operator=(Preload&& other) noexcept {
  if (this != &other) cancel();
  state_.swap(other.state_);
  return *this;
}

float Preload::progress() const { return state_ ? state_->progress : 1; }
bool Preload::done() const { return !state_ || state_->done; }

void Preload::cancel() {
  if (!state_) return;
  state_->cancelled = true;
  if (state_->load) state_->load->cancel();
  state_.reset();
}

Streaming World::streaming() { return Streaming(*this); }

const StreamOptions& Streaming::options() const { return Streamer::of(*world_).options; }

void Streaming::setOptions(const StreamOptions& options) {
  if (!std::isfinite(options.budget) || options.budget < 0 || !std::isfinite(options.margin) ||
      options.margin < 0)
    throw std::invalid_argument("the budget and the margin of streaming must be finite and not negative");
  Streamer::of(*world_).options = options;
}

void Streaming::setViewer(std::string_view name, DVec3 position) {
  if (!std::isfinite(position.x + position.y + position.z))
    throw std::invalid_argument("a viewer needs a finite position");
  Streamer::of(*world_).viewers.insert_or_assign(std::string(name), position);
}

void Streaming::setViewer(std::string_view name, NodeId node) {
  Streamer::of(*world_).viewers.insert_or_assign(std::string(name), node);
}

void Streaming::removeViewer(std::string_view name) {
  Streamer::of(*world_).viewers.erase(std::string(name));
}

Result<> Streaming::pin(NodeId cell, bool pinned) {
  if (!world_->state().library.streams()) return {};
  return checkIsCell(*world_, cell).map([&] {
    std::set<NodeId>& pins = Streamer::of(*world_).pins;
    pinned ? void(pins.insert(cell)) : void(pins.erase(cell));
  });
}

Result<> Streaming::load(NodeId cell) {
  if (!world_->state().library.streams()) return {};
  return checkIsCell(*world_, cell).and_then([&] { return Streamer::of(*world_).load(cell); });
}

Result<NodeId> Streaming::reach(std::string_view address, SceneId scene) {
  WorldState& world = world_->state();
  // Each cell that comes may show another further on.
  while (world.store->scene(scene) != nullptr && !world_->find(address, scene)) {
    const std::vector<NodeId> cells = cellsAlong(world, *world.store->scene(scene), address);
    const auto next =
        std::ranges::find_if(cells, [&](NodeId cell) { return !world.store->cells.loaded.contains(cell); });
    if (next == cells.end() || !world.find(*next)) break;
    if (Result<> loaded = load(*next); !loaded) return fail(loaded.error());
  }
  return world_->require(address, scene);
}

Result<Bounds> Streaming::measure(NodeId cell) {
  return checkIsCell(*world_, cell).and_then([&] { return load(cell); }).map([&] {
    const CellTable& table = Streamer::of(*world_).table();
    const Bounds bounds = boundsOfParts(*world_, table, cell);
    const Affine correction = table.fromUnloadedSpace(cell);
    return bounds.empty() || correction == Affine{} ? bounds
                                                    : inverse(correction).value_or(Affine{}) * bounds;
  });
}

void Streaming::update() {
  Streamer& streamer = Streamer::of(*world_);
  if (streamer.options.waits) return settle();
  const std::chrono::duration<double> budget(std::min(streamer.options.budget, 3600.));
  streamer.update(Deadline::clock::now() + std::chrono::duration_cast<Deadline::duration>(budget));
}

void Streaming::settle() {
  Streamer& streamer = Streamer::of(*world_);
  // Hooks that move a viewer whenever a cell comes could keep it busy for ever.
  constexpr int kMostRounds = 1000;
  for (int round = 0; round < kMostRounds; ++round) {
    if (!streamer.update(kNoDeadline)) return;
  }
}

bool Streaming::busy() const { return Streamer::of(*world_).busy(); }

std::optional<Cell> Streaming::cell(NodeId node) const {
  world_->state().noteRead(node, Change::kRestyled | Change::kHierarchy | Change::kMoved);
  if (!mayHaveCells(world_->state())) return std::nullopt;
  Streamer& streamer = Streamer::of(*world_);
  const CellRecord* record = streamer.table().find(node);
  return record != nullptr ? std::optional(describeCell(*world_, streamer, *record)) : std::nullopt;
}

std::vector<Cell> Streaming::cells() const {
  Streamer& streamer = Streamer::of(*world_);
  std::vector<Cell> cells;
  for (const CellRecord& record : streamer.table().records())
    cells.push_back(describeCell(*world_, streamer, record));
  return cells;
}

bool Streaming::awaits(DVec3 min, DVec3 max) const {
  Streamer& streamer = Streamer::of(*world_);
  const CellTable& table = streamer.table();
  return !table.records().empty() && table.anyTouching(min, max, [&](const CellRecord& record) {
    const CellState state = streamer.stateOf(record.node);
    return record.distance != kInfinity && (state == CellState::Unloaded || state == CellState::Loading);
  });
}

bool Streaming::refersAway(NodeId id, std::string_view component, std::string_view field) const {
  WorldState& world = world_->state();
  const NodeRef node = world.find(id);
  if (!node || !mayHaveCells(world)) return false;
  for (const HeldReference& held : world.store->cells.held) {
    if (held.type != component || held.field != field || follow(world, held.holder) != node) continue;
    return !isOverwritten(world, held) && std::ranges::any_of(held.targets, [&](const Bookmark& target) {
      return static_cast<bool>(cellHolding(world, target));
    });
  }
  const std::shared_ptr<const RareFields> rare = world.stateOf(node).fields->rare;
  if (!rare) return false;
  bool isAway = false;
  walkForms(rare->components[component][field], nullptr, [&](const Value& form) {
    isAway = isAway || (form.find("$ref") != nullptr && refersIntoUnloadedCell(world, node, form));
  });
  return isAway;
}

std::uint64_t Streaming::version() const {
  return mayHaveCells(world_->state()) ? Streamer::of(*world_).version() : 0;
}

Preload Streaming::preload(const std::string& path) {
  Preload handle;
  handle.state_ = Streamer::of(*world_).preload(path);
  return handle;
}

std::vector<SlotIndex> WorldState::slotsStreamedSince(std::uint64_t& cursor) const {
  return store->streamer ? store->streamer->slotsStreamedSince(cursor) : std::vector<SlotIndex>{};
}

}  // namespace diorama
