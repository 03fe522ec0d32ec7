/// The budgets for threads and memory, which the environment sets for every command.
#pragma once

#include <diorama/result.hpp>
#include <diorama/world.hpp>
#include <string>

namespace diorama::cli {

/// Reads DIORAMA_THREADS and DIORAMA_MEMORY_MIB. A value that is no whole number from 1 up is wrong usage.
Result<> readBudgets();

/// The options for a world in `project`, which may be "", with the memory budget that was read. It loads all
/// its cells.
WorldOptions worldOptions(std::string project);

}  // namespace diorama::cli
