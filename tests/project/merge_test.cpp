#include <fmt/core.h>

#include <algorithm>
#include <diorama/merge.hpp>

#include "document/encoding.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A scene with a line for each of these nodes. Single quotes stand for double ones.
std::string sceneOfLines(std::initializer_list<std::string_view> nodes) {
  std::string text;
  for (const std::string_view node : nodes) text += fmt::format("{}\n    {}", text.empty() ? "" : ",", node);
  return "{\n  \"nodes\": {" + withDoubleQuotes(text) + "\n  }\n}\n";
}

CompareOptions withLampPrefab() {
  auto files = std::make_shared<MemoryFiles>();
  files->write("lamp", sceneOfLines({"'pole': {'children': {'arm': {'was': ['boom']}, 'bulb': {}}}"}));
  return {"town", files};
}

struct ThreeVersions {
  std::string base, ours, theirs;

  MergedScene merge(OnConflict onConflict = OnConflict::Mark) const {
    return must(
        mergeScenes({base, "base"}, {ours, "ours"}, {theirs, "theirs"}, onConflict, withLampPrefab()));
  }
  std::string clean() const {
    const MergedScene merged = merge();
    return merged.conflicts.empty() ? merged.bytes : merged.conflicts[0].text();
  }
  std::vector<std::string> causes() const {
    std::vector<std::string> lines;
    for (const Conflict& conflict : merge().conflicts)
      lines.push_back(conflict.text().substr(0, conflict.text().find('\n')));
    return lines;
  }
};

TEST(Merge, TwoBranchesEachAppendANode) {
  const ThreeVersions versions{sceneOfLines({"'a': {}"}), sceneOfLines({"'a': {}", "'b': {}"}),
                               sceneOfLines({"'a': {}", "'c': {}"})};
  EXPECT_EQ(versions.clean(), sceneOfLines({"'a': {}", "'b': {}", "'c': {}"}));
}

TEST(Merge, DifferentFieldsMergeAndTheSameChangeIsOne) {
  const ThreeVersions versions{
      sceneOfLines({"'a': {'mesh': {}, 'scale': 1, 'material': {'unlit': true}}"}),
      sceneOfLines({"'a': {'mesh': {}, 'scale': 2.0}", "'b': {}"}),
      sceneOfLines({"'a': {'mesh': {'size': 3.50}, 'scale': 2, 'material': {'unlit': true, 'opacity': 0}}",
                    "'b': { }"})};
  EXPECT_EQ(
      versions.clean(),
      sceneOfLines({"'a': {'mesh': {'size': 3.50}, 'scale': 2.0, 'material': {'opacity': 0}}", "'b': {}"}));
}

TEST(Merge, ARenameAndAMoveCarryTheOtherSidesEditsAndReferences) {
  const ThreeVersions versions{sceneOfLines({"'a': {'prefab': 'lamp'}", "'g': {}"}),
                               sceneOfLines({"'g': {'children': {'z': {'prefab': 'lamp', 'was': ['a']}}}"}),
                               sceneOfLines({"'a': {'prefab': 'lamp', 'scale': 2}",
                                             "'g': {'components': {'A': {'to': [{'$ref': 'a/arm'}]}}}"})};
  const std::string expected =
      sceneOfLines({"'g': {'components': {'A': {'to': [{'$ref': 'z/arm'}]}}, 'children': {'z': {'prefab': "
                    "'lamp', 'was': ['a'], 'scale': 2}}}"});
  EXPECT_EQ(versions.clean(), expected);
  EXPECT_TRUE(must(Value::parse(ThreeVersions{versions.base, versions.theirs, versions.ours}.clean())) ==
              must(Value::parse(expected)));
}

TEST(Merge, KeysCanBeSwappedAndReused) {
  const ThreeVersions versions{
      sceneOfLines({"'a': {}", "'b': {}", "'c': {}"}),
      sceneOfLines({"'a': {'scale': 1}", "'b': {}", "'c': {'scale': 3}"}),
      sceneOfLines({"'b': {'was': ['a']}", "'a': {'was': ['b']}", "'d': {'was': ['c']}", "'c': {}"})};
  EXPECT_EQ(versions.clean(), sceneOfLines({"'b': {'scale': 1, 'was': ['a']}", "'a': {'was': ['b']}",
                                            "'d': {'scale': 3, 'was': ['c']}", "'c': {}"}));
}

