#include "inspector/inspector.hpp"

#include <QAction>
#include <QApplication>
#include <QFileDialog>
#include <QFontMetrics>
#include <QFrame>
#include <QGridLayout>
#include <QHBoxLayout>
#include <QIcon>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QShowEvent>
#include <QSizePolicy>
#include <QString>
#include <QToolButton>
#include <QVBoxLayout>
#include <QWidget>
#include <algorithm>
#include <utility>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "base/icons.hpp"
#include "prefabs/override_list.hpp"
#include "stage/choice_editing.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

/// Nobody reads sixty values a second.
constexpr int kPlayRefreshMilliseconds = 100;

QString describeNode(const World& world, NodeId node) {
  const Source source = world.source(node);
  const QString kind = source == Source::None ? "group" : qt(sourceName(source));
  if (node == rootOf(world)) {
    const std::string base = world.definition(node)["prefab"].asString();
    return base.empty() ? "the root: each instance is this node" : "the root, a variant of " + fileName(base);
  }
  if (world.origin(node) == Origin::Part) return kind + " in " + fileName(world.location(node).file);
  return world.origin(node) == Origin::Spawned ? kind + ", spawned in play" : kind;
}

}  // namespace

Inspector::Inspector()
    : icon_(new QLabel),
      name_(plainLabel("", "heading")),
      detail_(plainLabel("", "detail")),
      openPrefab_(new QPushButton("Open Prefab")),
      addComponent_(new QPushButton(makeIcon(Icon::Plus), "Add Component")),
      parameters_(new QPushButton("Parameters and Variants")),
      overrides_(new OverrideList),
      column_(new QVBoxLayout),
      scrubber_(new ClipScrubber),
      refreshSoon_(kPlayRefreshMilliseconds, [this] { refresh(); }) {
  setObjectName("inspector");
  setAccessibleName("Inspector");
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumWidth(fontMetrics().horizontalAdvance("Receive shadows") + 180);
  inspection_.refresh = [this] { refresh(); };
  inspection_.applyToPrefab = [this](NodeId node, const std::string& field) { applyWanted(node, field); };
  inspection_.expose = [this](NodeId node, const std::string& field) { exposeWanted(node, field); };

  auto* header = new QGridLayout;
  header->setContentsMargins(4, 0, 0, 2);
  header->setVerticalSpacing(0);
  header->setColumnStretch(1, 1);
  header->addWidget(icon_, 0, 0, 2, 1);
  header->addWidget(name_, 0, 1);
  header->addWidget(detail_, 1, 1);
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(addComponent_, 1);
  buttons->addWidget(openPrefab_);
  buttons->addWidget(parameters_);
  parameters_->setObjectName("showParameters");
  connect(parameters_, &QPushButton::clicked, this, [this] { parametersWanted(); });
  for (QLabel* label : {name_, detail_}) label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  openPrefab_->setObjectName("openPrefab");
  connect(openPrefab_, &QPushButton::clicked, this,
          [this] { openWanted(prefabOf(stage(), stage().primary())); });

  auto* menu = new QMenu(addComponent_);

  addComponent_->setObjectName("addComponent");
  connect(addComponent_, &QPushButton::clicked, menu, [this, menu] {
    fillComponentMenu(*menu);
    menu->popup(addComponent_->mapToGlobal(addComponent_->rect().bottomLeft()));
  });

  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins(6, 4, 6, 8);
  layout->setSpacing(8);
  layout->addLayout(header);
  layout->addLayout(buttons);
  layout->addWidget(overrides_);
  layout->addWidget(scrubber_);
  layout->addLayout(column_);

  layout->addStretch();
  setWidget(page);
}

// The rows refer to members, so they go first.
Inspector::~Inspector() { delete takeWidget(); }

void Inspector::attach() {
  dropBlocks(blocks_);
  inspection_.stage = &stage();
  scrubber_->setStage(stage());
  overrides_->setStage(stage());
  follow(stage().selectionChanged, [this] {
    commitTyping();
    refreshFully();
  });
  follow(stage().changed,
         [this](const StageChanges& changes) { changes.frame ? refreshSoon_.start() : refresh(); });
  follow(stage().becameIdle, [this] { refreshFully(); });
  refreshFully();
}

