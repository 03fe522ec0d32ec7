#include "inspector/number_box.hpp"

#include <QEvent>
#include <QFocusEvent>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QPaintEvent>
#include <QPainter>
#include <QRandomGenerator>
#include <QSizePolicy>
#include <QString>
#include <QStyle>
#include <QStyleOptionFrame>
#include <QToolTip>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "inspector/arithmetic.hpp"

namespace diorama::editor {
namespace {

constexpr double kScrubStartPixels = 3;

/// A power of ten, so that dragging gives round numbers.
double stepForRange(double min, double max) {
  return std::isfinite(max - min) && max > min ? std::pow(10, std::round(std::log10((max - min) / 300)))
                                               : 0.01;
}

}  // namespace

NumberBox::NumberBox(bool whole, const FieldOptions& range, double step, Calls calls)
    : whole_(whole),
      min_(range.min.value_or(-kInfinity)),
      max_(range.max.value_or(kInfinity)),
      step_(whole      ? 1
            : step > 0 ? step
                       : stepForRange(min_, max_)),
      calls_(std::move(calls)) {
  setFocusPolicy(Qt::TabFocus);
  setCursor(Qt::SizeHorCursor);
  setMinimumWidth(40);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setTextMargins(2, 0, 0, 0);
}

double NumberBox::fit(double number) const {
  return std::min(std::max(whole_ ? std::round(number) : number, min_), max_) + 0.0;
}

void NumberBox::display(const Value& value, bool mixed) {
  number_ =
      value.isNumber() && std::isfinite(value.asNumber()) ? std::optional(value.asNumber()) : std::nullopt;
  mixed_ = mixed;
  if (!isModified()) showNumber();
}

void NumberBox::showNumber() {
  setPlaceholderText(mixed_ ? "—" : "none");
  // A far position has more digits than a float.
  const int digits = whole_ ? 16 : std::abs(number_.value_or(0)) >= kFarDistance ? 12 : 7;
  const QString text = number_ && !mixed_ ? QString::number(*number_ + 0.0, 'g', digits) : "";
  if (text == this->text()) return setModified(false);
  setText(text);
  setCursorPosition(0);
}

QRect NumberBox::textArea() const {
  QStyleOptionFrame option;
  initStyleOption(&option);
  // A line edit starts its text two pixels inside its margins.
  return style()
      ->subElementRect(QStyle::SE_LineEditContents, &option, this)
      .marginsRemoved(textMargins())
      .adjusted(2, 0, 0, 0);
}

QString NumberBox::shownText() const {
  return hasFocus() ? text() : fontMetrics().elidedText(text(), Qt::ElideRight, textArea().width());
}

bool NumberBox::commitText() {
  if (!isModified()) return true;
  setModified(false);
  const QString typed = text().trimmed();
  const std::uint32_t seed = QRandomGenerator::global()->generate();
  const bool valid = evaluateSum(typed, 0, {}, seed).has_value();
  if (valid) {
    calls_.change([&](const Value& own, Rank rank) -> Result<Value> {
      if (isRelativeSum(typed) && mixed_ && !own.isNumber()) return own;
      // A float's own digits, so that 0.1 and 2 make 2.1.
      const double start = own.isNumber() ? QString::fromStdString(own.text()).toDouble() : 0;
      const double number = evaluateSum(typed, start, rank, seed).value_or(0);
      if (!std::isfinite(number)) {
        return fail("bad-value",
                    "“" + typed.toStdString() + "” gives no finite number, so the field keeps its value.");
      }
      return Value(fit(whole_ ? number : QString::number(number, 'g', 12).toDouble()));
    });
  } else if (!typed.isEmpty()) {
    calls_.refuse("“" + typed +
                  "” is not a number, so the field keeps its value. It also takes sums such as "
                  "5-1, +=2, random(1, 2) and spread(0, 10).");
  } else if (clearable_ && number_ && !mixed_) {
    calls_.change([](const Value& /*own*/, Rank /*rank*/) { return Value(); });
  }
  showNumber();
  return valid || typed.isEmpty();
}

void NumberBox::add(double amount) {
  calls_.change([&, mixed = mixed_](const Value& own, Rank /*rank*/) -> Value {
    // Among several nodes, one with no number keeps none, such as a light of unlimited range.
    const bool hasNumber = own.isNumber() && std::isfinite(own.asNumber());
    if (!hasNumber && (mixed || amount == 0)) return {};
    if (amount == 0) return own;
    return fit(QString::number((hasNumber ? own.asNumber() : 0) + amount, 'g', 12).toDouble());
  });
}

void NumberBox::mousePressEvent(QMouseEvent* event) {
  if (hasFocus() || event->button() != Qt::LeftButton) return QLineEdit::mousePressEvent(event);
  pressX_ = event->position().x();
  dragged_ = 0;
}

void NumberBox::mouseMoveEvent(QMouseEvent* event) {
  if (!pressX_) return QLineEdit::mouseMoveEvent(event);
  const double pixels = event->position().x() - *pressX_;
  if (!dragging_ && std::abs(pixels) < kScrubStartPixels) return;
  if (!dragging_) {
    // The focus brings Escape here, and makes another box commit its text first.
    setFocus();
    dragging_ = true;
    calls_.begin();
  }
  // Whole steps are far apart, so each takes several pixels.
  const double step = step_ * (event->modifiers().testFlag(Qt::ShiftModifier) ? 0.1 : 1);
  const double steps = std::round(step_ >= 1 ? pixels / 6 : pixels);
  if (std::exchange(dragged_, steps * step) != steps * step) add(dragged_);
}

void NumberBox::mouseReleaseEvent(QMouseEvent* event) {
  if (!pressX_ || event->button() != Qt::LeftButton) return QLineEdit::mouseReleaseEvent(event);
  if (dragging_) return endDrag(dragged_ != 0);
  pressX_.reset();
  setFocus();
  selectAll();
}

void NumberBox::endDrag(bool keep) {
  pressX_.reset();
  if (!std::exchange(dragging_, false)) return;
  calls_.end(keep);
  clearFocus();
}

void NumberBox::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Escape) {
    endDrag(false);
    showNumber();
    clearFocus();
  } else if (dragging_) {
    event->ignore();
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    clearFocus();
  } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
    if (commitText()) add((key == Qt::Key_Up ? 1 : -1) * (step_ >= 1 ? step_ : step_ * 10));
  } else {
    QLineEdit::keyPressEvent(event);
  }
}

void NumberBox::focusInEvent(QFocusEvent* event) {
  if (!pressX_) setCursor(Qt::IBeamCursor);
  QLineEdit::focusInEvent(event);
}

void NumberBox::focusOutEvent(QFocusEvent* event) {
  setCursor(Qt::SizeHorCursor);
  QLineEdit::focusOutEvent(event);
  if (dragging_) endDrag(false);
  commitText();
}

bool NumberBox::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip && shownText() != text()) {
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), text(), this);
    return true;
  }
  if (event->type() != QEvent::ShortcutOverride || !dragging_) return QLineEdit::event(event);
  event->accept();
  return true;
}

void NumberBox::paintEvent(QPaintEvent* event) {
  if (const QString shown = shownText(); shown == text()) {
    QLineEdit::paintEvent(event);
  } else {
    QStyleOptionFrame option;
    initStyleOption(&option);
    QPainter painter(this);
    style()->drawPrimitive(QStyle::PE_PanelLineEdit, &option, &painter, this);
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(textArea(), Qt::AlignVCenter, shown);
  }
  if (mark_.isValid()) QPainter(this).fillRect(1, 5, 2, height() - 10, mark_);
}

}  // namespace diorama::editor
