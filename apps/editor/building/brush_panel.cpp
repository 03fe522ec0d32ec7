#include "building/brush_panel.hpp"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QSignalBlocker>
#include <QStringList>
#include <QToolButton>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "building/stroke.hpp"
#include "stage/asset_files.hpp"

namespace diorama::editor {
namespace {

constexpr int kBrushLabelLetters = 13;

/// It shows 2 where a QDoubleSpinBox shows 2.000.
class BrushNumber : public QDoubleSpinBox {
 protected:
  QString textFromValue(double value) const override { return QString::number(value); }
};

QWidget* sideBySide(std::initializer_list<QWidget*> widgets) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(2);
  for (QWidget* widget : widgets)
    layout->addWidget(widget, widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ? 1 : 0);
  return row;
}

QGridLayout* brushGrid(QWidget* owner) {
  auto* grid = new QGridLayout(owner);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setVerticalSpacing(3);
  grid->setColumnMinimumWidth(0, kBrushLabelLetters * owner->fontMetrics().averageCharWidth());
  grid->setColumnStretch(1, 1);
  return grid;
}

QString parameterTip(const PrefabParameter& parameter) {
  QStringList lines;
  if (!parameter.doc.empty()) lines << qt(parameter.doc);
  QStringList choices;
  for (const std::string& choice : parameter.field.options.choices) choices << qt(choice);
  if (!choices.isEmpty()) lines << "Choices: " + choices.join(" | ");
  lines << "Give a value, several as a | b, a range as 2..5, or * for any.";
  return plainTip(lines.join('\n'));
}

}  // namespace

BrushPanel::BrushPanel(std::shared_ptr<Brush> brush)
    : brush_(std::move(brush)),
      asset_(plainLabel("", "heading")),
      parent_(plainLabel("")),
      changed_(brush_->changed.listen([this] { refresh(); })) {
  setAccessibleName("Brush");
  setStyleSheet(
      QString("QDoubleSpinBox { background: %1; border: 1px solid %1; border-radius: 4px; padding: 2px 4px; }"
              "QDoubleSpinBox:focus { border-color: %2; }")
          .arg(colors::kWindow.name(), colors::kAccent.name()));
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* settings = new QWidget;
  grid_ = brushGrid(settings);
  auto* content = new QWidget;
  auto* layout = new QVBoxLayout(content);
  layout->setContentsMargins(8, 2, 8, 6);
  layout->addWidget(settings);
  layout->addStretch();
  setWidget(content);

  asset_->setObjectName("brushAsset");
  parent_->setObjectName("brushParent");
  for (QLabel* label : {asset_, parent_}) label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  addRow("Asset", asset_, {});
  addRow("Parent", parentEditor(), {});
  const QString turnTip = "About the vertical. [ and ] change it.";
  addRow("Turn", numberEditor("Turn", turnTip, &Brush::stampTurn, -360, 360, "°"), {Tool::Stamp});
  addRow("Turn", numberEditor("Turn", turnTip, &Brush::tileTurn, -360, 360, "°"), {Tool::Tiles});
  QWidget* cell = numberEditor("Cell", "The side of a cell. 0 fits the asset.", &Brush::cell, 0, 10000, " m");
  static_cast<QDoubleSpinBox*>(cell)->setSpecialValueText("fit the asset");
  addRow("Cell", cell, {Tool::Tiles});
  const auto addScatterRow = [this](const QString& name, const QString& tip, float Brush::* member,
                                    double least, double most, const QString& unit) {
    addRow(name, numberEditor(name, tip, member, least, most, unit), {Tool::Scatter});
  };
  addScatterRow("Radius", "[ and ] change it.", &Brush::radius, 0.05, 500, " m");
  addScatterRow("Density", "How many things one stroke puts on a square metre.", &Brush::density, 0.001, 1000,
                " / m²");
  addScatterRow("Spacing", "The least distance between two things of this asset.", &Brush::spacing, 0, 500,
                " m");
  addScatterRow("Random turn", "The width of the range of turns.", &Brush::randomTurn, 0, 360, "°");
  addRow("Scale",
         sideBySide(
             {numberEditor("Least scale", "The least scale.", &Brush::leastScale, 0.01, 1000, ""),
              plainLabel("to", "detail"),
              numberEditor("Greatest scale", "The greatest scale.", &Brush::greatestScale, 0.01, 1000, "")}),
         {Tool::Scatter});
  addSwitch("Lean with the surface", "Things stand square to a slope, and not upright.", &Brush::align,
            {Tool::Stamp, Tool::Scatter});
  addSwitch("Keep to the first surface",
            "A stroke paints only on the thing that it began on, and on others of that asset.",
            &Brush::oneSurface, {Tool::Scatter});
}

void BrushPanel::addRow(const QString& name, QWidget* editor, std::vector<Tool> tools) {
  const int row = static_cast<int>(rows_.size());
  QLabel* label = name.isEmpty() ? nullptr : plainLabel(name, "detail");
  if (label) grid_->addWidget(label, row, 0);
  grid_->addWidget(editor, row, label ? 1 : 0, 1, label ? 1 : 2);
  rows_.push_back({label, editor, std::move(tools)});
}

