// What refactorings do to aspects, generators and factories, and what they say when they cannot keep it.
#include <diorama/refactor.hpp>

#include "refactor/played_world.hpp"
#include "support/rig.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Blinker {
  void update(const Context& at, double /*dt*/) const { at.world.setVisible(at.node, false); }
};

class RefactoringInPlay : public testing::Test {
 protected:
  RefactoringInPlay() {
    MemoryFiles rig;
    writeRig(rig);
    for (const char* path : {"rig.gltf", "rig.bin"}) folder.write(path, must(rig.read(path)));
    folder.write("diorama.project.json", "{}\n");
  }

  /// Declares a type, in the scenes that are written after this, whose update runs `body`.
  void script(const std::string& type, const std::string& body) {
    folder.write(type + ".lua",
                 "return { fields = { to = { type = 'ref' }, level = 0.25 },\nupdate = function(self)\n" +
                     body + "\nend }\n");
    scripts_.set(type, type + ".lua");
  }
  void write(const std::string& name, const std::string& nodes) const {
    folder.write(name + ".scene.json",
                 R"({"scripts": )" + scripts_.text() + R"(, "nodes": {)" + nodes + "}}\n");
  }
  void open(const std::string& nodes) {
    write("main", nodes);
    editor.emplace(folder.path("main.scene.json"), Mode::Edit);
  }
  Value nodesOf(const std::string& name) const { return json(folder.read(name + ".scene.json"))["nodes"]; }

  /// These return the warnings, with paths from the folder.
  std::vector<std::string> said(const Result<Refactored>& done) const {
    std::vector<std::string> lines;
    for (const Diagnostic& warning : must(done).warnings)
      lines.push_back(warning.text().substr(folder.root().size() + 1));
    return lines;
  }
  std::vector<std::string> extract(const std::string& key) {
    return said(extractPrefab(editor->scene, key, folder.path("made.scene.json")));
  }
  std::vector<std::string> unpack(const std::string& key) { return said(unpackInstance(editor->scene, key)); }

  /// A scene as it is on disk, after half a second.
  World& played(const std::string& name = "main") {
    player_.emplace(folder.path(name + ".scene.json"), Mode::Play).play();
    return player_->world;
  }
  Value playedField(const std::string& address, const std::string& field, const std::string& name = "main") {
    const World& world = played(name);
    return world.get(must(world.require(address)), field);
  }

  TempFolder folder;
  std::optional<LuaGame> editor;

 private:
  Value scripts_ = Value::Object{};
  std::optional<LuaGame> player_;
};

constexpr const char* kRoadAndCar = R"(
  "road": {"mesh": {"kind": "plane"}, "children": {"w1": {"position": [5, 0, 0]}, "w2": {"position": [10, 0, 0]}}},
  "car": {"components": {"FollowPath": {"path": {"$ref": "road"}}}})";

TEST_F(RefactoringInPlay, ARouteWithAMeshKeepsItsWaypointsThroughExtractAndUnpack) {
  open(kRoadAndCar);
  write("outer", R"("m": {"prefab": "main.scene.json", "overrides": {
    "road": {"children": {"w3": {"position": [10, 0, 5]}}},
    "car": {"components": {"FollowPath": {"offset": 6}}}}})");
  const Value before = nodesOf("main");
  const auto expectCarsOnTheirWay = [&] {
    EXPECT_TRUE(near(*playedField("car", "position").asVec3(), {5.5F, 0, 0}));
    EXPECT_TRUE(near(*playedField("m/car", "position", "outer").asVec3(), {10, 0, 1.5F}));
  };
  EXPECT_THAT(extract("road"), IsEmpty());
  expectCarsOnTheirWay();
  EXPECT_THAT(unpack("road"), IsEmpty());
  expectCarsOnTheirWay();
  EXPECT_TRUE(nearlyEqual(nodesOf("main"), before)) << nodesOf("main").text();
}

TEST_F(RefactoringInPlay, UnpackKeepsASourceNodeThatIsAWaypoint) {
  write("road", R"("source": {"mesh": {"kind": "plane"}}, "w1": {"position": [5, 0, 0]})");
  open(
      R"("road": {"prefab": "road.scene.json"}, "car": {"components": {"FollowPath": {"path": {"$ref": "road"}}}})");
  EXPECT_THAT(unpack("road"), IsEmpty());
  EXPECT_TRUE(near(*playedField("car", "position").asVec3(), {0.5F, 0, 0}));
}

