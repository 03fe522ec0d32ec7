#include "editor_test.hpp"

#include <QAction>
#include <QApplication>
#include <QChar>
#include <QDialog>
#include <QDir>
#include <QFileDialog>
#include <QKeyCombination>
#include <QKeySequence>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QObject>
#include <QPoint>
#include <QPushButton>
#include <QSettings>
#include <QStandardPaths>
#include <QString>
#include <QTabBar>
#include <QTest>
#include <QTimer>
#include <QWidget>
#include <QWindow>
#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace diorama::editor {

EditorTest::EditorTest() {
  QSettings().clear();
  // Shadows are slow on the software rasteriser, and nothing here looks at them.
  QSettings().setValue("view/shadows", false);
  QDir(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved").removeRecursively();
  folder.write("lamp.scene.json", kLamp);
  QObject::connect(&dialogWatch_, &QTimer::timeout, &dialogWatch_, [this] {
    // An answer may lead to another dialog, which this timer must be free to notice.
    if (QApplication::activeModalWidget()) QTimer::singleShot(0, &dialogWatch_, [this] { answerDialog(); });
  });
  dialogWatch_.start(10);
}

EditorTest::~EditorTest() {
  EXPECT_TRUE(answers_.isEmpty()) << "no dialog came for " << answers_.join(", ").toStdString();
  while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
  window.reset();
}

void EditorTest::answerDialog() {
  auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
  if (!dialog || dialog->objectName() == "progress" || dialog->property("answered").toBool()) return;
  std::string& said = asked.emplace_back();
  for (const QLabel* label : dialog->findChildren<QLabel*>()) said += label->text().toStdString() + "\n";
  if (answers_.isEmpty()) {
    ADD_FAILURE() << "unexpected dialog: " << said;
    return dialog->reject();
  }
  const QString answer = answers_.takeFirst();
  if (meanwhile_.front()) meanwhile_.front()();
  meanwhile_.pop_front();
  for (QPushButton* button : dialog->findChildren<QPushButton*>()) {
    if (button->text() != answer) continue;
    // The timer may notice a dialog again while it closes, and must not give it the next answer too.
    dialog->setProperty("answered", true);
    return button->click();
  }
  auto* box = dialog->findChild<QLineEdit*>(qobject_cast<QFileDialog*>(dialog) ? "fileNameEdit" : QString());
  ASSERT_TRUE(box) << said << "offers no " << answer.toStdString();
  box->setText(answer);
  QTest::keyClick(box, Qt::Key_Return);
}

void EditorTest::open(const std::string& text) {
  folder.write("street.scene.json", text);
  reopen();
}

void EditorTest::reopen() {
  window.reset();
  window = std::make_unique<MainWindow>(launch);
  must(window->tabs().open(folder.path("street.scene.json")));
  window->resize(1000, 700);
  window->show();
  window->activateWindow();
  if (!QTest::qWaitForWindowActive(window.get())) throw std::runtime_error("the window did not appear");
}

std::vector<std::string> EditorTest::selection() const {
  std::vector<std::string> addresses;
  for (const NodeId selected : stage().selection()) addresses.push_back(world().address(selected));
  return addresses;
}

std::string EditorTest::notice() const {
  QCoreApplication::processEvents();
  for (const QLabel* label : window->findChildren<QLabel*>("notice")) {
    if (label->isVisible()) return label->text().toStdString();
  }
  return "";
}

bool EditorTest::eventually(const std::function<bool()>& condition) {
  return QTest::qWaitFor(condition, 20'000);
}

void EditorTest::press(const char* keys) const {
  // With no window manager, nothing gives the focus back after a dialog.
  window->activateWindow();
  ASSERT_TRUE(eventually([&] { return window->isActiveWindow(); }));
  const QKeyCombination key = QKeySequence(keys)[0];
  QTest::keyClick(window->windowHandle(), key.key(), key.keyboardModifiers());
}

void EditorTest::type(const QString& text) const {
  for (const QChar letter : text) QTest::keyClick(window->windowHandle(), letter.toLatin1());
}

void EditorTest::mouse(QTest::MouseAction action, QWidget* widget, QPoint at, Qt::MouseButton button,
                       Qt::KeyboardModifiers modifiers) const {
  QTest::mouseEvent(action, window->windowHandle(), button, modifiers, widget->mapTo(window.get(), at));
}

void EditorTest::click(QWidget* widget, std::optional<QPoint> at, Qt::KeyboardModifiers modifiers) const {
  if (window->inspector().isAncestorOf(widget)) window->inspector().ensureWidgetVisible(widget);
  mouse(QTest::MouseClick, widget,
        at.value_or(QPoint(std::min(widget->width() / 2, 30), widget->height() / 2)), Qt::LeftButton,
        modifiers);
}

void EditorTest::hold(QWidget* widget, QPoint from, QPoint to, Qt::MouseButton button,
                      Qt::KeyboardModifiers modifiers) const {
  mouse(QTest::MousePress, widget, from, button, modifiers);
  for (int step = 1; step <= 3; ++step) {
    mouse(QTest::MouseMove, widget, from + (to - from) * step / 3, Qt::NoButton, modifiers);
  }
}

void EditorTest::drag(QWidget* widget, QPoint from, QPoint to, Qt::MouseButton button,
                      Qt::KeyboardModifiers modifiers) const {
  hold(widget, from, to, button, modifiers);
  mouse(QTest::MouseRelease, widget, to, button, modifiers);
}

void EditorTest::enter(QWidget* box, const QString& text) const {
  click(box);
  press("Ctrl+A");
  if (text.isEmpty()) press("Del");
  type(text);
  press("Return");
}

QPoint EditorTest::pixelOf(Vec3 point) const {
  return toPoint(viewport().view().project(point, viewport().viewSize()).value()).toPoint();
}

QPoint EditorTest::gripOf(Handle handle) const {
  return toPoint(viewport().gizmo().value().grip(handle).value()).toPoint();
}

QPoint EditorTest::rowOf(const std::string& address, Outliner::Zone zone) const {
  const int row = window->outliner().rows().find(node(address));
  if (row < 0) throw std::runtime_error(address + " has no row");
  return window->outliner().zoneRect(row, zone).center();
}

void EditorTest::clickRow(const std::string& address, Outliner::Zone zone,
                          Qt::KeyboardModifiers modifiers) const {
  click(window->outliner().viewport(), rowOf(address, zone), modifiers);
}

void EditorTest::showPanel(const QString& name) const {
  for (QTabBar* bar : window->findChildren<QTabBar*>()) {
    for (int tab = 0; tab < bar->count() && bar->isVisible(); ++tab) {
      if (bar->tabText(tab).startsWith(name)) return click(bar, bar->tabRect(tab).center());
    }
  }
  FAIL() << "no panel " << name.toStdString();
}

void EditorTest::choose(const QString& entry) {
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  ASSERT_TRUE(menu);
  for (QAction* action : menu->actions()) {
    if (action->text().remove('&') != entry) continue;
    return QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
  }
  menu->close();
  FAIL() << "the menu has no " << entry.toStdString();
}

void EditorTest::command(const QString& name) const {
  auto* action = window->findChild<QAction*>(name);
  ASSERT_TRUE(action && action->isEnabled()) << name.toStdString();
  action->trigger();
}

}  // namespace diorama::editor