QWidget* BrushPanel::numberEditor(const QString& name, const QString& tip, float Brush::* member,
                                  double least, double most, const QString& unit) {
  auto* box = new BrushNumber;
  box->setObjectName("brush " + name);
  box->setAccessibleName(name);
  box->setToolTip(tip);
  box->setLocale(QLocale::c());
  box->setDecimals(3);
  box->setRange(least, most);
  box->setSuffix(unit);
  box->setButtonSymbols(QAbstractSpinBox::NoButtons);
  box->setKeyboardTracking(false);
  box->setCorrectionMode(QAbstractSpinBox::CorrectToNearestValue);
  box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(box, &QDoubleSpinBox::valueChanged, this, [this, member](double value) {
    (*brush_).*member = static_cast<float>(value);
    brush_->changed();
  });
  displays_.emplace_back([this, box, member] {
    const QSignalBlocker quiet(box);
    // What the user is typing stays.
    if (static_cast<float>(box->value()) != (*brush_).*member) box->setValue((*brush_).*member);
  });
  return box;
}

void BrushPanel::addSwitch(const QString& name, const QString& tip, bool Brush::* member,
                           std::vector<Tool> tools) {
  auto* box = new QCheckBox(name);
  box->setObjectName("brush " + name);
  box->setAccessibleName(name);
  box->setToolTip(tip);
  box->setChecked((*brush_).*member);
  connect(box, &QCheckBox::toggled, this, [this, member](bool on) {
    (*brush_).*member = on;
    brush_->changed();
  });
  addRow("", box, std::move(tools));
}

QWidget* BrushPanel::parentEditor() {
  const auto choose = [this](NodeId parent) {
    brush_->parent = parent;
    brush_->changed();
  };
  QToolButton* use = iconButton(makeIcon(Icon::Target), "brushUseSelected", "Paint under the selected node");
  connect(use, &QToolButton::clicked, this, [this, choose] {
    if (!stage().primary()) return stage().notice("Select the parent in the outliner first.");
    choose(stage().primary());
  });
  QToolButton* clear = iconButton(makeIcon(Icon::Cross), "brushTopLevel", "Paint at the top level");
  connect(clear, &QToolButton::clicked, this, [choose] { choose({}); });
  return sideBySide({parent_, use, clear});
}

void BrushPanel::showTool(Tool tool) {
  for (const Row& row : rows_) {
    const bool shown = row.tools.empty() || std::ranges::count(row.tools, tool) > 0;
    if (row.label) row.label->setVisible(shown);
    row.editor->setVisible(shown);
  }
  refresh();
}

void BrushPanel::attach() {
  // The parent was a node of another scene, and the prefab may have been edited there.
  brush_->parent = {};
  listed_.reset();
  follow(stage().becameIdle, [this] {
    followMovedAsset(stage(), *brush_);
    refresh();
  });
  refresh();
}

void BrushPanel::refresh() {
  if (!stageReady()) return;
  const World& world = stage().world();
  asset_->setText(brush_->asset.empty() ? "None yet" : qt(assetKey(brush_->asset)));
  parent_->setText(world.alive(brush_->parent) ? qt(world.address(brush_->parent)) : "Top level");
  for (QLabel* label : {asset_, parent_}) label->setToolTip(plainTip(label->text()));
  for (const auto& display : displays_) display();
  if (isVisible() && std::exchange(listed_, brush_->asset) != brush_->asset) listParameters();
}

void BrushPanel::listParameters() {
  delete parameters_;
  parameters_ = new QWidget;
  QGridLayout* grid = brushGrid(parameters_);
  int row = 0;
  for (const PrefabParameter& parameter : parametersOfAsset(stage(), brush_->asset)) {
    if (row == 0) grid->addWidget(plainLabel("Arguments", "heading"), row++, 0, 1, 2);
    const std::string name = parameter.field.name;
    const Value& fallback = parameter.field.defaultValue;
    auto* box = new QLineEdit(qt(brush_->arguments[name]));
    box->setObjectName("brush argument " + qt(name));
    box->setAccessibleName(qt(name));
    box->setPlaceholderText(qt(fallback.isString() ? fallback.asString() : fallback.text()));
    box->setToolTip(parameterTip(parameter));
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(box, &QLineEdit::textChanged, this,
            [this, name](const QString& text) { brush_->arguments[name] = text.trimmed().toStdString(); });
    grid->addWidget(plainLabel(qt(name), "detail"), row, 0);
    grid->addWidget(box, row++, 1);
  }
  if (row > 0) grid->addWidget(plainLabel("At random: a | b, 2..5 or *", "detail"), row, 0, 1, 2);
  static_cast<QVBoxLayout*>(widget()->layout())->insertWidget(1, parameters_);
}

}  // namespace diorama::editor
