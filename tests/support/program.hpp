/// Runs the real `diorama` program. Link `diorama_test_program`.
#pragma once

#include <diorama/value.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "support.hpp"

namespace diorama::test {

struct Outcome {
  /// The exit status, or 128 plus the signal that ended the program.
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output as one JSON value, or as one for each line.
  Value json() const;
  std::vector<Value> jsonLines() const;
  /// Standard error of a run with --json.
  std::vector<Value> diagnostics() const;
};

/// Shows everything, for `ASSERT_EQ(outcome.status, 0) << outcome`.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

struct RunOptions {
  /// The working folder; the project's root when empty.
  std::string folder{};
  std::string input{};
  /// `NAME=value` entries, laid over this process's.
  std::vector<std::string> environment{};
};

/// The absolute path of the `diorama` program.
std::string programPath();

/// Runs any program, found on PATH, with no shell. One that takes two minutes is ended.
Outcome runProgram(const std::vector<std::string>& words, const RunOptions& options = {});
Outcome runDiorama(std::vector<std::string> words, const RunOptions& options = {});

std::vector<Value> parseJsonLines(const std::string& text);

/// A fixture with a folder of its own, in which `run` works.
class ProgramTest : public testing::Test {
 protected:
  Outcome run(std::vector<std::string> words) const;
  /// The same, for a run that must succeed: another status ends the test.
  Outcome succeed(std::vector<std::string> words) const;

  TempFolder folder;
};

}  // namespace diorama::test
