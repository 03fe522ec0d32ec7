#include <filesystem>
#include <map>

#include "street.hpp"

namespace diorama::test {
namespace {

using Bench = LampStreetTest;

std::map<std::string, double> measuresOf(const Outcome& outcome) {
  std::map<std::string, double> measures;
  for (const Value& line : outcome.jsonLines()) {
    EXPECT_NE(line["unit"].asString(), "");
    EXPECT_GE(line["value"].asNumber(-1), 0) << line.text();
    measures[line["measure"].asString()] = line["value"].asNumber();
  }
  return measures;
}

std::map<std::string, std::string> filesBelow(const std::string& root) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    files[entry.path()] = entry.is_regular_file() ? readText(entry.path()) : "";
  }
  return files;
}

TEST_F(Bench, PrintsEveryMeasureAndLeavesNoTrace) {
  folder.write("levels/one.scene.json", R"({"nodes": {"street": {"prefab": "../street.scene.json"}}})");
  const auto before = filesBelow(folder.root());
  const TempFolder scratch;
  const Outcome outcome = runDiorama({"bench", "levels/one.scene.json"},
                                     {.folder = folder.root(), .environment = {"TMPDIR=" + scratch.root()}});
  ASSERT_EQ(outcome.status, 0) << outcome;
  auto measures = measuresOf(outcome);
  for (const char* name :
       {"load_wall", "rss_per_node", "frame_0pct_wall", "frame_1pct_wall", "frame_100pct_wall",
        "read_all_wall", "prefab_edit_wall", "save_wall", "pick_100000_rays_wall", "first_pick_wall",
        "edit_wall", "undo_wall", "find_wall", "spawn_wall", "remove_wall"}) {
    EXPECT_TRUE(measures.contains(name)) << name;
  }
  EXPECT_EQ(measures["nodes"], 10);
  EXPECT_EQ(measures["pick_hits"], 100000);
  EXPECT_EQ(filesBelow(folder.root()), before);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.root()));
}

TEST_F(Bench, SceneBehindALinkIsNotWritten) {
  const std::string text = R"({"nodes": {"group": {}}})";
  std::filesystem::create_symlink(folder.write("real.scene.json", text), folder.path("link.scene.json"));
  const auto measures = measuresOf(succeed({"bench", "link.scene.json"}));
  EXPECT_TRUE(measures.contains("save_wall"));
  EXPECT_FALSE(measures.contains("prefab_edit_wall"));
  EXPECT_FALSE(measures.contains("pick_100000_rays_wall"));
  EXPECT_EQ(folder.read("real.scene.json"), text);
}

TEST_F(Bench, APrefabWhoseRootIsAModelIsNotEdited) {
  folder.write("model.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"name": "part"}]})");
  folder.write("prop.scene.json", R"({"diorama": 2, "root": {"model": "model.gltf"}})");
  folder.write("main.scene.json", R"({"nodes": {"prop": {"prefab": "prop.scene.json"}}})");
  EXPECT_FALSE(measuresOf(succeed({"bench", "main.scene.json"})).contains("prefab_edit_wall"));
}

TEST_F(Bench, EmptySceneHasOnlyALoad) {
  folder.write("empty.scene.json", "{}");
  EXPECT_THAT(measuresOf(succeed({"bench", "empty.scene.json"})),
              testing::ElementsAre(testing::Key("load_wall"), testing::Key("nodes")));
}

}  // namespace
}  // namespace diorama::test
