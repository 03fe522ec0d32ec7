

#include <QClipboard>
#include <QGuiApplication>
#include <QPoint>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class OutlinerTest : public EditorTest {
 protected:
  using Zone = Outliner::Zone;

  /// Each row as its indent, name and mark.
  std::string outline() const {
    const OutlineRows& rows = window->outliner().rows();
    std::string list;
    for (int row = 0; row < rows.size(); ++row) {
      const std::string mark = window->outliner().markOf(row).toStdString();
      list += std::string(row > 0 ? " " : "") + std::string(rows[row].depth, '>') +
              (rows[row].live() ? world().name(rows[row].node) : "") + (mark.empty() ? "" : ":" + mark);
    }
    return list;
  }

  void dragRow(const std::string& from, const std::string& onto, int below) const {
    drag(window->outliner().viewport(), rowOf(from), rowOf(onto) + QPoint(0, below));
  }
};

TEST_F(OutlinerTest, PartsAreListedAndMarked) {
  open(R"({"nodes": {"lamp": {"prefab": "lamp.scene.json", "overrides": {
    "pole": {"scale": 2, "children": {"sign": {}}}, "bulb": {"removed": true}}}, "last": {}}})");
  EXPECT_EQ(outline(), "lamp:below last");
  clickRow("lamp", Zone::Arrow);
  clickRow("lamp/pole", Zone::Arrow);
  EXPECT_EQ(outline(), "lamp >pole:overridden >>sign:added >:removed last");
  click(window->outliner().viewport(), window->outliner().zoneRect(3, Zone::Eye).center());
  EXPECT_EQ(outline(), "lamp >pole:overridden >>sign:added >bulb last");
  clickRow("lamp", Zone::Arrow);
  EXPECT_EQ(outline(), "lamp:below last");
}

TEST_F(OutlinerTest, PointerAndKeysSelect) {
  open();
  clickRow("lamp1");
  clickRow("crate", Zone::Name, Qt::ShiftModifier);
  EXPECT_THAT(selection(), ElementsAre("lamp1", "lamp2", "crate"));
  clickRow("lamp2", Zone::Name, Qt::ControlModifier);
  EXPECT_THAT(selection(), ElementsAre("lamp1", "crate"));
  for (const char* key : {"Up", "Right", "Down"}) press(key);
  EXPECT_THAT(selection(), ElementsAre("lamp2/pole"));

  press("Ctrl+F");
  type("BUL");
  ASSERT_TRUE(eventually([&] { return outline() == "bulb bulb"; })) << outline();
  clickRow("lamp1/bulb");
  enter(find("outlinerSearch"), "");
  EXPECT_EQ(outline(), "view lamp1 >pole >bulb lamp2 >pole >bulb crate");
}

TEST_F(OutlinerTest, DraggingReordersAndReparentsInPlace) {
  open();
  dragRow("crate", "lamp1", -9);
  EXPECT_EQ(outline(), "view crate lamp1 lamp2");
  dragRow("view", "lamp1", 9);
  EXPECT_EQ(outline(), "crate lamp1 view lamp2");
  dragRow("lamp2", "crate", 0);
  EXPECT_EQ(outline(), "crate >lamp2 lamp1 view");
  EXPECT_TRUE(near(positionOf("lamp2"), {3, 0, 0}));
  dragRow("crate", "lamp2", 0);
  EXPECT_EQ(steps(), 3) << "a node cannot go under its own child";
  for (int i = 0; i < 3; ++i) press("Ctrl+Z");
  EXPECT_EQ(text(), kStreet);
}

TEST_F(OutlinerTest, SwitchesAndRenamesAreEdits) {
  open();
  clickRow("crate", Zone::Eye);
  clickRow("crate", Zone::Lock);
  EXPECT_FALSE(world().visible(node("crate")));
  EXPECT_TRUE(world().locked(node("crate")));
  clickRow("crate", Zone::Eye);
  clickRow("crate", Zone::Lock);
  EXPECT_EQ(text(), kStreet);

  clickRow("crate");
  press("F2");
  type("chest");
  press("Return");
  EXPECT_EQ(outline(), "view lamp1 lamp2 chest");
  EXPECT_THAT(selection(), ElementsAre("chest"));
  EXPECT_EQ(folder.read("street.scene.json"), kStreet) << "it waits for a save";
}

TEST_F(OutlinerTest, NodesAreCopiedGroupedAndDeleted) {
  open();
  clickRow("lamp1");
  press("Ctrl+D");
  EXPECT_THAT(selection(), ElementsAre("lamp3"));
  press("Del");
  clickRow("crate");
  press("Ctrl+C");
  EXPECT_TRUE(must(Value::parse(QGuiApplication::clipboard()->text().toStdString()))["nodes"].find("crate"));
  press("Ctrl+V");
  clickRow("lamp2", Zone::Name, Qt::ControlModifier);
  press("Ctrl+G");

  EXPECT_EQ(outline(), "view lamp1 group >lamp2 >crate2 crate");
  EXPECT_TRUE(near(positionOf("crate2"), {0, 0.5, 0}));

  QGuiApplication::clipboard()->setText("not a scene");
  press("Ctrl+V");
  EXPECT_THAT(notice(), HasSubstr("no scene text"));
  clickRow("view");
  press("Del");
  EXPECT_THAT(notice(), HasSubstr("last camera"));
  EXPECT_TRUE(world().find("view"));
}

}  // namespace
}  // namespace diorama::editor
