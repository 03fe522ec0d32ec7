#include "panels/outliner.hpp"

#include <QAction>
#include <QApplication>
#include <QContextMenuEvent>
#include <QEvent>
#include <QFrame>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMouseEvent>
#include <QObject>
#include <QPainter>
#include <QResizeEvent>
#include <QScrollBar>
#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

constexpr int kIndent = 14;
/// The indents shrink where they would leave a name less than this.
constexpr int kLeastNameWidth = 150;
constexpr int kSwitchWidth = 22;
constexpr int kScrollMilliseconds = 50;

}  // namespace

Outliner::Outliner()
    : search_(new QLineEdit(this)),
      nameBox_(new QLineEdit(viewport())),
      searchOn_(0,
                [this] {
                  if (rows_->searchFurther()) searchOn_.start();
                  rowsChanged();
                }),
      scrollOn_(kScrollMilliseconds, [this] {
        const int step = pointer_.y() < 0 ? -1 : pointer_.y() > viewport()->height() ? 1 : 0;
        verticalScrollBar()->setValue(verticalScrollBar()->value() + step);
        if (dragging_) scrollOn_.start();
      }) {
  setObjectName("outliner");
  setAccessibleName("Outliner");
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::StrongFocus);
  setAcceptDrops(true);
  viewport()->setMouseTracking(true);

  search_->setObjectName("outlinerSearch");
  search_->setAccessibleName("Search the outliner");
  search_->setPlaceholderText("Search names and tags");
  search_->setClearButtonEnabled(true);
  search_->addAction(makeIcon(Icon::Search, colors::kDim), QLineEdit::LeadingPosition);
  setViewportMargins(0, rowHeight() + 14, 0, 0);
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
    rows_->search(text);
    searchOn_.start();
    showPrimary();
  });
  connect(search_, &QLineEdit::returnPressed, this, [this] { setFocus(); });
  nameBox_->setObjectName("nameBox");
  nameBox_->setAccessibleName("New name");
  nameBox_->hide();
  nameBox_->installEventFilter(this);
}

Outliner::~Outliner() {
  for (const auto& [owner, tree] : trees_) tree.remember();
}

void Outliner::forget(const Stage& closed) {
  if (const auto tree = trees_.extract(&closed)) tree.mapped().remember();
}

void Outliner::attach() {
  endRename(false);
  const auto [tree, isNew] = trees_.try_emplace(&stage(), stage().scene());
  rows_ = &tree->second;
  search_->clear();
  if (!isNew) rows_->search("");
  marks_.emplace(stage());
  if (isLargeScene(stage())) {
    marks_->edited();
    markSoon_.restart();
  }
  follow(stage().becameIdle, [this] { renewMarks(); });
  follow(stage().display.changed, [this] {
    marks_->marksMoved();
    viewport()->update();
  });
  follow(stage().selectionChanged, [this] { showPrimary(); });
  follow(stage().changed, [this](const StageChanges& changes) {
    if (changes.edited && !changes.frame) marks_->edited();
    if (changes.hierarchy) {
      marks_->marksMoved();
      rows_->reload();
      if (rows_->searching()) searchOn_.start();
    }
    if (changes.hierarchy && changes.edited) showPrimary();
    if (changes.hierarchy || !changes.frame) rowsChanged();
  });
  showPrimary();
}

void Outliner::renewMarks() {
  marks_->paused();
  viewport()->update();
}

void Outliner::rowsChanged() {
  const int shown = std::max(1, viewport()->height() / rowHeight());
  verticalScrollBar()->setPageStep(shown);
  // One row more leaves room to drop a node at the top level.
  verticalScrollBar()->setRange(0, std::max(0, (rows_ ? rows_->size() : 0) + 1 - shown));
  viewport()->update();
}

void Outliner::showPrimary() {
  const int row = stage().primary() ? rows_->reveal(stage().primary()) : -1;
  rowsChanged();
  QScrollBar& bar = *verticalScrollBar();
  if (row >= 0) bar.setValue(std::clamp(bar.value(), row - bar.pageStep() + 1, row));
}

