#include "inspector/field_editor.hpp"

#include <QChar>
#include <QCheckBox>
#include <QComboBox>
#include <QFocusEvent>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QSizePolicy>
#include <QWheelEvent>
#include <functional>
#include <glm/gtc/quaternion.hpp>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "inspector/number_box.hpp"

namespace diorama::editor {
namespace {

std::function<void(const QString&)> noticeOn(Stage& stage) {
  return [&stage](const QString& text) { stage.notice(text); };
}

/// `own`, with the members and items that differ between `before` and `after` set as `after` has them.
Value withDifferences(const Value& own, const Value& before, const Value& after) {
  if (before == after) return own;
  Value result = own;
  if (own.isObject() && before.isObject() && after.isObject()) {
    for (const auto& [key, old] : before.members()) {
      if (!after.find(key)) result.erase(key);
    }
    for (const auto& [key, member] : after.members()) {
      const Value* old = before.find(key);
      if (!old || *old != member) result.set(key, old ? withDifferences(own[key], *old, member) : member);
    }
    return result;
  }
  const auto alike = [&](const Value& other) { return other.isArray() && other.size() == own.size(); };
  if (!own.isArray() || !alike(before) || !alike(after)) return after;
  for (std::size_t i = 0; i < own.size(); ++i)
    result.editItems()[i] = withDifferences(own[i], before[i], after[i]);
  return result;
}

class NumberEditor : public FieldEditor {
 public:
  NumberEditor(Stage& stage, const Field& field, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)),
        box_(new NumberBox(field.type == FieldType::Integer, field.options, field.step,
                           {calls_.change, calls_.begin, calls_.end, noticeOn(stage)})) {
    box_->setClearable(field.component.empty());
    row_->addWidget(box_);
  }

  void display(const Value& value, unsigned mixed) override { box_->display(value, mixed != 0); }

 private:
  NumberBox* box_;
};

/// Two, three or four numbers. A Vec3 that holds two is a plane's size, along X and Z.
class VectorEditor : public FieldEditor {
 public:
  VectorEditor(Stage& stage, const FieldOptions& range, double step, std::size_t size, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)) {
    for (std::size_t axis = 0; axis < size; ++axis) {
      const auto changeAxis = [this, axis](const FieldChange& change) {
        calls_.change([&](const Value& own, Rank rank) {
          Value vector = own.isArray() && own.size() > axis ? own : zero();
          return change(vector[axis], rank).map([&](const Value& number) {
            vector.editItems()[axis] = number;
            return vector;
          });
        });
      };
      boxes_.push_back(
          new NumberBox(false, range, step, {changeAxis, calls_.begin, calls_.end, noticeOn(stage)}));
      boxes_.back()->setObjectName(QChar("xyzw"[axis]));
      row_->addWidget(boxes_.back(), 1);
    }
  }

  void display(const Value& value, unsigned mixed) override {
    const Value vector = value.isArray() && value.size() >= 2 ? value : zero();
    const bool isPlane = boxes_.size() == 3 && vector.size() == 2;
    for (std::size_t axis = 0; axis < boxes_.size(); ++axis) {
      boxes_[axis]->setHidden(axis >= vector.size());
      boxes_[axis]->setMark(axis == 3 ? colors::kDim : colors::kAxes.at(isPlane && axis == 1 ? 2 : axis));
      boxes_[axis]->display(vector[axis], (mixed >> axis & 1U) != 0);
    }
  }

 private:
  Value zero() const { return Value::Array(boxes_.size(), 0); }

  std::vector<NumberBox*> boxes_;
};

/// A quaternion, as angles in degrees.
class RotationEditor : public VectorEditor {
 public:
  RotationEditor(Stage& stage, EditorCalls calls)
      : VectorEditor(stage, {}, 0.5, 3, onAngles(std::move(calls))) {}

  void display(const Value& value, unsigned mixed) override { VectorEditor::display(anglesOf(value), mixed); }

 private:
  /// Rounded to a thousandth of a degree, so that an angle reads back as it was typed.
  static Value anglesOf(const Value& value) {
    const Vec3 degrees = toEuler(glm::normalize(value.asQuat().value_or(Quat(1, 0, 0, 0))));
    return glm::round(degrees * 1000.F) / 1000.F + Vec3(0);
  }
  static EditorCalls onAngles(EditorCalls calls) {
    calls.change = [write = std::move(calls.change)](const FieldChange& change) {
      write([&](const Value& own, Rank rank) {
        return change(anglesOf(own), rank).map([](const Value& angles) {
          return Value(fromEuler(angles.asVec3().value_or(Vec3(0))));
        });
      });
    };
    return calls;
  }
};

/// The inner fields of a single struct have rows of their own, so its own row shows only its name.
class HeadingEditor : public FieldEditor {
 public:
  HeadingEditor(Stage& stage, EditorCalls calls) : FieldEditor(stage, std::move(calls)) {}

  void display(const Value& /*value*/, unsigned /*mixed*/) override {}
};

class SwitchEditor : public FieldEditor {
 public:
  SwitchEditor(Stage& stage, EditorCalls calls) : FieldEditor(stage, std::move(calls)), box_(new QCheckBox) {
    row_->addWidget(box_);
    row_->addStretch();
    connect(box_, &QCheckBox::clicked, this, [this] { set(box_->checkState() != Qt::Unchecked); });
  }

  void display(const Value& value, unsigned mixed) override {
    box_->setCheckState(mixed != 0 ? Qt::PartiallyChecked : value.asBool() ? Qt::Checked : Qt::Unchecked);
    box_->setTristate(mixed != 0);
  }

 private:
  QCheckBox* box_;
};

