// The commands, on a scene from another branch that names every kind of file by its path from before a move.
#include <filesystem>

#include "support/gltf_sample.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class MovedPaths : public ProgramTest {
 protected:
  MovedPaths() {
    folder.write("diorama.project.json", "{}");
    // One pixel, which serves as a panorama and as a map.
    const std::string pixel = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x81";
    folder.write("art/sky.hdr", pixel);
    folder.write("art/map.hdr", pixel);
    folder.write("art/song.ogg", "sound");
    folder.write("art/crate.scene.json", R"({"nodes": {"lid": {}}})");
    folder.write("art/hut.glb", GltfSample().glb());
    folder.write("art/wood.json", R"({"roughness": 0.25, "map": "map.hdr"})");
    folder.write("art/make.lua",
                 R"(return function() return { { name = "c", prefab = "crate.scene.json" } } end)");
    folder.write("art/bell.lua", R"(return { fields = { song = { type = "asset" } } })");
  }

  static std::string sceneText(const std::string& art) {
    std::string text = R"({"env": {"environment": "@/sky.hdr"}, "scripts": {"Bell": "@/bell.lua"}, "nodes": {
  "a": {"prefab": "@/crate.scene.json"}, "b": {"model": "@/hut.glb"}, "c": {"make": {"fn": "@/make.lua"}},
  "d": {"components": {"Bell": {"song": {"$asset": "@/song.ogg"}}}},
  "e": {"mesh": {"kind": "box"}, "material": {"base": "@/wood.json", "map": "@/map.hdr"}}}})";
    for (std::size_t at = 0; (at = text.find('@')) != std::string::npos;) text.replace(at, 1, art);
    return text;
  }
  std::string addressesIn(const std::string& file) const {
    std::string addresses;
    for (const Value& node : succeed({"query", file}).jsonLines())
      addresses += node["address"].asString() + " ";
    return addresses;
  }
};

TEST_F(MovedPaths, EveryKindIsFollowedReportedAndFixed) {
  folder.write("s.scene.json", sceneText("art"));
  const std::string addresses = addressesIn("s.scene.json");
  ASSERT_THAT(addresses, HasSubstr("c/__generated/make/c/lid"));
  succeed({"mv", "art", "assets/all"});
  folder.write("s.scene.json", sceneText("art"));

  const std::vector<Value> problems = succeed({"check", "s.scene.json", "--json"}).diagnostics();
  EXPECT_EQ(problems.size(), 8);
  for (const Value& problem : problems) EXPECT_EQ(problem["code"].asString(), "moved-file") << problem.text();
  EXPECT_EQ(addressesIn("s.scene.json"), addresses);
  succeed({"export", "s.scene.json", "-o", "s.glb"});
  succeed({"pack", "s.scene.json", "-o", "s.pack"});
  succeed({"save", "s.scene.json", "--keyed", "-o", "keyed.json"});
  for (const char* file : {"s.pack", "keyed.json"}) {
    succeed({"check", file, "--strict"});
    EXPECT_EQ(addressesIn(file), addresses);
  }
  succeed({"check", "s.scene.json", "--fix", "--strict"});
  EXPECT_EQ(folder.read("s.scene.json"), sceneText("assets/all"));
}

TEST_F(MovedPaths, AStringInAMovedScriptKeepsWorkingAndKeepsItsRecord) {
  folder.write("s.scene.json", sceneText("art"));
  const std::string addresses = addressesIn("s.scene.json");
  succeed({"mv", "art/make.lua", "lua/"});
  succeed({"mv", "art/crate.scene.json", "props/"});
  EXPECT_THAT(succeed({"check", ".", "--fix", "--prune"}).err, HasSubstr("in the code that writes it"));
  EXPECT_EQ(addressesIn("s.scene.json"), addresses);
  succeed({"pack", "s.scene.json", "-o", "s.pack"});
  EXPECT_EQ(addressesIn("s.pack"), addresses);
}

TEST_F(MovedPaths, AMoveSendsTheProjectFileToTheMergeDriverWhereScenesGoThere) {
  succeed({"mv", "art/song.ogg", "sound/"});
  EXPECT_FALSE(std::filesystem::exists(folder.path(".gitattributes")));
  folder.write(".gitattributes", "*.scene.json diff=diorama merge=diorama\n");
  succeed({"mv", "art/sky.hdr", "sky/"});
  EXPECT_EQ(folder.read(".gitattributes"),
            "*.scene.json diff=diorama merge=diorama\ndiorama.project.json merge=diorama\n");
}

}  // namespace
}  // namespace diorama::test