TEST(Merge, TwoSpellingsOfOnePartAreOneOverride) {
  const auto lamp = [](std::string_view overrides) {
    return sceneOfLines({fmt::format("'l': {{'prefab': 'lamp', 'overrides': {{{}}}}}", overrides)});
  };
  EXPECT_THAT(
      (ThreeVersions{lamp(""), lamp("'arm': {'scale': 1}"), lamp("'pole/arm': {'scale': 2}")}.causes()),
      ElementsAre("l/arm scale: set two ways"));
  EXPECT_EQ(
      (ThreeVersions{lamp("'boom': {'scale': 1}"), lamp("'boom': {'scale': 2}"), lamp("'arm': {'scale': 1}")}
           .clean()),
      lamp("'arm': {'scale': 2}"));
  // Their branch renamed the part, and its prefab has not arrived yet.
  EXPECT_EQ(
      (ThreeVersions{lamp("'bulb': {'scale': 1}"), lamp("'bulb': {'scale': 2}"), lamp("'glow': {'scale': 1}")}
           .clean()),
      lamp("'glow': {'scale': 2}"));
  EXPECT_THAT(
      (ThreeVersions{lamp(""), lamp("'arm': {'removed': true}"), lamp("'arm': {'scale': 2}")}.causes()),
      ElementsAre("l/arm: ours removed this part, and theirs edited it"));
}

TEST(Merge, KeepsTheCommentsOfBothSides) {
  const ThreeVersions versions{R"({
  "nodes": {
    // Heading.

    "gone": {},
    // Old.
    "a": {
      "scale": 1
    }
  }
})",
                               R"({
  "nodes": {
    // Heading.

    "gone": {},
    // Old.
    // Ours.
    "a": {
      "scale": 2 // Twice.
    }
  }
})",
                               R"(// Top.
{
  "nodes": { // All.
    // Heading.

    // Theirs.
    "a": {
      // Size.
      "scale": 1,
      "locked": true // Keep.
    }, // End of a.

    // New.
    "b": {} // B.
    // Last.
  }
})"};
  EXPECT_EQ(versions.clean(), R"(// Top.
{
  "nodes": { // All.
    // Heading.

    // Ours.
    // Theirs.
    "a": {
      // Size.
      "scale": 2, // Twice.
      "locked": true // Keep.
    }, // End of a.

    // New.
    "b": {} // B.
    // Last.
  }
})");
}

TEST(Merge, ASideThatLaidTheFileOutAnewKeepsThatLayout) {
  const ThreeVersions versions{sceneOfLines({"'a': {'scale': 1}"}), sceneOfLines({"'a': {'scale': 2}"}),
                               encodeText(R"({"nodes":{"a":{"scale":1}}})", Encoding::Utf16Big)};
  EXPECT_EQ(versions.clean(), encodeText(R"({"nodes":{"a":{"scale":2}}})", Encoding::Utf16Big));
}

TEST(Merge, MarksJustTheValueThatConflicts) {
  const auto with = [](int scale, std::string_view b) {
    return sceneOfLines({fmt::format("'a': {{'mesh': {{}}, 'scale': {}, 'locked': true}}", scale), b});
  };
  const ThreeVersions versions{with(1, "'b': {}"), with(2, "'b': {}"), with(3, "'b': {'scale': 4}")};
  const MergedScene merged = versions.merge();
  EXPECT_EQ(merged.bytes, R"({
  "nodes": {
    "a": {"mesh": {},
<<<<<<< ours
      "scale": 2,
=======
      "scale": 3,
>>>>>>> theirs
      "locked": true},
    "b": {"scale": 4}
  }
}
)");
  ASSERT_EQ(merged.conflicts.size(), 1);
  EXPECT_EQ(merged.conflicts[0].text(), "a scale: set two ways\n  base:   1\n  ours:   2\n  theirs: 3");
  EXPECT_EQ(versions.merge(OnConflict::TakeOurs).bytes, with(2, "'b': {'scale': 4}"));
  EXPECT_EQ(versions.merge(OnConflict::TakeTheirs).bytes, versions.theirs);
}

