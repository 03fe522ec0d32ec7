#include <diorama/mesh.hpp>

#include "model_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

class Obj : public ModelTest {
 protected:
  /// The material of a triangle with texture coordinates, from these lines of an .mtl file.
  const Material& materialFrom(const std::string& lines) {
    folder.write("paints.mtl", "newmtl paint\n" + lines + "\n");
    convert("a.obj",
            "mtllib paints.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0.25\nvt 1 0\nvt 0 1\nf 1/1 "
            "2/2 3/3\n");
    return primitive("a/a").material;
  }
};

TEST_F(Obj, ObjectsBecomePartsAndEqualCornersAreJoined) {
  convert("chair.obj", "o Seat\nv 0 1 0\nv 2 1 0\nv 2 1 -3\nv 0 1 -3\nf 1 2 3 4\no Leg\nv 0 0 0\nf 1 2 5\n");
  EXPECT_EQ(made.documents.at("chair.scene.json").text(),
            R"({"diorama": 2, "nodes": {"chair": {"model": "chair.glb"}}})");
  EXPECT_EQ(made.source, "the model \"chair.obj\"");
  EXPECT_TRUE(spans("chair/Seat", {0, 1, -3}, {2, 1, 0}));
  EXPECT_TRUE(spans("chair/Leg", {0, 0, 0}, {2, 1, 0}));
  EXPECT_THAT(made.brought,
              ElementsAre(Pair("materials", 1), Pair("meshes", 2), Pair("nodes", 2), Pair("triangles", 3)));
  EXPECT_THAT(made.files.at("chair.glb"), HasSubstr(R"("count": 4, "type": "VEC3")"));
}

TEST_F(Obj, WithoutMaterialsItIsMatteGrey) {
  convert("a.obj", kObjTriangle);
  const Material& material = primitive("a/a").material;
  EXPECT_TRUE(near(Vec3(material.color), Vec3(0.6F)));
  EXPECT_EQ(material.metalness, 0);
  EXPECT_FLOAT_EQ(material.roughness, 0.8F);
  EXPECT_THAT(made.warnings, IsEmpty());
}

TEST_F(Obj, PhongValuesBecomePhysicalOnes) {
  const Material& material = materialFrom("Kd 0.8 0.4 0.2\nKs 1 1 1\nNs 30\nd 0.5\nKe 0 0.25 0");
  EXPECT_EQ(material.name, "paint");
  EXPECT_EQ(material.color, Vec4(0.8F, 0.4F, 0.2F, 0.5F));
  EXPECT_EQ(material.alphaMode, AlphaMode::Blend);
  EXPECT_EQ(material.metalness, 0);
  // The fourth root of 2 / 32.
  EXPECT_FLOAT_EQ(material.roughness, 0.5F);
  EXPECT_EQ(material.emissive, Vec3(0, 0.25F, 0));
}

TEST_F(Obj, StatedPhysicalValuesWin) {
  const Material& material = materialFrom("Ns 30\nPr 0.25\nPm 1");
  EXPECT_EQ(material.roughness, 0.25F);
  EXPECT_EQ(material.metalness, 1);
}

TEST_F(Obj, AMapIsFoundByAWindowsPathAndReplacesABlackColour) {
  folder.write("Textures/Old Oak.tga", tgaRow({0xFF102030, 0xFF405060}));
  const Material& material = materialFrom("Kd 0 0 0\nmap_Kd C:\\Users\\Ann\\old oak.TGA");
  ASSERT_TRUE(material.colorMap.image);
  EXPECT_THAT(material.colorMap.image->rgba, ElementsAre(0x10, 0x20, 0x30, 255, 0x40, 0x50, 0x60, 255));
  EXPECT_EQ(material.color, Vec4(1));
  EXPECT_EQ(primitive("a/a").geometry->uvs[0][0], Vec2(0, 0.75F));
  EXPECT_THAT(made.warnings, IsEmpty());
}

TEST_F(Obj, APngIsEmbeddedAsItIsAndStandsInForAnotherFormat) {
  folder.write("oak.tga", tgaRow({0xFF102030}));
  const std::string png = materialFrom("map_Kd oak.tga").colorMap.image->encoded;
  ASSERT_THAT(png, testing::StartsWith("\x89PNG"));
  folder.write("maps/pine.png", png + "a tail");
  folder.write("maps/pine.dds", "DDS and so on");
  materialFrom("map_Kd maps\\pine.dds");
  EXPECT_THAT(made.files.at("a.glb"), HasSubstr(png + "a tail"));
  EXPECT_THAT(made.warnings, IsEmpty());
}

