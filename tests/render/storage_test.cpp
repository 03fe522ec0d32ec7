#include <algorithm>
#include <random>

#include "render/mirror.hpp"
#include "render/range_allocator.hpp"
#include "support/support.hpp"

namespace diorama::render {
namespace {

TEST(RangeAllocator, RangesNeverOverlapAndAllComesBack) {
  std::mt19937 random(3);
  RangeAllocator allocator;
  std::vector<Range> held;
  std::vector<bool> used(100000);
  for (int step = 0; step < 3000; ++step) {
    const bool take = held.empty() || random() % 2 == 0;
    if (take) held.push_back(allocator.take(1 + random() % 20));
    if (!take) std::swap(held[random() % held.size()], held.back());
    for (std::uint32_t i = held.back().first; i < held.back().end(); ++i) {
      ASSERT_NE(used[i], take);
      used[i] = take;
    }
    if (take) continue;
    allocator.give(held.back());
    held.pop_back();
  }
  EXPECT_EQ(allocator.used(), std::count(used.begin(), used.end(), true));
  for (const Range range : held) allocator.give(range);
  EXPECT_EQ(allocator.end(), 0U);
}

TEST(MirroredArray, ACopyThatTakesItsChangesStaysEqual) {
  std::mt19937 random(4);
  MirroredArray<int> mirror;
  std::vector<int> copy;
  for (int step = 0; step < 500; ++step) {
    if (random() % 5 == 0) mirror.resize(random() % 2000);
    for (int i = 0; i < 5 && mirror.size() > 0; ++i) mirror.set(random() % mirror.size(), step);
    if (random() % 5 == 0) {
      std::vector<int> next(mirror.values().begin(), mirror.values().end());
      next.resize(1 + random() % 2000);
      next[random() % next.size()] = -step;
      mirror.exchange(next);
    }
    if (random() % 2 == 0) continue;
    copy.resize(mirror.size(), 12345);
    for (const ElementRange changed : mirror.takeChanges()) {
      for (std::size_t i = changed.first; i < changed.end; ++i) copy.at(i) = mirror[i];
    }
    ASSERT_TRUE(std::ranges::equal(copy, mirror.values())) << step;
  }
}

TEST(MirroredArray, WritingTheSameValueIsNoChange) {
  MirroredArray<int> mirror;
  mirror.resize(1000);
  mirror.takeChanges();
  mirror.set(5, 0);
  mirror.set(900, 1);
  mirror.set(100, 1);
  EXPECT_THAT(mirror.takeChanges(), testing::ElementsAre(ElementRange{100, 101}, ElementRange{900, 901}));
}

}  // namespace
}  // namespace diorama::render
