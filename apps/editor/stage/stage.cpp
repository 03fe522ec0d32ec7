#include "stage/stage.hpp"

#include <QDir>
#include <QFileInfo>
#include <algorithm>
#include <diorama/refactor.hpp>
#include <diorama/renderer.hpp>

#include "base/convert.hpp"
#include "stage/choice_editing.hpp"
#include "stage/open_conflicts.hpp"
#include "stage/side_effects.hpp"
#include "stage/surroundings.hpp"

namespace diorama::editor {
namespace {

constexpr int kFrameMilliseconds = 16;
constexpr int kIdleMilliseconds = 200;

QString versionOnDisk(const Diagnostic& problem) { return fileStamp(QFileInfo(qt(problem.where.file))); }

}  // namespace

Stage::Stage(OpenedGame opened)
    : game_(std::move(opened.game)),
      project_(std::move(opened.project)),
      surroundings_(std::make_unique<Surroundings>(*game_)),
      cells_(std::make_unique<StageCells>(*game_, [this] { nextTick_.start(); })),
      launchArguments_(std::move(opened.arguments)),
      pluginProblems_(std::move(opened.problems)),
      syncSoon_(0, [this] { sync(); }),
      nextTick_(kFrameMilliseconds, [this] { tick(); }),
      idleSoon_(kIdleMilliseconds, [this] {
        if (!inGesture()) becameIdle();
      }) {
  // An edit in another tab arrives this way.
  edits_ = workspace().onChange([this] { syncSoon_.post(); });
  displayChanges_ = display.changed.listen([this] { keepCellsInUse(); });
  openStages().push_back(this);
  clock_.start();
  announce({});
}

Stage::~Stage() {
  std::erase(openStages(), this);
  game_.reset();
}

std::string Stage::relative(const std::string& path) const {
  return QFileInfo(qt(this->path())).dir().relativeFilePath(qt(path)).toStdString();
}

std::string Stage::resolve(const std::string& path) const {
  return QDir::cleanPath(QFileInfo(qt(this->path())).dir().filePath(qt(path))).toStdString();
}

std::string Stage::placeOf(const std::string& path) const {
  if (path.empty() || QFileInfo::exists(qt(path))) return path;
  std::string place = absolutePath(locateFile(workspace(), path));
  if (!QFileInfo::exists(qt(place))) return path;
  return place;
}

NodeId Stage::hostOf(NodeId node) const {
  while (world().alive(node) && world().origin(node) == Origin::Generated) node = world().parent(node);
  return world().alive(node) && !surroundings_->holds(node) ? node : NodeId{};
}

std::vector<NodeId> Stage::topmost() const {
  std::vector<NodeId> nodes;
  for (const NodeId node : selection_) {
    NodeId above = world().parent(node);
    while (above && !isSelected(above)) above = world().parent(above);
    if (!above) nodes.push_back(node);
  }
  return nodes;
}

void Stage::select(const std::vector<NodeId>& nodes) {
  std::vector<NodeId> next;
  selected_ = {};
  for (const NodeId node : nodes) {
    if (const NodeId host = hostOf(node); host && selected_.insert(host).second) next.push_back(host);
  }
  if (next == selection_) return;
  selection_ = std::move(next);
  keepCellsInUse();
  awaitPick(nullptr);
  selectionChanged();
}

void Stage::keepCellsInUse() {
  if (!cells_->any()) return;
  std::vector<NodeId> nodes = selection_;
  nodes.insert(nodes.end(), display.hidden.begin(), display.hidden.end());
  cells_->keepNodes(nodes);
}

void Stage::toggle(NodeId node) {
  std::vector<NodeId> next = selection_;
  if (std::erase(next, hostOf(node)) == 0) next.push_back(node);
  select(next);
}

void Stage::awaitPick(std::function<void(NodeId)> receiver) {
  if (!receiver && !receiver_) return;
  receiver_ = std::move(receiver);
  modeChanged();
}

bool Stage::deliverPick(NodeId node) {
  if (!receiver_) return false;
  const auto receiver = receiver_;
  awaitPick(nullptr);
  if (const NodeId host = hostOf(node)) receiver(host);
  return true;
}

Result<Edited> Stage::apply(const Edit& edit, Reach reach) {
  const auto make = [this](const Edit& placed) { return scene().edit(placed); };
  const bool inChoice = reach == Reach::EditedChoice && ChoiceEditing::on(*this) != nullptr;
  Result<Edited> edited = inChoice ? intoEditedChoice(*this, edit).and_then(make) : make(edit);
  if (edited && inChoice && edit.address == "/" && edit.field.starts_with("env"))
    notice("A choice cannot hold the environment, so this changes it for every choice.");
  if (edited && !edited->warnings.empty()) notice(qt(edited->warnings.front().message));
  return edited;
}

bool Stage::change(const std::string& label, const std::function<Result<>()>& body) {
  return report(workspace().transaction(label, body));
}

std::optional<std::vector<NodeId>> Stage::edit(const std::string& label, const std::vector<Edit>& edits,
                                               Reach reach) {
  std::vector<NodeId> nodes;
  const bool done = change(label, [&]() -> Result<> {
    for (const Edit& edit : edits) {
      const auto edited = apply(edit, reach);
      if (!edited) return fail(edited.error());
      nodes.insert(nodes.end(), edited->nodes.begin(), edited->nodes.end());
    }
    return {};
  });
  return done ? std::optional(nodes) : std::nullopt;
}

void Stage::workNear(DVec3 point) {
  if (!inGesture()) workOrigin_ = originNear(point);
}

void Stage::beginGesture(const std::string& label) { workspace().begin(label); }

void Stage::endGesture(bool keep) {
  if (!inGesture()) return;
  if (keep) {
    workspace().commit();
  } else {
    workspace().cancel();
  }
  sync();
  idleSoon_.restart();
}

bool Stage::report(const Result<>& outcome) {
  sync();
  if (!outcome) notice(qt(outcome.error().first().message));
  return outcome.has_value();
}

void Stage::sync() {
  syncSoon_.stop();
  surroundings_->update();
  cells_->apply();
  if (playing() && !game_->paused()) {
    world().update();
  } else {
    game_->step();
  }
  announce({});
}

void Stage::tick() {
  const double elapsed = static_cast<double>(clock_.restart()) / 1000;
  cells_->apply();
  game_->advance(elapsed);
  announce({.frame = playing() && !game_->paused()});
}

void Stage::returnToEdited() {
  if (!game_->leftFirstLevel()) return;
  setPlaying(false);
  notice("The game was in another level, and has been stopped so that yours can be saved.");
}

void Stage::announce(StageChanges changes) {
  if (!game_->leftFirstLevel()) editedPath_ = scene().path();

  constexpr auto kShape = Change::kAdded | Change::kRemoved | Change::kHierarchy;
  const Changes log = world().changes(cursor_);
  changes.hierarchy =
      log.everything || std::ranges::any_of(log.list, [](const Change& c) { return c.kinds & kShape; });
  changes.edited = std::exchange(version_, workspace().version()) != workspace().version();
  const bool streamed =
      std::exchange(cellsVersion_, world().streaming().version()) != world().streaming().version();
  const bool any = changes.hierarchy || changes.edited || !log.list.empty() || streamed;
  const bool diagnosed =
      std::exchange(diagnosticsVersion_, game_->diagnosticsVersion()) != game_->diagnosticsVersion();

  if (changes.edited) {
    std::erase_if(refactoringProblems_, [this](const auto& old) {
      const std::string& file = old.first.where.file;
      return old.first.severity == Severity::Error && (file.empty() || samePath(file, path()));
    });
  }
  if (game_->busy() || (playing() && !game_->paused())) nextTick_.start();
  if (any && !changes.frame) idleSoon_.restart();
  if (diagnosed) idleSoon_.start();
  if (changes.hierarchy) select(std::vector(selection_));
  // An edit may have put a selected node into a cell.
  if (changes.edited) keepCellsInUse();
  if (any) changed(changes);
}

void Stage::setPlaying(bool playing) {
  if (playing == this->playing() || inGesture()) return;
  game_->input().releaseAll();
  playValues_.clear();
  surroundings_->takeAway();
  // Stopping drops the pins, and may unload the selection before it is pinned again.
  std::vector<std::pair<NodeId, std::string>> selected;
  if (cells_->any()) {
    for (const NodeId node : selection_)
      selected.emplace_back(node, cellsHolding(world(), node).empty() ? "" : world().address(node));
    StreamOptions options = world().streaming().options();
    options.followsView = true;
    world().streaming().setOptions(options);
  }
  game_->setMode(playing ? Mode::Play : Mode::Edit);
  std::vector<NodeId> nodes;
  nodes.reserve(selected.size());
  for (const auto& [node, address] : selected) {
    nodes.push_back(world().alive(node) || address.empty()
                        ? node
                        : world().streaming().reach(address).value_or(NodeId{}));
  }
  if (!nodes.empty()) select(nodes);
  clock_.restart();
  sync();
  modeChanged();
}

void Stage::setPaused(bool paused) {
  if (!playing()) return;
  game_->setPaused(paused);
  clock_.restart();
  sync();
  modeChanged();
}

void Stage::stepOnce() {
  setPlaying(true);
  setPaused(true);
  game_->singleStep();
  announce({});
}

void Stage::refresh() {
  Refreshed found = game_->refresh();
  const auto isOwn = [this](const Diagnostic& problem) { return samePath(problem.where.file, path()); };
  if (!game_->leftFirstLevel() && std::ranges::any_of(found.diagnostics, isOwn) &&
      hasMarkers(diskFiles()->read(path()).value_or(""))) {
    conflict(path());
    if (hasMarkers(workspace().savedText(path()).value_or(""))) std::erase_if(found.diagnostics, isOwn);
  }
  // A file that does not load is listed once, so its problems stand until it changes again.
  const auto outdated = [](const auto& old) { return old.second != versionOnDisk(old.first); };
  std::erase_if(reloadProblems_, outdated);
  std::erase_if(refactoringProblems_, outdated);
  for (const Diagnostic& problem : found.diagnostics)
    reloadProblems_.emplace_back(problem, versionOnDisk(problem));
  sync();
  idleSoon_.start();
  if (!found.diagnostics.empty()) {
    const std::string& file = found.diagnostics.front().where.file;
    const std::string place = placeOf(file);
    notice(fileName(file) +
           (place == file ? QString(" changed on disk but does not load, so its last good state is shown.")
                          : " was moved to " + qt(relative(place)) + ". Saving follows it there."));
  }
  for (const std::string& path : found.conflicts) conflict(path);
}

void Stage::setConflicts(std::unique_ptr<OpenConflicts> conflicts) {
  conflicts_ = std::move(conflicts);
  conflictsChanged();
  idleSoon_.start();
}

void Stage::listFailure(const Error& error) {
  reloadProblems_.clear();
  for (const Diagnostic& problem : error.diagnostics)
    reloadProblems_.emplace_back(problem, versionOnDisk(problem));
  becameIdle();
}

void Stage::listRefactoring(const Diagnostics& problems) {
  refactoringProblems_.clear();
  for (const Diagnostic& problem : problems)
    refactoringProblems_.emplace_back(problem, versionOnDisk(problem));
  becameIdle();
}

std::vector<std::string> Stage::watchedFiles() const {
  std::vector<std::string> files = game_->files();
  for (const auto& [problem, version] : refactoringProblems_) {
    if (!problem.where.file.empty()) files.push_back(problem.where.file);
  }
  return files;
}

Diagnostics Stage::problems() const {
  Diagnostics all = game_->diagnostics();
  std::ranges::move(checkTexts(world()), std::back_inserter(all));
  for (const auto& [problem, version] : reloadProblems_) all.push_back(problem);
  if (conflicts_) std::ranges::move(conflicts_->problems(), std::back_inserter(all));
  // A refactoring also meets the problems of the files that are open.
  std::unordered_set<std::string> known;
  if (!refactoringProblems_.empty()) {
    for (const Diagnostic& problem : all) known.insert(problem.text());
  }
  for (const auto& [problem, version] : refactoringProblems_) {
    if (known.insert(problem.text()).second) all.push_back(problem);
  }
  all.insert(all.begin(), pluginProblems_.begin(), pluginProblems_.end());
  std::ranges::stable_partition(all, [](const Diagnostic& d) { return d.severity == Severity::Error; });
  return all;
}

}  // namespace diorama::editor