void Inspector::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  refreshFully();
}

void Inspector::commitTyping() {
  if (QWidget* focus = window()->focusWidget(); focus && isAncestorOf(focus)) focus->clearFocus();
}

void Inspector::dropBlocks(std::vector<Block>& blocks) {
  for (const Block& block : blocks) {
    if (!block.widget) continue;
    // One of its editors may be in the middle of the call that led here.
    block.widget->hide();
    column_->removeWidget(block.widget);
    block.widget->deleteLater();
  }
  blocks.clear();
}

void Inspector::refresh() {
  if (!stageReady() || !isVisible()) return;
  inspection_.nodes = stage().selection();
  showHeader();
  const std::vector<Section> sections = sectionsOf(stage(), inspection_.nodes);
  const auto fits = [](const Section& section, const Block& block) {
    return section.sameShape(block.section);
  };
  if (!std::ranges::equal(sections, blocks_, fits)) {
    // The editor that is being dragged must last until its gesture ends.
    if (stage().inGesture() && (isAncestorOf(window()->focusWidget()) || QApplication::activeModalWidget()))
      return;
    std::vector<Block> old = std::exchange(blocks_, {});
    for (const Section& section : sections) {
      const auto kept = std::ranges::find_if(old, [&](const Block& block) { return fits(section, block); });
      blocks_.push_back(kept == old.end() ? makeBlock(section) : std::exchange(*kept, {}));
      column_->removeWidget(blocks_.back().widget);
      column_->addWidget(blocks_.back().widget);
    }
    dropBlocks(old);
  }
  for (std::size_t i = 0; i < sections.size(); ++i) {
    for (std::size_t row = 0; row < sections[i].fields.size(); ++row) {
      blocks_[i].rows[row]->display(sections[i].fields[row]);
    }
  }
}

void Inspector::refreshFully() {
  if (!stageReady() || !isVisible()) return;
  refresh();
  for (const Block& block : blocks_) {
    for (FieldRow* row : block.rows) row->showSource();
  }
}

void Inspector::showHeader() {
  const World& world = stage().world();
  const std::vector<NodeId>& nodes = inspection_.nodes;
  const Source source = nodes.size() == 1 ? world.source(nodes[0]) : Source::None;
  const QIcon icon = makeIcon(nodes.empty() ? Icon::Globe : sourceIcon(source), sourceColor(source));
  icon_->setPixmap(icon.pixmap({24, 24}, devicePixelRatioF()));
  if (nodes.size() == 1) {
    name_->setText(qt(world.address(nodes[0])));
    detail_->setText(describeNode(world, nodes[0]));
  } else {
    name_->setText(nodes.empty() ? fileName(stage().path()) : QString("%1 nodes").arg(nodes.size()));
    detail_->setText(nodes.empty() ? "nothing is selected" : "the fields that they share");
  }
  openPrefab_->setVisible(nodes.size() == 1 && !prefabOf(stage(), nodes[0]).empty());
  addComponent_->setVisible(!nodes.empty());
  parameters_->setVisible(nodes.empty());
}

Inspector::Block Inspector::makeBlock(const Section& section) {
  Block block{section, new QWidget};
  block.widget->setObjectName("section " + qt(section.title));
  auto* body = new QWidget;
  auto* rows = new QVBoxLayout(body);
  rows->setContentsMargins(0, 0, 0, 0);
  rows->setSpacing(2);
  for (const Field& field : section.fields)
    rows->addWidget(block.rows.emplace_back(new FieldRow(inspection_, field)));
  auto* layout = new QVBoxLayout(block.widget);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(4);
  layout->addWidget(makeTitleBar(section, body));
  layout->addWidget(body);
  body->setHidden(folded_.contains(section.title));
  return block;
}

