#include "document/splice/ordering.hpp"

#include <algorithm>

namespace diorama {

std::vector<bool> outOfOrder(std::span<const std::uint32_t> ranks) {
  const bool sorted = std::ranges::is_sorted(ranks);
  std::vector<bool> moved(ranks.size(), !sorted);
  if (sorted) return moved;
  // ends[n] is the last index of the best rising run of n + 1 numbers so far.
  std::vector<std::size_t> ends;
  std::vector<std::size_t> before(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto run =
        std::ranges::lower_bound(ends, ranks[i], {}, [&](std::size_t end) { return ranks[end]; });
    before[i] = run == ends.begin() ? ranks.size() : *(run - 1);
    (run == ends.end() ? ends.emplace_back() : *run) = i;
  }
  for (std::size_t i = ends.back(); i != ranks.size(); i = before[i]) moved[i] = false;
  return moved;
}

}  // namespace diorama
