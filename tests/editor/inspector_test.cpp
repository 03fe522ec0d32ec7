

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPoint>
#include <QPushButton>
#include <QSlider>
#include <QTest>
#include <QToolButton>
#include <QToolTip>
#include <array>
#include <diorama/picture.hpp>
#include <diorama/refactor.hpp>
#include <string>

#include "editor_test.hpp"
#include "support/car.hpp"

namespace diorama::editor {
namespace {

using InspectorTest = EditorTest;

TEST_F(InspectorTest, ADraggedNumberIsOneStepAndEscapeTakesItBack) {
  open();
  clickRow("crate");
  auto* x = field<QLineEdit>("position", "x");
  drag(x, {10, 8}, {60, 8});
  EXPECT_EQ(written("crate")["position"].text(), "[0.5, 0.50, 0]");
  EXPECT_EQ(steps(), 1);
  hold(x, {10, 8}, {40, 8});
  EXPECT_EQ(x->text(), "0.8");
  press("Esc");
  mouse(QTest::MouseRelease, x, {40, 8});
  EXPECT_EQ(x->text(), "0.5");
  enter(x, "5m");
  EXPECT_THAT(notice(), HasSubstr("“5m” is not a number"));
  EXPECT_EQ(x->text(), "0.5");
  EXPECT_EQ(steps(), 1);
}

TEST_F(InspectorTest, WhatIsBeingTypedGoesToTheNodeThatWasShown) {
  open();
  clickRow("crate");
  click(field<QLineEdit>("position", "z"));
  type("4");
  clickRow("lamp1");
  EXPECT_TRUE(near(positionOf("crate"), {0, 0.5, 4}));
  EXPECT_TRUE(near(positionOf("lamp1"), {-3, 0, 0}));
}

TEST_F(InspectorTest, AnOverrideIsMarkedExplainedAndReverted) {
  open();
  stage().select({node("lamp2/bulb")});
  enter(field<QLineEdit>("material.color"), "ffcc00");
  EXPECT_EQ(written("lamp2")["overrides"].text(), R"({"bulb": {"material": {"color": "#ffcc00"}}})");
  auto* label = field<QLabel>("material.color");
  EXPECT_EQ(label->property("role"), "overridden");
  QHelpEvent hover(QEvent::ToolTip, {4, 4}, label->mapToGlobal(QPoint(4, 4)));
  QApplication::sendEvent(label, &hover);
  EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("Overridden in street.scene.json:7"));
  click(field<QToolButton>("material.color", "revert"));
  EXPECT_EQ(text(), kStreet);
}

TEST_F(InspectorTest, ANormalMapHasARowThatNeedsVersionTwo) {
  folder.write("n.png", must(encodePng(Picture{1, 1, {128, 128, 255, 255}})));
  open();
  clickRow("crate");
  enter(field<QLineEdit>("material.normalMap"), "n.png");
  EXPECT_THAT(notice(), HasSubstr("diorama upgrade"));
  EXPECT_EQ(text(), kStreet);

  must(upgradeScenes(std::array{folder.path("street.scene.json")}));
  ASSERT_TRUE(eventually([&] { return text() != kStreet; }));
  enter(field<QLineEdit>("material.normalMap"), "n.png");
  EXPECT_EQ(written("crate")["material"].text(), R"({"normalMap": "n.png"})");
  EXPECT_EQ(field<QLineEdit>("material.normalMap")->text(), "n.png");
}

TEST_F(InspectorTest, SeveralNodesEditWhatTheyShareAndNoneEditsTheEnvironment) {
  open();
  enter(field<QLineEdit>("env.background"), "#123");
  click(field<QCheckBox>("env.fog"), QPoint(6, 8));
  enter(field<QLineEdit>("env.fog.far"), "40");
  EXPECT_EQ(stage().scene().settings()["env"]["background"].asString(), "#112233");
  EXPECT_EQ(world().environment().fog.value().far, 40);

  clickRow("lamp1");
  clickRow("crate", Outliner::Zone::Name, Qt::ControlModifier);
  EXPECT_ANY_THROW(find("mesh.kind"));
  EXPECT_EQ(field<QLineEdit>("position", "x")->text(), "");
  enter(field<QLineEdit>("position", "z"), "-2");
  EXPECT_TRUE(near(positionOf("lamp1"), {-3, 0, -2}));
  EXPECT_TRUE(near(positionOf("crate"), {0, 0.5, -2}));
  EXPECT_EQ(steps(), 4);
}

TEST_F(InspectorTest, ChoicesFilesAndListsEdit) {
  open();
  clickRow("crate");
  QTest::keyClick(field<QComboBox>("mesh.kind"), Qt::Key_Down);
  enter(field<QLineEdit>("mesh.radius"), "-3");
  EXPECT_EQ(written("crate")["mesh"].text(), R"({"kind": "sphere", "radius": 0})")
      << "the format's own least radius";

  willAnswer(qt(folder.write("looks/wood.json", R"({"color": "#850"})")));
  click(field<QToolButton>("material.base", "browse"));
  EXPECT_EQ(written("crate")["material"]["base"].asString(), "looks/wood.json");

  click(field<QToolButton>("tags", "addItem"));
  enter(field<QLineEdit>("tags"), "loot");
  click(field<QToolButton>("tags", "addItem"));
  EXPECT_THAT(world().tags(node("crate")), ElementsAre("loot", "tag"));
  click(field<QToolButton>("tags", "removeItem"));
  EXPECT_THAT(world().tags(node("crate")), ElementsAre("tag"));
}

TEST_F(InspectorTest, VectorsQuaternionsStructsAndTheirListsEdit) {
  folder.write("car.scene.json", R"({"nodes": {"body": {"components": {"Car": {"spare": {"radius": 1}}}}}})");
  open(R"({"nodes": {"car": {"prefab": "car.scene.json"}, "axle": {}}})");
  test::registerCar(stage().game().components());
  stage().select({node("car/body")});
  const auto overridden = [&] { return written("car")["overrides"]["body"]["components"]["Car"]; };
  enter(field<QLineEdit>("Car/field:size", "y"), "6");
  enter(field<QLineEdit>("Car/field:tint", "w"), "0.5");
  enter(field<QLineEdit>("Car/field:aim", "y"), "90");
  EXPECT_EQ(overridden()["size"].text(), "[2, 6]");
  EXPECT_EQ(overridden()["tint"].text(), "[1, 1, 1, 0.5]");
  EXPECT_TRUE(near(overridden()["aim"].asQuat().value() * Vec3(1, 0, 0), {0, 0, -1}));
  EXPECT_EQ(field<QLineEdit>("Car/field:aim", "y")->text(), "90");

  enter(field<QLineEdit>("Car/field:spare.tyre.wear"), "7");
  EXPECT_EQ(overridden()["spare"].text(), R"({"tyre": {"wear": 7}})");
  EXPECT_EQ(field<QLabel>("Car/field:spare.tyre.wear")->property("role"), "overridden");
  EXPECT_NE(field<QLabel>("Car/field:spare.radius")->property("role"), "overridden");

  const auto reveal = [&](QWidget* widget) {
    window->inspector().ensureWidgetVisible(widget);
    return widget;
  };
  click(reveal(field<QToolButton>("Car/field:wheels", "addItem")));
  enter(reveal(find<QLineEdit>({}, field<QWidget>("Car/field:wheels", "hub"))), "axle");
  enter(reveal(find<QLineEdit>({}, field<QWidget>("Car/field:wheels", "wear"))), "3");
  EXPECT_EQ(overridden()["wheels"].text(), R"([{"hub": {"$ref": "axle"}, "tyre": {"wear": 3}}])");
  click(reveal(field<QToolButton>("Car/field:spare.tyre.wear", "revert")));
  EXPECT_EQ(overridden().find("spare"), nullptr);
}

TEST_F(InspectorTest, LightsCamerasAndQuaternionsKeepTheirSpelling) {
  open(
      R"({"nodes": {"lamp": {"light": {"kind": "point", "range": 4}, "rotation": [0, 0, 0, 1]}, "view": {"camera": {}}}})");
  clickRow("lamp");
  enter(field<QLineEdit>("rotation", "y"), "180");
  enter(field<QLineEdit>("light.range"), "");
  EXPECT_EQ(written("lamp").text(), R"({"light": {"kind": "point"}, "rotation": [0, 1, 0, 0]})");
  clickRow("view");
  EXPECT_EQ(field<QLineEdit>("camera.far")->text(), "");
  enter(field<QLineEdit>("camera.ortho"), "8");
  EXPECT_EQ(world().camera(node("view")).value().ortho, 8);
}

TEST_F(InspectorTest, ComponentsAreAddedGivenReferencesAndRemoved) {
  open();
  clickRow("crate");
  click(find("addComponent"));
  choose("FollowPath");
  click(field<QToolButton>("FollowPath/field:path", "pick"));
  click(&viewport(), pixelOf({3, 1, 0}));
  EXPECT_EQ(written("crate")["components"].text(), R"({"FollowPath": {"path": {"$ref": "lamp2"}}})");
  EXPECT_THAT(selection(), ElementsAre("crate"));
  EXPECT_EQ(field<QLineEdit>("FollowPath/field:path")->text(), "lamp2");
  click(find("removeComponent"));
  EXPECT_EQ(text(), kStreet);
}

TEST_F(InspectorTest, EditingAListKeepsAReferenceWhoseNodeIsMissing) {
  folder.write("tour.lua", R"(return { fields = { stops = { type = "ref", array = true } } })");
  open(R"({"scripts": {"Tour": "tour.lua"}, "nodes": {"inn": {}, "mill": {},
    "bus": {"components": {"Tour": {"stops": [{"$ref": "gone"}, {"$ref": "inn"}]}}}}})");
  clickRow("bus");
  enter(find("Tour/field:stops")->findChildren<QLineEdit*>().at(1), "mill");
  EXPECT_EQ(written("bus")["components"]["Tour"]["stops"].text(), R"([{"$ref": "gone"}, {"$ref": "mill"}])");
}

TEST_F(InspectorTest, ACustomCardKeepsItsStateOutOfTheFile) {
  folder.write("bell.lua", R"(return { fields = { pitch = 1 }, inspector = function(self, ui)
    if ui.button("Ring") then ui.state.rung = (ui.state.rung or 0) + 1 end
    ui.label("<b>rung</b> " .. math.floor(ui.state.rung or 0))
    ui.field("pitch") end })");
  open(R"({"scripts": {"Bell": "bell.lua"}, "nodes": {"bell": {"components": {"Bell": {}}}}})");
  clickRow("bell");
  click(field<QPushButton>("Bell/button:Ring"));
  const auto* label = find<QLabel>({}, find("section Bell"));
  EXPECT_EQ(label->text(), "<b>rung</b> 1");
  EXPECT_EQ(label->textFormat(), Qt::PlainText);
  EXPECT_EQ(steps(), 0);
  enter(field<QLineEdit>("Bell/field:pitch"), "3");
  EXPECT_EQ(written("bell")["components"].text(), R"({"Bell": {"pitch": 3}})");
}

TEST_F(InspectorTest, ArgumentsRunTheFactoryAgainAndExpressionsAreReadOnly) {
  folder.write("tower.lua", R"(return function(args) local floors = {}
    for i = 1, args.floors do floors[i] = { mesh = { kind = "box" }, position = { 0, i, 0 } } end
    return floors end)");
  open(
      R"({"nodes": {"tower": {"make": {"fn": "tower.lua", "args": {"floors": 2, "tilt": {"$expr": "1 + 2"}}}}}})");
  clickRow("tower");
  enter(field<QLineEdit>("make.args.floors"), "5");
  EXPECT_EQ(world().stats().meshes, 5);
  EXPECT_TRUE(field<QLineEdit>("make.args.tilt")->isReadOnly());
  EXPECT_EQ(field<QLineEdit>("make.args.tilt")->text(), "= 1 + 2");
}

TEST_F(InspectorTest, ScrubbingAClipPosesTheModelAndLeavesTheFile) {
  // One node, which rises from 0 to 2 in a second.
  const std::array<float, 8> keys{0, 1, 0, 0, 0, 0, 2, 0};
  folder.write("lift.bin", std::string(reinterpret_cast<const char*>(keys.data()), sizeof(keys)));
  folder.write("lift.gltf",
               R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "car"}],
    "buffers": [{"uri": "lift.bin", "byteLength": 32}], "bufferViews": [{"buffer": 0, "byteLength": 32}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
                  {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}],
    "animations": [{"name": "rise", "samplers": [{"input": 0, "output": 1}],
                    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
  const std::string scene = R"({"nodes": {"lift": {"model": "lift.gltf"}, "other": {}}})";
  open(scene);
  clickRow("lift");
  QTest::keyClick(find<QComboBox>("clip"), Qt::Key_Down);
  QTest::keyClick(find<QSlider>("clipTime"), Qt::Key_End);
  QTest::keyClick(find<QSlider>("clipTime"), Qt::Key_PageDown);
  EXPECT_TRUE(near(positionOf("lift/car"), {0, 1.68, 0}));
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), scene);
  clickRow("other");
  EXPECT_TRUE(near(positionOf("lift/car"), {0, 0, 0}));
  stage().select({node("lift/car")});
  EXPECT_NO_THROW(find("material.color")) << "a model's part takes a material";
}

}  // namespace
}  // namespace diorama::editor
