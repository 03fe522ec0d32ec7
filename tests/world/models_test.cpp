/// What a scene can say about a model, and what it learns from one.
#include <diorama/mesh.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "fixture.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

/// The model is a "car" and its "door". Each has one triangle of "Paint" and one of "Glass".
class Models : public WorldTest {
 protected:
  Models() {
    sample.files = files;
    sample.set("materials",
               R"([{"name": "Paint.001", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}},
                                {"name": "Glass", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}}])");
    sample.set("meshes/0/primitives", R"([{"attributes": {"POSITION": 0}, "material": 0},
                                          {"attributes": {"POSITION": 0}, "material": 1}])");
    sample.set(
        "nodes",
        R"([{"name": "car", "mesh": 0, "children": [1], "extras": {"seats": 4, "owner": {"$ref": "x"}}},
                            {"name": "door", "mesh": 0}])");
  }

  void load(const std::string& nodes, const std::string& env = "", int version = 2) {
    sample.write();
    if (scene) world.unload(scene);
    scene = must(world.load("main", R"({"diorama": )" + std::to_string(version) + R"(, "env": {)" + env +
                                        R"(}, "nodes": {)" + nodes + "}}"));
  }
  Material materialOf(std::string_view address, std::size_t primitive) {
    return world.state().stateOf(world.state().find(at(address))).look->material(primitive);
  }
  Vec3 colorOf(std::string_view address, std::size_t primitive) {
    return materialOf(address, primitive).color;
  }

  GltfSample sample;
  SceneId scene;
};

TEST_F(Models, MaterialsChangesOneMaterialAndAPartsOwnWins) {
  load(R"("a": {"model": "m.gltf", "material": {"roughness": 0.25, "color": "#fff"},
                "materials": {"Paint.001": {"color": "#0f0", "clearcoat": 1}},
                "overrides": {"car/door": {"materials": {"Paint.001": {"color": "#ff0"}}}}},
          "b": {"model": "m.gltf"})");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(colorOf("a/car", 0), Vec3(0, 1, 0));
  EXPECT_EQ(colorOf("a/car", 1), Vec3(1, 1, 1));
  EXPECT_EQ(colorOf("a/car/door", 0), Vec3(1, 1, 0));
  EXPECT_EQ(materialOf("a/car/door", 0).clearcoat, 1);
  EXPECT_EQ(materialOf("a/car/door", 0).roughness, 0.25F);
  EXPECT_EQ(materialOf("a/car/door", 1).clearcoat, 0);
  EXPECT_EQ(colorOf("b/car", 0), Vec3(1, 0, 0));
}

TEST_F(Models, APlaceWinsOverANameInEitherOrderAndWhySaysSo) {
  for (const std::string entries : {R"("[0]": {"color": "#0f0"}, "Paint.001": {"color": "#00f"})",
                                    R"("Paint.001": {"color": "#00f"}, "[0]": {"color": "#0f0"})"}) {
    load(R"("a": {"model": "m.gltf", "materials": {)" + entries + "}}");
    EXPECT_EQ(colorOf("a/car", 0), Vec3(0, 1, 0));
    EXPECT_EQ(world.why(at("a/car"), "material.color").at(0).value, Value("#0f0"));
    EXPECT_THAT(problems(), ElementsAre(HasSubstr("the same material")));
  }
}

TEST_F(Models, AMaterialThatTheVariantReplacesIsStillTheModels) {
  sample.set("extensions/KHR_materials_variants", R"({"variants": [{"name": "clear"}]})");
  sample.setPrimitive("extensions/KHR_materials_variants",
                      R"({"mappings": [{"material": 1, "variants": [0]}]})");
  load(
      R"("a": {"model": "m.gltf", "args": {"variant": "clear"}, "materials": {"Paint.001": {"color": "#0f0"}}})");
  EXPECT_EQ(colorOf("a/car", 0), Vec3(0, 0, 1));
  EXPECT_THAT(problems(), IsEmpty());
  world.unload(scene);
  must(world.loadWith("m.gltf", json(R"({"variant": "clear"})")));
  EXPECT_EQ(colorOf("model/car", 0), Vec3(0, 0, 1));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Models, AnEmptyListStandsForAnEmptyObjectAndTheOtherWayRound) {
  sample.set("nodes/0/extensions", "[]")
      .setPrimitive("extensions", "[]")
      .set("materials/0/extensions", "[]")
      .set("samplers", "{}");
  load(R"("a": {"model": "m.gltf"})");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(world.stats().meshes, 2U);
}

TEST_F(Models, AWeakLightBleachesASmallModelFromCloseBy) {
  sample.set("extensions/KHR_lights_punctual", R"({"lights": [{"type": "point", "intensity": 50}]})");
  sample.set("nodes", R"([{"mesh": 0, "scale": [0.1, 0.1, 0.1]},
                          {"translation": [0.05, 0.05, 0.2], "extensions": {"KHR_lights_punctual": {"light": 0}}}])");
  load(R"("a": {"model": "m.gltf"})");
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("1250 lux")));
}

