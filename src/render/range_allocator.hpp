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

/// The best fit, in O(log n). Free ranges that touch are joined.
class RangeAllocator {
 public:
  Range take(std::uint32_t count);
  void give(Range range);

  /// One past the last element in use.
  std::uint32_t end() const { return end_; }
  std::uint32_t used() const { return used_; }
  /// Whether so much lies in holes that it pays to start again.
  bool sparse() const { return end_ > 4096 && used_ < end_ / 4; }

 private:
  void addHole(Range hole);
  void dropHole(Range hole);

  /// First → count, and (count, first).
  std::map<std::uint32_t, std::uint32_t> holes_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> bySize_;
  std::uint32_t end_ = 0;
  std::uint32_t used_ = 0;
};

}  // namespace diorama::render
