// What a path may lead to: regular files, and from inside a pack only that pack's.
#include <sys/stat.h>

#include <filesystem>

#include "capped_test.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

/// A pipe that nobody writes to blocks whoever opens it, and the device never ends.
class SpecialFile : public CappedTest, public testing::WithParamInterface<std::string> {
 protected:
  std::string special(const std::string& name) const {
    const std::string path = folder.path(name);
    std::filesystem::remove(path);
    if (GetParam() == "pipe") mkfifo(path.c_str(), 0600);
    if (GetParam() == "device")
      std::filesystem::create_symlink(name.ends_with(".pack") ? "/dev/full" : "/dev/zero", path);
    if (GetParam() == "folder") std::filesystem::create_directory(path);
    return name;
  }
};

TEST_P(SpecialFile, IsRefusedWhereverASceneNamesIt) {
  const auto box = [](const char* material) {
    return fmt::format(R"({{"mesh": {{"kind": "box"}}, "material": {}}})", material);
  };
  folder.write("buffer.gltf", GltfSample().set("buffers/0/uri", R"("buffer.bin")").json.text());
  GltfSample textured;
  textured.set("images", R"([{"uri": "texture.png"}])").set("textures", R"([{"source": 0}])");
  textured.set("materials", R"([{"emissiveTexture": {"index": 0}}])").setPrimitive("material", "0");
  folder.write("textured.glb", textured.glb());
  folder.write(
      "s.json",
      fmt::format(R"({{"env": {{"environment": "sky.hdr"}}, "scripts": {{"Type": "type.lua"}}, "nodes": {{
    "a": {{"prefab": "prefab.json"}}, "b": {{"prefab": "inner.pack"}}, "c": {{"model": "model.glb"}},
    "d": {{"model": "buffer.gltf"}}, "e": {{"model": "textured.glb"}}, "f": {{"make": {{"fn": "factory.lua"}}}},
    "g": {{"components": {{"Type": {{"file": {{"$asset": "asset.txt"}}}}}}}}, "h": {}, "i": {}}}}})",
                  box(R"({"map": "map.png"})"), box(R"({"base": "base.json"})")));
  const std::vector<std::string> names{"sky.hdr",   "type.lua",   "prefab.json", "inner.pack",
                                       "model.glb", "buffer.bin", "texture.png", "factory.lua",
                                       "asset.txt", "map.png",    "base.json"};
  for (const std::string& name : names) special(name);
  const std::string checked = refusal({"check", "s.json"});
  const std::string packed = refusal({"pack", "s.json", "-o", "s.pack"});
  for (const std::string& name : names) {
    const std::string cause = name + (GetParam() == "folder" ? "\" is a folder" : "\" is a pipe or a device");
    EXPECT_THAT(checked, says(cause));
    EXPECT_THAT(packed, says(cause));
  }
}

TEST_P(SpecialFile, IsRefusedAsAnArgument) {
  scene("s.json", R"("a": {})");
  const std::string odd = special("odd.json");
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{"query", odd},
                                             {"patch", "s.json", odd},
                                             {"diff", "s.json", odd},
                                             {"merge", odd, "s.json", "s.json"},
                                             {"merge", "s.json", odd, "s.json"},
                                             {"merge", "s.json", "s.json", odd},
                                             {"query", "s.json", "--plugin", odd},
                                             {"save", "s.json", "-o", odd},
                                             {"pack", "s.json", "-o", odd}}) {
    EXPECT_THAT(refusal(words), says(odd, GetParam())) << testing::PrintToString(words);
  }
}

TEST_P(SpecialFile, IsRefusedAsTheProjectFile) {
  special("diorama.project.json");
  EXPECT_THAT(refusal({"query", scene("s.json", "")}), says("diorama.project.json", GetParam()));
}

TEST_P(SpecialFile, IsPassedOverInASearchOfTheProject) {
  folder.write("diorama.project.json", "{}");
  scene("a.scene.json", "");
  scene("s.scene.json", R"("a": {"prefab": "a.scene.json"})");
  for (const char* name : {"odd.scene.json", "odd.lua", "odd.gltf"}) special(name);
  EXPECT_EQ(run({"mv", "a.scene.json", "b.scene.json"}).status, 0);
  EXPECT_EQ(run({"save", "s.scene.json", "--keyed", "-o", "keyed.json"}).status, 0);
  EXPECT_EQ(quietly({"check", "keyed.json"}), "");
}

