/// A compact hash index from a hash to a small positive number, such as an index into the owner's array.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/platform/pages.hpp"

namespace diorama {

/// Open addressing with four bytes a slot, which hold a number from 1 up and as many hash bits as fit above
/// it. The owner stores the keys, and must build a larger index before this one is full.
class HashIndex {
 public:
  HashIndex() = default;
  /// Makes an index with `slots` slots that can store numbers up to at least `largest`.
  HashIndex(std::size_t slots, std::uint32_t largest) : numberBits_(std::bit_width(largest)) {
    slots_.reserve(slots);
    prefault(slots_.data(), slots * sizeof(slots_[0]));
    slots_.resize(slots);
  }

  /// Whether the index can hold `count` numbers, including `number`, without becoming slow.
  bool hasRoom(std::size_t count, std::uint32_t number) const {
    return count * 5 <= slots_.size() * 4 && numberIn(number) == number;
  }
  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }

  /// The number with this hash that `matches(number)` accepts, or 0.
  template <class Matches>
  std::uint32_t find(std::uint32_t hash, const Matches& matches) const {
    return numberIn(slots_[probe(hash, matches)]);
  }
  /// Like `find`, but adds and returns `number` if there is no match.
  template <class Matches>
  std::uint32_t findOrAdd(std::uint32_t hash, std::uint32_t number, const Matches& matches) {
    std::uint32_t& slot = slots_[probe(hash, matches)];
    if (slot == 0) slot = hash << numberBits_ | number;
    return numberIn(slot);
  }
  void add(std::uint32_t hash, std::uint32_t number) {
    findOrAdd(hash, number, [](std::uint32_t) { return false; });
  }

  /// Removes a number. `hashOf(n)` must return the hash of any number in the index.
  template <class HashOf>
  void erase(std::uint32_t number, const HashOf& hashOf) {
    std::size_t free = probe(hashOf(number), [&](std::uint32_t other) { return other == number; });
    // Shift later slots of the run back, unless that would put them before their ideal slot.
    for (std::size_t at = after(free); slots_[at] != 0; at = after(at)) {
      if (distance(home(hashOf(numberIn(slots_[at]))), at) >= distance(free, at))
        slots_[std::exchange(free, at)] = slots_[at];
    }
    slots_[free] = 0;
  }

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (const std::uint32_t slot : slots_) {
      if (slot != 0) visit(numberIn(slot));
    }
  }

 private:
  std::size_t home(std::uint32_t hash) const { return std::uint64_t{hash} * slots_.size() >> 32U; }
  std::size_t after(std::size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  std::size_t distance(std::size_t from, std::size_t to) const {
    return to - from + (to < from ? slots_.size() : 0);
  }
  std::uint32_t numberIn(std::uint32_t slot) const { return slot & ((1U << numberBits_) - 1); }

  /// The slot that matches, or the free one that ends the search.
  template <class Matches>
  std::size_t probe(std::uint32_t hash, const Matches& matches) const {
    std::size_t at = home(hash);
    for (; slots_[at] != 0; at = after(at)) {
      const std::uint32_t number = numberIn(slots_[at]);
      if (slots_[at] - number == hash << numberBits_ && matches(number)) break;
    }
    return at;
  }

  std::vector<std::uint32_t> slots_;
  unsigned numberBits_ = 0;
};

}  // namespace diorama
