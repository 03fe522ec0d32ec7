#include "core/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace diorama {

std::uint32_t hashText(std::string_view text) {
  return static_cast<std::uint32_t>(XXH3_64bits(text.data(), text.size()));
}

}  // namespace diorama
