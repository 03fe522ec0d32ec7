#include "team/comparison.hpp"

#include <QElapsedTimer>
#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/convert.hpp"
#include "base/long_work.hpp"

namespace diorama::editor {
namespace {

constexpr int kSlowComparisonMilliseconds = 250;
/// The edges of ten thousand boxes.
constexpr std::size_t kMostOutlineEdges = 120'000;

}  // namespace

Result<bool> Comparison::update(QWidget* window, const Launch& launch, const Stage& stage) {
  Result<Commit> commit = lastCommit(stage.path());
  if (!commit) return fail(commit.error());
  if (!before_ || commit->hash != commit_.hash || before_->world().path() != stage.path()) {
    commit_ = std::move(*commit);
    version_.reset();
    if (Result<> opened = openCommitted(window, launch, stage); !opened) return fail(opened.error());
  }
  if (!isBehind(stage) && !hasOtherCells(stage)) return false;
  cellsVersion_ = stage.world().streaming().version();
  cellsLeftOut_ = stage.cells().absent().size();
  version_ = stage.workspace().version();
  QElapsedTimer clock;
  clock.start();
  runLongWork(window, "Comparing with the last commit…", [&] { compare(stage); });
  slow_ = clock.elapsed() > kSlowComparisonMilliseconds;
  return true;
}

Result<> Comparison::openCommitted(QWidget* window, Launch launch, const Stage& stage) {
  before_.reset();
  launch.files = commit_.files;
  launch.mayAsk = false;
  launch.input.clear();
  const bool isNew = !commit_.files->read(stage.path());
  return openGame(window, launch, stage.path(), isNew ? std::optional<std::string>("{}") : std::nullopt)
      .map([&](OpenedGame&& opened) { before_ = std::move(opened.game); });
}

void Comparison::loadSameCells(World& now) {
  World& old = before_->world();
  Streaming streaming = old.streaming();
  streaming.setOptions({.followsView = false});
  // Each cell that comes may hold others.
  for (bool pinned = true; std::exchange(pinned, false);) {
    for (const Cell& cell : streaming.cells()) {
      const NodeId same = now.find(old.address(cell.node));
      const bool wanted = same && !isAbsentCell(now, same);
      if (wanted != cell.pinned && streaming.pin(cell.node, wanted)) pinned = pinned || wanted;
    }
    before_->settle();
  }
}

void Comparison::compare(const Stage& stage) {
  loadSameCells(stage.world());
  nodes_ = compareWorlds(before_->world(), stage.world());
  lacksOutlines_ = nodes_.outlines.size() > kMostOutlineEdges;
  if (lacksOutlines_) {
    nodes_.outlines.resize(kMostOutlineEdges);
    nodes_.outlines.shrink_to_fit();
  }
  files_.clear();
  std::vector<std::string> paths = stage.world().files();
  // A cell that is not loaded may have unsaved edits.
  for (std::string& path : stage.workspace().unsaved()) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(std::move(path));
  }
  std::ranges::stable_partition(paths, [&](const std::string& path) { return path == stage.path(); });
  for (const std::string& path : paths) {
    Result<std::string> now =
        path.ends_with(".json") ? stage.workspace().text(path) : fail("not-open", "no scene");
    if (!now) continue;
    // The workspace gives a keyed asset as scene text, which is what both sides are compared as.
    std::string old = before_->workspace()
                          .text(path)
                          .or_else([&](const Error&) { return commit_.files->read(path); })
                          .value_or("");
    if (old == *now) continue;
    auto differences = diffScenes({std::move(old), path}, {std::move(*now), path});
    if (differences && !differences->empty()) files_.push_back({path, std::move(*differences)});
  }
}

}  // namespace diorama::editor
