// Comparing worlds, the reach of a prefab, and scenes with conflict markers.
#include <diorama/review.hpp>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using MarkedSide = MarkedScene::Side;

/// A scene with one node a line.
std::string reviewedScene(const std::vector<std::string>& lines) {
  std::string text = "{\n  'nodes': {\n";
  for (const std::string& line : lines) text += "    " + line + (&line == &lines.back() ? "\n" : ",\n");
  return withDoubleQuotes(text + "  }\n}\n");
}

MarkedScene markedMergeOf(const std::vector<std::string>& base, const std::vector<std::string>& ours,
                          const std::vector<std::string>& theirs) {
  const MergedScene merged =
      must(mergeScenes({reviewedScene(base), "s"}, {reviewedScene(ours), "s"}, {reviewedScene(theirs), "s"}));
  return must(MarkedScene::parse(merged.bytes, "s"));
}

std::vector<std::string> addressesIn(const World& world, const std::vector<NodeId>& nodes) {
  std::vector<std::string> addresses;
  addresses.reserve(nodes.size());
  for (const NodeId node : nodes) addresses.push_back(world.address(node));
  return addresses;
}

TEST(MarkedScenes, TwoFieldsOfOneNodeTakeTheirSidesApart) {
  const MarkedScene marked = markedMergeOf({"'a': { 'scale': 1, 'tags': [], 'position': [1, 0, 0] }"},
                                           {"'a': { 'scale': 2, 'tags': [], 'position': [2, 0, 0] }"},
                                           {"'a': { 'scale': 3, 'tags': [], 'position': [3, 0, 0] }"});
  ASSERT_EQ(marked.conflicts().size(), 2U);
  const std::string mixed = must(marked.take(marked.text(MarkedSide::Ours), 1, MarkedSide::Theirs));
  EXPECT_EQ(must(Value::parse(mixed))["nodes"]["a"].text(),
            withDoubleQuotes("{'scale': 2, 'tags': [], 'position': [3, 0, 0]}"));
  EXPECT_THAT(must(marked.sidesIn(mixed)), ElementsAre(MarkedSide::Ours, MarkedSide::Theirs));
  EXPECT_EQ(must(marked.take(mixed, 0, MarkedSide::Theirs)), marked.text(MarkedSide::Theirs));
  EXPECT_EQ(codeOf(marked.take(mixed, 2, MarkedSide::Ours)), "bad-value");
}

TEST(MarkedScenes, TheMarkersOfOneMoveAreOneConflict) {
  const MarkedScene marked = markedMergeOf(
      {"'left': {}", "'a': { 'scale': 1 }", "'right': {}", "'x': {}", "'end': {}"},
      {"'left': { 'children': { 'x': {} } }", "'a': { 'scale': 2 }", "'right': {}", "'end': {}"},
      {"'left': {}", "'a': { 'scale': 3 }", "'right': { 'children': { 'x': {} } }", "'end': {}"});
  ASSERT_EQ(marked.conflicts().size(), 2U);
  EXPECT_EQ(marked.conflicts()[0].at(0).text(), "moved     x: left -> right");
  const Value nodes =
      must(Value::parse(must(marked.take(marked.text(MarkedSide::Ours), 0, MarkedSide::Theirs))))["nodes"];
  EXPECT_TRUE(nodes["right"]["children"].find("x"));
  EXPECT_FALSE(nodes["left"]["children"].find("x"));
  EXPECT_EQ(nodes["a"]["scale"], Value(2));
}

TEST(MarkedScenes, NeighboursInOneSetOfMarkersAreSettledApart) {
  const MarkedScene marked = markedMergeOf(
      {"'kept': {}", "'a': {}", "'b': {}", "'end': {}"},
      {"'kept': {}", "'a': { 'scale': 2 }", "'b': { 'scale': 3 }", "'end': {}"}, {"'kept': {}", "'end': {}"});
  ASSERT_EQ(marked.conflicts().size(), 2U);
  EXPECT_EQ(must(marked.take(marked.text(MarkedSide::Ours), 0, MarkedSide::Theirs)),
            reviewedScene({"'kept': {}", "'b': { 'scale': 3 }", "'end': {}"}));
}

TEST(MarkedScenes, ANodeAndAReferenceToItAreOneConflict) {
  const std::string text = withDoubleQuotes(
      "{'nodes': {\n<<<<<<< ours\n'door': {},\n=======\n>>>>>>> theirs\n'key': {'components': {'Key': {\n"
      "<<<<<<< ours\n'opens': {'$ref': 'door'}\n=======\n>>>>>>> theirs\n}}}}}\n");
  EXPECT_EQ(must(MarkedScene::parse(text, "s")).conflicts().size(), 1U);
}

TEST(MarkedScenes, GitsOwnMarkersAreReadWithTheirBaseAndLineEnds) {
  const std::string text =
      "{\r\n<<<<<<< HEAD\r\n// Ours.\r\n||||||| 1a2b3c\r\n// Base.\r\n=======\r\n// Theirs.\r\n>>>>>>> "
      "topic\r\n}\r\n";
  const MarkedScene marked = must(MarkedScene::parse(text, "s"));
  EXPECT_EQ(marked.text(MarkedSide::Ours), "{\r\n// Ours.\r\n}\r\n");
  const std::string theirs = must(marked.take(marked.text(MarkedSide::Ours), 0, MarkedSide::Theirs));
  EXPECT_EQ(theirs, "{\r\n// Theirs.\r\n}\r\n");
  EXPECT_THAT(must(marked.sidesIn(theirs)), ElementsAre(MarkedSide::Theirs));
}

