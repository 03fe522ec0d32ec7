// Bodies, shapes and scripts.
#include "godot/godot_test.hpp"

namespace diorama::test {
namespace {

class GodotBehavior : public GodotTest {
 protected:
  /// A body of this type with one shape, and its properties.
  static std::string body(const std::string& name, const std::string& type, const std::string& shape,
                          const std::string& properties = "") {
    return "[node name='" + name + "' type='" + type + "' parent='.']\n" + properties + "\n[node name='" +
           name + "Shape' type='CollisionShape3D' parent='" + name + "']\nshape = SubResource('" + shape +
           "')\n";
  }
  void play(int frames) {
    for (int frame = 0; frame < frames; ++frame) game->step();
  }

  const std::string kShapes = R"([sub_resource type='SphereShape3D' id='ball']
[sub_resource type='CapsuleShape3D' id='capsule']
[sub_resource type='WorldBoundaryShape3D' id='ground']
[sub_resource type='ConcavePolygonShape3D' id='faces']
data = PackedVector3Array(-9, 1, -9, 9, 1, -9, 0, 1, 9)
[sub_resource type='ConvexPolygonShape3D' id='hull']
points = PackedVector3Array(-1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1, -1, 2, -1, 1, 2, -1, 1, 2, 1, -1, 2, 1)
[sub_resource type='HeightMapShape3D' id='hill']
map_width = 3
map_depth = 3
map_data = PackedFloat32Array(3, 3, 3, 3, 3, 3, 3, 3, 3)
)";
};

TEST_F(GodotBehavior, ABodyComesToRestOnEachKindOfShape) {
  for (const auto& [shape, top] : {std::pair{"ground", 0}, {"faces", 1}, {"hull", 2}, {"hill", 3}}) {
    mainScene(kShapes,
              body("Floor", "StaticBody3D", shape, "collision_mask = 0") +
                  body("Ball", "RigidBody3D", "ball", "position = Vector3(0.2, 4, 0.1)\nmass = 3.0"));
    import();
    play(120);
    EXPECT_NEAR(positionOf("Ball").y, top + 0.5, 0.03) << shape;
    EXPECT_EQ(get("Ball", "components.Body.mass"), 3);
  }
}

TEST_F(GodotBehavior, ABodyFallsThroughALayerThatItsMaskLacks) {
  mainScene(kShapes, body("Floor", "StaticBody3D", "ground", "collision_layer = 2") +
                         body("Ball", "RigidBody3D", "ball", "position = Vector3(0, 1, 0)"));
  import();
  play(60);
  EXPECT_LT(positionOf("Ball").y, -3);
}

TEST_F(GodotBehavior, ACharacterWhoseShapeIsCentredStandsOnTheGround) {
  mainScene(kShapes, body("Floor", "StaticBody3D", "ground") +
                         body("Hero", "CharacterBody3D", "capsule", "position = Vector3(0, 3, 0)"));
  import();
  EXPECT_TRUE(near(positionOf("HeroShape"), {0, 3, 0}));
  play(90);
  EXPECT_NEAR(positionOf("HeroShape").y, 1, 0.03);
  EXPECT_EQ(get("Hero", "components.Character.height"), 2);
}

TEST_F(GodotBehavior, ADisabledShapeWaitsToBeSwitchedOn) {
  mainScene(kShapes, body("Floor", "StaticBody3D", "ball") + "disabled = true\n");
  import();
  EXPECT_FALSE(world().active(at("FloorShape")));
  EXPECT_EQ(get("FloorShape", "components.Collider.radius"), 0.5);
}

TEST_F(GodotBehavior, AnInstancesLayersReachItsShapes) {
  scene("zone.tscn", kShapes +
                         "[node name='Zone' type='Area3D']\ncollision_mask = 4\n[node name='Shape' "
                         "type='CollisionShape3D' parent='.']\nshape = SubResource('faces')\n");
  mainScene(link("zone.tscn"),
            "[node name='Z' parent='.' instance=ExtResource('zone.tscn')]\ncollision_mask = 6\n");
  import();
  EXPECT_EQ(document()["nodes"]["Z"]["overrides"],
            jsonOf("{'Shape': {'components': {'Collider': {'mask': 6}}}}"));
  EXPECT_EQ(get("Z/Shape", "components.Collider.trigger"), true);
}

TEST_F(GodotBehavior, ExportedValuesAreAComponentWithTheScriptsDefaults) {
  write("actor.gd", "class_name Actor extends Node3D\n@export_range(0, 9) var lives: int = 3 # Three.\n");
  write("turret.gd", R"(extends Actor
@export_group('Aim')
var private = 1
@export var speed := 2.5
@export var sum := 1 + 2
@export
var target: Node3D
@export var shot: PackedScene
)");
  scene("turret.tscn", link("turret.gd", "Script") + link("main.tscn") +
                           R"([node name='Turret' type='Node3D' node_paths=PackedStringArray('target')]
script = ExtResource('turret.gd')
target = NodePath('Barrel')
shot = ExtResource('main.tscn')
[node name='Barrel' type='Node3D' parent='.']
)");
  mainScene(link("turret.tscn"), R"([node name='A' parent='.' instance=ExtResource('turret.tscn')]
process_mode = 1
speed = 7.0
[node name='B' parent='.' node_paths=PackedStringArray('target') instance=ExtResource('turret.tscn')]
target = NodePath('../A/Barrel')
)");
  import();
  EXPECT_EQ(document()["nodes"]["A"]["components"], jsonOf("{'turret': {'speed': 7}}"));
  EXPECT_EQ(document("turret")["root"]["components"]["turret"]["shot"],
            jsonOf("{'$asset': 'main.scene.json'}"));
  EXPECT_EQ(get("A", "components.turret.target").asNode(), at("A/Barrel"));
  EXPECT_EQ(get("B", "components.turret.target").asNode(), at("A/Barrel"));
  EXPECT_EQ(get("B", "components.turret.speed"), 2.5);
  EXPECT_EQ(get("B", "components.turret.lives"), 3);
  EXPECT_TRUE(get("B", "components.turret.sum").isNull());
  EXPECT_THAT(output.read("turret.lua"), Not(HasSubstr("private")));
}

TEST_F(GodotBehavior, AScriptsTextStaysText) {
  source.write("main.gd", "class_name Body\n@export var end := \"\\\"} error('ran') --\"\n");
  mainScene(link("main.gd", "Script"),
            "script = ExtResource('main.gd')\ntable = {'$expr': 'error()'}\nnode = 1\n");
  import();
  EXPECT_EQ(get("__root", "components.BodyScript.end"), "\"} error('ran') --");
  EXPECT_EQ(get("__root", "components.BodyScript.table"), jsonOf("{'_$expr': 'error()'}"));
  EXPECT_EQ(get("__root", "components.BodyScript.node_"), 1);
}

}  // namespace
}  // namespace diorama::test
