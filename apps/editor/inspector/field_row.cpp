#include "inspector/field_row.hpp"

#include <QAction>
#include <QContextMenuEvent>
#include <QEvent>
#include <QFontMetrics>
#include <QHBoxLayout>
#include <QHelpEvent>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QString>
#include <QStyle>
#include <QToolButton>
#include <QToolTip>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "stage/choice_editing.hpp"
#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {

FieldRow::FieldRow(const Inspection& inspection, const Field& field)
    : inspection_(inspection), field_(field) {
  setObjectName(qt(field.component.empty() ? field.id : field.component + "/" + field.id));
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 0, 0, 0);
  layout->setSpacing(2);
  if (field.kind == Widget::Kind::Label) {
    label_ = plainLabel("", "detail");
    label_->setWordWrap(true);
    layout->addWidget(label_);
  } else if (field.kind == Widget::Kind::Button) {
    button_ = new QPushButton(plainCaption(qt(field.label)));
    layout->addWidget(button_);
    connect(button_, &QPushButton::clicked, this,
            [this] { write([](const Value& /*own*/, Rank /*rank*/) { return Value(); }); });
  } else {
    addEditor(*layout);
  }
}

void FieldRow::addEditor(QHBoxLayout& layout) {
  Stage& stage = *inspection_.stage;
  const int width = fontMetrics().horizontalAdvance("Receive shadows") + 4;
  const int indent = std::min(field_.depth, 4) * 10;
  const std::string name = field_.depth > 0 ? field_.label.substr(field_.label.rfind('.') + 1) : field_.label;
  label_ = plainLabel(fontMetrics().elidedText(captionOf(name), Qt::ElideRight, width - indent));
  label_->setIndent(indent);
  label_->setFixedSize(width, fontMetrics().height() + 8);
  editor_ = makeEditor(stage, field_,
                       {[this](const FieldChange& change) { write(change); }, [this] { beginDrag(); },
                        [this](bool keep) { endDrag(keep); }});
  nameControls(editor_, captionOf(field_.label));
  revert_ = iconButton(makeIcon(Icon::Undo, colors::kAmber), "revert", "Revert to the prefab's value");
  revert_->setIconSize({12, 12});
  revert_->hide();
  connect(revert_, &QToolButton::clicked, this, [this] { reset(); });
  // The button sits at the label's end, so that the editors stay in line.
  auto* end = new QHBoxLayout(label_);
  end->setContentsMargins(0, 0, 0, 0);
  end->addWidget(revert_, 0, Qt::AlignRight);
  note_ = plainLabel("", "formula");
  note_->setObjectName("note");
  note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  note_->setWordWrap(true);
  note_->hide();
  auto* column = new QVBoxLayout;
  if (field_.type == FieldType::Struct && field_.array && !field_.readOnly) {
    // Its items have labels of their own, so they get the whole width.
    column->addWidget(label_);
    editor_->setContentsMargins(indent + 4, 0, 0, 0);
  } else {
    layout.addWidget(label_, 0, Qt::AlignTop);
  }
  column->addWidget(editor_);
  column->addWidget(note_);
  layout.addLayout(column, 1);
}

void FieldRow::display(const Field& field) {
  const bool wasOverridden = std::exchange(field_, field).overridden;
  if (field.kind == Widget::Kind::Label) label_->setText(qt(field.label));
  if (!editor_) return;
  editor_->display(field.value, field.mixed);
  if (field.overridden != wasOverridden) revert_->setVisible(field.overridden);
  showMarks();
}

void FieldRow::showMarks() {
  const QString note = field_.note.empty() ? formula_ : qt(field_.note);
  if (note != note_->text()) {
    note_->setText(note);
    note_->setHidden(note.isEmpty());
    fitLayoutsAround(note_);
  }
  const QString role = overridden() ? "overridden" : field_.isSet ? "" : "detail";
  if (label_->property("role") != role) {
    label_->setProperty("role", role);
    label_->style()->polish(label_);
    label_->update();
  }
}

void FieldRow::showSource() {
  if (!editor_) return;
  const Stage& stage = *inspection_.stage;
  const World& world = stage.world();
  const bool traced = field_.isSet || field_.overridden || field_.isArgument();
  const std::vector<Assignment> found = traced ? places() : std::vector<Assignment>{};
  const bool here = !found.empty() && found[0].where.file == stage.path();
  // A card shows its own `$expr` in place of an editor.
  const std::string formula = found.empty() || !field_.expression.empty() ? "" : formulaOf(found[0].value);
  constexpr int kLongestFormula = 600;  // In pixels, which is about four lines.
  formula_ = formula.empty()
                 ? ""
                 : "= " + fontMetrics().elidedText(qt(formula).simplified(), Qt::ElideRight, kLongestFormula);

  const NodeId node = inspection_.nodes.size() == 1 ? inspection_.nodes[0] : NodeId{};
  const QString top = qt(field_.path).section('.', 0, 0);
  const bool isRoots = top == "material" || top == qt(sourceName(world.rootSource(node))) ||
                       (found.size() > 1 && found.back().where.file != stage.path());
  overridesRoot_ =
      here && isRoots && top != "prefab" && !field_.isArgument() && world.source(node) == Source::Prefab;
  revert_->setVisible(overridden() && (inspection_.nodes.size() > 1 ? field_.isSet : here));
  showMarks();
}

