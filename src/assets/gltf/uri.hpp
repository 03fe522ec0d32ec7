#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// The URI without leading and trailing spaces and control characters.
std::string_view trimmedUri(std::string_view uri);
/// The path that a URI with no scheme spells.
std::string pathInUri(std::string_view uri);
/// What stands before the colon, as in "data"; "" for a relative reference.
std::string_view uriScheme(std::string_view uri);
/// The bytes that a `data:` URI holds, or nothing when it is malformed.
std::optional<std::string> dataUriContent(std::string_view uri);

}  // namespace diorama