/// Scrolling the inspector must not change what passes under the pointer.
class ChoiceBox : public QComboBox {
 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

class ChoiceEditor : public FieldEditor {
 public:
  ChoiceEditor(Stage& stage, const Field& field, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)), box_(new ChoiceBox) {
    for (const std::string& choice : field.options.choices) box_->addItem(qt(choice));
    box_->setFocusPolicy(Qt::StrongFocus);
    box_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    row_->addWidget(box_);
    connect(box_, &QComboBox::activated, this, [this] {
      if (box_->currentIndex() != shown_) set(box_->currentText().toStdString());
    });
  }

  void display(const Value& value, unsigned mixed) override {
    shown_ = mixed != 0 ? -1 : box_->findText(qt(value.asString()));
    box_->setCurrentIndex(shown_);
  }

 private:
  QComboBox* box_;
  int shown_ = -1;
};

/// A string, or any value as JSON.
class TextEditor : public FieldEditor {
 public:
  TextEditor(Stage& stage, const Field& field, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)),
        json_(field.type != FieldType::String || field.array || field.value.isArray()),
        expression_(qt(field.expression)),
        box_(new TextBox([this](const QString& text) { enter(text.toStdString()); })) {
    box_->setReadOnly(field.readOnly);
    box_->setProperty("locked", field.readOnly);
    row_->addWidget(box_);
  }

  void display(const Value& value, unsigned mixed) override {
    const QString text = qt(json_ ? stage_.world().addressed(value).text() : value.asString());
    box_->display(expression_.isEmpty() ? text : "= " + expression_, mixed != 0);
    if (!expression_.isEmpty()) box_->setToolTip(plainTip("Computed by $expr, in the file's text: " + text));
  }

 private:
  void enter(const std::string& typed) const {
    const Result<Value> after = Value::parse(typed);
    if (!json_ || !after) return set(typed);
    const Result<Value> before = Value::parse(box_->original().toStdString());
    if (!before) return set(*after);
    calls_.change([&](const Value& own, Rank /*rank*/) { return withDifferences(own, *before, *after); });
  }

  bool json_;
  QString expression_;
  TextBox* box_;
};

}  // namespace

FieldEditor::FieldEditor(Stage& stage, EditorCalls calls)
    : stage_(stage), calls_(std::move(calls)), row_(new QHBoxLayout(this)) {
  row_->setContentsMargins(0, 0, 0, 0);
  row_->setSpacing(3);
}

QString captionOf(const std::string& name) {
  QString caption;
  for (const QChar letter : qt(name)) {
    if (letter.isUpper() && !caption.isEmpty() && caption.back().isLower()) caption += ' ';
    caption += caption.isEmpty() ? letter.toUpper() : letter == '_' ? QChar(' ') : letter.toLower();
  }
  return caption;
}

void nameControls(QWidget* editor, const QString& name) {
  editor->setAccessibleName(name);
  for (QWidget* control : editor->findChildren<QWidget*>()) {
    if (!control->accessibleName().isEmpty() || control->focusPolicy() == Qt::NoFocus) continue;
    const QString axis = control->objectName().size() == 1 ? " " + control->objectName().toUpper() : "";
    control->setAccessibleName(name + axis);
  }
}

void fitLayoutsAround(QWidget* widget) {
  for (; widget != nullptr; widget = widget->parentWidget()) {
    if (widget->layout() != nullptr) widget->layout()->activate();
  }
}

FieldEditor* makeEditor(Stage& stage, const Field& field, EditorCalls calls) {
  if (field.isHeading()) return new HeadingEditor(stage, std::move(calls));
  if (field.readOnly) return new TextEditor(stage, field, std::move(calls));
  if (field.array) return makeArrayEditor(stage, field, std::move(calls));
  if (!field.options.choices.empty()) return new ChoiceEditor(stage, field, std::move(calls));
  if (!field.files.empty()) return makeFileEditor(stage, field, std::move(calls));
  switch (field.type) {
    case FieldType::Bool:
      return new SwitchEditor(stage, std::move(calls));
    case FieldType::Integer:
    case FieldType::Number:
      return new NumberEditor(stage, field, std::move(calls));
    case FieldType::Vec3:
      return new VectorEditor(stage, field.options, field.step, 3, std::move(calls));
    case FieldType::Vec2:
      return new VectorEditor(stage, field.options, field.step, 2, std::move(calls));
    case FieldType::Vec4:
      return new VectorEditor(stage, field.options, field.step, 4, std::move(calls));
    case FieldType::Quat:
      return new RotationEditor(stage, std::move(calls));
    case FieldType::Color:
      return makeColorEditor(stage, std::move(calls));
    case FieldType::Ref:
      return makeReferenceEditor(stage, std::move(calls));
    case FieldType::Asset:
      return makeFileEditor(stage, field, std::move(calls));
    default:
      return new TextEditor(stage, field, std::move(calls));
  }
}

TextBox::TextBox(std::function<void(const QString&)> entered) : entered_(std::move(entered)) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void TextBox::display(const QString& text, bool mixed) {
  shown_ = mixed ? "" : text;
  setPlaceholderText(mixed ? "—" : "");
  if (!isModified() && shown_ != this->text()) restore();
}

void TextBox::restore() {
  original_ = shown_;
  setText(shown_);
  setCursorPosition(0);
}

void TextBox::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key != Qt::Key_Escape && key != Qt::Key_Return && key != Qt::Key_Enter)
    return QLineEdit::keyPressEvent(event);
  if (key == Qt::Key_Escape) restore();
  clearFocus();
}

void TextBox::focusOutEvent(QFocusEvent* event) {
  QLineEdit::focusOutEvent(event);
  if (!isModified() || event->reason() == Qt::PopupFocusReason) return;
  setModified(false);
  if (text() != original_) entered_(text());
  restore();
}

}  // namespace diorama::editor
