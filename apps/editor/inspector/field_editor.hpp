/// The widget that edits one field, chosen by the field's type.
#pragma once

#include <QLineEdit>
#include <QString>
#include <QWidget>
#include <functional>
#include <string>

#include "inspector/field_writer.hpp"

class QHBoxLayout;

namespace diorama::editor {

struct EditorCalls {
  std::function<void(const FieldChange& change)> change;
  /// Around a run of changes that is one undo step. Each of them starts from the values before the first.
  std::function<void()> begin;
  std::function<void(bool keep)> end;
};

class FieldEditor : public QWidget {
 public:
  /// See Field::mixed.
  virtual void display(const Value& value, unsigned mixed) = 0;

 protected:
  FieldEditor(Stage& stage, EditorCalls calls);

  /// Gives every node this value.
  void set(const Value& value) const {
    calls_.change([value](const Value& /*own*/, Rank /*rank*/) { return value; });
  }

  Stage& stage_;
  EditorCalls calls_;
  QHBoxLayout* row_;
};

/// "castShadows" becomes "Cast shadows".
QString captionOf(const std::string& name);

/// Gives an editor, and each control in it that has none, an accessible name such as "Position X".
void nameControls(QWidget* editor, const QString& name);

/// Lays out a widget that has grown, and all that hold it. Qt passes a new size up by one widget for each
/// turn of the event loop, and would paint it flat meanwhile.
void fitLayoutsAround(QWidget* widget);

FieldEditor* makeEditor(Stage& stage, const Field& field, EditorCalls calls);

// What makeEditor chooses among, beside its own plain ones.

FieldEditor* makeColorEditor(Stage& stage, EditorCalls calls);
FieldEditor* makeFileEditor(Stage& stage, const Field& field, EditorCalls calls);
FieldEditor* makeReferenceEditor(Stage& stage, EditorCalls calls);
FieldEditor* makeArrayEditor(Stage& stage, const Field& field, EditorCalls calls);
/// For an item of a list: a line for each inner field.
FieldEditor* makeStructEditor(Stage& stage, const Field& field, EditorCalls calls);

/// A line of text that reports what was typed once it is entered or left. Escape takes the typing back.
class TextBox : public QLineEdit {
 public:
  explicit TextBox(std::function<void(const QString&)> entered);

  /// What the user is typing stays.
  void display(const QString& text, bool mixed);
  /// What the box showed when the typing began.
  const QString& original() const { return original_; }

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

 private:
  void restore();

  std::function<void(const QString&)> entered_;
  QString shown_;
  QString original_;
};

}  // namespace diorama::editor
