#include <fmt/core.h>

#include <diorama/animation.hpp>
#include <diorama/mesh.hpp>

#include "model_test.hpp"

namespace diorama::test {
namespace {

using Fbx = ModelTest;

std::string fbxVector(const std::string& name, const std::string& values) {
  return fmt::format("P: \"{}\", \"Vector3D\", \"Vector\", \"\",{}\n", name, values);
}

/// The axes that point right, up and to the front, each from 1 for X to 3 for Z and with a sign.
std::string fbxSettings(int right, int up, int front, int centimetres) {
  std::string lines = fmt::format("P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",{}\n", centimetres);
  for (const auto& [name, axis] : {std::pair("CoordAxis", right), {"UpAxis", up}, {"FrontAxis", front}}) {
    lines += fmt::format(
        "P: \"{0}\", \"int\", \"Integer\", \"\",{1}\nP: \"{0}Sign\", \"int\", \"Integer\", \"\",{2}\n", name,
        std::abs(axis) - 1, axis < 0 ? -1 : 1);
  }
  return lines;
}

struct FbxDoor {
  std::string settings = fbxSettings(1, 2, 3, 100);
  std::string properties{};
  std::string objects{};
  std::string connections{};

  /// The model Door (1) draws the triangle (0, 0, 0), (1, 0, 0), (0, 2, 0), which is 3. Its child Knob (2) is
  /// at (1, 0, 0).
  std::string text() const {
    return "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: "
           "{\nProperties70: {\n" +
           settings + "}\n}\nObjects: {\nModel: 1, \"Model::Door\", \"Mesh\" {\nProperties70: {\n" +
           properties + "}\n}\nModel: 2, \"Model::Knob\", \"Null\" {\nProperties70: {\n" +
           fbxVector("Lcl Translation", "1,0,0") + R"(}
           }
           Geometry: 3, "Geometry::", "Mesh" {
             Vertices: *9 { a: 0,0,0,1,0,0,0,2,0 }
             PolygonVertexIndex: *3 { a: 0,1,-3 }
           }
           )" +
           objects + "}\nConnections: {\nC: \"OO\",1,0\nC: \"OO\",2,1\nC: \"OO\",3,1\n" + connections + "}\n";
  }

  /// Adds the clip Open, in which one channel of an object's property goes from 0 to `end` in a second.
  FbxDoor& animate(int object, const std::string& property, const std::string& channel, int end) {
    objects += fmt::format(R"(AnimationStack: 10, "AnimStack::Open", "" {{
          Properties70: {{
            P: "LocalStop", "KTime", "Time", "",46186158000
          }}
        }}
        AnimationLayer: 11, "AnimLayer::", "" {{
        }}
        AnimationCurveNode: 12, "AnimCurveNode::", "" {{
        }}
        AnimationCurve: 13, "AnimCurve::", "" {{
          KeyTime: *2 {{ a: 0,46186158000 }}
          KeyValueFloat: *2 {{ a: 0,{} }}
        }}
        )",
                           end);
    connections +=
        fmt::format("C: \"OO\",11,10\nC: \"OO\",12,11\nC: \"OP\",12,{}, \"{}\"\nC: \"OP\",13,12, \"d|{}\"\n",
                    object, property, channel);
    return *this;
  }
};

TEST_F(Fbx, ZUpCentimetresBecomeYUpMetres) {
  convert("a.fbx", FbxDoor{fbxSettings(1, 3, -2, 1), fbxVector("Lcl Translation", "100,200,300")}.text());
  EXPECT_TRUE(near(place("a/Door"), {1, 3, -2}));
  EXPECT_TRUE(near(place("a/Door/Knob"), {1.01F, 3, -2}));
  EXPECT_TRUE(spans("a/Door", {1, 3, -2.02F}, {1.01F, 3, -2}));
  EXPECT_TRUE(near(world->worldMatrix(node("a/Door")).axis(1), {0, 1, 0}));
}

TEST_F(Fbx, ALeftHandedFileKeepsItsFacesOutward) {
  convert("a.fbx", FbxDoor{fbxSettings(1, 2, -3, 100)}.text());
  EXPECT_TRUE(near(primitive("a/Door").geometry->normals[0], {0, 0, -1}));
}

