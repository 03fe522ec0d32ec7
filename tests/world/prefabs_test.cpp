// Roots, variants, parameters, swaps and moves, against values that were worked out by hand.
#include <fmt/core.h>

#include "support/naive_composer.hpp"
#include "world/fixture.hpp"

namespace diorama::test {
namespace {

struct Health {
  int hp = 1;
  NodeId friendOf;
};

class Prefabs : public WorldTest {
 protected:
  Prefabs() {
    world.components().add<Health>("Health").field("hp", &Health::hp).field("friend", &Health::friendOf);
    world.state().library.expressions().setEvaluator(simpleExpression);
    file("goblin", R"("root": {"mesh": {"kind": "box"}, "position": [0, 1, 0], "tags": ["enemy"],
                                "components": {"Health": {"hp": 10, "friend": {"$ref": "torch"}}}},
                       "nodes": {"torch": {"light": {"kind": "point"}, "position": [1, 0, 0]}})");
    file("boss", R"("root": {"prefab": "goblin", "scale": 2, "components": {"Health": {"hp": 200}},
                              "overrides": {"torch": {"light": {"color": "#f30"}}}},
                     "nodes": {"crown": {"mesh": {"kind": "sphere"}}})");
    file(
        "gable",
        R"("params": {"paint": "#fff"}, "nodes": {"tiles": {"mesh": {"kind": "box"}, "material": {"color": {"$param": "paint"}}},
                                                             "ridge": {}})");
    file("flat", R"("nodes": {"tiles": {"mesh": {"kind": "plane"}}, "rail": {}})");
    file(
        "house",
        R"("params": {"paint": "#c33", "floors": {"default": 2, "min": 1, "max": 6, "doc": "Storeys.", "was": ["levels"]}},
      "variants": {"roof": {"gable": {}, "flat": {"__was": ["deck"], "top": {"prefab": "flat"}, "chimney": {"removed": true}}}},
      "nodes": {
        "walls": {"mesh": {"kind": "box", "size": [4, {"$expr": "floors + 1"}, 4]}, "material": {"color": {"$param": "paint"}}},
        "top": {"prefab": "gable", "args": {"paint": {"$param": "paint"}}},
        "chimney": {"mesh": {"kind": "box"}}})");
  }

  /// `members` start on the file's first line.
  void file(const std::string& name, const std::string& members) {
    files->write(name, R"({"diorama": 2, )" + members + "}");
  }
  SceneId scene(const std::string& nodes) {
    file("main", R"("nodes": {)" + nodes + "}");
    return must(world.load("main"));
  }
  void change(const std::string& name, const std::string& members) {
    SourceFile* changed = world.state().library.find(name);
    must(changed->document->assign(R"({"diorama": 2, )" + members + "}"));
    syncFiles(world.state(), {&changed, 1});
  }
  std::string get(std::string_view address, std::string_view name) {
    return world.addressed(world.get(at(address), name)).text();
  }
  const Template* templateAt(std::string_view address) {
    return &world.state().instanceOf(at(address).slot)->source();
  }
};

