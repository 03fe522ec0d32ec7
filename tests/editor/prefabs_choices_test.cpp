#include <QAbstractItemView>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QStringList>
#include <string>

#include "building_test.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kVaryingShop = R"({
  "diorama": 2,
  "params": { "floors": 1 },
  "nodes": {
    "view": { "camera": {}, "position": [0, 14, 10], "eulerAngles": [-55, 0, 0] },
    "crate": { "prefab": "cart.scene.json", "position": [4, 0.25, 0] },
    "walls": { "position": [0, { "$expr": "floors * 1.5" }, 0] },
    "door": { "position": [1, 0, 0] },
    "yard": { "position": [0, 0, 3] },
    "plot": {}
  },
  "variants": { "style": { "plain": {}, "shop": { "door": { "position": [-1, 0, 2] } } } }
}
)";

class VaryingScenes : public BuildingTest {
 protected:
  void openShop() { open(start = kVaryingShop); }
  void toggleShop() const {
    if (window->findChild<QScrollArea*>("parameters") == nullptr) command("Parameters and Variants");
    auto* panel = find<QScrollArea>("parameters");
    panel->ensureWidgetVisible(find("choice style=shop", panel));
    click(find("choice style=shop", panel));
  }
  Value shop() const { return must(Value::parse(text()))["variants"]["style"]["shop"]; }
  bool nodesAreAsAtFirst() const {
    return must(Value::parse(text()))["nodes"] == must(Value::parse(start))["nodes"];
  }
  /// The last row, where the top level's absent nodes are.
  int lastRow() const { return window->outliner().rows().size() - 1; }
  void clickEyeOfLastRow() const {
    window->outliner().verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
    click(window->outliner().viewport(),
          window->outliner().zoneRect(lastRow(), Outliner::Zone::Eye).center());
  }
  void dragRowOnto(const std::string& from, const std::string& onto) const {
    drag(window->outliner().viewport(), rowOf(from), rowOf(onto));
  }
};

TEST_F(VaryingScenes, GroupingKeepsFormulasAndThePlacesOfAllChoices) {
  openShop();
  selectNodes({"crate", "walls"});
  press("Ctrl+G");
  EXPECT_EQ(written("group")["children"]["walls"]["position"][1].text(), R"({"$expr": "floors * 1.5"})");
  EXPECT_TRUE(near(positionOf("walls"), {0, 1.5, 0}));
  EXPECT_TRUE(near(positionOf("crate"), {4, 0.25, 0}));
  toggleShop();
  selectNodes({"door"});
  press("Ctrl+G");
  EXPECT_EQ(world().parent(node("door")), node("group2"));
  EXPECT_TRUE(near(positionOf("door"), {-1, 0, 2}));
  toggleShop();
  EXPECT_TRUE(near(positionOf("door"), {1, 0, 0}));
  expectUndoneIn(2);
}

TEST_F(VaryingScenes, ANewParentThatWouldSpoilAFormulaOrAChoiceIsRefused) {
  openShop();
  dragRowOnto("walls", "crate");
  EXPECT_THAT(notice(), HasSubstr(R"(position of "walls" is computed as [0, floors * 1.5, 0])"));
  dragRowOnto("door", "yard");
  EXPECT_THAT(notice(), HasSubstr(R"(position of "door" is set by the choice "shop")"));
  EXPECT_EQ(text(), start);
  dragRowOnto("walls", "yard");
  EXPECT_EQ(written("yard")["children"]["walls"]["position"].text(), R"([0, {"$expr": "floors * 1.5"}, -3])");

  toggleShop();
  dragRowOnto("crate", "door");
  EXPECT_THAT(notice(), HasSubstr("Stop editing the choice"));
  dragRowOnto("crate", "yard");
  EXPECT_EQ(written("yard")["children"]["crate"]["position"].text(), "[4, 0.25, -3]");
  expectUndoneIn(2);
}

TEST_F(VaryingScenes, WhatIsAddedAndPaintedIsInTheEditedChoiceAlone) {
  openShop();
  toggleShop();
  chooseAsset("cart");
  press("B");
  clickAt({-4, 0, 0});
  press("Shift+B");
  dragBetween({-2, 0, 4}, {-1, 0, 4});
  press("W");
  EXPECT_THAT(named("cart"), ElementsAre("cart", "cart2", "cart3", "cart4"));
  EXPECT_EQ(shop()["__root"]["children"].size(), 4);

  // Its fields stay with it, and so do those of its parts.
  selectNodes({"cart"});
  enter(field<QLineEdit>("position", "y"), "3");
  EXPECT_EQ(shop()["__root"]["children"]["cart"]["position"][1], Value(3));
  selectNodes({"cart/body"});
  press("Del");
  EXPECT_EQ(shop()["__root"]["children"]["cart"]["overrides"]["body"]["removed"], Value(true));
  dragRowOnto("cart2", "door");
  EXPECT_TRUE(shop()["door"]["children"].find("cart2"));
  EXPECT_TRUE(near(positionOf("cart2"), {-2, 0.25, 4}));
  selectNodes({"cart3", "cart4"});
  press("Ctrl+G");
  EXPECT_EQ(shop()["__root"]["children"]["group"]["children"].size(), 2);
  dragRowOnto("plot", "group");
  EXPECT_THAT(notice(), HasSubstr("group exists only in shop"));
  EXPECT_TRUE(nodesAreAsAtFirst());
  toggleShop();
  EXPECT_TRUE(named("cart").empty());
  expectUndoneIn(6);
}

