// Paths that one branch goes on writing while another moves their files. The tests stand in for the merge by
// putting the other branch's text on disk after the move.
#include <diorama/pack.hpp>
#include <diorama/refactor.hpp>
#include <filesystem>
#include <random>

#include "edit/edit_fixture.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kYardText = R"({"nodes": {"one": {"prefab": "crate.scene.json"}}})";
constexpr const char* kCrateText =
    R"({"nodes": {"lid": {"mesh": {"kind": "box"}, "material": {"base": "wood.json"}}}})";

class MovedFile : public testing::Test {
 protected:
  MovedFile() {
    folder.write("diorama.project.json", "{}");
    folder.write("wood.json", R"({"roughness": 0.25})");
    folder.write("crate.scene.json", kCrateText);
  }

  Refactored move(const std::string& from, const std::string& to) const {
    World mover;
    Workspace moving(mover);
    return must(moveFile(moving, folder.path(from), folder.path(to)));
  }
  /// The scene of the other branch.
  std::string yard() const { return folder.write("yard.scene.json", kYardText); }
  Value records() const { return json(folder.read("diorama.project.json"))["moved"]; }

  static std::vector<std::string> codesOf(const std::string& path) {
    World fresh;
    must(fresh.load(path));
    std::vector<std::string> codes;
    for (const Diagnostic& problem : fresh.diagnostics()) codes.push_back(problem.code);
    return codes;
  }
  static float lidRoughness(const World& shown) {
    return static_cast<float>(shown.get(shown.find("one/lid"), "material.roughness").asNumber());
  }
  static float lidRoughness(const std::string& path) {
    World fresh;
    must(fresh.load(path));
    return lidRoughness(fresh);
  }

  TempFolder folder;
  World world;
  Workspace workspace{world};
};

TEST_F(MovedFile, IsFoundByANewUseWithAWarningThatRepairEnds) {
  move("crate.scene.json", "props/crate.scene.json");
  EXPECT_EQ(records(), json(R"({"crate.scene.json": "props/crate.scene.json"})"));
  const std::array scenes{yard()};
  must(world.load(scenes[0]));
  EXPECT_EQ(lidRoughness(world), 0.25F);
  ASSERT_EQ(world.diagnostics().size(), 1);
  EXPECT_EQ(world.diagnostics()[0].where, (Location{scenes[0], 1, 20}));
  EXPECT_THAT(world.diagnostics()[0].message, HasSubstr("\"props/crate.scene.json\""));

  EXPECT_THAT(must(pruneFormerPaths(workspace, scenes)).files, IsEmpty()) << "the yard needs the record";
  must(repairAddresses(workspace, scenes));
  EXPECT_EQ(folder.read("yard.scene.json"), replaced(kYardText, "crate", "props/crate"));
  EXPECT_THAT(codesOf(scenes[0]), IsEmpty());
  must(pruneFormerPaths(workspace, scenes));
  EXPECT_TRUE(records().isNull());
}

TEST_F(MovedFile, APathWrittenIntoItStartsFromItsFormerFolder) {
  const std::string scene = yard();
  move("crate.scene.json", "props/crate.scene.json");
  const std::array crate{folder.write("props/crate.scene.json", kCrateText)};
  EXPECT_EQ(lidRoughness(scene), 0.25F);
  EXPECT_THAT(codesOf(scene), ElementsAre("moved-file"));
  EXPECT_THAT(must(pruneFormerPaths(workspace, crate)).files, IsEmpty());
  must(repairAddresses(workspace, crate));
  EXPECT_EQ(folder.read("props/crate.scene.json"), replaced(kCrateText, "wood", "../wood"));
}

TEST_F(MovedFile, DoesNotLendItsFormerFolderToANeighbour) {
  move("crate.scene.json", "props/crate.scene.json");
  EXPECT_THAT(codesOf(folder.write("props/other.scene.json", kCrateText)), ElementsAre("missing-file"));
}

TEST_F(MovedFile, IsFoundByItsGuidAloneWhereNoMoveIsRecorded) {
  move("crate.scene.json", "props/crate.scene.json");
  Value project = json(folder.read("diorama.project.json"));
  project.erase("moved");
  folder.write("diorama.project.json", project.text());
  folder.write("props/crate.scene.json", kCrateText);
  EXPECT_EQ(lidRoughness(yard()), 0.25F);
  EXPECT_THAT(codesOf(yard()), ElementsAre("moved-file", "moved-file"));
}

