// Holds imports to the boxes that Godot itself gives for the same scenes.
#include <diorama/mesh.hpp>
#include <filesystem>

#include "godot/godot_test.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

/// Godot's box for a skinned mesh is that of its vertices before the skin moves them.
Bounds boxAsGodotHasIt(const World& world, NodeId node, const NodeMesh& drawn) {
  Bounds own = drawn.mesh->bounds;
  for (const ModelMesh& atRest :
       world.modelMeshes(world.location(node).file).value_or(std::vector<ModelMesh>())) {
    const bool isSkinned = !atRest.mesh->primitives.at(0).geometry->joints.empty();
    if (isSkinned && atRest.mesh->name == drawn.mesh->name) own = atRest.mesh->bounds;
  }
  return world.worldMatrix(node) * toAffine(Transform{.scale = drawn.scale}) * own;
}

void expectBoxes(const World& world, const std::string& answers) {
  std::multimap<float, std::pair<Bounds, NodeId>> byLeft;
  world.forEach([&](NodeId node) {
    const std::optional<NodeMesh> drawn = world.visible(node) ? world.mesh(node) : std::nullopt;
    if (!drawn) return;
    const Bounds box = boxAsGodotHasIt(world, node, *drawn);
    byLeft.emplace(box.min.x, std::pair(box, node));
  });
  const std::vector<Value> lines = parseJsonLines(readText(answers));
  ASSERT_GT(lines.size(), 50);
  for (const Value& line : lines) {
    const auto corner = [&](std::size_t at) {
      return Vec3(line["bounds"][at].asFloat(), line["bounds"][at + 1].asFloat(),
                  line["bounds"][at + 2].asFloat());
    };
    // The facets of Godot's spheres are others than Diorama's.
    const Vec3 size = corner(3) - corner(0);
    const Vec3 slack(0.002F + 0.002F * std::max({size.x, size.y, size.z}));
    const auto isClose = [&](Vec3 a, Vec3 b) { return glm::all(glm::lessThan(glm::abs(a - b), slack)); };
    const auto last = byLeft.upper_bound(corner(0).x + slack.x);
    const auto found = std::find_if(byLeft.lower_bound(corner(0).x - slack.x), last, [&](const auto& entry) {
      return isClose(entry.second.first.min, corner(0)) && isClose(entry.second.first.max, corner(3));
    });
    ASSERT_NE(found, last) << "no node has the box " << line.text();
    byLeft.erase(found);
  }
  for (const auto& entry : byLeft)
    ADD_FAILURE() << "Godot has no box for " << world.address(entry.second.second);
}

using GodotAnswers = GodotTest;

TEST_F(GodotAnswers, ScenesThatChangeEachOthersPartsAtRandomHaveGodotsBoxes) {
  made = must(convertGodot("tests/godot/project"));
  EXPECT_EQ(warnings(), "");
  must(writeImport(made, output.root()));
  for (const auto& [name, answers] : {std::pair{"part", "part"},
                                      {"part_binary", "part"},
                                      {"part_compressed", "part"},
                                      {"middle", "middle"},
                                      {"level", "level"}}) {
    SCOPED_TRACE(name);
    World loaded;
    must(loaded.load(output.path(std::string(name) + ".scene.json")));
    expectBoxes(loaded, std::string("tests/godot/boxes/") + answers + ".jsonl");
  }
}

TEST_F(GodotAnswers, TextAndBinaryGiveTheSameValues) {
  made = must(convertGodot("tests/godot/project"));
  EXPECT_EQ(document("part")["root"]["components"],
            jsonOf("{'Thing': {'speed': 0.1, 'target': {'$ref': 'A'}, 'table': {'sizes': [1, [1, 2]]}}}"));
  EXPECT_EQ(document("part_compressed")["root"], document("part")["root"]);
  EXPECT_EQ(document("part_binary")["nodes"]["A"]["children"]["B_shear"]["children"]["B"]["tags"],
            jsonOf("['round']"));
}

TEST_F(GodotAnswers, TheSameProjectGivesTheSameBytesFromAnyFolder) {
  std::filesystem::copy("tests/godot/project", source.path("copy"));
  must(writeImport(must(convertGodot("tests/godot/project")), output.root()));
  EXPECT_THAT(must(writeImport(must(convertGodot(source.path("copy"))), output.root())).written, IsEmpty());
}

class RealProject : public GodotTest, public testing::WithParamInterface<std::string> {};

TEST_P(RealProject, PassesCheckAndHasGodotsBoxes) {
  SKIP_WITHOUT_SHARED();
  import(sharedPath("projects/godot/" + GetParam()));
  expectBoxes(world(), sharedPath("projects/godot/" + GetParam() + ".meshes.jsonl"));
  const Outcome checked = runDiorama({"check", "--strict", output.root()});
  EXPECT_EQ(checked.status, 0) << checked;
}

INSTANTIATE_TEST_SUITE_P(Godot, RealProject,
                         testing::Values("kenney-3d-platformer", "demo-platformer", "occlusion-rooms"));

TEST_F(GodotAnswers, TheExamplesCharacterWalksAndJumpsAcrossTheImportedPlatformer) {
  SKIP_WITHOUT_SHARED();
  import(sharedPath("projects/godot/kenney-3d-platformer"));
  for (const std::string name : {"player.scene.json", "player.lua", "lib/keys.lua"})
    output.write(name, readText("examples/coins/" + name));
  const std::string walk = output.write("walk.scene.json", R"({"diorama": 2,
    "root": {"prefab": "scenes/main.scene.json", "overrides": {"Player": {"removed": true}}},
    "nodes": {"hero": {"prefab": "player.scene.json", "position": [0, 1, 0]}}})");
  const std::string keys = output.write("keys.jsonl", R"({"frame": 30, "down": "a"}
{"frame": 34, "down": "space"}
{"frame": 36, "up": "space"}
{"frame": 66, "up": "a"}
)");
  // From the first platform, over the gap, onto a brick that hangs 1.986 m up and is 0.75 m high.
  const Value hero = runDiorama({"query", walk, "hero", "--input", keys, "--frames", "200"}).json();
  EXPECT_TRUE(near(hero["worldPosition"].asVec3().value(), {-3, 2.736, 0}, 0.02F));
}

}  // namespace
}  // namespace diorama::test
