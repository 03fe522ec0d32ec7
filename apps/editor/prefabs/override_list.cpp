#include "prefabs/override_list.hpp"

#include <QFrame>
#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QPointer>
#include <QPushButton>
#include <QSizePolicy>
#include <QStringList>
#include <QToolButton>
#include <QVBoxLayout>
#include <algorithm>
#include <ranges>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "inspector/field_editor.hpp"
#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"
#include "window/refactorings.hpp"

namespace diorama::editor {
namespace {

constexpr std::size_t kMostOverrideRows = 100;
constexpr std::size_t kMostOfferedParts = 20;

QString overrideSummary(const Override& override) {
  QStringList names;
  if (override.kind == Override::Kind::Added) {
    for (const Value& key : override.value.items() | std::views::take(20)) names << qt(key.asString());
    return "adds " + names.join(", ") + (override.value.size() > 20 ? "…" : "");
  }
  if (override.kind == Override::Kind::Stale) {
    for (const auto& [field, value] : override.value.members()) names << qt(field);
    return names.isEmpty() ? "nothing" : names.join(", ");
  }
  if (override.field == "removed") return override.value.asBool() ? "removed" : "brought back";
  const std::string formula = formulaOf(override.value);
  const Value& value = override.value;
  return qt(override.field) + " = " +
         qt(!formula.empty()   ? formula
            : value.isString() ? value.asString()
                               : value.text())
             .left(200);
}

/// It wraps, and never makes the inspector wider.
QLabel* overrideLabel(const QString& text, const char* role) {
  QLabel* label = plainLabel(text, role);
  label->setWordWrap(true);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  label->setToolTip(plainTip(text));
  return label;
}

QToolButton* overrideButton(const QString& text, const QString& name, const QString& tip) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setObjectName(name);
  button->setToolTip(plainTip(tip));
  button->setAccessibleName(tip);
  button->setStyleSheet("QToolButton { color: " + colors::kAccent.name() + "; padding: 1px; }");
  return button;
}

QMenu* menuBelow(QWidget* owner) {
  auto* menu = new QMenu(owner);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  return menu;
}

}  // namespace

OverrideList::OverrideList() : fold_(new QPushButton), column_(new QVBoxLayout(this)) {
  setObjectName("overrides");
  auto* bar = new QFrame;
  bar->setObjectName("sectionHeader");
  auto* layout = new QHBoxLayout(bar);
  layout->setContentsMargins(0, 0, 2, 0);
  layout->addWidget(fold_);
  fold_->setObjectName("fold");
  fold_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(fold_, &QPushButton::clicked, this, [this] {
    open_ = !open_;
    showRows();
  });
  column_->setContentsMargins(0, 0, 0, 0);
  column_->setSpacing(4);
  column_->addWidget(bar);
}

void OverrideList::attach() {
  follow(stage().selectionChanged, [this] { refresh(); });
  follow(stage().becameIdle, [this] { refresh(); });
  follow(stage().changed, [this](const StageChanges& changes) {
    if (changes.hierarchy && !changes.frame) written_.reset();
  });
  holder_ = {};
  written_.reset();
  refresh();
}

void OverrideList::refresh() {
  if (!stageReady()) return;
  const World& world = stage().world();
  const NodeId holder = stage().selection().size() > 1 ? NodeId{} : overrideHolder(world, stage().primary());
  setHidden(!holder);
  const bool same = std::exchange(holder_, holder) == holder;
  const std::uint64_t version = stage().workspace().version();
  if (std::exchange(version_, version) != version) written_.reset();
  if (!holder || (same && (written_ || stage().inGesture()))) return;
  // A tool that selects what it adds, at each step of a drag, must not pay for the pass.
  if (!written_ && !stage().inGesture()) {
    written_.emplace(stage());
    problems_ = world.diagnostics();
  }
  std::vector<Override> overrides;
  if (written_) overrides = listOverrides(stage(), *written_, holder, problems_);
  if (same && overrides == overrides_ && rows_ != nullptr) return;
  overrides_ = std::move(overrides);
  showRows();
}

void OverrideList::showRows() {
  const World& world = stage().world();
  const auto stale = std::ranges::count(overrides_, Override::Kind::Stale, &Override::kind);
  const QString title =
      holder_ == rootOf(world) ? QString("Changes to the base") : "Overrides of " + qt(world.name(holder_));
  fold_->setText(plainCaption(title) + QString(" (%1").arg(overrides_.size()) +
                 (stale > 0 ? QString(", %1 stale)").arg(stale) : QString(")")));
  fold_->setIcon(makeIcon(open_ ? Icon::Down : Icon::Right, colors::kDim));
  fold_->setStyleSheet("color: " + (stale > 0            ? colors::kRed
                                    : overrides_.empty() ? colors::kDim
                                                         : colors::kAmber)
                                       .name());
  if (rows_ != nullptr) {
    // One of its buttons may be in the middle of the call that led here.
    rows_->hide();
    rows_->deleteLater();
  }
  rows_ = new QWidget;
  auto* rows = new QVBoxLayout(rows_);
  rows->setContentsMargins(6, 0, 0, 0);
  rows->setSpacing(1);
  const std::size_t shown = open_ ? std::min(overrides_.size(), kMostOverrideRows) : 0;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i == 0 || overrides_[i].address != overrides_[i - 1].address)
      rows->addWidget(makeHeading(overrides_[i]));
    rows->addWidget(makeRow(overrides_[i]));
  }
  if (open_) rows->addWidget(makeFooter());
  column_->addWidget(rows_);
  rows_->setVisible(open_);
  fitLayoutsAround(rows_);
}

