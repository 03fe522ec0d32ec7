#include <sys/stat.h>

#include <bit>
#include <cerrno>
#include <diorama/mesh.hpp>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "core/platform/disk.hpp"
#include "edit/edit_fixture.hpp"
#include "edit/save/file_transaction.hpp"

namespace diorama::test {
namespace {

using Saving = StreetTest;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

CollectOptions rootsOf(std::vector<NodeId> roots, bool keepWorld = false) {
  return {std::move(roots), keepWorld};
}

TEST_F(Saving, ARunTimeWriteToAPartIsOneOverride) {
  const NodeId arm = scene.find("lamp1/arm");
  scene.setPosition(arm, {0, 3, 0});
  scene.setPosition(scene.find("route"), {0, 0, 10});
  must(scene.save());
  EXPECT_EQ(folder.read("street.scene.json"),
            replaced(kStreetText, "[2.50, 0, 0]",
                     R"([2.50, 0, 0], "overrides": { "arm": { "position": [0, 3, 0] } })"));
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  must(workspace.undo());
  EXPECT_EQ(world.transform(arm).position, Vec3(0, 2, 0));
}

TEST_F(Saving, SpawnedNodesGetKeysKeepTheirIdsAndHoldNoRunTimeId) {
  world.components().add<Scratch>("Scratch").field("value", &Scratch::value).transient();
  world.remove(must(scene.spawn(json("{}"), {}, "first")));
  const NodeId post = must(scene.spawn(json(R"({"components": {"Scratch": {}, "Turret": {"shots": 4}}})"),
                                       scene.find("lamp1/arm")));
  const NodeId lamp = must(world.spawnPrefab("lamp.scene.json", {Vec3(0, 0, 4)}));
  world.modify<Turret>(post)->allies = {lamp, {}, scene.find("instance-1/bulb")};
  world.add<Turret>(scene.find("route"))->target = post;
  world.setVisible(scene.find("instance-1/bulb"), false);
  world.remove(scene.find("corner"));
  must(scene.save());

  EXPECT_EQ(
      written("instance-1"),
      json(
          R"({"prefab": "lamp.scene.json", "position": [0, 0, 4], "overrides": {"bulb": {"visible": false}}})"));
  EXPECT_EQ(written("lamp1")["overrides"]["arm"]["children"], json(R"({"entity-1": {"components": {"Turret":
      {"allies": [{"$ref": "instance-1"}, null, {"$ref": "instance-1/bulb"}]}}}})"));
  EXPECT_EQ(written("route")["components"], json(R"({"Turret": {"target": {"$ref": "entity-1"}}})"));
  EXPECT_EQ(world.origin(post), Origin::File);
  EXPECT_EQ(world.get<Turret>(post)->shots, 4) << "a save leaves transient state alone";
  EXPECT_NE(world.get<Scratch>(post), nullptr);
  const std::string saved = folder.read("street.scene.json");
  must(scene.save());
  EXPECT_EQ(folder.read("street.scene.json"), saved);
}

TEST_F(Saving, NumbersKeepTheirBitsAndBytes) {
  const Vec3 odd(0.123456789F, 1e-9F, -0.0F);
  scene.setPosition(scene.find("lamp2"), odd);
  apply(Edit::set("route", "components.X.v", Value::Array{0.123456789, 1e-9, -0.0}));
  must(scene.save());
  const std::string saved = folder.read("street.scene.json");
  for (int round = 0; round < 2; ++round) {
    workspace.close(scene);
    scene = must(workspace.open(folder.path("street.scene.json")));
    using Bits = std::array<std::uint32_t, 3>;
    EXPECT_EQ(std::bit_cast<Bits>(world.transform(scene.find("lamp2")).position), std::bit_cast<Bits>(odd));
    const Value values = world.get(scene.find("route"), "components.X.v");
    EXPECT_EQ(values[0].asNumber(), 0.123456789);
    EXPECT_TRUE(std::signbit(values[2].asNumber()));
    EXPECT_EQ(must(scene.collect(folder.path("copy.scene.json"))), saved);
  }
}

