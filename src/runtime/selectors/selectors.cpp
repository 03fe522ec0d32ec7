#include "runtime/selectors/selectors.hpp"

#include <exception>

namespace diorama {

Subscription Selectors::add(std::function<bool(const World&)> read, std::function<void()> changed) {
  // What has happened so far is in the new selector's first value, and must not make it due.
  world_.state().updateTransforms();
  findDue();
  const Id id = ++lastId_;
  const auto selector = std::make_shared<Selector>(Selector{id, std::move(read), std::move(changed)});
  selectors_[id] = selector;
  Subscription subscription([weak = weak_from_this(), id] {
    if (const auto self = weak.lock()) self->remove(id);
  });
  run(*selector);
  return subscription;
}

void Selectors::remove(Id id) {
  const auto taken = selectors_.extract(id);
  taken.mapped()->ended = true;
  index_.set(world_.state(), id, {});
  everyFrame_.erase(id);
  due_.erase(id);
}

void Selectors::findDue() {
  const ChangeRuns changes = world_.state().log.read(cursor_);
  if (changes.everything) {
    for (const auto& [id, selector] : selectors_) due_.insert(id);
  }
  index_.match(world_.state(), changes.list, [&](Id id, std::uint16_t) { due_.insert(id); });
}

bool Selectors::run(Selector& selector) {
  WorldState& state = world_.state();
  ReadSet reads;
  ReadSet* const outer = std::exchange(state.reads, &reads);
  const bool outerUnrecorded = std::exchange(readUnrecorded_, false);
  bool differs = false;
  std::exception_ptr failure;
  try {
    differs = selector.read(world_);
  } catch (...) {
    failure = std::current_exception();
  }
  state.reads = outer;
  const bool unrecorded = std::exchange(readUnrecorded_, outerUnrecorded);
  if (!selector.ended) {
    // One that threw runs again when what it read up to there changes.
    index_.set(state, selector.id, reads.reads);
    if (unrecorded) everyFrame_.insert(selector.id);
    if (!unrecorded) everyFrame_.erase(selector.id);
  }
  if (failure) std::rethrow_exception(failure);
  return differs;
}

void Selectors::endFrame() {
  if (selectors_.empty()) return;
  findDue();
  if (due_.empty() && everyFrame_.empty()) return;
  due_.insert(everyFrame_.begin(), everyFrame_.end());
  std::vector<std::shared_ptr<Selector>> due;
  for (const Id id : std::exchange(due_, {})) due.push_back(selectors_.at(id));

  std::vector<Selector*> differing;
  for (const auto& selector : due) {
    try {
      if (!selector->ended && run(*selector)) differing.push_back(selector.get());
    } catch (...) {
      reports_.add(callbackProblem("a selector"));
    }
  }
  for (Selector* selector : differing) {
    try {
      if (!selector->ended) selector->changed();
    } catch (...) {
      reports_.add(callbackProblem("a selector's callback"));
    }
  }
}

}  // namespace diorama