INSTANTIATE_TEST_SUITE_P(Paths, SpecialFile, testing::Values("pipe", "device", "folder"),
                         [](const auto& kind) { return kind.param; });

class PackBounds : public CappedTest {
 protected:
  /// Packs p/s.json. The files outside appear only then, so that the pack cannot have taken them.
  void packThenAddSecrets() const {
    folder.write("p/diorama.project.json", "{}");
    ASSERT_EQ(run({"pack", "p/s.json", "-o", "s.pack"}).status, 0);
    folder.write("secret.lua", "return function() return { { name = 'leaked' } } end");
    folder.write("secret.json", R"({"roughness": 0.125})");
    scene("secret.scene.json", R"("leaked": {})");
    scene("host.json", R"("pack": {"prefab": "s.pack"})");
  }
};

TEST_F(PackBounds, AScriptCannotWriteOrSpawnAPathThatLeadsOut) {
  folder.write("p/inside.lua", "return function() return { { name = 'inside' } } end");
  folder.write("p/inside.json", R"({"roughness": 0.25})");
  folder.write("p/try.lua", R"(return { fields = { from = "" }, attach = function(self)
    local function path(ending) return self.from .. "secret" .. ending end
    local wall, tower = table.unpack(self.node.children)
    wall.material = { base = self.from == "own" and "inside.json" or path(".json") }
    wall.position = { 0, wall.material.roughness, 0 }
    if self.from == "own" then return end
    tower:set("make.fn", path(".lua"))
    pcall(game.spawn, { prefab = path(".scene.json") })
    pcall(game.spawn, { prefab = { ["$asset"] = path(".scene.json") } })
  end })");
  std::string nodes;
  for (int number = 0; const std::string& from :
                       {std::string(), std::string("../"), folder.root() + "/", std::string("own")}) {
    nodes += fmt::format(R"("n{0}": {{"components": {{"Try": {{"from": "{1}"}}}}, "children": {{
      "wall{0}": {{"mesh": {{"kind": "box"}}}}, "tower{0}": {{"make": {{"fn": "inside.lua"}}}}}}}},)",
                         number++, from);
  }
  folder.write("p/s.json", R"({"scripts": {"Try": "try.lua"}, "nodes": {)" + nodes + "}}");
  packThenAddSecrets();
  for (const char* file : {"s.pack", "host.json"}) {
    const std::string world = run({"query", file, "--frames", "2"}).out;
    EXPECT_THAT(world, says("[0, 0.25, 0]", "tower3/__generated/make/inside")) << file;
    EXPECT_THAT(world, testing::Not(testing::AnyOf(says("leaked"), says("[0, 0.125, 0]")))) << file;
  }
  // Unpacked, the same script does reach them.
  EXPECT_THAT(run({"query", "p/s.json", "--frames", "2"}).out,
              says("tower1/__generated/make/leaked", "[0, 0.125, 0]"));
}

TEST_F(PackBounds, AnOverrideCannotForgeAFactorysResolvedPath) {
  folder.write("p/inside.lua", "return function() return { { name = 'inside' } } end");
  scene("p/tower.json", R"("tower": {"make": {"fn": "inside.lua"}})");
  scene("p/s.json", R"("a": {"prefab": "tower.json", "overrides": {"tower": {"make": {"$file": ")" +
                        folder.path("secret.lua") + R"("}}}})");
  packThenAddSecrets();
  EXPECT_THAT(run({"query", "s.pack"}).out, says("a/tower/__generated/make/inside"));
}

TEST_F(PackBounds, PackingNamesEachFileFromOutsideTheProject) {
  folder.write("p/diorama.project.json", "{}");
  for (const char* name : {"up.txt", "rooted.txt", "linked.txt", "p/own.txt"}) folder.write(name, "words");
  std::filesystem::create_symlink("../linked.txt", folder.path("p/link.txt"));
  scene("p/s.json",
        R"("a": {"components": {"Sign": {"texts": [{"$asset": "../up.txt"}, {"$asset": "link.txt"},
    {"$asset": "own.txt"}, {"$asset": ")" +
            folder.path("rooted.txt") + R"("}]}}})");
  const Outcome packed = run({"pack", "p/s.json", "-o", "s.pack"});
  EXPECT_EQ(packed.status, 0);
  EXPECT_THAT(packed.err, says("warning[outside-project]", "up.txt", "linked.txt", "rooted.txt"));
  EXPECT_THAT(packed.err, testing::Not(says("own.txt")));
}

}  // namespace
}  // namespace diorama::test