TEST_F(Saving, ASceneCannotBeSavedOverAPrefabThatItUses) {
  openInstead("town.scene.json", R"({"nodes": {"s": {"prefab": "street.scene.json"}, "plain": {}}})");
  const Result<> refused = scene.saveTo(folder.path("lamp.scene.json"));
  ASSERT_EQ(codeOf(refused), "prefab-cycle");
  EXPECT_THAT(refused.error().text(),
              HasSubstr("lamp.scene.json -> " + folder.path("street.scene.json") + " -> "));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLampText);
  must(scene.saveTo(folder.path("lamp.scene.json"), rootsOf({scene.find("plain")})));
}

TEST_F(Saving, AFileThatChangedOnDiskIsNotOverwrittenSilently) {
  apply(Edit::remove("lamp1"));
  apply(Edit::remove("bulb").in("lamp.scene.json"));
  const std::string theirs = replaced(kStreetText, "2.50", "2.51");
  folder.write("street.scene.json", theirs);
  EXPECT_EQ(codeOf(scene.save()), "changed-on-disk");
  EXPECT_EQ(folder.read("street.scene.json"), theirs);
  EXPECT_EQ(folder.read("lamp.scene.json"), kLampText);
  must(scene.save({.overwrite = true}));
  EXPECT_EQ(folder.read("street.scene.json"), scene.text());

  const Scene clash = must(workspace.create(folder.path("late.scene.json")));
  folder.write("late.scene.json", "{}");
  EXPECT_EQ(codeOf(clash.save()), "changed-on-disk");
}

TEST_F(Saving, AFaultAtAnyWriteLeavesEveryFileWhole) {
  apply(Edit::remove("bulb").in("lamp.scene.json"));
  scene.setScale(scene.find("route"), Vec3(2));
  const auto entries = [&] { return std::distance(std::filesystem::directory_iterator(folder.root()), {}); };
  const auto files = entries();
  int faults = 0;
  for (;; ++faults) {
    int step = 0;
    const WriteFaults fault([&](WriteStep /*step*/) { return step++ == faults ? ENOSPC : 0; });
    const Result<> saved = scene.save();
    if (saved) break;
    ASSERT_EQ(codeOf(saved), "write-failed");
    ASSERT_EQ(folder.read("street.scene.json"), kStreetText);
    ASSERT_EQ(folder.read("lamp.scene.json"), kLampText);
    ASSERT_EQ(scene.text(), kStreetText);
    ASSERT_EQ(entries(), files);
  }
  EXPECT_GE(faults, 12);
  EXPECT_EQ(written("route")["scale"].asVec3(), Vec3(2));
  EXPECT_EQ(reopened(scene.path()), describeWorld(world));
}

TEST_F(Saving, AKillBetweenTwoFilesIsTakenBackByTheNextOpen) {
  apply(Edit::rename("arm", "limb").in("lamp.scene.json"));
  const auto saveUntilTheLastFile = [&] {
    int renames = 0;
    const WriteFaults fault([&](WriteStep step) {
      if (step == WriteStep::Rename && ++renames == 3) _exit(7);
      return 0;
    });
    (void)scene.save();
  };
  EXPECT_EXIT(saveUntilTheLastFile(), testing::ExitedWithCode(7), "");
  ASSERT_NE(folder.read("lamp.scene.json"), kLampText);
  World next;
  must(Workspace(next).open(folder.path("street.scene.json")));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLampText);
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
  EXPECT_FALSE(isOnDisk(folder.path(std::string(kRecoveryFileName))));
}

TEST_F(Saving, ARecoveryFileThatNamesAHiddenOrOutsideFileIsRefused) {
  for (const std::string path : {"../planted.txt", ".git/planted"}) {
    folder.write("game/.diorama-journal",
                 "diorama journal 1\n" + std::to_string(path.size()) + "\n" + path + "0\n1\nx-\n");
    EXPECT_EQ(codeOf(workspace.open(folder.write("game/a.scene.json", "{}"))), "bad-asset");
    EXPECT_FALSE(isOnDisk(folder.path("game/" + path)));
  }
}

TEST_F(Saving, PermissionsAndLinksSurvive) {
  std::filesystem::create_symlink("street.scene.json", folder.path("link.scene.json"));
  chmod(folder.path("street.scene.json").c_str(), 0640);
  workspace.close(scene);
  scene = must(workspace.open(folder.path("link.scene.json")));
  apply(Edit::remove("lamp1"));
  must(scene.save());
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path("link.scene.json")));
  EXPECT_EQ(folder.read("street.scene.json"), scene.text());
  EXPECT_EQ(std::filesystem::status(folder.path("street.scene.json")).permissions(),
            std::filesystem::perms(0640));
}

