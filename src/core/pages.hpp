/// Asks the system for memory in bulk.
#pragma once

#include <cstddef>

namespace diorama {

/// Makes a large block that is about to be filled resident in one call, on huge pages where it can. That
/// is several times quicker than taking a fault for each page. A small block is left alone.
void prefault(void* block, std::size_t bytes);

}  // namespace diorama