std::string FieldRow::stepLabel(const char* verb) const {
  const std::string action = std::string(verb) + " " + field_.label;
  return inspection_.nodes.empty() ? action
                                   : labelFor(inspection_.stage->world(), action + " of", inspection_.nodes);
}

void FieldRow::write(const FieldChange& change) {
  Stage& stage = *inspection_.stage;
  stage.change(stepLabel("Set"), [&] {
    return drag_ ? drag_->write(change) : FieldWriter(stage, inspection_.nodes, field_).write(change);
  });
  inspection_.refresh();
}

void FieldRow::beginDrag() {
  drag_.emplace(*inspection_.stage, inspection_.nodes, field_);
  inspection_.stage->beginGesture(stepLabel("Set"));
}

void FieldRow::endDrag(bool keep) {
  if (drag_ && !keep) drag_->restorePlayValues();
  drag_.reset();
  inspection_.stage->endGesture(keep);
}

void FieldRow::reset() {
  Stage& stage = *inspection_.stage;
  const Field field = field_;
  stage.change(stepLabel(overridden() ? "Revert" : "Reset"),
               [&] { return resetField(stage, inspection_.nodes, field); });
}

std::vector<Assignment> FieldRow::places() const {
  if (inspection_.nodes.size() > 1 || field_.path.empty()) return {};
  const World& world = inspection_.stage->world();
  return inspection_.nodes.empty() ? world.why(field_.path) : world.why(inspection_.nodes[0], field_.path);
}

bool FieldRow::setHere() const {
  if (field_.isArgument() && !field_.isSet) return false;
  if (inspection_.nodes.size() > 1) return field_.isSet;
  const std::vector<Assignment> found = places();
  if (found.empty() || found[0].where.file != inspection_.stage->path()) return false;
  const ChoiceEditing* editing = inspection_.nodes.empty() ? nullptr : ChoiceEditing::on(*inspection_.stage);
  return editing == nullptr || found[0].choice == editing->set + "=" + editing->choice ||
         editing->adds(inspection_.nodes[0]);
}

QStringList FieldRow::sources() const {
  QStringList lines;
  if (inspection_.nodes.size() > 1 || field_.path.empty()) return lines;
  const World& world = inspection_.stage->world();
  for (const Assignment& place : places()) {
    const QString line = place.where.line > 0 ? ":" + QString::number(place.where.line) : "";
    const QString how = !place.choice.empty() ? "Set by " + qt(place.choice) + " in "
                        : place.isOverride    ? "Overridden in "
                                              : "Set in ";
    lines << how + fileName(place.where.file) + line + "   " +
                 qt(world.addressed(place.value).text()).left(60);
    for (const std::string& parameter : place.parameters) {
      lines << "    from the argument " + qt(parameter) + " of " +
                   (place.instance ? qt(world.address(place.instance)) : QString("the scene"));
    }
  }
  return lines.isEmpty() ? QStringList("The default") : lines;
}

bool FieldRow::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || field_.path.empty() || longWorkRunning())
    return QWidget::event(event);
  QStringList lines = QStringList(qt(field_.path)) + sources();
  if (!field_.doc.empty()) lines.prepend(qt(field_.doc));
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTip(lines.join('\n')), this);
  return true;
}

void FieldRow::contextMenuEvent(QContextMenuEvent* event) {
  if (field_.path.empty()) return;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const bool here = setHere();
  menu->addAction(overridden() ? "Revert Override" : "Reset to Default", this, [this] { reset(); })
      ->setEnabled(here);
  if (overridden() && here && inspection_.nodes.size() == 1) {
    menu->addAction("Apply to Prefab", this,
                    [this] { inspection_.applyToPrefab(inspection_.nodes[0], field_.path); });
  }
  if (inspection_.nodes.size() == 1 && !field_.isHeading() && !field_.readOnly) {
    menu->addAction("Expose as Parameter…", this,
                    [this] { inspection_.expose(inspection_.nodes[0], field_.path); });
  }
  menu->addSeparator();
  for (const QString& line : sources()) menu->addAction(plainCaption(line))->setEnabled(false);
  menu->popup(event->globalPos());
}

}  // namespace diorama::editor