TEST(Merge, ARemovalConflictsWithAnyInterestInTheNode) {
  const std::string base = sceneOfLines({"'a': {'children': {'b': {}}}", "'c': {}"});
  const std::string removed = sceneOfLines({"'c': {}"});
  for (const auto& [theirs, cause] : std::vector<std::pair<std::string, std::string>>{
           {sceneOfLines({"'a': {'children': {'b': {'scale': 2}}}", "'c': {}"}), R"(edited "b")"},
           {sceneOfLines({"'a': {'children': {'b': {}, 'n': {}}}", "'c': {}"}), R"(gave "a" the child "n")"},
           {sceneOfLines({"'z': {'was': ['a'], 'children': {'b': {}}}", "'c': {}"}), R"(renamed "a" to "z")"},
           {sceneOfLines({"/* Keep. */ 'a': {'children': {'b': {}}}", "'c': {}"}), R"(commented on "a")"},
           {sceneOfLines(
                {"'a': {'children': {'b': {}}}", "'c': {'components': {'A': {'to': {'$ref': 'b'}}}}"}),
            R"(made "c" refer to "b")"}}) {
    const ThreeVersions versions{base, removed, theirs};
    EXPECT_THAT(versions.causes(), ElementsAre("a: ours removed it, and theirs " + cause));
    EXPECT_EQ(versions.merge(OnConflict::TakeTheirs).bytes, theirs);
    EXPECT_THAT(versions.merge().bytes, HasSubstr("<<<<<<< ours\n=======\n"));
  }
}

std::string lampAndNode(std::string_view overrides, std::string_view target = "l",
                        std::string_view source = "'prefab': 'lamp'") {
  return sceneOfLines({fmt::format("'l': {{{}, 'overrides': {{{}}}}}", source, overrides),
                       fmt::format("'c': {{'components': {{'A': {{'to': {{'$ref': '{}'}}}}}}}}", target)});
}

TEST(Merge, ARemovedPartConflictsWithAnyInterestAtOrBelowIt) {
  const std::string removed = lampAndNode("'pole': {'removed': true}");
  for (const auto& [kept, cause] : std::vector<std::pair<std::string, std::string>>{
           {lampAndNode("", "l/pole"), R"(made "c" refer to it)"},
           {lampAndNode("", "l/boom"), R"(made "c" refer to "arm")"},
           {lampAndNode("'pole': {'scale': 2}"), "edited it"},
           {lampAndNode("'bulb': {'scale': 2}"), R"(edited "bulb")"},
           {lampAndNode("'pole': {'children': {'n': {}}}"), R"(gave it the child "n")"},
           {lampAndNode("'arm': {'children': {'n': {}}}"), R"(gave "arm" the child "n")"}}) {
    for (const bool oursRemoves : {true, false}) {
      const ThreeVersions versions{lampAndNode(""), oursRemoves ? removed : kept,
                                   oursRemoves ? kept : removed};
      EXPECT_THAT(versions.causes(), ElementsAre(fmt::format("l/pole: {} removed this part, and {} {}",
                                                             oursRemoves ? "ours" : "theirs",
                                                             oursRemoves ? "theirs" : "ours", cause)));
      EXPECT_THAT(versions.merge().bytes, HasSubstr("<<<<<<< ours"));
      for (const OnConflict way : {OnConflict::TakeOurs, OnConflict::TakeTheirs}) {
        const Value lamp = must(Value::parse(versions.merge(way).bytes))["nodes"]["l"];
        EXPECT_EQ(lamp["overrides"]["pole"]["removed"].isNull(), oursRemoves != (way == OnConflict::TakeOurs))
            << cause;
      }
    }
  }
}

