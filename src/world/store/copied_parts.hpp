/// The memory that a scene's instances take for their own copies of parts. One override of a transform copies
/// every part below it, so a short file can ask for gigabytes.
#pragma once

#include <diorama/result.hpp>
#include <diorama/value.hpp>

#include "compose/configuration.hpp"

namespace diorama {

/// Fails with `limit` if the copies in a scene that is opened with these arguments would pass the memory
/// budget.
Result<> checkCopiedParts(Library& library, Configuration& configuration, const Value& args);

}  // namespace diorama
