#include <meshoptimizer.h>

#include <cmath>

#include "assets/gltf/compression.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The X of each corner, which these tests set to the vertex's number.
std::vector<int> cornersForMode(int mode) {
  GltfSample sample;
  sample.setPrimitive("attributes/POSITION", sample.floats({0, 0, 0, 1, 1, 0, 2, 0, 0, 3, 1, 0, 4, 0, 0}, 3));
  const auto geometry = sample.setPrimitive("mode", std::to_string(mode)).primitive().geometry;
  std::vector<int> corners;
  corners.reserve(geometry->indices.size());
  for (const std::uint32_t index : geometry->indices)
    corners.push_back(static_cast<int>(geometry->positions[index].x));
  return corners;
}

TEST(GltfGeometry, EveryModeUnrolls) {
  EXPECT_THAT(cornersForMode(0), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(cornersForMode(1), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(cornersForMode(2), ElementsAre(0, 1, 1, 2, 2, 3, 3, 4, 4, 0));
  EXPECT_THAT(cornersForMode(3), ElementsAre(0, 1, 1, 2, 2, 3, 3, 4));
  EXPECT_THAT(cornersForMode(4), ElementsAre(0, 1, 2));
  EXPECT_THAT(cornersForMode(5), ElementsAre(0, 1, 2, 1, 3, 2, 2, 3, 4));
  EXPECT_THAT(cornersForMode(6), ElementsAre(1, 2, 0, 2, 3, 0, 3, 4, 0));
}

TEST(GltfGeometry, SparseAccessorWithNoBufferViewIsZeroElsewhere) {
  GltfSample sample;
  sample.view(rawBytes<std::uint8_t>({1, 2}));
  sample.view(rawBytes<float>({5, 0, 0, 0, 7, 0}));
  sample.set("accessors/0", R"({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": {"count": 2,
    "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}})");
  EXPECT_THAT(sample.primitive().geometry->positions, ElementsAre(Vec3(0), Vec3(5, 0, 0), Vec3(0, 7, 0)));
  EXPECT_THAT(sample.set("accessors/0/count", "2").setPrimitive("mode", "0").refusal(),
              HasSubstr("element 2 of 2"));
}

TEST(GltfGeometry, NormalizedShortsGiveTheSameGeometryAsFloats) {
  GltfSample plain;
  plain.setPrimitive("attributes/POSITION", plain.floats({-1, -1, 0, 1, -1, 0, 0, 1, 1}, 3));
  GltfSample packed;
  packed.setPrimitive(
      "attributes/POSITION",
      packed.accessor<std::int16_t>({-32768, -32767, 0, 9, 32767, -32767, 0, 9, 0, 32767, 32767, 9},
                                    R"("componentType": 5122, "normalized": true, "type": "VEC3",
                                                       "count": 3, "min": [-32768, -32767, 0])"));
  packed.set("bufferViews/1/byteStride", "8");
  EXPECT_EQ(packed.primitive().geometry->bounds, (Bounds{{-1, -1, 0}, {1, 1, 1}}));
  EXPECT_EQ(packed.primitive().geometry->hash, plain.primitive().geometry->hash);
}

TEST(GltfGeometry, KeepsOnlyTheVerticesThatItUses) {
  GltfSample sample;
  std::vector<float> positions;
  for (int i = 0; i < 100; ++i) positions.insert(positions.end(), {static_cast<float>(i), 0, 0});
  sample.setPrimitive("attributes/POSITION", sample.floats(positions, 3)).setPrimitive("mode", "1");
  for (const std::uint8_t far : {9, 90}) {
    sample.setPrimitive("indices", sample.accessor<std::uint8_t>(
                                       {far, 5}, R"("componentType": 5121, "type": "SCALAR", "count": 2)"));
    const auto geometry = sample.primitive().geometry;
    EXPECT_THAT(geometry->indices, ElementsAre(1, 0));
    EXPECT_THAT(geometry->positions, ElementsAre(Vec3(5, 0, 0), Vec3(far, 0, 0)));
  }
}

TEST(GltfGeometry, ColoursWithoutAlphaAreOpaque) {
  GltfSample sample;
  sample.setPrimitive("attributes/COLOR_0",
                      sample.accessor<std::uint8_t>(
                          {255, 0, 51, 0, 0, 0, 0, 0, 0},
                          R"("componentType": 5121, "normalized": true, "type": "VEC3", "count": 3)"));
  EXPECT_EQ(sample.primitive().geometry->colors[0], Vec4(1, 0, 0.2F, 1));
}

TEST(GltfGeometry, MissingNormalsAreFlatAndFollowAMorphTarget) {
  GltfSample sample;
  sample.setPrimitive("targets",
                      R"([{"POSITION": )" + sample.floats({0, 0, 0, 0, 0, 0, 0, -1, -1}, 3) + "}]");
  const auto model = must(sample.set("meshes/0/weights", "[0.25]").load());
  const Geometry& geometry = *model->nodes[0].mesh->primitives[0].geometry;
  EXPECT_EQ(geometry.normals[1], Vec3(0, 0, 1));
  EXPECT_EQ(geometry.normals[1] + geometry.targets[0].normals[1], Vec3(0, 1, 0));
  EXPECT_THAT(model->nodes[0].weights, ElementsAre(0.25F));
}

TEST(GltfGeometry, BrokenNormalsAreRepaired) {
  GltfSample sample;
  sample.setPrimitive("attributes/NORMAL", sample.floats({NAN, NAN, NAN, 0, 0, 0, 0, 3, 0}, 3));
  EXPECT_THAT(sample.primitive().geometry->normals, ElementsAre(Vec3(0, 0, 1), Vec3(0, 0, 1), Vec3(0, 1, 0)));
}

TEST(GltfGeometry, DerivedTangentsSplitAtAMirrorSeam) {
  GltfSample sample;
  sample.setPrimitive("attributes/POSITION", sample.floats({0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0}, 3));
  sample.setPrimitive("attributes/NORMAL", sample.floats({0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 3));
  sample.setPrimitive("attributes/TEXCOORD_0", sample.floats({0, 1, 1, 1, 0, 0, 1, 1}, 2));
  sample.setPrimitive(
      "indices", sample.accessor<std::uint16_t>({0, 1, 2, 3, 0, 2},
                                                R"("componentType": 5123, "type": "SCALAR", "count": 6)"));
  EXPECT_TRUE(sample.primitive().geometry->tangents.empty());
  sample.files->write("n.png", onePixelPng(1));
  sample.set("images", R"([{"uri": "n.png"}])")
      .set("textures", R"([{"source": 0}])")

      .set("materials", R"([{"normalTexture": {"index": 0}}])")
      .setPrimitive("material", "0");
  const auto geometry = sample.primitive().geometry;
  ASSERT_EQ(geometry->tangents.size(), 6);
  for (std::size_t corner = 0; corner < 6; ++corner) {
    EXPECT_EQ(geometry->tangents[geometry->indices[corner]],
              corner < 3 ? Vec4(1, 0, 0, 1) : Vec4(-1, 0, 0, -1));
  }
}

TEST(GltfGeometry, MeshoptDataDecodesAndIsRefusedAtEveryTruncation) {
  const std::vector<Vec3> positions{{0, 0, 0}, {2, 0, 0}, {0, 3, 0}};
  std::string packed(meshopt_encodeVertexBufferBound(3, 12), '\0');
  packed.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(packed.data()), packed.size(),
                                           positions.data(), 3, 12));
  GltfSample sample;
  sample.view(packed);
  const std::string extension = "bufferViews/0/extensions/EXT_meshopt_compression";
  sample.set(extension,
             R"({"buffer": 0, "byteOffset": 36, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"})");
  for (std::size_t length = 0; length < packed.size(); ++length) {
    EXPECT_EQ(codeOf(sample.set(extension + "/byteLength", std::to_string(length)).load()), "bad-asset");
  }
  EXPECT_EQ(
      sample.set(extension + "/byteLength", std::to_string(packed.size())).primitive().geometry->positions,
      positions);
  EXPECT_THAT(sample.set(extension + "/filter", R"("QUATERNION")").refusal(), HasSubstr("does not fit"));
  EXPECT_EQ(codeOf(sample.set(extension + "/count", "4000000000").load()), "limit");
}

TEST(GltfGeometry, MeshoptVersionOneDecodesEachKindOfDelta) {
  // As meshoptimizer 1.3 encodes 20 elements. Their three words take deltas of bytes, deltas of pairs of
  // bytes, and a rotated exclusive or.
  const std::string_view hex =
      "a1a975ae060223223223223223ae000000030204444444444444440f0004040404051555555555000000006161616161616161"
      "61616161616161616161610515555555550000000025b1d91dcda92155f5c109adbd39d185c511f90000000000000000000000"
      "0000000060ea00000000000132";
  std::string packed;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    packed += static_cast<char>(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16));
  std::vector<std::uint32_t> words;
  for (std::uint32_t i = 0; i < 20; ++i)
    words.insert(words.end(), {i % 3, i * 130 | (60000 - i * 177) << 16U, i * i * 37 % 256 << 5U});
  std::string decoded(240, '\0');
  ASSERT_TRUE(decodeMeshoptVertices(packed, 12, decoded));
  EXPECT_EQ(decoded, rawBytes(words));
  for (std::size_t length = 1; length < packed.size(); ++length)
    EXPECT_FALSE(decodeMeshoptVertices(packed.substr(0, length), 12, decoded)) << length;
}

TEST(GltfGeometry, MeshoptsColourFilterGivesRgba) {
  const std::vector<std::uint8_t> filtered{127, 127, 0, 255, 115, 180, 243, 192, 0, 0, 0, 128};
  std::string packed(meshopt_encodeVertexBufferBound(3, 4), '\0');
  packed.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(packed.data()), packed.size(),
                                           filtered.data(), 3, 4));
  GltfSample sample;
  sample.setPrimitive("attributes/COLOR_0",
                      sample.accessor(filtered, R"("componentType": 5121, "normalized": true,
                                                                         "type": "VEC4", "count": 3)"));
  sample.view(packed);
  sample.set(
      "bufferViews/1/extensions/KHR_meshopt_compression",
      R"({"buffer": 0, "byteOffset": 48, "byteStride": 4, "count": 3, "mode": "ATTRIBUTES", "filter": "COLOR",
                 "byteLength": )" +
          std::to_string(packed.size()) + "}");
  const std::vector<Vec4> colors = sample.primitive().geometry->colors;
  EXPECT_TRUE(near(Vec3(colors.at(0)), {1, 0.5F, 0}, 0.01F));
  EXPECT_TRUE(near(Vec3(colors.at(1)), {0.2F, 0.4F, 0.8F}, 0.01F));
  EXPECT_NEAR(colors[1].w, 0.5F, 0.01F);
}

TEST(GltfGeometry, InstancesWidenTheBounds) {
  GltfSample sample;
  sample.set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION",
             sample.floats({0, 0, -4, 10, 0, 0}, 3));
  const auto mesh = must(sample.load())->nodes[0].mesh;
  EXPECT_EQ(mesh->instances.size(), 2);
  EXPECT_EQ(mesh->bounds, (Bounds{{0, 0, -4}, {11, 1, 0}}));
}

}  // namespace
}  // namespace diorama::test
