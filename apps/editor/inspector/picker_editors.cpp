// The editors of values that are chosen somewhere else: colours, files and nodes; and lists of any value.

#include <QBrush>
#include <QColor>
#include <QColorDialog>
#include <QDialog>
#include <QDir>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QLabel>
#include <QLayout>
#include <QPainter>
#include <QPen>
#include <QPixmap>
#include <QPointer>
#include <QString>
#include <QToolButton>
#include <QVBoxLayout>
#include <QWidget>
#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "base/theme.hpp"
#include "inspector/field_editor.hpp"

namespace diorama::editor {
namespace {

class ColorEditor : public FieldEditor {
 public:
  ColorEditor(Stage& stage, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)),
        swatch_(iconButton({}, "swatch", "Choose a colour")),
        box_(new TextBox([this](const QString& text) {
          const QColor typed = QColor(text).isValid() ? QColor(text) : QColor("#" + text);
          set((typed.isValid() ? typed.name() : text).toStdString());
        })) {
    swatch_->setIconSize({36, 15});
    row_->addWidget(swatch_);
    row_->addWidget(box_, 1);
    connect(swatch_, &QToolButton::clicked, this, [this] { choose(); });
  }

  void display(const Value& value, unsigned mixed) override {
    const Vec3 rgb = glm::clamp(value.asColor().value_or(Vec3(1)), 0.F, 1.F);
    const QColor color = QColor::fromRgbF(rgb.x, rgb.y, rgb.z);
    box_->display(color.name(), mixed != 0);
    const bool wasMixed = std::exchange(mixed_, mixed != 0);
    if (std::exchange(color_, color) == color && wasMixed == mixed_) return;
    QPixmap chip(swatch_->iconSize() * 2);
    chip.fill(Qt::transparent);
    QPainter painter(&chip);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colors::kFaint, 2));
    painter.setBrush(mixed_ ? QBrush(colors::kDim, Qt::BDiagPattern) : QBrush(color));
    painter.drawRoundedRect(chip.rect().adjusted(1, 1, -1, -1), 6, 6);
    painter.end();
    swatch_->setIcon(chip);
  }

 private:
  /// The scene follows the dialog as the colour changes.
  void choose() {
    QColorDialog dialog(color_, window());
    dialog.setOption(QColorDialog::DontUseNativeDialog);
    connect(&dialog, &QColorDialog::currentColorChanged, this,
            [this](const QColor& color) { set(color.name().toStdString()); });
    calls_.begin();
    calls_.end(dialog.exec() == QDialog::Accepted);
  }

  QToolButton* swatch_;
  TextBox* box_;
  QColor color_;
  bool mixed_ = false;
};

/// A plain path, or an asset.
class FileEditor : public FieldEditor {
 public:
  FileEditor(Stage& stage, const Field& field, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)),
        isAsset_(field.type == FieldType::Asset),
        box_(new TextBox([this](const QString& text) { setPath(text.toStdString()); })) {
    auto* browse = iconButton(makeIcon(Icon::Folder), "browse", "Choose a file");
    row_->addWidget(box_, 1);
    row_->addWidget(browse);
    const QString filter = field.files.empty() ? "" : "Files (" + qt(field.files) + ");;All files (*)";
    connect(browse, &QToolButton::clicked, this, [this, filter] {
      const QPointer<QWidget> alive(this);
      const QString start = qt(stage_.resolve(box_->text().toStdString()));
      const QString path = QFileDialog::getOpenFileName(window(), "Choose a File", start, filter);
      if (alive && !path.isEmpty()) setPath(stage_.relative(path.toStdString()));
    });
  }

  void display(const Value& value, unsigned mixed) override {
    const std::string& path = isAsset_ ? value["$asset"].asString() : value.asString();
    box_->display(qt(QDir::isAbsolutePath(qt(path)) ? stage_.relative(path) : path), mixed != 0);
  }

 private:
  void setPath(const std::string& path) const {
    set(!isAsset_ ? Value(path) : path.empty() ? Value() : Value(Value::Object{{"$asset", path}}));
  }

  bool isAsset_;
  TextBox* box_;
};

class ReferenceEditor : public FieldEditor {
 public:
  ReferenceEditor(Stage& stage, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)),
        box_(new TextBox([this](const QString& text) { setAddress(text); })) {
    auto* pick = iconButton(makeIcon(Icon::Target), "pick", "Pick a node in the viewport or the outliner");
    row_->addWidget(box_, 1);
    row_->addWidget(pick);
    connect(pick, &QToolButton::clicked, this, [this] {
      stage_.awaitPick([this, alive = QPointer<QWidget>(this)](NodeId node) {
        if (alive) set(node);
      });
    });
  }

  void display(const Value& value, unsigned mixed) override {
    box_->display(value.isNode() ? qt(stage_.world().address(value.asNode())) : "", mixed != 0);
    if (mixed == 0) box_->setPlaceholderText("none");
  }

 private:
  void setAddress(const QString& address) const {
    if (address.isEmpty()) return set(Value());
    const auto node = stage_.world().streaming().reach(address.toStdString());
    node ? set(*node) : void(stage_.report(fail(node.error())));
  }

  TextBox* box_;
};

