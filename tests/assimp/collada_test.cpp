#include <fmt/core.h>

#include <diorama/animation.hpp>
#include <diorama/mesh.hpp>

#include "model_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using Collada = ModelTest;

/// A `<source>` of `count` items, each of `stride` numbers or one name.
std::string colladaSource(const std::string& id, const std::string& type, int count, int stride,
                          const std::string& values) {
  const std::string params =
      stride == 3
          ? "<param name='X' type='float'/><param name='Y' type='float'/><param name='Z' type='float'/>"
          : fmt::format("<param name='V' type='{}'/>", stride == 16 ? "float4x4" : type);
  return fmt::format(
      "<source id='{0}'><{1}_array id='{0}-array' count='{2}'>{3}</{1}_array><technique_common>"
      "<accessor source='#{0}-array' count='{4}' stride='{5}'>{6}</accessor></technique_common></source>",
      id, type, count * stride, values, count, stride, params);
}

/// Z up, in half metres. The geometry `#sail` has the corners (0, 0, 0), (2, 0, 0) and (0, 4, 6).
std::string collada(const std::string& nodes, const std::string& libraries = "") {
  return "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><unit "
         "meter='0.5'/><up_axis>Z_UP</up_axis></asset>"
         "<library_geometries><geometry id='sail'><mesh>" +
         colladaSource("corners", "float", 3, 3, "0 0 0 2 0 0 0 4 6") +
         "<vertices id='vertices'><input semantic='POSITION' source='#corners'/></vertices><triangles "
         "count='1' material='cloth'>"
         "<input semantic='VERTEX' source='#vertices' offset='0'/><p>0 1 "
         "2</p></triangles></mesh></geometry></library_geometries>" +
         libraries + "<library_visual_scenes><visual_scene id='all'>" + nodes +
         "</visual_scene></library_visual_scenes><scene><instance_visual_scene "
         "url='#all'/></scene></COLLADA>";
}

/// Takes the `<matrix sid='m'>` of the node with this id from Z = `from` to `to` in two seconds.
std::string colladaLift(const std::string& id, int from, int to) {
  return "<library_animations><animation id='lift'>" + colladaSource("times", "float", 2, 1, "0 2") +
         colladaSource(
             "poses", "float", 2, 16,
             fmt::format("1 0 0 0 0 1 0 0 0 0 1 {} 0 0 0 1 1 0 0 0 0 1 0 0 0 0 1 {} 0 0 0 1", from, to)) +
         "<sampler id='keys'><input semantic='INPUT' source='#times'/><input semantic='OUTPUT' "
         "source='#poses'/></sampler>"
         "<channel source='#keys' target='" +
         id + "/m'/></animation></library_animations>";
}

TEST_F(Collada, NamedNodesComeOutYUpAndInMetres) {
  convert(
      "boat.dae",
      collada("<node id='n1' name='Main mast'><translate>2 4 6</translate><node id='n2' name='Sail'>"
              "<rotate>0 0 1 90</rotate><scale>1 2 1</scale><instance_geometry url='#sail'/></node></node>"));
  EXPECT_TRUE(near(place("boat/Main mast"), {1, 3, -2}));
  EXPECT_TRUE(near(world->worldMatrix(node("boat/Main mast")).axis(1), {0, 1, 0}));
  // In the file's space the corners land at (2, 4, 6), (2, 6, 6) and (-6, 4, 12).
  EXPECT_TRUE(spans("boat/Main mast/Sail", {-3, 3, -3}, {1, 6, -2}));
}

TEST_F(Collada, ShearIsKeptAndAMeshIsShared) {
  convert("a.dae", collada("<node name='Bent'><matrix>1 0 1 0 0 1 0 0 0 0 1 0 0 0 0 "
                           "1</matrix><instance_geometry url='#sail'/></node>"
                           "<node name='Plain'><instance_geometry url='#sail'/></node>"));
  EXPECT_TRUE(spans("a/Bent", {0, 0, -2}, {3, 3, 0}));
  EXPECT_TRUE(spans("a/Plain", {0, 0, -2}, {1, 3, 0}));
  EXPECT_EQ(made.brought["meshes"], 1);
}

