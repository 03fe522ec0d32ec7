#include "render/range_allocator.hpp"

#include <iterator>

namespace diorama::render {

Range RangeAllocator::take(std::uint32_t count) {
  if (count == 0) return {};
  used_ += count;
  const auto best = bySize_.lower_bound({count, 0});
  if (best == bySize_.end()) {
    end_ += count;
    return {end_ - count, count};
  }
  const Range hole{best->second, best->first};
  dropHole(hole);
  if (hole.count > count) addHole({hole.first + count, hole.count - count});
  return {hole.first, count};
}

void RangeAllocator::give(Range range) {
  if (range.count == 0) return;
  used_ -= range.count;
  if (const auto after = holes_.find(range.end()); after != holes_.end()) {
    range.count += after->second;
    dropHole({after->first, after->second});
  }
  if (const auto next = holes_.lower_bound(range.first); next != holes_.begin()) {
    const Range before{std::prev(next)->first, std::prev(next)->second};
    if (before.end() == range.first) {
      range = {before.first, before.count + range.count};
      dropHole(before);
    }
  }
  if (range.end() == end_) {
    end_ = range.first;
  } else {
    addHole(range);
  }
}

void RangeAllocator::addHole(Range hole) {
  holes_.emplace(hole.first, hole.count);
  bySize_.emplace(hole.count, hole.first);
}

void RangeAllocator::dropHole(Range hole) {
  holes_.erase(hole.first);
  bySize_.erase({hole.count, hole.first});
}

}  // namespace diorama::render
