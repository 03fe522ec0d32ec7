#include "world/spatial/parallel.hpp"

#include <tbb/task_arena.h>

#include "assets/parallel.hpp"

namespace diorama {

void forEachIsolated(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) job(0);
  if (count > 1) tbb::this_task_arena::isolate([&] { onAllCores(count, job); });
}

}  // namespace diorama