TEST_F(Prefabs, AnInstanceIsItsPrefabsRoot) {
  scene(
      R"("a": {"prefab": "goblin"}, "b": {"mesh": {"size": 3}, "prefab": "goblin", "position": [5, 0, 0], "components": {"Health": null}})");
  EXPECT_THAT(all(), ElementsAre("a", "a/torch", "b", "b/torch"));
  EXPECT_EQ(world.get<Health>(at("a"))->hp, 10);
  EXPECT_EQ(world.get<Health>(at("a"))->friendOf, at("a/torch"));
  EXPECT_EQ(world.get<Health>(at("b")), nullptr);
  EXPECT_EQ(world.source(at("a")), Source::Prefab);
  EXPECT_EQ(world.rootSource(at("a")), Source::Mesh);
  EXPECT_EQ(world.mesh(at("b"))->scale, Vec3(3));
  EXPECT_EQ(positionOf("a/torch"), Vec3(1, 1, 0));
  EXPECT_EQ(positionOf("b/torch"), Vec3(6, 0, 0));
  EXPECT_THAT(addresses(world.withTag("enemy")), ElementsAre("a", "b"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Prefabs, ASpawnedInstanceHasItsRootsComponentsAndScale) {
  scene("");
  const NodeId boss = must(world.spawnPrefab("boss", {.position = {3, 0, 0}}));
  EXPECT_EQ(world.get<Health>(boss)->hp, 200);
  EXPECT_EQ(world.worldMatrix(world.findFrom(boss, "torch")).position(), Vec3(5, 0, 0));
}

TEST_F(Prefabs, AFileOpenedByItselfHasItsRootOnTop) {
  must(world.load("boss"));
  EXPECT_THAT(all(), ElementsAre("__root", "torch", "crown"));
  EXPECT_THAT(addresses(world.roots()), ElementsAre("__root"));
  EXPECT_EQ(world.get<Health>(at("__root"))->friendOf, at("torch"));
  EXPECT_EQ(positionOf("torch"), Vec3(2, 1, 0));
  EXPECT_EQ(get("torch", "light.color"), R"("#f30")");
  EXPECT_EQ(world.origin(at("torch")), Origin::Part);
  EXPECT_EQ(world.parent(must(world.spawn(json("{}")))), at("__root"));
  EXPECT_EQ(world.location(at("__root")).file, "boss");
}

TEST_F(Prefabs, ARootsModelGivesTheInstanceItsPartsAndTakesItsMaterial) {
  files->write("fox.gltf", triangleModel(R"([{"name": "Body", "mesh": 0}])", "[0]"));
  file("fox", R"("root": {"model": "fox.gltf", "material": {"roughness": 1}}, "nodes": {"collar": {}})");
  scene(R"("a": {"prefab": "fox"}, "b": {"prefab": "fox", "material": {"opacity": 0.5}})");
  EXPECT_THAT(all(), ElementsAre("a", "a/Body", "a/collar", "b", "b/Body", "b/collar"));
  EXPECT_EQ(materialOf("a/Body").color.a, 1);
  EXPECT_EQ(materialOf("b/Body").color.a, 0.5F);
  EXPECT_EQ(materialOf("b/Body").roughness, 1);
  world.unload({});
  file("cub", R"("root": {"prefab": "fox", "overrides": {"Body": {"scale": 3}}})");
  must(world.load("cub"));
  EXPECT_THAT(all(), ElementsAre("__root", "Body", "collar"));
  EXPECT_EQ(world.transform(at("Body")).scale, Vec3(3));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Prefabs, ABasesPartsKeepTheirAddressesThroughManyVariants) {
  file("king", R"("root": {"prefab": "boss", "overrides": {"torch": {"scale": 5}}}, "nodes": {"robe": {}})");
  scene(R"("k": {"prefab": "king", "overrides": {"torch": {"light": {"intensity": 7}}}})");
  EXPECT_THAT(all(), ElementsAre("k", "k/torch", "k/crown", "k/robe"));
  EXPECT_EQ(field("k/torch", "light"), R"({"kind": "point", "color": "#f30", "intensity": 7})");
  const NodeId torch = at("k/torch");
  change("goblin", R"("nodes": {"torch": {"light": {"kind": "spot"}}, "club": {}})");
  EXPECT_THAT(all(), ElementsAre("k", "k/torch", "k/club", "k/crown", "k/robe"));
  EXPECT_EQ(world.light(torch)->kind, LightKind::Spot);
}

TEST_F(Prefabs, AKeyThatBothHaveIsTheVariants) {
  file("twin", R"("root": {"prefab": "goblin"}, "nodes": {"torch": {"scale": 9}})");
  scene(R"("t": {"prefab": "twin"})");
  EXPECT_THAT(all(), ElementsAre("t", "t/__root/torch", "t/torch"));
  EXPECT_EQ(get("t/torch", "scale"), "[9, 9, 9]");
  EXPECT_TRUE(world.light(at("t/__root/torch")));
  EXPECT_THAT(problems(), ElementsAre(StartsWith("twin:1:56: warning[shadowed-key]")));
  world.unload({});
  must(world.load("twin"));
  EXPECT_THAT(all(), ElementsAre("__root", "__root/torch", "torch"));
}

TEST_F(Prefabs, ALayerInheritsSettingsKeyByKey) {
  file(
      "day",
      R"("env": {"exposure": 2, "fog": {"near": 5, "far": 50}}, "camera": {"position": [1, 2, 3], "target": [1, 2, 0]})");
  file(
      "night",
      R"("root": {"prefab": "day"}, "env": {"fog": {"far": 20}, "ambient": "#000"}, "camera": {"position": [1, 2, 9]})");
  must(world.load("night"));
  EXPECT_EQ(world.environment().exposure, 2);
  EXPECT_EQ(world.environment().ambient, Vec3(0));
  EXPECT_EQ(*world.environment().fog, (Fog{.near = 5, .far = 20}));
  EXPECT_EQ(world.view(1).position, Vec3(1, 2, 9));
  EXPECT_EQ(world.why("env.fog.far").size(), 2);
}

TEST_F(Prefabs, ALayerKeepsAndReportsAnOverrideWhoseNodeIsGone) {
  must(world.load("boss"));
  change("goblin", R"("nodes": {"torches": {}})");
  EXPECT_THAT(problems(), ElementsAre(AllOf(StartsWith("boss:2:"), HasSubstr("unresolved-override"),
                                            HasSubstr(R"(did you mean "torches"?)"))));
}

TEST_F(Prefabs, ArgumentsReachValuesAndNestedInstances) {
  scene(R"("a": {"prefab": "house"}, "b": {"prefab": "house", "args": {"paint": "#36c", "levels": 5}},
           "c": {"prefab": "house", "args": {"paint": "#0f0"}, "overrides": {"top": {"args": {"paint": "#00f"}}, "walls": {"material": {"color": "#111"}}}})");
  EXPECT_EQ(get("a/top/tiles", "material.color"), R"("#c33")");
  EXPECT_EQ(get("b/top/tiles", "material.color"), R"("#36c")");
  EXPECT_EQ(world.mesh(at("a/walls"))->scale, Vec3(4, 3, 4));
  EXPECT_EQ(world.mesh(at("b/walls"))->scale, Vec3(4, 6, 4));
  EXPECT_EQ(world.material(at("c/top/tiles"))->color, Vec3(0, 0, 1));
  EXPECT_EQ(get("c/walls", "material.color"), R"("#111")");
  EXPECT_EQ(get("b", "args"), R"({"paint": "#36c", "floors": 5, "roof": "gable"})");
  EXPECT_EQ(templateAt("a"), templateAt("b")) << "values need no template of their own";
  EXPECT_EQ(templateAt("a"), templateAt("c"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Prefabs, AReferenceAndAnAssetStartFromTheFileThatGivesThem) {
  files->write("art/a.gltf", triangleModel(R"([{"name": "A"}])", "[0]"));
  files->write("art/b.gltf", triangleModel(R"([{"name": "B"}])", "[0]"));
  file("art/stand",
       R"("params": {"pal": {"type": "ref", "default": {"$ref": "plinth"}}, "piece": {"$asset": "a.gltf"}},
    "nodes": {"plinth": {"components": {"Health": {"friend": {"$param": "pal"}}}}, "show": {"model": {"$param": "piece"}}})");
  scene(R"("plinth": {}, "x": {"prefab": "art/stand"},
           "y": {"prefab": "art/stand", "args": {"pal": {"$ref": "plinth"}, "piece": {"$asset": "art/b.gltf"}}})");
  EXPECT_EQ(world.get<Health>(at("x/plinth"))->friendOf, at("x/plinth"));
  EXPECT_EQ(world.get<Health>(at("y/plinth"))->friendOf, at("plinth"));
  EXPECT_TRUE(world.find("x/show/A"));
  EXPECT_TRUE(world.find("y/show/B"));
  EXPECT_THAT(world.files(), testing::IsSupersetOf({"art/a.gltf", "art/b.gltf"}));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Prefabs, AVariantGivesNewDefaultsAndAddsChoices) {
  file(
      "villa",
      R"("params": {"floors": 4, "wings": 1, "height": {"type": "number", "default": {"$expr": "floors + 1"}}},
    "variants": {"roof": {"none": {"top": {"removed": true}}}},
    "root": {"prefab": "house", "args": {"paint": "#fff"}}, "nodes": {"flag": {"position": [0, {"$param": "height"}, 0]}})");
  scene(
      R"("a": {"prefab": "villa"}, "b": {"prefab": "villa", "args": {"roof": "none", "floors": 6, "paint": "#000"}})");
  EXPECT_EQ(get("a", "args"), R"({"paint": "#fff", "floors": 4, "roof": "gable", "wings": 1, "height": 5})");
  EXPECT_EQ(positionOf("b/flag"), Vec3(0, 7, 0));
  EXPECT_THAT(addresses(world.children(at("b"))), ElementsAre("b/walls", "b/chimney", "b/flag"));
  const std::vector<PrefabParameter> parameters = must(world.prefabParameters("villa"));
  EXPECT_EQ(parameters[1].field.options.max, 6);
  EXPECT_EQ(parameters[1].doc, "Storeys.");
  EXPECT_THAT(parameters[2].field.options.choices, ElementsAre("gable", "flat", "none"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Prefabs, ChangingAChoiceKeepsTheIdsAndStateOfThePartsThatStay) {
  scene(
      R"("a": {"prefab": "house", "overrides": {"top/tiles": {"scale": 2}}}, "pal": {"components": {"Health": {"friend": {"$ref": "a/chimney"}}}})");
  const NodeId walls = at("a/walls");
  const NodeId tiles = at("a/top/tiles");
  const NodeId ridge = at("a/top/ridge");
  world.add<Health>(tiles)->hp = 7;
  const Health* const health = world.get<Health>(tiles);
  world.setPosition(tiles, {0, 9, 0});
  must(world.set(at("a"), "args.roof", "deck"));
  EXPECT_THAT(all(), ElementsAre("a", "a/walls", "a/top", "a/top/tiles", "a/top/rail", "pal"));
  EXPECT_EQ(at("a/walls"), walls);
  EXPECT_EQ(at("a/top/tiles"), tiles);
  EXPECT_FALSE(world.alive(ridge));
  EXPECT_EQ(world.get<Health>(tiles), health);
  EXPECT_EQ(health->hp, 7);
  EXPECT_EQ(world.transform(tiles), (Transform{.position = {0, 9, 0}, .scale = Vec3(2)}));
  EXPECT_FALSE(world.get<Health>(at("pal"))->friendOf);
  must(world.set(at("a"), "args.roof", "gable"));
  EXPECT_EQ(at("a/top/tiles"), tiles);
  EXPECT_EQ(at("a/top/ridge"), ridge);
  EXPECT_EQ(world.get<Health>(at("pal"))->friendOf, at("a/chimney"));
}

TEST_F(Prefabs, SwappingAnInstanceToAVariantKeepsItsParts) {
  scene(R"("a": {"prefab": "goblin"})");
  const NodeId torch = at("a/torch");
  world.setScale(torch, Vec3(4));
  change("main", R"("nodes": {"a": {"prefab": "boss"}})");
  EXPECT_EQ(at("a/torch"), torch);
  EXPECT_EQ(world.transform(torch).scale, Vec3(4));
}

TEST_F(Prefabs, WhyListsEachLayerAndTheArgumentsThatAValueTakes) {
  scene(R"("a": {"prefab": "house", "args": {"roof": "flat", "paint": "#000"}})");
  const std::vector<Assignment> file = world.why(at("a/top"), "prefab");
  ASSERT_EQ(file.size(), 2);
  EXPECT_EQ(file[0].choice, "roof=flat");
  EXPECT_EQ(file[0].where.line, 2);
  EXPECT_EQ(file[1].value, Value("gable"));
  const std::vector<Assignment> colour = world.why(at("a/walls"), "material.color");
  EXPECT_THAT(colour.at(0).parameters, ElementsAre("paint"));
  EXPECT_EQ(colour[0].instance, at("a"));
  const std::vector<Assignment> paint = world.why(at("a"), "args.paint");
  ASSERT_EQ(paint.size(), 2);
  EXPECT_EQ(paint[0].where.file, "main");
  EXPECT_EQ(paint[1].value, Value("#c33"));
}

TEST_F(Prefabs, TheOpenedSceneTakesArguments) {
  EXPECT_EQ(codeOf(world.loadWith("house", json(R"({"floors": 7})"))), "bad-value");
  EXPECT_EQ(codeOf(world.loadWith("house", json(R"({"flors": 3})"))), "unknown-field");
  must(world.loadWith("house", json(R"({"roof": "flat", "floors": 3})")));
  EXPECT_THAT(all(), ElementsAre("walls", "top", "top/tiles", "top/rail"));
  const NodeId walls = at("walls");
  must(world.setSceneArguments(json(R"({"roof": "gable", "paint": "#00f"})")));
  EXPECT_EQ(world.mesh(walls)->scale, Vec3(4));
  EXPECT_EQ(world.material(at("top/tiles"))->color, Vec3(0, 0, 1));
  EXPECT_TRUE(world.find("chimney"));
}

TEST_F(Prefabs, SpawningChecksArgumentsBeforeItMakesAnything) {
  scene("");
  EXPECT_EQ(codeOf(world.spawnPrefabWith("house", json(R"({"roof": "dome"})"))), "bad-value");
  EXPECT_EQ(world.stats().nodes, 0);
  const NodeId house = must(world.spawnPrefabWith("house", json(R"({"roof": "flat"})")));
  EXPECT_TRUE(world.findFrom(house, "top/rail"));
  EXPECT_FALSE(world.findFrom(must(world.spawnPrefab("house")), "top/rail"));
}

TEST_F(Prefabs, ARunTimeWriteTakesNoFormula) {
  scene(R"("h": {"prefab": "house", "position": [1, 2, 3]})");
  EXPECT_EQ(codeOf(world.set(at("h"), "position", Value::Object{{"$param", "floors"}})), "bad-value");
  EXPECT_EQ(codeOf(world.set(at("h/walls"), "mesh.size.1", Value::Object{{"$expr", "floors"}})), "bad-value");
  EXPECT_EQ(get("h", "position") + get("h/walls", "mesh.size"), "[1, 2, 3][4, 3, 4]");
}

TEST_F(Prefabs, APartThatLeavesARemovedParentKeepsTheNodesAddedUnderIt) {
  file("shelf", R"("nodes": {"board": {"children": {"jar": {"mesh": {"kind": "box"}}}}})");
  scene(R"("table": {"position": [10, 0, 0]}, "s": {"prefab": "shelf", "visible": false, "overrides": {
    "board": {"removed": true}, "jar": {"parent": "table", "children": {"lid": {"position": [0, 1, 0]}}}}})");
  EXPECT_EQ(world.worldMatrix(at("lid")).position(), Vec3(10, 1, 0));
  EXPECT_EQ(world.bounds().max, Vec3(10.5F, 0.5F, 0.5F));
  EXPECT_EQ(world.bounds(at("table")).min, Vec3(9.5F, -0.5F, -0.5F));
}

TEST_F(Prefabs, APlayerCarriesACoinThatBelongsToAnIsland) {
  file(
      "island",
      R"("nodes": {"hill": {"position": [0, 2, 0], "children": {"coin": {"mesh": {"kind": "box"}, "position": [1, 0, 0]}}}})");
  scene(R"("island": {"prefab": "island", "position": [10, 0, 0], "scale": 2}, "player": {})");
  const NodeId coin = at("island/coin");
  must(world.reparent(coin, at("player")));
  world.setPosition(at("player"), {0, 0, 50});
  world.setVisible(at("island"), false);
  EXPECT_THAT(all(), ElementsAre("island", "island/hill", "player", "island/coin"));
  EXPECT_EQ(positionOf("island/coin"), Vec3(1, 0, 50));
  EXPECT_TRUE(world.visible(coin));
  world.update();
  EXPECT_EQ(world.pick({{1, 9, 50}, {0, -1, 0}})->node, coin);
  EXPECT_EQ(world.bounds(at("player")).max, Vec3(1.5F, 0.5F, 50.5F));
  EXPECT_EQ(codeOf(world.reparent(at("island"), coin)), "bad-value");
  world.remove(at("island/hill"));
  EXPECT_TRUE(world.alive(coin));
  world.remove(at("player"));
  EXPECT_FALSE(world.alive(coin));
  revertScene(world.state(), {});
  EXPECT_EQ(positionOf("island/coin"), Vec3(12, 4, 0));
}

TEST_F(Prefabs, AnOverrideMovesAPartInAPrefabAndInAScene) {
  const std::string nodes =
      R"("g": {"prefab": "goblin", "overrides": {"torch": {"parent": "wall"}}}, "wall": {"position": [0, 0, 7]})";
  file("room", R"("nodes": {)" + nodes + "}");
  scene(nodes + R"(, "r": {"prefab": "room"})");
  EXPECT_THAT(all(), ElementsAre("g", "wall", "g/torch", "r", "r/g", "r/wall", "r/g/torch"));
  EXPECT_EQ(positionOf("g/torch"), Vec3(1, 0, 7));
  EXPECT_EQ(positionOf("r/g/torch"), Vec3(1, 0, 7));
  EXPECT_EQ(world.get<Health>(at("r/g"))->friendOf, at("r/g/torch"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Prefabs, APrefabMayUseItselfUntilItsArgumentsEndThat) {
  file("none", R"("nodes": {})");
  file(
      "tree",
      R"("params": {"next": "none", "last": "none"}, "nodes": {"twig": {"prefab": {"$param": "next"}, "args": {"next": {"$param": "last"}}}})");
  scene(R"("t": {"prefab": "tree", "args": {"next": "tree", "last": "tree"}})");
  EXPECT_THAT(all(), ElementsAre("t", "t/twig", "t/twig/twig", "t/twig/twig/twig"));
}

struct BadInput {
  const char* prefab;
  const char* instance;
  const char* problem;
};

class BadPrefabs : public Prefabs, public testing::WithParamInterface<BadInput> {};

TEST_P(BadPrefabs, GetOneLocatedProblemAndTheRestLoads) {
  file("bad", GetParam().prefab);
  file("middle", R"("root": {"prefab": "bad"})");
  scene(fmt::format(R"("a": {{"prefab": "bad"{}}}, "b": {{"prefab": "goblin"}})", GetParam().instance));
  EXPECT_THAT(problems(), testing::Contains(testing::ContainsRegex(GetParam().problem)));
  EXPECT_LE(problems().size(), 2);
  EXPECT_TRUE(world.find("b/torch"));
}

constexpr auto kBadInputs = std::to_array<BadInput>({
    {R"("root": {"prefab": "bad"})", "",
     "bad:1:25: error.prefab-cycle.: a variant cannot be its own base: bad -> bad"},
    {R"("root": {"prefab": "middle"})", "", "bad:1:25: error.prefab-cycle.*bad -> middle -> bad"},
    {R"("params": {"base": "goblin"}, "root": {"prefab": {"$param": "base"}})",
     R"(, "args": {"base": "bad"})", "main:1:49: error.prefab-cycle.*its own base: bad -> bad"},
    {R"("root": {"prefab": "goblin"}, "variants": {"v": {"ok": {}, "loop": {"__root": {"prefab": "middle"}}}})",
     "", "bad:1:.*prefab-cycle.*bad -> middle -> bad"},
    {R"("nodes": {"x": {"children": {"y": {}}}})", R"(, "overrides": {"x": {"parent": "a/y"}})",
     "main:1:69: error.bad-value.*its own ancestor"},
    {R"("nodes": {"x": {}})", R"(, "overrides": {"x": {"parent": "c"}})",
     "main:1:69: warning.unresolved-override.*no node \"c\""},
    {R"("params": {"n": {"default": 1, "max": 3}})", R"(, "args": {"n": 4})",
     "main:1:58: error.bad-value.*at most 3.*default, 1"},
    {R"("params": {"n": 1})", R"(, "args": {"n": "x"})", "main:1:58: error.bad-value.*must be a number"},
    {R"("params": {"size": 1})", R"(, "args": {"sise": 2})",
     "main:1:58: warning.unknown-field.*did you mean \"size\""},
    {R"("params": {"size": 1}, "nodes": {"x": {"scale": {"$param": "sise"}}})", "",
     "bad:1:55: error.unknown-param.*did you mean \"size\""},
    {R"("params": {"n": {"type": "float"}})", "", "bad:1:27: error.bad-value.*is no type"},
    {R"("params": {"n": 0}, "nodes": {"x": {"mesh": {}, "material": {"opacity": {"$expr": "n + 1"}}}})",
     R"(, "args": {"n": 1})",
     "main:1:49: error.bad-value.: with these arguments for bad: \"opacity\" must be a number from 0 to 1, "
     "not 2"},
    {R"("variants": {"v": {"a": {}, "b": {"ghost": {"scale": 2}}}})", "",
     "bad:1:50: warning.unresolved-override"},
    {R"("nodes": {"x": {}})", R"(, "overrides": {"x": {"prefab": "flat"}})", "main:1:69: warning.no-effect"},
    {R"("nodes": {})", R"(, "light": {"intensity": 1})", "main:1:49: warning.no-effect.*root has no `light`"},
});
INSTANTIATE_TEST_SUITE_P(Each, BadPrefabs, testing::ValuesIn(kBadInputs));

TEST_F(Prefabs, ArgumentsThatMultiplyPastTheLimitsAreRefusedBeforeAnythingIsMade) {
  world.state().library.expressions().setEvaluator(
      [](const std::string& source, const Value& names) -> Value {
        const double depth = names["depth"].asNumber();
        if (source == "next(depth)") return depth > 0 ? "tree" : "flat";
        return depth - 1;
      });
  const std::string twig =
      R"x({"prefab": {"$expr": "next(depth)"}, "args": {"depth": {"$expr": "depth - 1"}}})x";
  file("tree", fmt::format(R"("params": {{"depth": 1}}, "nodes": {{"left": {0}, "right": {0}}})", twig));
  file("main", R"("nodes": {"t": {"prefab": "tree", "args": {"depth": 40}}})");
  EXPECT_THAT(world.load("main").error().text(),
              AllOf(StartsWith("main:1:32: error[limit]"), HasSubstr("50 million")));
  file("small", R"("nodes": {"t": {"prefab": "tree", "args": {"depth": 2}}})");
  must(world.load("small"));
  EXPECT_EQ(world.stats().nodes, 1 + 2 + 4 + 8 + 16);
  EXPECT_EQ(codeOf(world.set(at("t"), "args.depth", 40)), "limit");
  EXPECT_EQ(codeOf(world.set(at("t"), "args.depth", 100)), "limit");
}

TEST_F(Prefabs, AParamInAVersion1FileIsPlainData) {
  prefab("old", R"("x": {"components": {"Note": {"text": {"$param": "a"}}}})");
  open(
      R"("a": {"prefab": "old", "overrides": {"x": {"components": {"Note": {"text": {"more": 1}}}}}}, "b": {"prefab": "old"})");
  EXPECT_EQ(get("a/x", "components.Note.text"), R"({"$param": "a", "more": 1})");
  EXPECT_EQ(get("b/x", "components.Note.text"), R"({"$param": "a"})");
}

}  // namespace
}  // namespace diorama::test
