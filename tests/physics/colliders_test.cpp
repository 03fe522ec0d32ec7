/// Where shapes come from, how they follow the world, and what queries find.
#include <fmt/core.h>

#include <diorama/script.hpp>
#include <limits>
#include <random>

#include "physics/physics_test.hpp"

namespace diorama::test {
namespace {

using Colliders = PhysicsTest;

/// One triangle at Y = 1, around the origin, below a node that lifts it by 2.
constexpr const char* kRoofModel = R"({'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'scene': 0,
  'nodes': [{'name': 'roof', 'mesh': 0, 'translation': [0, 2, 0]}], 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],
  'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3', 'min': [-1, 1, -1], 'max': [1, 1, 1]}],
  'bufferViews': [{'buffer': 0, 'byteLength': 36}],
  'buffers': [{'byteLength': 36, 'uri': 'data:application/octet-stream;base64,AACAvwAAgD8AAIC/AAAAAAAAgD8AAIA/AACAPwAAgD8AAIC/'}]})";

TEST_F(Colliders, TakeTheShapeThatTheirNodeDrawsAtItsScale) {
  for (const char* kind : {"box", "sphere", "cylinder", "capsule", "cone", "ramp", "plane"}) {
    for (const char* scale : {"1", "[3, 2, 1.5]", "[-2, 2, 2]"}) {
      game.workspace().close(scene);
      play(
          fmt::format("'p': {{'position': [0, 1, 0], 'eulerAngles': [0, 25, 0], 'scale': 2, 'children': "
                      "{{'a': {{'mesh': {{'kind': '{}'}}, "
                      "'scale': {}, 'components': {{'Collider': {{}}}}}}}}}}",
                      kind, scale));
      for (const Vec2 place : {Vec2(0.1F, 0.1F), Vec2(0.5F, -0.4F), Vec2(9, 0)}) {
        const std::optional<Hit> drawn = world.pick({{place.x, 50, place.y}, {0, -1, 0}});
        EXPECT_NEAR(heightAt(place.x, place.y), drawn ? drawn->point.y : -100, 0.04) << kind << " " << scale;
      }
    }
  }
}

TEST_F(Colliders, SizesThatAreLeftOutFitTheMesh) {
  play(R"('a': {'position': [0, 0, 0], 'components': {'Collider': {'shape': 'box'}}, 'children': {
      'cap': {'mesh': {'kind': 'sphere'}, 'position': [0, 3, 0], 'visible': false}}},
    'b': {'mesh': {'kind': 'box', 'size': [1, 4, 1]}, 'position': [10, 0, 0], 'components': {'Collider': {'shape': 'cylinder', 'radius': 2}}},
    'c': {'position': [20, 0, 0], 'scale': 2, 'components': {'Collider': {'shape': 'sphere', 'radius': 1, 'offset': [0, 1, 0]}}})");
  EXPECT_NEAR(heightAt(0.45F, 0.45F), 3.5, 2e-3);
  EXPECT_NEAR(heightAt(11.9F, 0), 2, 2e-3);
  EXPECT_NEAR(heightAt(20, 0), 4, 2e-3);
}

