// The list of overrides, variants, parameters and their choices.

#include <QApplication>
#include <QContextMenuEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <string>
#include <vector>

#include "editor_test.hpp"
#include "prefabs/overrides.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kHut = R"({
  "diorama": 2,
  "params": { "paint": "#ff0000" },
  "variants": {
    "roof": {
      "tiled": {},
      "flat": { "walls": { "children": { "slab": { "mesh": { "kind": "box" } } } } }
    }
  },
  "nodes": {
    "walls": { "mesh": { "kind": "box" }, "material": { "color": { "$param": "paint" } } },
    "light": { "prefab": "lamp.scene.json", "position": [2, 0, 0] }
  }
}
)";

constexpr const char* kHamlet = R"({
  "diorama": 2,
  "nodes": {
    "view": { "camera": {}, "position": [0, 1, 10] },
    /* é } */ "hut": {
      "prefab": "hut.scene.json", // A brace: }
      "position": [-3, 0, 0],
      "args": { "paint": "#00ff00" },
      "overrides": {
        "light/bulb": { "scale": 2 },
        "light/pole": { "removed": true },
        "wals.old": { "material": { "opacity": 0.5 }, "children": { "nest": { "scale": 3 } } },
        "walls": { "material": { "roughness": 0.25 }, "children": { "sign": {} } }
      }
    },
    "crate": { "mesh": { "kind": "box" }, "position": [3, 0.50, 0] }
  }
}
)";

class PrefabTools : public EditorTest {
 protected:
  PrefabTools() { folder.write("hut.scene.json", kHut); }

  Value file() const { return must(Value::parse(text())); }
  void unfoldOverrides() const { click(find("fold", find("overrides"))); }
  std::vector<std::string> listed() const {
    std::vector<std::string> rows;
    for (const QWidget* row : find("overrides")->findChildren<QWidget*>()) {
      if (row->isVisible() && row->objectName().startsWith("override "))
        rows.push_back(row->objectName().mid(9).toStdString());
    }
    return rows;
  }
  /// With no window manager, the focus comes back late after a dialog, and would close a menu.
  void takeFocusBack() const {
    QTest::qWait(20);
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
  }
  void clickIn(const QString& row, const QString& button) const {
    takeFocusBack();
    click(find(button, find("override " + row)));
  }
  void clickInPanel(const QString& name) const {
    takeFocusBack();
    auto* panel = find<QScrollArea>("parameters");
    panel->ensureWidgetVisible(find(name, panel));
    click(find(name, panel));
  }
  void undoRestores(const std::string& before) const {
    ASSERT_EQ(steps(), 1);
    press("Ctrl+Z");
    EXPECT_EQ(text(), before);
  }
  void openHut() {
    open(kHut);
    click(find("showParameters"));
  }
};

TEST_F(PrefabTools, OverridesAreListedAndRevertedSinglyOrAll) {
  open(kHamlet);
  clickRow("hut");
  EXPECT_EQ(find<QPushButton>("fold", find("overrides"))->text(), "Overrides of hut (6, 1 stale)");
  unfoldOverrides();
  EXPECT_THAT(listed(), ElementsAre("hut args.paint", "hut/light/bulb scale", "hut/light/pole removed",
                                    "hut/wals.old overrides.wals.old", "hut/walls material.roughness",
                                    "hut/walls children"));
  clickIn("hut/light/pole removed", "revertOverride");
  EXPECT_TRUE(world().find("hut/light/pole"));
  EXPECT_EQ(listed().size(), 5);
  undoRestores(kHamlet);
  ASSERT_TRUE(eventually([&] { return listed().size() == 6; }));

  click(find("revertAll"));
  EXPECT_EQ(written("hut").text(), R"({"prefab": "hut.scene.json", "position": [-3, 0, 0]})");
  undoRestores(kHamlet);
  clickRow("crate");
  EXPECT_ANY_THROW(find("overrides"));
}

TEST_F(PrefabTools, AStaleOverrideIsDeletedOrRetargeted) {
  open(kHamlet);
  clickRow("hut");
  unfoldOverrides();
  const QString stale = "hut/wals.old overrides.wals.old";
  clickIn(stale, "deleteOverride");
  EXPECT_THAT(text(), Not(HasSubstr("wals.old")));
  EXPECT_TRUE(stage().problems().empty());
  undoRestores(kHamlet);
  ASSERT_TRUE(eventually([&] { return listed().size() == 6; }));

  clickIn(stale, "retargetOverride");
  choose("Pick a Part in the Viewport or the Outliner");
  clickRow("crate");
  EXPECT_THAT(notice(), HasSubstr("crate is no part of hut"));
  clickIn(stale, "retargetOverride");
  choose("hut/walls");
  EXPECT_EQ(
      written("hut")["overrides"]["walls"].text(),
      R"({"material": {"roughness": 0.25, "opacity": 0.5}, "children": {"sign": {}, "nest": {"scale": 3}}})");
  EXPECT_TRUE(stage().problems().empty());
  undoRestores(kHamlet);
}

