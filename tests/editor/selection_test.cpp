// Commands reach no node that the user cannot see or has locked, and treat each of several nodes as its own.

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

using SelectionTest = EditorTest;

/// A locked wall with a sign on it stands in front of a crate.
constexpr const char* kLockedWall = R"({"nodes": {"view": {"camera": {}, "position": [0, 0, 10]},
  "yard": {"children": {"wall": {"mesh": {"kind": "box", "size": [4, 4, 1]}, "position": [0, 0, 2], "locked": true,
    "children": {"sign": {"mesh": {"kind": "box"}, "position": [1.5, 1.5, 1]}}}}},
  "crate": {"mesh": {"kind": "box"}},
  "floor": {"locked": true},
  "ghost": {"visible": false}}})";

TEST_F(SelectionTest, SelectAllTakesTheRowsThatASearchShows) {
  open();
  enter(find("outlinerSearch"), "bulb");
  press("Ctrl+A");
  EXPECT_THAT(selection(), ElementsAre("lamp1/bulb", "lamp2/bulb"));
}

TEST_F(SelectionTest, SelectAllLeavesOutLockedAndHiddenNodes) {
  open(kLockedWall);
  press("Ctrl+A");
  EXPECT_THAT(selection(), ElementsAre("view", "yard", "crate"));
  EXPECT_THAT(notice(), HasSubstr("2 locked or hidden"));
}

TEST_F(SelectionTest, ARowThatTheSearchHidesIsRenamedAndNotDeletedUnasked) {
  open();
  clickRow("crate");
  enter(find("outlinerSearch"), "lamp");
  willAnswer("Cancel");
  press("Del");
  EXPECT_THAT(asked.at(0), HasSubstr("crate is selected, but the search hides it"));
  press("F2");
  type("hall");
  press("Ctrl+S");
  EXPECT_THAT(folder.read("street.scene.json"), HasSubstr(R"("hall": {)"));
  EXPECT_EQ(steps(), 1) << "no letter ran as a shortcut";
}

TEST_F(SelectionTest, ThePointerPassesOverALockedNodeAndItsChildren) {
  open(kLockedWall);
  click(&viewport(), pixelOf({0.2, -0.2, 0.5}));
  EXPECT_THAT(selection(), ElementsAre("crate"));
  click(&viewport(), pixelOf({1.5, 1.5, 3.5}));
  mouse(QTest::MouseDClick, &viewport(), pixelOf({1.5, 1.5, 3.5}));
  EXPECT_THAT(selection(), ElementsAre());
  press("M");
  drag(&viewport(), pixelOf({-3, 3.5, 0}), pixelOf({3.5, -3, 0}));
  EXPECT_THAT(selection(), ElementsAre("crate"));
  stage().select({node("sign")});
  EXPECT_FALSE(viewport().gizmo());
}

TEST_F(SelectionTest, CommandsAskBeforeTheyTouchWhatIsLocked) {
  open(kLockedWall);
  clickRow("crate");
  press("Ctrl+C");
  const QString copied = QGuiApplication::clipboard()->text();
  stage().select({node("sign")});
  for (const char* keys : {"Del", "Ctrl+X", "Ctrl+D", "Ctrl+V", "Ctrl+G"}) {
    willAnswer("Cancel");
    press(keys);
  }
  for (const auto& [from, onto] : {std::pair{"sign", "crate"}, std::pair{"crate", "wall"}}) {
    willAnswer("Cancel");
    drag(window->outliner().viewport(), rowOf(from), rowOf(onto));
  }
  stage().select({node("yard")});
  willAnswer("Cancel");
  press("Del");
  EXPECT_THAT(asked, testing::AllOf(testing::SizeIs(8), testing::Each(HasSubstr("wall is locked"))));
  EXPECT_EQ(text(), kLockedWall);
  EXPECT_EQ(QGuiApplication::clipboard()->text(), copied);
  willAnswer("Delete Anyway");
  press("Del");
  EXPECT_FALSE(world().find("wall"));
}

TEST_F(SelectionTest, DraggingOrSteppingANumberThatDiffersAddsToEach) {
  open(R"({"nodes": {"a": {"light": {"kind": "point", "intensity": 1, "range": 4}, "position": [1, 7, 0]},
    "b": {"light": {"kind": "point", "intensity": 20}, "position": [-2, 8, 0], "rotation": [0, 1, 0, 0]}}})");
  press("Ctrl+A");
  drag(field<QLineEdit>("position", "x"), {10, 8}, {60, 8});
  click(field<QLineEdit>("position", "y"));
  press("Up");
  EXPECT_EQ(written("a")["position"].text(), "[1.5, 7.1, 0]");
  EXPECT_EQ(written("b")["position"].text(), "[-1.5, 8.1, 0]");
  drag(field<QLineEdit>("light.intensity"), {60, 8}, {10, 8});
  drag(field<QLineEdit>("light.range"), {10, 8}, {20, 8});
  EXPECT_EQ(written("a")["light"].text(), R"({"kind": "point", "intensity": 0, "range": 5})");
  EXPECT_EQ(written("b")["light"].text(), R"({"kind": "point", "intensity": 15})");
  EXPECT_EQ(steps(), 4);
}

TEST_F(SelectionTest, ListsThatDifferKeepTheItemsThatAreNotShared) {
  open(R"({"nodes": {"a": {"tags": ["red", "loot"]}, "b": {"tags": ["loot", "big", "old"]}}})");
  press("Ctrl+A");
  EXPECT_NO_THROW(field<QLabel>("tags", "otherItems"));
  EXPECT_EQ(field<QLineEdit>("tags")->text(), "loot");
  enter(field<QLineEdit>("tags"), "gold");
  click(field<QToolButton>("tags", "addItem"));
  EXPECT_THAT(world().tags(node("a")), ElementsAre("red", "gold", "tag"));
  click(field<QToolButton>("tags", "removeItem"));
  EXPECT_THAT(world().tags(node("a")), ElementsAre("red", "tag"));
  EXPECT_THAT(world().tags(node("b")), ElementsAre("big", "old", "tag"));
}

TEST_F(SelectionTest, ChoosingAKindLeavesTheNodesThatHaveItAlready) {
  open(R"({"nodes": {"a": {"mesh": {"kind": "box", "size": 3}}, "b": {"mesh": {"kind": "plane"}}}})");
  press("Ctrl+A");
  EXPECT_ANY_THROW(find("mesh.size")) << "two numbers and three are not one field";
  QTest::keyClick(field<QComboBox>("mesh.kind"), Qt::Key_Down);
  EXPECT_EQ(written("a")["mesh"].text(), R"({"kind": "box", "size": 3})");
  EXPECT_EQ(written("b")["mesh"].text(), R"({"kind": "box"})");
}

}  // namespace
}  // namespace diorama::editor