TEST_F(MovedFile, ANewFileAtItsOldPathIsReportedUntilTheRecordIsPruned) {
  move("crate.scene.json", "props/crate.scene.json");
  folder.write("crate.scene.json", R"({"nodes": {"lid": {"mesh": {"kind": "box"}}}})");
  const std::array scenes{yard()};
  EXPECT_EQ(lidRoughness(scenes[0]), 0.8F);
  EXPECT_THAT(codesOf(scenes[0]), ElementsAre("reused-path"));
  EXPECT_THAT(must(repairAddresses(workspace, scenes)).files, IsEmpty());
  must(pruneFormerPaths(workspace, scenes));
  EXPECT_THAT(codesOf(scenes[0]), IsEmpty());
}

TEST_F(MovedFile, ASecondMoveFromOnePathSaysThatItReplacesTheRecord) {
  move("crate.scene.json", "old.scene.json");
  folder.write("crate.scene.json", "{}");
  const Refactored second = move("crate.scene.json", "new.scene.json");
  ASSERT_EQ(second.warnings.size(), 1);
  EXPECT_EQ(second.warnings[0].code, "reused-path");
}

TEST_F(MovedFile, AFileThatMovesOntoItsOldPathDoesNotTakeItsUses) {
  move("crate.scene.json", "props/crate.scene.json");
  const std::string scene = yard();
  folder.write("barrel.scene.json", "{}");
  move("barrel.scene.json", "crate.scene.json");
  EXPECT_EQ(lidRoughness(scene), 0.25F);
}

TEST_F(MovedFile, AChainLeadsToItsEndAndAMoveBackLeavesNoWarning) {
  move("crate.scene.json", "b.scene.json");
  move("b.scene.json", "c.scene.json");
  EXPECT_EQ(records(), json(R"({"crate.scene.json": "c.scene.json", "b.scene.json": "c.scene.json"})"));
  move("c.scene.json", "crate.scene.json");
  EXPECT_EQ(records(), json(R"({"b.scene.json": "crate.scene.json", "c.scene.json": "crate.scene.json"})"));
  EXPECT_THAT(codesOf(yard()), IsEmpty());
}

TEST_F(MovedFile, RecordsThatCircleOrLeaveTheProjectFindNothing) {
  const std::string scene = folder.write("inner/yard.scene.json", kYardText);
  for (const char* moved :
       {R"({"crate.scene.json": "b", "b": "crate.scene.json"})",
        R"({"crate.scene.json": "../crate.scene.json"})", R"({"crate.scene.json": 3})", "[1]"}) {
    folder.write("inner/diorama.project.json", std::string(R"({"moved": )") + moved + "}");
    EXPECT_THAT(codesOf(scene), ElementsAre("missing-file")) << moved;
  }
}

TEST_F(MovedFile, IsFoundInAnyFileSource) {
  const auto files = std::make_shared<MemoryFiles>();
  files->write("diorama.project.json", R"({"moved": {"crate.scene.json": "props/crate.scene.json"}})");
  files->write("wood.json", R"({"roughness": 0.25})");
  files->write("props/crate.scene.json", kCrateText);
  files->write("yard.scene.json", kYardText);
  World inMemory({.files = files});
  must(inMemory.load("yard.scene.json"));
  EXPECT_EQ(lidRoughness(inMemory), 0.25F);
}

TEST_F(MovedFile, OpeningItsOldPathSaysWhereItWent) {
  move("crate.scene.json", "props/crate.scene.json");
  EXPECT_EQ(locateFile(workspace, folder.path("crate.scene.json")), folder.path("props/crate.scene.json"));
  const auto opened = world.load(folder.path("crate.scene.json"));
  ASSERT_FALSE(opened);
  EXPECT_THAT(opened.error().text(), HasSubstr("moved to \"" + folder.path("props/crate.scene.json")));
}

TEST_F(MovedFile, UsesAndRenameSeeTheNewUse) {
  move("crate.scene.json", "props/crate.scene.json");
  folder.write("yard.scene.json",
               R"({"nodes": {"one": {"prefab": "crate.scene.json", "overrides": {"lid": {"scale": 2}}}}})");
  EXPECT_EQ(must(findUses(workspace, folder.path("props/crate.scene.json"))).list.size(), 1);
  must(renameNode(must(workspace.open(folder.path("props/crate.scene.json"))), "lid", "top"));
  EXPECT_EQ(json(folder.read("yard.scene.json"))["nodes"]["one"],
            json(R"({"prefab": "props/crate.scene.json", "overrides": {"top": {"scale": 2}}})"));
}

TEST_F(MovedFile, APathWrittenIntoItKeepsItsMeaningInAnotherFile) {
  move("crate.scene.json", "props/crate.scene.json");
  const Scene crate = must(workspace.open(folder.write("props/crate.scene.json", kCrateText)));
  must(crate.saveTo(folder.path("copy.scene.json")));
  EXPECT_THAT(codesOf(folder.path("copy.scene.json")), IsEmpty());
  must(extractPrefab(crate, "lid", folder.path("parts/lid.scene.json")));
  EXPECT_THAT(folder.read("parts/lid.scene.json"), HasSubstr("\"../wood.json\""));
}