TEST_F(Models, CodeChangesOneMaterialOfOneInstance) {
  load(R"("a": {"model": "m.gltf"}, "b": {"model": "m.gltf"})");
  must(world.set(at("a"), "materials.Paint.001.color", "#0f0"));
  EXPECT_EQ(colorOf("a/car/door", 0), Vec3(0, 1, 0));
  EXPECT_EQ(colorOf("a/car/door", 1), Vec3(0, 0, 1));
  EXPECT_EQ(colorOf("b/car/door", 0), Vec3(1, 0, 0));
}

TEST_F(Models, AMaterialOrAVariantThatTheModelLacksIsNamed) {
  load(R"("a": {"model": "m.gltf", "materials": {"Glas": {"opacity": 0.5}}})");
  EXPECT_THAT(problems(),
              ElementsAre(AllOf(HasSubstr("warning"), HasSubstr("\"Glas\""), HasSubstr("\"Glass\""))));
  sample.set("extensions/KHR_materials_variants", R"({"variants": [{"name": "winter"}]})");
  load(R"("a": {"model": "m.gltf", "args": {"variant": "wintr"}})");
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("winter")));
}

TEST_F(Models, AVersionOneFileIgnoresMaterialsAndSaysSo) {
  load(R"("a": {"model": "m.gltf", "materials": {"Glass": {"color": "#fff"}}})", R"("bloom": 1)", 1);
  EXPECT_EQ(colorOf("a/car", 1), Vec3(0, 0, 1));
  EXPECT_EQ(world.environment().bloom, 0);
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("version 2"), HasSubstr("version 2")));
}

TEST_F(Models, ExtrasAreDataAsWritten) {
  load(R"("a": {"model": "m.gltf"})");
  EXPECT_EQ(world.extras(at("a/car")), json(R"({"seats": 4, "owner": {"$ref": "x"}})"));
  EXPECT_TRUE(world.extras(at("a/car/door")).isNull());
  EXPECT_TRUE(world.extras(at("a")).isNull());
}

