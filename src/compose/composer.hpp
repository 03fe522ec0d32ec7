/// Builds templates. Library::templateOf is the caller: it caches them and rules out cycles.
#pragma once

#include "compose/prefab_library.hpp"

namespace diorama {

std::shared_ptr<const Template> composePrefab(Library& library, SourceFile& file);
std::shared_ptr<const Template> composeModel(SourceFile& file);

/// Whether a query by tag, component or source can find the node.
bool isNotable(const Fields& fields);

}  // namespace diorama