TEST(MarkedScenes, UnpairedMarkersAndABrokenSideAreRefused) {
  EXPECT_EQ(codeOf(MarkedScene::parse("{}", "s")), "conflict");
  EXPECT_EQ(codeOf(MarkedScene::parse("{\n<<<<<<< ours\n=======\n}", "s")), "conflict");
  EXPECT_FALSE(MarkedScene::parse("{\n<<<<<<< ours\n=======\n[\n>>>>>>> theirs\n}", "s"));
}

TEST(CompareWorlds, ARenameIsAChangeAndAReferenceThatFollowedItIsNone) {
  World before;
  World after;
  must(before.load(
      "s.scene.json",
      reviewedScene({"'door': {}", "'key': { 'components': { 'Key': { 'opens': { '$ref': 'door' } } } }"})));
  must(after.load("s.scene.json",
                  reviewedScene({"'gate': { 'was': ['door'] }",
                                 "'key': { 'components': { 'Key': { 'opens': { '$ref': 'gate' } } } }"})));
  const NodeChanges changes = compareWorlds(before, after);
  EXPECT_THAT(addressesIn(after, changes.changed), ElementsAre("gate"));
  EXPECT_TRUE(changes.added.empty() && changes.removed.empty() && changes.outlines.empty());
}

TEST(CompareWorlds, OneOfManyInstancesIsFoundWhateverSetsItApart) {
  const TempFolder folder;
  const auto writeLamp = [&](const std::string& name, const std::string& bulb) {
    folder.write(name, reviewedScene({"'pole': { 'mesh': { 'kind': 'box' } }", "'bulb': " + bulb}));
  };
  std::vector<std::string> nodes{"'sign': { 'prefab': 'sign.scene.json' }"};
  for (const std::string key : {"same", "raised", "laden", "lit", "moved", "last"})
    nodes.push_back("'" + key + "': { 'prefab': 'lamp.scene.json' }");
  writeLamp("lamp.scene.json", "{}");
  writeLamp("sign.scene.json", "{}");
  World before;
  must(before.load(folder.write("s.scene.json", reviewedScene(nodes))));

  writeLamp("sign.scene.json", "{ 'tags': ['new'] }");
  nodes[2] = "'raised': { 'prefab': 'lamp.scene.json', 'overrides': { 'bulb': { 'scale': 2 } } }";
  nodes[3] =
      "'laden': { 'prefab': 'lamp.scene.json', 'overrides': { 'bulb': { 'children': { 'moth': {} } } } }";
  nodes[5] = "'moved': { 'prefab': 'lamp.scene.json', 'position': [1, 0, 0] }";
  World after;
  must(after.load(folder.write("s.scene.json", reviewedScene(nodes))));
  must(after.set(after.find("lit/bulb"), "components.Glow.power", 2));

  const NodeChanges changes = compareWorlds(before, after);
  EXPECT_THAT(addressesIn(after, changes.changed),
              ElementsAre("sign/bulb", "raised/bulb", "lit/bulb", "moved"));
  EXPECT_THAT(addressesIn(after, changes.added), ElementsAre("moth"));
  EXPECT_TRUE(changes.removed.empty());
  // The moved pole's box, and a cross for each of the two empty bulbs that stand otherwise.
  EXPECT_EQ(changes.outlines.size(), 12U + 3 + 3);
}

TEST(CompareWorlds, RemovedAndMovedBoxesLeaveTheirTwelveEdges) {
  World before;
  World after;
  must(before.load(
      "s.scene.json",
      reviewedScene({"'gone': { 'mesh': { 'kind': 'box', 'size': [2, 4, 6] }, 'position': [10, 0, 0] }",
                     "'cart': { 'children': { 'load': { 'mesh': { 'kind': 'box' } } } }"})));
  must(after.load(
      "s.scene.json",
      reviewedScene(
          {"'cart': { 'position': [0, 5, 0], 'children': { 'load': { 'mesh': { 'kind': 'box' } } } }",
           "'new': {}"})));
  const NodeChanges changes = compareWorlds(before, after);
  EXPECT_THAT(addressesIn(before, changes.removed), ElementsAre("gone"));
  EXPECT_THAT(addressesIn(after, changes.changed), ElementsAre("cart"));
  EXPECT_THAT(addressesIn(after, changes.added), ElementsAre("new"));
  ASSERT_EQ(changes.outlines.size(), 24U);
  Bounds red;
  Bounds amber;
  for (const MarkerLine& line : changes.outlines) {
    for (const Vec3 end : {line.from, line.to}) (line.color == kRemovedColor ? red : amber).add(end);
  }
  EXPECT_EQ(red, (Bounds{{9, -2, -3}, {11, 2, 3}}));
  EXPECT_EQ(amber, (Bounds{Vec3(-0.5F), Vec3(0.5F)}));
}

}  // namespace
}  // namespace diorama::test
