/// The diagnostics that need more than one file's text. Composition itself passes over what is wrong,
/// and this finds it again on request, so the answer is current after any edit.
#pragma once

#include <diorama/components.hpp>

#include "compose/prefab_library.hpp"

namespace diorama {

/// Appends the problems of one file, in the order of its lines. Those of the files that it uses are
/// left to their own calls, apart from the failure to read one. A type in `scripted` is never called
/// unknown: if its script does not load, that is the problem to tell.
void checkFile(Library& library, SourceFile& file, const ComponentRegistry& registry,
               const std::set<std::string>& scripted, Diagnostics& out);

}  // namespace diorama
