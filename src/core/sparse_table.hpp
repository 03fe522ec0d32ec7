/// A table by id whose memory follows the number of ids in use, however high they are.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace diorama {

/// The low ids are one array, and the others are in pages. An id that has no value reads as `kNone`.
template <class T, T kNone>
class SparseTable {
 public:
  /// Makes room in the array for `count` ids, of which the highest is below `limit`, if they are dense
  /// enough.
  void expect(std::size_t count, std::size_t limit) {
    constexpr std::size_t kSlack = 4096;
    if (pages_.empty()) low_.resize(std::max(low_.size(), std::min(limit, 2 * count + kSlack)), kNone);
  }

  T operator[](std::uint32_t id) const { return id < low_.size() ? low_[id] : inPage(id); }
  /// The value, to set.
  T& at(std::uint32_t id) {
    if (id < low_.size()) return low_[id];
    const auto [page, isNew] = pages_.try_emplace(id / kPageSize);
    if (isNew) page->second.fill(kNone);
    return page->second[id % kPageSize];
  }
  /// Forgets these ids, and returns the values that they had.
  std::vector<T> take(const std::vector<std::uint32_t>& ids) {
    std::vector<T> taken;
    for (const std::uint32_t id : ids) {
      if ((*this)[id] == kNone) continue;
      taken.push_back(at(id));
      at(id) = kNone;
    }
    std::erase_if(pages_,
                  [](const auto& page) { return std::ranges::count(page.second, kNone) == kPageSize; });
    return taken;
  }
  std::vector<T> values() const {
    std::vector<T> all = low_;
    for (const auto& page : pages_) all.insert(all.end(), page.second.begin(), page.second.end());
    std::erase(all, kNone);
    return all;
  }

  /// Above every id that has a value.
  std::size_t limit() const {
    return pages_.empty() ? low_.size() : (pages_.rbegin()->first + std::size_t{1}) * kPageSize;
  }
  /// How many values it has memory for.
  std::size_t capacity() const { return low_.size() + pages_.size() * kPageSize; }

 private:
  static constexpr std::uint32_t kPageSize = 256;

  [[gnu::noinline]] T inPage(std::uint32_t id) const {
    const auto page = pages_.find(id / kPageSize);
    return page != pages_.end() ? page->second[id % kPageSize] : kNone;
  }

  std::vector<T> low_;
  std::map<std::uint32_t, std::array<T, kPageSize>> pages_;
};

}  // namespace diorama
