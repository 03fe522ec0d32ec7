// Renaming parameters, variant sets and choices.
#include "compose/parameters/expression_names.hpp"
#include "refactor/named_project.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ParameterNames : public NamedProject {
 protected:
  Refactored rename(const std::string& name, const std::string& from, const std::string& to) const {
    return inScene(name, [&](Scene scene) { return must(renameParameter(scene, from, to)); });
  }
  Refactored renameFlat(const std::string& name, const std::string& to) const {
    return inScene(name, [&](Scene scene) { return must(renameChoice(scene, "roof", "flat", to)); });
  }

  /// The names that the texts below use, and the declarations that go with them.
  struct Names {
    std::string floors = "floors";
    std::string roof = "roof";
    std::string flat = "flat";
    std::string params = "'floors': 2";
    std::string formerChoices{};
  };
  static std::map<std::string, std::string> textsWith(const Names& names) {
    std::map<std::string, std::string> texts{
        {"shed", "'params': {'floors': 1}, 'variants': {'roof': {'flat': {}}}, 'nodes': {}"},
        {"house",
         "'params': {PARAMS}, 'variants': {'ROOF': {'gable': {}, 'FLAT': {'walls': {'scale': {'$param': "
         "'FLOORS'}}WAS}}}, "
         "'nodes': {'walls': {'position': [{'$expr': 'ROOF == `FLAT` and 1 or 0'}, {'$expr': 'FLOORS * "
         "FLOORS'}, 0], "
         "'components': {'Turret': {'range': {'$param': 'FLOORS'}}}}, "
         "'annex': {'prefab': 'shed.scene.json', 'args': {'floors': {'$param': 'FLOORS'}, 'roof': 'flat'}}}"},
        {"tower",
         "'root': {'prefab': 'house.scene.json', 'args': {'ROOF': 'FLAT'}}, 'params': {'FLOORS': 5, "
         "'height': {'type': 'number', 'default': {'$expr': '3 * FLOORS'}}}, "
         "'variants': {'ROOF': {'FLAT': {'__root': {'scale': 2}}}}"},
        {"villa", "'root': {'prefab': 'house.scene.json'}, 'params': {'ROOF': {'default': 'FLAT'}}"},
        {"street", "'nodes': {'h': {'prefab': 'tower.scene.json', 'args': {'FLOORS': 3, 'ROOF': 'FLAT'}}}"},
        {"town",
         "'variants': {'era': {'old': {}, 'new': {'s/h': {'args': {'ROOF': 'FLAT'}}}}}, "
         "'nodes': {'s': {'prefab': 'street.scene.json', 'overrides': {'h': {'args': {'FLOORS': 4}}}}}"}};
    for (auto& entry : texts) {
      for (const auto& [mark, name] : {std::pair{"PARAMS", names.params},
                                       {"FLOORS", names.floors},
                                       {"ROOF", names.roof},
                                       {"FLAT", names.flat},
                                       {"WAS", names.formerChoices}}) {
        while (entry.second.find(mark) != std::string::npos)
          entry.second = replaced(entry.second, mark, name);
      }
    }
    return texts;
  }
  void writeAll(const Names& names) const {
    for (const auto& [name, text] : textsWith(names)) write(name, text);
  }
  void expectAll(const Names& names) const {
    for (const auto& [name, text] : textsWith(names)) expectFile(name, text);
    EXPECT_EQ(valueIn("town", "s/h/walls", "position"), Value(Vec3(1, 16, 0)));
    EXPECT_THAT(problemsIn("town"), IsEmpty());
  }
};

TEST(ExpressionNames, OnlyVariablesCount) {
  std::string names;
  for (const ExpressionVariable& variable :
       variablesIn("a + t.b + t:c() .. d .. 'e' .. [[f]] + ({g = h, i == 1})[j] -- k"))
    names += variable.name.text + " ";
  EXPECT_EQ(names, "a t t d h i 1 j ");
}

TEST(ExpressionNames, AComparisonIsWithAWholeString) {
  const auto compared = [](std::string_view source) {
    return variablesIn(source).back().comparedWith.value_or(ExpressionWord{"none"}).text;
  };
  EXPECT_EQ(compared("v == 'a'"), "a");
  EXPECT_EQ(compared("(\"b\" ~= v)"), "b");
  EXPECT_EQ(compared("v == 'a' .. 'b'"), "none");
  EXPECT_EQ(compared("v <= 'a'"), "none");
}