TEST_F(Saving, SaveAsRebasesPathsAndKeepsTheRest) {
  folder.write("levels/keep", "");
  apply(Edit::remove("bulb").in("lamp.scene.json"));
  const std::string live = describeWorld(world);
  const Scene moved = must(scene.saveAs(folder.path("levels/one.scene.json")));
  EXPECT_FALSE(scene);
  EXPECT_EQ(moved.text(), replaced(replaced(kStreetText, "\"lamp.", "\"../lamp."), "\"lamp.", "\"../lamp."));
  EXPECT_EQ(describeWorld(world), replaced(replaced(live, "\"lamp.", "\"../lamp."), "\"lamp.", "\"../lamp."));
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
}

TEST_F(Saving, SaveAsInTheSameFolderKeepsIdsAndHistory) {
  const NodeId corner = scene.find("corner");
  apply(Edit::remove("lamp1"));
  world.setScale(corner, Vec3(2));
  EXPECT_EQ(must(scene.saveAs(folder.path("lane.scene.json"))), scene);
  EXPECT_EQ(scene.path(), folder.path("lane.scene.json"));
  EXPECT_EQ(world.location(corner).file, scene.path());
  EXPECT_EQ(folder.read("lane.scene.json"), scene.text());
  EXPECT_THAT(workspace.unsaved(), testing::IsEmpty());
  EXPECT_THAT(workspace.refresh().reloaded, testing::IsEmpty());
  must(workspace.goTo(0));
  must(scene.save());
  EXPECT_EQ(folder.read("lane.scene.json"), kStreetText);
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
  EXPECT_NE(must(workspace.open(folder.path("street.scene.json"))), scene);
}

TEST_F(Saving, RootsKeepTheirLocalOrTheirWorldTransforms) {
  const std::string out = folder.path("out.scene.json");
  const auto nodes = [&](const CollectOptions& options) {
    return json(must(scene.collect(out, options)))["nodes"];
  };
  EXPECT_EQ(nodes(rootsOf({scene.find("corner")})),
            json(R"({"corner": {"position": [5, 0, 0], "mood": "odd"}})"));
  EXPECT_EQ(nodes(rootsOf({scene.find("corner")}, true))["corner"]["position"].text(), "[5, 0, 10]");
  EXPECT_EQ(nodes(rootsOf({scene.find("corner"), scene.find("route")})).size(), 1);
  EXPECT_EQ(nodes(rootsOf({})), json("{}"));
  EXPECT_THAT(must(scene.collect(out, rootsOf({scene.find("lamp1")}))), HasSubstr("// The bent one."));
  EXPECT_EQ(scene.text(), kStreetText);
}

TEST_F(Saving, AnInstanceInsideAnInstanceStaysOneWithItsOverridesFolded) {
  openInstead("town.scene.json", R"({"nodes": {"s": {"prefab": "street.scene.json", "overrides": {
      "lamp2/arm": {"scale": 2, "children": {"moth": {"components": {"Turret": {"target": {"$ref": "s/lamp2/bulb"}}}}}}}}}})");
  world.setVisible(scene.find("s/lamp2/arm"), false);
  must(scene.saveTo(folder.path("out.scene.json"), rootsOf({scene.find("s/lamp2")})));
  EXPECT_EQ(json(folder.read("out.scene.json"))["nodes"],
            json(R"({"lamp2": {"prefab": "lamp.scene.json", "overrides": {"arm": {
      "position": [0, 5, 0], "scale": 2, "visible": false,
      "children": {"moth": {"components": {"Turret": {"target": {"$ref": "lamp2/bulb"}}}}}}}}})"));
  openInstead("again.scene.json", folder.read("out.scene.json"));
  EXPECT_EQ(must(scene.collect(scene.path(), rootsOf(scene.roots()))), folder.read("out.scene.json"));
}

