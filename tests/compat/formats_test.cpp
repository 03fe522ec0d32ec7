#include <diorama/game.hpp>
#include <diorama/physics.hpp>
#include <diorama/script.hpp>
#include <diorama/stream.hpp>
#include <set>

#include "compat/compat.hpp"

namespace diorama::test {
namespace {

class FrozenFiles : public FrozenProject {
 protected:
  explicit FrozenFiles(const std::string& version) : FrozenProject(version) {
    enableLua(game);
    enablePhysics(game);
  }

  Value valueOf(NodeId node, const std::string& field) const {
    if (field == "seen") return world.visible(node);
    if (field != "drawn") return world.addressed(world.get(node, field));
    const MaterialValues drawn = world.material(node).value_or(MaterialValues{.opacity = -1});
    return Value::Array{drawn.color, drawn.opacity};
  }

  Value rowOf(NodeId node, const Value& promisedFields) const {
    Value fields = Value::Object{};
    for (const auto& [field, value] : promisedFields.members()) fields.set(field, valueOf(node, field));
    const Value parent = world.parent(node) ? Value(world.address(world.parent(node))) : Value();
    return Value::Array{world.address(node), parent, sourceName(world.source(node)),
                        world.worldMatrix(node).position(), fields};
  }

  void expectTheWorldOf(const std::string& name) {
    must(game.open(folder.path(name)));
    world.streaming().settle();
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
    const Fog fog = env.fog.value_or(Fog{});
    expectKept(Value::Object{{"background", env.background},
                             {"ambient", env.ambient},
                             {"exposure", env.exposure},
                             {"fog", Value::Array{fog.color, fog.near, fog.far}},
                             {"autoBatch", env.autoBatch},
                             {"frustumCulling", env.frustumCulling},
                             {"sky", env.sky},
                             {"ambientOcclusion", env.ambientOcclusion},
                             {"bloom", env.bloom},
                             {"gravity", env.gravity}},
               promised["env"]);
    for (const char* file : usedFiles) {
      EXPECT_THAT(world.files(), testing::Contains(testing::EndsWith(file)));
    }

    for (int frame = 0; frame < 60; ++frame) game.step();
    for (const auto& [address, place] : promised["played"].members()) {
      expectKept(world.worldMatrix(must(world.require(address))).position(), place);
    }
  }

  Game game;
  World& world = game.world();
  std::vector<const char*> usedFiles;
};

class Version1Files : public FrozenFiles {
 protected:
  Version1Files() : FrozenFiles("v1") {
    usedFiles = {"sky.hdr", "dot.png", "brick.material.json", "stool.bin"};
  }
};

class Version2Files : public FrozenFiles {
 protected:
  Version2Files() : FrozenFiles("v2") {
    usedFiles = {"dot.png", "normal.png", "metal.png", "glow.png", "shade.png", "robot.gltf"};
  }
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

TEST_F(Version2Files, TheSceneGivesItsWorld) { expectTheWorldOf("main.scene.json"); }

TEST_F(Version2Files, TheKeyedAssetGivesItsWorld) {
  std::filesystem::remove(folder.path("main.scene.json"));
  expectTheWorldOf("main.keyed.json");
}

TEST_F(Version2Files, ThePackGivesItsWorldByItself) {
  for (const char* sources : {"assets", "prefabs"}) std::filesystem::remove_all(folder.path(sources));
  expectTheWorldOf("main.pack");
}

}  // namespace
}  // namespace diorama::test
