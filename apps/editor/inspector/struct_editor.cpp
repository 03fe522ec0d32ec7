// The editor of a struct that is an item of a list, or lies inside one.

#include <QFrame>
#include <QGridLayout>
#include <QHBoxLayout>
#include <QLabel>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "inspector/field_editor.hpp"

namespace diorama::editor {
namespace {

class StructEditor : public FieldEditor {
 public:
  StructEditor(Stage& stage, const Field& field, EditorCalls calls) : FieldEditor(stage, std::move(calls)) {
    auto* frame = new QFrame;
    frame->setObjectName("structItem");
    auto* grid = new QGridLayout(frame);
    grid->setContentsMargins(6, 2, 0, 2);
    grid->setSpacing(3);
    grid->setColumnStretch(1, 1);
    for (const FieldInfo& inner : field.fields) addLines(*grid, field, inner);
    row_->addWidget(frame);
  }

  void display(const Value& value, unsigned mixed) override {
    for (const auto& [name, editor] : editors_) editor->display(value[name], mixed);
  }

 private:
  void addLines(QGridLayout& grid, const Field& outer, const FieldInfo& inner) {
    Field field{{.kind = Widget::Kind::Field,
                 .label = inner.name,
                 .type = inner.type,
                 .array = inner.array,
                 .options = inner.options,
                 .fields = inner.fields}};
    field.component = outer.component;
    const auto changeInner = [this, name = inner.name](const FieldChange& change) {
      calls_.change([&](Value whole, Rank rank) {
        return change(whole[name], rank).map([&](const Value& member) {
          whole.set(name, member);
          return whole;
        });
      });
    };
    const auto make = field.isHeading() ? makeStructEditor : makeEditor;
    FieldEditor* editor = make(stage_, field, {changeInner, calls_.begin, calls_.end});
    editor->setObjectName(qt(inner.name));
    nameControls(editor, captionOf(inner.name));
    editors_.emplace_back(inner.name, editor);
    const int line = grid.rowCount();
    grid.addWidget(plainLabel(captionOf(inner.name), "detail"), line, 0);
    // A struct or a list goes below its name, since each level would otherwise take a column of the width.
    if (inner.array || inner.type == FieldType::Struct) {
      grid.addWidget(editor, line + 1, 0, 1, 2);
    } else {
      grid.addWidget(editor, line, 1);
    }
  }

  std::vector<std::pair<std::string, FieldEditor*>> editors_;
};

}  // namespace

FieldEditor* makeStructEditor(Stage& stage, const Field& field, EditorCalls calls) {
  return new StructEditor(stage, field, std::move(calls));
}

}  // namespace diorama::editor
