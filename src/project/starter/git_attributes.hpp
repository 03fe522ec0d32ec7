/// The lines of `.gitattributes` that send a project's files to Diorama's drivers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// The text of a `.gitattributes`, with any missing lines for scenes and for the project file added.
std::string withDriverAttributes(std::string_view attributes);

/// Adds the project file's line to a `.gitattributes` that already sends scenes to the merge driver. Nothing
/// if it does not, or if it has that line already.
std::optional<std::string> withProjectFileAttribute(std::string_view attributes);

}  // namespace diorama
