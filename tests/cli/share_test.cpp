#include <filesystem>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class ShareCommands : public ProgramTest {
 protected:
  std::string pictureOf(const std::string& scene) const {
    succeed({"render", scene, "-o", "picture.png", "--size", "160x90"});
    return folder.read("picture.png");
  }

  void writeTower() const {
    folder.write("src/tower.lua", R"(return function(args)
      return { { name = "base", prefab = "floor" .. args.kind .. ".scene.json" } } end)");
    folder.write("src/floor2.scene.json", R"({"nodes": {"slab": {"mesh": {"kind": "box", "size": 4}}}})");
    folder.write("src/main.scene.json",
                 R"({"nodes": {"tower": {"make": {"fn": "tower.lua", "args": {"kind": "2"}}}}})");
  }
};

TEST_F(ShareCommands, ThePackedPlatformerIsTheSameWithItsSourcesOutOfReach) {
  SKIP_WITHOUT_SHARED();
  for (const std::string part : {"scenes/platformer", "models/kenney-platformer"}) {
    // Copying a folder would copy its permissions, and these may be read-only.
    for (const auto& entry : std::filesystem::recursive_directory_iterator(sharedPath(part))) {
      const std::filesystem::path name = part / entry.path().lexically_relative(sharedPath(part));
      if (entry.is_regular_file()) folder.write("src" / name, readText(entry.path()));
    }
  }
  const std::string scene = "src/scenes/platformer/main.scene.json";
  const std::string world = succeed({"query", scene}).out;
  const std::string picture = pictureOf(scene);
  succeed({"pack", scene, "-o", "level.pack", "--project", "src"});
  succeed({"pack", scene, "-o", "again.pack", "--project", "src"});
  std::filesystem::rename(folder.path("src"), folder.path("gone"));

  EXPECT_TRUE(folder.read("again.pack") == folder.read("level.pack"));
  EXPECT_TRUE(succeed({"query", "level.pack"}).out == world);
  EXPECT_TRUE(pictureOf("level.pack") == picture);
}

TEST_F(ShareCommands, APackCarriesWhatAScriptFindsByAComputedPath) {
  writeTower();
  succeed({"pack", "src/main.scene.json", "-o", "tower.pack"});
  std::filesystem::remove_all(folder.path("src"));
  EXPECT_EQ(succeed({"stats", "tower.pack"}).json()["bounds"]["max"], Value(Vec3(2)));
}

TEST_F(ShareCommands, APackTakesArgumentsWhenItIsOpenedAndNotWhenItIsMade) {
  folder.write("src/small.scene.json", R"({"nodes": {"slab": {"mesh": {"kind": "box", "size": 2}}}})");
  folder.write("src/large.scene.json", R"({"nodes": {"slab": {"mesh": {"kind": "box", "size": 6}}}})");
  folder.write("src/main.scene.json", R"({"diorama": 2, "variants": {"size": {"small": {}, "large": {}}},
    "nodes": {"floor": {"prefab": {"$expr": "size .. '.scene.json'"}}}})");
  EXPECT_THAT(run({"pack", "src/main.scene.json", "-o", "all.pack", "--arg", "size=large"}).err,
              HasSubstr("error[usage]"));
  succeed({"pack", "src/main.scene.json", "-o", "all.pack"});
  std::filesystem::remove_all(folder.path("src"));
  succeed({"export", "all.pack", "-o", "large.glb", "--arg", "size=large"});
  EXPECT_EQ(succeed({"stats", "large.glb"}).json()["bounds"]["max"], Value(Vec3(3)));
}

TEST_F(ShareCommands, AnExportHoldsGeneratedNodes) {
  writeTower();
  succeed({"export", "src/main.scene.json", "-o", "tower.glb"});
  EXPECT_EQ(succeed({"stats", "tower.glb"}).json()["bounds"]["max"], Value(Vec3(2)));
  succeed({"query", "tower.glb", "model/tower/base/slab"});
}

TEST_F(ShareCommands, NeverReplaceAFileThatTheSceneUses) {
  writeTower();
  const std::string before = folder.read("src/floor2.scene.json");
  for (const char* command : {"pack", "export"}) {
    const Outcome outcome = run({command, "src/main.scene.json", "-o", "./src/floor2.scene.json"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("the scene uses this file"));
  }
  EXPECT_EQ(folder.read("src/floor2.scene.json"), before);
}

TEST_F(ShareCommands, NoPackIsWrittenWhileAFileIsMissing) {
  folder.write("main.scene.json", R"({"nodes": {"fox": {"model": "fox.glb"}}})");
  const Outcome outcome = run({"pack", "main.scene.json", "-o", "out.pack"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("main.scene.json:1:29: error[missing-file]"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("out.pack")));
}

}  // namespace
}  // namespace diorama::test