QWidget* Inspector::makeTitleBar(const Section& section, QWidget* body) {
  auto* bar = new QFrame;
  bar->setObjectName("sectionHeader");
  auto* layout = new QHBoxLayout(bar);
  layout->setContentsMargins(0, 0, 2, 0);
  auto* fold =
      new QPushButton(makeIcon(folded_.contains(section.title) ? Icon::Right : Icon::Down, colors::kDim),
                      plainCaption(qt(section.title)));
  fold->setObjectName("fold");
  fold->setFocusPolicy(Qt::NoFocus);
  layout->addWidget(fold, 1);
  connect(fold, &QPushButton::clicked, this, [this, fold, body, title = section.title] {
    const bool open = folded_.erase(title) > 0;
    if (!open) folded_.insert(title);
    body->setVisible(open);
    fold->setIcon(makeIcon(open ? Icon::Down : Icon::Right, colors::kDim));
  });
  if (!section.component.empty()) {
    auto* remove =
        iconButton(makeIcon(Icon::Cross, colors::kDim), "removeComponent", "Remove this component");
    connect(remove, &QToolButton::clicked, this, [this, type = section.component] { removeComponent(type); });
    layout->addWidget(remove);
  } else if (section.title == "Make") {
    auto* add = iconButton(makeIcon(Icon::Plus, colors::kDim), "addArgument", "Add an argument");
    connect(add, &QToolButton::clicked, this, [this] { addArgument(); });
    layout->addWidget(add);
  }
  return bar;
}

void Inspector::fillComponentMenu(QMenu& menu) {
  menu.clear();
  std::set<std::string> types;
  for (const auto& type : stage().game().components().types()) {
    if (!type->transient && type->name != "SavedGame") types.insert(type->name);
  }
  for (const Block& block : blocks_) types.erase(block.section.component);
  for (const std::string& type : types) {
    menu.addAction(plainCaption(qt(type)), this, [this, type] { addComponent(type); });
  }
  menu.addSeparator();
  menu.addAction("From a Lua Script…", this, [this] {
    const QString path =
        QFileDialog::getOpenFileName(this, "Choose a Script", qt(stage().project()), "Lua (*.lua)");
    if (!path.isEmpty() && stage().primary()) attachScript(stage(), stage().primary(), path.toStdString());
  });
}

void Inspector::addComponent(const std::string& type) {
  const World& world = stage().world();
  std::vector<Edit> edits;
  for (const NodeId node : inspection_.nodes) {
    if (!world.definition(node)["components"][type].isNull()) continue;
    edits.push_back(Edit::set(world.address(node), "components." + type, Value::Object{}));
  }
  stage().edit(labelFor(world, "Add " + type + " to", inspection_.nodes), edits);
}

void Inspector::removeComponent(const std::string& type) {
  const World& world = stage().world();
  const std::string field = "components." + type;
  std::vector<Edit> edits;
  for (const NodeId node : inspection_.nodes) {
    // What a prefab gives has to be taken off by an override, as does what lies under the edited choice.
    const bool inChoice = ChoiceEditing::on(stage()) != nullptr;
    const bool inherited = std::ranges::any_of(world.why(node, field), [&](const Assignment& place) {
      return place.where.file != stage().path() || (inChoice && place.choice.empty());
    });
    edits.push_back(inherited ? Edit::set(world.address(node), field, nullptr)
                              : Edit::unset(world.address(node), field));
  }
  stage().edit(labelFor(world, "Remove " + type + " from", inspection_.nodes), edits);
}

void Inspector::addArgument() {
  const QString typed = askText(this, "Add an Argument", "Its name and its value, such as floors = 5:");
  const std::string name = typed.section('=', 0, 0).trimmed().toStdString();
  const std::string text = typed.section('=', 1).trimmed().toStdString();
  if (name.empty()) return;
  std::vector<Edit> edits;
  for (const NodeId node : inspection_.nodes) {
    const Value value = text.empty() ? Value(0) : Value::parse(text).value_or(Value(text));
    edits.push_back(Edit::set(stage().world().address(node), "make.args." + name, value));
  }
  stage().edit("Add argument " + name, edits);
}

}  // namespace diorama::editor
