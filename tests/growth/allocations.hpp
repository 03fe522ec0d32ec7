/// Counts the work of a call by the memory that it asks for, which is the same on a busy machine.
#pragma once

#include <cstddef>

namespace diorama::test {

/// The bytes that `operator new` has given out since the program began, on all threads, freed or not.
std::size_t bytesAllocated();

}  // namespace diorama::test