TEST_F(Models, ALightThatBleachesGivesTheExposureThatMendsIt) {
  sample.set("extensions/KHR_lights_punctual", R"({"lights": [{"type": "directional", "intensity": 600}]})");
  sample.set("nodes/1/extensions/KHR_lights_punctual", R"({"light": 0})");
  load(R"("a": {"model": "m.gltf"})");
  EXPECT_THAT(problems(), ElementsAre(AllOf(HasSubstr("too-bright"), HasSubstr("a/car/door"),
                                            HasSubstr(R"("exposure": 0.005)"))));
  load(R"("a": {"model": "m.gltf"})", R"("exposure": 0.005)");
  EXPECT_THAT(problems(), IsEmpty());
  load(R"("a": {"model": "m.gltf", "overrides": {"car/door": {"light": {"intensity": 3}}}})");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Models, ASlipCostsOneThingAndOneWarning) {
  const Value sound = sample.json;
  for (const auto& [path, value] : std::vector<std::pair<std::string, std::string>>{
           {"nodes/1/name", "7"},
           {"nodes/1/camera", "3"},
           {"nodes/1/children", "[1]"},
           {"nodes/1/extensions/KHR_lights_punctual/light", "0"},
           {"materials/0/normalTexture", R"({"index": 9})"},
           {"materials/0/alphaMode", R"("GLASS")"},
           {"materials/0/pbrMetallicRoughness/roughnessFactor", R"("high")"},
           {"animations", R"([{"channels": [{"sampler": 2, "target": {"node": 0, "path": "scale"}}]}])"}}) {
    sample.json = sound;
    sample.set(path, value).write();
    World fresh({files});
    must(fresh.load("m.gltf"));
    const Diagnostics found = fresh.diagnostics();
    ASSERT_EQ(found.size(), 1U) << path;
    EXPECT_EQ(found[0].code, "model-flaw") << path;
    EXPECT_EQ(found[0].severity, Severity::Warning) << path;
    EXPECT_EQ(fresh.stats().meshes, 2U) << path;
  }
}

TEST_F(Models, WhatIsIgnoredIsNamedInOneWarningUnlessItIsOff) {
  sample.set("materials/0/extensions", R"({"KHR_materials_iridescence": {"iridescenceFactor": 1},
    "KHR_materials_dispersion": {"dispersion": 0}, "KHR_materials_anisotropy": {"anisotropyStrength": 0.5}})");
  sample.set("images", R"([{"uri": "t.ktx2"}])")
      .set("textures", R"([{"extensions": {"KHR_texture_basisu": {"source": 0}}}])");
  sample.set("materials/1/normalTexture/index", "0");
  load(R"("a": {"model": "m.gltf"}, "b": {"model": "m.gltf"})");
  EXPECT_THAT(problems(),
              ElementsAre(AllOf(HasSubstr("iridescence"), HasSubstr("anisotropy"), HasSubstr("ktxdecompress"),
                                testing::Not(HasSubstr("dispersion")))));
}

TEST_F(Models, ABasisTextureUsesItsFallback) {
  files->write("t.png", onePixelPng(9));
  sample.set("images", R"([{"uri": "t.ktx2"}, {"uri": "t.png"}])");
  sample.set("textures", R"([{"source": 1, "extensions": {"KHR_texture_basisu": {"source": 0}}}])");
  sample.set("materials/0/pbrMetallicRoughness/baseColorTexture/index", "0");
  load(R"("a": {"model": "m.gltf"})");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(materialOf("a/car", 0).colorMap.image->rgba[0], 9);
}

/// A closed surface that faces outwards encloses its shape's volume.
TEST_F(Models, EachShapeHasItsBoundsAndItsVolume) {
  constexpr float kPi = std::numbers::pi_v<float>;
  load(R"("capsule": {"mesh": {"kind": "capsule", "radius": 1, "height": 5, "segments": 128}},
          "cone": {"mesh": {"kind": "cone", "radius": 1, "height": 3, "segments": 128}},
          "ramp": {"mesh": {"kind": "ramp", "size": [2, 3, 4]}})");
  EXPECT_THAT(problems(), IsEmpty());
  for (const auto& [name, size, expected] : {std::tuple("capsule", Vec3(2, 5, 2), kPi * 13 / 3),
                                             {"cone", Vec3(2, 3, 2), kPi},
                                             {"ramp", Vec3(2, 3, 4), 12}}) {
    EXPECT_TRUE(near(world.bounds(at(name)).max, size / 2.F)) << name;
    const Geometry& shape = *world.mesh(at(name))->mesh->primitives.at(0).geometry;
    float volume = 0;
    for (std::size_t i = 0; i < shape.indices.size(); i += 3) {
      const auto corner = [&](std::size_t n) { return shape.positions[shape.indices[i + n]] * size; };
      volume += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
    }
    EXPECT_NEAR(volume, expected, expected * 0.002F) << name;
  }
}

}  // namespace
}  // namespace diorama::test
