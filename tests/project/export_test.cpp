#include <cstring>
#include <diorama/animation.hpp>
#include <diorama/export.hpp>

#include "core/paths.hpp"
#include "support/gltf_sample.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

constexpr const char* kExportedScene = R"({
  "env": {"background": "#102030"},
  "nodes": {
    "table": {"mesh": {"kind": "box", "size": [2, 1, 3]}, "position": [1, 0, 0], "eulerAngles": [0, 30, 0],
      "children": {"cup \"1\"": {"mesh": {"kind": "cylinder", "radius": 0.1}, "position": [0, 1, 0],
        "material": {"map": "a.png", "opacity": 0.5}, "tags": ["prop"],
        "components": {"Owner": {"who": {"$ref": "table"}}}}}},
    "crates": {"children": {
      "c1": {"mesh": {"kind": "box", "size": 2}, "position": [5, 0, 0]},
      "c2": {"mesh": {"kind": "box"}, "position": [0, 0, 7], "eulerAngles": [10, 20, 30]}}},
    "mirrored": {"mesh": {"kind": "box"}, "position": [-4, 0, 0], "scale": [-1, 1, 1]},
    "ghost": {"mesh": {"kind": "sphere"}, "position": [0, 99, 0], "visible": false},
    "spot": {"light": {"kind": "spot", "angle": 90, "color": "#808080", "range": 5}},
    "view": {"camera": {"fov": 40}, "position": [0, 2, 9]},
    "plan": {"camera": {"ortho": 10}}}})";

class Exports : public testing::Test {
 protected:
  Exports() {
    files->write("a.png", onePixelPng(7));
    files->write("main.scene.json", kExportedScene);
  }

  Export exportOf(const std::string& path, bool instancing = false) const {
    World world({files});
    must(world.load(path));
    return must(exportGlb(world, {.instancing = instancing}));
  }

  static Value jsonIn(const Export& glb) {
    std::uint32_t size = 0;
    std::memcpy(&size, glb.bytes.data() + 12, sizeof size);
    return must(Value::parse(glb.bytes.substr(20, size)));
  }

  static Value namedNode(const Value& json, const std::string& name) {
    for (const Value& node : json["nodes"].items()) {
      if (node["name"].asString() == name) return node;
    }
    return {};
  }

  /// Loads the export into `back`, and compares the bounds.
  static void expectSameBounds(const World& world, World& back, MemoryFiles& backFiles, bool instancing) {
    backFiles.write("out.glb", must(exportGlb(world, {.instancing = instancing})).bytes);
    must(back.load("out.glb"));
    EXPECT_EQ(Error{back.diagnostics()}.text(), "");
    ASSERT_EQ(back.bounds().empty(), world.bounds().empty());
    if (world.bounds().empty()) return;
    const float tolerance = 1e-4F * (1 + world.bounds().size().x + world.bounds().size().y);
    EXPECT_TRUE(near(back.bounds().min, world.bounds().min, tolerance));
    EXPECT_TRUE(near(back.bounds().max, world.bounds().max, tolerance));
  }

  static void expectValid(const std::vector<std::string>& exports) {
    const TempFolder folder;
    std::vector<std::string> words{"env", "node", "tests/project/validate_gltf.cjs"};
    for (std::size_t i = 0; i < exports.size(); ++i)
      words.push_back(folder.write(std::to_string(i) + ".glb", exports[i]));
    const Outcome outcome = runProgram(words);
    if (outcome.status == 77 || outcome.status == 127)
      GTEST_SKIP() << "skipped: npm's gltf-validator is not installed";
    EXPECT_EQ(outcome.status, 0) << outcome;
  }

  static std::vector<std::string> sharedScenesAndModels() {
    std::vector<std::string> paths = diskFiles()->list(sharedPath("models"));
    std::erase_if(paths, [](const std::string& path) {
      return !isModelName(path) || path.find("Compatibility") != std::string::npos;
    });
    paths.push_back(sharedPath("scenes/platformer/main.scene.json"));
    return paths;
  }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
};