void Outliner::resizeEvent(QResizeEvent*) {
  search_->setGeometry(6, 4, width() - 12, rowHeight() + 4);
  rowsChanged();
}

void Outliner::scrollContentsBy(int, int) {
  endRename(true);
  viewport()->update();
}

QRect Outliner::rowRect(int row) const {
  return {0, (row - verticalScrollBar()->value()) * rowHeight(), viewport()->width(), rowHeight()};
}

int Outliner::rowAt(QPoint point) const {
  const int row = verticalScrollBar()->value() + std::max(point.y(), 0) / rowHeight();
  return row < rows_->size() ? row : -1;
}

QRect Outliner::zoneRect(int row, Zone zone) const {
  QRect box = rowRect(row);
  const int depth = (*rows_)[row].depth;
  const int room = std::max(box.width() - kLeastNameWidth, 2 * kIndent);
  const int start = 2 + std::min(depth * kIndent, depth * room / std::max(rows_->deepest(), 1));
  const int end = box.width() - 2;
  const std::array edges{start, start + 16, end - 2 * kSwitchWidth, end - kSwitchWidth, end};
  box.setLeft(edges.at(static_cast<std::size_t>(zone)));
  box.setRight(edges.at(static_cast<std::size_t>(zone) + 1) - 1);
  return box;
}

std::optional<AbsentNode> Outliner::absentAt(int row) const {
  const OutlineRow& at = (*rows_)[row];
  if (at.live()) return std::nullopt;
  std::vector<AbsentNode> absent = absentChildren(stage().scene(), at.node);
  const auto index = static_cast<std::size_t>(at.absent);
  return index < absent.size() ? std::optional(std::move(absent[index])) : std::nullopt;
}

bool Outliner::pressSwitch(int row, const QMouseEvent& event) {
  const OutlineRow at = (*rows_)[row];
  const auto hits = [&](Zone zone) { return zoneRect(row, zone).contains(event.pos()); };
  if (!at.live()) {
    const std::optional<AbsentNode> absent = hits(Zone::Eye) ? absentAt(row) : std::nullopt;
    if (absent)
      absent->choice.empty() ? restorePart(stage(), *absent) : choiceWanted(absent->set, absent->choice);
  } else if (Display& display = stage().display;
             hits(Zone::Eye) &&
             (display.hidden.contains(at.node) || event.modifiers().testFlag(Qt::AltModifier))) {
    if (display.hidden.erase(at.node) == 0) display.hidden.insert(at.node);
    display.changed();
  } else if (hits(Zone::Eye) || hits(Zone::Lock)) {
    flipSwitch(stage(), {at.node}, hits(Zone::Eye) ? "visible" : "locked");
  } else if (hits(Zone::Arrow) && rows_->expandable(row)) {
    rows_->setExpanded(row, !rows_->expanded(row));
    rowsChanged();
  } else {
    return false;
  }
  return true;
}

void Outliner::selectRow(int row, Qt::KeyboardModifiers modifiers) {
  const NodeId node = (*rows_)[row].node;
  const int from = modifiers.testFlag(Qt::ShiftModifier) ? rows_->find(anchor_) : -1;
  if (from < 0) {
    anchor_ = node;
    return modifiers.testFlag(Qt::ControlModifier) ? stage().toggle(node) : stage().select({node});
  }
  std::vector<NodeId> range;
  const int step = row < from ? -1 : 1;
  for (int at = from; at != row + step; at += step) {
    if ((*rows_)[at].live()) range.push_back((*rows_)[at].node);
  }
  stage().select(range);
}

void Outliner::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  const int row = rowAt(event->pos());
  if (row < 0) return stage().select({});
  if (pressSwitch(row, *event) || stage().deliverPick((*rows_)[row].node)) return;
  const bool plain = event->modifiers() == Qt::NoModifier;
  // A press on a selected row may start a drag of them all.
  if (!plain || !stage().isSelected((*rows_)[row].node)) selectRow(row, event->modifiers());
  if (plain) pressed_ = event->pos();
}