TEST(Merge, AnotherKindOfSourceConflictsWithAnyInterestInTheParts) {
  const std::string old = "'pole': {'scale': 3}";
  const std::string mesh =
      sceneOfLines({"'l': {'mesh': {}}", "'c': {'components': {'A': {'to': {'$ref': 'l'}}}}"});
  for (const auto& [kept, cause] : std::vector<std::pair<std::string, std::string>>{
           {lampAndNode(old + ", 'bulb': {'scale': 2}"), R"(edited "bulb")"},
           {lampAndNode("'pole': {'scale': 2}"), R"(edited "pole")"},
           {lampAndNode(old + ", 'arm': {'children': {'n': {}}}"), R"(gave "arm" the child "n")"}}) {
    for (const bool oursChanges : {true, false}) {
      const ThreeVersions versions{lampAndNode(old), oursChanges ? mesh : kept, oursChanges ? kept : mesh};
      EXPECT_THAT(versions.causes(),
                  ElementsAre(testing::AllOf(HasSubstr("changed its source"), HasSubstr(cause))));
      EXPECT_THAT(versions.merge().bytes, HasSubstr("<<<<<<< ours"));
      EXPECT_EQ(must(Value::parse(versions.merge(OnConflict::TakeOurs).bytes)),
                must(Value::parse(versions.ours)));
      EXPECT_EQ(must(Value::parse(versions.merge(OnConflict::TakeTheirs).bytes)),
                must(Value::parse(versions.theirs)));
    }
  }
  EXPECT_THAT((ThreeVersions{lampAndNode(old), mesh, lampAndNode(old, "l/arm")}.causes()),
              ElementsAre(HasSubstr(R"(made "c" refer to "arm")")));
  EXPECT_THAT(
      (ThreeVersions{lampAndNode(old), mesh, lampAndNode(old, "l", "'prefab': 'lamp', 'scale': 2")}.causes()),
      ElementsAre());
}

TEST(Merge, ARemovedPartTakesTheFilesNodesUnderItAlong) {
  const std::string hung = "'arm': {'children': {'n': {}}}";
  const auto causes = [&](const std::string& theirs) {
    return ThreeVersions{lampAndNode(hung), lampAndNode(hung + ", 'pole': {'removed': true}"), theirs}
        .causes();
  };
  EXPECT_THAT(causes(lampAndNode("'arm': {'children': {'n': {'scale': 2}}}")),
              ElementsAre(HasSubstr(R"(edited "n")")));
  EXPECT_THAT(causes(lampAndNode(hung, "n")), ElementsAre(HasSubstr(R"(made "c" refer to "n")")));
  EXPECT_THAT(causes(lampAndNode(hung, "c")), ElementsAre());
}

TEST(Merge, ARemovedPartLeavesOtherPartsAndOldReferencesAlone) {
  EXPECT_THAT((ThreeVersions{lampAndNode("", "l/arm"), lampAndNode("'arm': {'removed': true}", "l/arm"),
                             lampAndNode("'pole': {'scale': 2}, 'bulb': {'scale': 2}", "l/pole/arm")}
                   .causes()),
              ElementsAre());
}

TEST(Merge, WithoutThePrefabAddressesSayWhatIsBelowARemovedPart) {
  for (const char* source : {"'prefab': 'missing'", "'model': 'fox.glb'"}) {
    const auto causes = [&](std::string_view target) {
      return ThreeVersions{lampAndNode("", "l", source), lampAndNode("'a': {'removed': true}", "l", source),
                           lampAndNode("", target, source)}
          .causes();
    };
    EXPECT_THAT(causes("l/a/b"), ElementsAre(HasSubstr(R"(refer to "a/b")")));
    EXPECT_THAT(causes("l/ab"), ElementsAre());
  }
}

TEST(Diff, RefusesAKeyedAssetBesideSceneText) {
  const SceneVersion keyed{R"({"kind": "scene", "entities": {"a": {}}})", "keyed"};
  const SceneVersion text{sceneOfLines({"'a': {}"}), "text"};
  EXPECT_EQ(codeOf(diffScenes(text, keyed)), "unsupported");
  EXPECT_EQ(codeOf(mergeScenes(text, text, keyed)), "unsupported");
  EXPECT_THAT(must(diffScenes(keyed, keyed)), testing::IsEmpty());
}