TEST_F(PrefabTools, AnOverrideIsAppliedToTheChosenPrefab) {
  open(kHamlet);
  clickRow("hut");
  unfoldOverrides();
  clickIn("hut/light/bulb scale", "applyOverride");
  willAnswer("Write Files");
  choose("Apply to lamp.scene.json");
  EXPECT_EQ(must(Value::parse(folder.read("lamp.scene.json")))["nodes"]["bulb"]["scale"], Value(2));
  EXPECT_EQ(folder.read("hut.scene.json"), kHut);
  undoRestores(kHamlet);
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  ASSERT_TRUE(eventually([&] { return listed().size() == 6; }));

  clickIn("hut/light/bulb scale", "applyOverride");
  willAnswer("Write Files");
  choose("Apply to hut.scene.json");
  EXPECT_EQ(must(Value::parse(folder.read("hut.scene.json")))["nodes"]["light"]["overrides"].text(),
            R"({"bulb": {"scale": 2}})");
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);

  willAnswer("Write Files");
  click(find("applyAll"));
  EXPECT_EQ(must(Value::parse(folder.read("hut.scene.json")))["params"]["paint"].asString(), "#00ff00");
  EXPECT_THAT(listed(), ElementsAre("hut/wals.old overrides.wals.old"));
}

TEST_F(PrefabTools, ALayerShowsWhatIsItsOwn) {
  folder.write("hamlet.scene.json", kHamlet);
  const std::string layer = R"({"diorama": 2, "env": {"exposure": 2},
    "root": {"prefab": "hamlet.scene.json", "overrides": {"crate": {"scale": 2}, "gone": {"scale": 2}}},
    "nodes": {"moon": {}}})";
  open(layer);
  unfoldOverrides();
  EXPECT_THAT(listed(),
              ElementsAre("__root children", "/ env.exposure", "crate scale", "gone overrides.gone"));
  clickRow("hut", Outliner::Zone::Arrow);
  const auto mark = [&](const char* address) {
    return window->outliner().markOf(window->outliner().rows().find(node(address))).toStdString();
  };
  EXPECT_EQ(mark("moon"), "added");
  EXPECT_EQ(mark("crate"), "overridden");
  EXPECT_EQ(mark("hut/walls"), "") << "that override is the base's";
  EXPECT_THAT(prefabsFor(stage(), node("__root"), {Override::Kind::Field, "hut/light/bulb", "scale", {}}),
              ElementsAre(folder.path("hamlet.scene.json"), folder.path("hut.scene.json"),
                          folder.path("lamp.scene.json")));
  click(find("revertAll"));
  EXPECT_EQ(file()["root"].text(), R"({"prefab": "hamlet.scene.json"})");
  EXPECT_FALSE(world().find("moon"));
  EXPECT_EQ(world().environment().exposure, 1);
  undoRestores(layer);
}

TEST_F(PrefabTools, ReplaceWithKeepsThePlaceAndRefusesACycle) {
  open();
  clickRow("lamp2");
  clickRow("crate", Outliner::Zone::Name, Qt::ControlModifier);
  willAnswer(qt(folder.path("hut.scene.json")));
  command("Replace With");
  EXPECT_TRUE(near(positionOf("lamp2/light"), {5, 0, 0}));
  EXPECT_TRUE(near(positionOf("crate/light"), {2, 0.5, 0}));
  undoRestores(kStreet);
  willAnswer(qt(folder.path("street.scene.json")));
  command("Replace With");
  EXPECT_EQ(text(), kStreet);
  EXPECT_NE(notice(), "");
}

TEST_F(PrefabTools, AVariantTakesAnInstancesOverridesAndALayerStartsEmpty) {
  const std::string scene =
      R"({"diorama": 2, "nodes": {"a": {"prefab": "lamp.scene.json", "overrides": {"bulb": {"scale": 2}}}}})";
  open(scene);
  clickRow("a");
  willAnswer(qt(folder.path("big.scene.json")));
  willAnswer("Write Files");
  command("Create Variant");
  EXPECT_EQ(written("a").text(), R"({"prefab": "big.scene.json"})");
  EXPECT_EQ(must(Value::parse(folder.read("big.scene.json")))["root"].text(),
            R"({"prefab": "lamp.scene.json", "overrides": {"bulb": {"scale": 2}}})");
  undoRestores(scene);

  willAnswer("night");
  command("New Layer");
  EXPECT_EQ(stage().path(), folder.path("night.scene.json"));
  EXPECT_EQ(file()["root"].text(), R"({"prefab": "street.scene.json"})");
}

