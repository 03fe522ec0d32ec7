/// A box that finds any command of the menus by a few letters of its name, and runs it.
#pragma once

#include <QAction>
#include <QFrame>
#include <QPointer>
#include <QString>
#include <vector>

class QLineEdit;
class QMainWindow;
class QMenu;
class QTreeWidget;

namespace diorama::editor {

class CommandSearch : public QFrame {
 public:
  explicit CommandSearch(QMainWindow& window);

  /// Shows it, with the commands that the window's menus hold now.
  void open();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Entry {
    QPointer<QAction> action;
    QString name;
    /// The menus that lead to it.
    QString place;
    bool enabled = false;
  };

  void collect(QMenu& menu, const QString& place, bool enabled);
  void list();
  void fit();
  void dismiss();
  void runCurrent();

  QMainWindow& window_;
  QLineEdit* words_;
  QTreeWidget* rows_;
  std::vector<Entry> entries_;
  QPointer<QWidget> formerFocus_;
};

}  // namespace diorama::editor
