#include "assets/parallel.hpp"

#include <tbb/parallel_for.h>

#ifdef DIORAMA_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace diorama {
namespace {

#ifdef DIORAMA_THREAD_SANITIZER
/// ThreadSanitizer cannot see into TBB, so it is told the order that holds: the caller, then the jobs side by
/// side, then the caller again.
void runOnTbb(std::size_t count, const std::function<void(std::size_t)>& job) {
  struct Ordered {
    const std::function<void(std::size_t)>& job;
    mutable char begun = 0;
    mutable char ended = 0;

    void operator()(std::size_t index) const {
      __tsan_acquire(&begun);
      job(index);
      __tsan_release(&ended);
    }
  };
  const Ordered ordered{job};
  __tsan_release(&ordered.begun);
  tbb::parallel_for(std::size_t{0}, count, ordered);
  __tsan_acquire(&ordered.ended);
}
#else
void runOnTbb(std::size_t count, const std::function<void(std::size_t)>& job) {
  tbb::parallel_for(std::size_t{0}, count, job);
}
#endif

}  // namespace

void onAllCores(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) job(0);
  if (count > 1) runOnTbb(count, job);
}

}  // namespace diorama
