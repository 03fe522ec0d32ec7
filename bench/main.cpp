#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <vector>

#include "bench.hpp"

namespace diorama::bench {
namespace {

struct GroupEntry {
  std::string_view summary;
  void (*run)(const Context& context);
};

std::map<std::string_view, GroupEntry>& groupTable() {
  static std::map<std::string_view, GroupEntry> table;
  return table;
}

/// In a process of its own, so that no group inherits another's heap, threads or GL state.
bool runGroup(std::string_view name, const std::string& scenes) {
  Context context{scenes, (std::filesystem::temp_directory_path() / "diorama-bench-XXXXXX").string()};
  if (mkdtemp(context.scratch.data()) == nullptr) return false;
  const pid_t child = fork();
  if (child == 0) {
    try {
      groupTable().at(name).run(context);
      std::_Exit(0);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}: {}\n", name, error.what());
      std::_Exit(1);
    }
  }
  int status = -1;
  if (child > 0) waitpid(child, &status, 0);
  std::filesystem::remove_all(context.scratch);
  return status == 0;
}

int runGroups(const std::string& scenes, std::vector<std::string_view> names) {
  if (names.empty()) {
    for (const auto& [name, group] : groupTable()) names.push_back(name);
  }
  int status = 0;
  for (const std::string_view name : names) {
    if (groupTable().contains(name) && runGroup(name, scenes)) continue;
    fmt::print(stderr, "the group \"{}\" {}\n", name, groupTable().contains(name) ? "failed" : "is unknown");
    status = 1;
  }
  return status;
}

}  // namespace

Group::Group(std::string_view name, std::string_view summary, void (*run)(const Context& context)) {
  groupTable()[name] = {summary, run};
}

}  // namespace diorama::bench

int main(int argc, char** argv) {
  using namespace diorama::bench;
  if (argc < 2) {
    std::fputs("Usage: diorama_bench SCENES [GROUP...]\n       diorama_bench --list\n", stderr);
    return 2;
  }
  if (std::string_view(argv[1]) != "--list") return runGroups(argv[1], {argv + 2, argv + argc});
  for (const auto& [name, group] : groupTable()) fmt::print("{}\t{}\n", name, group.summary);
  return 0;
}
