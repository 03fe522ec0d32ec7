/// The real window on a small project, driven with mouse and key events.
#pragma once

#include <QCoreApplication>
#include <QPoint>
#include <QString>
#include <QStringList>
#include <QTest>
#include <QTimer>
#include <QWidget>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "support/support.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {

using test::must;
using test::near;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Seen from straight ahead: two lamps with a crate between them.
inline constexpr const char* kStreet = R"({
  "diorama": 1,
  "nodes": {
    "view": { "camera": {}, "position": [0, 1, 10] },
    // By the bus stop.
    "lamp1": { "prefab": "lamp.scene.json", "position": [-3, 0, 0] },
    "lamp2": { "prefab": "lamp.scene.json", "position": [3, 0, 0] },
    "crate": { "mesh": { "kind": "box" }, "position": [0, 0.50, 0] }
  }
}
)";

inline constexpr const char* kLamp = R"({
  "nodes": {
    "pole": { "mesh": { "kind": "box", "size": [0.4, 2, 0.4] }, "position": [0, 1, 0] },
    "bulb": { "mesh": { "kind": "box" }, "position": [0, 2.5, 0] }
  }
}
)";

class EditorTest : public testing::Test {
 protected:
  EditorTest();
  ~EditorTest() override;

  /// Shows the window on this text as street.scene.json, beside the lamp.
  void open(const std::string& text = kStreet);
  /// The same for the file as it is.
  void reopen();

  Stage& stage() const { return window->stage(); }
  World& world() const { return stage().world(); }
  Viewport& viewport() const { return window->viewport(); }
  NodeId node(const std::string& address) const { return must(world().require(address)); }
  Vec3 positionOf(const std::string& address) const { return world().worldMatrix(node(address)).position(); }
  std::vector<std::string> selection() const;
  std::string text() const { return stage().scene().text(); }
  /// A node as the text defines it now.
  Value written(const std::string& key) const { return must(Value::parse(text()))["nodes"][key]; }
  std::size_t steps() const { return stage().workspace().historyPosition(); }
  /// What the viewport is telling the user; "" when it shows no notice.
  std::string notice() const;

  /// The visible widget of this name.
  template <class T = QWidget>
  T* find(const QString& name, const QWidget* within = nullptr) const {
    QCoreApplication::processEvents();
    for (T* widget : (within ? within : window.get())->findChildren<T*>(name)) {
      if (widget->isVisible()) return widget;
    }
    throw std::runtime_error("no widget " + name.toStdString() + " is on show");
  }
  /// The inspector's row for a field, or a widget in it.
  template <class T>
  T* field(const QString& row, const QString& name = {}) const {
    return find<T>(name, find(row, &window->inspector()));
  }

  // Input. It goes through the window, as the window system's would.

  void press(const char* keys) const;
  void type(const QString& text) const;
  void mouse(QTest::MouseAction action, QWidget* widget, QPoint at, Qt::MouseButton button = Qt::LeftButton,
             Qt::KeyboardModifiers modifiers = {}) const;
  void click(QWidget* widget, std::optional<QPoint> at = {}, Qt::KeyboardModifiers modifiers = {}) const;
  /// Presses and moves, in several steps, but does not let go.
  void hold(QWidget* widget, QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton,
            Qt::KeyboardModifiers modifiers = {}) const;
  void drag(QWidget* widget, QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton,
            Qt::KeyboardModifiers modifiers = {}) const;
  /// Clicks a box, and replaces its text.
  void enter(QWidget* box, const QString& text) const;

  QPoint pixelOf(Vec3 point) const;
  QPoint gripOf(Handle handle) const;
  QPoint rowOf(const std::string& address, Outliner::Zone zone = Outliner::Zone::Name) const;
  void clickRow(const std::string& address, Outliner::Zone zone = Outliner::Zone::Name,
                Qt::KeyboardModifiers modifiers = {}) const;
  void showPanel(const QString& name) const;
  /// Clicks an entry of the menu that is open.
  static void choose(const QString& entry);
  /// Runs a command that has no shortcut.
  void command(const QString& name) const;

  /// Answers the next dialog: by pressing this button, or else by typing this and Enter. A dialog that no
  /// answer waits for fails the test.
  /// `meanwhile` happens while that dialog is open.
  void willAnswer(const QString& answer, std::function<void()> meanwhile = {}) {
    answers_ << answer;
    meanwhile_.push_back(std::move(meanwhile));
  }
  static bool eventually(const std::function<bool()>& condition);

  test::TempFolder folder;
  Launch launch;
  std::unique_ptr<MainWindow> window;
  /// The text of each dialog so far.
  std::vector<std::string> asked;

 private:
  void answerDialog();

  QStringList answers_;
  std::deque<std::function<void()>> meanwhile_;
  QTimer dialogWatch_;
};

}  // namespace diorama::editor
