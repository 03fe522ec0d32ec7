/// glTF's material extensions, on pixels whose values are worked out from the specifications' formulas.
#include <diorama/animation.hpp>
#include <diorama/export.hpp>

#include "drawing.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

/// The model is a square of 4 m that faces the viewer. Nothing lights it but what a test adds.
class Extensions : public DrawingTest {
 protected:
  Extensions() {
    version = 2;
    files = sample.files;
    view.camera.ortho = 6;
    sample.setPrimitive("attributes/POSITION",
                        sample.floats({-2, -2, 0, 2, -2, 0, -2, 2, 0, 2, -2, 0, 2, 2, 0, -2, 2, 0}, 3));
    sample.setPrimitive("material", "0");
  }

  /// Also checks that an export of the scene looks the same.
  void show(const std::string& material, const std::string& others, const std::string& own = "") {
    sample.set("materials", "[" + material + "]").write();
    open(R"("m": {"model": "m.gltf", )" + own + R"(}, "off": {"light": {"kind": "sun", "intensity": 0}}, )" +
             others,
         R"("background": "#000", "ambient": "#000")");
    files->write("out.glb", must(exportGlb(*world)).bytes);
    World back({files});
    must(back.load("out.glb"));
    must(sharedRenderer().render(back, view, options));
    const Picture exported = must(sharedRenderer().picture());
    EXPECT_EQ(differingPixels(draw(), exported, 1), 0U) << material;
  }

  static std::string glass(const std::string& more = "", const std::string& color = "[1, 1, 1, 1]") {
    return R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0, "baseColorFactor": )" +
           color + R"(}, "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1})" + more +
           "}}";
  }
  /// A black non-metal of roughness 1/2.
  static std::string black(const std::string& extensions) {
    return R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0.5},
               "extensions": {)" +
           extensions + "}}";
  }
  void addImage(const Image& image) {
    files->write("t.png", must(encodePng(image)));
    sample.set("images", R"([{"uri": "t.png"}])")
        .set("samplers", R"([{"magFilter": 9728, "minFilter": 9728}])");
    sample.set("textures", R"([{"source": 0, "sampler": 0}])");
  }
  std::string uvsAlongX() { return sample.floats({0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0}, 2); }

  GltfSample sample;
  const std::string wall = R"("wall": {"mesh": {"kind": "box", "size": [20, 20, 1]}, "position": [0, 0, -5],
                                       "material": {"unlit": true}})";
  const std::string redThenBlue = R"(
    "left": {"mesh": {"kind": "box", "size": [10, 20, 1]}, "position": [-5, 0, -5], "material": {"unlit": true, "color": "#f00"}},
    "right": {"mesh": {"kind": "box", "size": [10, 20, 1]}, "position": [5, 0, -5], "material": {"unlit": true, "color": "#00f"}})";
  const std::string sun = R"("sun": {"light": {"kind": "sun", "intensity": 3}})";
};

TEST_F(Extensions, GlassPassesWhatItDoesNotReflectAndTintsIt) {
  // Head-on, an index of 1.5 reflects 4%, and one of 2 reflects 1/9.
  show(glass(), wall);
  EXPECT_LE(at({0, 0, 0}).from({250, 250, 250}), 1);
  show(glass(R"(, "KHR_materials_ior": {"ior": 2})"), wall);
  EXPECT_LE(at({0, 0, 0}).from({242, 242, 242}), 1);
  show(glass("", "[1, 0.5, 0, 1]"), wall);
  EXPECT_LE(at({0, 0, 0}).from({250, 184, 0}), 1);
}

TEST_F(Extensions, AVolumeAbsorbsByTheDistanceInTheWorld) {
  const std::string volume = R"(, "KHR_materials_volume": {"thicknessFactor": 0.5, "attenuationDistance": 1,
                                                           "attenuationColor": [0.25, 1, 1]})";
  // 0.96 × 0.25^0.5, and then 0.96 × 0.25^2.
  show(glass(volume), wall);
  EXPECT_LE(at({0, 0, 0}).from({184, 250, 250}), 1);
  show(glass(volume), wall, R"("scale": 4)");
  EXPECT_LE(at({0, 0, 0}).from({69, 250, 250}), 1);
}