Value blankItem(const Field& field) {
  if (!field.options.choices.empty()) return field.options.choices[0];
  switch (field.type) {
    case FieldType::Bool:
      return false;
    case FieldType::Integer:
    case FieldType::Number:
      return std::min(std::max(0.0, field.options.min.value_or(0)), field.options.max.value_or(kInfinity));
    case FieldType::String:
      return field.path == "tags" ? "tag" : "";
    case FieldType::Vec3:
      return Vec3(0);
    case FieldType::Vec2:
      return Value::Array(2, 0);
    case FieldType::Vec4:
      return Value::Array(4, 0);
    case FieldType::Quat:
      return Quat(1, 0, 0, 0);
    case FieldType::Struct:
      return Value::Object{};
    case FieldType::Color:
      return "#ffffff";
    default:
      return {};
  }
}

class ArrayEditor : public FieldEditor {
 public:
  ArrayEditor(Stage& stage, Field field, EditorCalls calls)
      : FieldEditor(stage, std::move(calls)),
        item_(std::move(field)),
        column_(new QVBoxLayout),
        others_(plainLabel("and items that differ", "detail")) {
    item_.array = false;
    item_.value = {};

    auto* add = iconButton(makeIcon(Icon::Plus, colors::kDim), "addItem", "Add an item");
    column_->setSpacing(3);
    others_->setObjectName("otherItems");
    column_->addWidget(others_);
    column_->addWidget(add, 0, Qt::AlignLeft);
    row_->addLayout(column_);
    connect(add, &QToolButton::clicked, this, [this] {
      calls_.change([this](Value list, Rank /*rank*/) {
        list.push(blankItem(item_));
        return list;
      });
    });
  }

  void display(const Value& value, unsigned mixed) override {
    if (!dragging_) {
      value_ = value;
      mixed_ = mixed != 0;
    }
    others_->setVisible(mixed != 0);
    const std::size_t shown = std::min(value.items().size(), kMostItems);
    const bool grows = editors_.size() < shown;
    while (editors_.size() < shown) addRow();
    for (std::size_t i = 0; i < editors_.size(); ++i) {
      editors_[i]->parentWidget()->setHidden(i >= shown);
      if (i < shown) editors_[i]->display(value[i], 0);
    }
    if (grows) fitLayoutsAround(this);
    setToolTip(shown < value.items().size() ? QString("The first %1 of %2 items").arg(shown).arg(value.size())
                                            : "");
  }

 private:
  static constexpr std::size_t kMostItems = 200;

  /// Where a node's own list has the item that is shown in a row. The rows may be only the items that several
  /// nodes share, or a list that play has added to.
  static Result<std::size_t> indexIn(const Value& own, const Value& shown, bool mixed, std::size_t row) {
    if (!mixed && own.size() == shown.size() && row < own.size()) return row;
    const Value::Array& items = shown.items();
    auto earlier = std::count(
        items.begin(), items.begin() + static_cast<std::ptrdiff_t>(std::min(row, items.size())), shown[row]);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i] == shown[row] && earlier-- == 0) return i;
    }
    return fail("bad-edit",
                mixed ? "Not every selected node has that item."
                      : "That item was made in play, so it is not in the file. Stop to edit the list.");
  }

  /// Changes the item of a row in each node's list, or with a null `change` removes it.
  void changeItem(std::size_t row, const FieldChange& change) const {
    calls_.change([&, shown = value_, mixed = mixed_](Value list, Rank rank) -> Result<Value> {
      const Result<std::size_t> index = indexIn(list, shown, mixed, row);
      if (!index) return fail(index.error());
      Value::Array& items = list.editItems();
      if (!change) {
        items.erase(items.begin() + static_cast<std::ptrdiff_t>(*index));
        return list;
      }
      return change(items[*index], rank).map([&](const Value& item) {
        items[*index] = item;
        return list;
      });
    });
  }

  void addRow() {
    const std::size_t index = editors_.size();
    const auto begin = [this] {
      dragging_ = true;
      calls_.begin();
    };
    const auto end = [this](bool keep) {
      dragging_ = false;
      calls_.end(keep);
    };
    const auto make = item_.type == FieldType::Struct ? makeStructEditor : makeEditor;
    editors_.push_back(
        make(stage_, item_,
             {[this, index](const FieldChange& change) { changeItem(index, change); }, begin, end}));
    nameControls(editors_.back(), captionOf(item_.label) + " " + QString::number(index + 1));
    auto* remove = iconButton(makeIcon(Icon::Cross, colors::kDim), "removeItem", "Remove this item");
    connect(remove, &QToolButton::clicked, this, [this, index] { changeItem(index, nullptr); });
    auto* line = new QWidget;
    auto* layout = new QHBoxLayout(line);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    layout->addWidget(editors_.back(), 1);
    layout->addWidget(remove, 0, Qt::AlignTop);
    column_->insertWidget(static_cast<int>(index), line);
  }

  Field item_;
  QVBoxLayout* column_;
  QLabel* others_;
  std::vector<FieldEditor*> editors_;
  /// The items on show; during a drag, as they were when it began.
  Value value_;
  bool mixed_ = false;
  bool dragging_ = false;
};

}  // namespace

FieldEditor* makeColorEditor(Stage& stage, EditorCalls calls) {
  return new ColorEditor(stage, std::move(calls));
}

FieldEditor* makeFileEditor(Stage& stage, const Field& field, EditorCalls calls) {
  return new FileEditor(stage, field, std::move(calls));
}

FieldEditor* makeReferenceEditor(Stage& stage, EditorCalls calls) {
  return new ReferenceEditor(stage, std::move(calls));
}

FieldEditor* makeArrayEditor(Stage& stage, const Field& field, EditorCalls calls) {
  return new ArrayEditor(stage, field, std::move(calls));
}

}  // namespace diorama::editor
