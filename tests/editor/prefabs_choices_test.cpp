#include <QAbstractItemView>
#include <QApplication>
#include <QFileDialog>
#include <QScrollArea>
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
  dragRowOnto("walls", "yard");
  EXPECT_THAT(notice(), HasSubstr("position of walls is computed as [0, floors * 1.5, 0]"));
  dragRowOnto("door", "yard");
  EXPECT_THAT(notice(), HasSubstr("position of door is set by the choice shop"));
  EXPECT_EQ(text(), start);
  dragRowOnto("walls", "plot");
  EXPECT_EQ(written("plot")["children"]["walls"]["position"][1].text(), R"({"$expr": "floors * 1.5"})");

  toggleShop();
  dragRowOnto("crate", "door");
  EXPECT_THAT(notice(), HasSubstr("Stop editing the choice"));
  dragRowOnto("crate", "yard");
  EXPECT_EQ(written("yard")["children"]["crate"]["position"].text(), "[4, 0.25, -3]");
  expectUndoneIn(2);
}

TEST_F(VaryingScenes, WhatReachesEveryChoiceSaysSo) {
  openShop();
  selectNodes({"plot"});
  press("Del");
  EXPECT_EQ(notice(), "");
  toggleShop();
  selectNodes({"yard"});
  press("Del");
  EXPECT_THAT(notice(), HasSubstr("Deleting reaches every choice, and not only shop"));
  chooseAsset("cart");
  press("B");
  clickAt({4, 0.5, 0}, Qt::ShiftModifier);
  EXPECT_THAT(notice(), HasSubstr("Erasing reaches every choice"));

  selectNodes({"door"});
  QStringList filters;
  willAnswer(qt(folder.path("lamp.scene.json")), [&] {
    if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget()))
      filters = dialog->nameFilters();
  });
  command("Replace With");
  EXPECT_THAT(notice(), HasSubstr("Replacing reaches every choice"));
  EXPECT_THAT(filters.join(' ').toStdString(), HasSubstr("(*.scene.json *.glb *.gltf)"));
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