TEST_F(Extensions, AVolumeBendsTheLightAndAThinWallDoesNot) {
  // From 45°, Snell's law turns the ray by 16.9°, which is 0.58 m to the side over 2 m.
  show(glass(R"(, "KHR_materials_volume": {"thicknessFactor": 2})"), redThenBlue,
       R"("eulerAngles": [0, 45, 0])");
  EXPECT_GT(at({0.4F, 0, 0}).r, 240);
  EXPECT_GT(at({0.8F, 0, 0}).b, 240);
  show(glass(), redThenBlue, R"("eulerAngles": [0, 45, 0])");
  EXPECT_GT(at({0.2F, 0, 0}).b, 240);
}

TEST_F(Extensions, RoughGlassBlursWhatIsBehindIt) {
  show(glass(), redThenBlue, R"("material": {"roughness": 0.7})");
  EXPECT_GT(at({0.2F, 0, 0}).r, 100);
  EXPECT_GT(at({0.2F, 0, 0}).b, 100);
}

// Head-on, a roughness of 1/2 reflects F × 0.25 / (π × 0.0625) of each lux: 0.153 of this sun for F = 0.04.
TEST_F(Extensions, SpecularColoursAndWeakensTheHighlight) {
  show(black(R"("KHR_materials_specular": {"specularColorFactor": [1, 0, 0]})"), sun);
  EXPECT_LE(at({0, 0, 0}).from({109, 0, 0}), 1);
  show(black(R"("KHR_materials_specular": {"specularColorFactor": [1, 0, 0], "specularFactor": 0.5})"), sun);
  EXPECT_LE(at({0, 0, 0}).from({78, 0, 0}), 1);
}

TEST_F(Extensions, AClearcoatHasAHighlightOfItsOwn) {
  show(black(R"("KHR_materials_specular": {"specularFactor": 0})"), sun);
  EXPECT_EQ(at({0, 0, 0}), Rgb{});
  // The tone map takes 0.04 off a grey.
  show(black(R"("KHR_materials_specular": {"specularFactor": 0},
                "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.5})"),
       sun);
  EXPECT_LE(at({0, 0, 0}).from({94, 94, 94}), 1);
}

TEST_F(Extensions, SheenScattersLightFromTheSide) {
  // With the sun 60° aside, D = 3 sin 30° / 2π and V = 1/4, which gives 0.0895.
  show(black(R"("KHR_materials_specular": {"specularFactor": 0},
                "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 1})"),
       R"("sun": {"light": {"kind": "sun", "intensity": 3}, "eulerAngles": [0, 60, 0]})");
  EXPECT_LE(at({0, 0, 0}).from({84, 0, 0}), 1);
}

TEST_F(Extensions, SpecularGlossinessGivesItsOwnReflectance) {
  show(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1],
           "specularFactor": [0.1, 0, 0], "glossinessFactor": 0.5}}})",
       sun);
  EXPECT_LE(at({0, 0, 0}).from({166, 0, 0}), 1);
}

TEST_F(Extensions, AMapReadsItsOwnChannel) {
  // Red is 1 on the left, and every other channel on the right.
  addImage({2, 1, {255, 0, 0, 0, 0, 255, 255, 255}});
  sample.setPrimitive("attributes/TEXCOORD_0", uvsAlongX());
  show(R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
           "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 0}}}})",
       wall);
  EXPECT_GT(at({-1, 0, 0}).g, 245);
  EXPECT_EQ(at({1, 0, 0}), Rgb{});
  show(black(R"("KHR_materials_specular": {"specularTexture": {"index": 0}})"), sun);
  EXPECT_EQ(at({-1, 0, 0}), Rgb{});
  EXPECT_LE(at({1, 0, 0}).from({94, 94, 94}), 1);
}

TEST_F(Extensions, ATextureUsesWhicheverSetItNames) {
  addImage({2, 1, {255, 0, 0, 255, 0, 0, 255, 255}});
  for (int set = 0; set < 5; ++set)
    sample.setPrimitive("attributes/TEXCOORD_" + std::to_string(set), sample.floats(std::vector(12, 0.F), 2));
  sample.setPrimitive("attributes/TEXCOORD_5", uvsAlongX());
  show(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 5}},
           "extensions": {"KHR_materials_unlit": {}}})",
       "");
  EXPECT_EQ(at({-1, 0, 0}), (Rgb{255, 0, 0}));
  EXPECT_EQ(at({1, 0, 0}), (Rgb{0, 0, 255}));
}