TEST_F(Colliders, ComeFromModelsPrefabsVariantsAndGeneratedNodes) {
  enableLua(game);
  write("roof.gltf", kRoofModel);
  write("gate.scene.json", R"({'diorama': 2, 'root': {'components': {'Collider': {}}},
    'variants': {'state': {'shut': {}, 'open': {'bar': {'removed': true}}}},
    'nodes': {'bar': {'mesh': {'kind': 'box'}, 'position': [0, 5, 0]}, 'foot': {'mesh': {'kind': 'box'}}}})");
  write("tower.lua",
        "return function(args) return { { mesh = { kind = 'box' }, position = { 0, args.top, 0 }, components "
        "= { Collider = {} } } } end");
  play(R"('model': {'model': 'roof.gltf', 'components': {'Collider': {}}},
    'borrowed': {'position': [10, 0, 0], 'scale': 2, 'components': {'Collider': {'model': {'$asset': 'roof.gltf'}}}},
    'gate': {'prefab': 'gate.scene.json', 'position': [20, 0, 0]},
    'tower': {'make': {'fn': 'tower.lua', 'args': {'top': 7}}, 'position': [30, 0, 0]})");
  EXPECT_NEAR(heightAt(0, 0), 3, 1e-3);
  EXPECT_EQ(heightAt(0.9F, 0.9F), -100);
  EXPECT_NEAR(heightAt(10, 0), 6, 1e-3);
  EXPECT_NEAR(heightAt(20, 0), 5.5, 2e-3);
  EXPECT_NEAR(heightAt(30, 0), 7.5, 2e-3);

  world.setPosition(at("gate/bar"), {0, 8, 0});
  EXPECT_NEAR(heightAt(20, 0), 8.5, 2e-3);
  must(world.setArguments(at("gate"), Value::Object{{"state", "open"}}));
  EXPECT_NEAR(heightAt(20, 0), 0.5, 2e-3);
  must(world.set(at("tower"), "make.args.top", 2));
  game.step();
  EXPECT_NEAR(heightAt(30, 0), 2.5, 2e-3);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Colliders, CastsAndOverlapsGiveExactAnswers) {
  play(
      R"('wall': {'mesh': {'kind': 'box', 'size': [2, 10, 10]}, 'position': [6, 0, 0], 'components': {'Collider': {}}},
    'mist': {'position': [2, 0, 0], 'components': {'Collider': {'shape': 'sphere', 'trigger': true}}},
    'hero': {'position': [-2, -1, 0], 'components': {'Character': {}}, 'children': {'hand': {}}})",
      "", Mode::Edit);
  const CastShape ball{.kind = CastShape::Kind::Sphere, .radius = 1};
  const std::optional<Hit> hit = game.cast(ball, {0, 0, 0}, {10, 0, 0});
  ASSERT_TRUE(hit);
  EXPECT_EQ(hit->node, at("wall"));
  EXPECT_NEAR(hit->distance, 4, 2e-3);
  EXPECT_TRUE(near(hit->point, {5, 0, 0}, 2e-3F));
  EXPECT_TRUE(near(hit->normal, {-1, 0, 0}));
  const CastShape diamond{.kind = CastShape::Kind::Box, .rotation = fromEuler({0, 45, 0})};
  EXPECT_NEAR(game.cast(diamond, {0, 0, 0}, {10, 0, 0}).value_or(Hit{}).distance, 5 - std::sqrt(0.5), 0.01);
  EXPECT_FALSE(game.cast(ball, {0, 0, 0}, {3.9F, 0, 0}));

  EXPECT_EQ(hitBy({0, 0, 0}, {10, 0, 0}, {.triggers = true}), "mist");
  EXPECT_EQ(hitBy({-9, 0, 0}, {10, 0, 0}), "hero");
  EXPECT_EQ(hitBy({-9, 0, 0}, {10, 0, 0}, {.ignore = at("hand")}), "wall");
  EXPECT_THAT(game.overlap({.kind = CastShape::Kind::Sphere, .radius = 4}, {1.5F, 0, 0}, {.triggers = true}),
              ElementsAre(at("wall"), at("mist"), at("hero")));
  EXPECT_THAT(game.overlap({}, {6, 1, 1}), ElementsAre(at("wall")));
  EXPECT_THAT(game.overlap(ball, {3.9F, 0, 0}), IsEmpty());
  EXPECT_THROW(game.cast({.kind = CastShape::Kind::Sphere, .radius = -1}, {}, {1, 0, 0}),
               std::invalid_argument);
}

