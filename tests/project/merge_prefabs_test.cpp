// Diff and merge of roots, parameters, variant sets and layers.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <diorama/merge.hpp>
#include <map>

#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A file of version 2 with these members. Single quotes stand for double ones.
std::string newScene(const std::string& members) {
  return "{\"diorama\": 2, " + withDoubleQuotes(members) + "}\n";
}

/// The value in a form that shows the order of the sets and their choices, but of nothing else.
Value withChoiceOrder(const std::string& text) {
  Value scene = must(Value::parse(text));
  Value order = Value::Array{};
  for (const auto& [set, choices] : scene["variants"].members()) {
    for (const Value::Member& choice : choices.members()) order.push(set + "=" + choice.first);
  }
  scene.set("order", order);
  return scene;
}

class MergingPrefabs : public testing::Test {
 protected:
  /// The base, ours and theirs.
  using Three = std::array<std::string, 3>;

  /// Gives each version a prefab; "" for none.
  void prefab(const std::string& path, const Three& members) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (!members[i].empty()) files_[i]->write(path, newScene(members[i]));
    }
  }
  void prefab(const std::string& path, const std::string& members) {
    prefab(path, Three{members, members, members});
  }

  MergedScene merge(const Three& members, OnConflict way = OnConflict::Mark, bool swapped = false) const {
    const auto version = [&](std::size_t i) {
      return SceneVersion{newScene(members[i]), "main", "", separate ? files_[i] : nullptr};
    };
    return must(mergeScenes(version(0), version(swapped ? 2 : 1), version(swapped ? 1 : 2), way,
                            {"main", files_[1]}));
  }

  static void expectClean(const MergedScene& merged, const std::string& expected) {
    ASSERT_TRUE(merged.conflicts.empty()) << merged.conflicts[0].text();
    EXPECT_TRUE(withChoiceOrder(merged.bytes) == withChoiceOrder(newScene(expected)))
        << merged.bytes << newScene(expected);
  }

  /// Whichever side is ours.
  void expectMerge(const Three& members, const std::string& expected) const {
    for (const bool swapped : {false, true}) expectClean(merge(members, OnConflict::Mark, swapped), expected);
  }

  std::vector<std::string> causes(const Three& members) const {
    std::vector<std::string> lines;
    for (const Conflict& conflict : merge(members).conflicts)
      lines.push_back(conflict.text().substr(0, conflict.text().find('\n')));
    return lines;
  }

  /// The side that wins gets its own text.
  void expectConflict(const Three& members, const std::string& cause) const {
    EXPECT_THAT(causes(members), testing::Contains(HasSubstr(cause)));
    for (const bool swapped : {false, true}) {
      EXPECT_THAT(merge(members, OnConflict::Mark, swapped).bytes, HasSubstr("<<<<<<< ours"));
      for (const OnConflict way : {OnConflict::TakeOurs, OnConflict::TakeTheirs}) {
        const std::string settled = merge(members, way, swapped).bytes;
        const std::string expected = newScene(members[swapped == (way == OnConflict::TakeOurs) ? 2 : 1]);
        EXPECT_TRUE(withChoiceOrder(settled) == withChoiceOrder(expected)) << cause << "\n"
                                                                           << settled << expected;
      }
    }
  }

  static std::string roofs(const std::string& choices, const std::string& nodes = "'top': {}") {
    return fmt::format("'variants': {{'roof': {{{}}}}}, 'nodes': {{{}}}", choices, nodes);
  }

  static std::vector<std::string> differences(const std::string& before, const std::string& after) {
    std::vector<std::string> lines;
    for (const Difference& difference : must(diffScenes({newScene(before), "a"}, {newScene(after), "b"})))
      lines.push_back(difference.text());
    return lines;
  }

  /// Whether each version comes with its own prefabs, as in git. If not, all see ours.
  bool separate = true;

 private:
  std::array<std::shared_ptr<MemoryFiles>, 3> files_{
      std::make_shared<MemoryFiles>(), std::make_shared<MemoryFiles>(), std::make_shared<MemoryFiles>()};
};

