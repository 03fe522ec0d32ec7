// A merge gives each side's work to the node that it was meant for, or conflicts.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/merge.hpp>
#include <diorama/world.hpp>

#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Versions are given as the members of `nodes`, with single quotes for double ones.
class MergeOfNodes : public testing::Test {
 protected:
  MergeOfNodes() {
    prefab("lamp", "'pole': {'mesh': {}, 'scale': 4, 'children': {'bulb': {'mesh': {}}}}");
    prefab("crate", "'source': {'mesh': {}}, 'lid': {'mesh': {}, 'scale': 2, 'locked': true}");
    prefab("wrapped", "'source': {'prefab': 'lamp'}");
  }

  static std::string sceneText(const std::string& nodes) {
    return withDoubleQuotes("{'nodes': {" + nodes + "}}");
  }
  static Value nodes(const std::string& text) { return must(Value::parse(sceneText(text)))["nodes"]; }
  void prefab(const std::string& path, const std::string& text) const { files->write(path, sceneText(text)); }

  MergedScene merge(const std::string& ours, const std::string& theirs, OnConflict way = OnConflict::Mark,
                    bool keepBoth = false) const {
    return must(mergeScenes({sceneText(base), "base"}, {sceneText(ours), "ours"},
                            {sceneText(theirs), "theirs"}, way, {"town", files, keepBoth}));
  }
  static Value nodesIn(const MergedScene& merged) { return must(Value::parse(merged.bytes))["nodes"]; }

  /// Whichever side is ours.
  void expectClean(const std::string& one, const std::string& other, const std::string& expected) const {
    for (const MergedScene& merged : {merge(one, other), merge(other, one)}) {
      ASSERT_TRUE(merged.conflicts.empty()) << merged.conflicts[0].text();
      EXPECT_TRUE(nodesIn(merged) == nodes(expected)) << merged.bytes;
    }
  }
  /// And each way of settling it gives that side's nodes.
  void expectConflict(const std::string& ours, const std::string& theirs, const std::string& cause) const {
    SCOPED_TRACE(theirs);
    const MergedScene marked = merge(ours, theirs);
    ASSERT_FALSE(marked.conflicts.empty()) << marked.bytes;
    EXPECT_THAT(marked.conflicts[0].cause, HasSubstr(cause));
    for (const auto& [way, expected] :
         {std::pair(OnConflict::TakeOurs, ours), std::pair(OnConflict::TakeTheirs, theirs)}) {
      const MergedScene settled = merge(ours, theirs, way);
      EXPECT_TRUE(nodesIn(settled) == nodes(expected)) << settled.bytes;
    }
  }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
  std::string base;
};

TEST_F(MergeOfNodes, EditsFollowAnExtraction) {
  const std::string lid = "'lid': {'mesh': {}, 'scale': 2, 'locked': true}";
  base = "'c': {'mesh': {}, 'children': {" + lid + "}}";
  const std::string extracted = "'c': {'prefab': 'crate'}";
  expectClean(
      extracted,
      "'c': {'mesh': {'size': 3}, 'scale': 5, 'material': {'unlit': true}, 'children': {" + lid + "}}",
      "'c': {'prefab': 'crate', 'scale': 5, 'overrides': {'source': {'mesh': {'size': 3}, 'material': "
      "{'unlit': true}}}}");
  expectClean(extracted,
              "'c': {'mesh': {}, 'children': {'lid': {'mesh': {}, 'scale': 3, 'locked': true, 'children': "
              "{'knob': {}}}}},"
              "'eye': {'components': {'Aim': {'at': {'$ref': 'lid'}}}}",
              "'c': {'prefab': 'crate', 'overrides': {'lid': {'scale': 3, 'children': {'knob': {}}}}},"
              "'eye': {'components': {'Aim': {'at': {'$ref': 'c/lid'}}}}");
  expectClean(extracted, "'c': {'mesh': {}}",
              "'c': {'prefab': 'crate', 'overrides': {'lid': {'removed': true}}}");

  base = "'l': {'prefab': 'lamp'}";
  expectClean("'l': {'prefab': 'wrapped'}",
              "'l': {'prefab': 'lamp', 'overrides': {'pole/bulb': {'scale': 2}}}",
              "'l': {'prefab': 'wrapped', 'overrides': {'source/bulb': {'scale': 2}}}");
}

