// Arguments, roots, layers and moved parts.

#include <QApplication>
#include <QComboBox>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QToolButton>
#include <QToolTip>
#include <string>

#include "editor_test.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kHouse = R"({
  "diorama": 2,
  "params": {
    "floors": { "type": "integer", "default": 1, "min": 1, "max": 4, "doc": "Storeys above the ground." },
    "paint": "#ff0000"
  },
  "variants": { "roof": { "tiled": {}, "flat": { "top": { "scale": 0.5 } } } },
  "root": { "mesh": { "kind": "box" }, "material": { "color": { "$param": "paint" }, "roughness": 0.5 } },
  "nodes": {
    "top": { "mesh": { "kind": "sphere" }, "position": [0, { "$expr": "floors * 2" }, 0] }
  }
}
)";

constexpr const char* kRow = R"({
  "diorama": 2,
  "nodes": {
    "view": { "camera": {}, "position": [0, 1, 10] },
    "a": { "prefab": "house.scene.json", "position": [-3, 0, 0] },
    "b": { "prefab": "house.scene.json", "position": [3, 0, 0] }
  }
}
)";

class EditorPrefabs : public EditorTest {
 protected:
  EditorPrefabs() {
    folder.write("house.scene.json", kHouse);
    folder.write("row.scene.json", kRow);
  }

  void openLayer() { open(R"({"diorama": 2, "root": {"prefab": "row.scene.json"}})"); }
  Value file() const { return must(Value::parse(text())); }
  std::string tipOf(const QString& row) const {
    auto* label = field<QLabel>(row);
    QHelpEvent hover(QEvent::ToolTip, {4, 4}, label->mapToGlobal(QPoint(4, 4)));
    QApplication::sendEvent(label, &hover);
    return QToolTip::text().toStdString();
  }
  /// Drags an arrow of the selection's gizmo, from one point of the world to another.
  void dragArrow(int axis, Vec3 from, Vec3 to) const {
    const QPoint grip = gripOf({Handle::Kind::Axis, axis});
    drag(&viewport(), grip, grip + pixelOf(to) - pixelOf(from), Qt::LeftButton, Qt::ControlModifier);
  }
};

TEST_F(EditorPrefabs, ArgumentsComeFirstAndAreTypedMarkedAndReverted) {
  open(kRow);
  clickRow("a");
  EXPECT_LT(find("section Arguments")->y(), find("section Transform")->y());
  EXPECT_THAT(tipOf("args.floors"), HasSubstr("Storeys above the ground."));
  EXPECT_EQ(field<QLabel>("args.floors")->property("role"), "detail");
  enter(field<QLineEdit>("args.floors"), "9");
  QTest::keyClick(field<QComboBox>("args.roof"), Qt::Key_Down);
  EXPECT_EQ(written("a")["args"].text(), R"({"floors": 4, "roof": "flat"})");
  EXPECT_TRUE(near(positionOf("a/top"), {-3, 8, 0}));
  EXPECT_EQ(field<QLabel>("args.floors")->property("role"), "overridden");
  click(field<QToolButton>("args.floors", "revert"));
  click(field<QToolButton>("args.roof", "revert"));
  EXPECT_EQ(text(), kRow);
}

