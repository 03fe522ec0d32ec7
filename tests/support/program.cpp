#include "program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

namespace diorama::test {

std::vector<Value> parseJsonLines(const std::string& text) {
  std::vector<Value> values;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) values.push_back(must(Value::parse(line, line)));
  return values;
}

Value Outcome::json() const { return must(Value::parse(out, "output \"" + out + "\" after \"" + err + '"')); }
std::vector<Value> Outcome::jsonLines() const { return parseJsonLines(out); }
std::vector<Value> Outcome::diagnostics() const { return parseJsonLines(err); }

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\noutput:\n" << outcome.out << "errors:\n" << outcome.err;
}

std::string programPath() { return DIORAMA_PROGRAM; }

Outcome runProgram(const std::vector<std::string>& words, const RunOptions& options) {
  std::vector<std::string> line{"timeout", "120", "env"};
  line.insert(line.end(), options.environment.begin(), options.environment.end());
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> argv(line.size() + 1);
  for (std::size_t i = 0; i < line.size(); ++i) argv[i] = line[i].data();

  const TempFolder streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int stream, const std::string& file, int flags) {
    posix_spawn_file_actions_addopen(&actions, stream, file.c_str(), flags, 0);
  };
  redirect(STDIN_FILENO, streams.write("in", options.input), O_RDONLY);
  redirect(STDOUT_FILENO, streams.write("out", ""), O_WRONLY);
  redirect(STDERR_FILENO, streams.write("err", ""), O_WRONLY);
  if (!options.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + words.front());
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"),
          streams.read("err")};
}

Outcome runDiorama(std::vector<std::string> words, const RunOptions& options) {
  words.insert(words.begin(), programPath());
  return runProgram(words, options);
}

Outcome ProgramTest::run(std::vector<std::string> words) const {
  return runDiorama(std::move(words), {.folder = folder.root()});
}

Outcome ProgramTest::succeed(std::vector<std::string> words) const {
  Outcome outcome = run(std::move(words));
  if (outcome.status != 0) throw std::runtime_error(testing::PrintToString(outcome));
  return outcome;
}

}  // namespace diorama::test