TEST_F(MergingPrefabs, BothSidesAddARoot) {
  expectMerge({"'nodes': {'a': {}}", "'root': {'mesh': {}, 'tags': ['x']}, 'nodes': {'a': {}, 'b': {}}",
               "'nodes': {'a': {'scale': 2}}, 'root': {'components': {'Health': {}}}"},
              "'root': {'mesh': {}, 'tags': ['x'], 'components': {'Health': {}}}, 'nodes': {'a': {'scale': "
              "2}, 'b': {}}");
  expectConflict({"'nodes': {}", "'root': {'mesh': {}}, 'nodes': {}", "'root': {'light': {}}, 'nodes': {}"},
                 "__root mesh: set two ways");
}

TEST_F(MergingPrefabs, ARootThatOneSideChangedKeepsItsIndentation) {
  const auto scene = [](const std::string& scale, const std::string& nodes) {
    return "\n  'root': {\n    'scale': " + scale + "\n  },\n  'nodes': {" + nodes + "}\n";
  };
  EXPECT_EQ(merge({scene("1", ""), scene("1", "'a': {}"), scene("2", "")}).bytes,
            newScene(scene("2", "'a': {}")));
}

TEST_F(MergingPrefabs, AChangeThatNeedsTheFileOfACellIsNeverLostInSilence) {
  prefab("main.cells/0.scene.json", "'nodes': {'well': {'position': [1, 0, 0]}}");
  const std::string partitioned =
      "'nodes': {'cell': {'prefab': 'main.cells/0.scene.json', 'position': [4, 0, 0]";
  const std::string base = "'nodes': {'well': {'position': [5, 0, 0]}}";
  expectMerge({base, partitioned + "}}", "'nodes': {'well': {'position': [7, 0, 0]}}"},
              partitioned + ", 'overrides': {'well': {'position': [3, 0, 0]}}}}");
  const Three renamed{base, partitioned + "}}",
                      "'nodes': {'spring': {'position': [5, 0, 0], 'was': ['well']}}"};
  const MergedScene kept = merge(renamed, OnConflict::TakeOurs);
  EXPECT_EQ(kept.bytes, newScene(renamed[1]));
  EXPECT_EQ(kept.conflicts.size(), 1);
  EXPECT_ANY_THROW(merge(renamed, OnConflict::TakeTheirs));
}

TEST_F(MergingPrefabs, ARootIsNoSiblingOfTheNodesThatASideAdds) {
  expectMerge({"'root': {}, 'nodes': {'a': {}}", "'root': {'scale': 2}, 'nodes': {'a': {}}",
               "'root': {}, 'nodes': {'first': {}, 'a': {}}"},
              "'root': {'scale': 2}, 'nodes': {'first': {}, 'a': {}}");
}

TEST_F(MergingPrefabs, ADroppedRootIsOneWhoseFieldsWereDropped) {
  expectMerge({"'root': {'scale': 2}, 'nodes': {}", "'nodes': {}",
               "'root': {'scale': 2, 'tags': ['x']}, 'nodes': {}"},
              "'root': {'tags': ['x']}, 'nodes': {}");
  expectMerge(
      {"'root': {'scale': 2}, 'nodes': {}", "'nodes': {}", "'root': {'scale': 2}, 'nodes': {'a': {}}"},
      "'nodes': {'a': {}}");
}

TEST_F(MergingPrefabs, OneSideUpgradesAndUsesVersionTwo) {
  const std::string upgraded =
      "'params': {'n': 2}, 'root': {'mesh': {}}, 'nodes': {'a': {}, 'b': {'scale': {'$param': 'n'}}}";
  expectClean(
      must(mergeScenes({R"({"nodes": {"a": {}}})", "base"}, {R"({"nodes": {"a": {"scale": 3}}})", "ours"},
                       {newScene(upgraded), "theirs"})),
      "'params': {'n': 2}, 'root': {'mesh': {}}, 'nodes': {'a': {'scale': 3}, 'b': {'scale': {'$param': "
      "'n'}}}");
}