TEST_F(RefactoringInPlay, ExtractSaysThatAModelOnAPathWillDriveBackwardsUnlessItDoesNotTurn) {
  open(std::string(kRoadAndCar) + R"(,
    "bus": {"model": "rig.gltf", "components": {"FollowPath": {"path": {"$ref": "road"}}}},
    "crate": {"model": "rig.gltf", "components": {"FollowPath": {"path": {"$ref": "road"}, "face": false}}})");
  EXPECT_THAT(said(extractPrefab(editor->scene, "crate", folder.path("crate.scene.json"))), IsEmpty());
  EXPECT_THAT(extract("bus"), ElementsAre(AllOf(HasSubstr("main.scene.json:4:"), HasSubstr("play-changed"),
                                                HasSubstr(R"(FollowPath on "bus" will drive backwards)"))));
  // The way out that the warning names.
  must(editor->scene.edit(Edit::set("bus/source", "eulerAngles", Vec3(0, 180, 0))));
  must(editor->scene.save());
  const World& world = played();
  EXPECT_TRUE(near(world.worldMatrix(world.find("bus/source")).axis(2), {1, 0, 0}));
}

TEST_F(RefactoringInPlay, AComponentThatOnlyPaintsItsNodeGoesWithTheMesh) {
  script("Glow", R"(self.node:set("material.roughness", self.level))");
  open(R"("sign": {"mesh": {"kind": "box"}, "components": {"Spin": {}, "Glow": {}}})");
  write(
      "outer",
      R"("m": {"prefab": "main.scene.json", "overrides": {"sign": {"components": {"Glow": {"level": 0.5}}}}})");
  const Value before = nodesOf("main");
  EXPECT_THAT(extract("sign"), IsEmpty());
  EXPECT_EQ(nodesOf("main")["sign"]["components"], json(R"({"Spin": {}})"));
  EXPECT_EQ(playedField("source", "material.roughness", "made"), 0.25);
  EXPECT_EQ(playedField("m/sign/source", "material.roughness", "outer"), 0.5);
  EXPECT_THAT(unpack("sign"), IsEmpty());
  EXPECT_TRUE(nearlyEqual(nodesOf("main"), before)) << nodesOf("main").text();
  EXPECT_EQ(playedField("m/sign", "material.roughness", "outer"), 0.5);
}

TEST_F(RefactoringInPlay, ExtractNamesTheLineOfEachScriptThatWillActOtherwise) {
  const std::array<std::pair<const char*, const char*>, 9> cases{{
      {"self.node.scale = 2 self.node.material = { color = '#f00' }", "uses the material of \"sign\""},
      {"local node = self.node node:set('mesh.size', 2)", "uses the mesh of \"sign\""},
      {"self.level = #self.node.children", "goes through the children of \"sign\""},
      {"self.to:set('material.color', '#f00')", "uses the material"},
      {"for _, n in ipairs(game.tagged('lit')) do n.material = {} end", "uses the material"},
      {"game.find('sign'):set(self.field, 1)", "uses the m"},
      {"local hit = game.pick(game.input.ray()) if hit then game.remove(hit.node) end", "calls game.pick"},
      {"game.find('bolt').parent = nil", "sets the parent"},
      {"print(game.find('bolt').address)", "reads the address"},
  }};
  for (const auto& [body, expected] : cases) {
    script("Act", body);
    open(R"("sign": {"mesh": {"kind": "box"}, "tags": ["lit"], "children": {"bolt": {}},
                     "components": {"Act": {"to": {"$ref": "sign"}}}})");
    EXPECT_THAT(said(extractPrefab(editor->scene, "sign", folder.path("made.scene.json"), {.dryRun = true})),
                testing::Contains(AllOf(testing::StartsWith("Act.lua:3:"),
                                        HasSubstr("play-changed]: Act on \"sign\""), HasSubstr(expected))))
        << body;
  }
}

