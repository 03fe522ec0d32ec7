#pragma once

#include <cstddef>
#include <functional>

namespace diorama {

/// Calls `job` with each index below `count`, on all cores. While it waits, the calling thread takes up no
/// other work, so the caller may hold a lock that such work would want.
void forEachIsolated(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace diorama