TEST_F(MergingPrefabs, DifferentParametersAndArgumentsMerge) {
  expectMerge({"'nodes': {'h': {'prefab': 'p', 'args': {'a': 1}}}",
               "'params': {'x': 1}, 'nodes': {'h': {'prefab': 'p'}}",
               "'params': {'y': 2}, 'nodes': {'h': {'prefab': 'p', 'args': {'a': 1, 'b': 2}}}"},
              "'params': {'x': 1, 'y': 2}, 'nodes': {'h': {'prefab': 'p', 'args': {'b': 2}}}");
  expectMerge({"'params': {'x': 1}", "'params': {'x': {'default': 1, 'max': 9}}", "'params': {'x': 5}"},
              "'params': {'x': {'default': 5, 'max': 9}}");
  expectClean(merge({"'params': {'s': {'type': 'string', 'choices': ['a']}}",
                     "'params': {'s': {'type': 'string', 'choices': ['a', 'b']}}",
                     "'params': {'s': {'type': 'string', 'choices': ['a', 'c']}}"}),
              "'params': {'s': {'type': 'string', 'choices': ['a', 'b', 'c']}}");
}

TEST_F(MergingPrefabs, AParameterInAFieldIsOneValue) {
  const auto with = [](const char* material) {
    return fmt::format("'nodes': {{'a': {{'mesh': {{}}, 'material': {}}}}}", material);
  };
  expectConflict({with("{'opacity': 1}"), with("{'$param': 'm'}"), with("{'opacity': 1, 'unlit': true}")},
                 "a material: set two ways");
}

TEST_F(MergingPrefabs, ValuesForAPrefabsRootMergeBesideThePrefab) {
  const auto with = [](const char* fields) { return fmt::format("'nodes': {{'a': {{{}}}}}", fields); };
  expectMerge({with("'prefab': 'p', 'light': {'range': 1}"), with("'prefab': 'q', 'light': {'range': 1}"),
               with("'prefab': 'p', 'light': {'range': 2}")},
              with("'prefab': 'q', 'light': {'range': 2}"));
  const auto part = [&](const char* fields) {
    return with(fmt::format("'prefab': 'p', 'overrides': {{'b': {{{}}}}}", fields).c_str());
  };
  expectMerge(
      {part("'scale': 2"), part("'scale': 2, 'prefab': 'q'"), part("'scale': 2, 'light': {'range': 2}")},
      part("'scale': 2, 'prefab': 'q', 'light': {'range': 2}"));
  expectConflict(
      {part("'scale': 2"), part("'scale': 2, 'prefab': 'q'"), part("'scale': 2, 'model': 'm.glb'")},
      "set two ways");
}

TEST_F(MergingPrefabs, NewChoicesComeAfterTheDefaultWithTheirNodes) {
  const std::string flat = "'flat': {'top': {'children': {'rail': {}}}}";
  const std::string dome =
      "'none': {}, 'dome': {'top': {'scale': 2, 'children': {'spire': {'children': {'cock': {}}}}}}";
  expectClean(merge({roofs("'gable': {}"), roofs("'gable': {}, " + flat), roofs("'gable': {}, " + dome)}),
              roofs("'gable': {}, " + flat + ", " + dome));
  expectMerge({"'nodes': {'top': {}}", "'nodes': {'top': {'scale': 3}}", roofs(dome)},
              roofs(dome, "'top': {'scale': 3}"));
}

