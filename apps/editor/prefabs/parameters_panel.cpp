#include "prefabs/parameters_panel.hpp"

#include <QFrame>
#include <QHBoxLayout>
#include <QHideEvent>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QSizePolicy>
#include <QToolButton>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "inspector/arguments.hpp"
#include "prefabs/parameter_edits.hpp"
#include "stage/surroundings.hpp"
#include "window/refactorings.hpp"

namespace diorama::editor {
namespace {

QLabel* wrappedLabel(const QString& text, const char* role) {
  QLabel* label = plainLabel(text, role);
  label->setWordWrap(true);
  label->setIndent(6);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

}  // namespace

ParametersPanel::ParametersPanel() {
  setObjectName("parameters");
  setAccessibleName("Parameters and variants");
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumSize(fontMetrics().horizontalAdvance("Receive shadows") + 190, 160);
  inspection_.refresh = [this] { refresh(); };
}

// The rows refer to members, so they go first.
ParametersPanel::~ParametersPanel() { delete takeWidget(); }

void ParametersPanel::attach() {
  if (QWidget* focus = window()->focusWidget(); focus && isAncestorOf(focus)) focus->clearFocus();
  stopEditing();
  inspection_.stage = &stage();
  shape_ = {};
  follow(stage().changed, [this](const StageChanges& changes) {
    if (!changes.frame) refresh();
  });
  follow(stage().modeChanged, [this] { refresh(); });
  refresh();
}

void ParametersPanel::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  refresh();
}

void ParametersPanel::hideEvent(QHideEvent* event) {
  // Edits must not go into a choice while nothing says so.
  if (!event->spontaneous()) stopEditing();
}

void ParametersPanel::editChoice(const std::string& set, const std::string& choice) {
  const bool same = editing_ && editing_->set == set && editing_->choice == choice;
  outsideChoice([&] {
    if (same) return;
    if (stage().playing()) return stage().notice("Stop playing to edit a choice.");
    if (stage().report(stage().world().setSceneArguments(Value::Object{{set, choice}})))
      editing_.emplace(stage(), set, choice);
  });
}

void ParametersPanel::stopEditing() {
  if (!editing_) return;
  editing_.reset();
  // Play goes on with the choice, and drops it when it stops.
  Stage& edited = *inspection_.stage;
  if (edited.playing()) return;
  edited.scene().dropRunTimeChanges();
  edited.surroundings().argumentsDropped();
  edited.sync();
}

void ParametersPanel::outsideChoice(const std::function<void()>& work) {
  if (QWidget* focus = window()->focusWidget()) focus->clearFocus();
  stopEditing();
  work();
  shape_ = {};
  refresh();
}

void ParametersPanel::refresh() {
  if (!stageReady() || !isVisible() || inspection_.stage != &stage()) return;
  const World& world = stage().world();
  if (editing_ && (stage().playing() || world.sceneArguments()[editing_->set] != Value(editing_->choice)))
    stopEditing();
  const std::vector<PrefabParameter> parameters = world.sceneParameters();
  std::vector<Field> fields = argumentsSection(stage(), {}).value_or(Section{}).fields;
  if (!stage().inGesture()) {
    Value shape = Value::Array{stage().scene().settings()["variants"],
                               editing_ ? editing_->set + "=" + editing_->choice : ""};
    for (const PrefabParameter& each : parameters)
      shape.push(Value::Array{each.doc, each.isVariantSet ? defaultChoiceOf(world, each) : ""});
    if (shape != shape_ || !std::ranges::equal(fields, fields_, &Field::sameShape)) {
      shape_ = std::move(shape);
      fields_ = fields;
      rebuild(parameters, fields);
    }
  }
  for (std::size_t i = 0; i < std::min(rows_.size(), fields.size()); ++i) {
    if (rows_[i] != nullptr && fields[i].sameShape(fields_[i])) rows_[i]->display(fields[i]);
  }
}

QHBoxLayout* ParametersPanel::addBar(QVBoxLayout& column, const QString& title) {
  auto* bar = new QFrame;
  bar->setObjectName("sectionHeader");
  auto* layout = new QHBoxLayout(bar);
  layout->setContentsMargins(2, 2, 2, 2);
  layout->setSpacing(0);
  layout->addWidget(wrappedLabel(title, "heading"), 1);
  column.addSpacing(4);
  column.addWidget(bar);
  return layout;
}

QWidget* ParametersPanel::menuButton(const QString& subject, std::function<void(QMenu&)> fill) {
  QToolButton* button =
      iconButton(makeIcon(Icon::Down, colors::kDim), "menu " + subject, "More for " + subject);
  button->setToolTip(plainTip(button->toolTip()));
  button->setFocusPolicy(Qt::TabFocus);
  connect(button, &QToolButton::clicked, this, [this, button, fill = std::move(fill)] {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fill(*menu);
    menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
  });
  return button;
}

void ParametersPanel::rebuild(const std::vector<PrefabParameter>& parameters,
                              const std::vector<Field>& fields) {
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(6, 0, 6, 6);
  column->setSpacing(2);
  QToolButton* add = iconButton(makeIcon(Icon::Plus, colors::kDim), "addParameter", "Add a parameter");
  connect(add, &QToolButton::clicked, this, [this] { addParameter(window(), stage()); });
  addBar(*column, "Defaults")->addWidget(add);
  rows_.assign(parameters.size(), nullptr);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].isVariantSet) continue;
    auto* line = new QHBoxLayout;
    line->setContentsMargins(0, 0, 2, 0);
    line->addWidget(rows_[i] = new FieldRow(inspection_, fields[i]), 1);
    line->addWidget(menuButton(qt(fields[i].label),
                               [this, each = parameters[i]](QMenu& menu) { fillParameterMenu(menu, each); }),
                    0, Qt::AlignTop);
    column->addLayout(line);
  }
  if (std::ranges::all_of(parameters, &PrefabParameter::isVariantSet))
    column->addWidget(
        wrappedLabel("Right-click a field in the inspector to expose it as a parameter.", "detail"));
  for (const PrefabParameter& parameter : parameters) {
    if (parameter.isVariantSet) addSet(*column, parameter);
  }
  auto* newSet = new QPushButton(makeIcon(Icon::Plus), "Add Variant Set");
  newSet->setObjectName("addVariantSet");
  connect(newSet, &QPushButton::clicked, this, [this] { addVariantSet(window(), stage()); });
  column->addSpacing(6);
  column->addWidget(newSet);
  column->addStretch();
  const int scrolled = verticalScrollBar()->value();
  if (QWidget* old = takeWidget()) {
    // One of its controls may be in the middle of the call that led here.
    old->setParent(this);
    old->deleteLater();
  }
  setWidget(page);
  verticalScrollBar()->setValue(scrolled);
}

