// Meshes, materials, lights, cameras, the environment, and the nodes that stand for many.
#include <diorama/batches.hpp>
#include <diorama/image_file.hpp>
#include <glm/geometric.hpp>

#include "godot/godot_test.hpp"

namespace diorama::test {
namespace {

using GodotContent = GodotTest;

std::string meshNode(const std::string& name, const std::string& mesh, const std::string& more = "") {
  return "[node name='" + name + "' type='MeshInstance3D' parent='.']\nmesh = SubResource('" + mesh + "')\n" +
         more;
}

const std::string kStripes = R"([sub_resource type='Gradient' id='fade']
[sub_resource type='GradientTexture2D' id='stripes']
gradient = SubResource('fade')
)";

TEST_F(GodotContent, APrimitiveIsABuiltInShapeWhereOneIsTheSame) {
  mainScene(R"([sub_resource type='CylinderMesh' id='cone']
top_radius = 0.0
radial_segments = 8
[sub_resource type='PlaneMesh' id='plane']
[sub_resource type='QuadMesh' id='quad']
size = Vector2(4, 2)
)",
            meshNode("Cone", "cone") + meshNode("Plane", "plane") + meshNode("Quad", "quad"));
  import();
  EXPECT_EQ(document()["nodes"], jsonOf(R"({'Cone': {'mesh': {'kind': 'cone', 'height': 2, 'segments': 8}},
    'Plane': {'mesh': {'kind': 'plane', 'size': [2, 2]}}, 'Quad': {'model': 'main.parts/QuadMesh_quad.glb'}})"));
  EXPECT_EQ(world().bounds(at("Quad")), (Bounds{{-2, -1, 0}, {2, 1, 0}}));
}

TEST_F(GodotContent, AnArrayMeshHasGodotsVerticesWhetherPackedOrNot) {
  must(writeImport(must(convertGodot("tests/godot/project/part_compressed.scn")), output.root()));
  const World reader;
  for (const char* name : {"plain", "packed"}) {
    const auto meshes =
        must(reader.modelMeshes(output.path(std::string("part_compressed.parts/") + name + ".glb")));
    const Geometry& prism = *meshes.at(0).mesh->primitives.at(0).geometry;
    int frontTips = 0;
    for (std::size_t first = 0; first < prism.indices.size(); first += 3) {
      const auto corner = [&](int offset) { return prism.positions[prism.indices[first + offset]]; };
      const Vec3 face = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
      if (glm::length(face) < 0.01F) continue;
      // A prism is convex, so its faces and its normals point away from its centre.
      EXPECT_GT(glm::dot(face, corner(0)), 0) << name;
      EXPECT_GT(glm::dot(glm::normalize(face), prism.normals[prism.indices[first]]), 0.89F) << name;
    }
    for (std::size_t index = 0; index < prism.positions.size(); ++index) {
      if (prism.normals[index].z < 0.99F || prism.positions[index].y < 0.49F) continue;
      EXPECT_TRUE(near(prism.positions[index], {0, 0.5, 0.5})) << name;
      EXPECT_TRUE(near(Vec3(prism.uvs[0][index], 0), {1 / 6.0, 0, 0})) << name;
      ++frontTips;
    }
    EXPECT_GT(frontTips, 0) << name;
  }
}

TEST_F(GodotContent, AMaterialIsAFileWhereItWasShared) {
  write("looks/gold.tres",
        "[gd_resource type='StandardMaterial3D' format=3]\n[resource]\nmetallic = 1.0\nroughness = 0.8\n");
  mainScene(link("looks/gold.tres", "Material") + R"([sub_resource type='BoxMesh' id='box']
[sub_resource type='StandardMaterial3D' id='twice']
resource_name = 'Glass'
transparency = 1
albedo_color = Color(0, 0, 1, 0.25)
[sub_resource type='StandardMaterial3D' id='once']
shading_mode = 0
cull_mode = 2
emission_enabled = true
emission = Color(1, 0, 0, 1)
)",
            meshNode("A", "box", "material_override = ExtResource('looks/gold.tres')\n") +
                meshNode("B", "box", "surface_material_override/0 = SubResource('twice')\n") +
                meshNode("C", "box", "material_override = SubResource('twice')\n") +
                meshNode("D", "box", "material_override = SubResource('once')\n"));
  import();
  const Value& nodes = document()["nodes"];
  EXPECT_EQ(nodes["A"]["material"], jsonOf("{'base': 'looks/gold.material.json'}"));
  EXPECT_EQ(made.documents["looks/gold.material.json"], jsonOf("{'metalness': 1}"));
  EXPECT_EQ(nodes["B"]["material"], jsonOf("{'base': 'main.parts/Glass.material.json'}"));
  EXPECT_EQ(nodes["C"]["material"], nodes["B"]["material"]);
  EXPECT_EQ(get("C", "material.opacity"), 0.25);
  EXPECT_EQ(nodes["D"]["material"],
            jsonOf("{'roughness': 1, 'unlit': true, 'doubleSided': true, 'emissive': '#ff0000'}"));
}