constexpr const char* kRedAndGreen = R"(
  {"name": "Red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}},
  {"name": "Green", "pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}})";

TEST_F(Extensions, AnArgumentChoosesTheVariant) {
  sample.set("extensions/KHR_materials_variants", R"({"variants": [{"name": "spring"}]})");
  sample.setPrimitive("extensions/KHR_materials_variants",
                      R"({"mappings": [{"material": 1, "variants": [0]}]})");
  show(kRedAndGreen, "", R"("args": {"variant": "spring"})");
  EXPECT_EQ(at({0, 0, 0}), (Rgb{0, 255, 0}));
  show(kRedAndGreen, "");
  EXPECT_EQ(at({0, 0, 0}), (Rgb{255, 0, 0}));
  must(world->set(node("m"), "args.variant", "spring"));
  draw();
  EXPECT_EQ(at({0, 0, 0}), (Rgb{0, 255, 0}));
}

TEST_F(Extensions, PointersAnimateOneInstancesFactorsPlaceAndVisibility) {
  const std::string times = sample.floats({0, 2}, 1);
  const auto clip = [&](const std::string& name, const std::string& pointer, const std::string& values,
                        const std::string& interpolation) {
    return R"({"name": ")" + name + R"(", "samplers": [{"input": )" + times + R"(, "output": )" + values +
           R"(, "interpolation": ")" + interpolation +
           R"("}], "channels": [{"sampler": 0, "target": {"path": "pointer",
           "extensions": {"KHR_animation_pointer": {"pointer": ")" +
           pointer + R"("}}}}]})";
  };
  sample.set("nodes/0/extensions/KHR_node_visibility", "{}");
  sample.set(
      "animations",
      "[" +
          clip("Fade", "/materials/0/pbrMetallicRoughness/baseColorFactor",
               sample.floats({1, 0, 0, 1, 0, 0, 1, 1}, 4), "LINEAR") +
          "," + clip("Rise", "/nodes/0/translation", sample.floats({0, 0, 0, 0, 4, 0}, 3), "LINEAR") + "," +
          clip(
              "Hide", "/nodes/0/extensions/KHR_node_visibility/visible",
              sample.accessor<std::uint8_t>({1, 0}, R"("componentType": 5121, "type": "SCALAR", "count": 2)"),
              "STEP") +
          "]");
  show(kRedAndGreen, R"("other": {"model": "m.gltf", "position": [5, 0, 0]})");
  const auto colorIn = [&](const char* name, float time, Vec3 point) {
    must(showClip(*world, node("m"), name, time));
    draw();
    EXPECT_EQ(at({4, 0, 0}), (Rgb{255, 0, 0}));
    return at(point);
  };
  EXPECT_EQ(colorIn("Fade", 1, {0, 0, 0}), (Rgb{188, 0, 188}));
  EXPECT_EQ(colorIn("Rise", 1, {0, -1, 0}), Rgb{});
  EXPECT_EQ(at({0, 2.5F, 0}), (Rgb{255, 0, 0}));
  EXPECT_EQ(colorIn("Hide", 2, {0, 0, 0}), Rgb{});
  EXPECT_EQ(colorIn("Hide", 1, {0, 0, 0}), (Rgb{255, 0, 0}));
}

TEST_F(Extensions, AHiddenNodeHidesItsChildrenUntilAnOverrideShowsIt) {
  sample.set(
      "nodes",
      R"([{"name": "top", "children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0}])");
  show(kRedAndGreen, "");
  EXPECT_EQ(at({0, 0, 0}), Rgb{});
  show(kRedAndGreen, "", R"("overrides": {"top": {"visible": true}})");
  EXPECT_EQ(at({0, 0, 0}), (Rgb{255, 0, 0}));
}

TEST_F(Extensions, AScenesKeysTileATextureAndMakeGlass) {
  addImage({2, 1, {255, 0, 0, 255, 0, 0, 255, 255}});
  sample.setPrimitive("attributes/TEXCOORD_0", uvsAlongX());
  show(kRedAndGreen, "",
       R"("material": {"color": "#fff", "map": "t.png", "uvScale": [2, 1], "uvOffset": [0.5, 0]})");
  EXPECT_GT(at({-1.5F, 0, 0}).b, 245);
  EXPECT_GT(at({-0.5F, 0, 0}).r, 245);
  EXPECT_GT(at({0.5F, 0, 0}).b, 245);
  show(black(""), wall, R"("material": {"color": "#fff", "roughness": 0, "transmission": 1, "ior": 2})");
  EXPECT_LE(at({0, 0, 0}).from({242, 242, 242}), 1);
}

}  // namespace
}  // namespace diorama::test
