#include <diorama/game.hpp>
#include <diorama/script.hpp>
#include <set>

#include "compat/compat.hpp"

namespace diorama::test {
namespace {

class Version1Files : public Version1 {
 protected:
  Version1Files() { enableLua(game); }

  Value rowOf(NodeId node, const Value& promisedFields) const {
    Value fields = Value::Object{};
    for (const auto& [field, value] : promisedFields.members()) {
      fields.set(field,
                 field == "seen" ? Value(world.visible(node)) : world.addressed(world.get(node, field)));
    }
    const Value parent = world.parent(node) ? Value(world.address(world.parent(node))) : Value();
    return Value::Array{world.address(node), parent, sourceName(world.source(node)),
                        world.worldMatrix(node).position(), fields};
  }

  void expectTheWorldOf(const std::string& name) {
    must(game.open(folder.path(name)));
    const Value promised = promises("world.json");
    std::size_t count = 0;
    world.forEach([&](NodeId node) {
      const Value& row = promised["nodes"][count++];
      expectKept(rowOf(node, row[4]), row);
    });
    EXPECT_EQ(count, promised["nodes"].size());

    std::set<std::string> codes;
    for (const Diagnostic& problem : game.diagnostics()) codes.insert(problem.code);
    expectKept(Value::Array(codes.begin(), codes.end()), promised["diagnostics"]);
    expectKept(game.view(1).position, promised["view"]);
    const Environment& env = world.environment();
    const Fog fog = env.fog.value();
    expectKept(Value::Object{{"background", env.background},
                             {"ambient", env.ambient},
                             {"exposure", env.exposure},
                             {"fog", Value::Array{fog.color, fog.near, fog.far}},
                             {"autoBatch", env.autoBatch},
                             {"frustumCulling", env.frustumCulling}},
               promised["env"]);
    for (const char* file : {"sky.hdr", "dot.png", "brick.material.json", "stool.bin"}) {
      EXPECT_THAT(world.files(), testing::Contains(testing::EndsWith(file)));
    }

    for (int frame = 0; frame < 60; ++frame) game.step();
    for (const auto& [address, place] : promised["played"].members()) {
      expectKept(world.worldMatrix(must(world.require(address))).position(), place);
    }
  }

  Game game;
  World& world = game.world();
};

TEST_F(Version1Files, TheSceneGivesItsWorld) { expectTheWorldOf("main.scene.json"); }

TEST_F(Version1Files, TheKeyedAssetGivesItsWorld) {
  std::filesystem::remove(folder.path("main.scene.json"));
  expectTheWorldOf("main.keyed.json");
}

TEST_F(Version1Files, ThePackGivesItsWorldByItself) {
  for (const char* sources : {"assets", "prefabs", "scripts"})
    std::filesystem::remove_all(folder.path(sources));
  expectTheWorldOf("main.pack");
}

TEST_F(Version1Files, AnEditThatIsTakenBackLeavesEveryByte) {
  for (const auto& [name, key] : {std::pair{"main.scene.json", "cube"},
                                  {"prefabs/lamp.scene.json", "sign"},
                                  {"prefabs/block.scene.json", "peek"}}) {
    succeed({"set", name, key, "scale", "2"});
    succeed({"unset", name, key, "scale"});
    EXPECT_EQ(folder.read(name), readText(std::string("tests/compat/v1/project/") + name));
  }
}

TEST_F(Version1Files, AScriptFindsEveryName) {
  const Scene scene = must(game.open(folder.path("lua.scene.json")));
  const NodeId probe = scene.find("probe");
  game.input().press("space");
  game.step();
  EXPECT_EQ(world.get(probe, "components.Probe.log").asString(), "attach update");
  EXPECT_TRUE(scene.find("probe/__generated/Probe/wire"));
  EXPECT_EQ(must(game.card(probe, "Probe")).back().label, "2 true hi p hi");
  world.remove(probe);
  EXPECT_TRUE(scene.find("detached"));
  EXPECT_EQ(Error{game.diagnostics()}.text(), "");
}

}  // namespace
}  // namespace diorama::test