TEST_F(MergeOfNodes, ANewPointOfARouteJoinsTheExtractedOnes) {
  prefab("route", "'source': {'mesh': {}, 'children': {'w1': {}}}");
  base = "'r': {'mesh': {}, 'children': {'w1': {}}}";
  expectClean("'r': {'prefab': 'route'}", "'r': {'mesh': {}, 'children': {'w1': {}, 'w2': {}}}",
              "'r': {'prefab': 'route', 'overrides': {'source': {'children': {'w2': {}}}}}");
}

TEST_F(MergeOfNodes, WhatNoOverrideCanSayConflictsWithAnExtraction) {
  const auto crate = [](const std::string& lid) { return "'c': {'mesh': {}, 'children': {" + lid + "}}"; };
  base = crate("'lid': {'mesh': {}, 'scale': 2, 'locked': true}");
  const std::string extracted = "'c': {'prefab': 'crate'}";
  expectConflict(extracted, crate("'lid': {'mesh': {}, 'scale': 2}"), "extracted it to a prefab");
  expectConflict(extracted, crate("'top': {'mesh': {}, 'scale': 2, 'locked': true, 'was': ['lid']}"),
                 "renamed");
  expectConflict("'c': {'prefab': 'crate', 'overrides': {'lid': {'scale': 7}}}",
                 crate("'lid': {'mesh': {}, 'scale': 3, 'locked': true}"), R"(edited "lid")");
}

TEST_F(MergeOfNodes, EditsConflictWithAnExtractionWhosePrefabCannotBeRead) {
  base = "'c': {'mesh': {}, 'children': {'lid': {}}}";
  const std::string extracted = "'c': {'prefab': 'absent'}";
  expectConflict(extracted, "'c': {'mesh': {}, 'material': {'unlit': true}, 'children': {'lid': {}}}",
                 "changed its material");
  expectConflict(extracted, "'c': {'mesh': {}}", R"(removed "lid")");
  base = "'l': {'prefab': 'lamp'}";
  expectConflict("'l': {'prefab': 'absent'}", "'l': {'prefab': 'lamp', 'overrides': {'bulb': {'scale': 2}}}",
                 R"(edited "bulb")");
}

TEST_F(MergeOfNodes, OverridesStayOnAnInstanceOfASimilarPrefab) {
  prefab("lantern", "'bulb': {}");
  base = "'l': {'prefab': 'lamp'}";
  expectClean("'l': {'prefab': 'lantern'}", "'l': {'prefab': 'lamp', 'overrides': {'bulb': {'scale': 2}}}",
              "'l': {'prefab': 'lantern', 'overrides': {'bulb': {'scale': 2}}}");
}

TEST_F(MergeOfNodes, RevertingAnOverrideConflictsWithANewSourceThatMayHoldItsValue) {
  prefab("bright", "'bulb': {'mesh': {}, 'scale': 2}");
  base = "'l': {'prefab': 'lamp', 'overrides': {'bulb': {'scale': 2}}}";
  expectConflict("'l': {'prefab': 'bright'}", "'l': {'prefab': 'lamp'}", "changed its overrides");
  expectConflict("'l': {'prefab': 'lamp'}", "'l': {'prefab': 'bright'}", "changed its overrides");
}

TEST_F(MergeOfNodes, ANewCommentInAnOverrideConflictsWithAnUnpacking) {
  base = "'l': {'prefab': 'lamp', 'overrides': {'pole': {'scale': 5}}}";
  expectConflict("'l': {'children': {'pole': {'mesh': {}, 'scale': 5, 'children': {'bulb': {'mesh': {}}}}}}",
                 "'l': {'prefab': 'lamp', 'overrides': {'pole': {'scale': 5 /* to clear the arch */}}}",
                 "commented on its overrides");
}

TEST_F(MergeOfNodes, OverridesFollowAnUnpackingToTheNumberedKey) {
  const auto lamp = [](const std::string& overrides) {
    return "'bulb': {}, 'l': {'prefab': 'lamp', 'overrides': {" + overrides + "}}";
  };
  base = lamp("'pole': {'scale': 5}");
  const std::string unpacked =
      "'bulb': {}, 'l': {'children': {'pole': {'mesh': {}, 'scale': 5, 'children': {'bulb2': {'mesh': "
      "{}}}}}}";
  expectClean(
      unpacked, lamp("'bulb': {'components': {'Aim': {'at': {'$ref': 'l/bulb'}}}, 'children': {'moth': {}}}"),
      "'bulb': {}, 'l': {'children': {'pole': {'mesh': {}, 'scale': 4, 'children': {'bulb2': {'mesh': {},"
      "'components': {'Aim': {'at': {'$ref': 'bulb2'}}}, 'children': {'moth': {}}}}}}}");
  expectConflict(unpacked, lamp("'pole': {'scale': 5}, 'bulb': {'removed': true}"), "changed its overrides");
}

