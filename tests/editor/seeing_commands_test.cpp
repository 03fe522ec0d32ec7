// The search for commands.
#include <QAction>
#include <QKeySequence>
#include <QLineEdit>
#include <QTreeWidget>
#include <set>
#include <string>
#include <vector>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class CommandSearching : public EditorTest {
 protected:
  void SetUp() override { open(); }

  void search(const QString& words) const {
    press("Ctrl+K");
    type(words);
  }
  QTreeWidget* rows() const { return find<QTreeWidget>("commandRows"); }
  std::string row(int number) const {
    const QTreeWidgetItem* item = rows()->topLevelItem(number);
    return (item->text(0) + "|" + item->text(1) + "|" + item->text(2)).toStdString();
  }
  bool isOpen() const { return window->findChild<QWidget*>("commandSearch")->isVisible(); }
};

TEST_F(CommandSearching, EnterRunsTheBestMatchAndLettersAreNoShortcuts) {
  clickRow("crate");
  search("LOCK OR");
  EXPECT_EQ(row(0), "Lock or Unlock|Node|L");
  EXPECT_EQ(steps(), 0);
  press("Return");
  EXPECT_TRUE(world().locked(node("crate")));
  EXPECT_FALSE(isOpen());
  EXPECT_TRUE(window->outliner().hasFocus());
}

TEST_F(CommandSearching, WordsMatchTheMenusTooAndTheArrowsAndThePointerChoose) {
  search("sphere add");
  EXPECT_EQ(row(0), "Sphere|Add|");
  EXPECT_EQ(row(1), "Sphere|Node ▸ Add Root|");
  press("Down");
  EXPECT_EQ(rows()->currentIndex().row(), 1);
  press("Up");
  press("Return");
  EXPECT_EQ(written("sphere")["mesh"]["kind"].text(), "\"sphere\"");

  search("panels hist");
  click(rows()->viewport(), rows()->visualItemRect(rows()->topLevelItem(0)).center());
  EXPECT_FALSE(isOpen());
  EXPECT_TRUE(window->findChild<QWidget*>("History")->isHidden());
}

TEST_F(CommandSearching, NothingRunsForADisabledCommandOrNoMatch) {
  for (const char* words : {"delete", "qqq"}) {
    search(words);
    press("Return");
    EXPECT_TRUE(isOpen()) << words;
    press("Esc");
    EXPECT_FALSE(isOpen());
  }
  search("qqq");
  EXPECT_EQ(row(0), "No command has these words.||");
  click(&viewport(), QPoint(20, viewport().height() - 20));
  EXPECT_FALSE(isOpen());
  EXPECT_EQ(text(), kStreet);
}

TEST_F(CommandSearching, NoTwoCommandsOfTheWindowShareANameOrAShortcut) {
  std::set<std::string> taken;
  for (const QAction* action : window->findChildren<QAction*>(Qt::FindDirectChildrenOnly)) {
    if (action->objectName().isEmpty()) continue;
    const std::string name = action->objectName().toStdString();
    EXPECT_TRUE(taken.insert("name " + name).second) << name;
    for (const QKeySequence& keys : action->shortcuts())
      EXPECT_TRUE(keys.isEmpty() || taken.insert(keys.toString().toStdString()).second) << name;
  }
  EXPECT_TRUE(taken.contains("Ctrl+K"));
}

}  // namespace
}  // namespace diorama::editor
