/// The `%20` escapes of URLs, which addresses and GUID names use too.
#pragma once

#include <string>
#include <string_view>

namespace diorama {

/// Replaces each `%` and two hexadecimal digits by that byte. Any other `%` stands for itself.
std::string percentDecoded(std::string_view text);

}  // namespace diorama
