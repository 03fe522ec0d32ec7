/// Unsaved edits and run-time changes survive links, other writers and transactions, or their loss is told.
#include <diorama/merge.hpp>
#include <diorama/refactor.hpp>
#include <diorama/write_lock.hpp>
#include <filesystem>
#include <future>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

struct SecondWriter {
  explicit SecondWriter(const std::string& path) : scene(must(workspace.open(path))) {}

  World world;
  Workspace workspace{world};
  Scene scene;
};

class UnsavedWork : public StreetTest {
 protected:
  Value savedNodes() const { return json(folder.read("street.scene.json"))["nodes"]; }
  static std::string droppedBy(Result<Refactored> result) {
    const Refactored done = must(std::move(result));
    const auto found = std::ranges::find(done.warnings, "run-time-changes", &Diagnostic::code);
    return found == done.warnings.end() ? "" : found->message;
  }
};

TEST_F(UnsavedWork, EditsOfBothSidesFromBeforeALinkAreKept) {
  SecondWriter other(scene.path());
  apply(Edit::set("lamp1", "scale", 2));
  must(other.scene.edit(Edit::set("lamp2", "scale", 3)));
  workspace.link(other.workspace);
  must(scene.save());
  EXPECT_EQ(codeOf(other.scene.save()), "changed-on-disk");
  EXPECT_TRUE(must(mergeWithDisk(other.workspace, scene.path())).empty());
  EXPECT_EQ(scene.text(), other.scene.text());
  must(other.scene.save());
  EXPECT_EQ(savedNodes()["lamp1"]["scale"], Value(2));
  EXPECT_EQ(savedNodes()["lamp2"]["scale"], Value(3));
}

TEST_F(UnsavedWork, ALinkBringsEditsToAWorkspaceThatHasSavedTheFile) {
  apply(Edit::set("lamp1", "scale", 2));
  must(scene.save());
  SecondWriter other(scene.path());
  must(other.scene.edit(Edit::set("lamp2", "scale", 3)));
  workspace.link(other.workspace);
  apply(Edit::set("route", "scale", 4));
  EXPECT_EQ(scene.text(), other.scene.text());
  EXPECT_EQ(written("lamp2")["scale"], Value(3));
}

TEST_F(UnsavedWork, SaveAsToTheScenesOwnPathKeepsAnotherWritersChange) {
  const SecondWriter other(scene.path());
  must(other.scene.edit(Edit::set("lamp2", "scale", 3)));
  must(other.scene.save());
  apply(Edit::set("lamp1", "scale", 2));
  EXPECT_EQ(codeOf(scene.saveAs(scene.path())), "changed-on-disk");
  EXPECT_EQ(savedNodes()["lamp2"]["scale"], Value(3));
}

TEST_F(UnsavedWork, ASpawnedNodeWhoseKeyAnotherWriterTookIsSavedUnderTheNext) {
  const NodeId mine = must(scene.spawn(json(R"({"scale": 2})")));
  world.add<Turret>(scene.find("lamp1"))->target = mine;
  const SecondWriter other(scene.path());
  must(other.scene.spawn(json(R"({"scale": 3})")));
  must(other.scene.save());
  workspace.refresh();
  must(scene.save());
  EXPECT_EQ(savedNodes()["entity-1"]["scale"], Value(3));
  EXPECT_EQ(savedNodes()["entity-2"]["scale"], Value(2));
  EXPECT_EQ(savedNodes()["lamp1"]["components"]["Turret"]["target"], json(R"({"$ref": "entity-2"})"));
  EXPECT_EQ(world.address(mine), "entity-2");
  EXPECT_EQ(describeWorld(world), reopened(scene.path()));
}

TEST_F(UnsavedWork, CancellingATransactionKeepsTheRunTimeChangesThatWereSavedInIt) {
  world.setPosition(scene.find("lamp2"), {7, 0, 0});
  const NodeId spawned = must(scene.spawn(json("{}")));
  workspace.begin("Drag");
  apply(Edit::set("lamp1", "scale", 2));
  must(scene.save());
  apply(Edit::set("lamp1", "scale", 3));
  workspace.cancel();
  must(scene.save());
  EXPECT_TRUE(savedNodes()["lamp1"]["scale"].isNull());
  EXPECT_EQ(savedNodes()["lamp2"]["position"], json("[7, 0, 0]"));
  EXPECT_TRUE(savedNodes()["entity-1"].isObject());
  EXPECT_TRUE(world.alive(spawned));
}

TEST_F(UnsavedWork, ARefactoringSaysWhenItDropsRunTimeChanges) {
  using testing::StartsWith;
  world.setScale(scene.find("lamp1/arm"), Vec3(2));
  world.remove(scene.find("lamp1/bulb"));
  world.remove(scene.find("start"));
  EXPECT_EQ(droppedBy(renameNode(scene, "lamp1/pole", "post")), "");
  EXPECT_THAT(droppedBy(extractPrefab(scene, "route", folder.path("route.scene.json"))),
              StartsWith(R"("start" lost)"));
  EXPECT_EQ(droppedBy(moveFile(workspace, folder.path("lamp.scene.json"), folder.path("light.scene.json"))),
            "");
  EXPECT_EQ(world.transform(scene.find("lamp1/arm")).scale, Vec3(2));
  EXPECT_FALSE(scene.find("lamp1/bulb"));
  must(scene.save());
  EXPECT_EQ(droppedBy(unpackInstance(scene, "lamp1")), "");
}

TEST_F(UnsavedWork, ASaveDoesNotFollowTheWorkingFolderElsewhere) {
  namespace fs = std::filesystem;
  folder.write("elsewhere/keep", "");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path("."));
  const SecondWriter other("street.scene.json");
  EXPECT_TRUE(other.scene.edit(Edit::set("lamp1", "scale", 2)));
  fs::current_path("elsewhere");
  EXPECT_EQ(codeOf(other.scene.save()), "write-failed");
  EXPECT_FALSE(fs::exists("street.scene.json"));
  fs::current_path("..");
  EXPECT_TRUE(other.scene.save());
  fs::current_path(before);
  EXPECT_EQ(savedNodes()["lamp1"]["scale"], Value(2));
}

TEST_F(UnsavedWork, AWriterOfEndlessPatienceWaitsForTheLock) {
  const std::vector files{scene.path()};
  std::future<bool> waiter;
  {
    const WriteLock held = must(WriteLock::acquire(files));
    waiter = std::async(std::launch::async, [&] {
      return WriteLock::acquire(files, std::chrono::milliseconds::max()).has_value();
    });
    EXPECT_EQ(waiter.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  }
  EXPECT_TRUE(waiter.get());
}

TEST_F(UnsavedWork, ANumberThatItsMemberCannotHoldBringsAWarning) {
  openInstead("turrets.scene.json", R"({"nodes": {
    "fits": {"components": {"Turret": {"shots": 2147483647, "range": 0.1}}},
    "over": {"components": {"Turret": {"shots": 2147483648}}}}})");
  const Diagnostics found = world.diagnostics();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].where.line, 3);
  EXPECT_THAT(found[0].text(), testing::HasSubstr("warning[bad-value]: Turret.shots cannot hold 2147483648"));
}

}  // namespace
}  // namespace diorama::test