TEST_F(Colliders, EditsSpawnsAndRemovalsReachSleepingBodies) {
  play(std::string(kFloor) +
       "'shelf': {'mesh': {'kind': 'box'}, 'position': [0, 4.5, 0], 'components': {'Collider': {}}},"
       "'box': {'mesh': {'kind': 'box'}, 'position': [0, 5.5, 0], 'components': {'Body': {}, 'Collider': "
       "{}}}");
  const auto settledHeight = [&] { return frames(300), placeOf("box").y; };
  EXPECT_NEAR(settledHeight(), 5.5, 0.01);
  edit(Edit::set("shelf", "position", Vec3(0, 3.5, 0)));
  EXPECT_NEAR(settledHeight(), 4.5, 0.01);
  must(
      world.spawn(json(R"({"mesh": {"kind": "box"}, "position": [0, 1, 0], "components": {"Collider": {}}})"),
                  {}, "stool"));
  world.remove(at("shelf"));
  EXPECT_NEAR(settledHeight(), 2, 0.01);
  world.setScale(at("box"), Vec3(0.5F));
  EXPECT_NEAR(settledHeight(), 1.75, 0.01);
  world.erase<Collider>(at("stool"));
  EXPECT_NEAR(settledHeight(), 0.25, 0.01);
  world.modify<Body>(at("box"))->velocity = {0, 6, 0};
  frames(30);
  EXPECT_GT(placeOf("box").y, 1.9);
}

TEST_F(Colliders, JoinAndLeaveTheBodyAboveThem) {
  playWeightless("'cart': {'children': {'load': {'mesh': {'kind': 'box'}, 'components': {'Collider': {}}}}}");
  const auto owner = [&] { return hitBy({0, 5, 0}, {0, -5, 0}); };
  EXPECT_EQ(owner(), "load");
  world.add<Body>(at("cart"));
  EXPECT_EQ(owner(), "cart");
  must(world.reparent(at("load"), {}));
  EXPECT_EQ(owner(), "load");
  must(world.reparent(at("load"), at("cart")));
  EXPECT_EQ(owner(), "cart");
  world.erase<Body>(at("cart"));
  EXPECT_EQ(owner(), "load");
}

class Heap : public PhysicsTest {
 protected:
  static std::string nodes() {
    std::string text = kFloor;
    for (int i = 0; i < 30; ++i) {
      text += fmt::format(
          "'b{}': {{'mesh': {{'kind': '{}'}}, 'position': [{}, {}, {}], 'eulerAngles': [{}, 0, 9], "
          "'components': {{'Body': {{}}, 'Collider': {{}}}}}},\n",
          i, i % 2 == 0 ? "box" : "sphere", i % 3 * 0.4, 1 + i * 1.1, i % 4 * 0.3, i * 7);
    }
    return text;
  }
  std::vector<Affine> places() const {
    std::vector<Affine> all;
    world.forEach([&](NodeId node) { all.push_back(world.worldMatrix(node)); });
    return all;
  }
  void run() {
    frames(100);
    world.remove(at("b3"));
    must(world.spawn(json(
        R"({"mesh": {"kind": "cone"}, "position": [0, 9, 0], "components": {"Collider": {}, "Body": {}}})")));
    frames(100);
  }
};

TEST_F(Heap, StandsStillInEditModeAndPlaysTheSameEachTime) {
  play(nodes(), "", Mode::Edit);
  const std::vector<Affine> before = places();
  const std::string text = scene.text();
  frames(10);
  EXPECT_EQ(places(), before);
  EXPECT_EQ(game.colliderOutlines({}).size(), 16 * 12 + 15 * 72);

  game.setMode(Mode::Play);
  run();
  const std::vector<Affine> first = places();
  game.setMode(Mode::Edit);
  EXPECT_EQ(places(), before);
  EXPECT_EQ(must(scene.collect(scene.path())), text);
  game.setMode(Mode::Play);
  run();
  EXPECT_EQ(places(), first);
}

