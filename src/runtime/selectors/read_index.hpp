/// Finds the readers that changes affect, at a cost that does not grow with the readers that they miss.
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
  /// Hears of a reader, perhaps more than once, with the kinds of the change.
  using Affected = std::function<void(Reader, std::uint16_t kinds)>;

  /// Replaces what a reader has read; see ReadSet for the meaning. An empty list forgets the reader.
  void set(const WorldState& world, Reader reader, std::span<const Change> reads);
  /// `affected` must change neither the index nor the world.
  void match(const WorldState& world, std::span<const ChangeRun> changes, const Affected& affected) const;

 private:
  /// With slot 0 it stands for any node, or, if `wholeType`, for the changes that name a type and no node.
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
  /// By slot: the kinds of change that may have a reader there, which settles most changes at a glance.
  std::vector<std::uint8_t> kindsRead_;
};

}  // namespace diorama
