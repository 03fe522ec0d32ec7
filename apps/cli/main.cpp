#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <diorama/version.hpp>
#include <exception>
#include <new>
#include <span>

#include "budgets.hpp"
#include "command.hpp"
#include "console.hpp"
#include "help.hpp"
#include "open.hpp"
#include "parser.hpp"

namespace diorama::cli {
namespace {

using CommandWords = std::span<const std::string>;

/// Looks for a flag before the words are parsed, so that it works on a wrong command line too.
bool mentionsFlag(CommandWords words, std::string_view flag) {
  const auto end = std::ranges::find(words, "--");
  return std::find(words.begin(), end, flag) != end;
}

Result<> runCommand(const Command& command, CommandWords words) {
  const auto arguments = parseArguments(command, words);
  if (!arguments) return fail(arguments.error());
  if (Result<> budgets = readBudgets(); !budgets) return budgets;
  if (!command.endless) startProgress();
  try {
    return command.run(*arguments);
  } catch (const std::bad_alloc&) {
    return fail("limit", "out of memory");
  } catch (const std::exception& error) {
    return fail("internal", error.what());
  }
}

Result<> dispatch(CommandWords words) {
  if (words.empty()) {
    note(programHelp());
    return wrongUsage("name a command");
  }
  if (words[0] == "--version") {
    printLine("diorama " DIORAMA_VERSION);
    return {};
  }
  const bool helpFirst = words[0] == "help" || words[0] == "--help" || words[0] == "-h";
  if (helpFirst && words.size() == 1) {
    print(programHelp());
    return {};
  }
  const std::string& name = words[helpFirst ? 1 : 0];
  const auto found = commands().find(name);
  if (found == commands().end()) {
    return wrongUsage(fmt::format("there is no command \"{}\"; `diorama --help` lists them", name));
  }
  if (helpFirst || mentionsFlag(words, "--help") || mentionsFlag(words, "-h")) {
    print(commandHelp(found->second));
    return {};
  }
  return runCommand(found->second, words.subspan(1)).map_error([&](Error error) {
    for (Diagnostic& diagnostic : error.diagnostics) {
      if (diagnostic.code == kUsageCode) diagnostic.message += fmt::format("; see `diorama {} --help`", name);
    }
    return error;
  });
}

int runProgram(CommandWords words) {
  if (mentionsFlag(words, "--json")) reportAsJson();
  const Result<> result = dispatch(words);
  if (!result) report(result.error().diagnostics);
  if (finishConsole()) return 0;
  return !result && result.error().first().code == kUsageCode ? 2 : 1;
}

}  // namespace
}  // namespace diorama::cli

int main(int argc, char** argv) {
  const int status = diorama::cli::runProgram(std::vector<std::string>(argv + 1, argv + argc));
#ifdef DIORAMA_SANITIZE
  diorama::cli::closeScene();
  return status;
#else
  // The system frees a world of a million nodes faster than its destructors do.
  std::fflush(nullptr);
  std::_Exit(status);
#endif
}
