#include "panels/stats_panel.hpp"

#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>
#include <QLocale>
#include <QString>
#include <QStringList>
#include <array>
#include <utility>

#include "base/theme.hpp"

namespace diorama::editor {
namespace {

constexpr std::array kFigureNames{"Nodes",      "Visible",   "Drawn",    "In batches", "Batches",
                                  "Draw calls", "Triangles", "Uploaded", "On the GPU", "Frame"};
constexpr int kFiguresInColumn = 5;
constexpr int kStatsMilliseconds = 100;

}  // namespace

StatsPanel::StatsPanel(Viewport& viewport)
    : refreshSoon_(kStatsMilliseconds, [this] { refresh(); }),
      drawn_(viewport.drawn.listen([this](const FrameReport& report) {
        last_ = report;
        if (isVisible()) refreshSoon_.start();
      })) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(12, 8, 12, 8);
  grid->setHorizontalSpacing(16);
  for (int i = 0; i < static_cast<int>(kFigureNames.size()); ++i) {
    QLabel* figure = figures_.emplace_back(plainLabel(""));
    figure->setObjectName(kFigureNames.at(i));
    figure->setMinimumWidth(80);
    grid->addWidget(plainLabel(kFigureNames.at(i), "detail"), i % kFiguresInColumn, i / kFiguresInColumn * 2);
    grid->addWidget(figure, i % kFiguresInColumn, i / kFiguresInColumn * 2 + 1);
  }
  int row = 0;
  for (const auto& [name, member] :
       {std::pair{"Batching", &ViewSettings::batching}, std::pair{"Culling", &ViewSettings::culling}}) {
    auto* box = new QCheckBox(name);
    box->setObjectName(name);
    box->setToolTip("For this view only. The scene's own switch is in its environment.");
    box->setChecked(viewport.settings().*member);
    connect(box, &QCheckBox::toggled, this, [&viewport, member = member](bool on) {
      ViewSettings settings = viewport.settings();
      settings.*member = on;
      viewport.setSettings(settings);
    });
    grid->addWidget(box, row++, 4);
  }
  grid->setColumnStretch(5, 1);
  grid->setRowStretch(kFiguresInColumn, 1);
}

void StatsPanel::refresh() {
  if (!stageReady()) return;
  const RenderStats& stats = last_.stats;
  const QLocale locale(QLocale::English);
  QStringList texts;
  for (const std::size_t count : {stage().world().stats().nodes, stats.visible, stats.drawn, stats.batched,
                                  stats.batches, stats.drawCalls, stats.triangles}) {
    texts << locale.toString(static_cast<qulonglong>(count));
  }
  for (const std::size_t bytes : {stats.uploadedBytes, stats.residentBytes}) {
    texts << locale.formattedDataSize(static_cast<qint64>(bytes), 1);
  }
  texts << QString::number(last_.milliseconds, 'f', 1) + " ms";
  for (qsizetype i = 0; i < texts.size(); ++i) figures_[i]->setText(texts[i]);
}

}  // namespace diorama::editor
