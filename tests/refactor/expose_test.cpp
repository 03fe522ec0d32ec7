// Turning a value into a parameter.
#include "refactor/named_project.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ExposeField : public NamedProject {
 protected:
  ExposeField() {
    write("props/shade", "'nodes': {}");
    write("props/lamp",
          "'params': {'watts': {'type': 'integer', 'default': 40, 'min': 5, 'max': 100}, 'tint': '#fa0'}, "
          "'variants': {'style': {'plain': {}, 'tall': {'pole': {'scale': 3}}}}, 'root': {'tags': ['lit']}, "
          "'nodes': {'pole': {'mesh': {'kind': 'cylinder'}, 'material': {'color': {'$param': 'tint'}}, "
          "'eulerAngles': [0, 100, 0]}, 'top': {'prefab': 'shade.scene.json'}, 'eye': " +
              linkTo("pole") + "}");
  }

  void writeYard(const std::string& members = "") const {
    write("yard",
          members +
              "'nodes': {'wall': {'mesh': {'kind': 'box', 'size': [4, 3, 1]}, 'scale': 2, 'castShadows': "
              "false, "
              "'material': {'color': '#c33'}, 'children': {'sun': {'light': {'kind': 'sun'}}}, "
              "'components': {'Turret': {'allies': [{'$ref': 'sun'}]}, 'Note': {'size': {'w': 1, 'h': 2}}}}, "
              "'l': {'prefab': 'props/lamp.scene.json', 'args': {'watts': 60}}}");
  }
  Refactored expose(const std::string& name, const std::string& address, const std::string& field,
                    const std::string& parameter = "p") const {
    return inScene(name, [&](Scene scene) { return must(exposeField(scene, address, field, parameter)); });
  }
  Diagnostic refused(const std::string& address, const std::string& field,
                     const std::string& parameter = "p") const {
    return refusal("yard", [&](Scene scene) { return exposeField(scene, address, field, parameter); });
  }
};

TEST_F(ExposeField, TheParameterHasTheValueInForceAndTheFieldsTypeAndRange) {
  const std::vector<std::array<std::string, 3>> cases{
      {"wall", "material.color", "'#c33'"},
      {"wall", "material.roughness", "{'default': 0.8, 'min': 0, 'max': 1}"},
      {"wall", "material.map", "{'type': 'asset', 'default': null}"},
      {"wall", "mesh.kind",
       "{'default': 'box', 'choices': ['box', 'sphere', 'cylinder', 'plane', 'capsule', 'cone', 'ramp']}"},
      {"wall", "mesh.size.1", "{'default': 3, 'min': 0}"},
      {"wall", "position", "[0, 0, 0]"},
      {"wall", "scale", "2"},
      {"wall", "scale.1", "2"},
      {"wall", "visible", "true"},
      {"wall", "components.Turret.range", "{'default': 10, 'min': 0}"},
      {"wall", "components.Turret.target", "{'type': 'ref', 'default': null}"},
      {"wall", "components.Turret.allies.0", "{'type': 'ref', 'default': {'$ref': 'sun'}}"},
      {"wall", "components.Note.size.h", "2"},
      {"sun", "light.intensity", "{'default': 3, 'min': 0}"},
      {"sun", "castShadows", "false"},
      {"__root", "scale", "[1, 1, 1]"},
      {"l", "tags", "{'type': 'string', 'array': true, 'default': ['lit']}"},
      {"l", "prefab", "{'type': 'asset', 'default': {'$asset': 'props/lamp.scene.json'}}"},
      {"l", "args.watts", "{'type': 'integer', 'default': 60, 'min': 5, 'max': 100}"},
      {"l", "args.style", "{'default': 'plain', 'choices': ['plain', 'tall']}"},
      {"l/pole", "eulerAngles.1", "100"},
      {"l/pole", "mesh.segments", "{'type': 'integer', 'default': 32, 'min': 3, 'max': 1024}"},
      {"l/top", "prefab", "{'type': 'asset', 'default': {'$asset': 'props/shade.scene.json'}}"},
      {"l/eye", "components.Turret.target", "{'type': 'ref', 'default': {'$ref': 'l/pole'}}"}};
  const auto shown = [](Scene scene) {
    const World& world = scene.world();
    std::string text;
    world.forEach([&](NodeId node) {
      if (world.name(node) == "__root") return;
      text += world.address(node) + world.arguments(node).text();
      for (const char* field :
           {"position", "rotation", "scale", "visible", "tags", "mesh.size", "mesh.kind", "material.color",
            "material.roughness", "light.intensity", "components.Turret.range", "components.Turret.target",
            "components.Turret.allies", "components.Note"})
        text += world.addressed(world.get(node, field)).text();
    });
    return text + testing::PrintToString(codesOf(world.diagnostics()));
  };
  writeYard();
  const std::string before = inScene("yard", shown);
  for (const auto& [address, field, declaration] : cases) {
    SCOPED_TRACE(testing::Message() << address << " " << field);
    writeYard();
    EXPECT_THAT(expose("yard", address, field).warnings, IsEmpty());
    EXPECT_EQ(file("yard")["params"]["p"].text(), parsed(declaration).text());
    EXPECT_THAT(readText(path("yard")), HasSubstr("$param"));
    EXPECT_EQ(inScene("yard", shown), before);
  }
}

