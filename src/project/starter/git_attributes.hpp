/// The lines of `.gitattributes` that send a project's files to Diorama's drivers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// The text of a `.gitattributes`, with the lines that it lacks for scenes and for the project file.
std::string withDriverAttributes(std::string_view attributes);

/// The same for a project whose scenes go to the merge driver already. Nothing when they do not, or when the
/// text has a line for the project file.
std::optional<std::string> withProjectFileAttribute(std::string_view attributes);

}  // namespace diorama
