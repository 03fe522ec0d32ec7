#include <diorama/mesh.hpp>

#include "assets/content_pool.hpp"
#include "assets/geometry/shapes.hpp"
#include "drawing.hpp"

namespace diorama::test {
namespace {

/// A mesh made in code, seen from above. It starts as a square of 4 m whose u runs along X, and v along Z.
class Materials : public DrawingTest {
 protected:
  void SetUp() override {
    open(R"("thing": {"scale": 4}, "off": {"light": {"kind": "sun", "intensity": 0}})",
         R"("background": "#000")");
    view = viewFromAbove(8);
    geometry->bounds = {{-0.5F, 0, -0.5F}, {0.5F, 0, 0.5F}};
  }

  static Texture rowOf(std::vector<std::uint8_t> rgba, Wrap wrap = Wrap::Repeat) {
    const int width = static_cast<int>(rgba.size() / 4);
    const auto image = std::make_shared<Image>(Image{width, 1, std::move(rgba)});
    seal(*image);
    return {image, {wrap, wrap, Filter::Nearest, Filter::Nearest, Mipmaps::None}};
  }

  void show(const Material& material, std::vector<Affine> instances = {}) {
    auto mesh =
        std::make_shared<Mesh>(Mesh{.primitives = {{geometry, material}}, .instances = std::move(instances)});
    if (!geometry->rest) seal(*geometry);
    seal(*mesh);
    must(world->setMesh(node("thing"), mesh));
    draw();
  }

  std::shared_ptr<Geometry> geometry = makeShape(MeshKind::Plane, 0);
  const std::vector<std::uint8_t> redThenBlue{255, 0, 0, 255, 0, 0, 255, 255};
  const Rgb red{255, 0, 0};
  const Rgb blue{0, 0, 255};
};

TEST_F(Materials, WrapModesAndTheTransformApply) {
  for (const auto& [wrap, third, fourth] :
       {std::tuple(Wrap::Repeat, red, blue), {Wrap::Clamp, blue, blue}, {Wrap::Mirror, blue, red}}) {
    Material material{.unlit = true, .colorMap = rowOf(redThenBlue, wrap)};
    material.colorMap.uvTransform[0] = {2, 0, 0};
    show(material);
    EXPECT_EQ(at({-1.5F, 0, 0}), red);
    EXPECT_EQ(at({-0.5F, 0, 0}), blue);
    EXPECT_EQ(at({0.5F, 0, 0}), third);
    EXPECT_EQ(at({1.5F, 0, 0}), fourth);
  }
}

TEST_F(Materials, MipmapsAverageInLinearLight) {
  Material material{.unlit = true, .colorMap = rowOf({0, 0, 0, 255, 255, 255, 255, 255})};
  material.colorMap.sampler = {};
  material.colorMap.uvTransform[0] = {100, 0, 0};
  show(material);
  EXPECT_LE(at({0, 0, 0}).from({188, 188, 188}), 1);
}

TEST_F(Materials, EachMapChoosesItsOwnCoordinates) {
  for (const Vec2 uv : geometry->uvs[0]) geometry->uvs[1].emplace_back(uv.y, uv.x);
  Material material{.color = {0, 0, 0, 1}, .emissive = Vec3(0.5F), .emissiveMap = rowOf(redThenBlue)};
  material.emissiveMap.uvSet = 1;
  show(material);
  EXPECT_GT(at({1, 0, -1}).r, 170);
  EXPECT_GT(at({-1, 0, 1}).b, 170);
  show({.occlusionMap = rowOf(redThenBlue)});
  EXPECT_GT(at({-1, 0, 1}).g, 100);
  EXPECT_EQ(at({1, 0, -1}), Rgb{});
}

TEST_F(Materials, VertexColoursMultiplyTheMaterials) {
  geometry->colors.assign(4, {0.5F, 1, 0, 1});
  show({.color = {1, 0.5F, 1, 1}, .unlit = true});
  EXPECT_EQ(at({0, 0, 0}), (Rgb{188, 188, 0}));
}

TEST_F(Materials, ANormalMapNeedsNoTangentsOnEitherSide) {
  // Leaning to the image's right and top, which are +X and -Z.
  show({.doubleSided = true, .normalMap = rowOf({191, 191, 218, 255})});
  const auto normalSeen = [&] {
    return must(sharedRenderer().surfaces(*world, view, options)).normals[32 * 96 + 48];
  };
  EXPECT_TRUE(near(normalSeen(), {0.5F, 0.707F, -0.5F}, 0.01F));
  world->setScale(node("thing"), {-4, 4, 4});
  EXPECT_TRUE(near(normalSeen(), {-0.5F, 0.707F, -0.5F}, 0.01F));
  world->setTransform(node("thing"), {.rotation = fromEuler({0, 0, 180}), .scale = Vec3(4)});
  EXPECT_TRUE(near(normalSeen(), {0.5F, 0.707F, 0.5F}, 0.01F));
}

TEST_F(Materials, ANormalMapOnAShapeIsLinearEvenIfItIsTheColourMapToo) {
  // Leaning to the image's right and top. Read as sRGB, it would hardly lean at all.
  files->write("n.png", must(encodePng(Picture{1, 1, {191, 191, 218, 255}})));
  view = viewFrom({0, 0, 20}, {0, 0, 0});
  for (const std::string shape : {"box", "sphere", "cylinder", "plane"}) {
    const NodeId thing = spawn(R"({"mesh": {"kind": ")" + shape + R"("}, "scale": 12,
                                   "material": {"map": "n.png", "normalMap": "n.png", "unlit": true}})");
    if (shape == "plane") must(world->set(thing, "eulerAngles", Vec3(90, 0, 0)));
    draw();
    EXPECT_LE(at({0, 0, 0}).from({191, 191, 218}), 1) << shape;
    must(world->set(thing, "material.unlit", false));
    const Vec3 normal = must(sharedRenderer().surfaces(*world, view, options)).normals[32 * 96 + 48];
    EXPECT_TRUE(near(normal, {0.5F, 0.5F, 0.707F}, 0.05F)) << shape;
    must(world->set(thing, "visible", false));
  }
}

TEST_F(Materials, AMaskCutsTheShadowToo) {
  spawn(R"({"mesh": {"kind": "plane", "size": [20, 20]}, "position": [0, -3, 0]})");
  spawn(R"({"light": {"kind": "sun"}, "eulerAngles": [-45, 0, 0]})");
  show({.alphaMode = AlphaMode::Mask, .colorMap = rowOf({255, 0, 0, 255, 0, 0, 255, 0})});
  EXPECT_EQ(at({1, 0, -3}), at({4, 0, -3}));
  EXPECT_LT(at({-1, 0, -3}).g, at({4, 0, -3}).g - 40);
}

TEST_F(Materials, LinesWithNoNormalsShowTheirColour) {
  geometry->topology = Topology::Lines;
  geometry->indices = {0, 1, 1, 2};
  geometry->normals.clear();
  options.antialiasing = false;
  show({.color = {1, 0, 0, 1}});
  EXPECT_NEAR(countPixels(picture, [&](Rgb color) { return color == red; }), 64, 3);
  EXPECT_EQ(stats.triangles, 0U);
}

TEST_F(Materials, AMeshsOwnInstancesAreCulledOneByOne) {
  const auto placed = [](float x) {
    return toAffine(Transform{.position = {x, 0, 0}, .scale = Vec3(0.25F)});
  };
  show({.color = {0, 0, 1, 1}, .unlit = true}, {placed(-1), placed(1), placed(30)});
  EXPECT_EQ(stats.drawn, 1U);
  EXPECT_EQ(stats.triangles, 4U);
  EXPECT_EQ(at({4, 0, 0}), blue);
  EXPECT_EQ(at({0, 0, 0}), Rgb{});
}

TEST_F(Materials, ANewPoseEachFrameUploadsItsVerticesAndLeaksNothing) {
  seal(*geometry);
  const std::shared_ptr<const Geometry> rest = geometry;
  const Material material{.unlit = true, .colorMap = rowOf(redThenBlue)};
  std::size_t resident = 0;
  for (int frame = 0; frame < 60; ++frame) {
    const Vec3 shift(static_cast<float>(frame % 2), 0, 0);
    geometry = std::make_shared<Geometry>();
    geometry->rest = rest;
    geometry->normals = rest->normals;
    for (const Vec3 position : rest->positions)
      geometry->bounds.add(geometry->positions.emplace_back(position + shift));
    show(material);
    ASSERT_EQ(at(shift * 4.F + Vec3(1, 0, 0)), blue);
    if (frame == 9) resident = stats.residentBytes;
  }
  EXPECT_LT(stats.uploadedBytes, 1000U);
  EXPECT_LE(stats.residentBytes, resident + 4096);
}

}  // namespace
}  // namespace diorama::test
