#include "world/change_log.hpp"

#include <algorithm>
#include <utility>

namespace diorama {

ChangeCursor ChangeLog::cursorAtEnd() {
  sealed_ = runs_.size();
  return {.position = end(), .listScenes = true};
}

ChangeRuns ChangeLog::read(ChangeCursor& cursor) {
  const std::uint64_t from = std::exchange(cursor.position, end());
  sealed_ = runs_.size();
  if (from == end()) return {};
  if (from < start_ || from > end() || (from < sceneChangedAt_ && !cursor.listScenes)) return {true, {}};
  return {false, {std::ranges::lower_bound(runs_, from - start_, {}, &ChangeRun::offset), runs_.end()}};
}

Changes ChangeLog::readEach(ChangeCursor& cursor) {
  const ChangeRuns runs = read(cursor);
  if (runs.list.empty()) return {runs.everything, {}};
  std::vector<Change>& list = lent_.emplace_back();
  list.reserve(size_ - runs.list.front().offset);
  runs.forEach(0xFFFF, [&](const Change& change) { list.push_back(change); });
  return {false, list};
}

void ChangeLog::restart() {
  start_ = end() + 1;
  runs_.clear();
  sealed_ = size_ = 0;
  muted_ = false;
}

void ChangeLog::endFrame(std::size_t slots) {
  outgrown_.clear();
  lent_.clear();
  const std::size_t keep = std::max({std::size_t{4096}, 2 * slots, end() - std::max(frameStart_, start_)});
  if (size_ > 3 * keep) {
    const auto kept = std::ranges::upper_bound(runs_, size_ - keep, {}, &ChangeRun::offset) - 1;
    const std::uint32_t dropped = kept->offset;
    runs_.erase(runs_.begin(), kept);
    for (ChangeRun& run : runs_) run.offset -= dropped;
    start_ += dropped;
    size_ -= dropped;
  }
  frameStart_ = end();
  sealed_ = runs_.size();
}

void ChangeLog::startRun(Change change, std::uint32_t count) {
  if (runs_.size() == runs_.capacity()) {
    std::vector<ChangeRun> larger;
    larger.reserve(std::max<std::size_t>(2 * runs_.size(), 64));
    larger.assign(runs_.begin(), runs_.end());
    outgrown_.push_back(std::exchange(runs_, std::move(larger)));
  }
  runs_.push_back({change, count, size_});
}

}  // namespace diorama
