#pragma once

#include <cstddef>
#include <functional>

namespace diorama {

/// Calls `job` with each index below `count`, in any order. Jobs may nest, and must not throw.
/// A single job starts no thread.
void onAllCores(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace diorama
