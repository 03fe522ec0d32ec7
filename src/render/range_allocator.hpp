/// Hands out ranges of an array that has no fixed length.
#pragma once

#include <cstdint>
#include <map>
#include <set>

namespace diorama::render {

struct Range {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  std::uint32_t end() const { return first + count; }
  bool operator==(const Range&) const = default;
};

/// A best-fit allocator that takes O(log n) a call, and joins adjacent free ranges.
class RangeAllocator {
 public:
  Range take(std::uint32_t count);
  void give(Range range);

  /// One past the last element in use.
  std::uint32_t end() const { return end_; }
  std::uint32_t used() const { return used_; }
  /// Whether so much space lies in holes that it is worth allocating everything again.
  bool sparse() const { return end_ > 4096 && used_ < end_ / 4; }

 private:
  void addHole(Range hole);
  void dropHole(Range hole);

  /// The free ranges: as a map from first to count, and as (count, first) pairs.
  std::map<std::uint32_t, std::uint32_t> holes_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> bySize_;
  std::uint32_t end_ = 0;
  std::uint32_t used_ = 0;
};

}  // namespace diorama::render
