#include "assets/parallel.hpp"

#include <tbb/parallel_for.h>

namespace diorama {

void onAllCores(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) job(0);
  if (count > 1) tbb::parallel_for(std::size_t{0}, count, job);
}

}  // namespace diorama
