/// The typed calls of World: world space, many nodes at once, materials, lights and walks over components.
#include <fmt/core.h>

#include <diorama/mesh.hpp>
#include <glm/geometric.hpp>
#include <random>

#include "document/format/field_path.hpp"
#include "world/fixture.hpp"

namespace diorama::test {
namespace {

class TypedCalls : public WorldTest {
 protected:
  /// A `turntable` at x = 10, a quarter turn about Y and twice the size, which carries a `cup`.
  void openTurntable(const std::string& scale = "2") {
    open(R"("turntable": {"position": [10, 0, 0], "eulerAngles": [0, 90, 0], "scale": )" + scale +
         R"(, "children": {"cup": {}}})");
  }
};

TEST_F(TypedCalls, AWorldPositionBecomesALocalOne) {
  openTurntable();
  EXPECT_TRUE(world.setWorldPosition(at("cup"), {10, 4, -6}));
  EXPECT_TRUE(near(world.transform(at("cup")).position, {3, 2, 0}));
  EXPECT_TRUE(near(positionOf("cup"), {10, 4, -6}));
}

TEST_F(TypedCalls, AWorldTransformReadsBack) {
  openTurntable();
  EXPECT_TRUE(world.setWorldTransform(at("cup"), {{1, 2, 3}, fromEuler({0, 0, 90}), {4, 6, 8}}));
  EXPECT_TRUE(near(world.transform(at("cup")).scale, {2, 3, 4}));
  const Affine matrix = world.worldMatrix(at("cup"));
  EXPECT_TRUE(near(matrix.position(), {1, 2, 3}));
  EXPECT_TRUE(near(matrix.axis(0), {0, 4, 0}));
  EXPECT_TRUE(near(matrix.axis(1), {-6, 0, 0}));
  EXPECT_TRUE(near(world.worldTransform(at("cup")).scale, {4, 6, 8}));

  EXPECT_TRUE(world.setWorldRotation(at("cup"), {1, 0, 0, 0}));
  EXPECT_TRUE(near(world.worldMatrix(at("cup")).axis(0), {4, 0, 0}));
}

TEST_F(TypedCalls, LookAtPointsMinusZAtTheTargetUnderAnUnevenScale) {
  openTurntable("[1, 3, -2]");
  EXPECT_TRUE(world.lookAt(at("cup"), {13, 4, 0}));
  EXPECT_TRUE(near(glm::normalize(-world.worldMatrix(at("cup")).axis(2)), {0.6F, 0.8F, 0}));
  EXPECT_TRUE(world.lookAt(at("turntable"), {10, 7, 0}));
  EXPECT_TRUE(near(glm::normalize(-world.worldMatrix(at("turntable")).axis(2)), {0, 1, 0}));
}

TEST_F(TypedCalls, APlaceThatCannotBeReachedIsRefused) {
  openTurntable("[1, 0, 1]");
  EXPECT_FALSE(world.setWorldPosition(at("cup"), {1, 1, 1}));
  EXPECT_FALSE(world.lookAt(at("turntable"), {10, 0, 0}));
  EXPECT_FALSE(world.setWorldPosition(at("turntable"), {kInfinity, 0, 0}));
  EXPECT_FALSE(world.setWorldTransform(at("turntable"), {.scale = Vec3(kInfinity)}));
  EXPECT_FALSE(world.setWorldRotation(at("turntable"), {0, 0, 0, 0}));
  EXPECT_FALSE(world.setWorldPosition({}, {1, 1, 1}));
  EXPECT_EQ(world.transform(at("cup")), Transform{});
  EXPECT_EQ(world.transform(at("turntable")).scale, Vec3(1, 0, 1));
}

TEST_F(TypedCalls, ManyNodesMoveAndAreReadAtOnce) {
  lampPrefab();
  open(R"("a": {"prefab": "lamp"}, "b": {})");
  const std::vector nodes{at("a"), at("a/arm"), NodeId{}, at("b")};
  must(world.setPositions(nodes, std::vector<Vec3>{{1, 0, 0}, {0, 0, 5}, {9, 9, 9}, {0, 7, 0}}));
  std::vector<Affine> matrices(4);
  must(world.worldMatrices(nodes, matrices));
  EXPECT_EQ(matrices[1].position(), Vec3(1, 2, 5));
  EXPECT_EQ(matrices[2], Affine{});
  std::vector<Transform> locals(4);
  must(world.transforms(nodes, locals));
  locals[3].scale = Vec3(3);
  must(world.setTransforms(nodes, locals));
  EXPECT_EQ(world.transform(at("b")), (Transform{.position = {0, 7, 0}, .scale = Vec3(3)}));

  EXPECT_EQ(world.setPositions(nodes, std::vector<Vec3>(3)).error().first().code, "bad-value");
  EXPECT_EQ(positionOf("a"), Vec3(1, 0, 0));
}

TEST_F(TypedCalls, SetMaterialWritesOnlyWhatDiffers) {
  lampPrefab();
  open(R"("a": {"prefab": "lamp"}, "b": {"prefab": "lamp"}, "group": {})");
  MaterialValues material = world.material(at("a/bulb")).value();
  EXPECT_EQ(material, (MaterialValues{.color = {1, 1, 0}, .roughness = 0.5F}));
  material.opacity = 0.25F;
  must(world.setMaterial(at("a/bulb"), material));
  EXPECT_EQ(field("a/bulb", "material"), R"({"color": "#ff0", "roughness": 0.5, "opacity": 0.25})");
  must(world.setColor(at("a/bulb"), {0.1F, 0.2F, 0.3F}));
  EXPECT_EQ(world.material(at("a/bulb"))->color, Vec3(0.1F, 0.2F, 0.3F));
  EXPECT_EQ(world.get(at("a/bulb"), "material.color").text(), "[0.1, 0.2, 0.3]");
  EXPECT_EQ(world.material(at("b/bulb"))->opacity, 1);

  material.roughness = 2;
  EXPECT_THAT(world.setMaterial(at("b/bulb"), material).error().text(), HasSubstr("from 0 to 1"));
  EXPECT_EQ(world.material(at("b/bulb"))->opacity, 1);
  EXPECT_EQ(world.material(at("group")), std::nullopt);
  EXPECT_EQ(world.setColor(at("group"), Vec3(1)).error().first().code, "bad-value");
}

TEST_F(TypedCalls, ALightReadsBackAsItWasSet) {
  open(
      R"("free": {"light": {"kind": "point"}}, "bound": {"light": {"kind": "point", "range": 5}}, "group": {})");
  for (const Light& light : {Light{.intensity = 3, .range = 8}, Light{.kind = LightKind::Spot, .angle = 20},
                             Light{.kind = LightKind::Sun, .color = {1, 0.5F, 0}, .angle = 20}}) {
    must(world.setLight(at("free"), light));
    EXPECT_EQ(world.light(at("free")), light);
  }
  EXPECT_THAT(world.setLight(at("bound"), {.intensity = 1}).error().text(), HasSubstr("light.range"));
  EXPECT_EQ(world.light(at("bound"))->intensity, 10);
  EXPECT_EQ(world.setLight(at("group"), {}).error().first().code, "bad-value");
}

TEST_F(TypedCalls, ACameraReadsBackAsItWasSet) {
  open(R"("eye": {"camera": {}})");
  for (const Camera& camera :
       {Camera{.fov = 30, .far = 50}, Camera{.near = 60}, Camera{.near = 0, .ortho = 4}, Camera{}}) {
    must(world.setCamera(at("eye"), camera));
    EXPECT_EQ(world.camera(at("eye")), camera);
  }
}

TEST_F(TypedCalls, WritesThatAreValidOnlyApartAreRefusedOrFitted) {
  open(R"("eye": {"camera": {}}, "box": {"mesh": {"kind": "box"}})");
  must(world.set(at("eye"), "camera.near", 5));
  EXPECT_THAT(world.set(at("eye"), "camera.far", 1).error().text(), HasSubstr("beyond"));
  must(world.set(at("box"), "mesh.size", Vec3(1, 2, 3)));
  must(world.set(at("box"), "mesh.kind", "plane"));
  EXPECT_EQ(world.get(at("box"), "mesh.size").text(), "[1, 3]");
}

TEST_F(TypedCalls, ANodeGivesItsMeshAndItsSize) {
  files->write("t.gltf", triangleModel(R"([{"name": "tri", "mesh": 0}])", "[0]"));
  open(R"("box": {"mesh": {"kind": "box", "size": [1, 2, 3]}}, "model": {"model": "t.gltf"})");
  const NodeMesh box = world.mesh(at("box")).value();
  EXPECT_EQ(box.mesh->bounds.size() * box.scale, Vec3(1, 2, 3));
  EXPECT_EQ(world.mesh(at("model/tri"))->mesh->primitives[0].geometry->positions.size(), 3);
  EXPECT_FALSE(world.mesh(at("model")));
}

TEST_F(TypedCalls, FindFromLooksNearANodeFirst) {
  lampPrefab();
  files->write("t.gltf",
               triangleModel(R"([{"name": "body", "children": [1]}, {"name": "hand", "mesh": 0}])", "[0]"));
  prefab("street", R"("left": {"prefab": "lamp"}, "right": {"prefab": "lamp"}, "kerb": {})");
  open(
      R"("s1": {"prefab": "street"}, "s2": {"prefab": "street"}, "bulb": {}, "sky": {}, "m": {"model": "t.gltf"})");
  const auto from = [&](const char* start, const char* address) {
    return world.address(world.findFrom(at(start), address));
  };
  EXPECT_EQ(from("s2", "left/bulb"), "s2/left/bulb");
  EXPECT_EQ(from("s2/right", "bulb"), "s2/right/bulb");
  EXPECT_EQ(from("s2/right/pole", "bulb"), "s2/right/bulb");
  EXPECT_EQ(from("s2/right/pole", "kerb"), "s2/kerb");
  EXPECT_EQ(from("s2/right/pole", "sky"), "sky");
  EXPECT_EQ(from("s2/kerb", "bulb"), "bulb");
  EXPECT_EQ(from("m/body", "hand"), "m/body/hand");
  EXPECT_EQ(from("s2/kerb", "nothing"), "");

  const Value cart = json(R"({"children": {"wheel": {}}})");
  must(world.spawn(cart));
  const NodeId second = must(world.spawn(cart));
  EXPECT_EQ(world.parent(world.findFrom(second, "wheel")), second);
}

struct Mass {
  float kg = 1;
};
struct Speed {
  float mps = 0;
};

TEST_F(TypedCalls, AWalkOverSeveralComponentsVisitsTheNodesThatHaveAll) {
  world.components().add<Mass>("Mass").field("kg", &Mass::kg);
  world.components().add<Speed>("Speed").field("mps", &Speed::mps);
  open(R"("a": {"components": {"Mass": {"kg": 2}, "Speed": {"mps": 3}}}, "b": {"components": {"Mass": {}}},
          "c": {"components": {"Speed": {"mps": 5}, "Mass": {"kg": 7}}})");
  float momentum = 0;
  world.forEach<Mass, Speed>(
      [&](NodeId, const Mass& mass, const Speed& speed) { momentum += mass.kg * speed.mps; });
  EXPECT_EQ(momentum, 41);

  ChangeCursor cursor;
  world.changes(cursor);
  world.modifyEach<const Mass, Speed>([](NodeId, const Mass& mass, Speed& speed) { speed.mps += mass.kg; });
  const Changes changes = world.changes(cursor);
  ASSERT_EQ(changes.list.size(), 1);
  EXPECT_EQ(changes.list[0].component, world.components().find("Speed")->id);
  EXPECT_EQ(field("c", "components"), R"({"Speed": {"mps": 12}, "Mass": {"kg": 7}})");

  int visits = 0;
  world.modifyEach<Speed, Mass>([&](NodeId node, Speed&, Mass&) {
    ++visits;
    world.erase<Mass>(node == at("a") ? at("c") : at("a"));
  });
  EXPECT_EQ(visits, 1);
}

TEST_F(TypedCalls, NodesThatAreSpawnedAlikeStayTheirOwn) {
  world.components().add<Mass>("Mass").field("kg", &Mass::kg);
  open("");
  const Value crate =
      json(R"({"mesh": {"kind": "box"}, "material": {"color": "#f00"}, "position": [1, 2, 3]})");
  const NodeId first = must(world.spawn(crate));
  const NodeId second = must(world.spawn(crate));
  must(world.set(second, "material.color", "#00f"));
  world.add<Mass>(second)->kg = 4;
  world.setPosition(second, {});
  const NodeId third = must(world.spawn(crate));
  world.add<Mass>(first);
  EXPECT_EQ(world.definition(third), crate);
  EXPECT_EQ(world.material(third)->color, Vec3(1, 0, 0));
  EXPECT_EQ(world.get<Mass>(third), nullptr);
  EXPECT_EQ(world.get<Mass>(first)->kg, 1);
  EXPECT_THAT(addresses(world.withComponent("Mass")), ElementsAre("entity-1", "entity-2"));

  Value elsewhere = crate;
  elsewhere.set("position", json("[7, 0.1, 9]"));
  const NodeId fourth = must(world.spawn(elsewhere));
  EXPECT_EQ(world.definition(fourth), elsewhere);
  EXPECT_EQ(world.worldMatrix(fourth).position(), Vec3(7, 0.1F, 9));
  EXPECT_THAT(world.why(fourth, "position"), IsEmpty());
  elsewhere.set("position", "up");
  EXPECT_EQ(world.spawn(elsewhere).error().first().code, "bad-value");
}

/// Writes are laid over a node one at a time. Composing it anew from its file and its writes is the plain
/// way.
TEST_F(TypedCalls, WritesInPlaceGiveWhatComposingAgainGives) {
  world.components().add<Mass>("Mass").field("kg", &Mass::kg);
  lampPrefab();
  const std::string nodes =
      R"("a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box"}}, "lamp": {"prefab": "lamp"},
    "c": {"mesh": {"kind": "sphere"}, "material": {"color": "#123"}, "tags": ["t"]}, "d": {"light": {"kind": "spot"}})";
  open(nodes);
  const std::vector<std::pair<std::string, Value>> writes{
      {"material.color", "#f80"},   {"material.color", Vec3(0.5F)},
      {"material.opacity", 0.5},    {"material", json(R"({"roughness": 0.1, "unlit": true})")},
      {"mesh.kind", "cylinder"},    {"mesh.radius", 2},
      {"light.intensity", 7},       {"light.kind", "sun"},
      {"tags", json(R"(["x"])")},   {"components.Mass.kg", 3},
      {"components.Mass", Value()}, {"components.Other.n", 1}};
  const auto describe = [&] {
    std::string text;
    world.forEach([&](NodeId node) {
      const Value definition = world.definition(node);
      text += fmt::format("{} {} {}\n", definition.text(), Value(world.bounds(node).max).text(),
                          world.get(node, "material").text() + world.get(node, "light").text());
      for (const auto& write : writes) {
        const Value* written = valueAt(definition, splitField(write.first));
        if (written == nullptr || written->isObject()) continue;
        EXPECT_EQ(world.get(node, write.first), *written) << write.first;
      }
      if (const std::optional<MaterialValues> material = world.material(node))
        text += Value(material->color).text() + Value(material->opacity).text();
    });
    return text;
  };
  const std::vector<std::string> names = all();
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp,cert-msc32-c): the test must repeat.
  for (int round = 0; round < 60; ++round) {
    for (int i = 0; i < 3; ++i) {
      const auto& [name, value] = writes[random() % writes.size()];
      (void)world.set(at(names[random() % names.size()]), name, value);
    }
    const std::string inPlace = describe();
    // An image that changes makes every node with writes compose again.
    syncAsset(world.state(), "any.png");
    ASSERT_EQ(describe(), inPlace) << round;
  }
}

}  // namespace
}  // namespace diorama::test