TEST_F(MergingPrefabs, ANewDefaultAndANewOrderOfSetsAreKept) {
  expectMerge({roofs("'a': {}, 'b': {}"), roofs("'a': {}, 'b': {}, 'c': {}"),
               roofs("'b': {}, 'a': {'top': {'scale': 2}}")},
              roofs("'b': {}, 'c': {}, 'a': {'top': {'scale': 2}}"));
  expectMerge({roofs("'a': {}"), roofs("'a': {}, 'c': {}"), roofs("'first': {}, 'a': {}")},
              roofs("'first': {}, 'a': {}, 'c': {}"));
  expectMerge({"'variants': {'s': {'a': {}}, 't': {'a': {}}}", "'variants': {'t': {'a': {}}, 's': {'a': {}}}",
               "'variants': {'s': {'a': {}, 'b': {}}, 't': {'a': {}}}"},
              "'variants': {'t': {'a': {}}, 's': {'a': {}, 'b': {}}}");
}

TEST_F(MergingPrefabs, ChoicesThatAreReorderedKeepTheirComments) {
  const auto text = [](const char* choices) {
    return fmt::format("'variants': {{'roof': {{\n{}\n}}}}", choices);
  };
  EXPECT_EQ(merge({text("  // A.\n  'a': {}, // After.\n  'b': {}"),
                   text("  // A.\n  'a': {}, // After.\n  'b': {'top': {}}"),
                   text("  'b': {},\n  // A.\n  'a': {} // After.")})
                .bytes,
            newScene(text("  'b': {'top': {}},\n  // A.\n  'a': {} // After.")));
}

TEST_F(MergingPrefabs, TwoNewDefaultsConflictUnlessABaseHasTheSet) {
  const Three versions{roofs("'a': {}"), roofs("'b': {}, 'a': {}"), roofs("'c': {}, 'a': {}")};
  EXPECT_THAT(causes(versions),
              ElementsAre("/ variants.roof: the sides put different choices first, as the default"));
  EXPECT_EQ(withChoiceOrder(merge(versions, OnConflict::TakeTheirs).bytes),
            withChoiceOrder(newScene(roofs("'c': {}, 'b': {}, 'a': {}"))));
  prefab("house", roofs("'a': {}"));
  const std::string root = "'root': {'prefab': 'house'}";
  expectClean(
      merge({root, root + ", 'variants': {'roof': {'b': {}}}", root + ", 'variants': {'roof': {'c': {}}}"}),
      root + ", 'variants': {'roof': {'b': {}, 'c': {}}}");
}

TEST_F(MergingPrefabs, ARemovedChoiceGoesWithItsNodes) {
  const std::string flat = ", 'flat': {'top': {'scale': 2, 'children': {'rail': {}}}}";
  expectMerge({roofs("'a': {}" + flat), roofs("'a': {}"), roofs("'a': {}" + flat + ", 'c': {}")},
              roofs("'a': {}, 'c': {}"));
}

TEST_F(MergingPrefabs, ARemovedChoiceConflictsWithAnyInterestInIt) {
  const auto with = [](const char* block) {
    return roofs(fmt::format("'a': {{}}, 'flat': {{{}}}, 'z': {{}}", block));
  };
  const std::string base = with("'top': {'scale': 2, 'children': {'rail': {}}}");
  for (const auto& [kept, cause] : std::map<std::string, std::string>{
           {with("'top': {'scale': 2, 'visible': false, 'children': {'rail': {}}}"),
            R"(edited its override of "top")"},
           {with("'top': {'scale': 2, 'children': {'rail': {}, 'pot': {}}}"), R"(gave it the node "pot")"},
           {with("'top': {'scale': 2, 'children': {'rail': {'scale': 3}}}"),
            R"(still wants its node "rail")"},
           {"'params': {'roof': 'flat'}, " + base, R"(made "flat" the default)"}}) {
    const Three versions{base, roofs("'a': {}, 'z': {}"), kept};
    EXPECT_THAT(causes(versions),
                testing::Contains("/ variants.roof.flat: ours removed it, and theirs " + cause));
    if (!kept.starts_with("'params'")) expectConflict(versions, cause);
  }
  expectConflict({roofs("'a': {}"), "'nodes': {'top': {}}", roofs("'a': {}, 'b': {}")},
                 R"(gave it the choice "b")");
}