TEST_F(Collada, AColourMayHaveSpaceAroundIt) {
  convert("a.dae",
          collada("<node name='Sail'><instance_geometry url='#sail'><bind_material><technique_common>"
                  "<instance_material symbol='cloth' "
                  "target='#red'/></technique_common></bind_material></instance_geometry></node>",
                  "<library_effects><effect id='fx'><profile_COMMON><technique "
                  "sid='t'><lambert><diffuse><color>\n  1 0.5 0 1 </color>"
                  "</diffuse></lambert></technique></profile_COMMON></effect></library_effects>"
                  "<library_materials><material id='red' name='Red'><instance_effect "
                  "url='#fx'/></material></library_materials>"));
  EXPECT_EQ(primitive("a/Sail").material.color, Vec4(1, 0.5F, 0, 1));
}

/// A sail whose third corner alone follows the joint Top, which a clip lifts.
std::string riggedSail(const std::string& bindShape) {
  const std::string skin =
      "<library_controllers><controller id='rig'><skin source='#sail'>" + bindShape +
      colladaSource("joints", "Name", 1, 1, "top") +
      colladaSource("binds", "float", 1, 16, "1 0 0 0 0 1 0 0 0 0 1 -6 0 0 0 1") +
      colladaSource("weights", "float", 1, 1, "1") +
      "<joints><input semantic='JOINT' source='#joints'/><input semantic='INV_BIND_MATRIX' "
      "source='#binds'/></joints>"
      "<vertex_weights count='3'><input semantic='JOINT' source='#joints' offset='0'/><input "
      "semantic='WEIGHT' source='#weights' offset='1'/>"
      "<vcount>0 0 1</vcount><v>0 0</v></vertex_weights></skin></controller></library_controllers>";
  return collada(
      "<node id='top' sid='top' name='Top' type='JOINT'><matrix sid='m'>1 0 0 0 0 1 0 0 "
      "0 0 1 6 0 0 0 1</matrix></node>"
      "<node name='Sail'><instance_controller "
      "url='#rig'><skeleton>#top</skeleton></instance_controller></node>",
      skin + colladaLift("top", 6, 14));
}

TEST_F(Collada, ABindShapeMatrixMovesTheSkin) {
  convert("a.dae", riggedSail("<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 2 0 0 0 1</bind_shape_matrix>"));
  world->update();
  EXPECT_NEAR(world->bounds().max.y, 4, 1e-5);
}

TEST_F(Collada, ASkinFollowsItsJointThroughAClip) {
  convert("a.dae", riggedSail(""));
  EXPECT_TRUE(spans("a/Sail", {0, 0, -2}, {1, 3, 0}));
  EXPECT_FLOAT_EQ(clipsOf(*world, node("a")).at(0).duration, 2);
  must(showClip(*world, node("a"), "", 1));
  EXPECT_TRUE(near(place("a/Top"), {0, 5, 0}));
  // The two corners that have no joint stay.
  EXPECT_TRUE(spans("a/Sail", {0, 0, -2}, {1, 5, 0}));
}

TEST_F(Collada, AClipFindsItsNodeAmongOthersOfTheSameName) {
  const std::string inside =
      "<matrix sid='m'>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix><instance_geometry url='#sail'/></node>";
  convert("a.dae", collada("<node id='fore' name='Sail'>" + inside + "<node id='aft' name='Sail'>" + inside,
                           colladaLift("aft", 0, 8)));
  must(showClip(*world, node("a"), "", 2));
  EXPECT_TRUE(near(place("a/fore"), {0, 0, 0}));
  EXPECT_TRUE(near(place("a/aft"), {0, 4, 0}));
}

TEST_F(Collada, ALightIsListedAndItsNodeStays) {
  convert("a.dae", collada("<node name='Lamp'><translate>2 0 0</translate><instance_light "
                           "url='#l'/></node><node><instance_geometry url='#sail'/></node>",
                           "<library_lights><light id='l'><technique_common><point><color>1 1 "
                           "1</color></point></technique_common></light></library_lights>"));
  EXPECT_THAT(made.leftOut["lights"], ElementsAre("Lamp"));
  EXPECT_TRUE(near(place("a/Lamp"), {1, 0, 0}));
}

TEST_F(Collada, ATruncatedFileIsRefused) {
  EXPECT_THAT(refusal("a.dae", collada("").substr(0, 300)),
              testing::HasSubstr("cut short: it has no closing </COLLADA>"));
}

}  // namespace
}  // namespace diorama::test