QWidget* OverrideList::makeHeading(const Override& first) {
  const bool stale = first.kind == Override::Kind::Stale;
  const QString name = first.address == "/" ? "The scene" : qt(first.address);
  auto* heading = new QPushButton(plainCaption(name + (stale ? ": no such part" : "")));
  heading->setObjectName("part " + qt(first.address));
  heading->setAccessibleName("Select " + name);
  heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  heading->setStyleSheet(
      "QPushButton { background: none; border: none; text-align: left; padding: 4px 0 0 0; color: " +
      (stale ? colors::kRed : colors::kText).name() + "; }");
  connect(heading, &QPushButton::clicked, this, [this, address = first.address] {
    if (const Result<NodeId> node = stage().world().streaming().reach(address)) stage().select({*node});
  });
  return heading;
}

QWidget* OverrideList::makeRow(const Override& override) {
  auto* row = new QWidget;
  row->setObjectName("override " + qt(override.address) + " " + qt(override.field));
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(10, 0, 0, 0);
  layout->setSpacing(0);
  const bool stale = override.kind == Override::Kind::Stale;
  layout->addWidget(overrideLabel(overrideSummary(override), stale ? "detail" : "overridden"), 1);
  const QString what = (stale ? "the override" : qt(override.field)) + " of " + qt(override.address);
  QToolButton* drop = stale ? overrideButton("Delete", "deleteOverride", "Delete " + what)
                            : overrideButton("Revert", "revertOverride", "Revert " + what);
  connect(drop, &QToolButton::clicked, this, [this, override] { revert({override}); });
  layout->addWidget(drop, 0, Qt::AlignTop);
  if (stale) {
    QToolButton* button = overrideButton("Retarget", "retargetOverride", "Give " + what + " to another part");
    connect(button, &QToolButton::clicked, this, [this, override, button] { retarget(override, button); });
    layout->addWidget(button, 0, Qt::AlignTop);
  } else if (override.kind != Override::Kind::Setting && stage().world().source(holder_) == Source::Prefab) {
    QToolButton* button = overrideButton("Apply", "applyOverride", "Apply " + what + " to a prefab");
    connect(button, &QToolButton::clicked, this, [this, override, button] { apply(override, button); });
    layout->addWidget(button, 0, Qt::AlignTop);
  }
  return row;
}

QWidget* OverrideList::makeFooter() {
  if (overrides_.empty()) return overrideLabel("Nothing is overridden.", "detail");
  auto* footer = new QWidget;
  auto* layout = new QHBoxLayout(footer);
  layout->setContentsMargins(0, 6, 0, 0);
  const std::size_t more = overrides_.size() - std::min(overrides_.size(), kMostOverrideRows);
  layout->addWidget(overrideLabel(more > 0 ? QString("… and %1 more").arg(more) : "", "detail"), 1);
  auto* revertAll = new QPushButton("Revert All");
  revertAll->setObjectName("revertAll");
  connect(revertAll, &QPushButton::clicked, this, [this] {
    refresh();
    revert(std::vector(overrides_));
  });
  layout->addWidget(revertAll);
  if (stage().world().source(holder_) != Source::Prefab) return footer;
  auto* applyAll = new QPushButton("Apply All");
  applyAll->setObjectName("applyAll");
  connect(applyAll, &QPushButton::clicked, this, [this, applyAll] {
    apply({Override::Kind::Field, stage().world().address(holder_), "", {}}, applyAll);
  });
  layout->addWidget(applyAll);
  return footer;
}

void OverrideList::revert(const std::vector<Override>& overrides) {
  revertOverrides(stage(), holder_, overrides);
  refresh();
}

void OverrideList::apply(const Override& override, QWidget* button) {
  const auto applyTo = [this, override](const std::string& prefab) {
    applyOverridesTo(window(), stage(), override.address, override.field, prefab);
    refresh();
  };
  const std::vector<std::string> prefabs = prefabsFor(stage(), holder_, override);
  if (prefabs.empty()) return stage().notice("This comes from no scene file that it could be applied to.");
  if (prefabs.size() == 1) return applyTo(prefabs[0]);
  QMenu* menu = menuBelow(this);
  for (const std::string& prefab : prefabs)
    menu->addAction(plainCaption("Apply to " + qt(stage().relative(prefab))), this, [=] { applyTo(prefab); });
  menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
}

void OverrideList::retarget(const Override& stale, QWidget* button) {
  const World& world = stage().world();
  const auto giveTo = [list = QPointer<OverrideList>(this), owner = &stage(), holder = holder_,
                       stale](NodeId part) {
    retargetOverride(*owner, holder, stale, part);
    if (list) list->refresh();
  };
  QMenu* menu = menuBelow(this);
  menu->addAction("Pick a Part in the Viewport or the Outliner", this,
                  [this, giveTo] { stage().awaitPick(giveTo); });
  menu->addSeparator();
  // The outermost parts first.
  std::vector<NodeId> parts{holder_};
  for (std::size_t i = 0; i < parts.size() && parts.size() <= kMostOfferedParts; ++i) {
    for (const NodeId child : world.children(parts[i])) {
      if (world.origin(child) == Origin::Part) parts.push_back(child);
    }
  }
  for (const NodeId part : parts | std::views::drop(1) | std::views::take(kMostOfferedParts))
    menu->addAction(plainCaption(qt(world.address(part))), this, [=] { giveTo(part); });
  menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
}

}  // namespace diorama::editor
