#include "team/strip.hpp"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>
#include <utility>

#include "base/theme.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {

Strip::Strip(MainWindow& window, const QString& name, const QColor& accent)
    : window_(window), bar_(new QHBoxLayout), heading_(plainLabel("", "heading")) {
  setObjectName(name);
  setAttribute(Qt::WA_StyledBackground);
  setStyleSheet(
      QString("#%1 { background: %2; border-top: 2px solid %3; } QPushButton:disabled { color: %5; }"
              "QHeaderView::section { background: %2; color: %4; border: none; padding: 2px 6px; }")
          .arg(name, colors::kPanel.name(), accent.name(), colors::kDim.name(), colors::kFaint.name()));
  heading_->setObjectName("heading");
  // A long name must not widen the window.
  heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  bar_->setContentsMargins(8, 4, 6, 4);
  bar_->setSpacing(4);
  bar_->addWidget(heading_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 2, 0, 0);
  layout->setSpacing(0);
  layout->addLayout(bar_);
  window.centralWidget()->layout()->addWidget(this);
  hide();
  window.listen(window.tabs().turned, [this](Stage& stage) { setStage(stage); });
  window.listen(window.tabs().closing, [this](const Stage& stage) { forget(stage); });
}

void Strip::setHeading(const QString& text) {
  heading_->setText(text);
  setAccessibleName(text);
}

QPushButton* Strip::addButton(const QString& text, const QString& name, const std::function<void()>& run) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setAccessibleName(text);
  bar_->addWidget(button);
  connect(button, &QPushButton::clicked, this, [this, run] {
    if (stageReady() && !stage().inGesture()) run();
  });
  return button;
}

QTreeWidget* Strip::addList(const QString& name, const QString& accessibleName, const QStringList& columns) {
  auto* list = new QTreeWidget;
  list->setObjectName(name);
  list->setAccessibleName(accessibleName);
  list->setHeaderLabels(columns);
  list->header()->setSectionResizeMode(QHeaderView::Stretch);
  list->setRootIsDecorated(false);
  list->setUniformRowHeights(true);
  list->setFixedHeight(fontMetrics().height() * 8);
  layout()->addWidget(list);
  return list;
}

void Strip::replaceMarks(bool ofConflicts, const std::unordered_map<NodeId, Mark>& marks) const {
  Display& display = stage().display;
  std::unordered_map<NodeId, Mark> next = marks;
  for (const auto& [node, mark] : display.marks) {
    if (ofConflicts && mark != Mark::Conflict) next.emplace(node, mark);
    if (!ofConflicts && mark == Mark::Conflict) next[node] = mark;
  }
  if (next == display.marks) return;
  display.marks = std::move(next);
  display.changed();
}

}  // namespace diorama::editor
