/// A number that is typed, or dragged sideways.
#pragma once

#include <QColor>
#include <QLineEdit>
#include <diorama/components.hpp>
#include <functional>
#include <optional>

#include "inspector/field_writer.hpp"

namespace diorama::editor {

class NumberBox : public QLineEdit {
 public:
  struct Calls {
    /// Typing gives every node a number; see arithmetic.hpp. A drag or an arrow key adds the same amount to
    /// each.
    std::function<void(const FieldChange&)> change;
    /// Around the changes that one drag makes. Escape ends it without keeping them.
    std::function<void()> begin;
    std::function<void(bool keep)> end;
    /// Tells the user why what was typed was not taken.
    std::function<void(const QString&)> refuse;
  };

  /// `step` is what one pixel adds; 0 picks by the range.
  NumberBox(bool whole, const FieldOptions& range, double step, Calls calls);

  /// What the user is typing stays.
  void display(const Value& value, bool mixed);
  /// Whether emptying the box makes the value null, as for a field that may be absent.
  void setClearable(bool clearable) { clearable_ = clearable; }
  /// A stripe at its left edge.
  void setMark(const QColor& color) { mark_ = color; }
  /// The text as it is drawn. Without the focus, a number that does not fit ends in an ellipsis.
  QString shownText() const;

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;

 private:
  double fit(double number) const;
  void showNumber();
  QRect textArea() const;
  /// False when the text is no number or sum.
  bool commitText();
  void add(double amount);
  void endDrag(bool keep);

  bool whole_;
  double min_;
  double max_;
  double step_;
  Calls calls_;
  QColor mark_;
  std::optional<double> number_;
  bool mixed_ = false;
  bool clearable_ = false;
  /// Where a press began that may become a drag, and what the drag has added so far.
  std::optional<double> pressX_;
  double dragged_ = 0;
  bool dragging_ = false;
};

}  // namespace diorama::editor
