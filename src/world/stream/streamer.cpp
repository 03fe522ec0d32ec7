#include "world/stream/streamer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "compose/address/address.hpp"
#include "compose/check/reporter.hpp"
#include "core/paths.hpp"
#include "core/platform/pages.hpp"
#include "core/raised_flag.hpp"
#include "world/arguments.hpp"
#include "world/spatial/trees.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/stream/held_references.hpp"
#include "world/stream/parking.hpp"
#include "world/stream/transitions.hpp"

namespace diorama {
namespace {

/// More would only make the nearest wait for the others.
constexpr std::size_t kMostLoadsAtOnce = 4;
/// Those who read the change log, such as a renderer, pay for each part later in the frame.
constexpr std::size_t kMostPartsInUpdate = 4096;

bool hasPassed(Deadline deadline) { return deadline != kNoDeadline && Deadline::clock::now() >= deadline; }

Error worldIsFull() {
  return fail(
             "limit",
             fmt::format("with this cell the world would pass {} million nodes; give cells shorter distances",
                         kMaxNodes / 1'000'000))
      .value();
}

Error pathNotComputed() { return fail("bad-value", "the path of this cell could not be computed").value(); }

}  // namespace

Streamer& Streamer::of(World& owner) {
  std::shared_ptr<Streamer>& streamer = owner.state().store->streamer;
  if (!streamer) streamer = std::make_shared<Streamer>(owner);
  return *streamer;
}

Streamer::~Streamer() {
  // All are told first, so that none goes on while another is waited for.
  for (const auto& [cell, load] : loads_) load->cancel();
  for (const std::shared_ptr<PreloadState>& preload : preloads_) preload->load->cancel();
  for (const std::shared_ptr<PreloadState>& preload : preloads_) {
    preload->load.reset();
    preload->done = true;
  }
}

const CellTable& Streamer::table() {
  const std::vector<NodeId> losers = table_.sync();
  if (losers.empty()) return table_;
  // An edit has removed a cell, or has made it an ordinary instance, whose parts are there now.
  std::erase_if(world_.store->cells.loaded, [&](NodeId cell) { return table_.find(cell) == nullptr; });
  for (const NodeId slot : losers) restoreChanges(owner_, slot);
  restoreReferences(world_);
  return table_;
}

CellState Streamer::stateOf(NodeId cell) const {
  if (world_.store->cells.loaded.contains(cell)) return CellState::Loaded;
  if (faults_.contains(cell)) return CellState::Failed;
  return loads_.contains(cell) ? CellState::Loading : CellState::Unloaded;
}

std::string Streamer::writtenPathOf(NodeRef cell) const {
  const std::string& path = world_.stateOf(cell).fields->instance->path;
  const SourceFile* const writer =
      cell.isPart() ? definitionSiteOf(world_.slots.instance(cell.slot)->source(), cell.part).file
                    : world_.slots.placed(cell.slot).file;
  return path.empty() ? "" : pathBeside(writer->document->path(), path);
}

std::shared_ptr<Configuration> Streamer::configurationOf(NodeId id) {
  const NodeRef cell = world_.find(id);
  if (!cell.isPart()) return slotConfigurationWith(id, true);
  // Its arguments are known only when the instance around it is composed.
  const DefinitionSite defined = definitionSiteOf(world_.slots.instance(cell.slot)->source(), cell.part);
  Configuration& user = world_.library.standard(*defined.file);
  return instancingOf(world_.library, siteOf(user, defined.def, Cells::OnDemand)).configuration;
}

std::shared_ptr<Configuration> Streamer::slotConfigurationWith(NodeId id, bool loaded) {
  const NodeRef cell = world_.find(id);
  if (!cell) return nullptr;
  const NodeSite own = siteOfSlot(world_, cell.slot);
  std::vector<RoutedOverride> routed = overridesInForce(world_, cell.slot, own);
  std::string address =
      cell.isPart() ? partAddress(world_.slots.instance(cell.slot)->source(), cell.part) : "";
  std::erase_if(routed, [&](const RoutedOverride& each) { return each.loads && each.address == address; });
  if (loaded) routed.push_back(cellLoad(std::move(address)));
  return instancingOf(world_.library, {own.in, own.arguments, own.def, routed, own.up}).configuration;
}

std::function<void(const Template&)> Streamer::treeBuilder() const {
  if (!world_.store->spatial) return nullptr;
  return [](const Template& made) { PartTree::of(made); };
}

/// Such a cell would hold another of its kind at each level, until the limit on nesting.
std::optional<Error> Streamer::cycleThrough(NodeRef cell) const {
  const SourceFile* const file = world_.library.find(writtenPathOf(cell));
  if (file == nullptr) return std::nullopt;
  bool isAbove = world_.slots.placed(cell.slot).file == file;
  for (PartIndex part = cell.part; part >= 0 && !isAbove;) {
    const Template& source = world_.slots.instance(cell.slot)->source();
    isAbove = definitionSiteOf(source, part).file == file;
    part = source.info[part].owner;
  }
  if (!isAbove) return std::nullopt;
  return fail("prefab-cycle",
              fmt::format("a prefab cannot contain itself, and this cell is inside {}; stream another file",
                          fileNameOf(file->path)))
      .value();
}

void Streamer::start(NodeId id) {
  const NodeRef cell = world_.find(id);
  const std::string path = writtenPathOf(cell);
  if (path.empty()) return (void)finish(id);
  loads_[id] = std::make_unique<BackgroundLoad>(
      world_.library, path, world_.stateOf(cell).fields->instance->kind == Source::Model,
      [this, id] { return configurationOf(id); }, cell.isPart() ? nullptr : treeBuilder());
  ++stateChanges_;
}

bool Streamer::prepareSlotOf(NodeId cell, Deadline deadline) {
  if (cell.part == 0 || deadline == kNoDeadline) return true;
  Recomposition& turn = recompositions_[cell.instance()];
  if (!turn.work) {
    const auto next = [this, cell] {
      return slotConfigurationWith(cell, stateOf(cell) != CellState::Loaded);
    };
    turn = {cell, std::make_unique<BackgroundLoad>(world_.library, next, treeBuilder())};
  }
  return turn.cell == cell && turn.work->advance(deadline);
}

void Streamer::endRecompositions(const std::function<bool(NodeId)>& ends) {
  for (auto next = recompositions_.begin(); next != recompositions_.end();) {
    const auto each = next++;
    if (ends(each->second.cell)) cancel(std::move(recompositions_.extract(each).mapped().work));
  }
}

bool Streamer::finish(NodeId cell) {
  const auto load = loads_.extract(cell);
  ++stateChanges_;
  Fault fault{world_.stateOf(world_.find(cell)).fields->instance, configurationOf(cell),
              cycleThrough(world_.find(cell))};
  const bool isBroken = fault.configuration && fault.configuration->file->failure;
  const bool isRead = fault.configuration && !isBroken;
  if (isRead && !fault.cause) {
    if (Result<> fits = world_.library.checkLimits(*fault.configuration, true); !fits)
      fault.cause = std::move(fits.error());
  }
  // The file of a part may have been swapped, so only the attempt tells.
  const Transform before = owner_.transform(cell);
  if (!fault.cause && (isRead || cell.part != 0) && takeCellIn(owner_, cell)) {
    table_.noteLoaded(cell, before);
    count(cell);
    return true;
  }
  if (!fault.cause && !isBroken) fault.cause = isRead ? worldIsFull() : pathNotComputed();
  faults_[cell] = std::move(fault);
  ++world_.structureVersion;
  return false;
}

std::vector<SlotIndex> Streamer::slotsStreamedSince(std::uint64_t& cursor) const {
  std::vector<SlotIndex> slots;
  for (const auto& [number, cell] : streamedIn_) {
    if (number > cursor && world_.find(cell)) slots.push_back(cell.slot);
  }
  cursor = stateChanges_;
  return slots;
}

Diagnostics Streamer::problemsOf(NodeId cell, const Fault& fault) const {
  const std::optional<Error>& cause = fault.cause ? fault.cause : fault.configuration->file->failure;
  Diagnostics problems = cause ? cause->diagnostics : Diagnostics{};
  for (Diagnostic& problem : problems) placeAtUse(problem, [&] { return owner_.location(cell); });
  return problems;
}

void Streamer::appendProblems(Diagnostics& out) const {
  for (const auto& [cell, fault] : faults_) {
    if (world_.find(cell)) std::ranges::copy(problemsOf(cell, fault), std::back_inserter(out));
  }
}

void Streamer::retryChangedFaults(const Wishes& wishes) {
  stateChanges_ += std::erase_if(faults_, [&](const auto& entry) {
    const auto& [cell, fault] = entry;
    if (table_.find(cell) == nullptr) return true;
    if (world_.stateOf(world_.find(cell)).fields->instance->path != fault.instance->path) return true;
    // The file of a cell that is too large is shed, which says nothing of its having changed.
    return fault.cause ? !wishes.kept.contains(cell) : !fault.configuration->measured;
  });
}

void Streamer::forgetDeadCells() {
  const auto isDead = [&](const auto& entry) { return !world_.find(entry.first); };
  for (const auto& entry : loads_) {
    if (isDead(entry)) entry.second->cancel();
  }
  std::erase_if(loads_, isDead);
  std::erase_if(faults_, isDead);
  endRecompositions([&](NodeId cell) { return !world_.find(cell); });
  ending_.clear();
}

void Streamer::cancel(std::unique_ptr<BackgroundLoad> load) {
  load->cancel();
  ending_.push_back(std::move(load));
}

Result<> Streamer::load(NodeId cell) {
  if (stateOf(cell) == CellState::Unloaded) start(cell);
  if (const auto found = loads_.find(cell); found != loads_.end()) {
    found->second->advance(kNoDeadline);
    finish(cell);
  }
  const auto fault = faults_.find(cell);
  if (fault == faults_.end()) return {};
  return fail(Error{problemsOf(cell, fault->second)});
}

void Streamer::count(NodeId cell) {
  const Instance* instance = world_.find(cell) ? world_.slots.instance(cell.slot) : nullptr;
  ++cellsMoved_;
  partsMoved_ += instance != nullptr ? instance->source().parts.size() : 0;
}

bool Streamer::hasRoom(Deadline deadline) const {
  return deadline == kNoDeadline || cellsMoved_ == 0 ||
         (partsMoved_ < kMostPartsInUpdate && !hasPassed(deadline));
}

bool Streamer::loadWanted(const Wishes& wishes, Deadline deadline) {
  for (auto load = loads_.begin(); load != loads_.end();) {
    const auto each = load++;
    if (wishes.kept.contains(each->first)) continue;
    cancel(std::move(loads_.extract(each).mapped()));
    ++stateChanges_;
  }
  std::vector<NodeId> due;
  std::ranges::copy_if(wishes.wanted, std::back_inserter(due), [&](NodeId cell) {
    return stateOf(cell) == CellState::Unloaded || stateOf(cell) == CellState::Loading;
  });
  // One that has slipped into the margin is finished too, after the others.
  for (const auto& entry : loads_) {
    if (std::ranges::count(due, entry.first) == 0) due.push_back(entry.first);
  }
  for (std::size_t next = 0; next < due.size(); ++next) {
    for (std::size_t ahead = next; ahead < due.size() && loads_.size() < kMostLoadsAtOnce; ++ahead) {
      if (table().find(due[ahead]) == nullptr || stateOf(due[ahead]) != CellState::Unloaded) continue;
      start(due[ahead]);
      if (const auto load = loads_.find(due[ahead]); load != loads_.end()) load->second->advance(Deadline{});
    }
    const NodeId cell = due[next];
    const auto load = loads_.find(cell);
    if (load == loads_.end() || table().find(cell) == nullptr) continue;
    const bool isReady =
        load->second->advance(deadline) && hasRoom(deadline) && prepareSlotOf(cell, deadline);
    if (isReady && finish(cell) && deadline != kNoDeadline) streamedIn_.emplace_back(stateChanges_, cell);
    if (hasPassed(deadline)) break;
  }
  return !due.empty();
}

bool Streamer::unloadOthers(const Wishes& wishes, Deadline deadline) {
  const std::set<NodeId>& loaded = world_.store->cells.loaded;
  std::vector<NodeId> unwanted;
  std::ranges::copy_if(loaded, std::back_inserter(unwanted),
                       [&](NodeId cell) { return !wishes.kept.contains(cell); });
  bool found = false;
  for (const NodeId id : unwanted) {
    const NodeRef cell = world_.find(id);
    const auto isInside = [&](NodeId other) {
      return world_.find(other) && goesWith(world_, world_.find(other), cell);
    };
    if (!cell || std::ranges::any_of(loaded, isInside) || isEntangled(world_, cell)) {
      endRecompositions([&](NodeId each) { return each == id; });
      continue;
    }
    found = true;
    if (!hasRoom(deadline)) break;
    if (!prepareSlotOf(id, deadline)) continue;
    count(id);
    ++stateChanges_;
    putCellAway(owner_, id);
  }
  return found;
}

std::shared_ptr<PreloadState> Streamer::preload(const std::string& path) {
  auto load = std::make_unique<BackgroundLoad>(world_.library, path, false);
  load->advance(Deadline{});
  busy_ = true;
  return preloads_.emplace_back(std::make_shared<PreloadState>(PreloadState{std::move(load)}));
}

bool Streamer::advancePreloads(Deadline deadline) {
  bool hasWork = false;
  std::erase_if(preloads_, [&](const std::shared_ptr<PreloadState>& preload) {
    if (preload->cancelled) {
      cancel(std::move(preload->load));
      return true;
    }
    preload->done = preload->done || preload->load->advance(deadline);
    preload->progress = preload->done ? 1 : std::max(preload->progress, preload->load->progress());
    hasWork = hasWork || !preload->done;
    return false;
  });
  return hasWork;
}

bool Streamer::freeMemory(Deadline deadline) {
  const bool waits = deadline == kNoDeadline;
  std::erase_if(ending_,
                [&](const std::unique_ptr<BackgroundLoad>& load) { return waits || load->isIdle(); });
  if (freeing_.valid() && !waits && !freeing_.ready()) return true;
  if (freeing_.valid()) freeing_.get();
  Library::Leavings leavings = world_.library.shedUnused();
  if (leavings.empty()) return !ending_.empty();
  freeing_ = Task<void>([leavings = std::move(leavings), &assets = world_.library.assets()]() mutable {
    leavings.clear();
    assets.collect();
    returnFreePages();
  });
  return true;
}

bool Streamer::update(Deadline deadline) {
  // A hook of a cell that is coming or going may ask for one.
  if (updating_) return false;
  const RaisedFlag updating(updating_);
  cellsMoved_ = partsMoved_ = 0;
  table();
  std::erase_if(pins, [&](NodeId cell) { return table_.find(cell) == nullptr; });
  const Wishes now = wishes();
  retryChangedFaults(now);
  const std::set<NodeId>& loaded = world_.store->cells.loaded;
  std::erase_if(streamedIn_, [&](const auto& entry) { return !loaded.contains(entry.second); });
  endRecompositions([&](NodeId cell) {
    return !world_.find(cell) || (loaded.contains(cell) ? now.kept.contains(cell) : !loads_.contains(cell));
  });
  // A viewer that outruns the loads must not fill the memory, so cells go before others come.
  const bool unloads = unloadOthers(now, deadline);
  const bool loads = loadWanted(now, deadline);
  const bool preloads = advancePreloads(deadline);
  busy_ = freeMemory(deadline) || unloads || loads || preloads || !recompositions_.empty();
  return busy_;
}

}  // namespace diorama
