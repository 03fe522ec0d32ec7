#include "assets/gltf/part_names.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> segmentsOf(const GltfSample& sample) {
  const auto model = must(sample.load());
  std::vector<std::string> segments;
  segments.reserve(model->nodes.size());
  for (const ModelNode& node : model->nodes) segments.push_back(node.segment);
  return segments;
}

GltfSample texturedSample() {
  GltfSample sample;
  sample.files->write("a b.png", onePixelPng(1));
  sample.set("images", R"([{"uri": "a%20b.png"}])").set("textures", R"([{"source": 0}])");
  sample.set("materials", R"([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])");
  return sample.setPrimitive("material", "0");
}

TEST(GltfScene, SiblingsWithOneNameGetDistinctSegments) {
  GltfSample sample;
  sample.set("nodes", R"([{"name": "Leg"}, {"name": "Leg"}, {}, {"name": "Leg[1]"}, {"name": "50%/a"}])");
  EXPECT_THAT(segmentsOf(sample), ElementsAre("Leg[0]", "Leg[1]", "[0]", "Leg%5B1]", "50%25%2Fa"));
  EXPECT_EQ(partNameOf("Leg%5B1][2]"), "Leg[1]");
}

TEST(GltfScene, OnlyTheDefaultSceneIsReadDepthFirst) {
  GltfSample sample;
  sample.set("nodes", R"([{"name": "other"}, {"name": "b"}, {"name": "a", "children": [3]}, {"name": "c"}])");
  sample.set("scenes", R"([{"nodes": [0]}, {"nodes": [2, 1]}])");
  EXPECT_THAT(segmentsOf(sample), ElementsAre("other"));
  EXPECT_THAT(segmentsOf(sample.set("scene", "1")), ElementsAre("a", "c", "b"));
  EXPECT_EQ(must(sample.load())->nodes[1].parent, 0);
  EXPECT_THAT(segmentsOf(sample.set("scenes/1/nodes", "[3]")), ElementsAre("c"));
  EXPECT_THAT(segmentsOf(sample.set("scenes/1/nodes", "[3, 2]")), ElementsAre("a", "c"));
}

TEST(GltfScene, AMatrixIsKeptOnlyWhenItHasShear) {
  GltfSample sample;
  const auto turned = must(sample.set("nodes/0/matrix", "[0,2,0,0, -2,0,0,0, 0,0,2,0, 1,2,3,1]").load());
  EXPECT_FALSE(turned->nodes[0].matrix);
  EXPECT_TRUE(near(toAffine(turned->nodes[0].local).point({1, 0, 0}), {1, 4, 3}));
  const auto sheared = must(sample.set("nodes/0/matrix", "[1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1]").load());
  EXPECT_EQ(sheared->nodes[0].matrix.value().point({0, 1, 0}), Vec3(1, 1, 0));
}

TEST(GltfScene, ADeepChainLoads) {
  constexpr int kDepth = 30'000;
  std::string text = R"({"asset": {"version": "2.0"}, "nodes": [)";
  for (int i = 1; i < kDepth; ++i) text.append(R"({"children": [)").append(std::to_string(i)).append("]},");
  const auto files = std::make_shared<MemoryFiles>();
  files->write("deep.gltf", text + "{}]}");
  EXPECT_EQ(must(Assets(files).model("deep.gltf"))->nodes.back().parent, kDepth - 2);
}

TEST(GltfScene, LightsAndCamerasUseTheSceneFormatsUnits) {
  GltfSample sample;
  sample.set("extensions/KHR_lights_punctual/lights",
             R"([{"type": "spot", "color": [0.21404, 0, 1], "spot": {"outerConeAngle": 0.5235988}}])");
  sample.set("cameras", R"([{"type": "orthographic", "orthographic": {"ymag": 3, "znear": 0, "zfar": 9}}])");
  const auto model = must(
      sample.set("nodes/0", R"({"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}})").load());
  const Light light = model->nodes[0].light.value();
  EXPECT_TRUE(near(light.color, {0.5F, 0, 1}));
  EXPECT_NEAR(light.angle, 30, 1e-4);
  EXPECT_EQ(light.intensity, 1);
  EXPECT_EQ(model->nodes[0].camera, (Camera{50, 0, 9, 6}));
}

