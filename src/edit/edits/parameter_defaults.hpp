/// Changes the defaults that a file gives its own and its bases' parameters.
#pragma once

#include "edit/edits/editing.hpp"

namespace diorama {

/// Makes a value the file's default for a parameter, where the file has its default now: in the root's `args`
/// for a parameter of a base, and else in `params`. Its type and limits stay.
Result<> writeDefault(const Editing& file, const Signature& signature, std::size_t index, const Value& value);
/// Erases the defaults that a variant gives a parameter of its base, so that the base's shows.
Result<> eraseDefault(const Editing& variant, const Signature& signature, std::size_t index);

}  // namespace diorama