TEST_F(MergingPrefabs, ARemovedParameterConflictsWithANewUse) {
  const Three versions{"'params': {'n': 1}, 'nodes': {'a': {}}", "'nodes': {'a': {}}",
                       "'params': {'n': 1}, 'nodes': {'a': {'scale': {'$expr': '2 * n'}}}"};
  EXPECT_THAT(causes(versions), ElementsAre(R"(/ params.n: ours removed it, and theirs used it in "a")"));
  EXPECT_EQ(withChoiceOrder(merge(versions, OnConflict::TakeTheirs).bytes),
            withChoiceOrder(newScene(versions[2])));
}

TEST_F(MergingPrefabs, ARemovedNodeConflictsWithANewChoiceOrParentThatNamesIt) {
  EXPECT_THAT(
      causes({roofs("'a': {}"), roofs("'a': {}", ""), roofs("'a': {}, 'b': {'top': {'scale': 2}}")}),
      ElementsAre(R"(top: ours removed it, and theirs made the choice "b" of "roof" refer to "top")"));
  EXPECT_THAT(causes({"'nodes': {'top': {}, 'i': {'prefab': 'p'}}", "'nodes': {'i': {'prefab': 'p'}}",
                      "'nodes': {'top': {}, 'i': {'prefab': 'p', 'overrides': {'x': {'parent': 'top'}}}}"}),
              ElementsAre(HasSubstr(R"(made "i" refer to "top")")));
}

TEST_F(MergingPrefabs, ChoicesParentsAndDefaultsFollowARenamedNode) {
  const auto with = [](const char* key, const char* was, bool edited) {
    const std::string added =
        edited ? fmt::format(", 'b': {{'i/x': {{'parent': '{0}'}}, '{0}': {{'scale': 2}}}}", key) : "";
    return (edited ? fmt::format("'params': {{'to': {{'$ref': '{}'}}}}, ", key) : "") +
           roofs(fmt::format("'a': {{'{}': {{'children': {{'n': {{{}}}{}}}}}}}{}", key,
                             edited ? "'scale': 4" : "", edited ? ", 'm': {}" : "", added),
                 fmt::format("'{}': {{{}}}, 'i': {{'prefab': 'p'}}", key, was));
  };
  expectMerge({with("top", "", false), with("cap", "'was': ['top']", false), with("top", "", true)},
              with("cap", "'was': ['top']", true));
}

TEST_F(MergingPrefabs, TwoSpellingsInAChoiceAreOneOverride) {
  const std::string nodes = "'top': {'children': {'b': {}}}";
  EXPECT_THAT(causes({roofs("'a': {}", nodes), roofs("'a': {'b': {'scale': 1}}", nodes),
                      roofs("'a': {'top/b': {'scale': 2}}", nodes)}),
              ElementsAre("/ variants.roof.a.b.scale: set two ways"));
}

TEST_F(MergingPrefabs, ARenamedParameterTakesTheOtherSidesDefaultAndUses) {
  expectMerge(
      {"'params': {'n': 1}, 'nodes': {'a': {'scale': {'$param': 'n'}}}",
       "'params': {'size': {'default': 1, 'was': ['n']}, 'n': true}, 'nodes': {'a': {'scale': {'$param': "
       "'size'}}}",
       "'params': {'n': 5}, 'nodes': {'a': {'scale': {'$expr': 'n + math.n'}}, 'b': {'position': [0, "
       "{'$param': 'n'}, 0]}}"},
      "'params': {'size': {'default': 5, 'was': ['n']}, 'n': true}, "
      "'nodes': {'a': {'scale': {'$expr': 'size + math.n'}}, 'b': {'position': [0, {'$param': 'size'}, 0]}}");
  expectConflict({"'params': {'n': 1}", "'params': {'a': {'default': 1, 'was': ['n']}}",
                  "'params': {'b': {'default': 1, 'was': ['n']}}"},
                 "/ params.n: renamed two ways");
}