TEST_F(MergeOfNodes, AnEditDoesNotGoToTheUnpackedNodeThatGotAnExtractedOnesKey) {
  prefab("house", "'bulb': {'mesh': {}}");
  base = "'h': {'children': {'bulb': {'mesh': {}}}}, 'l': {'prefab': 'lamp'}";
  const std::string unpacked =
      "'l': {'children': {'pole': {'mesh': {}, 'scale': 4, 'children': {'bulb': {'mesh': {}}}}}}";
  expectClean("'h': {'prefab': 'house'}, " + unpacked,
              "'h': {'children': {'bulb': {'mesh': {}, 'scale': 2}}}, 'l': {'prefab': 'lamp'}",
              "'h': {'prefab': 'house', 'overrides': {'bulb': {'scale': 2}}}, " + unpacked);
}

TEST_F(MergeOfNodes, ARenameIsFollowedThoughTheKeyHasNamedOtherNodes) {
  base = "'b': {'was': ['a']}, 'a': {}";
  expectClean("'c': {'was': ['a', 'b']}, 'a': {}", "'b': {'was': ['a'], 'scale': 2}, 'a': {'scale': 3}",
              "'c': {'was': ['a', 'b'], 'scale': 2}, 'a': {'scale': 3}");
  base = "'a': {}";
  expectClean("'c': {'was': ['a']}, 'b': {'was': ['a/__reused']}", "'a': {'scale': 2}",
              "'c': {'was': ['a']}, 'b': {'was': ['a/__reused'], 'scale': 2}");
}

TEST_F(MergeOfNodes, ARenameThatIsTakenBackKeepsItsNode) {
  base = "'b': {'was': ['a']}";
  expectClean("'a': {}", "'b': {'was': ['a'], 'scale': 2}", "'a': {'scale': 2}");
  base = "'b': {'mesh': {}, 'was': ['a']}, 'a': {'light': {}, 'was': ['b']}";
  expectClean("'a': {'mesh': {}}, 'b': {'light': {}}",
              "'b': {'mesh': {}, 'was': ['a'], 'scale': 2}, 'a': {'light': {}, 'was': ['b']}",
              "'a': {'mesh': {}, 'scale': 2}, 'b': {'light': {}}");
}

TEST_F(MergeOfNodes, AnEditConflictsWithANewNodeUnderTheSameKey) {
  base = "'a': {'mesh': {}, 'position': [1, 0, 0]}";
  const std::string replaced = "'a': {'light': {}, 'position': [0, 9, 0]}";
  expectConflict(replaced, "'a': {'mesh': {}, 'position': [1, 0, 0], 'scale': 2}",
                 "replaced it with another node");
  expectClean(replaced, base + ", 'b': {}", replaced + ", 'b': {}");

  const std::string first = "'lamp1': {'prefab': 'lamp', 'position': [1, 0, 0]}, ";
  base = first + "'lamp2': {'prefab': 'lamp', 'position': [2, 0, 0]}";
  expectConflict(first + "'lamp2': {'prefab': 'lamp', 'position': [1, 0, 0]}",
                 first + "'lamp2': {'prefab': 'lamp', 'position': [2, 0, 0], 'scale': 2}",
                 "replaced it with another node");
}

TEST_F(MergeOfNodes, TwoCopiesWithOneKeyConflictAndBothCanStay) {
  const auto lamp = [](const std::string& number, const std::string& more = "") {
    return fmt::format("'lamp{0}': {{'children': {{'arm{0}': {{}}}}{1}}}", number, more);
  };
  base = lamp("1");
  const std::string copied = base + "," + lamp("2");
  EXPECT_THAT(merge(copied, copied).conflicts.at(0).cause, HasSubstr("two copies"));

  const std::string aimed = base + "," + lamp("2", ", 'components': {'Aim': {'at': {'$ref': 'arm2'}}}");
  const MergedScene both = merge(copied, aimed, OnConflict::Mark, true);
  EXPECT_THAT(both.conflicts, ElementsAre());
  EXPECT_EQ(both.warnings.size(), 2);
  const std::string third =
      ", 'lamp3': {'was': ['lamp2'], 'children': {'arm3': {'was': ['arm2']}}, 'components': {'Aim': {'at': "
      "{'$ref': 'arm3'}}}}";
  EXPECT_TRUE(nodesIn(both) == nodes(copied + third)) << both.bytes;
}