TEST_F(RefactoringInPlay, ExtractSaysNothingOfScriptsThatWillActTheSame) {
  script("Bob", "self.node.position = { 0, game.time, 0 } -- not its material, nor its children");
  script("Cling", "self.level = self.node.parent.position[2]");
  script("Paint", "self.to.material = { color = '#f00' }");
  script("Dice", "math.randomseed(self.level) self.level = math.random()");
  open(
      R"("sign": {"mesh": {"kind": "box"}, "components": {"Bob": {}, "Turret": {}, "Paint": {"to": {"$ref": "bolt"}}},
                   "children": {"bolt": {"mesh": {"kind": "box"}, "components": {"Cling": {}, "Dice": {}}}}})");
  EXPECT_THAT(extract("sign"), IsEmpty());
  EXPECT_NEAR(playedField("sign/bolt", "components.Cling.level").asNumber(), 0.5, 0.02);
}

TEST_F(RefactoringInPlay, ExtractWarnsOfAPartThatAsksForItsParentInAnOuterScene) {
  script("Cling", "self.level = self.node.parent.position[2]");
  write("lamp", R"("bulb": {})");
  open(R"("lamp": {"prefab": "lamp.scene.json"})");
  write("outer",
        R"("m": {"prefab": "main.scene.json", "overrides": {"lamp/bulb": {"components": {"Cling": {}}}}})");
  EXPECT_THAT(extract("lamp"),
              ElementsAre(HasSubstr(R"(Cling on "m/lamp/bulb" in outer.scene.json asks for a parent)")));
}

TEST_F(RefactoringInPlay, ExtractWarnsOfAnAspectInCppOnANodeWithASource) {
  open(R"("sign": {"light": {"kind": "point"}, "components": {"Blinker": {}, "Turret": {}}})");
  editor->game.addAspect<Blinker>("Blinker");
  EXPECT_THAT(extract("sign"), ElementsAre(HasSubstr(R"(Blinker on "sign" is written in C++)")));
}

TEST_F(RefactoringInPlay, ANewAddressBringsOneWarningForEachScriptThatDrawsRandomNumbers) {
  script("Dice", "self.level = math.random()");
  folder.write("scatter.lua", "return function() return { { position = { math.random(), 0, 0 } } } end");
  open(R"("field": {"make": {"fn": "scatter.lua"},
                    "children": {"a": {"components": {"Dice": {}}}, "b": {"components": {"Dice": {}}}}})");
  EXPECT_THAT(said(renameNode(editor->scene, "a", "c")),
              ElementsAre(HasSubstr(R"(Dice on "a" will draw other)")));
  EXPECT_THAT(extract("field"), ElementsAre(HasSubstr(R"(Dice on "c" and 1 more will draw other)"),
                                            HasSubstr(R"(the factory of "field" will draw other)")));
  EXPECT_EQ(unpack("field").size(), 2);
}

TEST_F(RefactoringInPlay, AnAnimatorOnAnInstanceKeepsPlayingAfterUnpack) {
  write("fox", R"("body": {"model": "rig.gltf"})");
  open(R"("fox": {"prefab": "fox.scene.json", "components": {"Animator": {"clip": "Slide"}}})");
  EXPECT_THAT(unpack("fox"), IsEmpty());
  const World& world = played();
  EXPECT_TRUE(near(world.worldMatrix(world.find("body/flag")).position(), {1, 0, -10}));
}

TEST_F(RefactoringInPlay, AModelThatAScriptPaintsIsAnimatedBeforeExtractAsAfterIt) {
  script("Glow", R"(self.node:set("material.roughness", game.time))");
  open(R"("fox": {"model": "rig.gltf", "components": {"Animator": {"clip": "Slide"}, "Glow": {}}})");
  EXPECT_TRUE(near(*playedField("fox/flag", "position").asVec3(), {1, 0, -10}));
  EXPECT_THAT(extract("fox"), IsEmpty());
  EXPECT_TRUE(near(*playedField("fox/source/flag", "position").asVec3(), {1, 0, -10}));
}