void ParametersPanel::addSet(QVBoxLayout& column, const PrefabParameter& set) {
  const std::string& name = set.field.name;
  QHBoxLayout* bar = addBar(column, qt(name));
  QToolButton* add = iconButton(makeIcon(Icon::Plus, colors::kDim), "addChoice " + qt(name), "Add a choice");
  connect(add, &QToolButton::clicked, this, [this, name] { addChoice(window(), stage(), name); });
  bar->addWidget(add);
  bar->addWidget(menuButton(qt(name), [this, set](QMenu& menu) { fillParameterMenu(menu, set); }));
  const std::string usual = defaultChoiceOf(stage().world(), set);
  for (const std::string& choice : set.field.options.choices) {
    const bool edited = editing_ && editing_->set == name && editing_->choice == choice;
    const QString subject = qt(name) + "=" + qt(choice);
    auto* button = new QPushButton(plainCaption(qt(choice)) + (choice == usual ? "  (default)" : ""));
    button->setObjectName("choice " + subject);
    button->setToolTip(edited ? "Stop editing this choice" : "Show this choice, and send edits into it");
    button->setCheckable(true);
    button->setChecked(edited);
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    button->setStyleSheet(
        QString("QPushButton { text-align: left; padding: 3px 6px; } "
                "QPushButton:!checked { background: none; } "
                "QPushButton:!checked:!hover:!focus { border-color: transparent; }"));
    connect(button, &QPushButton::clicked, this, [this, name, choice] { editChoice(name, choice); });
    auto* line = new QHBoxLayout;
    line->setContentsMargins(0, 0, 2, 0);
    line->addWidget(button, 1);
    line->addWidget(
        menuButton(subject, [this, set, choice](QMenu& menu) { fillChoiceMenu(menu, set, choice); }));
    column.addLayout(line);
    if (edited) addChanges(column, stage().scene().settings()["variants"][name][choice]);
  }
}