TEST_F(Obj, ATgaWithRunsIsReadBottomUp) {
  const std::string header = packed<std::uint16_t>({0, 10, 0, 0, 0, 0, 2, 2, 24});
  const std::string rows = packed<std::uint8_t>({0x81, 3, 2, 1, 0x01, 6, 5, 4, 9, 8, 7});
  folder.write("runs.tga", header + rows);
  EXPECT_THAT(materialFrom("map_Kd runs.tga").colorMap.image->rgba,
              ElementsAre(4, 5, 6, 255, 7, 8, 9, 255, 1, 2, 3, 255, 1, 2, 3, 255));
  for (std::size_t size = 0; size < rows.size(); ++size) {
    folder.write("runs.tga", header + rows.substr(0, size));
    EXPECT_FALSE(materialFrom("map_Kd runs.tga").colorMap.image) << size;
  }
}

TEST_F(Obj, SeparateMapsArePackedAsGltfWantsThem) {
  folder.write("leaf.tga", tgaRow({0xFF008000}));
  folder.write("cut.tga", tgaRow({0xFF000000, 0xFFFFFFFF}));
  folder.write("rough.tga", tgaRow({0xFF404040}));
  folder.write("metal.tga", tgaRow({0xFFC0C0C0}));
  const Material& material =
      materialFrom("map_Kd leaf.tga\nmap_d cut.tga\nmap_Pr rough.tga\nmap_Pm metal.tga");
  EXPECT_THAT(material.colorMap.image->rgba, ElementsAre(0, 0x80, 0, 0, 0, 0x80, 0, 255));
  EXPECT_EQ(material.alphaMode, AlphaMode::Mask);
  ASSERT_TRUE(material.metalRoughnessMap.image);
  EXPECT_THAT(material.metalRoughnessMap.image->rgba, ElementsAre(255, 0x40, 0xC0, 255));
}

TEST_F(Obj, BumpIsANormalMapOnlyIfItLooksLikeOne) {
  folder.write("normals.tga", tgaRow({0xFF8080FF}));
  folder.write("heights.tga", tgaRow({0xFFF0F0F0}));
  EXPECT_TRUE(materialFrom("map_Bump -bm 1.0 normals.tga").normalMap.image);
  EXPECT_FALSE(materialFrom("map_Bump heights.tga").normalMap.image);
  EXPECT_THAT(made.leftOut, ElementsAre(Pair("bump maps", ElementsAre("paint"))));
}

TEST_F(Obj, ABadMapCostsOnlyThatMap) {
  folder.write("broken.png", "\x89PNG\r\n\x1A\n and no more");
  folder.write("pointer.png", "version https://git-lfs.github.com/spec/v1\n");
  folder.write("normals.tga", tgaRow({0xFF8080FF}));
  for (const auto& [name, cause] :
       {std::pair("gone.png", "missing"), {"broken.png", "damaged"}, {"pointer.png", "Git LFS"}}) {
    const Material& material = materialFrom(std::string("Kd 0 0 0\nnorm normals.tga\nmap_Kd ") + name);
    EXPECT_TRUE(near(Vec3(material.color), Vec3(0.6F)));
    EXPECT_TRUE(material.normalMap.image);
    ASSERT_EQ(made.warnings.size(), 1);
    EXPECT_THAT(made.warnings[0].message, testing::AllOf(HasSubstr(name), HasSubstr(cause)));
    EXPECT_THAT(made.leftOut["textures"], ElementsAre(name));
  }
}

TEST_F(Obj, AMissingLibraryIsNamedAndTheOthersAreRead) {
  folder.write("sub/red.mtl", "\xEF\xBB\xBFnewmtl red\r\n  Kd 1 0 0\r\n");
  convert("a.obj", "mtllib gone.mtl sub\\red.mtl\nusemtl red\n" + kObjTriangle);
  EXPECT_EQ(primitive("a/a").material.color, Vec4(1, 0, 0, 1));
  ASSERT_EQ(made.warnings.size(), 1);
  EXPECT_EQ(made.warnings[0].code, "missing-file");
  EXPECT_THAT(made.warnings[0].message, HasSubstr("\"gone.mtl\""));
}

TEST_F(Obj, AFaceAtNoFinitePlaceIsLeftOut) {
  convert("a.obj", kObjTriangle + "v nan 0 0\nf 1 2 4\n");
  EXPECT_EQ(made.brought["triangles"], 1);
  EXPECT_EQ(made.warnings.at(0).code, "model-flaw");
}

TEST_F(Obj, TheSameInputInAnotherFolderGivesTheSameBytes) {
  const auto filesIn = [&](const std::string& place) {
    folder.write(place + "/oak.tga", tgaRow({0xFF102030}));
    folder.write(place + "/a.mtl", "newmtl oak\nmap_Kd oak.tga\n");
    convert(place + "/a.obj", "mtllib a.mtl\nusemtl oak\nv 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    EXPECT_EQ(made.brought["textures"], 1);
    return made.files;
  };
  EXPECT_EQ(filesIn("here"), filesIn("over there"));
}

}  // namespace
}  // namespace diorama::test
