#include <cstdint>
#include <diorama/mesh.hpp>

#include "model_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using Stl = ModelTest;
using Ply = ModelTest;

const std::string kFacet =
    "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\nendloop\nendfacet\n";

std::string binaryStl() {
  return "solid, says this binary file" + std::string(52, ' ') + packed<std::uint32_t>({1}) +
         packed<float>({0, 0, 1, 0, 0, 0, 3, 0, 0, 0, 4, 0}) + std::string(2, '\0');
}

std::string plyHeader(const std::string& encoding, const std::string& rest) {
  return "ply\nformat " + encoding +
         " 1.0\ncomment by hand\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" +
         rest + "end_header\n";
}

const std::string kPlyFace = "element face 1\nproperty list uchar int vertex_indices\n";

TEST_F(Stl, ASolidIsAPartWithNormalsFromItsCorners) {
  convert("a.stl", "solid Lid\n" + kFacet + "endsolid Lid\n");
  EXPECT_TRUE(spans("a/Lid", {0, 0, 0}, {1, 2, 0}));
  EXPECT_TRUE(near(primitive("a/Lid").geometry->normals[0], {0, 0, 1}));
  EXPECT_TRUE(near(Vec3(primitive("a/Lid").material.color), Vec3(0.6F)));
}

TEST_F(Stl, KeywordsMayBeCapitals) {
  convert("a.STL",
          "SOLID Lid\r\nFACET NORMAL 0 0 1\r\nOUTER LOOP\r\nVERTEX 0 0 0\r\nVERTEX 1E1 0 0\r\nVERTEX 0 2 "
          "0\r\nENDLOOP\r\nENDFACET\r\nENDSOLID");
  EXPECT_TRUE(spans("a/Lid", {0, 0, 0}, {10, 2, 0}));
}

TEST_F(Stl, ABinaryFileMayStartLikeTextAndEndInPadding) {
  for (const std::string padding : {"", "\n\n"}) {
    convert("a.stl", binaryStl() + padding);
    EXPECT_TRUE(spans("a/a", {0, 0, 0}, {3, 4, 0}));
  }
}

TEST_F(Stl, ATruncatedFileIsRefused) {
  EXPECT_THAT(refusal("a.stl", binaryStl().substr(0, 100)),
              HasSubstr("cut short: its 1 triangles take 134 bytes, and it has 100"));
  EXPECT_THAT(refusal("a.stl", "solid Lid\n" + kFacet), HasSubstr("cut short"));
}

TEST_F(Ply, VerticesAloneAreAPointCloudWithLinearColours) {
  convert("scan.ply", plyHeader("ascii", "property uchar red\nproperty uchar green\nproperty uchar blue\n") +
                          "0 0 0 255 0 128\n\n  1 0 0 0 0 0\r\n0 2 5 0 0 0");
  const Primitive& cloud = primitive("scan/scan");
  EXPECT_EQ(cloud.geometry->topology, Topology::Points);
  EXPECT_TRUE(near(Vec3(cloud.geometry->colors.at(0)), {1, 0, 0.21586F}));
  EXPECT_EQ(cloud.material.color, Vec4(1));
  EXPECT_TRUE(spans("scan", {0, 0, 0}, {1, 2, 5}));
  EXPECT_EQ(made.brought["points"], 3);
}

class PlyStart : public Ply, public testing::WithParamInterface<std::uint32_t> {};
// Numbers a hair above 1, whose first bytes are LF, CR, LF LF, CR LF, a form feed and a space.
INSTANTIATE_TEST_SUITE_P(LineEnds, PlyStart,
                         testing::Values(0x3F80000A, 0x3F80000D, 0x3F800A0A, 0x3F800A0D, 0x3F80000C,
                                         0x3F800020));

TEST_P(PlyStart, BinaryDataMayStartWithAnyBytes) {
  convert("a.ply", plyHeader("binary_little_endian", kPlyFace) + packed<std::uint32_t>({GetParam()}) +
                       packed<float>({0, 0, 3, 0, 0, 1, 4, 0}) + "\3" + packed<int>({0, 1, 2}));
  EXPECT_TRUE(spans("a/a", {1, 0, 0}, {3, 4, 0}));
}

TEST_F(Ply, EveryTruncationIsRefused) {
  const std::string binary = plyHeader("binary_little_endian", kPlyFace) +
                             packed<float>({0, 0, 0, 3, 0, 0, 0, 4, 0}) + "\3" + packed<int>({0, 1, 2});
  const std::string text = plyHeader("ascii", kPlyFace) + "0 0 0\n3 0 0\n0 4 0\n3 0 1 2";
  for (const std::string& whole : {binary, text}) {
    EXPECT_EQ(refusal("a.ply", whole), "converted");
    for (std::size_t size = 3; size < whole.size(); ++size)
      EXPECT_THAT(refusal("a.ply", whole.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST_F(Ply, AGarbledDeclarationIsRefused) {
  EXPECT_THAT(
      refusal("a.ply", plyHeader("ascii", "element\u00A0face 1\n") + "0 0 0\n3 0 0\n0 4 0\n3 0 1 2\n"),
      HasSubstr("is not valid PLY"));
}

TEST_F(Ply, AnIndexOutOfRangeIsRefused) {
  EXPECT_THAT(refusal("a.ply", plyHeader("ascii", kPlyFace) + "0 0 0\n3 0 0\n0 4 0\n4 0 1 2 7\n"),
              HasSubstr("vertex 7 of a mesh that has 3"));
}

}  // namespace
}  // namespace diorama::test