TEST_F(Saving, AReferenceThatLeavesTheClosureIsNamedAndNothingIsWritten) {
  world.add<Turret>(scene.find("corner"))->allies = {scene.find("start"), scene.find("lamp1/arm")};
  const Result<> refused = scene.saveTo(folder.path("out.scene.json"), rootsOf({scene.find("route")}));
  ASSERT_EQ(codeOf(refused), "ref-out-of-closure");
  EXPECT_THAT(refused.error().text(),
              AllOf(HasSubstr("\"corner\""), HasSubstr("Turret.allies"), HasSubstr("\"lamp1/arm\"")));
  EXPECT_EQ(codeOf(scene.saveTo(folder.path("out.scene.json"), rootsOf({scene.find("lamp1/arm")}))),
            "ref-out-of-closure");
  EXPECT_FALSE(isOnDisk(folder.path("out.scene.json")));

  const Scene other = must(workspace.create(folder.path("other.scene.json"), R"({"nodes": {"far": {}}})"));
  world.modify<Turret>(scene.find("corner"))->target = other.find("far");
  EXPECT_EQ(codeOf(scene.save()), "ref-out-of-closure");
  EXPECT_EQ(scene.text(), kStreetText);
}

TEST_F(Saving, AReferenceToWhatCodeRemovedIsSavedAsNull) {
  apply(Edit::set("start", "components.Turret.target", scene.find("corner")));
  apply(Edit::set("start", "components.Notes.about",
                  Value::Array{scene.find("lamp1/bulb"), scene.find("lamp2/bulb")}));
  world.remove(scene.find("lamp1/bulb"));
  const auto components = [&] { return written("route")["children"]["start"]["components"]; };
  must(scene.save());
  EXPECT_EQ(components()["Notes"]["about"], json(R"([null, {"$ref": "lamp2/bulb"}])"));
  EXPECT_EQ(components()["Turret"]["target"], json(R"({"$ref": "corner"})"));
  world.remove(scene.find("corner"));
  must(scene.save());
  EXPECT_EQ(components()["Turret"], json(R"({"target": null})"));
}

TEST_F(Saving, AKeyedAssetCannotNameAMissingFile) {
  const Scene other =
      must(workspace.create(folder.path("o.scene.json"), R"({"nodes": {"a": {"model": "no.glb"}}})"));
  const Result<> saved = other.saveTo(folder.path("o.keyed.json"), {.keyed = true});
  EXPECT_EQ(codeOf(saved), "asset-unresolved");
  EXPECT_THAT(saved.error().text(), HasSubstr("no.glb"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("o.keyed.json")));
}

TEST_F(Saving, AMeshMadeInCodeNeedsARegisteredGuid) {
  const auto mesh = std::make_shared<const Mesh>();
  must(world.setMesh(scene.find("start"), mesh));
  EXPECT_EQ(codeOf(scene.save()), "asset-unresolved");
  EXPECT_EQ(codeOf(scene.collect(scene.path(), rootsOf({scene.find("corner")}))), "ok");
  workspace.registerAsset(mesh, guidFromPath("fox.gltf"));
  must(scene.save());
  EXPECT_EQ(written("route")["children"]["start"], json(R"({"model": "fox.gltf"})"));
}

TEST_F(Saving, AKeyedAssetGivesTheSameWorldAndIsEditedInPlace) {
  const std::string live = describeWorld(world);
  const std::string keyed = folder.path("street.keyed.json");
  must(scene.saveTo(keyed, {.keyed = true}));
  EXPECT_EQ(reopened(keyed), live);
  workspace.close(scene);
  scene = must(workspace.open(keyed));
  for (const int scale : {2, 3}) {
    apply(Edit::set("lamp1/arm", "scale", scale));
    must(scene.save());
  }
  EXPECT_EQ(json(readText(keyed))["kind"].asString(), "scene");
  EXPECT_EQ(reopened(keyed), describeWorld(world));
  must(scene.saveTo(folder.path("back.scene.json")));
  EXPECT_EQ(reopened(folder.path("back.scene.json")), describeWorld(world));
}

TEST_F(Saving, AModelIsNotChangedInPlace) {
  workspace.close(scene);
  scene = must(workspace.open(folder.path("fox.gltf")));
  apply(Edit::set("model/Body", "scale", 2));
  EXPECT_EQ(codeOf(scene.save()), "read-only");
  EXPECT_EQ(codeOf(scene.saveTo(folder.path("fox.gltf"))), "read-only");
  EXPECT_EQ(folder.read("fox.gltf"), triangleModel(1));
  must(scene.saveTo(folder.path("fox.scene.json")));
  EXPECT_EQ(reopened(folder.path("fox.scene.json")), describeWorld(world));
}

}  // namespace
}  // namespace diorama::test
