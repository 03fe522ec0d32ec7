#include "window/tabs.hpp"

#include <QApplication>
#include <QDir>
#include <QFileInfo>
#include <QSettings>
#include <QToolButton>
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "base/icons.hpp"
#include "stage/open_conflicts.hpp"
#include "stage/surroundings.hpp"
#include "window/other_writers.hpp"

namespace diorama::editor {
namespace {

constexpr qsizetype kMostRecentFiles = 10;

void rememberFile(const std::string& path) {
  QStringList files = Tabs::recentFiles();
  files.removeAll(qt(path));
  files.prepend(qt(path));
  QSettings().setValue("recentFiles", QStringList(files.mid(0, kMostRecentFiles)));
}

bool hasEditsOf(const Workspace& workspace, const std::string& path) {
  return std::ranges::any_of(workspace.unsaved(),
                             [&](const std::string& each) { return samePath(each, path); });
}

}  // namespace

Tabs::Tabs(Launch launch) : launch_(std::move(launch)) {
  setObjectName("tabs");
  setAccessibleName("Open scenes");
  setExpanding(false);
  setFocusPolicy(Qt::NoFocus);
  setElideMode(Qt::ElideMiddle);
  connect(this, &QTabBar::currentChanged, this, [this] {
    // The index also changes when a tab before the current one closes.
    if (std::exchange(turnedTo_, &current()) != &current()) turned(current());
    titleChanged();
  });
}

Tabs::~Tabs() { blockSignals(true); }

QStringList Tabs::recentFiles() { return QSettings().value("recentFiles").toStringList(); }

int Tabs::indexOf(const std::string& path) const {
  const auto found =
      std::ranges::find_if(tabs_, [&](const auto& tab) { return samePath(tab->stage->path(), path); });
  return found == tabs_.end() ? -1 : static_cast<int>(found - tabs_.begin());
}

Result<> Tabs::add(const std::string& path, const std::optional<std::string>& text, bool untitled) {
  auto opened = openGame(window(), launch_, path, text);
  const std::optional<MarkedFile> marked =
      opened || text || isCancelled(opened.error()) ? std::nullopt : readMarked(window(), absolutePath(path));
  if (marked) opened = openMarked(window(), launch_, absolutePath(path), *marked);
  if (!opened) return fail(opened.error());
  if (!tabs_.empty()) opened->game->workspace().link(tabs_[0]->stage->workspace());
  Tab& tab = *tabs_.emplace_back(std::make_unique<Tab>());
  tab.stage = std::make_unique<Stage>(std::move(*opened));
  Stage& stage = *tab.stage;
  if (marked)
    stage.setConflicts(std::make_unique<OpenConflicts>(stage, *marked, OpenConflicts::Source::Markers));
  tab.watch = std::make_unique<DiskWatch>(stage);
  tab.recovery = std::make_unique<Recovery>(stage);
  tab.untitled = untitled;
  tab.subscriptions.push_back(stage.changed.listen([this](const StageChanges& changes) {
    if (changes.edited) showTitles();
  }));
  tab.subscriptions.push_back(stage.conflictsChanged.listen([this] { showTitles(); }));
  tab.subscriptions.push_back(stage.conflict.listen([this, &stage](const std::string& file) {
    // Every scene that uses a prefab finds the conflict, and the prefab's own tab asks for them all.
    const int owner = indexOf(file);
    if (owner >= 0 && tabs_[owner]->stage.get() != &stage) return;
    if (postponed_[file] != fileStamp(QFileInfo(qt(file)))) settle(stage, file, false);
  }));

  auto* close = iconButton(makeIcon(Icon::Cross, colors::kDim), "closeTab", "Close this scene");
  close->setAccessibleName("Close this scene");
  connect(close, &QToolButton::clicked, this, [this, &stage] { closeTab(indexOf(stage.path())); });
  const int index = addTab("");
  setTabButton(index, RightSide, close);
  setCurrentIndex(index);
  showTitles();
  stage.sync();
  return {};
}

Result<> Tabs::open(const std::string& path) {
  if (const int index = indexOf(path); index >= 0) {
    setCurrentIndex(index);
    return {};
  }
  const bool replacesBlank = count() == 1 && tabs_[0]->untitled && !hasUnsavedEdits(0);
  return add(path, std::nullopt, false).map([&] {
    rememberFile(current().path());
    if (replacesBlank) discard(0);
  });
}

void Tabs::openOrExplain(const std::string& path) {
  if (const auto opened = open(path); !opened && !isCancelled(opened.error()))
    showError(this, fileName(path) + " cannot be opened.", opened.error());
}

Result<> Tabs::standIn(const std::string& path, const Error& error) {
  return create().map([&] {
    tabs_.back()->awaited = path;
    tabs_.back()->stamp = fileStamp(QFileInfo(qt(path)));
    current().listFailure(error);
    retrySoon_.start();
  });
}

void Tabs::retryAwaited() {
  // Once the user has turned to other work, no scene should spring up.
  Tab& tab = *tabs_.front();
  if (count() > 1 || tab.awaited.empty() || hasUnsavedEdits(0)) return;
  const std::string path = tab.awaited;
  const QString stamp = fileStamp(QFileInfo(qt(path)));
  if (QApplication::activeModalWidget() == nullptr && std::exchange(tab.stamp, stamp) != stamp) {
    const Result<> opened = open(path);
    if (opened) return;
    current().listFailure(opened.error());
  }
  retrySoon_.start();
}

Result<> Tabs::create(const std::string& path) {
  if (!path.empty()) return add(path, starterScene(), false);
  const std::string folder = !tabs_.empty()            ? current().project()
                             : launch_.project.empty() ? QDir::currentPath().toStdString()
                                                       : launch_.project;
  std::string name = folder + "/untitled.scene.json";
  for (int number = 2; indexOf(name) >= 0 || QFileInfo::exists(qt(name)); ++number) {
    name = folder + "/untitled" + std::to_string(number) + ".scene.json";
  }
  return add(name, starterScene(), true);
}

QStringList Tabs::unsavedNames(int index) const {
  const Stage& stage = *tabs_.at(index)->stage;
  QStringList names;
  for (const std::string& path : stage.workspace().unsaved()) {
    // A prefab's edits belong to its own tab, and a new scene that nobody touched has none.
    const int owner = indexOf(path);
    if (owner >= 0 && owner != index) continue;
    if (owner == index && stage.conflicts() && stage.conflicts()->untouched()) continue;
    if (QFileInfo::exists(qt(path)) || stage.scene().text() != starterScene()) names << fileName(path);
  }
  if (stage.conflicts() && stage.conflicts()->holdsUnsavedSide() && !names.contains(fileName(stage.path())))
    names << fileName(stage.path());
  return names;
}

QString Tabs::titleOf(int index) const {
  return fileName(tabs_.at(index)->stage->path()) + (hasUnsavedEdits(index) ? " •" : "");
}

void Tabs::showTitles() {
  for (int index = 0; index < count(); ++index) {
    const QString text = plainCaption(titleOf(index));
    if (text == tabText(index)) continue;
    setTabText(index, text);
    setTabToolTip(index, plainTip(qt(tabs_[index]->stage->path())));
    titleChanged();
  }
}

bool Tabs::save(int index) {
  Tab& tab = *tabs_.at(index);
  Stage& stage = *tab.stage;
  if (stage.game().leftFirstLevel() && !tab.untitled && stage.workspace().unsaved().empty()) return true;
  stage.returnToEdited();
  // A model or a pack that was opened as a scene cannot be written back.
  if (tab.untitled || !stage.path().ends_with(".json")) return saveAs(index);
  Result<> saved;
  for (;;) {
    if (!maySaveOverConflicts(stage)) return false;
    runLongWork(window(), "Saving " + fileName(stage.path()) + "…",
                [&] { saved = stage.scene().save({.runTimeChanges = false}); });
    if (saved || saved.error().first().code != "changed-on-disk") break;
    // Each file is settled by itself, and the next try checks them all again.
    const std::string file = saved.error().first().where.file;
    if (stage.placeOf(file) != file) return saveAfterMove(index, file);
    if (!settle(stage, file, true)) return false;
  }
  for (const auto& each : tabs_) {
    Stage& other = *each->stage;
    if (saved && (&other == &stage || stage.workspace().text(other.path()))) endConflictsIfSaved(other);
  }
  stage.sync();
  tab.recovery->flush();
  if (!saved) showError(this, fileName(stage.path()) + " was not saved.", saved.error());
  if (saved) rememberFile(stage.path());
  return saved.has_value();
}

bool Tabs::maySaveOverConflicts(const Stage& stage) {
  std::vector<std::string> paths = stage.workspace().unsaved();
  if (!hasEditsOf(stage.workspace(), stage.path())) paths.push_back(stage.path());
  return std::ranges::all_of(paths, [&](const std::string& path) {
    // The scene around a prefab is shown, but not saved.
    if (const auto& around = stage.surroundings().place(); around && samePath(around->scene, path))
      return true;
    const int owner = indexOf(path);
    return agreesToDropConflicts(this, stage, path, owner >= 0 ? tabs_[owner]->stage.get() : nullptr);
  });
}

bool Tabs::saveAfterMove(int index, const std::string& path) {
  Stage& stage = *tabs_.at(index)->stage;
  const std::string own = stage.path();
  const std::string place = stage.placeOf(path);
  if (ask(this, fileName(path) + " was moved to " + qt(stage.relative(place)) + ".",
          "Your edits can be merged into the file there, which then opens in a tab.",
          {"Save There", "Cancel"}) != 0)
    return false;
  Workspace& workspace = stage.workspace();
  const Result<bool> carried = workspace.text(path).and_then([&](const std::string& text) {
    return restore({{}, place, {}, {{place, text, workspace.savedText(path).value_or(""), path}}});
  });
  if (carried && !*carried) return false;
  // The edits are safe in the new tab, so those under the old path can go.
  const Result<> dropped = carried.and_then(
      [&](bool /*done*/) { return hasEditsOf(workspace, path) ? workspace.reload(path) : Result<>{}; });
  if (!dropped) {
    showError(this, fileName(path) + " was not saved.", dropped.error());
    return false;
  }
  if (const int former = indexOf(path); former >= 0) {
    savedAs(*tabs_[former]->stage);
    discard(former);
  }
  if (!save(indexOf(place))) return false;
  const int rest = indexOf(own);
  if (rest < 0) return true;
  setCurrentIndex(rest);
  return save(rest);
}

bool Tabs::sharesEdits(int index) const {
  const Stage& stage = *tabs_.at(index)->stage;
  return std::ranges::any_of(tabs_, [&](const auto& other) {
    return other->stage.get() != &stage && hasEditsOf(other->stage->workspace(), stage.path());
  });
}

bool Tabs::saveAs(int index) {
  Tab& tab = *tabs_.at(index);
  Stage& stage = *tab.stage;
  stage.returnToEdited();
  const QFileInfo old(qt(stage.path()));
  const std::string path =
      askScenePath(this, "Save As", old.dir().filePath(old.baseName() + ".scene.json").toStdString());
  if (path.empty()) return false;
  if (samePath(path, stage.path())) {
    tab.untitled = false;
    return save(index);
  }
  Result<> saved = fail("write-failed", "it is open in another tab; close that one first", {path});
  const Scene scene = stage.scene();
  // Within its folder the scene can go on under the new name, with its history. But edits that other
  // tabs show must be taken from them, by closing this tab, or their next save would write them to the old
  // file. Conflicts and surroundings belong to the old name too.
  const bool goesOn = !stage.playing() && !sharesEdits(index) && !stage.conflicts() &&
                      stage.world().scenes().size() == 1 &&
                      samePath(QFileInfo(qt(path)).path().toStdString(), old.path().toStdString());
  if (indexOf(path) < 0) {
    runLongWork(window(), "Saving " + fileName(path) + "…", [&] {
      saved = goesOn ? scene.saveAs(path).map([](const Scene& /*now*/) {})
                     : scene.saveTo(path, {.runTimeChanges = false});
    });
  }
  if (saved && goesOn && scene) {
    tab.untitled = false;
    stage.sync();
    tab.recovery->flush();
    rememberFile(path);
    return true;
  }
  // The new file may belong to another project, with other plugins, so it gets a game of its own.
  saved = saved.and_then([&] { return add(path, std::nullopt, false); });
  if (!saved) {
    showError(this, fileName(path) + " was not saved.", saved.error());
    return false;
  }
  rememberFile(current().path());
  savedAs(stage);
  discard(index);
  return true;
}

bool Tabs::mayClose(const std::vector<int>& indices) {
  // A save may close tabs and open others, so these are remembered by their paths.
  std::vector<std::string> toSave;
  std::vector<int> toDrop;
  for (const int index : indices) {
    if (!hasUnsavedEdits(index)) continue;
    setCurrentIndex(index);
    const int answer = ask(this, "Save your changes to " + unsavedNames(index).join(", ") + "?",
                           "They are lost otherwise.", {"Save", "Discard", "Cancel"});
    if (answer == 2) return false;
    if (answer == 0) toSave.push_back(current().path());
    if (answer == 1) toDrop.push_back(index);
  }
  // Saving a scene writes its prefabs too, so the edits that are not wanted must be gone by then.
  if (!toSave.empty()) {
    for (const int index : toDrop) dropEdits(index);
  }
  return std::ranges::all_of(toSave, [this](const std::string& path) {
    const int index = indexOf(path);
    return index < 0 || save(index);
  });
}

bool Tabs::mayCloseAll() {
  // From the last, since a prefab is mostly opened after the scenes that use it.
  std::vector<int> indices(tabs_.size());
  std::iota(indices.rbegin(), indices.rend(), 0);
  return mayClose(indices);
}

bool Tabs::closeTab(int index) {
  closeWanted();
  const std::string path = tabs_.at(index)->stage->path();
  if (!mayClose({index})) return false;
  // If it was saved under another name, its successor is the current tab.
  index = isOpen(path) ? indexOf(path) : currentIndex();
  if (count() == 1 && !create()) return false;
  discard(index);
  return true;
}

void Tabs::dropEdits(int index) {
  Stage& stage = *tabs_.at(index)->stage;
  Workspace& workspace = stage.workspace();
  if (!hasUnsavedEdits(index) || workspace.reload(stage.path())) return;
  // The file is gone or does not load, so the other tabs go back to the text that was last read.
  const Result<std::string> lastRead = workspace.savedText(stage.path());
  if (lastRead && !lastRead->empty()) (void)workspace.setText(stage.path(), *lastRead);
}

void Tabs::discard(int index) {
  // The other tabs show its unsaved edits, which must go with it.
  dropEdits(index);
  if (index == currentIndex()) setCurrentIndex(index == 0 ? 1 : index - 1);
  const std::unique_ptr<Tab> tab = std::move(tabs_.at(index));
  tabs_.erase(tabs_.begin() + index);
  removeTab(index);
  closing(*tab->stage);
}

bool Tabs::settle(Stage& stage, const std::string& path, bool saving) {
  const bool resolved = resolveConflict(this, stage, path, saving);
  postponed_[path] = resolved ? QString() : fileStamp(QFileInfo(qt(path)));
  return resolved;
}

}  // namespace diorama::editor
