// The paths that version 2 brought follow a move, and `upgrade` changes no meaning.
#include "refactor/named_project.hpp"

namespace diorama::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class VariantPaths : public NamedProject {
 protected:
  VariantPaths() {
    write("flat", "'nodes': {'rail': {}}");
    write("gable", "'nodes': {'ridge': {}}");
  }

  static std::string houseWith(const std::string& flat) {
    return "'params': {'file': {'$asset': '" + flat + "'}}, 'root': {'prefab': '" + flat +
           "'}, 'variants': {'roof': {'gable': {}, 'flat': {'top': {'prefab': '" + flat +
           "'}}}}, 'nodes': {'top': {'prefab': {'$param': 'file'}}}";
  }
  static std::string townWith(const std::string& flat) {
    return "'nodes': {'a': {'prefab': 'house.scene.json', 'args': {'file': {'$asset': '" + flat +
           "'}}}, 'b': {'prefab': 'house.scene.json', 'overrides': {'top': {'prefab': '" + flat + "'}}}}";
  }
  void writeTown() const {
    write("house", houseWith("flat.scene.json"));
    write("town", townWith("flat.scene.json"));
  }
  void expectTownMoved() const {
    expectFile("house", houseWith("roofs/flat.scene.json"));
    expectFile("town", townWith("roofs/flat.scene.json"));
    EXPECT_THAT(problemsIn("town"), IsEmpty());
  }
  Refactored move(const std::string& name) const {
    return inGame(
        [&](Game& game) { return must(moveFile(game.workspace(), path(name), folder.path("roofs/"))); });
  }
  std::vector<Use> usesOf(const std::string& name) const {
    return inGame([&](Game& game) { return must(findUses(game.workspace(), path(name))).list; });
  }
};

TEST_F(VariantPaths, AMoveRewritesBasesSwapsArgumentsAndDefaults) {
  writeTown();
  EXPECT_THAT(usesOf("flat"), SizeIs(5));
  EXPECT_THAT(move("flat").warnings, IsEmpty());
  expectTownMoved();
}

TEST_F(VariantPaths, ThePathsInAMovedVariantFollow) {
  writeTown();
  move("house");
  expectFile("roofs/house", houseWith("../flat.scene.json"));
  EXPECT_THAT(problemsIn("town"), IsEmpty());
}

TEST_F(VariantPaths, AnOldPathWorksWithAWarningUntilItIsFixed) {
  move("flat");
  writeTown();
  EXPECT_THAT(problemsIn("town"), testing::AllOf(SizeIs(5), Each("moved-file")));
  EXPECT_THAT(tidy(pruneFormerPaths).files, IsEmpty());
  tidy(repairAddresses);
  expectTownMoved();
}

TEST_F(VariantPaths, APathThatIsAPlainStringIsListedAndKeepsItsRecord) {
  write("shed", "'params': {'file': 'flat.scene.json'}, 'nodes': {'top': {'prefab': {'$param': 'file'}}}");
  EXPECT_THAT(usesOf("flat"), ElementsAre(testing::Field(&Use::node, "top")));
  EXPECT_THAT(codesOf(move("flat").warnings), ElementsAre("not-rewritten"));
  EXPECT_THAT(tidy(pruneFormerPaths).files, IsEmpty());
  EXPECT_EQ(valueIn("shed", "top/rail", "visible"), Value(true));
}

TEST_F(VariantPaths, UpgradeNamesWhatWouldGainAMeaning) {
  const std::string instance = "'nodes': {'a': {'prefab': 'flat.scene.json',\n";
  for (const std::string& members : std::vector<std::string>{
           "\n'root': {}", "\n'params': {}", "\n'variants': 1", instance + "'args': {}}}",
           instance + "'overrides': {'rail': {'components': {'Note': {'x': {'$param': 5}}}}}}}",
           instance + "'overrides': {'rail': {'parent': 'a'}}}}",
           instance + "'overrides': {'rail': {'args': 1}}}}",

           instance + "'components': {'Note': {'list': [{'$param': 'x'}]}}}}",
           "'nodes': {'a': {'make': {'fn': 'f',\n'args': {'n': {'$param': 'x'}}}}}"}) {
    write("old", members, 1);
    const Result<Refactored> upgraded = upgradeScenes(std::array{path("old")});
    ASSERT_EQ(codeOf(upgraded), "changes-meaning") << members;
    EXPECT_EQ(upgraded.error().first().where.line, 3) << members;
  }
}

TEST_F(VariantPaths, EveryVersionOneSceneGivesTheSameWorldAfterAnUpgrade) {
  std::filesystem::copy("tests/compat/v1/project", folder.path("compat"),
                        std::filesystem::copy_options::recursive);
  for (const std::string example : {"first", "coins", "world", "bounce", "plugin"})
    std::filesystem::copy("examples/" + example, folder.path(example),
                          std::filesystem::copy_options::recursive);
  const std::vector<std::string> scenes = findScenes(folder.root()).paths;
  const auto worlds = [&] {
    std::map<std::string, std::string> described;
    for (const std::string& scene : scenes) {
      described[scene] = inGame([&](Game& game) {
        must(game.open(scene));
        game.settle();
        return describeWorld(game.world()) + testing::PrintToString(codesOf(game.diagnostics()));
      });
    }
    return described;
  };
  const auto before = worlds();
  EXPECT_GT(must(upgradeScenes(scenes)).files.size(), 5);
  for (const auto& [scene, world] : worlds()) EXPECT_EQ(world, before.at(scene)) << scene;
}

}  // namespace
}  // namespace diorama::test
