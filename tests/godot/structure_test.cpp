// Prefabs, variants, overrides, keys and transforms.
#include <filesystem>

#include "godot/godot_test.hpp"

namespace diorama::test {
namespace {

class GodotStructure : public GodotTest {
 protected:
  GodotStructure() {
    scene("props/lamp.tscn", R"([sub_resource type='SphereMesh' id='ball']
[node name='Lamp' type='Node3D' groups=['street']]
transform = Transform3D(2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0)
[node name='Pole' type='Node3D' parent='.']
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 3, 0)
visible = false
[node name='Bulb' type='MeshInstance3D' parent='Pole']
mesh = SubResource('ball')
)");
  }
  const std::string kLamp = link("props/lamp.tscn");
  const std::string kInstance = "[node name='L' parent='.' instance=ExtResource('props/lamp.tscn')]\n";
};

TEST_F(GodotStructure, ASceneIsAPrefabWhoseTopNodeIsTheRoot) {
  mainScene(kLamp, kInstance);
  import();
  EXPECT_EQ(document("props/lamp"), jsonOf(R"({'diorama': 2, 'root': {'scale': 2, 'tags': ['street']},
    'nodes': {'Pole': {'position': [0, 3, 0], 'visible': false, 'children': {'Bulb': {'mesh': {'kind': 'sphere'}}}}}})"));
  EXPECT_EQ(document()["nodes"], jsonOf("{'L': {'prefab': 'props/lamp.scene.json'}}"));
}

TEST_F(GodotStructure, AnOverrideHasOnlyWhatDiffersAndCanReturnToADefault) {
  mainScene(kLamp, R"([node name='L' parent='.' groups=['lit'] instance=ExtResource('props/lamp.tscn')]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 5, 0, 0)
[node name='Pole' parent='L']
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 3, 0)
visible = true
[node name='Moth' type='Marker3D' parent='L/Pole/Bulb']
)");
  import();
  EXPECT_EQ(document()["nodes"]["L"],
            jsonOf(R"({'prefab': 'props/lamp.scene.json', 'position': [5, 0, 0], 'scale': 1,
    'tags': ['lit', 'street'], 'overrides': {'Pole': {'visible': true}, 'Bulb': {'children': {'Moth': {}}}}})"));
}

TEST_F(GodotStructure, AnInheritedSceneIsAVariantWhoseKeysAvoidItsBases) {
  scene("main.tscn", kLamp + R"([node name='Tall' instance=ExtResource('props/lamp.tscn')]
[node name='Pole' parent='.']
position = Vector3(0, 9, 0)
[node name='Bulb' type='Node3D' parent='.']
)");
  import();
  EXPECT_EQ(document(), jsonOf(R"({'diorama': 2, 'nodes': {'Tall_Bulb': {}},
    'root': {'prefab': 'props/lamp.scene.json', 'overrides': {'Pole': {'position': [0, 9, 0]}}}})"));
}

TEST_F(GodotStructure, KeysAreMadeUniqueOnlyWhereTheyMustBe) {
  mainScene("", R"([node name='A' type='Node3D' parent='.']
[node name='Mesh' type='Node3D' parent='A']
[node name='B' type='Node3D' parent='.']
[node name='Mesh' type='Node3D' parent='B']
[node name='B_Mesh' type='Node3D' parent='.']
[node name='__root' type='Node3D' parent='.']
[node name='Café \u00e9' type='Node3D' parent='.']
)");
  import();
  EXPECT_EQ(document()["nodes"],
            jsonOf(R"({'A': {'children': {'Mesh': {}}}, 'B': {'children': {'B_Mesh_2': {}}},
    'B_Mesh': {}, 'node__root': {}, 'Café é': {}})"));
}

TEST_F(GodotStructure, ShearStaysRightOnANodeAndInAnOverride) {
  const std::string slanted = "transform = Transform3D(1, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 4)\n";
  mainScene(kLamp, "[node name='S' type='Node3D' parent='.']\n" + slanted + kInstance +
                       "[node name='Pole' parent='L']\n" + slanted);
  import();
  EXPECT_TRUE(
      near(world().worldMatrix(at("S")), Affine{{Vec4(1, 0.5, 0, 0), Vec4(0, 1, 0, 0), Vec4(0, 0, 1, 4)}}));
  EXPECT_TRUE(near(world().worldMatrix(at("L/Bulb")),
                   Affine{{Vec4(2, 1, 0, 0), Vec4(0, 2, 0, 0), Vec4(0, 0, 2, 8)}}));
}

TEST_F(GodotStructure, ANewNodeReplacesAPartWhoseMeshIsOfAnotherKind) {
  mainScene(kLamp + "[sub_resource type='TorusMesh' id='ring']", kInstance + R"([node name='Pole' parent='L']
visible = true
[node name='Bulb' parent='L/Pole']
mesh = SubResource('ring')
)");
  import();
  EXPECT_EQ(world().stats().meshes, 1);
  EXPECT_TRUE(near(world().bounds().max, {2, 6.5, 2}));
}

