/// What code has changed, through failed edits, saves and changes to the files.
#include <fmt/core.h>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using RunTimeWork = StreetTest;

TEST_F(RunTimeWork, SurvivesAListOfEditsThatFails) {
  const NodeId route = scene.find("route");
  const NodeId sign = must(world.spawn(Value::Object{}, route));
  world.add<Turret>(scene.find("lamp1"))->target = route;
  world.setPosition(scene.find("lamp2"), {1, 2, 3});
  const std::string before = scene.text() + describeWorld(world);
  const std::vector edits{Edit::set("lamp2", "position", Vec3(9)), Edit::remove("route"),
                          Edit::set("typo", "scale", 2)};
  std::size_t failed = 0;
  EXPECT_EQ(codeOf(scene.editAll(edits, {}, &failed)), "unknown-address");
  EXPECT_EQ(failed, 2);
  EXPECT_EQ(codeOf(scene.patch(edits)), "unknown-address");
  EXPECT_EQ(scene.text() + describeWorld(world), before);
  EXPECT_EQ(world.parent(sign), route);
}

TEST_F(RunTimeWork, AComponentAddedWhereAnOverrideTookItOffIsSavedWithItsValues) {
  folder.write("gun.scene.json",
               R"({"nodes": {"gun": {"components": {"Turret": {"range": 5, "barrel": {"$ref": "gun"}}}}}})");
  openInstead("fort.scene.json", R"({"nodes": {"a": {"prefab": "gun.scene.json",
    "overrides": {"gun": {"components": {"Turret": null}}}}}})");
  world.add<Turret>(scene.find("a/gun"))->target = scene.find("a");
  must(scene.save());
  const Turret* turret = world.get<Turret>(scene.find("a/gun"));
  EXPECT_EQ(turret->range, 10);
  EXPECT_EQ(turret->barrel, NodeId{});
  EXPECT_EQ(turret->target, scene.find("a"));
  EXPECT_EQ(reopened(scene.path()), describeWorld(world));
}

TEST_F(RunTimeWork, NodesSpawnedUnderManyPartsAreSavedInTheirPlaces) {
  std::string posts;
  for (int i = 0; i < 40; ++i) posts += fmt::format(R"("p{0}": {{"position": [{0}, 0, 0]}},)", i);
  folder.write("fence.scene.json", R"({"nodes": {)" + posts + "}}");
  const std::string text = R"({"nodes": {"loose": {}, "fence": {"prefab": "fence.scene.json", "overrides": {
    "p30": {"children": { // Kept.
      "nest": {}
    }},
    "p3": {"scale": 2}, "p7": {"children": {}}
  }, "children": {"gate": {}}}}})";
  openInstead("field.scene.json", text);
  must(world.reparent(scene.find("loose"), scene.find("fence/p5")));
  for (int i = 0; i < 60; ++i) {
    must(world.spawn(json(R"({"position": [0, 1, 0], "children": [{"scale": 3}]})"),
                     scene.find(fmt::format("fence/p{}", i % 40))));
  }
  const auto places = [&] {
    std::string lines;
    world.forEach(
        [&](NodeId node) { lines += world.name(node) + " < " + world.name(world.parent(node)) + "\n"; });
    return lines;
  };
  const std::string before = places();
  must(scene.save());
  EXPECT_EQ(places(), before);
  EXPECT_EQ(reopened(scene.path()), describeWorld(world));
  EXPECT_THAT(scene.text(), testing::HasSubstr("{ // Kept.\n      \"nest\": {}"));
  apply(Edit::remove("entity-1"));
  EXPECT_EQ(written("fence")["overrides"]["p0"]["children"].size(), 1);
  must(workspace.undo());
  must(workspace.undo());
  EXPECT_EQ(scene.text(), text);
}

TEST_F(RunTimeWork, ASpawnTriesAFileAgainAfterItFailed) {
  EXPECT_EQ(codeOf(world.spawnPrefab("late.scene.json")), "missing-file");
  folder.write("late.scene.json", R"({"nodes": {"part": {}}})");
  EXPECT_TRUE(world.findFrom(must(world.spawnPrefab("late.scene.json")), "part"));
}

TEST_F(RunTimeWork, ARefreshReachesAPrefabThatHasNoInstanceJustNow) {
  folder.write("shot.scene.json", R"({"nodes": {"old": {}}})");
  world.remove(must(world.spawnPrefab("shot.scene.json")));
  workspace.refresh();
  folder.write("shot.scene.json", R"({"nodes": {"fresh": {}}})");
  workspace.refresh();
  EXPECT_TRUE(world.findFrom(must(world.spawnPrefab("shot.scene.json")), "fresh"));
}

TEST_F(RunTimeWork, ASpawnedNodeGivesUpAKeyThatTheFileGains) {
  const NodeId spawned = must(world.spawn(Value::Object{}, {}, "bench"));
  folder.write("street.scene.json", replaced(kStreetText, R"("route":)", R"("bench": {}, "route":)"));
  workspace.refresh();
  EXPECT_EQ(world.origin(scene.find("bench")), Origin::File);
  EXPECT_EQ(scene.find(world.address(spawned)), spawned);
}

TEST_F(RunTimeWork, ASpawnKeepsTheOrderOfItsKeysAndWhiteStaysWhite) {
  must(world.spawn(json(R"({"mesh": {"kind": "box", "size": 2}})")));
  const NodeId box = must(world.spawn(json(R"({"mesh": {"size": 2, "kind": "box"}})")));
  must(world.setMaterial(box, {.roughness = 0.5F}));
  EXPECT_EQ(world.definition(box).text(),
            R"({"mesh": {"size": 2, "kind": "box"}, "material": {"roughness": 0.5}})");
}

}  // namespace
}  // namespace diorama::test