void Outliner::mouseDoubleClickEvent(QMouseEvent* event) {
  const int row = rowAt(event->pos());
  if (row < 0 || event->button() != Qt::LeftButton || pressSwitch(row, *event)) return;
  selectRow(row, {});
  frameWanted();
}

void Outliner::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->pos();
  if (pressed_ && (pointer_ - *pressed_).manhattanLength() > QApplication::startDragDistance()) {
    dragging_ = true;
    scrollOn_.start();
  }
  if (std::exchange(hovered_, rowAt(pointer_)) != rowAt(pointer_) || dragging_) viewport()->update();
}

void Outliner::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !std::exchange(pressed_, std::nullopt)) return;
  if (std::exchange(dragging_, false)) {
    if (const auto drop = dropAt(event->pos()))
      moveNodes(stage(), stage().topmost(), drop->parent, drop->before);
    viewport()->update();
  } else if (const int row = rowAt(event->pos()); row >= 0) {
    selectRow(row, {});
  }
}

bool Outliner::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride && dragging_) {
    event->accept();
    return true;
  }
  return QAbstractScrollArea::event(event);
}

void Outliner::stepSideways(int row, bool right) {
  if (rows_->expandable(row) && rows_->expanded(row) != right) {
    rows_->setExpanded(row, right);
    rowsChanged();
  } else if (const NodeId parent = stage().world().parent((*rows_)[row].node); parent && !right) {
    stage().select({parent});
  }
}

void Outliner::keyPressEvent(QKeyEvent* event) {
  const int row = rows_->find(stage().primary());
  const int page = verticalScrollBar()->pageStep();
  const std::map<int, int> steps{{Qt::Key_Up, -1},        {Qt::Key_Down, 1},
                                 {Qt::Key_PageUp, -page}, {Qt::Key_PageDown, page},
                                 {Qt::Key_Home, -row},    {Qt::Key_End, rows_->size()}};
  if (event->key() == Qt::Key_Escape) {
    pressed_.reset();
    dragging_ = false;
    stage().awaitPick(nullptr);
    viewport()->update();
  } else if ((event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) && row >= 0) {
    stepSideways(row, event->key() == Qt::Key_Right);
  } else if (steps.contains(event->key()) && rows_->size() > 0) {
    const int step = steps.at(event->key());
    int next = std::clamp(row + step, 0, rows_->size() - 1);
    while (step > 0 && next + 1 < rows_->size() && !(*rows_)[next].live()) ++next;
    while (next >= 0 && !(*rows_)[next].live()) --next;
    if (next >= 0) selectRow(next, event->modifiers() & Qt::ShiftModifier);
  } else {
    event->ignore();
  }
}

void Outliner::contextMenuEvent(QContextMenuEvent* event) {
  const int row = rowAt(event->pos());
  if (event->reason() == QContextMenuEvent::Mouse) {
    if (row >= 0 && !(*rows_)[row].live()) return;
    if (row < 0) stage().select({});
    if (row >= 0 && !stage().isSelected((*rows_)[row].node)) selectRow(row, {});
  }
  menuWanted(event->globalPos());
}

std::vector<NodeId> Outliner::matches() {
  while (rows_->searchFurther()) {
  }
  rowsChanged();
  std::vector<NodeId> nodes;
  nodes.reserve(static_cast<std::size_t>(rows_->size()));
  for (int row = 0; row < rows_->size(); ++row) nodes.push_back((*rows_)[row].node);
  return nodes;
}

void Outliner::selectMatches() { stage().select(matches()); }

NodeId Outliner::hiddenSelected() {
  if (!rows_->searching()) return {};
  const std::vector<NodeId> listed = matches();
  const std::unordered_set<NodeId> shown(listed.begin(), listed.end());
  const auto hidden =
      std::ranges::find_if(stage().selection(), [&](NodeId node) { return !shown.contains(node); });
  return hidden == stage().selection().end() ? NodeId{} : *hidden;
}

}  // namespace diorama::editor