TEST_F(ParameterNames, AParameterIsRenamedWhereItIsDeclaredAndEverywhereElse) {
  for (const char* from : {"house", "tower"}) {
    writeAll({});
    EXPECT_THAT(rename(from, "floors", "storeys").warnings, IsEmpty());
    expectAll({.floors = "storeys", .params = "'storeys': {'default': 2, 'was': ['floors']}"});
  }
}

TEST_F(ParameterNames, AVariantSetRecordsItsFormerNameInParams) {
  writeAll({});
  EXPECT_THAT(rename("villa", "roof", "top").warnings, IsEmpty());
  expectAll({.roof = "top", .params = "'floors': 2, 'top': {'was': ['roof']}"});
}

TEST_F(ParameterNames, AChoiceIsRenamedInArgumentsDefaultsAndComparisons) {
  writeAll({});
  EXPECT_THAT(renameFlat("tower", "terrace").warnings, IsEmpty());
  expectAll({.flat = "terrace", .formerChoices = ", '__was': ['flat']"});
}

TEST_F(ParameterNames, UndoRestoresEveryByte) {
  writeAll({});
  const auto before = allFiles();
  inScene("house", [](Scene scene) {
    must(renameParameter(scene, "floors", "storeys"));
    must(renameChoice(scene, "roof", "flat", "terrace"));
    must(scene.workspace().undo());
    must(scene.workspace().undo());
  });
  EXPECT_EQ(allFiles(), before);
}

TEST_F(ParameterNames, ARenameBackTakesTheNameOutOfWas) {
  writeAll({});
  rename("house", "floors", "storeys");
  rename("house", "storeys", "floors");
  expectAll({.params = "'floors': {'default': 2, 'was': ['storeys']}"});
}

TEST_F(ParameterNames, FixRewritesWhatABranchWroteAndPruneThenDropsTheFormerNames) {
  writeAll({});
  rename("house", "floors", "storeys");
  renameFlat("house", "terrace");
  rename("house", "roof", "top");
  for (const auto& [name, text] : textsWith({})) {
    if (name != "house") write(name, text);
  }
  EXPECT_EQ(valueIn("town", "s/h/walls", "position"), Value(Vec3(1, 16, 0)));
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  EXPECT_THAT(codesOf(tidy(repairAddresses).warnings), testing::Each("repaired"));
  tidy(pruneFormerKeys);
  expectAll({.floors = "storeys", .roof = "top", .flat = "terrace", .params = "'storeys': 2"});
}

TEST_F(ParameterNames, AScriptThatGivesTheOldNamesStillWorksAndKeepsThem) {
  writeAll({});
  folder.write("maker.lua",
               "return { attach = function(self) game.spawn({ prefab = 'house.scene.json',\n"
               "args = { floors = 3, roof = 'flat' } }, self.node) end }");
  write("main", "'scripts': {'Maker': 'maker.lua'}, 'nodes': {'m': {'components': {'Maker': {}}}}");
  const Refactored renamed = rename("house", "floors", "storeys");
  ASSERT_THAT(codesOf(renamed.warnings), ElementsAre("not-rewritten"));
  EXPECT_EQ(renamed.warnings[0].where.line, 2);
  renameFlat("house", "terrace");
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  inGame([&](Game& game) {
    game.setMode(Mode::Play);
    must(game.open(path("main")));
    game.step();
    const World& world = game.world();
    const NodeId house = world.children(world.find("m")).at(0);
    EXPECT_EQ(world.get(world.children(house).at(0), "position"), Value(Vec3(1, 9, 0)));
  });
}

TEST_F(ParameterNames, AVariantsOwnListOfFormerNamesGainsTheOldName) {
  write("house", "'params': {'floors': {'default': 2, 'was': 'levels'}}");
  write("tower", "'root': {'prefab': 'house.scene.json'}, 'params': {'floors': {'was': ['decks']}}");
  rename("house", "floors", "storeys");
  EXPECT_EQ(file("house")["params"]["storeys"]["was"], parsed("['levels', 'floors']"));
  EXPECT_EQ(file("tower")["params"]["storeys"]["was"], parsed("['decks', 'floors']"));
}