void ParametersPanel::addChanges(QVBoxLayout& column, const Value& block) {
  QLabel* hint = wrappedLabel("What you change, add or delete goes into this choice alone.", "formula");
  hint->setObjectName("editingChoice");
  column.addWidget(hint);
  for (const auto& [address, fields] : block.members()) {
    for (const auto& [field, value] : fields.members()) {
      // The nodes that it adds are in the outliner, and go when they are deleted there.
      if (field == "children") continue;
      const QString subject = qt(address) + ": " + qt(field);
      QToolButton* revert =
          iconButton(makeIcon(Icon::Undo, colors::kAmber), "revert " + subject, "Take it out of this choice");
      const Edit edit = inChoice(editing_->set, editing_->choice, Edit::unset(address, field));
      connect(revert, &QToolButton::clicked, this,
              [this, edit, subject] { stage().edit("Revert " + subject.toStdString(), {edit}); });
      QLabel* label = wrappedLabel(subject, "overridden");
      label->setToolTip(plainTip(qt(value.pretty()).left(600)));
      auto* line = new QHBoxLayout;
      line->setContentsMargins(10, 0, 2, 0);
      line->addWidget(label, 1);
      line->addWidget(revert);
      column.addLayout(line);
    }
  }
}

void ParametersPanel::fillParameterMenu(QMenu& menu, const PrefabParameter& parameter) {
  const std::string& name = parameter.field.name;
  menu.addAction("Rename…", this,
                 [this, name] { outsideChoice([&] { renameDeclared(window(), stage(), name, ""); }); });
  menu.addAction("Describe…", this, [this, parameter] { describeParameter(window(), stage(), parameter); });
  if (parameter.field.type == FieldType::Number || parameter.field.type == FieldType::Integer)
    menu.addAction("Set the Range…", this,
                   [this, parameter] { limitParameter(window(), stage(), parameter); });
  const Value own = stage().scene().settings();
  menu.addAction("Delete", this, [this, name] { outsideChoice([&] { deleteParameter(stage(), name); }); })
      ->setEnabled(own["params"].find(name) != nullptr || own["variants"].find(name) != nullptr);
}

void ParametersPanel::fillChoiceMenu(QMenu& menu, const PrefabParameter& set, const std::string& choice) {
  const std::string& name = set.field.name;
  for (const bool others : {false, true}) {
    menu.addAction(
            others ? "Keep the Selection Only in This Choice" : "Leave the Selection Out of This Choice",
            this, [this, set, choice, others] { leaveSelectionOut(stage(), set, choice, others); })
        ->setEnabled(!stage().selection().empty());
  }
  menu.addSeparator();
  menu.addAction("Make Default", this,
                 [this, name, choice] { outsideChoice([&] { makeDefaultChoice(stage(), name, choice); }); });
  menu.addAction("Rename…", this, [this, name, choice] {
    outsideChoice([&] { renameDeclared(window(), stage(), name, choice); });
  });
  menu.addAction("Delete", this,
                 [this, name, choice] { outsideChoice([&] { deleteChoice(stage(), name, choice); }); })
      ->setEnabled(stage().scene().settings()["variants"][name].find(choice) != nullptr);
}

}  // namespace diorama::editor