TEST_F(MergingPrefabs, ARenamedSetAndChoiceTakeTheOtherSidesEditsAndDefault) {
  expectMerge({roofs("'a': {}, 'flat': {}"),
               "'params': {'lid': {'was': ['roof']}}, 'variants': {'lid': {'a': {}, 'low': {'__was': "
               "['flat']}}}, 'nodes': {'top': {}}",
               "'params': {'roof': 'flat'}, " + roofs("'a': {}, 'flat': {'top': {'children': {'n': {}}}}",
                                                      "'top': {'visible': {'$expr': 'roof == \\'flat\\''}}")},
              "'params': {'lid': {'was': ['roof'], 'default': 'low'}}, "
              "'variants': {'lid': {'a': {}, 'low': {'__was': ['flat'], 'top': {'children': {'n': {}}}}}}, "
              "'nodes': {'top': {'visible': {'$expr': 'lid == \\'low\\''}}}");
}

TEST_F(MergingPrefabs, ArgumentsFollowARenameInThePrefabsBase) {
  const std::string old = "'params': {'n': 1}, " + roofs("'a': {}, 'flat': {}");
  prefab("house",
         {old,
          "'params': {'size': {'default': 1, 'was': ['n']}}, " + roofs("'a': {}, 'low': {'__was': ['flat']}"),
          old});
  prefab("villa", "'root': {'prefab': 'house'}");
  const auto with = [](const char* args) {
    return fmt::format("'nodes': {{'h': {{'prefab': 'villa', 'args': {{{}}}}}}}", args);
  };
  for (const bool inGit : {true, false}) {
    separate = inGit;
    expectMerge({with("'n': 2"), with("'size': 2"), with("'n': 3, 'roof': 'flat'")},
                with("'size': 3, 'roof': 'low'"));
  }
}

TEST_F(MergingPrefabs, OverridesFollowARenameInANestedCell) {
  prefab("cellar",
         {"'nodes': {'lamp': {}}", "'nodes': {'torch': {'was': ['lamp']}}", "'nodes': {'lamp': {}}"});
  prefab("town", "'nodes': {'cellar': {'prefab': 'cellar', 'stream': {}}}");
  const auto with = [](const char* key, int distance, int scale) {
    return fmt::format(
        "'nodes': {{'t': {{'prefab': 'town', 'stream': {{'distance': {}}}, 'overrides': {{'cellar/{}': "
        "{{'scale': {}}}}}}}}}",
        distance, key, scale);
  };
  expectMerge({with("lamp", 5, 2), with("torch", 9, 2), with("lamp", 5, 3)}, with("torch", 9, 3));
}

TEST_F(MergingPrefabs, ALayersOverridesFollowARenameTwoBasesDown) {
  const std::string old = "'nodes': {'lamp': {}, 'i': {'prefab': 'p'}}";
  prefab("level",
         {old, "'nodes': {'torch': {'was': ['lamp']}, 'lamp': {'mesh': {}}, 'i': {'prefab': 'p'}}", old});
  prefab("dusk", "'root': {'prefab': 'level'}");
  const auto with = [](const std::string& key, bool edited) {
    const std::string more = edited ? fmt::format(", 'i': {{'parent': '{}'}}", key) : "";
    return fmt::format("'root': {{'prefab': 'dusk', 'overrides': {{'{}': {{'scale': {}}}{}}}}}", key,
                       edited ? 3 : 2, more) +
           (edited ? fmt::format(", 'variants': {{'s': {{'a': {{'{}': {{'visible': false}}}}}}}}", key) : "");
  };
  expectMerge({with("lamp", false), with("torch", false), with("lamp", true)}, with("torch", true));
}