TEST_F(GodotStructure, OverridesReachAModelsPartsByGodotsNamesAndItsScale) {
  source.write("robot.gltf", gltfWith("{'name': 'Body.001', 'children': [1, 2]}, {'name': 'Leg', 'mesh': 0}, "
                                      "{'name': 'Leg', 'mesh': 0}"));
  write("robot.gltf.import", "[params]\nnodes/root_scale=10.0\ngltf/naming_version=2\n");
  mainScene(link("robot.gltf"), R"([node name='R' parent='.' instance=ExtResource('robot.gltf')]
[node name='Leg2' parent='R/Body_001']
position = Vector3(5, 0, 0)
[node name='Foot' type='Node3D' parent='R/Body_001/Leg2']
position = Vector3(0, -1, 0)
)");
  import();
  EXPECT_TRUE(near(positionOf("R/model/Body.001/Leg[1]"), {5, 0, 0}));
  EXPECT_TRUE(near(world().worldMatrix(at("Foot")), toAffine(Transform{.position = {5, -1, 0}})));
  EXPECT_TRUE(near(world().bounds().max, {15, 10, 0}));
}

TEST_F(GodotStructure, APoseMovesJointsAndAnAttachmentHangsFromOne) {
  source.write("arm.gltf", readText("tests/godot/project/arm.gltf"));
  mainScene(link("arm.gltf"), R"([node name='A' parent='.' instance=ExtResource('arm.gltf')]
[node name='Skeleton3D' parent='A/Rig']
bones/0/position = Vector3(0, 0, 0)
bones/1/position = Vector3(0, 4, 0)
[node name='Grip' type='BoneAttachment3D' parent='A/Rig/Skeleton3D']
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 4, 0)
bone_name = 'hand'
)");
  import();
  EXPECT_EQ(document()["nodes"]["A"]["overrides"],
            jsonOf("{'Rig/upper/hand': {'position': [0, 4, 0], 'children': {'Grip': {}}}}"));
}

TEST_F(GodotStructure, AUidWinsOverAStalePath) {
  write("moved/here.tscn", "[gd_scene format=3 uid='uid://bq7']\n[node name='Here' type='Node3D']\n");
  write("project.godot", "config_version=5\n[application]\nrun/main_scene='uid://c1'\n");
  write("start.tscn", R"([gd_scene format=3 uid='uid://c1']
[ext_resource type='PackedScene' uid='uid://bq7' path='res://props/lamp.tscn' id='1']
[node name='Start' instance=ExtResource('1')]
)");
  import();
  EXPECT_EQ(made.mainScene, "start.scene.json");
  EXPECT_EQ(document("start")["root"]["prefab"], "moved/here.scene.json");
}

TEST_F(GodotStructure, OneSceneBringsOnlyWhatItUses) {
  mainScene(kLamp, kInstance);
  import(source.path("props/lamp.tscn"));
  EXPECT_THAT(made.documents, ElementsAre(Key("props/lamp.scene.json")));
}

TEST_F(GodotStructure, WhatDioramaLacksStaysAsAnEmptyNodeAndIsListed) {
  mainScene("", R"([node name='Smoke' type='GPUParticles3D' parent='.']
position = Vector3(1, 0, 0)
[node name='Wall' type='CSGBox3D' parent='.']
[node name='Score' type='Label' parent='.']
position = Vector2(10, 20)
)");
  import();
  EXPECT_EQ(document()["nodes"], jsonOf("{'Smoke': {'position': [1, 0, 0]}, 'Wall': {}, 'Score': {}}"));
  EXPECT_THAT(made.leftOut["particles"], ElementsAre("main.tscn:Smoke"));
  EXPECT_THAT(made.leftOut["CSG shapes"], ElementsAre("main.tscn:Wall"));
  EXPECT_EQ(made.leftOut.size(), 3);
}

TEST_F(GodotStructure, APropertyThatIsNotBroughtOverIsListed) {
  mainScene("",
            "[node name='Belt' type='StaticBody3D' parent='.']\ncollision_layer = "
            "2\nconstant_linear_velocity = Vector3(1, 0, 0)\n");
  import();
  EXPECT_THAT(made.leftOut["other properties"], ElementsAre("main.tscn:Belt.constant_linear_velocity"));
}

TEST_F(GodotStructure, ASceneThatMovesInGodotKeepsItsFileAndItsEdits) {
  const std::string text = "[gd_scene format=3 uid='uid://bq7']\n[node name='Door' type='Node3D']\n";
  write("door.tscn", text);
  mainScene(link("door.tscn"), "[node name='D' parent='.' instance=ExtResource('door.tscn')]\n");
  import();
  output.write("door.scene.json", R"({"diorama": 2, "root": {"tags": ["mine"]}})");
  std::filesystem::remove(source.path("door.tscn"));
  write("props/gate.tscn", text + "visible = false\n");
  mainScene(link("props/gate.tscn"), "[node name='D' parent='.' instance=ExtResource('props/gate.tscn')]\n");
  import();
  EXPECT_THAT(world().tags(at("D")), ElementsAre("mine"));
  EXPECT_FALSE(world().visible(at("D")));
}

TEST_F(GodotStructure, AnEditFollowsANodeThatIsRenamedInGodot) {
  mainScene("", "[node name='Door' type='Node3D' parent='.' unique_id=7]\n");
  import();
  Scene edited = game->workspace().scene();
  must(edited.edit(Edit::set("Door", "scale", 3)));
  must(edited.save());
  mainScene("", "[node name='Gate' type='Node3D' parent='.' unique_id=7]\nposition = Vector3(1, 0, 0)\n");
  import();
  EXPECT_TRUE(
      near(world().worldMatrix(at("Gate")), toAffine(Transform{.position = {1, 0, 0}, .scale = Vec3(3)})));
  EXPECT_EQ(world().stats().nodes, 2);
}

}  // namespace
}  // namespace diorama::test
