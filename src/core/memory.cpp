#include "core/memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "core/paths.hpp"

namespace diorama {
namespace {

/// In bytes, from a file with lines such as "MemAvailable: 1024 kB".
std::optional<std::size_t> kernelFigure(const char* file, std::string_view label) {
  std::ifstream lines(file);
  for (std::string word; lines >> word;) {
    if (std::size_t kibibytes = 0; word == label && lines >> kibibytes) return kibibytes << 10U;
  }
  return std::nullopt;
}

/// The lowest ceiling of the process's control group, of version 2, and of those above it.
std::size_t controlGroupCeiling() {
  std::size_t lowest = std::numeric_limits<std::size_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::string_view group = std::string_view(line).substr(3);; group = folderOf(group)) {
      std::ifstream file(fmt::format("/sys/fs/cgroup{}/memory.max", group));
      if (std::size_t ceiling = 0; file >> ceiling) lowest = std::min(lowest, ceiling);
      if (group.size() <= 1) break;
    }
  }
  return lowest;
}

std::size_t memoryLeft() {
  const auto below = [](std::size_t ceiling, std::string_view used) {
    return ceiling - std::min(ceiling, kernelFigure("/proc/self/status", used).value_or(0));
  };
  std::size_t left = below(controlGroupCeiling(), "VmRSS:");
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0)
    left = std::min(left, below(space.rlim_cur, "VmSize:"));
  if (const auto available = kernelFigure("/proc/meminfo", "MemAvailable:")) {
    left = std::min(left, *available + kernelFigure("/proc/meminfo", "SwapFree:").value_or(0));
  }
  return left;
}

}  // namespace

Result<> checkMemory(std::size_t bytes, std::string_view what, std::string_view advice) {
  constexpr std::size_t kWorthAsking = std::size_t{32} << 20U;
  if (bytes < kWorthAsking) return {};
  const std::size_t left = memoryLeft();
  // The rest of the program has to go on.
  if (bytes <= left - left / 8) return {};
  return fail("limit", fmt::format("{} would take {} MiB of memory, and {} MiB are free; {}", what,
                                   bytes >> 20U, left >> 20U, advice));
}

}  // namespace diorama