TEST_F(MergingPrefabs, ANodeThatALayerRemovesConflictsWithANewReferenceBelowIt) {
  prefab("level", "'nodes': {'pole': {'children': {'arm': {}}}}");
  EXPECT_THAT(
      causes({"'root': {'prefab': 'level'}",
              "'root': {'prefab': 'level', 'overrides': {'pole': {'removed': true}}}",
              "'root': {'prefab': 'level'}, 'nodes': {'n': {'components': {'A': {'to': {'$ref': 'arm'}}}}}"}),
      ElementsAre(R"(__root/pole: ours removed this part, and theirs made "n" refer to "arm")"));
}

TEST_F(MergingPrefabs, ThePartsOfARecursivePrefabOrOfACircleOfBasesStayApart) {
  prefab("tree", "'nodes': {'twig': {'prefab': 'tree'}}");
  prefab("egg", "'root': {'prefab': 'hen'}");
  prefab("hen", "'root': {'prefab': 'egg'}");
  prefab("fox", "'root': {'model': 'fox.glb'}");
  for (const char* path : {"tree", "egg", "fox"}) {
    const auto with = [&](const char* overrides) {
      return fmt::format("'nodes': {{'t': {{'prefab': '{}', 'overrides': {{{}}}}}}}", path, overrides);
    };
    expectMerge({with(""), with("'twig': {'scale': 2}"), with("'twig/twig': {'scale': 3}")},
                with("'twig': {'scale': 2}, 'twig/twig': {'scale': 3}"));
  }
}

constexpr const char* kGoblinPrefab =
    "'root': {'mesh': {'size': 1}, 'tags': ['foe'], 'components': {'Health': {'hp': 10}, 'Spin': {}}}, "
    "'nodes': {'torch': {}}";
constexpr const char* kPlainGoblin =
    "'nodes': {'g': {'mesh': {'size': 1}, 'position': [1, 0, 0], 'tags': ['foe'], "
    "'components': {'Health': {'hp': 10}, 'Spin': {}}, 'children': {'torch': {}}}}";
constexpr const char* kGoblinInstance = "'nodes': {'g': {'prefab': 'goblin', 'position': [1, 0, 0]}}";
constexpr const char* kEditedPlainGoblin =
    "'variants': {'s': {'a': {'torch': {'visible': false}}}}, "
    "'nodes': {'g': {'mesh': {'size': 2}, 'position': [2, 0, 0], 'tags': ['foe'], "
    "'components': {'Health': {'hp': 20}}, 'children': {'torch': {'scale': 3}}}}";
constexpr const char* kEditedGoblinInstance =
    "'variants': {'s': {'a': {'g/torch': {'visible': false}}}}, "
    "'nodes': {'g': {'prefab': 'goblin', 'position': [2, 0, 0], 'mesh': {'size': 2}, "
    "'components': {'Health': {'hp': 20}, 'Spin': null}, 'overrides': {'torch': {'scale': 3}}}}";

TEST_F(MergingPrefabs, EditsFollowAnExtractionOntoTheInstance) {
  prefab("goblin", {"", kGoblinPrefab, ""});
  expectMerge({kPlainGoblin, kGoblinInstance, kEditedPlainGoblin}, kEditedGoblinInstance);
}

TEST_F(MergingPrefabs, EditsFollowAnUnpackingOntoTheNodes) {
  prefab("goblin", kGoblinPrefab);
  expectMerge({kGoblinInstance, kPlainGoblin, kEditedGoblinInstance}, kEditedPlainGoblin);
}

TEST_F(MergingPrefabs, AFieldThatWentIntoARootCannotBeDroppedInSilence) {
  prefab("goblin", {"", kGoblinPrefab, ""});
  std::string untagged = kPlainGoblin;
  untagged.erase(untagged.find("'tags'"), std::string_view("'tags': ['foe'], ").size());
  expectConflict({kPlainGoblin, kGoblinInstance, untagged}, "changed its tags");
}

