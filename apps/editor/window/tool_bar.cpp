#include <QFontMetrics>
#include <QMenu>
#include <QSizePolicy>
#include <QString>
#include <QToolBar>
#include <QToolButton>
#include <QWidget>
#include <vector>

#include "base/dialogs.hpp"
#include "base/icons.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

/// The steps that snapping can keep to.
constexpr float kFinestSnapStep = 0.001F;
constexpr float kCoarsestSnapStep = 10000;

/// A menu of the usual steps for snapping, and an entry that asks for any other.
QToolButton* stepChooser(Viewport& viewport, float Snap::* member, const QString& unit, const QString& tip,
                         const std::vector<float>& steps, std::vector<Subscription>& subscriptions) {
  auto* button = iconButton({}, "step" + unit.trimmed(), tip);
  auto* menu = new QMenu(button);
  const auto choose = [&viewport, member](float step) {
    ViewSettings settings = viewport.settings();
    settings.steps.*member = step;
    settings.snapping = true;
    viewport.setSettings(settings);
  };
  for (const float step : steps) {
    menu->addAction(QString::number(step) + unit, button, [choose, step] { choose(step); });
  }
  menu->addAction("Other…", button, [&viewport, button, choose, member, tip] {
    const QString typed =
        askText(button->window(), "Snapping", tip + ":", QString::number(viewport.settings().steps.*member));
    const float step = QString(typed).replace(',', '.').toFloat();
    if (step >= kFinestSnapStep && step <= kCoarsestSnapStep) return choose(step);
    if (!typed.isEmpty())
      viewport.showNotice("“" + typed + "” is no step. Give a number from 0.001 to 10000.");
  });
  button->setMenu(menu);
  button->setMinimumWidth(button->fontMetrics().horizontalAdvance(QString::number(steps[0]) + unit) + 26);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setToolButtonStyle(Qt::ToolButtonTextOnly);
  subscriptions.push_back(viewport.settingsChanged.listen([&viewport, button, member, unit] {
    button->setText(QString::number(viewport.settings().steps.*member) + unit);
  }));
  return button;
}

}  // namespace

void MainWindow::addToolBar() {
  QToolBar* bar = QMainWindow::addToolBar("Tools");
  bar->setObjectName("tools");
  bar->setAccessibleName("Tools");
  bar->setMovable(false);
  bar->setIconSize({18, 18});
  bar->toggleViewAction()->setVisible(false);
  const auto addAll = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      bar->addAction(action(name));
      bar->widgetForAction(action(name))->setAccessibleName(name);
    }
  };
  const auto addSpring = [&] {
    auto* spring = new QWidget;
    spring->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(spring);
  };
  addAll({"Save", "Undo", "Redo"});
  bar->addSeparator();
  auto* add = iconButton(makeIcon(Icon::Plus), "add", "Add a node");
  add->setText("Add");
  add->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  add->setMenu(findChild<QMenu*>("addMenu"));
  add->setPopupMode(QToolButton::InstantPopup);
  bar->addWidget(add);
  bar->addSeparator();
  addAll({"Select", "Move", "Rotate", "Scale"});
  bar->addSeparator();
  addAll({"Local Axes", "Snap"});
  bar->addWidget(stepChooser(*viewport_, &Snap::metres, " m", "The step of a snapped move, in metres",
                             {0.05F, 0.1F, 0.25F, 0.5F, 1, 2, 4, 5, 10}, subscriptions_));
  bar->addWidget(stepChooser(*viewport_, &Snap::degrees, "°", "The step of a snapped turn, in degrees",
                             {1, 5, 10, 15, 30, 45, 90}, subscriptions_));
  addSpring();
  addAll({"Play", "Pause", "Step", "Stop"});
  addSpring();
  addSpring();
  addAll({"Grid", "Scene Camera"});
}

}  // namespace diorama::editor