/// With this many colliders they get their actors only as they are reached. Picks are the plain reference.
TEST_F(Colliders, AgreeWithPicksInALargeWorldThatChangesAtRandom) {
  write("lamp.scene.json", R"({'diorama': 2, 'root': {'components': {'Collider': {}}}, 'nodes': {
    'post': {'mesh': {'kind': 'box', 'size': [1, 4, 1]}}, 'arm': {'mesh': {'kind': 'box'}, 'position': [1, 2, 0]}}})");
  std::string nodes;
  for (int i = 0; i < 900; ++i) {
    nodes += fmt::format(
        "'n{}': {{'position': [{}, 0, {}], {}}},\n", i, i % 30 * 5, i / 30 * 5,
        i % 2 == 0
            ? "'prefab': 'lamp.scene.json'"
            : fmt::format(
                  "'components': {{'Collider': {{}}}}, 'children': {{'c{}': {{'mesh': {{'kind': 'box'}}}}}}",
                  i));
  }
  for (unsigned seed = 0; seed < 3; ++seed) {
    game.workspace().close(scene);
    play(nodes);
    game.step();
    std::mt19937 random(seed);
    const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
    for (int turn = 0; turn < 60; ++turn) {
      const int number = below(900);
      const NodeId node = world.find(fmt::format("n{}", number));
      const NodeId inner =
          world.find(number % 2 == 0 ? fmt::format("n{}/arm", number) : fmt::format("c{}", number));
      Vec3 far(0);
      for (int axis = 0; axis < 3; ++axis) far[axis] = static_cast<float>(below(40));
      const Vec3 was = world.worldMatrix(inner).position();
      switch (below(5)) {
        case 0:
          world.setPosition(node, far);
          break;
        case 1:
          world.setPosition(inner, far);
          break;
        case 2:
          world.remove(node);
          break;
        case 3:
          world.setActive(node, false);
          break;
        default:
          world.setScale(node, Vec3(3));
      }
      if (below(2) == 0) game.step();
      for (const Vec3 place : {world.worldMatrix(inner).position(), was, Vec3(below(30) * 5, 0, 5)}) {
        const std::optional<Hit> drawn = world.pick({{place.x + 0.1F, 50, place.z + 0.1F}, {0, -1, 0}});
        ASSERT_NEAR(heightAt(place.x + 0.1F, place.z + 0.1F), drawn ? drawn->point.y : -100, 0.01)
            << seed << " " << turn;
      }
    }
  }
  const NodeId ball = must(world.spawn(json(
      R"({"mesh": {"kind": "sphere"}, "position": [145, 30, 145], "components": {"Collider": {}, "Body": {}}})")));
  const NodeId hero =
      must(world.spawn(json(R"({"position": [5, 30, 140], "components": {"Character": {}}})")));
  frames(200);
  EXPECT_NEAR(world.worldMatrix(ball).position().y, 1, 0.01);
  EXPECT_NEAR(world.worldMatrix(hero).position().y, 0.5, 0.01);
}

class BadPhysics : public PhysicsTest {
 protected:
  /// The node is on line 3. A good ball falls beside it.
  std::vector<std::string> problemsWith(const std::string& node) {
    game.setMode(Mode::Edit);
    game.workspace().close(scene);
    game.diagnostics();
    play(std::string(kFloor) +
         "'good': {'mesh': {'kind': 'sphere'}, 'position': [9, 2, 0], 'components': {'Body': {}, 'Collider': "
         "{}}},\n" +
         node);
    frames(90);
    EXPECT_NEAR(placeOf("good").y, 0.5, 0.01);
    return problems();
  }
};

TEST_F(BadPhysics, IsReportedAtItsPlaceAndTheRestRunsOn) {
  const auto boxWith = [](const std::string& components, const std::string& more = "") {
    return fmt::format("'bad': {{'mesh': {{'kind': 'box'}}, 'position': [0, 2, 0], {} 'components': {{{}}}}}",
                       more, components);
  };
  for (const auto& [node, words] : std::vector<std::pair<std::string, std::string>>{
           {boxWith("'Body': {'mass': 0}, 'Collider': {}"), "its mass is 0"},
           {boxWith("'Body': {'mass': -2}, 'Collider': {}"), "its mass is -2"},
           {boxWith("'Collider': {}", "'scale': [1, 0, 1],"), "a zero scale"},
           {"'p': {'scale': [1, 3, 1], 'children': {" +
                boxWith("'Collider': {}, 'Body': {'kinematic': true}", "'eulerAngles': [0, 0, 30],") + "}}",
            "a sheared scale"},
           {"'p': {'scale': [1, 3, 1], 'children': {" + boxWith("'Collider': {}, 'Body': {}") + "}}",
            "scaled unevenly"},
           {boxWith("'Body': {}, 'Collider': {'shape': 'mesh'}"), "its hull stands in"},
           {boxWith("'Body': {}"), "no Collider"},
           {boxWith("'Collider': {'size': [1, -1, 1]}"), "its size is out of range"},
           {boxWith("'Character': {'radius': 0}"), "its radius"},
           {boxWith("'Joint': {}"), "no Body"},
           {boxWith("'Body': {}, 'Collider': {}, 'Joint': {'axis': [0, 0, 0]}"), "its axis"},
           {boxWith("'Body': {}, 'Collider': {}, 'Joint': {'limits': [5, 1]}"), "its limits"},
           {"'bad': {'components': {'Collider': {}}}", "no mesh"}}) {
    EXPECT_THAT(problemsWith(node), isOneProblemWith("main.scene.json:3:", R"(on "bad")", words)) << node;
  }
}

