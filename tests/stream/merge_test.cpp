// An empty `stream` makes a cell, so diffs and merges must not take it for none.
#include <diorama/merge.hpp>

#include "support/support.hpp"

namespace diorama::test {
namespace {

SceneVersion withInstance(const std::string& fields) {
  return {withDoubleQuotes("{'diorama': 2, 'nodes': {'a': {'prefab': 'a.scene.json'" + fields + "}}}"),
          "main.scene.json"};
}

TEST(StreamInDiffs, AnEmptyOneIsADifference) {
  const std::vector<Difference> found = must(diffScenes(withInstance(""), withInstance(", 'stream': {}")));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].field, "stream");
}

TEST(StreamInDiffs, AMergeThatEmptiesOneKeepsIt) {
  const std::string bounds = "'bounds': {'min': [0, 0, 0], 'max': [1, 1, 1]}";
  const auto merged = must(mergeScenes(withInstance(", 'stream': {'distance': 3, " + bounds + "}"),
                                       withInstance(", 'stream': {'distance': 3}"),
                                       withInstance(", 'stream': {" + bounds + "}")));
  EXPECT_TRUE(merged.conflicts.empty());
  EXPECT_EQ(must(Value::parse(merged.bytes))["nodes"]["a"]["stream"], Value(Value::Object{}));
}

}  // namespace
}  // namespace diorama::test