TEST_F(EditorPrefabs, SeveralInstancesTakeAnArgumentInOneStep) {
  open(kRow);
  stage().select({node("a"), node("b")});
  enter(field<QLineEdit>("args.paint"), "00ff00");
  EXPECT_EQ(world().get(node("a"), "material.color"), Value("#00ff00"));
  EXPECT_EQ(written("b")["args"].text(), R"({"paint": "#00ff00"})");
  EXPECT_EQ(steps(), 1);
}

TEST_F(EditorPrefabs, ANestedInstancesArgumentIsAnOverride) {
  open(R"({"diorama": 2, "nodes": {"r": {"prefab": "row.scene.json"}}})");
  stage().select({node("r/b")});
  enter(field<QLineEdit>("args.floors"), "2");
  EXPECT_EQ(written("r")["overrides"].text(), R"({"b": {"args": {"floors": 2}}})");
  click(field<QToolButton>("args.floors", "revert"));
  EXPECT_FALSE(written("r").find("overrides"));
}

TEST_F(EditorPrefabs, ANestedInstanceTakesAChoiceOfAVariantSet) {
  open(R"({"diorama": 2, "nodes": {"r": {"prefab": "row.scene.json"}}})");
  stage().select({node("r/b")});
  QTest::keyClick(field<QComboBox>("args.roof"), Qt::Key_Down);
  EXPECT_EQ(world().transform(node("r/b/top")).scale, Vec3(0.5F));
  EXPECT_EQ(world().transform(node("r/a/top")).scale, Vec3(1));
}

TEST_F(EditorPrefabs, ReferenceAndAssetArgumentsAreWrittenFromTheOpenFile) {
  folder.write("kit/post.scene.json",
               R"({"diorama": 2, "params": {"to": {"type": "ref"}, "top": {"type": "asset"}},
    "nodes": {"top": {"prefab": {"$param": "top"}}}})");
  open(R"({"diorama": 2, "nodes": {"p": {"prefab": "kit/post.scene.json"}, "q": {}}})");
  clickRow("p");
  enter(field<QLineEdit>("args.to"), "q");
  enter(field<QLineEdit>("args.top"), "lamp.scene.json");
  EXPECT_EQ(written("p")["args"].text(), R"({"to": {"$ref": "q"}, "top": {"$asset": "lamp.scene.json"}})");
  EXPECT_EQ(field<QLineEdit>("args.top")->text(), "lamp.scene.json");
  EXPECT_EQ(prefabOf(stage(), node("p/top")), folder.path("lamp.scene.json"));
}

TEST_F(EditorPrefabs, AnInstanceEditsTheLightOfItsRootAndDropsItsComponent) {
  folder.write(
      "torch.scene.json",
      R"({"diorama": 2, "root": {"light": {"kind": "point"}, "components": {"Spin": {"speed": 5}}}})");
  open(R"({"diorama": 2, "nodes": {"t": {"prefab": "torch.scene.json"}}})");
  clickRow("t");
  enter(field<QLineEdit>("light.intensity"), "3");
  enter(field<QLineEdit>("Spin/field:speed"), "6");
  EXPECT_EQ(written("t")["components"].text(), R"({"Spin": {"speed": 6}})");
  click(find<QToolButton>("removeComponent"));
  EXPECT_EQ(written("t").text(),
            R"({"prefab": "torch.scene.json", "light": {"intensity": 3}, "components": {"Spin": null}})");
}

