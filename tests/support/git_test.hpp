/// A project in a real git repository, set up by `diorama init`. Link `diorama_test_program`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "program.hpp"

namespace diorama::test {

/// The project is the folder "my town".
class GitTest : public ProgramTest {
 protected:
  /// The user's own settings must not matter.
  RunOptions inFolder(const std::string& name) const {
    return {
        folder.path(name),
        "",
        {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + folder.root()}};
  }
  Outcome git(std::vector<std::string> words, const std::string& in = "my town") const {
    words.insert(words.begin(), {"git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"});
    return runProgram(words, inFolder(in));
  }
  std::string mustGit(const std::vector<std::string>& words, const std::string& in = "my town") const {
    return outputOf(git(words, in));
  }
  Outcome diorama(const std::vector<std::string>& words) const {
    return runDiorama(words, inFolder("my town"));
  }
  std::string mustDiorama(const std::vector<std::string>& words) const { return outputOf(diorama(words)); }

  std::string pathOf(const std::string& name) const { return folder.path("my town/" + name); }
  void write(const std::string& name, const std::string& bytes) const {
    folder.write("my town/" + name, bytes);
  }
  std::string read(const std::string& name) const { return folder.read("my town/" + name); }

  /// Commits what is in the folder, on the branches `ours` and `theirs`.
  void startProject() const {
    outputOf(runDiorama({"init", "my town"}, inFolder("")));
    mustGit({"checkout", "-b", "ours"});
    commit();
    mustGit({"branch", "theirs"});
  }
  void commit() const {
    mustGit({"add", "-A"});
    mustGit({"commit", "--allow-empty", "-m", "Change"});
  }
  void onBranch(const std::string& branch, const std::function<void()>& change) const {
    mustGit({"checkout", branch});
    change();
    commit();
  }

 private:
  static std::string outputOf(const Outcome& outcome) {
    if (outcome.status != 0) throw std::runtime_error(testing::PrintToString(outcome));
    return outcome.out;
  }
};

}  // namespace diorama::test
