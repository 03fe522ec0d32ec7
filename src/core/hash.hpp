/// A quick hash of short texts, for tables in memory.
#pragma once

#include <cstdint>
#include <string_view>

namespace diorama {

std::uint32_t hashText(std::string_view text);

}  // namespace diorama
