/// Finds the problems that span several files. Composition skips whatever is wrong without reporting it, and
/// this check runs on request, so its answer is current after any edit.
#pragma once

#include <diorama/components.hpp>

#include "compose/prefab_library.hpp"

namespace diorama {

/// Appends the problems of one file, in line order. Problems inside the files that it uses are not included,
/// except a failure to read one. A type in `scripted` is never reported as unknown: if its script does not
/// load, that is reported instead. It is checked with the arguments `args`, and with each of its choices in
/// turn.
void checkFile(Library& library, SourceFile& file, const ComponentRegistry& registry,
               const std::set<std::string>& scripted, Diagnostics& out, const Value& args = {});

/// The error for a `parent` that would put a node with these layers below itself.
Diagnostic loopingMove(std::span<const Layer> layers, std::string_view parent);

}  // namespace diorama