TEST_F(Exports, OfEveryExtensionAreValidAndKeepExtrasAndPointers) {
  GltfSample sample;
  sample.files = files;
  sample.setPrimitive("material", "0")
      .setPrimitive("attributes/TEXCOORD_0", sample.floats({0, 0, 1, 0, 0, 1}, 2));
  sample.set("images", R"([{"uri": "a.png"}])").set("textures", R"([{"source": 0}])");
  sample.set("materials", R"([{"extensions": {
    "KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": {"index": 0}},
    "KHR_materials_volume": {"thicknessFactor": 2, "attenuationDistance": 3}, "KHR_materials_ior": {"ior": 1.25},
    "KHR_materials_specular": {"specularFactor": 0.5}, "KHR_materials_clearcoat": {"clearcoatFactor": 0.75},
    "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0]}}}, {}])");
  sample.set("extensions/KHR_materials_variants", R"({"variants": [{"name": "plain"}]})");
  sample.setPrimitive("extensions/KHR_materials_variants",
                      R"({"mappings": [{"material": 1, "variants": [0]}]})");
  sample.set(
      "nodes",
      R"([{"name": "vase", "mesh": 0, "extras": {"price": 3}, "extensions": {"KHR_node_visibility": {"visible": false}}}])");
  const std::string keys = sample.floats({0, 1}, 1);
  const Value target = must(Value::parse(R"({"path": "pointer", "extensions": {"KHR_animation_pointer":
    {"pointer": "/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor"}}})"));
  sample.set("animations", R"([{"samplers": [{"input": )" + keys + R"(, "output": )" + keys +
                               R"(}], "channels": [{"sampler": 0, "target": )" + target.text() + "}]}]");
  sample.write();

  const Export glb = exportOf("m.gltf");
  const Value json = jsonIn(glb);
  for (const auto& [name, values] : sample.json["materials"][0]["extensions"].members()) {
    for (const auto& [key, value] : values.members())
      EXPECT_EQ(json["materials"][0]["extensions"][name][key], value) << key;
  }
  EXPECT_EQ(namedNode(json, "vase")["extras"], sample.json["nodes"][0]["extras"]);
  EXPECT_EQ(namedNode(json, "vase")["extensions"], sample.json["nodes"][0]["extensions"]);
  EXPECT_EQ(json["animations"][0]["channels"][0]["target"], target);
  EXPECT_THAT(Error{glb.warnings}.text(), HasSubstr("material variants"));
  expectValid({glb.bytes});

  sample.set("materials/0/normalTexture",
             R"({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": 0.5}}})");
  sample.set("nodes/0/extras/tags", R"(["old"])").write();
  files->write("painted.scene.json", R"({"diorama": 2, "nodes": {"m": {"model": "m.gltf",
    "material": {"clearcoat": 1, "uvScale": [3, 1]}, "overrides": {"vase": {"tags": ["new"]}}}}})");
  const Export painted = exportOf("painted.scene.json");
  EXPECT_EQ(jsonIn(painted)["animations"].size(), 0U);
  EXPECT_THAT(Error{painted.warnings}.text(), testing::AllOf(HasSubstr("values that the scene sets"),
                                                             HasSubstr("uvScale"), HasSubstr("own extras")));
}

TEST_F(Exports, LoadBackWithTheSameNamesPlacesLightsAndCameras) {
  World world({files});
  must(world.load("main.scene.json"));
  World back({files});
  expectSameBounds(world, back, *files, false);
  const NodeId cup = must(back.require("model/table/cup \"1\""));
  EXPECT_TRUE(near(back.worldMatrix(cup).position(), {1, 1, 0}));
  const Light spot = back.light(back.find("model/spot")).value();
  EXPECT_TRUE(near(spot.color, Vec3(128 / 255.F)));
  EXPECT_NEAR(spot.angle, 90, 1e-3);
  EXPECT_EQ(spot.range, 5);
  EXPECT_NEAR(back.camera(back.find("model/view")).value().fov, 40, 1e-4);
  EXPECT_EQ(back.camera(back.find("model/plan")).value().ortho, 10);
  EXPECT_EQ(back.environment(), world.environment());
  EXPECT_TRUE(near(back.view(1).position, {0, 2, 9}));
}

TEST_F(Exports, StoreEachMeshOnceWhateverItsSize) {
  const Value json = jsonIn(exportOf("main.scene.json"));
  EXPECT_EQ(json["meshes"].size(), 2);
  EXPECT_EQ(json["images"].size(), 1);
  EXPECT_EQ(namedNode(json, "c1")["scale"], Value(Vec3(2)));
  EXPECT_EQ(namedNode(json, "table mesh")["scale"], Value(Vec3(2, 1, 3)));
  EXPECT_TRUE(namedNode(json, "table")["scale"].isNull());
}

TEST_F(Exports, KeepComponentsInExtrasAndSayWhatIsLost) {
  const Export glb = exportOf("main.scene.json");
  EXPECT_EQ(namedNode(jsonIn(glb), "cup \"1\"")["extras"],
            must(Value::parse(R"({"components": {"Owner": {"who": {"$ref": "table"}}}, "tags": ["prop"]})")));
  EXPECT_TRUE(namedNode(jsonIn(glb), "ghost")["mesh"].isNull());
  const std::string warnings = Error{glb.warnings}.text();
  EXPECT_THAT(warnings,
              HasSubstr("main.scene.json:12:5: warning[not-exported]: glTF cannot hold hidden meshes"));
  EXPECT_THAT(warnings, HasSubstr("background"));
  EXPECT_TRUE(exportOf("main.scene.json").bytes == glb.bytes);
}

