#include "core/memory.hpp"

#include <fmt/core.h>

namespace diorama {

Result<> checkMemory(std::size_t bytes, std::size_t budget, std::string_view step, std::string_view advice) {
  if (bytes <= budget) return {};
  constexpr std::size_t kMebibyte = std::size_t{1} << 20U;
  return fail("limit",
              fmt::format("{} would take {} MiB of memory, and the budget is {} MiB; {}, or raise the "
                          "budget (DIORAMA_MEMORY_MIB, or WorldOptions::memoryBudget in code)",
                          step, (bytes + kMebibyte - 1) / kMebibyte, budget / kMebibyte, advice));
}

}  // namespace diorama
