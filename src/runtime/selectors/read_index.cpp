#include "runtime/selectors/read_index.hpp"

#include <algorithm>

#include "world/components.hpp"

namespace diorama {
namespace {

constexpr std::uint16_t kComesOrGoes = Change::kAdded | Change::kRemoved;

/// Whether a change to the part `changed` speaks for the part `read` of the same slot.
bool speaksFor(const WorldState& world, SlotIndex slot, PartId changed, PartId read) {
  if (changed == 0 || changed == read) return true;
  if (read == 0) return false;
  const Instance* instance = world.instanceOf(slot);
  if (instance == nullptr) return true;
  const Template& source = instance->source();
  const PartIndex outer = world.partIndex(slot, changed);
  const PartIndex inner = world.partIndex(slot, read);
  return outer == kNoPart || inner == kNoPart || (outer < inner && inner < source.info[outer].end);
}

bool kindsMeet(std::uint16_t kinds, std::uint16_t component, const Change& change) {
  const unsigned shared = kinds & change.kinds;
  if (shared != Change::kComponents) return shared != 0;
  return component == change.component || component == Change::kAnyComponent ||
         change.component == Change::kAnyComponent;
}

}  // namespace

std::vector<ReadIndex::Read> ReadIndex::expand(const WorldState& world, std::span<const Change> reads) {
  std::vector<Read> all;
  const auto addType = [&](std::uint32_t type) {
    all.push_back({0, 0, Change::kComponents, static_cast<std::uint16_t>(type), true});
  };
  for (const Change& read : reads) {
    if (!read.node) {
      all.push_back({0, 0, read.kinds, read.component});
      continue;
    }
    const NodeId node = read.node;
    if (!world.find(node.instance())) {
      // Undo may bring the node back.
      all.push_back({0, 0, Change::kAdded});
      continue;
    }
    all.push_back(
        {node.slot, node.part, static_cast<std::uint16_t>(read.kinds | kComesOrGoes), read.component});
    if ((read.kinds & Change::kComponents) == 0) continue;
    for (const std::uint32_t type : componentTypesOf(world, node)) {
      if (read.component == Change::kAnyComponent || read.component == type) addType(type);
    }
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

void ReadIndex::set(const WorldState& world, Reader reader, std::span<const Change> reads) {
  std::vector<Read> next = expand(world, reads);
  std::vector<Read>& held = readsOf_[reader];
  if (next != held) {
    for (const Read& read : held) {
      Readers& here = bySlot_[read.slot];
      const auto found = here.find(read);
      found->second.erase(reader);
      if (found->second.empty()) here.erase(found);
      if (!here.empty()) continue;
      bySlot_.erase(read.slot);
      kindsRead_[read.slot] = 0;
    }
    for (const Read& read : next) {
      bySlot_[read.slot][read].insert(reader);
      if (kindsRead_.size() <= read.slot) kindsRead_.resize(read.slot + 1);
      kindsRead_[read.slot] |= static_cast<std::uint8_t>(read.kinds);
    }
    held = std::move(next);
  }
  if (held.empty()) readsOf_.erase(reader);
}

void ReadIndex::match(const WorldState& world, std::span<const ChangeRun> changes,
                      const Affected& affected) const {
  if (kindsRead_.empty()) return;
  const std::span<const std::uint8_t> kindsRead = kindsRead_;
  unsigned allKinds = 0;
  for (const ChangeRun& run : changes) {
    allKinds |= run.kinds;
    const SlotIndex first = run.node.slot;
    for (SlotIndex slot = first;
         slot != 0 && slot < std::min<std::size_t>(first + run.count, kindsRead.size()); ++slot) {
      if ((kindsRead[slot] & run.kinds) != 0) matchNode(world, run[slot - first], affected);
    }
  }
  if ((kindsRead[0] & allKinds) != 0) matchBroadly(changes, affected);
}

void ReadIndex::matchNode(const WorldState& world, const Change& change, const Affected& affected) const {
  for (const auto& [read, readers] : bySlot_.at(change.node.slot)) {
    if (!kindsMeet(read.kinds, read.component, change)) continue;
    if (!speaksFor(world, read.slot, change.node.part, read.part)) continue;
    for (const Reader reader : readers) affected(reader, change.kinds);
  }
}

void ReadIndex::matchBroadly(std::span<const ChangeRun> changes, const Affected& affected) const {
  for (const auto& [read, readers] : bySlot_.at(0)) {
    const auto meets = [&read = read](const Change& change) {
      return !(read.wholeType && change.node) && kindsMeet(read.kinds, read.component, change);
    };
    if (std::none_of(changes.begin(), changes.end(), meets)) continue;
    for (const Reader reader : readers) affected(reader, read.kinds);
  }
}

}  // namespace diorama
