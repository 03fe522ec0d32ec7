/// The tree of nodes. It paints the rows in view itself, so its costs do not grow with the scene as those of
/// QTreeView do, which lays out every top-level row.
#pragma once

#include <QAbstractScrollArea>
#include <QFontMetrics>
#include <QPoint>
#include <QRect>
#include <QString>
#include <QStringList>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "panels/outline_rows.hpp"
#include "panels/row_marks.hpp"
#include "stage/absent_nodes.hpp"
#include "stage/large_scenes.hpp"
#include "stage/panel.hpp"

class QLineEdit;
class QObject;
class QPainter;

namespace diorama::editor {

class Outliner : public QAbstractScrollArea, public Panel {
 public:
  /// The parts of a row that take a click.
  enum class Zone : std::uint8_t { Arrow, Name, Lock, Eye };

  Outliner();
  ~Outliner() override;

  const OutlineRows& rows() const { return *rows_; }
  /// In the coordinates of `viewport()`.
  QRect zoneRect(int row, Zone zone) const;
  /// What the open file does to the row's node: "overridden", "added", "removed", "below" for a closed row
  /// that hides one of those, or "". A node with a file that does not load is "broken", and one that only
  /// another choice has is "other choice". A cell may be "unloaded" or "kept".
  QString markOf(int row) const;
  /// The row's mark in Stage::display; for a closed row without one, that of the nodes below it.
  std::optional<Mark> differenceOf(int row) const;
  /// Opens a box over the row of the primary node. A search that hides that row is cleared.
  void beginRename();
  /// Renames the node to what is being typed.
  void commitTyping() { endRename(true); }
  /// Selects every row that the search lists.
  void selectMatches();
  /// A selected node that the search does not list, or null.
  NodeId hiddenSelected();
  void forget(const Stage& closed) override;

  Signal<NodeId, const std::string&> renamed;
  Signal<> frameWanted;
  /// The variant set and the choice that a node is in, which the user wants to see.
  Signal<const std::string&, const std::string&> choiceWanted;
  /// At this place on the screen.
  Signal<QPoint> menuWanted;
  /// The paths, the node that they were dropped on or in, and the child that they are to go ahead of.
  Signal<const QStringList&, NodeId, NodeId> filesDropped;

 protected:
  void attach() override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int, int) override;
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

  // In outliner_drops.cpp.
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dragMoveEvent(QDragMoveEvent* event) override;
  void dragLeaveEvent(QDragLeaveEvent* event) override;
  void dropEvent(QDropEvent* event) override;

  // In outliner_paint.cpp.
  void paintEvent(QPaintEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  /// Where dragged rows would land, and the line or row that shows it.
  struct Drop {
    NodeId parent;
    NodeId before;
    QRect mark;
  };

  int rowHeight() const { return fontMetrics().height() + 8; }
  QRect rowRect(int row) const;
  /// -1 below the last.
  int rowAt(QPoint point) const;
  void rowsChanged();
  void renewMarks();
  void showPrimary();
  /// The nodes that the search lists, once it has run to its end.
  std::vector<NodeId> matches();
  /// For a row that is not live; nothing while the rows are behind the scene.
  std::optional<AbsentNode> absentAt(int row) const;
  bool pressSwitch(int row, const QMouseEvent& event);
  void selectRow(int row, Qt::KeyboardModifiers modifiers);
  void stepSideways(int row, bool right);
  std::optional<Drop> dropAt(QPoint point) const;
  void endRename(bool keep);
  void paintRow(QPainter& painter, int row) const;
  void paintDifference(QPainter& painter, int row) const;
  void paintSwitches(QPainter& painter, int row) const;
  QString tipOf(int row) const;

  std::map<const Stage*, OutlineRows> trees_;
  OutlineRows* rows_ = nullptr;
  mutable std::optional<RowMarks> marks_;
  QLineEdit* search_;
  QLineEdit* nameBox_;
  NodeId renaming_;
  Delay searchOn_;
  Delay scrollOn_;
  Delay markSoon_{kAfterFirstPictureMilliseconds, [this] { renewMarks(); }};
  /// Where a range of rows starts.
  NodeId anchor_;
  int hovered_ = -1;
  QPoint pointer_;
  std::optional<QPoint> pressed_;
  bool dragging_ = false;
  /// Files are being dragged over the rows.
  bool receiving_ = false;
};

}  // namespace diorama::editor