TEST_F(RefactoringInPlay, UnpackKeepsTheScriptThatATypeHadInTheScene) {
  folder.write("up.lua", "return { update = function(self) self.node.position = { 0, 1, 0 } end }");
  folder.write("down.lua", "return { update = function(self) self.node.position = { 0, -1, 0 } end }");
  folder.write("up.scene.json", R"({"scripts": {"Go": "up.lua"}})");
  folder.write("parts/down.scene.json", R"({"scripts": {"Go": "../down.lua", "Sink": "../down.lua"},
                                            "nodes": {"stone": {"components": {"Go": {}}}, "lead": {"components": {"Sink": {}}}}})");
  open(R"("a": {"prefab": "up.scene.json"}, "b": {"prefab": "parts/down.scene.json"})");
  write("outer", R"("m": {"prefab": "main.scene.json"}, "d": {"prefab": "parts/down.scene.json"})");
  EXPECT_THAT(unpack("b"),
              ElementsAre(AllOf(testing::StartsWith("outer.scene.json"),
                                HasSubstr("Go will run up.lua in this scene, in place of down.lua"))));
  EXPECT_EQ(playedField("stone", "position"), Value(Vec3(0, 1, 0)));
  EXPECT_EQ(playedField("lead", "position"), Value(Vec3(0, -1, 0)));
}

TEST_F(RefactoringInPlay, ATypeOutlivesTheRemovedInstanceThatBroughtItsScript) {
  folder.write("up.lua", "return { update = function(self) self.node.position = { 0, 1, 0 } end }");
  folder.write("up.scene.json", R"({"scripts": {"Go": "up.lua"}})");
  for (const bool applies : {false, true}) {
    write("room", R"("lift": {"prefab": "up.scene.json"})");
    open(
        R"("r": {"prefab": "room.scene.json", "overrides": {"lift": {"removed": true}}}, "balloon": {"components": {"Go": {}}})");
    EXPECT_THAT(applies ? said(applyOverride(editor->scene, "r")) : unpack("r"), IsEmpty());
    EXPECT_EQ(playedField("balloon", "position"), Value(Vec3(0, 1, 0)));
  }
}

TEST_F(RefactoringInPlay, ApplyBringsAComponentsScriptToThePrefab) {
  write("parts/lamp", R"("bulb": {})");
  script("Rise", "self.node.position = { 0, 1, 0 }");
  open(R"("lamp": {"prefab": "parts/lamp.scene.json", "overrides": {"bulb": {"components": {"Rise": {}}}}})");
  EXPECT_THAT(said(applyOverride(editor->scene, "lamp")), IsEmpty());
  EXPECT_EQ(playedField("bulb", "position", "parts/lamp"), Value(Vec3(0, 1, 0)));
}

TEST_F(RefactoringInPlay, ApplyAndUnpackWarnOfAspectsThatWillRunInTheOtherOrder) {
  script("Level", "self.node.eulerAngles = { 0, 0, 0 }");
  write("fan", R"("blade": {"components": {"Level": {}}})");
  write(
      "room",
      R"("fan": {"prefab": "fan.scene.json", "overrides": {"blade": {"components": {"Level": null, "Spin": {}}}}})");
  open(R"("r": {"prefab": "room.scene.json", "overrides": {"fan/blade": {"components": {"Level": {}}}}})");
  const auto isTheWarning = ElementsAre(HasSubstr(R"(Level on "r/fan/blade" will run before Spin)"));
  EXPECT_THAT(said(applyOverride(editor->scene, "r", "", {.dryRun = true})), isTheWarning);
  EXPECT_THAT(unpack("r"), isTheWarning);
}

TEST_F(RefactoringInPlay, ApplyWarnsOfACameraAndOfWaypointsThatChangeTheirOrder) {
  write("road", R"("route": {})");
  write("street",
        R"("road": {"prefab": "road.scene.json", "overrides": {"route": {"children": {"w1": {}}}}})");
  open(
      R"("s": {"prefab": "street.scene.json", "overrides": {"road/route": {"children": {"eye": {"camera": {}}}}}})");
  EXPECT_THAT(said(applyOverride(editor->scene, "s")),
              ElementsAre(HasSubstr(R"(the camera "eye")"), HasSubstr(R"(will come before "s/w1")")));
}

}  // namespace
}  // namespace diorama::test