TEST_F(MergeOfNodes, OneKeyAddedUnderTwoParentsIsTwoNodes) {
  base = "'a': {}, 'b': {}";
  const MergedScene both = merge("'a': {'children': {'bulb': {}}}, 'b': {}",
                                 "'a': {}, 'b': {'children': {'bulb': {}}}", OnConflict::Mark, true);
  EXPECT_TRUE(nodesIn(both) ==
              nodes("'a': {'children': {'bulb': {}}}, 'b': {'children': {'bulb2': {'was': ['bulb']}}}"))
      << both.bytes;
}

MergedScene mergeQuoted(const std::string& base, const std::string& ours, const std::string& theirs,
                        OnConflict way = OnConflict::Mark) {
  return must(mergeScenes({withDoubleQuotes(base), "base"}, {withDoubleQuotes(ours), "ours"},
                          {withDoubleQuotes(theirs), "theirs"}, way));
}

std::string keyedAsset(const std::string& entities) {
  return "{'kind': 'scene', 'entities': {" + entities + "}}";
}

TEST(MergeOfKeyedAssets, AChildOfARemovedEntityAndALoopOfParentsConflict) {
  const auto under = [](const std::string& parent) {
    return "{'components': {'ChildOf': {'parent': '" + parent + "'}}}";
  };
  const std::string base = keyedAsset("'a': {}, 'b': {}");
  for (const auto& [ours, theirs, cause] : std::vector<std::array<std::string, 3>>{
           {"'a': {}, 'child': " + under("a") + ", 'b': {}", "'b': {}", "theirs removed it"},
           {"'b': {}, 'a': " + under("b"), "'a': {}, 'b': " + under("a"), "make a loop"}}) {
    const MergedScene marked = mergeQuoted(base, keyedAsset(ours), keyedAsset(theirs));
    EXPECT_THAT(marked.conflicts.at(0).cause, HasSubstr(cause));
    EXPECT_THAT(marked.bytes, testing::AllOf(HasSubstr("<<<<<<< ours"), HasSubstr("entities")));
    for (const OnConflict way : {OnConflict::TakeOurs, OnConflict::TakeTheirs}) {
      auto files = std::make_shared<MemoryFiles>();
      files->write("out.json", mergeQuoted(base, keyedAsset(ours), keyedAsset(theirs), way).bytes);
      EXPECT_EQ(codeOf(World({.files = files}).load("out.json")), "ok");
    }
  }
}

TEST(MergeOfKeyedAssets, OverridesMergeByTargetAndGuidsStay) {
  const auto lamp = [](const std::string& overrides) {
    return keyedAsset("'l': {'components': {}, 'instance': {'source': 'G-1', 'as': 'prefab', 'overrides': [" +
                      overrides + "]}}");
  };
  const std::string arm = "{'target': ['arm'], 'components': {'Transform': {'scale': 2}}}";
  const std::string bulb = "{'target': ['bulb'], 'components': {'Material': {'map': {'$asset': 'G-2'}}}}";
  EXPECT_TRUE(must(Value::parse(mergeQuoted(lamp(""), lamp(arm), lamp(bulb)).bytes)) ==
              must(Value::parse(withDoubleQuotes(lamp(arm + "," + bulb)))));
}

TEST(MergeOfKeyedAssets, KeepsCommentsAndLayoutWherePlainJsonMergesRight) {
  EXPECT_EQ(
      mergeQuoted(keyedAsset("'a': {}"), keyedAsset("/* Ours. */ 'a': {}"), keyedAsset("'a': {}, 'b': {}"))
          .bytes,
      withDoubleQuotes(keyedAsset("/* Ours. */ 'a': {}, 'b': {}")));
}

TEST(MergeOfProjectFiles, TablesMergeByKeyAndPluginsAsASet) {
  const MergedScene merged =
      mergeQuoted("{'plugins': ['a'], 'guids': {'x': '1'}}", "{'plugins': ['a', 'b'], 'moved': {'x': 'y'}}",
                  "{'plugins': ['c'], 'guids': {'x': '1', 'q': '2'}, 'moved': {'p': 'q'}}");
  EXPECT_TRUE(must(Value::parse(merged.bytes)) ==
              must(Value::parse(withDoubleQuotes(
                  "{'plugins': ['b', 'c'], 'guids': {'q': '2'}, 'moved': {'x': 'y', 'p': 'q'}}"))))
      << merged.bytes;
  EXPECT_EQ(mergeQuoted("{}", "{'moved': {'x': 'y'}}", "{'moved': {'x': 'z'}}").conflicts.at(0).field,
            "moved.x");
}

}  // namespace
}  // namespace diorama::test