TEST_F(ExposeField, AnArgumentThenChangesTheNodeOrThePart) {
  writeYard();
  expose("yard", "wall", "mesh.size.1", "height");
  expose("yard", "l/pole", "position", "foot");
  EXPECT_EQ(file("yard")["nodes"]["wall"]["mesh"]["size"], parsed("[4, {'$param': 'height'}, 1]"));
  EXPECT_EQ(file("yard")["nodes"]["l"]["overrides"], parsed("{'pole': {'position': {'$param': 'foot'}}}"));
  EXPECT_EQ(valueIn("yard", "wall", "mesh.size", "{'height': 9}"), Value(Vec3(4, 9, 1)));
  EXPECT_EQ(valueIn("yard", "l/pole", "position", "{'foot': [1, 2, 3]}"), Value(Vec3(1, 2, 3)));
}

TEST_F(ExposeField, AParameterOfTheSameValueIsUsedAgain) {
  writeYard("'params': {'red': '#cc3333', 'blue': '#33c'}, ");
  EXPECT_EQ(refused("wall", "material.color", "blue").code, "duplicate-key");
  expose("yard", "wall", "material.color", "red");
  EXPECT_EQ(file("yard")["params"], parsed("{'red': '#cc3333', 'blue': '#33c'}"));
  EXPECT_EQ(file("yard")["nodes"]["wall"]["material"]["color"], parsed("{'$param': 'red'}"));
  EXPECT_THAT(expose("yard", "wall", "material.color", "red").files, IsEmpty());
}

TEST_F(ExposeField, AnExpressionBecomesTheDefaultAndItsNeighboursStay) {
  write("yard", "'params': {'n': 2}, 'nodes': {'a': {'position': [{'$param': 'n'}, {'$expr': '3 * n'}, 0]}}");
  expose("yard", "a", "position.1");
  EXPECT_EQ(file("yard")["params"]["p"], parsed("{'type': 'number', 'default': {'$expr': '3 * n'}}"));
  EXPECT_EQ(valueIn("yard", "a", "position", "{'n': 5}"), Value(Vec3(5, 15, 0)));
}

TEST_F(ExposeField, AValueThatTheChoiceInForceGivesIsExposedInThatChoice) {
  writeYard("'variants': {'size': {'big': {'wall': {'scale': 5}}, 'small': {}}}, ");
  expose("yard", "wall", "scale");
  EXPECT_EQ(valueIn("yard", "wall", "scale"), Value(Vec3(5)));
  EXPECT_EQ(valueIn("yard", "wall", "scale", "{'p': 7}"), Value(Vec3(7)));
  EXPECT_EQ(valueIn("yard", "wall", "scale", "{'size': 'small'}"), Value(Vec3(2)));
}

TEST_F(ExposeField, AValueThatAPrefabComputedBringsAWarning) {
  writeYard();
  EXPECT_THAT(codesOf(expose("yard", "l/pole", "material.color").warnings), ElementsAre("play-changed"));
  EXPECT_EQ(file("yard")["params"]["p"].asString(), "#ffaa00");
}

TEST_F(ExposeField, AValueThatOtherArgumentsWouldChangeIsRefused) {
  writeYard();
  expose("yard", "l", "args.style", "style");
  expose("yard", "l", "args.tint", "tint");
  EXPECT_THAT(refused("l/pole", "scale").message, HasSubstr("under other choices"));
  EXPECT_THAT(refused("l/pole", "material.color").message, HasSubstr("expose that argument"));
}

TEST_F(ExposeField, AModelsMaterialFileGivesTheDefault) {
  folder.write("gold.json", R"({"color": "#f0d588"})");
  folder.write("coin.gltf", R"({"asset": {"version": "2.0"}, "materials": [{"name": "Rim"}]})");
  write("yard",
        "'nodes': {'coin': {'model': 'coin.gltf', 'material': {'base': 'gold.json'}, "
        "'materials': {'Rim': {'base': 'gold.json'}}}}");
  EXPECT_THAT(refused("coin", "material.roughness").message, HasSubstr("set it first"));
  expose("yard", "coin", "material.color", "face");
  expose("yard", "coin", "materials.Rim.color", "rim");
  EXPECT_EQ(file("yard")["params"], parsed("{'face': '#f0d588', 'rim': '#f0d588'}"));
}

TEST_F(ExposeField, AVariantExposesItsBasesNode) {
  write("beacon", "'root': {'prefab': 'props/lamp.scene.json'}");
  expose("beacon", "pole", "material.color");
  EXPECT_EQ(file("beacon")["params"]["p"], parsed("{'type': 'color', 'default': {'$param': 'tint'}}"));
  EXPECT_EQ(valueIn("beacon", "pole", "material.color", "{'tint': '#00f'}"),
            valueIn("beacon", "pole", "material.color", "{'p': '#00f'}"));
}

TEST_F(ExposeField, WhatIsNoValueIsRefusedWithItsPlace) {
  writeYard();
  for (const char* field :
       {"mesh", "was", "children", "colour", "light.color", "mesh.size.3", "components.Turret",
        "components.Note.typo", "components.Spin.speed", "args.watts", "", "position."}) {
    const Diagnostic error = refused("wall", field);
    EXPECT_EQ(error.code, "bad-edit") << field;
    EXPECT_EQ(error.where.line, 2) << field;
  }
  EXPECT_EQ(refused("well", "scale").code, "unknown-address");
  EXPECT_EQ(refused("wall", "scale", "a.b").code, "bad-value");
  write("town", "'nodes': {'y': {'prefab': 'yard.scene.json', 'args': {'p': 3}}}");
  EXPECT_EQ(refused("wall", "scale").where.file, path("town"));
  write("yard", "'nodes': {'wall': {}}", 1);
  EXPECT_EQ(refused("wall", "scale").code, "needs-upgrade");
}

}  // namespace
}  // namespace diorama::test