TEST_F(MergingPrefabs, EditsFollowAnInstanceThatBecameAVariantAndBack) {
  prefab("house", "'params': {'n': 1}, 'nodes': {'door': {}}");
  prefab("villa", "'root': {'prefab': 'house', 'args': {'n': 2}, 'overrides': {'door': {'scale': 2}}}");
  const auto house = [](int n, int scale) {
    return fmt::format(
        "'nodes': {{'h': {{'prefab': 'house', 'args': {{'n': {}}}, 'overrides': {{'door': {{'scale': "
        "{}}}}}}}}}",
        n, scale);
  };
  const std::string villa = "'nodes': {'h': {'prefab': 'villa'}}";
  expectMerge({house(2, 2), villa, house(3, 4)},
              "'nodes': {'h': {'prefab': 'villa', 'args': {'n': 3}, 'overrides': {'door': {'scale': 4}}}}");
  expectMerge(
      {villa, house(2, 2), "'nodes': {'h': {'prefab': 'villa', 'overrides': {'door': {'scale': 4}}}}"},
      house(2, 4));
}

TEST_F(MergingPrefabs, ANewArgumentConflictsWithAnUnpacking) {
  prefab("box", "'params': {'n': 1}, 'nodes': {'lid': {'scale': {'$param': 'n'}}}");
  expectConflict({"'nodes': {'b': {'prefab': 'box'}}", "'nodes': {'b': {'children': {'lid': {'scale': 1}}}}",
                  "'nodes': {'b': {'prefab': 'box', 'args': {'n': 2}}}"},
                 "changed its arguments");
}

TEST_F(MergingPrefabs, KeyedAssetsMergeTheirChoices) {
  const auto keyed = [](const std::string& choice, const std::string& entity) {
    return SceneVersion{newScene("'kind': 'scene', 'variantSets': {'s': {'a': {'overrides': []}" + choice +
                                 "}}, 'entities': {'__root': {'components': {}}" + entity + "}"),
                        "keyed"};
  };
  const std::string choice = ", 'c': {'overrides': [{'target': ['__root'], 'components': {}}]}";
  const std::string entity = ", 'n': {'components': {'ChildOf': {'parent': '__root', 'choice': ['s', 'c']}}}";
  EXPECT_EQ(
      must(mergeScenes(keyed("", ""), keyed(", 'b': {'overrides': []}", ""), keyed(choice, entity))).bytes,
      keyed(", 'b': {'overrides': []}" + choice, entity).bytes);
}

TEST_F(MergingPrefabs, ADiffListsRootsChoicesAndTheirOrder) {
  EXPECT_THAT(
      differences(
          roofs("'a': {}, 'b': {'top': {'scale': 1}}"),
          "'root': {'scale': 2}, 'params': {'n': 1}, " +
              roofs("'b': {'top': {'scale': {'$param': 'n'}, 'children': {'rail': {}}}}, 'a': {}, 'c': {}")),
      testing::UnorderedElementsAre(
          "changed   / params.n: (none) -> 1", HasSubstr("reordered / variants.roof."),
          R"(changed   / variants.roof.b.top.scale: 1 -> {"$param": "n"})",
          "changed   / variants.roof.c: (none) -> {}", R"(added     __root: {"scale": 2})",
          "added     rail under /variants/roof/b/top: {}"));
}

TEST_F(MergingPrefabs, ADiffShowsARenameOnceWhateverUsesTheName) {
  EXPECT_THAT(differences("'params': {'n': 1}, " + roofs("'a': {'top': {'children': {'r': {}}}}",
                                                         "'top': {'scale': {'$param': 'n'}}"),
                          "'params': {'m': {'default': 1, 'was': ['n']}}, " +
                              roofs("'b': {'cap': {'children': {'r': {}}}, '__was': ['a']}",
                                    "'cap': {'scale': {'$param': 'm'}, 'was': ['top']}")),
              ElementsAre("renamed   / params.m: was n", "renamed   / variants.roof.b: was a",
                          "renamed   cap: was top"));
}

}  // namespace
}  // namespace diorama::test