TEST_F(Fbx, PivotsAreFoldedIntoTheNode) {
  convert("a.fbx",
          FbxDoor{.properties = fbxVector("RotationPivot", "1,0,0") + fbxVector("Lcl Rotation", "0,0,90")}
              .text());
  EXPECT_EQ(made.brought["nodes"], 2);
  EXPECT_TRUE(near(place("a/Door"), {1, -1, 0}));
  EXPECT_TRUE(near(place("a/Door/Knob"), {1, 0, 0}));
}

TEST_F(Fbx, AGeometricTransformMovesOnlyTheMesh) {
  convert("a.fbx", FbxDoor{.properties = fbxVector("GeometricTranslation", "0,0,5")}.text());
  EXPECT_TRUE(spans("a/Door", {0, 0, 5}, {1, 2, 5}));
  EXPECT_TRUE(near(place("a/Door"), {0, 0, 0}));
  EXPECT_TRUE(near(place("a/Door/Knob"), {1, 0, 0}));
}

TEST_F(Fbx, AClipTurnsANodeAboutItsPivot) {
  convert(
      "a.fbx",
      FbxDoor{.properties = fbxVector("RotationPivot", "1,0,0")}.animate(1, "Lcl Rotation", "Z", 90).text());
  must(showClip(*world, node("a"), "Open", 0.5F));
  EXPECT_TRUE(near(place("a/Door"), {1 - 0.70711F, -0.70711F, 0}));
  EXPECT_TRUE(near(place("a/Door/Knob"), {1, 0, 0}));
}

TEST_F(Fbx, AClipAppliesAPreRotationOnce) {
  convert("a.fbx",
          FbxDoor{.properties = fbxVector("Lcl Translation", "0,0,3") + fbxVector("PreRotation", "0,0,90")}
              .animate(1, "Lcl Rotation", "Z", 90)
              .text());
  EXPECT_TRUE(near(place("a/Door/Knob"), {0, 1, 3}));
  must(showClip(*world, node("a"), "Open", 1));
  EXPECT_TRUE(near(place("a/Door/Knob"), {-1, 0, 3}));
}

TEST_F(Fbx, AClipTurnsAboutTheConvertedAxis) {
  convert("a.fbx", FbxDoor{fbxSettings(1, 3, -2, 100)}.animate(1, "Lcl Rotation", "Z", 90).text());
  must(showClip(*world, node("a"), "Open", 1));
  EXPECT_TRUE(near(place("a/Door/Knob"), {0, 0, -1}));
}

TEST_F(Fbx, ABlendShapeIsAMorphTargetThatAClipDrives) {
  FbxDoor door{.objects = R"(Deformer: 20, "Deformer::", "BlendShape" {
                 }
                 Deformer: 21, "SubDeformer::Tall", "BlendShapeChannel" {
                 }
                 Geometry: 22, "Geometry::Tall", "Shape" {
                   Indexes: *1 { a: 2 }
                   Vertices: *3 { a: 0,4,0 }
                   Normals: *3 { a: 0,0,0 }
                 }
                 )",
               .connections = "C: \"OO\",20,3\nC: \"OO\",21,20\nC: \"OO\",22,21\n"};
  convert("a.fbx", door.animate(21, "DeformPercent", "DeformPercent", 100).text());
  EXPECT_TRUE(spans("a/Door", {0, 0, 0}, {1, 2, 0}));
  must(showClip(*world, node("a"), "Open", 0.5F));
  EXPECT_TRUE(spans("a/Door", {0, 0, 0}, {1, 4, 0}));
}

TEST_F(Fbx, ATruncatedFileIsRefused) {
  const std::string binary =
      std::string("Kaydara FBX Binary  \0\x1A\0", 23) + packed<std::uint32_t>({7400, 900, 0, 0});
  EXPECT_THAT(refusal("a.fbx", binary), testing::HasSubstr("cut short: its records go on past its 39 bytes"));
  EXPECT_THAT(refusal("a.fbx", FbxDoor().text().substr(0, 600)), testing::HasSubstr("cut short"));
}

}  // namespace
}  // namespace diorama::test