TEST_F(PrefabTools, AFieldIsExposedAsAParameter) {
  open(kHut);
  clickRow("light");
  auto* label = field<QLabel>("position");
  QContextMenuEvent menu(QContextMenuEvent::Mouse, {4, 4}, label->mapToGlobal(QPoint(4, 4)));
  QApplication::sendEvent(label, &menu);
  willAnswer("lampAt");
  choose("Expose as Parameter…");
  EXPECT_EQ(written("light")["position"].text(), R"({"$param": "lampAt"})");
  EXPECT_EQ(world().sceneArguments()["lampAt"].text(), "[2, 0, 0]");
  undoRestores(kHut);
}

TEST_F(PrefabTools, EditsGoIntoTheChosenVariantUntilItIsLetGo) {
  openHut();
  clickInPanel("choice roof=flat");
  ASSERT_TRUE(world().find("slab"));
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), kHut) << "looking at a choice changes no file";
  clickRow("light");
  enter(field<QLineEdit>("position", "y"), "1");
  EXPECT_EQ(file()["variants"]["roof"]["flat"]["light"].text(), R"({"position": [2, 1, 0]})");
  EXPECT_EQ(written("light")["position"].text(), "[2, 0, 0]");
  EXPECT_TRUE(near(positionOf("light"), {2, 1, 0}));
  undoRestores(kHut);

  stage().select({node("slab")});
  const QPoint grip = gripOf({Handle::Kind::Axis, 1});
  drag(&viewport(), grip, grip - QPoint(0, 40));
  EXPECT_GT(positionOf("slab").y, 0.1);
  EXPECT_GT(file()["variants"]["roof"]["flat"]["walls"]["children"]["slab"]["position"][1].asNumber(), 0.1);
  EXPECT_TRUE(stage().problems().empty());
  undoRestores(kHut);
  clickRow("light");
  enter(field<QLineEdit>("position", "y"), "1");
  clickInPanel("revert light: position");
  EXPECT_EQ(file(), must(Value::parse(kHut)));

  clickInPanel("choice roof=flat");
  EXPECT_FALSE(world().find("slab"));
  clickRow("light");
  enter(field<QLineEdit>("position", "y"), "3");
  EXPECT_EQ(written("light")["position"].text(), "[2, 3, 0]");

  clickInPanel("choice roof=flat");
  command("Parameters and Variants");
  EXPECT_FALSE(world().find("slab")) << "closing the panel lets the choice go";
}

TEST_F(PrefabTools, ThePanelDeclaresParametersSetsAndChoices) {
  openHut();
  willAnswer("floors = 2");
  clickInPanel("addParameter");
  clickInPanel("menu floors");
  willAnswer("1, 4");
  choose("Set the Range…");
  enter(find<QLineEdit>({}, find("args.floors", find("parameters"))), "9");
  EXPECT_EQ(file()["params"]["floors"].text(), R"({"default": 4, "min": 1, "max": 4})");
  willAnswer("paint = 1");
  clickInPanel("addParameter");
  EXPECT_THAT(notice(), HasSubstr("taken"));
  clickInPanel("menu paint");
  choose("Delete");
  EXPECT_THAT(notice(), testing::AllOf(HasSubstr("paint"), Not(HasSubstr("taken"))));
  EXPECT_TRUE(file()["params"].find("paint")) << "the walls use it";

  willAnswer("time = day, night");
  clickInPanel("addVariantSet");
  willAnswer("dusk");
  clickInPanel("addChoice time");
  clickRow("light");
  clickInPanel("menu time=night");
  choose("Keep the Selection Only in This Choice");
  EXPECT_EQ(file()["variants"]["time"].text(),
            R"({"day": {"light": {"removed": true}}, "night": {}, "dusk": {"light": {"removed": true}}})");
  EXPECT_FALSE(world().find("light"));
  clickInPanel("menu time=night");
  choose("Make Default");
  EXPECT_TRUE(world().find("light"));
  clickInPanel("menu time=night");
  choose("Delete");
  EXPECT_EQ(world().sceneArguments()["time"].asString(), "day");
  clickInPanel("menu time=dusk");
  willAnswer("late");
  choose("Rename…");
  EXPECT_TRUE(file()["variants"]["time"].find("late"));
  EXPECT_TRUE(stage().problems().empty());
  must(stage().workspace().goTo(0));
  EXPECT_EQ(text(), kHut);
}

}  // namespace
}  // namespace diorama::editor