TEST_F(ParameterNames, AnArgumentForEitherOfTwoSwappedFilesStaysUntilBothAreRenamed) {
  write("gable", "'params': {'paint': 1}");
  write("flat", "'params': {'paint': 2}");
  write("house",
        "'variants': {'roof': {'gable': {}, 'flat': {'top': {'prefab': 'flat.scene.json'}}}}, "
        "'nodes': {'top': {'prefab': 'gable.scene.json', 'args': {'paint': 7}}}");
  EXPECT_THAT(codesOf(rename("flat", "paint", "tint").warnings), ElementsAre("not-rewritten"));
  EXPECT_THAT(tidy(repairAddresses).files, IsEmpty());
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  EXPECT_THAT(rename("gable", "paint", "tint").warnings, IsEmpty());
  EXPECT_EQ(file("house")["nodes"]["top"]["args"], parsed("{'tint': 7}"));
}

TEST_F(ParameterNames, AChoiceThatIsPassedOnIsRenamedFromTheInsideOut) {
  const std::string roofs = "'variants': {'roof': {'gable': {}, 'flat': {'__root': {'scale': 2}}}}";
  write("shed", roofs);
  write("house",
        roofs + ", 'nodes': {'annex': {'prefab': 'shed.scene.json', 'args': {'roof': {'$param': 'roof'}}}}");
  EXPECT_THAT(
      refusal("house", [](Scene scene) { return renameChoice(scene, "roof", "flat", "low"); }).message,
      HasSubstr("rename its choice first"));
  renameFlat("shed", "low");
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  renameFlat("house", "low");
  EXPECT_THAT(tidy(pruneFormerKeys).files, testing::SizeIs(2));
  EXPECT_EQ(valueIn("house", "annex", "scale", "{'roof': 'low'}"), Value(Vec3(2)));
}

TEST_F(ParameterNames, AChoiceWhoseNameIsAValueIsRefusedForAFieldAndWarnedOfInData) {
  const std::string roofs = "'variants': {'roof': {'gable': {}, 'flat': {}}}, 'nodes': {'a': ";
  write("house", roofs + "{'scale': {'$expr': '#roof'}}}");
  EXPECT_EQ(refusal("house", [](Scene scene) { return renameChoice(scene, "roof", "flat", "low"); }).code,
            "bad-edit");
  write("house", roofs + "{'components': {'Label': {'text': {'$param': 'roof'}}}}}");
  EXPECT_THAT(codesOf(renameFlat("house", "low").warnings), ElementsAre("play-changed"));
}

TEST_F(ParameterNames, ANameThatIsTakenOrWouldCaptureOrIsNoLuaIsRefused) {
  writeAll({.params = "'floors': 2, 'paint': {'default': 1, 'was': ['tint']}"});
  write("typo", "'nodes': {'h': {'prefab': 'house.scene.json', 'args': {'levels': 1}}}");
  for (const auto& [to, code, name] : {std::tuple{"height", "duplicate-key", "tower"},
                                       {"roof", "duplicate-key", "house"},
                                       {"tint", "duplicate-key", "house"},
                                       {"levels", "duplicate-key", "typo"},
                                       {"end", "bad-value", "house"},
                                       {"two words", "bad-value", "house"}}) {
    const Diagnostic error =
        refusal("house", [to = to](Scene scene) { return renameParameter(scene, "floors", to); });
    EXPECT_EQ(error.code, code) << to;
    EXPECT_EQ(error.where.file, path(name)) << to;
    EXPECT_GT(error.where.line, 0) << to;
  }
  EXPECT_EQ(refusal("house", [](Scene scene) { return renameParameter(scene, "flors", "a"); }).code,
            "unknown-param");
  EXPECT_EQ(refusal("house", [](Scene scene) { return renameChoice(scene, "roof", "flat", "gable"); }).code,
            "duplicate-key");
  EXPECT_EQ(refusal("house", [](Scene scene) { return renameChoice(scene, "roof", "dome", "a"); }).code,
            "bad-value");
}

}  // namespace
}  // namespace diorama::test
