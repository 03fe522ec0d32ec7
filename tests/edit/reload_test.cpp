#include <filesystem>

#include "assets/image/image_codecs.hpp"
#include "edit/edit_fixture.hpp"
#include "world/state.hpp"

namespace diorama::test {
namespace {

using Reload = StreetTest;
using testing::ElementsAre;
using testing::IsEmpty;

const Look& lookOfNode(World& world, NodeId node) {
  return *world.state().stateOf(world.state().find(node)).look;
}

TEST_F(Reload, AChangedSceneIsAppliedAsTheSmallestChange) {
  const NodeId corner = scene.find("corner");
  EXPECT_THAT(workspace.refresh().reloaded, IsEmpty());
  ChangeCursor cursor;
  world.update();
  (void)world.changes(cursor);
  folder.write("street.scene.json", replaced(kStreetText, "[5, 0, 0]", "[6, 0, 0]"));
  EXPECT_THAT(workspace.refresh().reloaded, ElementsAre(scene.path()));
  world.update();
  const Changes changes = world.changes(cursor);
  ASSERT_FALSE(changes.list.empty());
  for (const Change& change : changes.list) EXPECT_EQ(change.node, corner);
  EXPECT_EQ(world.worldMatrix(corner).position(), Vec3(6, 0, 10));
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  EXPECT_FALSE(workspace.canUndo());
}

TEST_F(Reload, ABrokenPrefabLeavesTheLastGoodWorldUntilItIsMended) {
  const NodeId bulb = scene.find("lamp1/bulb");
  folder.write("lamp.scene.json", std::string(kLampText).substr(0, 90));
  const Refreshed broken = workspace.refresh();
  ASSERT_EQ(broken.diagnostics.size(), 1);
  EXPECT_EQ(broken.diagnostics[0].code, "syntax");
  EXPECT_EQ(world.worldMatrix(bulb).position(), Vec3(2.5, 2, 0));
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  std::filesystem::remove(folder.path("lamp.scene.json"));
  EXPECT_EQ(workspace.refresh().diagnostics.at(0).code, "missing-file");
  folder.write("lamp.scene.json", replaced(kLampText, "[0, 2, 0]", "[0, 3, 0]"));
  workspace.refresh();
  EXPECT_EQ(world.worldMatrix(bulb).position(), Vec3(2.5, 3, 0));
  EXPECT_EQ(where("lamp2/bulb"), Vec3(0, 5, 0));
}

TEST_F(Reload, AMissingPrefabThatAppearsIsLoaded) {
  openInstead("a.scene.json",
              R"({"nodes": {"p": {"prefab": "late.scene.json"}, "m": {"model": "late.gltf"}}})");
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  folder.write("late.scene.json", kLampText);
  folder.write("late.gltf", triangleModel(1));
  EXPECT_EQ(workspace.refresh().reloaded.size(), 2);
  EXPECT_TRUE(scene.find("p/bulb"));
  EXPECT_TRUE(scene.find("m/Body/Head"));
}

TEST_F(Reload, ARewrittenModelKeepsEachInstancesColour) {
  openInstead("foxes.scene.json", R"({"nodes": {
      "red": {"model": "fox.gltf", "material": {"color": "#f00"}},
      "blue": {"model": "fox.gltf", "overrides": {"Body/Head": {"material": {"color": "#00f"}}}}}})");
  const NodeId red = scene.find("red/Body/Head");
  const NodeId blue = scene.find("blue/Body/Head");
  for (const int size : {2, 3, 4}) {
    folder.write("fox.gltf", triangleModel(size));
    EXPECT_THAT(workspace.refresh().reloaded, ElementsAre(folder.path("fox.gltf")));
    EXPECT_EQ(world.bounds(red).max, Vec3(size, size, 0));
    EXPECT_EQ(world.bounds(blue).max, Vec3(size, size, 0));
    EXPECT_EQ(lookOfNode(world, red).material(0).color, Vec4(1, 0, 0, 1));
    EXPECT_EQ(lookOfNode(world, blue).material(0).color, Vec4(0, 0, 1, 1));
  }
  folder.write("fox.gltf", triangleModel(5).substr(0, 200));
  EXPECT_EQ(workspace.refresh().diagnostics.size(), 1);
  EXPECT_EQ(world.bounds(red).max, Vec3(4, 4, 0));
}

TEST_F(Reload, ImagesAndMaterialFilesFollowUnlessTheyAreBroken) {
  const auto png = [](std::uint8_t red) { return must(encodePng(Image{1, 1, {red, 0, 0, 255}})); };
  folder.write("wall.png", png(1));
  folder.write("brick.json", R"({"map": "wall.png", "roughness": 0.25})");
  openInstead("wall.scene.json",
              R"({"nodes": {"wall": {"mesh": {"kind": "box"}, "material": {"base": "brick.json"}}}})");
  const auto look = [&] { return lookOfNode(world, scene.find("wall")); };
  folder.write("wall.png", png(2));
  folder.write("brick.json", R"({"map": "wall.png", "roughness": 0.5})");
  EXPECT_EQ(workspace.refresh().reloaded.size(), 2);
  EXPECT_EQ(look().rare->maps.at(0).image->rgba[0], 2);
  EXPECT_EQ(look().paint.roughness, 0.5F);
  folder.write("wall.png", png(3).substr(0, 30));
  folder.write("brick.json", R"({"map": )");
  EXPECT_EQ(workspace.refresh().diagnostics.size(), 2);
  apply(Edit::set("wall", "scale", 2));

  EXPECT_EQ(look().rare->maps.at(0).image->rgba[0], 2);
  EXPECT_EQ(look().paint.roughness, 0.5F);
}

TEST_F(Reload, AChangeUnderUnsavedEditsIsAConflictThatEitherSideCanWin) {
  apply(Edit::remove("lamp1"));
  const std::string ours = scene.text();
  const std::string theirs = replaced(kStreetText, "2.50", "9");
  folder.write("street.scene.json", theirs);
  EXPECT_THAT(workspace.refresh().conflicts, ElementsAre(scene.path()));
  EXPECT_THAT(workspace.refresh().conflicts, IsEmpty());
  EXPECT_EQ(scene.text(), ours);

  must(workspace.reload(scene.path()));
  EXPECT_EQ(scene.text(), theirs);
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  must(workspace.undo());
  EXPECT_EQ(scene.text(), ours);

  EXPECT_EQ(codeOf(scene.save()), "changed-on-disk");
  workspace.keep(scene.path());
  must(scene.save());
  EXPECT_EQ(folder.read("street.scene.json"), ours);
  EXPECT_THAT(workspace.refresh().reloaded, IsEmpty());
}

TEST_F(Reload, AWatchedFileIsListedWhenItChanges) {
  workspace.watchFile(folder.write("spin.lua", "return 1"));
  EXPECT_THAT(workspace.refresh().reloaded, IsEmpty());
  folder.write("spin.lua", "return 2");
  EXPECT_THAT(workspace.refresh().reloaded, ElementsAre(folder.path("spin.lua")));
  EXPECT_THAT(workspace.refresh().reloaded, IsEmpty());
}

}  // namespace
}  // namespace diorama::test
