/// A bar beside the viewport that shows only while it has something to say about the current scene.
#pragma once

#include <QString>
#include <QStringList>
#include <QWidget>
#include <functional>
#include <unordered_map>

#include "stage/panel.hpp"

class QHBoxLayout;
class QLabel;
class QPushButton;
class QTreeWidget;

namespace diorama::editor {

class MainWindow;

class Strip : public QWidget, public Panel {
 protected:
  /// It puts itself below the viewport, and follows the window's tabs.
  Strip(MainWindow& window, const QString& name, const QColor& accent);

  MainWindow& editor() const { return window_; }
  void setHeading(const QString& text);
  /// `run` is not called during a drag.
  QPushButton* addButton(const QString& text, const QString& name, const std::function<void()>& run);
  QTreeWidget* addList(const QString& name, const QString& accessibleName, const QStringList& columns);
  /// Replaces either the stage's marks of conflicts, or all its other marks. Conflicts win on a node.
  void replaceMarks(bool ofConflicts, const std::unordered_map<NodeId, Mark>& marks) const;

 private:
  MainWindow& window_;
  QHBoxLayout* bar_;
  QLabel* heading_;
};

}  // namespace diorama::editor
