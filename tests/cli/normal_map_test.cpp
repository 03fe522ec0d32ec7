/// `material.normalMap` is one row of the field table, so these tests show that each command follows the
/// table.
#include <filesystem>

#include "assets/image/image_codecs.hpp"
#include "edit/edit_fixture.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

/// Three walls, which get a normal map from their own material, from an override and from a material file.
class NormalMaps : public ProgramTest {
 protected:
  NormalMaps() {
    folder.write("src/diorama.project.json", "{}\n");
    folder.write("src/art/right.png", must(encodePng(Image{1, 1, {204, 128, 230, 255}})));
    folder.write("src/art/up.png", must(encodePng(Image{1, 1, {128, 204, 230, 255}})));
    folder.write("src/art/left.png", must(encodePng(Image{1, 1, {51, 128, 230, 255}})));
    folder.write("src/art/stone.json", R"({"normalMap": "left.png"})");
    folder.write("src/parts/wall.scene.json", R"({"diorama": 2, "nodes": {"face": {"mesh": {"kind": "box"},
      "material": {"normalMap": "../art/right.png"}}}})");
    folder.write(scene, R"({"diorama": 2, "nodes": {
      "eye": {"camera": {"ortho": 1}, "position": [0, 0, 5]},
      "own": {"mesh": {"kind": "box"}, "position": [-1, 0, 0], "material": {"normalMap": "art/right.png"}},
      "wall": {"prefab": "parts/wall.scene.json", "overrides": {"face": {"material": {"normalMap": "art/up.png"}}}},
      "shared": {"mesh": {"kind": "box"}, "position": [1, 0, 0], "material": {"base": "art/stone.json"}}}})");
  }

  /// Which way the normal leans on each wall, from the left, as the renderer draws it.
  std::string leaningsIn(const std::string& path) const {
    succeed({"render", path, "-o", "picture.png", "--normals", "normals.png", "--size", "9x3"});
    const Image normals = must(decodeImage(folder.read("normals.png")));
    std::string leanings;
    for (const std::size_t pixel : {10, 13, 16}) {
      const int x = normals.rgba[pixel * 4];
      const int y = normals.rgba[pixel * 4 + 1];
      leanings += x > 195 ? "right " : x < 60 ? "left " : y > 195 ? "up " : "flat ";
    }
    return leanings;
  }

  const std::string scene = "src/main.scene.json";
  const std::string asWritten = "right up left ";
};

TEST_F(NormalMaps, AreDrawnFromANodeAnOverrideAndAMaterialFile) {
  succeed({"check", "--strict", "src"});
  EXPECT_EQ(leaningsIn(scene), asWritten);
}

TEST_F(NormalMaps, AreSetAndUnset) {
  succeed({"set", scene, "shared", "material.normalMap", "art/up.png"});
  succeed({"unset", scene, "wall/face", "material.normalMap"});
  succeed({"unset", scene, "own", "material.normalMap"});
  EXPECT_EQ(leaningsIn(scene), "flat right up ");
  EXPECT_THAT(run({"set", scene, "own", "material.normalMap", "7"}).err, HasSubstr("error[bad-value]"));
}

TEST_F(NormalMaps, AreExplainedByWhy) {
  const std::vector<Value> places =
      succeed({"why", scene, "wall/face", "material.normalMap", "--json"}).jsonLines();
  ASSERT_EQ(places.size(), 2);
  EXPECT_EQ(places[0]["value"].asString(), "art/up.png");
  EXPECT_EQ(places[0]["line"], Value(4));
  EXPECT_EQ(places[1]["file"].asString(), "src/parts/wall.scene.json");
}

TEST_F(NormalMaps, AreReportedWhenMissing) {
  std::filesystem::remove(folder.path("src/art/up.png"));
  EXPECT_THAT(run({"check", scene}).err,
              testing::ContainsRegex("main.scene.json:4:[0-9]+: error.missing-file"));
}

