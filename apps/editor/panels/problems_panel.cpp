#include "panels/problems_panel.hpp"

#include <QFont>
#include <QListWidget>
#include <QListWidgetItem>
#include <QPlainTextEdit>
#include <QSignalBlocker>
#include <QString>
#include <QStringList>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextEdit>
#include <QTextFormat>
#include <algorithm>
#include <ranges>
#include <sstream>
#include <string>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

constexpr std::size_t kMostProblemRows = 1000;
constexpr int kLinesAround = 30;
constexpr std::size_t kLongestShownLine = 2000;

QString placeText(const Location& where) {
  return fileName(where.file) + (where.line > 0 ? ":" + QString::number(where.line) : "");
}

}  // namespace

ProblemsPanel::ProblemsPanel() : list_(new QListWidget), source_(new QPlainTextEdit) {
  list_->setObjectName("problems");
  list_->setAccessibleName("Problems");
  list_->setWordWrap(true);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  source_->setObjectName("problemSource");
  source_->setAccessibleName("Text around the problem");
  source_->setReadOnly(true);
  source_->setLineWrapMode(QPlainTextEdit::NoWrap);
  QFont fixed("monospace");
  fixed.setStyleHint(QFont::Monospace);
  source_->setFont(fixed);
  addWidget(list_);
  addWidget(source_);
  connect(list_, &QListWidget::currentRowChanged, this, [this](int row) { goTo(row); });
  connect(list_, &QListWidget::itemClicked, this, [this] { goTo(list_->currentRow()); });
}

void ProblemsPanel::attach() {
  follow(stage().becameIdle, [this] { refresh(); });
  problems_.reset();
  if (!isLargeScene(stage())) return refresh();
  list({});
  refreshSoon_.restart();
}

void ProblemsPanel::refresh() { list(stage().problems()); }

void ProblemsPanel::list(Diagnostics problems) {
  if (problems == problems_) return;
  problems_ = std::move(problems);
  const QSignalBlocker quiet(list_);
  list_->clear();
  source_->hide();
  for (const Diagnostic& problem : *problems_ | std::views::take(kMostProblemRows)) {
    const bool isError = problem.severity == Severity::Error;
    auto* row = new QListWidgetItem(
        isError ? makeIcon(Icon::Error, colors::kRed) : makeIcon(Icon::Warning, colors::kAmber),
        placeText(problem.where) + "   " + qt(problem.message), list_);
    row->setToolTip(plainTip(qt(problem.text())));
  }
  if (problems_->empty() || problems_->size() > kMostProblemRows) {
    list_->addItem(problems_->empty() ? "No problems." : "… and more, which `diorama check` lists.");
    list_->item(list_->count() - 1)->setFlags(Qt::NoItemFlags);
  }
  listed(*problems_);
}

void ProblemsPanel::goTo(int row) {
  if (row < 0 || row >= static_cast<int>(problems_->size())) return;
  const Location where = (*problems_)[row].where;
  if (const NodeId node = nodeAt(stage().world(), where)) stage().select({node});
  showSource(where);
}

void ProblemsPanel::showSource(const Location& where) {
  // Only unsaved edits make the editor's text the one that the line counts in.
  const bool edited = std::ranges::any_of(
      stage().workspace().unsaved(), [&](const std::string& path) { return samePath(path, where.file); });
  const auto text = where.line == 0 ? fail("missing-file", "no line")
                    : edited        ? stage().workspace().text(where.file)
                                    : diskFiles()->read(where.file);
  source_->setVisible(text.has_value());
  if (!text) return;
  const int first = std::max(1, where.line - kLinesAround);
  QStringList lines;
  std::istringstream stream(*text);
  std::string line;
  for (int number = 1; number <= where.line + kLinesAround && std::getline(stream, line); ++number) {
    if (number < first) continue;
    lines << QString::number(number).rightJustified(4) + "  " +
                 qt(line.substr(0, kLongestShownLine)).remove('\r');
  }
  source_->setPlainText(lines.join('\n'));
  QTextEdit::ExtraSelection mark{QTextCursor(source_->document()->findBlockByNumber(where.line - first)), {}};
  mark.format.setBackground(colors::kSelected);
  mark.format.setProperty(QTextFormat::FullWidthSelection, true);
  source_->setExtraSelections({mark});
  source_->setTextCursor(mark.cursor);
  source_->centerCursor();
}

}  // namespace diorama::editor
