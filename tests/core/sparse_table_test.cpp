#include "core/sparse_table.hpp"

#include <gmock/gmock.h>

namespace diorama::test {
namespace {

TEST(SparseTable, HoldsLowAndHighIdsInMemoryForThoseInUse) {
  SparseTable<int, -1> table;
  table.expect(3, 4'000'000'001);
  table.at(2) = 20;
  table.at(70'000) = 7;
  table.at(4'000'000'000) = 4;
  EXPECT_EQ(table[2], 20);
  EXPECT_EQ(table[70'000], 7);
  EXPECT_EQ(table[4'000'000'000], 4);
  for (const std::uint32_t id : {3U, 70'001U, 900'000U}) EXPECT_EQ(table[id], -1);
  EXPECT_GT(table.limit(), 4'000'000'000);
  EXPECT_LT(table.capacity(), 5000);

  // The array may not grow over ids that are in pages.
  table.expect(50'000, 100'000);
  EXPECT_THAT(table.values(), testing::ElementsAre(20, 7, 4));
  EXPECT_EQ(table[70'000], 7);

  EXPECT_THAT(table.take({4'000'000'000, 5, 2}), testing::ElementsAre(4, 20));
  EXPECT_THAT(table.values(), testing::ElementsAre(7));
  EXPECT_LT(table.limit(), 71'000);
}

}  // namespace
}  // namespace diorama::test
