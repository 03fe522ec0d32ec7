/// Measuring in a child process, whose heap holds nothing that an earlier scene gave back.
#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <new>

#include "bench.hpp"

namespace diorama::bench {

/// Runs `work` in a child process and returns its result, which must be trivially copyable. The caller must
/// not have used a World yet, since a child inherits no threads.
template <class T>
T inFreshProcess(const std::function<T()>& work) {
  void* shared = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED, "shared memory");
  const pid_t child = fork();
  if (child == 0) {
    new (shared) T(work());
    std::_Exit(0);
  }
  int status = -1;
  require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "the measuring process");
  const T result = *static_cast<T*>(shared);
  munmap(shared, sizeof(T));
  return result;
}

}  // namespace diorama::bench
