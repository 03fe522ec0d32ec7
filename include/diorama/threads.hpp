/// @file
/// How many threads the library may use.
#pragma once

#include <cstddef>

namespace diorama {

/// Caps the threads that load, update, cull and simplify, for all worlds of the process together. The
/// calling thread counts as one, so 1 keeps all work on the threads that call the library. 0, the default,
/// allows one for each core, and a higher number than that adds none. Results do not depend on it.
///
/// The threads are those of oneTBB's pool, so the cap also holds for a program's own use of oneTBB. The
/// network thread of a `Server` and the threads of a GL driver are not counted. Safe to call from any thread.
void setThreadBudget(std::size_t threads);

/// How many threads the library now uses at most: the number of cores, or the budget if that is lower.
std::size_t threadBudget();

}  // namespace diorama
