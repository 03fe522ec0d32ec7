/// The version rule in a running world. `material.normalMap` stands for any field of version 2.
#include "assets/image/image_codecs.hpp"
#include "edit/edit_fixture.hpp"
#include "world/state.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class LiveVersions : public StreetTest {
 protected:
  void writeMap(const std::string& name, std::uint8_t red) const {
    folder.write(name, must(encodePng(Image{1, 1, {red, 128, 255, 255}})));
  }
  void openWall(int version, const std::string& material) {
    writeMap("n.png", 1);
    openInstead("wall.scene.json", R"({"diorama": )" + std::to_string(version) +
                                       R"(, "nodes": {"wall": {"mesh": {"kind": "box"}, "material": )" +
                                       material + "}}}");
  }
  Material wallMaterial() {
    return world.state().stateOf(world.state().find(scene.find("wall"))).look->material(0);
  }
  /// The red of the wall's normal map; -1 when it has none.
  int wallMap() {
    const auto image = wallMaterial().normalMap.image;
    return image ? image->rgba[0] : -1;
  }
};

TEST_F(LiveVersions, ANewSceneHasTheNewestVersion) {
  EXPECT_EQ(json(must(workspace.create(folder.path("new.scene.json"))).text())["diorama"], Value(2));
}

TEST_F(LiveVersions, ANewerFieldHasNoEffectUntilTheFileHasItsVersion) {
  openWall(1, R"({"normalMap": "n.png"})");
  EXPECT_EQ(wallMap(), -1);
  const NodeId wall = scene.find("wall");
  for (const auto& [from, to, map] : {std::tuple(": 1", ": 2", 1), {": 2", ": 1", -1}}) {
    folder.write("wall.scene.json", replaced(scene.text(), from, to));
    EXPECT_THAT(workspace.refresh().reloaded, testing::Contains(scene.path()));
    EXPECT_EQ(wallMap(), map);
    EXPECT_EQ(scene.find("wall"), wall);
    EXPECT_EQ(world.diagnostics().empty(), map == 1);
  }
}

TEST_F(LiveVersions, CodeMaySetANewerFieldThatOnlyANewerFileCanSave) {
  for (const int version : {1, 2}) {
    openWall(version, "{}");
    must(world.set(scene.find("wall"), "material.normalMap", folder.path("n.png")));
    EXPECT_EQ(wallMap(), 1);
    EXPECT_EQ(codeOf(scene.save({.runTimeChanges = true})), version == 1 ? "needs-upgrade" : "ok");
    EXPECT_EQ(folder.read("wall.scene.json").find(R"("normalMap": "n.png")") != std::string::npos,
              version == 2);
  }
}

TEST_F(LiveVersions, ASpawnedNodeWithANewerFieldIsNotSavedInAnOlderFile) {
  openWall(1, "{}");
  must(world.spawn(json(R"({"mesh": {"kind": "box"}, "material": {"normalMap": "n.png"}})")));
  const Result<> saved = scene.save({.runTimeChanges = true});
  ASSERT_EQ(codeOf(saved), "needs-upgrade");
  EXPECT_THAT(saved.error().text(), HasSubstr("diorama upgrade"));
  EXPECT_EQ(codeOf(scene.saveTo(folder.path("other.scene.json"))), "needs-upgrade");
}

TEST_F(LiveVersions, ACopyOfANewerPrefabsPartKeepsItsMeaning) {
  writeMap("n.png", 1);
  folder.write("p.scene.json",
               R"({"diorama": 2, "nodes": {"wall": {"mesh": {}, "material": {"normalMap": "n.png"}}}})");
  apply(Edit::add("i", json(R"({"prefab": "p.scene.json"})")));
  const std::string text = must(scene.copy(std::vector{scene.find("i/wall")}));
  EXPECT_EQ(refusal(Edit::paste(text)), "needs-upgrade");
  openInstead("levels/new.scene.json", R"({"diorama": 2})");
  apply(Edit::paste(text));
  EXPECT_EQ(written("wall")["material"]["normalMap"].asString(), "../n.png");
  EXPECT_EQ(wallMap(), 1);
}

TEST_F(LiveVersions, ANormalMapReloads) {
  folder.write("m.json", R"({"normalMap": "n.png"})");
  for (const char* material : {R"({"normalMap": "n.png"})", R"({"base": "m.json"})"}) {
    openWall(2, material);
    (void)workspace.refresh();
    EXPECT_EQ(wallMap(), 1);
    writeMap("n.png", 2);
    EXPECT_EQ(workspace.refresh().reloaded.size(), 1);
    EXPECT_EQ(wallMap(), 2);
  }
  writeMap("other.png", 3);
  folder.write("m.json", R"({"normalMap": "other.png"})");
  EXPECT_THAT(workspace.refresh().diagnostics, IsEmpty());
  EXPECT_EQ(wallMap(), 3);
  folder.write("m.json", R"({"normalMap": 7})");
  EXPECT_EQ(workspace.refresh().diagnostics.at(0).code, "bad-value");
  EXPECT_EQ(wallMap(), 3);
}

TEST_F(LiveVersions, AnOlderScenesMaterialFileReloadsWhateverItsUnknownKeysHold) {
  folder.write("m.json", "{}");
  openWall(1, R"({"base": "m.json"})");
  folder.write("m.json", R"({"normalMap": 7, "roughness": 0.5})");
  EXPECT_EQ(workspace.refresh().reloaded.size(), 1);
  EXPECT_EQ(wallMaterial().roughness, 0.5F);
  EXPECT_EQ(world.diagnostics().at(0).code, "unknown-field");
}

}  // namespace
}  // namespace diorama::test
