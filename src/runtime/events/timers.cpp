#include "runtime/events/timers.hpp"

namespace diorama {

std::uint64_t Timers::add(double seconds, std::function<void()> callback) {
  if (timers_.size() >= sweepAt_) dropOrphans();
  const Place place{now_ + seconds, ++lastId_};
  timers_.emplace(place, Timer{aspects_.current(), std::move(callback)});
  dueOf_.emplace(lastId_, place.first);
  return lastId_;
}

void Timers::cancel(std::uint64_t id) {
  if (const auto due = dueOf_.extract(id)) timers_.extract({due.mapped(), id});
}

/// Frees the timers of components that are gone, which might otherwise wait for hours.
void Timers::dropOrphans() {
  std::vector<std::uint64_t> orphans;
  for (const auto& [place, timer] : timers_) {
    if (timer.owner && !Aspects::lasts(timer.owner)) orphans.push_back(place.second);
  }
  for (const std::uint64_t id : orphans) cancel(id);
  sweepAt_ = 2 * (timers_.size() + 32);
}

void Timers::beginFrame(double dt) {
  now_ += dt;
  lastInFrame_ = lastId_;
}

void Timers::fire() {
  // Sixty steps of 1/60 s add up to a little less or more than a second.
  constexpr double kRounding = 1e-7;
  aspects_.beginRound();
  // A callback may add or cancel any timer, so the next is found by place, not by iterator.
  for (Place place{-1, 0};;) {
    const auto next = timers_.upper_bound(place);
    if (next == timers_.end() || next->first.first > now_ + kRounding) return;
    place = next->first;
    if (place.second > lastInFrame_) continue;
    const Timer timer = std::move(timers_.extract(next).mapped());
    dueOf_.erase(place.second);
    try {
      timer.owner ? aspects_.runTimer(timer.owner, timer.callback) : timer.callback();
    } catch (...) {
      reports_.add(callbackProblem("a timer"));
    }
  }
}

void Timers::clear() {
  // The callbacks are destroyed last, once the tables are whole: they may cancel other timers.
  const auto ended = std::exchange(timers_, {});
  dueOf_.clear();
  now_ = 0;
}

}  // namespace diorama