TEST_F(MovedFile, AnOpenSceneFollowsAMoveThatArrivesAndThenWatchesTheNewPath) {
  must(workspace.open(yard()));
  move("crate.scene.json", "props/crate.scene.json");
  move("wood.json", "paint/wood.json");
  yard();
  folder.write("props/crate.scene.json", kCrateText);
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  EXPECT_EQ(lidRoughness(world), 0.25F);
  (void)workspace.refresh();
  folder.write("paint/wood.json", R"({"roughness": 0.5})");
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  EXPECT_EQ(lidRoughness(world), 0.5F);
  folder.write("props/crate.scene.json", replaced(kCrateText, "\"lid\"", "\"top\""));
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  EXPECT_TRUE(world.find("one/top"));
}

TEST_F(MovedFile, AnOpenSceneFollowsAMoveThatIsTakenBack) {
  move("crate.scene.json", "props/crate.scene.json");
  must(workspace.open(yard()));
  std::filesystem::remove_all(folder.path("props"));
  folder.write("diorama.project.json", "{}");
  folder.write("crate.scene.json", replaced(kCrateText, "\"lid\"", "\"top\""));
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  EXPECT_TRUE(world.find("one/top"));
  EXPECT_THAT(world.diagnostics(), IsEmpty());
}

/// The worst case: after any moves, the other branch's text stands in every file.
TEST(MovedFileProperty, EveryPathOfTheOtherBranchKeepsItsMeaning) {
  GltfSample hut;
  const std::string buffer = hut.binary;
  hut.set("buffers/0/uri", R"("../data/hut.bin")");
  const std::map<std::string, std::string> original{
      {"levels/yard.scene.json",
       R"({"nodes": {"one": {"prefab": "../kit/crate.scene.json"}, "hut": {"model": "../art/hut.gltf"}}})"},
      {"kit/crate.scene.json", replaced(kCrateText, "wood", "paint/wood")},
      {"kit/paint/wood.json", R"({"base": "../../matte.json"})"},
      {"matte.json", R"({"roughness": 0.25})"},
      {"art/hut.gltf", hut.json.text()},
      {"data/hut.bin", buffer}};
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const TempFolder folder;
    folder.write("diorama.project.json", "{}");
    std::map<std::string, std::string> places;
    for (const auto& [name, bytes] : original) places[name] = folder.write(name, bytes);
    const auto shown = [](const std::string& path) {
      World world;
      must(world.load(path));
      world.update();
      std::string text = world.get(world.find("one/lid"), "material.roughness").text() + " " +
                         Value(world.bounds().max).text();
      for (const Diagnostic& problem : world.diagnostics())
        text += problem.code == "moved-file" ? "" : problem.text();
      return text;
    };
    // The hut's triangle reaches to 1 along X and Y, and the lid's box to 0.5 along Z.
    const std::string expected = "0.25 [1, 1, 0.5]";

    World world;
    Workspace workspace(world);
    for (int step = 0; step < 5; ++step) {
      const auto& [name, place] = *std::next(places.begin(), random() % places.size());
      const std::filesystem::path file = place;
      const bool whole = random() % 3 == 0 && file.parent_path() != folder.root();
      const std::string fresh =
          folder.path((random() % 2 == 0 ? "deep/" : "") + ("to" + std::to_string(step)));
      const std::string from = whole ? file.parent_path() : file;
      const bool back = !whole && random() % 3 == 0 && place != folder.path(name);
      const std::string to = whole  ? fresh
                             : back ? folder.path(name)
                                    : fresh + "/" + file.filename().string();
      must(moveFile(workspace, from, to));
      for (auto& entry : places) {
        if (entry.second == from || entry.second.starts_with(from + "/"))
          entry.second.replace(0, from.size(), to);
      }
    }
    for (const auto& [name, bytes] : original) must(writeFile(places[name], bytes));
    const std::array scenes{places["levels/yard.scene.json"], places["kit/crate.scene.json"]};
    ASSERT_EQ(shown(scenes[0]), expected);
    EXPECT_EQ(shown(folder.write("yard.pack", must(makePack(scenes[0])).bytes)), expected);
    must(pruneFormerPaths(workspace, scenes));
    ASSERT_EQ(shown(scenes[0]), expected);
    must(repairAddresses(workspace, scenes));
    folder.write("diorama.project.json", "{}");
    ASSERT_EQ(shown(scenes[0]), expected);
  }
}

}  // namespace
}  // namespace diorama::test
