/// The library's one way to run work on other threads. All of it stays within `threadBudget()`.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <utility>

namespace diorama {

/// Calls `job` once for each index below `count`, in any order, on several threads. Loops may nest, and the
/// caller may hold a lock: while it waits it runs only this loop's jobs. If jobs throw, the others still
/// run, and the exception of the lowest index is rethrown. A single job runs on the calling thread.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& job);

/// `parallelFor` for a few jobs of unequal size that have loops of their own. While the caller waits it
/// helps with any other loop, so it must hold no lock.
void parallelForUneven(std::size_t count, const std::function<void(std::size_t)>& job);

/// Hands `job`, which must not throw, to the next free thread. Returns false, and drops the job, when the
/// budget is one thread. Prefer `Task`, which has a result and can be waited for.
bool enqueueJob(std::function<void()> job);

/// Work that runs in the background while its owner goes on. If no thread has begun it by the time that
/// `get` is called, `get` runs it.
template <class T>
class Task {
 public:
  Task() = default;
  template <class Work>
  explicit Task(Work work)
      : state_(std::make_shared<State>(std::packaged_task<T()>(std::move(work)))),
        result_(state_->work.get_future()),
        queued_(enqueueJob([state = state_] { state->runUnlessClaimed(); })) {}
  Task(Task&&) noexcept = default;
  Task& operator=(Task&& other) noexcept {
    Task old(std::move(other));
    std::swap(state_, old.state_);
    std::swap(result_, old.result_);
    std::swap(queued_, old.queued_);
    return *this;
  }
  /// Cancels work that has not begun, and waits for work that has.
  ~Task() {
    if (!valid()) return;
    if (state_->claimed.exchange(true)) {
      result_.wait();
    } else {
      state_->work = {};
    }
  }

  /// Whether there is a result still to take.
  bool valid() const { return result_.valid(); }
  /// Whether waiting longer would gain nothing: the work is done, or there is no other thread to do it.
  bool ready() const {
    return valid() && (!queued_ || result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
  }
  /// Takes the work's result, or rethrows its exception. Call it at most once.
  T get() {
    state_->runUnlessClaimed();
    return result_.get();
  }

 private:
  struct State {
    explicit State(std::packaged_task<T()> task) : work(std::move(task)) {}
    void runUnlessClaimed() {
      if (!claimed.exchange(true)) work();
    }

    std::packaged_task<T()> work;
    std::atomic<bool> claimed = false;
  };

  std::shared_ptr<State> state_;
  std::future<T> result_;
  bool queued_ = false;
};

}  // namespace diorama
