/// The `%20` escapes of URLs, which addresses and GUID names use too.
#pragma once

#include <string>
#include <string_view>

namespace diorama {

/// Replaces each `%` and two hexadecimal digits by that byte. Any other `%` stands for itself.
std::string percentDecoded(std::string_view text);

/// Escapes every byte except ASCII letters, digits and the characters in `plain`.
std::string percentEncoded(std::string_view text, std::string_view plain);

}  // namespace diorama
