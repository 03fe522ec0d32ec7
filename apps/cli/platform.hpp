/// The command line's own calls to the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace diorama::cli {

enum class Stream : std::uint8_t { Output, Errors };

/// Writes all the bytes at once, with no buffer.
std::error_code writeFully(Stream stream, std::string_view bytes);
bool errorsGoToATerminal();

/// The file of the running program; empty if the system does not say.
std::filesystem::path thisProgram();
/// Replaces this process by the program `words[0]`. It returns only if that fails.
std::error_code becomeProgram(std::vector<std::string> words);

struct ProgramLimits {
  std::uint64_t processorSeconds = 0;
  std::uint64_t memoryBytes = 0;
};

struct ProgramOutcome {
  /// Why it could not be started; nothing else is set then.
  std::error_code notStarted;
  int status = 0;
  /// The description of the signal that ended it, or "".
  std::string signal;
  /// Whether that signal came because its processor time was used up.
  bool outOfTime = false;
  /// What it wrote to standard output.
  std::string output;
};

/// Runs the program at the path `words[0]`, with no shell, and waits for its end. It leaves no core dump.
ProgramOutcome runAndCapture(std::vector<std::string> words, const ProgramLimits& limits);

/// The physical memory that this process uses.
std::size_t residentBytes();

}  // namespace diorama::cli
