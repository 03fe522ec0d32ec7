#include "budgets.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <diorama/threads.hpp>
#include <optional>
#include <string_view>
#include <utility>

#include "command.hpp"

namespace diorama::cli {
namespace {

std::optional<std::size_t> chosenMemoryBudget;

/// 0 when the variable is unset or empty.
Result<std::size_t> countInEnvironment(const char* name) {
  const char* const value = std::getenv(name);
  const std::string_view text = value != nullptr ? value : "";
  if (text.empty()) return 0;
  int count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1) {
    return wrongUsage(fmt::format("the environment variable {} must be a whole number from 1 up, not {}",
                                  name, Value(std::string(text)).text()));
  }
  return static_cast<std::size_t>(count);
}

}  // namespace

Result<> readBudgets() {
  const Result<std::size_t> threads = countInEnvironment("DIORAMA_THREADS");
  if (!threads) return fail(threads.error());
  const Result<std::size_t> mebibytes = countInEnvironment("DIORAMA_MEMORY_MIB");
  if (!mebibytes) return fail(mebibytes.error());
  setThreadBudget(*threads);
  if (*mebibytes > 0) chosenMemoryBudget = *mebibytes << 20U;
  return {};
}

WorldOptions worldOptions(std::string project) {
  WorldOptions options{.project = std::move(project)};
  options.streams = false;
  options.memoryBudget = chosenMemoryBudget.value_or(options.memoryBudget);
  return options;
}

}  // namespace diorama::cli