TEST_F(NormalMaps, AreInTheSchema) {
  succeed({"init", "src", "--no-git"});
  const Value definitions = json(folder.read("src/diorama.schema.json"))["definitions"];
  const Value& field = definitions["material"]["properties"]["normalMap"];
  EXPECT_EQ(field["anyOf"][0]["type"].asString(), "string");
  EXPECT_THAT(field["description"].asString(), HasSubstr("format version 2"));
}

TEST_F(NormalMaps, HaveGuidsInAKeyedAsset) {
  succeed({"save", scene, "--keyed", "-o", "src/keyed.json"});
  const Value own = json(folder.read("src/keyed.json"))["entities"]["own"];
  EXPECT_EQ(own["components"]["Material"]["normalMap"]["$asset"].asString().size(), 36);
  succeed({"mv", "src/art/up.png", "src/up.png"});
  EXPECT_EQ(leaningsIn("src/keyed.json"), asWritten);
}

TEST_F(NormalMaps, AreCarriedByAPackAndByAnExport) {
  succeed({"pack", scene, "-o", "all.pack"});
  succeed({"export", scene, "-o", "all.glb"});
  std::filesystem::remove_all(folder.path("src"));
  EXPECT_EQ(leaningsIn("all.pack"), asWritten);
  EXPECT_EQ(leaningsIn("all.glb"), asWritten);
}

TEST_F(NormalMaps, ReplaceAModelsOwn) {
  succeed({"export", scene, "-o", "src/all.glb"});
  folder.write("src/model.scene.json", R"({"diorama": 2, "nodes": {
    "eye": {"camera": {"ortho": 1}, "position": [0, 0, 5]},
    "all": {"model": "all.glb", "material": {"normalMap": "art/up.png"},
            "overrides": {"shared": {"material": {"normalMap": "art/right.png"}}}}}})");
  EXPECT_EQ(leaningsIn("src/model.scene.json"), "up up right ");
}

TEST_F(NormalMaps, AreFoundByUsesAndFollowMoves) {
  EXPECT_THAT(succeed({"uses", "src/art/left.png"}).out, HasSubstr("stone.json:1:"));
  EXPECT_THAT(succeed({"uses", "src/art/right.png"}).out, HasSubstr("wall.scene.json:2:"));
  for (const std::string name : {"right.png", "up.png", "left.png"})
    succeed({"mv", "src/art/" + name, "src/maps/" + name});
  succeed({"mv", scene, "src/levels/main.scene.json"});
  EXPECT_EQ(folder.read("src/art/stone.json"), R"({"normalMap": "../maps/left.png"})");
  succeed({"check", "--strict", "src"});
  EXPECT_EQ(leaningsIn("src/levels/main.scene.json"), asWritten);
}

TEST_F(NormalMaps, KeepTheirFilesThroughRefactorings) {
  succeed({"apply", scene, "wall/face"});
  EXPECT_THAT(folder.read("src/parts/wall.scene.json"), HasSubstr("../art/up.png"));
  succeed({"extract", scene, "own", "-o", "src/parts/own.scene.json"});
  succeed({"unpack", scene, "wall"});
  succeed({"check", "--strict", "src"});
  EXPECT_EQ(leaningsIn(scene), asWritten);
}

TEST_F(NormalMaps, MergeKeyByKey) {
  folder.write("src/base.json", folder.read(scene));
  folder.write("src/theirs.scene.json", folder.read(scene));
  succeed({"set", scene, "own", "material.roughness", "0.5"});
  succeed({"set", "src/theirs.scene.json", "own", "material.normalMap", "art/left.png"});
  succeed({"merge", "src/base.json", scene, "src/theirs.scene.json"});
  EXPECT_EQ(json(folder.read(scene))["nodes"]["own"]["material"],
            json(R"({"normalMap": "art/left.png", "roughness": 0.5})"));
  succeed({"set", scene, "own", "material.normalMap", "art/up.png"});
  const Outcome conflict = run({"merge", "src/base.json", scene, "src/theirs.scene.json"});
  EXPECT_EQ(conflict.status, 1);
  EXPECT_THAT(conflict.out, HasSubstr("own material.normalMap"));
}

}  // namespace
}  // namespace diorama::test
