/// Builds templates. Use Library::templateOf, which calls these, caches the results and rejects cycles.
#pragma once

#include "compose/prefab_library.hpp"

namespace diorama {

std::shared_ptr<const Template> composePrefab(Library& library, Configuration& configuration);
std::shared_ptr<const Template> composeModel(const Configuration& configuration);

/// Whether a query by tag, component or source can find the node.
bool isNotable(const Fields& fields);

}  // namespace diorama