TEST_F(GodotContent, ANewMaterialKeepsNothingOfTheOldOne) {
  source.write("tri.gltf", gltfWith("{'name': 'Tri', 'mesh': 0}"));
  scene("old.tscn", kStripes + R"([sub_resource type='PlaneMesh' id='plane']
[sub_resource type='StandardMaterial3D' id='inline']
metallic = 1.0
[sub_resource type='StandardMaterial3D' id='mapped']
albedo_texture = SubResource('stripes')
[node name='Old' type='Node3D']
)" + meshNode("A", "plane", "material_override = SubResource('inline')\n") +
                        meshNode("B", "plane", "material_override = SubResource('mapped')\n"));
  const std::string repaint = "material_override = SubResource('plain')\n";
  mainScene(link("old.tscn") + link("tri.gltf") +
                "[sub_resource type='StandardMaterial3D' id='plain']\nroughness = 0.5",
            "[node name='O' parent='.' instance=ExtResource('old.tscn')]\n[node name='A' parent='O']\n" +
                repaint + "[node name='B' parent='O']\n" + repaint +
                "[node name='T' parent='.' instance=ExtResource('tri.gltf')]\n" +
                "[node name='Tri' parent='T']\n" + repaint);
  import();
  std::size_t drawn = 0;
  for (const Batch& batch : collectBatches(world())) {
    EXPECT_EQ(batch.material.colorMap.image, nullptr);
    for (const BatchInstance& instance : batch.instances) {
      EXPECT_EQ(instance.color, Vec4(1));
      EXPECT_EQ(instance.metalness, 0);
      EXPECT_EQ(instance.roughness, 0.5F);
      ++drawn;
    }
  }
  EXPECT_EQ(drawn, 3);
}

TEST_F(GodotContent, RoughnessAndMetalnessArePackedIntoOneImage) {
  source.write("rough.png", must(encodeImageFile({2, 1, {10, 0, 0, 255, 20, 0, 0, 255}})));
  source.write("metal.png", must(encodeImageFile({1, 1, {0, 30, 0, 255}})));
  write("steel.tres", "[gd_resource type='StandardMaterial3D' format=3]\n" + link("rough.png", "Texture2D") +
                          link("metal.png", "Texture2D") + R"([resource]
metallic = 1.0
metallic_texture = ExtResource('metal.png')
metallic_texture_channel = 1
roughness_texture = ExtResource('rough.png')
)");
  mainScene("", "");
  import();
  EXPECT_EQ(made.documents["steel.material.json"], jsonOf("{'metalRoughnessMap': 'steel.surface.png'}"));
  EXPECT_THAT(must(decodeImageFile(output.read("steel.surface.png"))).rgba,
              ElementsAre(255, 10, 30, 255, 255, 20, 30, 255));
}

TEST_F(GodotContent, ImportSettingsGiveAModelMaterialsAndColliders) {
  source.write(
      "wall.gltf",
      gltfWith("{'name': 'Wall-col', 'mesh': 0, 'children': [1]}, {'name': 'Note-noimp', 'mesh': 0}"));
  write("blue.tres",
        "[gd_resource type='StandardMaterial3D' format=3]\n[resource]\nalbedo_color = Color(0, 0, 1, 1)\n");
  write("wall.gltf.import", R"([params]
_subresources={'materials': {'Paint': {'use_external/enabled': true, 'use_external/path': 'res://blue.tres'}}}
)");
  mainScene(link("wall.gltf"), "[node name='W' parent='.' instance=ExtResource('wall.gltf')]\n");
  import();
  EXPECT_EQ(get("W/Wall-col", "components.Collider.shape"), "mesh");
  EXPECT_EQ(world().stats().meshes, 1);
  EXPECT_EQ(collectBatches(world()).at(0).instances.at(0).color, Vec4(0, 0, 1, 1));
}

TEST_F(GodotContent, LightsAndCamerasTakeGodotsDefaults) {
  mainScene("", R"([node name='Sun' type='DirectionalLight3D' parent='.']
shadow_enabled = true
[node name='Spot' type='SpotLight3D' parent='.']
light_color = Color(1, 0, 0, 1)
spot_range = 6.0
spot_angle = 30.0
[node name='First' type='Camera3D' parent='.']
[node name='Map' type='Camera3D' parent='.']
projection = 1
size = 20.0
current = true
)");
  import();
  EXPECT_EQ(document()["nodes"], jsonOf(R"({'Sun': {'light': {'kind': 'sun', 'intensity': 3.14}},
    'Spot': {'light': {'kind': 'spot', 'color': '#ff0000', 'intensity': 6.28, 'range': 6, 'angle': 30, 'shadows': false}},
    'First': {'camera': {'fov': 75, 'near': 0.05, 'far': 4000}, 'active': false},
    'Map': {'camera': {'ortho': 20, 'near': 0.05, 'far': 4000}}})"));
  EXPECT_EQ(world().viewCamera(), at("Map"));
}

