/// All that the program prints: results on standard output; diagnostics and progress on standard error.
#pragma once

#include <cstddef>
#include <diorama/result.hpp>
#include <string>
#include <string_view>

namespace diorama::cli {

/// Results are buffered until `flushOutput` or the end of the command. Call these from one thread.
void print(std::string_view text);
void printLine(std::string_view text);
void flushOutput();

/// Prints each diagnostic that has not been printed yet. An error makes the exit status 1.
void report(const Diagnostic& diagnostic);
void report(const Diagnostics& diagnostics);
/// Makes the exit status 1 with no message, as when two scenes differ.
void markFailed();
/// Tells a person what was done, on standard error. It is silent with --json.
void note(std::string_view text);

/// Names the work in hand, and how far along it is when `total` is known. It shows only on a terminal,
/// once the command has taken a second.
void progress(std::string_view activity, std::size_t done = 0, std::size_t total = 0);

// For main.

void reportAsJson();
void startProgress();
/// Ends the progress line and flushes. Returns whether the command succeeded.
bool finishConsole();

}  // namespace diorama::cli