TEST_F(Exports, WithInstancingGatherPlainNodesAndLeaveTheRest) {
  const Value json = jsonIn(exportOf("main.scene.json", true));
  const Value instances = namedNode(json, "table instances")["extensions"]["EXT_mesh_gpu_instancing"];
  EXPECT_EQ(json["accessors"][static_cast<std::size_t>(instances["attributes"]["SCALE"].asNumber())]["count"],
            Value(3));
  EXPECT_TRUE(namedNode(json, "crates").isNull());
  EXPECT_TRUE(namedNode(json, "mirrored")["mesh"].isNumber());
  EXPECT_EQ(namedNode(json, "table")["children"].size(), 1);
  World world({files});
  must(world.load("main.scene.json"));
  World back({files});
  expectSameBounds(world, back, *files, true);
}

TEST_F(Exports, ShowRunTimeChangesAndRefuseAnOverflowingTransform) {
  World world({files});
  must(world.load("main.scene.json"));
  world.setPosition(world.find("c1"), {50, 0, 0});
  EXPECT_EQ(namedNode(jsonIn(must(exportGlb(world))), "c1")["translation"], Value(Vec3(50, 0, 0)));
  world.setScale(world.find("c1"), {3e38F, 1, 1});
  EXPECT_EQ(codeOf(exportGlb(world)), "bad-value");
  EXPECT_EQ(codeOf(exportGlb(World())), "closed");
}

TEST_F(Exports, GiveEachInstanceItsSkinAndClipsButShareTheData) {
  SKIP_WITHOUT_SHARED();
  files->write("fox.glb", readText(sharedPath("models/khronos-sample-assets/Fox/glTF-Binary/Fox.glb")));
  files->write("one.scene.json", R"({"nodes": {"a": {"model": "fox.glb"}}})");
  files->write("two.scene.json", R"({"nodes": {"a": {"model": "fox.glb"}, "b": {"model": "fox.glb"}}})");
  const Value two = jsonIn(exportOf("two.scene.json", true));
  EXPECT_EQ(two["skins"].size(), 2);
  EXPECT_EQ(two["animations"][4]["name"].asString(), "b/Walk");
  EXPECT_EQ(two["accessors"], jsonIn(exportOf("one.scene.json"))["accessors"]);

  files->write("out.glb", exportOf("one.scene.json").bytes);
  Assets assets(files);
  const auto before = must(assets.model("fox.glb"));
  const auto after = must(assets.model("out.glb"));
  EXPECT_EQ(after->skins.at(0).inverseBinds, before->skins.at(0).inverseBinds);
  EXPECT_EQ(after->clips.at(1).name, "Walk");
  const Channel& channel = after->clips[1].channels.at(3);
  EXPECT_EQ(channel.values, before->clips[1].channels[3].values);
  EXPECT_EQ(after->nodes[channel.node].segment, before->nodes[before->clips[1].channels[3].node].segment);
}

TEST_F(Exports, DrawTheRootsOfInstancesAndFollowMovedParts) {
  files->write("crate.json", R"({"diorama": 2, "params": {"side": 1},
    "root": {"mesh": {"kind": "box", "size": {"$param": "side"}}, "tags": ["prop"]},
    "nodes": {"lid": {"mesh": {"kind": "sphere"}, "position": [0, 3, 0]}, "nail": {}}})");
  files->write("lamp.json", R"({"diorama": 2, "root": {"light": {"kind": "point", "range": 7}}})");
  files->write("eye.json", R"({"diorama": 2, "root": {"camera": {"fov": 33}}})");
  files->write("level.json", R"({"diorama": 2, "params": {"side": 1}, "nodes": {
    "shelf": {"position": [10, 0, 0]}, "lamp": {"prefab": "lamp.json"}, "eye": {"prefab": "eye.json"},
    "crate": {"prefab": "crate.json", "args": {"side": {"$param": "side"}}, "overrides": {"lid": {"parent": "shelf"}}}}})");
  files->write("night.json", R"({"diorama": 2,
    "root": {"prefab": "level.json", "overrides": {"lamp": {"light": {"range": 2}}}}})");
  World world({files});
  must(world.loadWith("night.json", Value::Object{{"side", 4}}));
  must(world.reparent(world.find("crate/nail"), world.find("lamp")));
  World back({files});
  expectSameBounds(world, back, *files, false);
  EXPECT_TRUE(near(back.bounds().min, Vec3(-2)));
  EXPECT_TRUE(near(back.worldMatrix(must(back.require("model/night/shelf/lid"))).position(), {10, 3, 0}));
  EXPECT_EQ(codeOf(back.require("model/night/lamp/nail")), "ok");
  EXPECT_EQ(back.light(back.find("model/night/lamp")).value().range, 2);
  EXPECT_NEAR(back.camera(back.find("model/night/eye")).value().fov, 33, 1e-4);
  const Export glb = must(exportGlb(world));
  EXPECT_EQ(namedNode(jsonIn(glb), "crate")["extras"]["tags"], Value(Value::Array{"prop"}));
  expectValid({glb.bytes});
}

