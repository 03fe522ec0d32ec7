/// Finds the readers that a list of changes affects. Unaffected readers add nothing to the cost.
#pragma once

#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "world/state.hpp"

namespace diorama {

class ReadIndex {
 public:
  using Reader = std::uint64_t;
  /// Called for an affected reader, possibly more than once, with the kinds of the change.
  using Affected = std::function<void(Reader, std::uint16_t kinds)>;

  /// Replaces what a reader has read; see ReadSet for the meaning. An empty list forgets the reader.
  void set(const WorldState& world, Reader reader, std::span<const Change> reads);
  /// Calls `affected` for each reader that the changes affect. It must change neither the index nor the
  /// world.
  void match(const WorldState& world, std::span<const ChangeRun> changes, const Affected& affected) const;

 private:
  /// One thing that a reader read. Slot 0 stands for any node or, with `wholeType`, for changes that name a
  /// type but no node.
  struct Read {
    SlotIndex slot = 0;
    PartId part = 0;
    std::uint16_t kinds = 0;
    std::uint16_t component = Change::kAnyComponent;
    bool wholeType = false;

    auto operator<=>(const Read&) const = default;
  };
  using Readers = std::map<Read, std::set<Reader>>;

  static std::vector<Read> expand(const WorldState& world, std::span<const Change> reads);
  void matchNode(const WorldState& world, const Change& change, const Affected& affected) const;
  void matchBroadly(std::span<const ChangeRun> changes, const Affected& affected) const;

  std::unordered_map<Reader, std::vector<Read>> readsOf_;
  std::unordered_map<SlotIndex, Readers> bySlot_;
  /// By slot: the kinds of change that may have a reader there. Most changes are ruled out by this alone.
  std::vector<std::uint8_t> kindsRead_;
};

}  // namespace diorama