TEST_F(EditorPrefabs, AnArgumentThatIsEditedInPlayReplacesTheScriptsAndStays) {
  open(kRow);
  stage().stepOnce();
  must(world().set(node("a"), "args", Value::Object{{"floors", 3}, {"roof", "flat"}}));
  clickRow("a");
  EXPECT_EQ(field<QLineEdit>("args.floors")->text(), "3");
  enter(field<QLineEdit>("args.floors"), "2");
  EXPECT_EQ(world().get(node("a"), "args").text(), R"({"floors": 2, "paint": "#ff0000", "roof": "flat"})");
  stage().setPlaying(false);
  EXPECT_EQ(written("a")["args"].text(), R"({"floors": 2})");
}

TEST_F(EditorPrefabs, ASpawnedInstanceTakesArgumentsInTheWorldAlone) {
  open(kRow);
  stage().stepOnce();
  stage().select({must(world().spawnPrefab("house.scene.json"))});
  enter(field<QLineEdit>("args.floors"), "2");
  EXPECT_TRUE(near(positionOf("instance-1/top"), {0, 4, 0}));
  EXPECT_EQ(text(), kRow);
}

TEST_F(EditorPrefabs, AnInstanceOverridesTheMeshAndMaterialOfItsRoot) {
  open(kRow);
  clickRow("a");
  EXPECT_EQ(window->inspector().findChildren<QWidget*>("prefab").size(), 1);
  EXPECT_EQ(field<QLineEdit>("material.roughness")->text(), "0.5");
  enter(field<QLineEdit>("material.roughness"), "0.25");
  enter(field<QLineEdit>("mesh.size", "x"), "2");
  EXPECT_EQ(written("a")["mesh"].text(), R"({"size": [2, 1, 1]})");
  ASSERT_TRUE(eventually([&] { return field<QLabel>("mesh.size")->property("role") == "overridden"; }));
  click(field<QToolButton>("material.roughness", "revert"));
  click(field<QToolButton>("mesh.size", "revert"));
  EXPECT_EQ(text(), kRow);
}

TEST_F(EditorPrefabs, AComputedFieldShowsItsValueAndItsSource) {
  open(kRow);
  stage().select({node("a/top")});
  EXPECT_EQ(field<QLineEdit>("position", "y")->text(), "2");
  EXPECT_EQ(field<QLabel>("position", "note")->text(), "= [0, floors * 2, 0]");
  EXPECT_THAT(tipOf("position"), HasSubstr("from the argument floors of a"));
  enter(field<QLineEdit>("position", "y"), "5");
  EXPECT_EQ(written("a")["overrides"].text(), R"({"top": {"position": [0, 5, 0]}})");
}

TEST_F(EditorPrefabs, AFormulaOfTheOpenFileOutlastsTheInspectorAndTheGizmo) {
  open(kHouse);
  clickRow("top");
  enter(field<QLineEdit>("position", "y"), "5");
  EXPECT_THAT(notice(), HasSubstr("computed as [0, floors * 2, 0]"));
  dragArrow(1, {0, 2, 0}, {0, 1, 0});
  EXPECT_EQ(text(), kHouse);
  enter(field<QLineEdit>("position", "z"), "0.5");
  dragArrow(0, {0, 2, 0.5}, {1, 2, 0.5});
  EXPECT_EQ(written("top")["position"].text(), R"([1, {"$expr": "floors * 2"}, 0.5])");
}

TEST_F(EditorPrefabs, WithNoSelectionTheScenesDefaultsAreEdited) {
  open(kHouse);
  enter(field<QLineEdit>("args.floors"), "3");
  enter(field<QLineEdit>("args.paint"), "0000ff");
  QTest::keyClick(field<QComboBox>("args.roof"), Qt::Key_Down);
  EXPECT_EQ(file()["params"]["floors"]["default"], Value(3));
  EXPECT_EQ(world().sceneArguments().text(), R"({"floors": 3, "paint": "#0000ff", "roof": "flat"})");
  EXPECT_TRUE(near(positionOf("top"), {0, 6, 0}));
  for (int i = 0; i < 3; ++i) press("Ctrl+Z");
  EXPECT_EQ(text(), kHouse);
}

TEST_F(EditorPrefabs, AVariantsArgumentsAndFieldsGoToItsRoot) {
  open(R"({"diorama": 2, "root": {"prefab": "house.scene.json"}})");
  enter(field<QLineEdit>("args.floors"), "3");
  clickRow("__root");
  enter(field<QLineEdit>("material.roughness"), "1");
  EXPECT_EQ(file()["root"].text(),
            R"({"prefab": "house.scene.json", "args": {"floors": 3}, "material": {"roughness": 1}})");
  EXPECT_EQ(prefabOf(stage(), node("__root")), folder.path("house.scene.json"));
  click(field<QToolButton>("args.floors", "revert"));
  EXPECT_TRUE(near(positionOf("top"), {0, 2, 0}));
}

TEST_F(EditorPrefabs, AnArgumentFromTheCommandLineOutlastsPlayAndIsNotSaved) {
  launch.scene = folder.path("street.scene.json");
  launch.arguments = {"floors=3"};
  open(kHouse);
  stage().stepOnce();
  stage().setPlaying(false);
  EXPECT_TRUE(near(positionOf("top"), {0, 6, 0}));
  enter(field<QLineEdit>("args.floors"), "2");
  EXPECT_TRUE(near(positionOf("top"), {0, 4, 0}));
  EXPECT_EQ(text(), kHouse);
  must(window->tabs().open(folder.path("row.scene.json")));
  EXPECT_TRUE(stage().launchArguments().isNull());
}

TEST_F(EditorPrefabs, ARootIsAddedEditedAndDeleted) {
  open(kRow);
  command("Root Box");
  EXPECT_THAT(selection(), ElementsAre("__root"));
  enter(field<QLineEdit>("position", "y"), "2");
  EXPECT_EQ(file()["root"].text(), R"({"mesh": {"kind": "box"}, "position": [0, 2, 0]})");
  clickRow("a");
  press("Ctrl+A");
  EXPECT_THAT(selection(), ElementsAre("view", "a", "b"));
  clickRow("__root");
  press("Del");
  EXPECT_EQ(text(), kRow);
}

TEST_F(EditorPrefabs, ANewNodeLandsUnderThePointerBelowAMovedRoot) {
  open(
      R"({"diorama": 2, "nodes": {"view": {"camera": {}, "position": [0, 5, 5], "eulerAngles": [-45, 0, 0]}}})");
  command("Add Empty Group");
  const Vec3 place = positionOf("group");
  stage().edit("Move", {Edit::set("__root", "position", Vec3(4, 0, 0))});
  command("Add Empty Group");
  EXPECT_TRUE(near(positionOf("group2"), place));
}

TEST_F(EditorPrefabs, ALayersBaseNodeIsClickedMovedRemovedAndRestored) {
  openLayer();
  click(&viewport(), pixelOf({3, 0, 0}));
  EXPECT_THAT(selection(), ElementsAre("b"));
  dragArrow(0, {3, 0, 0}, {1, 0, 0});
  enter(field<QLineEdit>("args.floors"), "2");
  EXPECT_EQ(file()["root"]["overrides"].text(), R"({"b": {"position": [1, 0, 0], "args": {"floors": 2}}})");
  clickRow("b");
  press("Del");
  EXPECT_FALSE(world().find("b"));
  const int last = window->outliner().rows().size() - 1;
  ASSERT_EQ(window->outliner().markOf(last), "removed");
  click(window->outliner().viewport(), window->outliner().zoneRect(last, Outliner::Zone::Eye).center());
  EXPECT_TRUE(near(positionOf("b/top"), {1, 4, 0}));
  EXPECT_EQ(folder.read("row.scene.json"), kRow);
}

TEST_F(EditorPrefabs, ALayerKeepsItsLastCameraAndKnowsTheFilesOfItsNodes) {
  openLayer();
  clickRow("view");
  press("Del");
  EXPECT_THAT(notice(), HasSubstr("last camera"));
  EXPECT_EQ(prefabOf(stage(), node("view")), folder.path("row.scene.json"));
  EXPECT_EQ(prefabOf(stage(), node("a/top")), folder.path("house.scene.json"));
  EXPECT_EQ(nodeAt(world(), {folder.path("row.scene.json"), 6, 20}), node("b"));
  EXPECT_EQ(nodeAt(world(), {stage().path(), 1, 30}), node("__root"));
}

TEST_F(EditorPrefabs, ALayerShowsTheEnvironmentThatItInherits) {
  folder.write("day.scene.json", R"({"env": {"background": "#112233", "exposure": 2}, "nodes": {}})");
  open(R"({"diorama": 2, "env": {"exposure": 0.5}, "root": {"prefab": "day.scene.json"}})");
  EXPECT_EQ(field<QLineEdit>("env.background")->text(), "#112233");
  EXPECT_EQ(field<QLineEdit>("env.exposure")->text(), "0.5");
  EXPECT_THAT(tipOf("env.background"), HasSubstr("day.scene.json:1"));
}

TEST_F(EditorPrefabs, APartIsDraggedToAnotherParentAndHomeAgain) {
  open(kRow);
  clickRow("a", Outliner::Zone::Arrow);
  drag(window->outliner().viewport(), rowOf("a/top"), rowOf("b"));
  EXPECT_THAT(notice(), HasSubstr("is computed by its prefab"));
  EXPECT_EQ(text(), kRow);
  stage().edit("Fix", {Edit::set("a/top", "position", Vec3(0, 2, 0))});
  drag(window->outliner().viewport(), rowOf("a/top"), rowOf("b"));
  EXPECT_EQ(written("a")["overrides"].text(), R"({"top": {"position": [-6, 2, 0], "parent": "b"}})");
  EXPECT_THAT(selection(), ElementsAre("a/top"));
  drag(window->outliner().viewport(), rowOf("a/top"), rowOf("a"));
  EXPECT_EQ(world().parent(node("a/top")), node("a"));
  EXPECT_TRUE(near(positionOf("a/top"), {-3, 2, 0}));
}

TEST_F(EditorPrefabs, ALayersBaseNodeIsDraggedUnderAnother) {
  openLayer();
  drag(window->outliner().viewport(), rowOf("a"), rowOf("b"));
  EXPECT_EQ(file()["root"]["overrides"].text(), R"({"a": {"position": [-6, 0, 0], "parent": "b"}})");
}

}  // namespace
}  // namespace diorama::editor
