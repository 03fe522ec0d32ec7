#include "base/theme.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QFrame>
#include <QIcon>
#include <QLabel>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>
#include <QPainter>
#include <QPalette>
#include <QPen>
#include <QPlainTextEdit>
#include <QPointF>
#include <QPolygonF>
#include <QProxyStyle>
#include <QPushButton>
#include <QRectF>
#include <QScrollArea>
#include <QScrollBar>
#include <QSplitter>
#include <QStatusBar>
#include <QStyleOption>
#include <QStyleOptionComplex>
#include <QTabBar>
#include <QToolBar>
#include <QToolButton>
#include <QToolTip>
#include <QWidget>
#include <utility>

#include "base/icons.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kStyleSheet = R"(
QMainWindow, QToolBar, QMenuBar, QStatusBar, QTabBar { background: $window; border: none; }
QMainWindow::separator { background: $window; width: 4px; height: 4px; }
QMainWindow::separator:hover { background: $selected; }
QToolBar { spacing: 2px; padding: 2px 6px 4px 6px; }
QToolBar::separator { background: $raised; width: 1px; margin: 6px; }
QStatusBar, QStatusBar QLabel { color: $dim; }
QStatusBar::item { border: none; }
QMenuBar::item { padding: 4px 9px; border-radius: 4px; }
QMenuBar::item:selected { background: $raised; }
QMenu { background: $raised; border: 1px solid $faint; padding: 4px; }
QMenu::item { padding: 5px 20px 5px 10px; border-radius: 4px; }
QMenu::item:selected { background: $selected; }
QMenu::item:disabled { color: $dim; }
QMenu::icon { padding-left: 8px; }
QMenu::separator { height: 1px; background: $faint; margin: 4px 6px; }
QToolTip { background: $raised; color: $text; border: 1px solid $faint; padding: 4px; }
#centre { background: $window; }
QLabel[role=title] { background: $panel; color: $dim; font-weight: bold; padding: 4px 6px 1px 6px; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: $dim; padding: 6px 12px; border: none; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; background: $panel; }
QTabBar::tab:top:selected { border-top: 2px solid $accent; }
QToolButton { border: none; border-radius: 4px; padding: 3px; }
QToolBar QToolButton { padding: 5px; }
QToolButton:hover { background: $raised; }
QToolButton:checked, QToolButton:pressed { background: $selected; }
QToolButton::menu-indicator { image: none; }
QPushButton { background: $raised; border: 1px solid $raised; border-radius: 4px; padding: 4px 14px; }
QPushButton:hover, QPushButton:focus { border-color: $faint; }
QPushButton:default, QPushButton:pressed, QPushButton:checked { background: $selected; border-color: $accent; }
QPushButton::menu-indicator { image: none; }
QLineEdit { background: $window; border: 1px solid $window; border-radius: 4px; padding: 2px 4px; }
QLineEdit:hover { border-color: $raised; }
QLineEdit:focus { border-color: $accent; }
QLineEdit[locked=true] { background: $panel; border-color: $raised; color: $dim; }
QAbstractItemView, QScrollArea, QPlainTextEdit { background: $panel; border: none; outline: none; }
QAbstractItemView::item { padding: 3px; border: none; }
QAbstractItemView::item:hover { background: $raised; }
QAbstractItemView::item:selected { background: $selected; color: $text; }
QScrollBar { background: $panel; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $faint; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: $window; }
QLabel[role=heading] { font-weight: bold; }
QLabel[role=detail] { color: $dim; }
QLabel[role=overridden] { color: $amber; }
QLabel[role=formula] { color: $accent; padding: 0 0 2px 2px; }
QLabel#notice { background: $raised; border: 1px solid $amber; border-radius: 6px; padding: 8px 14px; }
QPushButton#fold { border: none; text-align: left; font-weight: bold; padding: 4px; background: none; }
QFrame#commandSearch { background: $panel; border: 1px solid $faint; border-radius: 6px; }
QFrame#structItem { border: none; border-left: 2px solid $raised; }
QFrame#sectionHeader { background: $raised; border-radius: 4px; }
)";

QPalette darkPalette() {
  using namespace colors;
  QPalette palette(kRaised, kPanel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                          QPalette::HighlightedText}) {
    palette.setColor(role, kText);
    palette.setColor(QPalette::Disabled, role, kFaint);
  }
  palette.setColor(QPalette::Base, kWindow);
  palette.setColor(QPalette::AlternateBase, kPanel);
  palette.setColor(QPalette::ToolTipBase, kRaised);
  palette.setColor(QPalette::PlaceholderText, kDim);
  palette.setColor(QPalette::Highlight, kSelected.lighter(130));
  palette.setColor(QPalette::Link, kAccent);
  return palette;
}

/// On a dark palette Fusion's check boxes vanish, and its choices glare.
class DarkStyle : public QProxyStyle {
 public:
  DarkStyle() : QProxyStyle("Fusion") {}

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override {
    if (control != CC_ComboBox) return QProxyStyle::drawComplexControl(control, option, painter, widget);
    const QRectF box = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(option->state.testFlag(State_HasFocus) ? colors::kAccent : colors::kRaised);
    painter->setBrush(colors::kRaised);
    painter->drawRoundedRect(box, 4, 4);
    painter->restore();
    paintIcon(*painter, Icon::Down, QRectF(box.right() - 19, box.top(), 14, box.height()), colors::kDim);
  }

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    if (element != PE_IndicatorCheckBox) return QProxyStyle::drawPrimitive(element, option, painter, widget);
    const bool on = option->state.testFlag(State_On);
    const QRectF box = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const auto at = [&](double x, double y) { return box.topLeft() + QPointF(x, y) * box.width(); };
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(on || option->state.testFlag(State_HasFocus) ? colors::kAccent : colors::kFaint);
    painter->setBrush(on ? colors::kSelected : colors::kWindow);
    painter->drawRoundedRect(box, 3, 3);
    painter->setPen(QPen(colors::kText, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    if (on) painter->drawPolyline(QPolygonF({at(0.25, 0.52), at(0.43, 0.7), at(0.76, 0.32)}));
    if (option->state.testFlag(State_NoChange)) painter->drawLine(at(0.28, 0.5), at(0.72, 0.5));
    painter->restore();
  }
};

}  // namespace

void applyTheme() {
  using namespace colors;
  QApplication::setStyle(new DarkStyle);
  QApplication::setPalette(darkPalette());
  QString sheet = kStyleSheet;
  const std::pair<const char*, QColor> names[] = {
      {"$window", kWindow}, {"$panel", kPanel},   {"$raised", kRaised},     {"$text", kText},  {"$dim", kDim},
      {"$faint", kFaint},   {"$accent", kAccent}, {"$selected", kSelected}, {"$amber", kAmber}};
  for (const auto& [name, color] : names) sheet.replace(name, color.name());
  qApp->setStyleSheet(sheet);
}

QToolButton* iconButton(const QIcon& icon, const QString& name, const QString& tip) {
  auto* button = new QToolButton;
  button->setIcon(icon);
  button->setIconSize({14, 14});
  button->setObjectName(name);
  button->setToolTip(tip);
  button->setAccessibleName(tip);
  button->setFocusPolicy(Qt::NoFocus);
  return button;
}

QLabel* plainLabel(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

}  // namespace diorama::editor