TEST_F(VaryingScenes, WhatIsDeletedOrErasedStaysInTheOtherChoices) {
  openShop();
  toggleShop();
  chooseAsset("cart");
  press("B");
  clickAt({4, 0.5, 0}, Qt::ShiftModifier);
  selectNodes({"yard"});
  press("Del");
  EXPECT_EQ(shop()["crate"].text() + shop()["yard"].text(), R"({"removed": true}{"removed": true})");
  EXPECT_FALSE(world().find("yard"));
  EXPECT_TRUE(nodesAreAsAtFirst());

  EXPECT_EQ(window->outliner().markOf(lastRow()), "removed");
  clickEyeOfLastRow();
  EXPECT_TRUE(world().find("yard"));
  EXPECT_FALSE(shop().find("yard"));
  toggleShop();
  EXPECT_TRUE(world().find("crate"));
  expectUndoneIn(3);
}

TEST_F(VaryingScenes, ACopyStandsWhereTheChoiceHasItsOriginal) {
  openShop();
  toggleShop();
  selectNodes({"door"});
  press("Ctrl+D");
  EXPECT_THAT(selection(), ElementsAre("door2"));
  EXPECT_EQ(shop()["__root"]["children"]["door2"].text(), R"({"position": [-1, 0, 2]})");
  press("Ctrl+D");
  press("Del");
  EXPECT_EQ(shop()["__root"]["children"].size(), 1);
  EXPECT_TRUE(nodesAreAsAtFirst());
  expectUndoneIn(3);
}

TEST_F(VaryingScenes, ANodeOfAnotherChoiceHasARowThatLeadsThere) {
  openShop();
  toggleShop();
  selectNodes({"plot"});
  press("Ctrl+D");
  toggleShop();
  command("Parameters and Variants");
  EXPECT_FALSE(world().find("plot2"));
  EXPECT_EQ(window->outliner().markOf(lastRow()), "other choice");
  clickEyeOfLastRow();
  EXPECT_TRUE(world().find("plot2"));
  EXPECT_TRUE(find("editingChoice"));
  EXPECT_TRUE(window->outliner().rows()[lastRow()].live());
}

TEST_F(VaryingScenes, ReplacingSwapsAFileInTheChoiceOrLetsACopyStandIn) {
  openShop();
  toggleShop();
  selectNodes({"crate", "door"});
  QStringList filters;
  willAnswer(qt(folder.path("lamp.scene.json")), [&] {
    if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget()))
      filters = dialog->nameFilters();
  });
  command("Replace With");
  EXPECT_THAT(filters.join(' ').toStdString(), HasSubstr("(*.scene.json *.glb *.gltf)"));
  EXPECT_EQ(shop()["crate"].text(), R"({"prefab": "lamp.scene.json"})");
  EXPECT_THAT(notice(), HasSubstr("In shop, door2 stands for door"));
  EXPECT_TRUE(near(positionOf("door2/bulb"), {-1, 2.5, 2}));
  EXPECT_FALSE(world().find("door"));
  EXPECT_THAT(selection(), ElementsAre("crate", "door2"));
  EXPECT_TRUE(nodesAreAsAtFirst());
  expectUndoneIn(1);
}

TEST_F(VaryingScenes, APartWithADotInItsNameIsHiddenInTheChoiceAlone) {
  folder.write("cart.scene.json", R"({"nodes": {"model": {"model": "wheels.gltf"}}})");
  folder.write(
      "wheels.gltf",
      R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Wheel.001"}]})");
  openShop();
  toggleShop();
  selectNodes({"crate/model/Wheel.001"});
  clickRow("crate/model/Wheel.001", Outliner::Zone::Eye);
  EXPECT_EQ(shop()["crate/model/Wheel.001"].text(), R"({"visible": false})");
  EXPECT_TRUE(nodesAreAsAtFirst());
  expectUndoneIn(1);
}

using AssetSearch = EditorTest;

TEST_F(AssetSearch, AnExactNameComesFirst) {
  for (const std::string name : {"dry-grass", "grass", "grass-trees"})
    folder.write(name + ".scene.json", kLamp);
  open();
  const QAbstractItemModel* model = find<QAbstractItemView>("assets")->model();
  enter(find("assetSearch"), "Grass");
  ASSERT_TRUE(eventually([&] { return model->rowCount() == 3; }));
  EXPECT_EQ(model->index(0, 0).data().toString(), "grass");
  EXPECT_EQ(model->index(1, 0).data().toString(), "dry-grass");
  enter(find("assetSearch"), "gras");
  EXPECT_EQ(model->index(0, 0).data().toString(), "dry-grass");
}

}  // namespace
}  // namespace diorama::editor
