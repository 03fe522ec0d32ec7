#include <gmock/gmock.h>

#include <string>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Two boxes, 1 km apart and 10,000 km out, each in a cell.
class CommandsOnCells : public ProgramTest {
 protected:
  CommandsOnCells() {
    folder.write("land.scene.json", R"({"diorama": 2, "nodes": {
      "a": {"mesh": {"kind": "box"}, "position": [10000010, 0, 10]},
      "b": {"mesh": {"kind": "box"}, "position": [10001010, 0, 10]}}})");
    succeed({"partition", "land.scene.json", "--cell", "100", "--distance", "50"});
  }
};

TEST_F(CommandsOnCells, EverythingLoadsUnlessAPointIsGiven) {
  EXPECT_EQ(succeed({"stats", "land.scene.json"}).json()["meshes"], Value(2));
  // The first box ends at 10000010.5, and floats there are a metre apart.
  for (const char* mode : {"--edit", "--frames=2"}) {
    EXPECT_EQ(succeed({"stats", "land.scene.json", mode, "--around", "10000060.4,0,10"}).json()["meshes"],
              Value(1));
    EXPECT_EQ(succeed({"stats", "land.scene.json", mode, "--around", "10000060.6,0,10"}).json()["meshes"],
              Value(0));
  }
  EXPECT_EQ(run({"stats", "land.scene.json", "--around", "1,2"}).status, 2);
}

TEST_F(CommandsOnCells, ExportHasAllCellsOrSaysSo) {
  EXPECT_THAT(succeed({"export", "land.scene.json", "-o", "all.glb"}).err, Not(HasSubstr("warning")));
  EXPECT_THAT(succeed({"export", "land.scene.json", "-o", "some.glb", "--around", "10000010,0,10"}).err,
              HasSubstr(R"(exported empty: "cell_100010_0";)"));
  EXPECT_EQ(run({"export", "land.scene.json", "-o", "some.usda", "--around", "0,0,0"}).status, 2);
}

TEST_F(CommandsOnCells, WorldPastTheLimitIsCheckedAndOpensAroundAPoint) {
  const auto repeated = [](int count, const std::string& node) {
    std::string nodes;
    for (int i = 0; i < count; ++i) nodes += "\"n" + std::to_string(i) + "\": " + node + ",";
    return R"({"diorama": 2, "nodes": {)" + nodes + "}}";
  };
  folder.write("row.scene.json", repeated(200, "{}"));
  folder.write("field.scene.json", repeated(100, R"({"prefab": "row.scene.json"})"));
  folder.write("vast.scene.json", repeated(2500, R"({"prefab": "field.scene.json", "stream": {}})"));
  const Outcome whole = run({"stats", "vast.scene.json"});
  EXPECT_EQ(whole.status, 1);
  EXPECT_THAT(whole.err, HasSubstr("give --around X,Y,Z"));
  EXPECT_EQ(succeed({"stats", "vast.scene.json", "--around", "0,0,0"}).json()["nodes"], Value(2500));
  succeed({"rename", "vast.scene.json", "n7/n1/n2", "seven"});
}

TEST_F(CommandsOnCells, CheckWarnsOfStaleBoundsUntilTheyAreFixed) {
  succeed({"check", ".", "--strict"});
  succeed({"set", "land.cells/100000_0.scene.json", "a", "scale", "30"});
  EXPECT_THAT(succeed({"check", "land.scene.json"}).err, HasSubstr("warning[stale-bounds]"));
  succeed({"check", "land.scene.json", "--fix", "--strict"});
  succeed({"check", "land.scene.json", "--strict"});
}

TEST_F(CommandsOnCells, CheckRunsTheScriptsOfCells) {
  folder.write("land.cells/bad.lua", "return {");
  succeed({"check", "land.scene.json"});
  folder.write("land.cells/100000_0.scene.json", R"({"diorama": 2, "scripts": {"Bad": "bad.lua"}})");
  const Outcome outcome = run({"check", "land.scene.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("bad.lua"));
}

TEST_F(CommandsOnCells, PackHoldsAllCellsAndStreams) {
  succeed({"pack", "land.scene.json", "-o", "land.pack"});
  EXPECT_EQ(succeed({"stats", "land.pack"}).json()["meshes"], Value(2));
  EXPECT_EQ(succeed({"stats", "land.pack", "--around", "10001010,0,10"}).json()["meshes"], Value(1));
  succeed({"check", "land.pack", "--strict"});
}

TEST_F(CommandsOnCells, PartitionNeedsLengths) {
  for (const char* size : {"0", "big", "1,2"})
    EXPECT_EQ(run({"partition", "land.scene.json", "--cell", size}).status, 2);
  EXPECT_EQ(run({"partition", "land.scene.json", "--cell", "9", "--distance", "-1"}).status, 2);
}

}  // namespace
}  // namespace diorama::test
