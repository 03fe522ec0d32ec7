// A screen reader has a name for each control.
#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSlider>
#include <QAccessible>
#include <QComboBox>
#include <QDockWidget>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <algorithm>
#include <iterator>
#include <set>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

/// A reader speaks of these through the control that they belong to.
bool isPartOfAControl(const QWidget& widget) {
  if (qobject_cast<const QScrollBar*>(&widget) || qobject_cast<const QHeaderView*>(&widget)) return true;
  for (const QWidget* above = widget.parentWidget(); above; above = above->parentWidget()) {
    if (qobject_cast<const QComboBox*>(above) || above->inherits("QAbstractSpinBox")) return true;
  }
  return widget.focusProxy() != nullptr && !qobject_cast<const QAbstractItemView*>(&widget);
}

bool isControl(const QWidget& widget) {
  return (widget.focusPolicy() != Qt::NoFocus || qobject_cast<const QAbstractButton*>(&widget) ||
          qobject_cast<const QAbstractSlider*>(&widget) || qobject_cast<const QAbstractItemView*>(&widget) ||
          qobject_cast<const QLineEdit*>(&widget)) &&
         !isPartOfAControl(widget);
}

std::string placeOfControl(const QWidget& widget) {
  QString place = widget.metaObject()->className();
  for (const QObject* above = &widget; above; above = above->parent()) {
    if (!above->objectName().isEmpty()) place.prepend(above->objectName() + " > ");
  }
  return place.toStdString();
}

class AccessibleNames : public EditorTest {
 protected:
  /// Looks at all the window's widgets, those of hidden panels too.
  void survey() {
    QTest::qWait(50);
    for (QWidget* widget : window->findChildren<QWidget*>()) {
      if (!isControl(*widget)) continue;
      const QAccessibleInterface* face = QAccessible::queryAccessibleInterface(widget);
      const bool spoken = face != nullptr && !face->text(QAccessible::Name).trimmed().isEmpty();
      (spoken ? named : widget->isVisible() ? nameless : namelessWhileHidden).insert(placeOfControl(*widget));
    }
  }

  std::set<std::string> named;
  std::set<std::string> nameless;
  /// Such a control may get its name as it appears, and fails only if it was never seen with one.
  std::set<std::string> namelessWhileHidden;
};

TEST_F(AccessibleNames, EveryControlOfTheWindowHasOne) {
  folder.write("all.lua", R"(return { fields = { on = { type = "boolean" }, count = { type = "number" },
    words = { type = "string" }, aim = { type = "vec3" }, tint = { type = "color" }, at = { type = "ref" },
    stops = { type = "number", array = true }, notes = { type = "any" } } })");
  folder.write("hut.scene.json", R"({"diorama": 2, "params": {"paint": "#d6453d", "floors": 2},
    "nodes": {"wall": {"mesh": {"kind": "box"}, "material": {"color": {"$param": "paint"}}}}})");
  open(R"({"diorama": 2, "scripts": {"All": "all.lua"}, "params": {"night": false}, "nodes": {
    "view": {"camera": {}, "position": [0, 1, 10]},
    "sun": {"light": {"kind": "spot"}},
    "crate": {"mesh": {"kind": "box"}, "tags": ["wood"],
              "components": {"All": {"stops": [1]}, "Collider": {}, "Body": {}, "Text": {"text": "Hi"}}},
    "hut": {"prefab": "hut.scene.json", "args": {"floors": 3}, "overrides": {"wall": {"position": [1, 0, 0]}}}}})");
  press("Ctrl+2");
  survey();
  for (const char* address : {"view", "sun", "crate", "hut", "hut/wall"}) {
    stage().select({node(address)});
    survey();
  }
  // Some panels fill themselves only while they are on show.
  stage().select({});
  command("Parameters and Variants");
  for (QDockWidget* dock : window->findChildren<QDockWidget*>()) {
    dock->show();
    dock->raise();
    survey();
  }
  std::ranges::set_difference(namelessWhileHidden, named, std::inserter(nameless, nameless.end()));
  EXPECT_GT(named.size(), 80);
  for (const std::string& control : nameless) ADD_FAILURE() << "no accessible name: " << control;
}

}  // namespace
}  // namespace diorama::editor