TEST(Merge, KeysAndPlacesConflict) {
  const std::string base = sceneOfLines({"'a': {}", "'b': {}"});
  const auto check = [&](const std::string& ours, const std::string& theirs, const std::string& cause) {
    const ThreeVersions versions{base, ours, theirs};
    EXPECT_THAT(versions.causes(), testing::Contains(HasSubstr(cause)));
    EXPECT_TRUE(must(Value::parse(versions.merge(OnConflict::TakeOurs).bytes)) == must(Value::parse(ours)))
        << cause;
    EXPECT_TRUE(must(Value::parse(versions.merge(OnConflict::TakeTheirs).bytes)) ==
                must(Value::parse(theirs)))
        << cause;
  };
  check(sceneOfLines({"'a': {}", "'b': {}", "'n': {'scale': 1}"}),
        sceneOfLines({"'a': {'children': {'n': {}}}", "'b': {}"}), "n: added on both sides");
  check(sceneOfLines({"'a': {'children': {'b': {}}}"}), sceneOfLines({"'b': {'children': {'a': {}}}"}),
        "make a loop");
  check(sceneOfLines({"'x': {'was': ['a']}", "'b': {}"}), sceneOfLines({"'y': {'was': ['a']}", "'b': {}"}),
        "a: renamed two ways");
  check(sceneOfLines({"'a': {'eulerAngles': [1, 0, 0]}", "'b': {}"}),
        sceneOfLines({"'a': {'rotation': [0, 0, 0, 1]}", "'b': {}"}), "a eulerAngles");
  check(sceneOfLines({"'a': {'mesh': {}}", "'b': {}"}), sceneOfLines({"'a': {'light': {}}", "'b': {}"}),
        "a mesh: set two ways");
  check(sceneOfLines({"'a': {'mesh': {'kind': 'plane'}}", "'b': {}"}),
        sceneOfLines({"'a': {'mesh': {'size': [1, 2, 3]}}", "'b': {}"}), "a mesh: set two ways");
}

TEST(Merge, AnEmptyBaseWorksAndABrokenSideDoesNot) {
  EXPECT_EQ(
      (ThreeVersions{"", sceneOfLines({"'a': {}", "'b': {}"}), sceneOfLines({"'a': {}", "'c': {}"})}.clean()),
      sceneOfLines({"'a': {}", "'b': {}", "'c': {}"}));
  EXPECT_EQ(mergeScenes({"{}", "base"}, {"{}", "ours"}, {"{", "theirs"}).error().first().where.file,
            "theirs");
}

std::vector<std::string> diffLines(const std::string& before, const std::string& after) {
  std::vector<std::string> lines;
  for (const Difference& difference : must(diffScenes({before, "a"}, {after, "b"}, withLampPrefab())))
    lines.push_back(difference.text());
  return lines;
}

TEST(Diff, LayoutAndSpellingMakeNoDifference) {
  EXPECT_THAT(
      diffLines(
          sceneOfLines({"'a': {'scale': 10, 'prefab': 'lamp', 'overrides': {'pole/arm': {'scale': 1}}}"}),
          R"({"diorama":1,"nodes":{/**/"a":{"prefab":"lamp","overrides":{"arm":{"scale":1.0}},"scale":1e1,"children":{}}}})"),
      ElementsAre());
}

TEST(Diff, ListsEachKindOfChangeOnce) {
  EXPECT_THAT(
      diffLines(
          sceneOfLines({"'a': {}", "'b': {'components': {'A': {'to': {'$ref': 'a'}}}}", "'c': {}", "'d': {}",
                        "'gone': {}", "'l': {'prefab': 'lamp', 'overrides': {'arm': {'scale': 1}}}"}),
          sceneOfLines({"'d': {}", "'z': {'was': ['a']}",
                        "'b': {'components': {'A': {'to': {'$ref': 'z'}}, 'B': {}}}",
                        "'l': {'prefab': 'lamp', 'overrides': {'bulb': {'material': {'unlit': true}, "
                        "'children': {'c': {}, 'n': {}}}}}"})),
      ElementsAre("removed   gone: {}", "reordered d: index 3 -> 0", "renamed   z: was a",
                  "changed   b components.B: (none) -> {}", "changed   l/bulb material.unlit: (none) -> true",
                  "changed   l/arm scale: 1 -> (none)", "moved     c: the top -> l/bulb",
                  "added     n under l/bulb: {}"));
}

}  // namespace
}  // namespace diorama::test