TEST(GltfScene, SkinsKeepTheFourHeaviestJoints) {
  GltfSample sample;
  const std::string joints = R"("componentType": 5121, "type": "VEC4", "count": 3)";
  sample.setPrimitive("attributes/JOINTS_0",
                      sample.accessor<std::uint8_t>({0, 1, 2, 3, 0, 99, 0, 0, 0, 0, 0, 0}, joints));
  sample.setPrimitive("attributes/JOINTS_1",
                      sample.accessor<std::uint8_t>({4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, joints));
  sample.setPrimitive("attributes/WEIGHTS_0", sample.floats({2, 1, 2, 2, 1, 0, 0, 0, 1, 0, 0, 0}, 4));
  sample.setPrimitive("attributes/WEIGHTS_1", sample.floats({2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 4));
  sample.set("nodes", R"([{"mesh": 0, "skin": 0}, {}, {}, {}, {}])")
      .set("skins", R"([{"joints": [4, 3, 2, 1, 0]}])");
  const auto geometry = sample.primitive().geometry;
  EXPECT_THAT(geometry->joints[0], ElementsAre(0, 4, 2, 3));
  EXPECT_EQ(geometry->weights[0], Vec4(0.25F));
  EXPECT_THAT(geometry->joints[1], ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(sample.set("skins/0/joints", "[1, 2]").refusal(),
              HasSubstr("has 2 joints, but the mesh uses joint 4"));
}

TEST(GltfScene, ClipsAreCheckedAgainstTheirKeys) {
  GltfSample sample;
  sample.floats({0, 1.5F}, 1);
  sample.floats({0, 0, 0, 1, 2, 3}, 3);
  sample.set("animations",
             R"([{"name": "go", "samplers": [{"input": 1, "output": 2, "interpolation": "STEP"}],
    "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}])");
  const Clip clip = must(sample.load())->clips.at(0);
  EXPECT_EQ(clip.name, "go");
  EXPECT_EQ(clip.duration, 1.5F);
  EXPECT_EQ(clip.channels.at(0).target, ChannelTarget::Scale);
  EXPECT_THAT(clip.channels[0].values, ElementsAre(0, 0, 0, 1, 2, 3));
  EXPECT_THAT(GltfSample(sample).set("animations/0/channels/0/target/node", "1").warnings(),
              HasSubstr("target.node is 1"));
  EXPECT_THAT(GltfSample(sample).set("animations/0/samplers/0/interpolation", R"("CUBICSPLINE")").warnings(),
              HasSubstr("has 2 values, not 6"));
  EXPECT_THAT(sample.set("animations/0/samplers/0/input", sample.floats({1, 0}, 1)).warnings(),
              HasSubstr("backwards"));
  EXPECT_THAT(must(sample.load())->clips.at(0).channels, testing::IsEmpty());
}

TEST(GltfMaterial, ReadsSamplersTransformsAndStrength) {
  GltfSample sample = texturedSample();
  sample.set("samplers", R"([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9985}])");
  sample.set("textures/0/sampler", "0");
  sample.set("materials/0", R"({"emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK",
    "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    "emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform":
      {"texCoord": 1, "offset": [5, 6], "rotation": 1.5707963, "scale": [2, 3]}}}})");
  const Material material = sample.primitive().material;
  EXPECT_EQ(material.emissive, Vec3(4, 2, 0));
  EXPECT_EQ(material.metalness, 1);
  EXPECT_EQ(material.alphaMode, AlphaMode::Mask);
  EXPECT_EQ(material.emissiveMap.sampler,
            (Sampler{Wrap::Clamp, Wrap::Mirror, Filter::Nearest, Filter::Linear, Mipmaps::Nearest}));
  EXPECT_EQ(material.emissiveMap.uvSet, 1);
  EXPECT_TRUE(near(material.emissiveMap.uvTransform[0], {0, 3, 5}));
  EXPECT_TRUE(near(material.emissiveMap.uvTransform[1], {-2, 0, 6}));
  EXPECT_THAT(must(sample.load())->files, ElementsAre("m.bin", "a b.png"));
}