TEST_F(GodotContent, TheEnvironmentAndTheViewComeOutOfAnInstance) {
  scene("stage.tscn", R"([sub_resource type='Environment' id='night']
background_mode = 1
background_color = Color(0, 0, 0.2, 1)
glow_enabled = true
[node name='Stage' type='Node3D']
[node name='World' type='WorldEnvironment' parent='.']
environment = SubResource('night')
[node name='Eye' type='Camera3D' parent='.']
position = Vector3(0, 2, 0)
)");
  mainScene(link("stage.tscn"),
            "[node name='S' parent='.' instance=ExtResource('stage.tscn')]\nposition = Vector3(1, 0, 0)\n");
  import();
  EXPECT_EQ(document()["env"], jsonOf("{'background': '#000033', 'bloom': true}"));
  EXPECT_EQ(document()["camera"], jsonOf("{'position': [1, 2, 0], 'target': [1, 2, -10]}"));
}

TEST_F(GodotContent, AGridMapsCellsAreInstancesOfItsItems) {
  write("tiles.tres", R"([gd_resource type='MeshLibrary' format=3]
[sub_resource type='BoxMesh' id='box']
[sub_resource type='BoxShape3D' id='solid']
[resource]
item/4/name = 'Floor'
item/4/mesh = SubResource('box')
item/4/shapes = [SubResource('solid'), Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0)]
)");
  // X is -1, Y is 2 and Z is 3; the item is 4, and its turn 16.
  mainScene(link("tiles.tres", "MeshLibrary"), R"([node name='Grid' type='GridMap' parent='.']
mesh_library = ExtResource('tiles.tres')
collision_layer = 2
data = {'cells': PackedInt32Array(196607, 3, 1048580)}
)");
  import();
  EXPECT_EQ(document()["nodes"]["Grid"]["children"],
            jsonOf(R"({'Grid_-1_2_3': {'prefab': 'tiles/Floor.scene.json',
    'position': [-1, 5, 7], 'eulerAngles': [0, 90, 0], 'components': {'Collider': {'layer': 2}}}})"));
  EXPECT_EQ(document("tiles/Floor")["root"], jsonOf(R"({'mesh': {'kind': 'box'},
    'components': {'Collider': {'shape': 'box', 'size': [1, 1, 1], 'offset': [0, -1, 0]}}})"));
}

TEST_F(GodotContent, AMultiMeshsCopiesAreInstancesWithTheirColours) {
  mainScene(R"([sub_resource type='StandardMaterial3D' id='tinted']
vertex_color_use_as_albedo = true
[sub_resource type='BoxMesh' id='box']
material = SubResource('tinted')
[sub_resource type='MultiMesh' id='many']
transform_format = 1
use_colors = true
instance_count = 2
visible_instance_count = 1
mesh = SubResource('box')
buffer = PackedFloat32Array(1, 0, 0, 4, 0, 1, 0, 5, 0, 0, 1, 6, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1)
)",
            "[node name='Grass' type='MultiMeshInstance3D' parent='.']\nmultimesh = SubResource('many')\n");
  import();
  EXPECT_EQ(document()["nodes"]["Grass"]["children"],
            jsonOf(R"({'Grass_0': {'prefab': 'main.parts/MultiMesh_many.scene.json',
    'position': [4, 5, 6], 'material': {'color': '#00ff00'}}})"));
}

TEST_F(GodotContent, APathsPointsAreWaypointsAndItsCurvesAreSampled) {
  mainScene(R"([sub_resource type='Curve3D' id='curve']
_data = {'points': PackedVector3Array(0, 0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 4, 0, 1, 0, 0,  0, 4, 0, 0, 0, 0, 9, 0, 0)}
)",
            "[node name='Road' type='Path3D' parent='.']\ncurve = SubResource('curve')\n");
  import();
  const std::vector<NodeId> points = world().children(at("Road"));
  ASSERT_EQ(points.size(), 8);
  EXPECT_TRUE(near(world().worldMatrix(points[1]).position(), {1, 0, 0}));
  EXPECT_TRUE(near(world().worldMatrix(points[4]).position(), {5, 3, 0}));
  EXPECT_TRUE(near(world().worldMatrix(points[7]).position(), {9, 0, 0}));
}

}  // namespace
}  // namespace diorama::test
