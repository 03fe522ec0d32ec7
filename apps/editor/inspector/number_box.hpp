/// A number that is typed, or dragged sideways.
#pragma once

#include <QColor>
#include <QLineEdit>
#include <diorama/components.hpp>
#include <functional>
#include <optional>

namespace diorama::editor {

class NumberBox : public QLineEdit {
 public:
  struct Calls {
    /// Nothing when the text was cleared.
    std::function<void(std::optional<double>)> set;
    /// Around the calls of `set` that one drag makes. Escape ends it without keeping them.
    std::function<void()> begin;
    std::function<void(bool keep)> end;
  };

  /// `step` is what one pixel adds; 0 picks by the range.
  NumberBox(bool whole, const FieldOptions& range, double step, Calls calls);

  /// What the user is typing stays.
  void display(const Value& value, bool mixed);
  /// A stripe at its left edge.
  void setMark(const QColor& color) { mark_ = color; }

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
  void commitText();
  void endDrag(bool keep);

  bool whole_;
  double min_;
  double max_;
  double step_;
  Calls calls_;
  QColor mark_;
  std::optional<double> number_;
  bool mixed_ = false;
  /// Where a press began that may become a drag, and the number then.
  std::optional<double> pressX_;
  double pressNumber_ = 0;
  bool dragging_ = false;
};

}  // namespace diorama::editor