TEST(GltfMaterial, TheWebpSourceWins) {
  GltfSample sample = texturedSample();
  sample.files->write("w.png", onePixelPng(9));
  sample.set("images", R"([{"uri": "gone.png"}, {"uri": "w.png"}])")
      .set("textures/0/extensions/EXT_texture_webp/source", "1");
  EXPECT_EQ(sample.primitive().material.colorMap.image->rgba[0], 9);
  EXPECT_TRUE(must(sample.load())->diagnostics.empty());
}

TEST(GltfMaterial, ABrokenImageGivesAPlainMaterialAndAMessage) {
  const GltfSample sample = texturedSample();
  sample.files->write("a b.png", onePixelPng(1).substr(0, 45));
  EXPECT_FALSE(sample.primitive().material.colorMap.image);
  EXPECT_THAT(must(sample.load())->diagnostics.at(0).text(),
              HasSubstr("[bad-asset]: images[0] (\"a b.png\")"));
  sample.files->erase("a b.png");
  EXPECT_EQ(must(sample.load())->diagnostics.at(0).code, "missing-file");
}

TEST(GltfMaterial, AnUnsupportedMaterialExtensionWarnsEvenWhenRequired) {
  GltfSample sample;
  sample.set("extensionsUsed", R"(["KHR_materials_iridescence"])")
      .set("extensionsRequired", R"(["KHR_materials_iridescence"])")
      .set("materials", R"([{"extensions": {"KHR_materials_iridescence": {"iridescenceFactor": 1}}}])");
  EXPECT_THAT(sample.warnings(),
              testing::AllOf(HasSubstr("warning[unsupported]"), HasSubstr("KHR_materials_iridescence")));
}

TEST(AssetCache, EqualContentIsOneObjectAcrossFiles) {
  GltfSample sample = texturedSample();
  sample.write("a.gltf");
  sample.files->write("copy.png", onePixelPng(1));
  sample.files->write("b.glb", sample.set("images/0/uri", R"("copy.png")").glb());
  Assets assets(sample.files);
  assets.preload(std::vector<std::string>{"a.gltf", "b.glb", "a.gltf"});
  const Primitive a = must(assets.model("a.gltf"))->nodes[0].mesh->primitives[0];
  const Primitive b = must(assets.model("b.glb"))->nodes[0].mesh->primitives[0];
  EXPECT_EQ(a.geometry, b.geometry);
  EXPECT_EQ(a.material.colorMap.image, b.material.colorMap.image);
  EXPECT_EQ(a.material.colorMap.image, must(assets.image("copy.png")));
}

TEST(AssetCache, ForgettingABufferRereadsItsModelEvenAfterAFailure) {
  const GltfSample sample;
  sample.write();
  sample.files->erase("m.bin");
  Assets assets(sample.files);
  EXPECT_EQ(codeOf(assets.model("m.gltf")), "missing-file");
  sample.write();
  EXPECT_EQ(codeOf(assets.model("./m.gltf")), "missing-file");
  assets.forget("m.bin");
  EXPECT_EQ(codeOf(assets.model("m.gltf")), "ok");
}

TEST(AssetCache, CollectFreesOnlyWhatNothingHolds) {
  const GltfSample sample;
  sample.write();
  Assets assets(sample.files);
  auto model = must(assets.model("m.gltf"));
  const std::weak_ptr<const Geometry> geometry = model->nodes[0].mesh->primitives[0].geometry;
  assets.collect();
  EXPECT_EQ(must(assets.model("m.gltf")), model);
  model.reset();
  assets.collect();
  EXPECT_TRUE(geometry.expired());
}

TEST(AssetCache, AModelOpensAsASceneWithOneNode) {
  const GltfSample sample;
  sample.write("in/a \"b\".gltf");
  const SceneFile scene = must(Assets(sample.files).scene("in/a \"b\".gltf"));
  EXPECT_EQ(scene.form, SceneForm::Model);
  EXPECT_EQ(must(Value::parse(scene.bytes))["nodes"]["model"]["model"].asString(), "a \"b\".gltf");
}

}  // namespace
}  // namespace diorama::test