TEST_F(BadPhysics, AVelocityThatIsNoNumberStartsFromRest) {
  problemsWith(
      "'bad': {'mesh': {'kind': 'box'}, 'position': [0, 2, 0], 'components': {'Body': {}, 'Collider': {}}}");
  world.modify<Body>(at("bad"))->velocity.x = std::numeric_limits<float>::quiet_NaN();
  frames(5);
  EXPECT_THAT(problems(), isOneProblemWith("main.scene.json:3:", "not a number"));
  EXPECT_TRUE(near(placeOf("bad"), {0, 0.5F, 0}, 0.01F));
}

TEST_F(BadPhysics, ShowsInEditModeUntilItIsMended) {
  play("'bad': {'mesh': {'kind': 'box'}, 'components': {'Body': {'mass': 0}, 'Collider': {}}}", "",
       Mode::Edit);
  EXPECT_THAT(problems(), isOneProblemWith("its mass is 0"));
  edit(Edit::set("bad", "components.Body.mass", 2));
  EXPECT_THAT(problems(), IsEmpty());
  undo();
  EXPECT_THAT(problems(), isOneProblemWith("its mass is 0"));
  edit(Edit::remove("bad"));
  EXPECT_THAT(problems(), IsEmpty());
}

using Versions = PhysicsTest;

TEST_F(Versions, InAnOlderFileTheNamesArePlainData) {
  write("new.scene.json", "{'nodes': {'ball': {'components': {'Body': {}}}}, 'diorama': 2}");
  open(withDoubleQuotes(
      "'old': {'components': {'Body': {'limbs': 4}}}, 'new': {'prefab': 'new.scene.json'}, 'bare': {}"));
  must(world.set(at("old"), "components.Body.limbs", 3));
  frames(60);
  EXPECT_EQ(placeOf("old"), Vec3(0));
  EXPECT_EQ(world.get(at("old"), "components.Body").text(), R"({"limbs": 3})");
  EXPECT_LT(placeOf("new/ball").y, -4);
  EXPECT_THAT(problems(), isOneProblemWith("unknown-component", "upgrade"));
  EXPECT_EQ(codeOf(scene.edit(Edit::set("old", "components.Body.limbs", 2))), "ok");
  EXPECT_EQ(codeOf(scene.edit(Edit::set("bare", "components.Collider", Value::Object{}))), "needs-upgrade");
}

TEST_F(Versions, AScriptsOrAProgramsOwnTypeWins) {
  struct OwnJoint {
    int bones = 0;
  };
  game.components().add<OwnJoint>("Joint").field("bones", &OwnJoint::bones);
  enableLua(game);
  write("body.lua",
        "return { fields = { limbs = 0 }, update = function(self) self.limbs = self.limbs + 1 end }");
  for (const char* version : {"1", "2"}) {
    game.workspace().close(scene);
    open(withDoubleQuotes("'a': {'components': {'Body': {'limbs': 4}, 'Joint': {'bones': 2}}}, 'b': {}"),
         Mode::Play,
         withDoubleQuotes(fmt::format("'diorama': {}, 'scripts': {{'Body': 'body.lua'}}, ", version)));
    frames(2);
    EXPECT_EQ(placeOf("a"), Vec3(0));
    EXPECT_EQ(world.get(at("a"), "components.Body.limbs"), Value(6));
    EXPECT_EQ(world.get<OwnJoint>(at("a"))->bones, 2);
    EXPECT_EQ(codeOf(scene.edit(Edit::set("b", "components.Joint.bones", 1))), "ok");
    EXPECT_THAT(problems(), IsEmpty());
  }
}

}  // namespace
}  // namespace diorama::test