TEST_F(Exports, KeepTheSkinAndClipsOfARootsModel) {
  SKIP_WITHOUT_SHARED();
  files->write("fox.glb", readText(sharedPath("models/khronos-sample-assets/Fox/glTF-Binary/Fox.glb")));
  files->write("fox.json", R"({"diorama": 2, "root": {"model": "fox.glb"}})");
  files->write("big.json", R"({"diorama": 2, "root": {"prefab": "fox.json", "scale": 2}})");
  files->write("two.json", R"({"nodes": {"a": {"prefab": "fox.json"}, "b": {"prefab": "big.json"}}})");
  const Export glb = exportOf("two.json");
  EXPECT_EQ(jsonIn(glb)["skins"].size(), 2);
  EXPECT_EQ(jsonIn(glb)["animations"][4]["name"].asString(), "b/Walk");
  EXPECT_EQ(jsonIn(exportOf("big.json"))["animations"].size(), 3);
  expectValid({glb.bytes, exportOf("big.json").bytes});
}

TEST_F(Exports, KeepThePoseOfASkinWhoseJointsWereMovedApart) {
  SKIP_WITHOUT_SHARED();
  files->write("fox.glb", readText(sharedPath("models/khronos-sample-assets/Fox/glTF-Binary/Fox.glb")));
  files->write("one.json", R"({"nodes": {"a": {"model": "fox.glb"}, "post": {}}})");
  World world({files});
  must(world.load("one.json"));
  NodeId head;
  world.forEach([&](NodeId node) { head = world.name(node) == "b_Head_05" ? node : head; });
  must(world.reparent(head, world.find("post")));
  const Export glb = must(exportGlb(world));
  EXPECT_EQ(jsonIn(glb)["skins"].size(), 0);
  EXPECT_THAT(Error{glb.warnings}.text(), HasSubstr("whose joints stand under different top-level nodes"));
  expectValid({glb.bytes});
}

TEST_F(Exports, KeepThePoseOfTheMoment) {
  SKIP_WITHOUT_SHARED();
  for (const char* model : {"SimpleMorph/glTF/SimpleMorph.gltf", "Fox/glTF-Binary/Fox.glb"}) {
    World world;
    must(world.load(sharedPath(std::string("models/khronos-sample-assets/") + model)));
    const Bounds rest = world.bounds();
    must(showClip(world, world.find("model"), "", 1));
    EXPECT_NE(world.bounds(), rest);
    World back({files});
    expectSameBounds(world, back, *files, false);
  }
}

TEST_F(Exports, OfEverySharedModelLoadBackWithTheSameBounds) {
  SKIP_WITHOUT_SHARED();
  for (const std::string& path : sharedScenesAndModels()) {
    SCOPED_TRACE(path);
    World world;
    must(world.load(path));
    World back({files});
    expectSameBounds(world, back, *files, false);
  }
}

TEST_F(Exports, PassTheValidator) {
  files->write("empty.scene.json", R"({"camera": {"position": [0, 5, 0], "target": [0, 0, 0]}})");
  std::vector<std::string> exports{exportOf("main.scene.json").bytes, exportOf("main.scene.json", true).bytes,
                                   exportOf("empty.scene.json").bytes};
  // A map over a model that has no UVs.
  const GltfSample bare;
  files->write("m.gltf", bare.json.text());
  files->write("m.bin", bare.binary);
  files->write("mapped.scene.json", R"({"nodes": {"m": {"model": "m.gltf", "material": {"map": "a.png"}}}})");
  exports.push_back(exportOf("mapped.scene.json").bytes);
  expectValid(exports);
}

TEST_F(Exports, OfEverySharedModelPassTheValidator) {
  SKIP_WITHOUT_SHARED();
  std::vector<std::string> exports;
  for (const std::string& path : sharedScenesAndModels()) {
    World world;
    must(world.load(path));
    exports.push_back(must(exportGlb(world, {.instancing = !isModelName(path)})).bytes);
  }
  expectValid(exports);
}

}  // namespace
}  // namespace diorama::test
