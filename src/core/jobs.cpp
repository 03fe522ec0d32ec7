#include "core/jobs.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <diorama/threads.hpp>
#include <exception>
#include <mutex>
#include <optional>

#ifdef DIORAMA_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace diorama {
namespace {

/// Tells ThreadSanitizer, which cannot see into TBB, that what precedes `send` happens before what follows
/// `receive`. It does nothing in other builds.
struct Handover {
#ifdef DIORAMA_THREAD_SANITIZER
  void send() { __tsan_release(this); }
  void receive() { __tsan_acquire(this); }
#else
  void send() {}
  void receive() {}
#endif
};

/// One parallel loop, as TBB calls it.
struct ParallelLoop {
  const std::function<void(std::size_t)>& job;
  mutable Handover begun{};
  mutable Handover ended{};
  mutable std::mutex failureMutex{};
  mutable std::exception_ptr failure{};
  mutable std::size_t failedIndex = 0;

  void operator()(std::size_t index) const {
    begun.receive();
    try {
      job(index);
    } catch (...) {
      const std::scoped_lock lock(failureMutex);
      if (!failure || index < failedIndex) {
        failure = std::current_exception();
        failedIndex = index;
      }
    }
    ended.send();
  }
};

/// What `setThreadBudget` was last given.
std::atomic<std::size_t> requestedThreads = 0;

}  // namespace

void setThreadBudget(std::size_t threads) {
  static std::mutex mutex;
  static std::optional<tbb::global_control> cap;
  const std::scoped_lock lock(mutex);
  requestedThreads = threads;
  cap.reset();
  if (threads > 0 && threads < threadBudget())
    cap.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

std::size_t threadBudget() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

void parallelForUneven(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) job(0);
  if (count <= 1) return;
  const ParallelLoop loop{job};
  loop.begun.send();
  tbb::parallel_for(std::size_t{0}, count, loop);
  loop.ended.receive();
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) job(0);
  if (count > 1) tbb::this_task_arena::isolate([&] { parallelForUneven(count, job); });
}

bool enqueueJob(std::function<void()> job) {
  // TBB starts a thread for queued work even where its cap allows none.
  if (requestedThreads == 1) return false;
  static Handover queued;
  // A plain pointer is all that crosses inside TBB, where ThreadSanitizer cannot follow it.
  auto* const crossing = std::make_unique<std::function<void()>>(std::move(job)).release();
  queued.send();
  tbb::this_task_arena::enqueue([crossing] {
    queued.receive();
    const std::unique_ptr<std::function<void()>> owned(crossing);
    (*owned)();
  });
  return true;
}

}  // namespace diorama
