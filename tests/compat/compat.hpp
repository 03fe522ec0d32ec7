/// What the tests that replay tests/compat/v1 and v2 share.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "support/program.hpp"

namespace diorama::test {

/// Whether `actual` has all that `promised` has. An object may have more keys, and "*" is any value.
inline bool keeps(const Value& actual, const Value& promised) {
  if (promised == Value("*")) return true;
  if (actual.kind() != promised.kind()) return false;
  if (promised.isNumber()) return std::abs(actual.asNumber() - promised.asNumber()) < 1e-3;
  if (promised.isArray()) return std::ranges::equal(actual.items(), promised.items(), keeps);
  if (!promised.isObject()) return actual == promised;
  return std::ranges::all_of(promised.members(), [&](const Value::Member& member) {
    return actual.find(member.first) != nullptr && keeps(actual[member.first], member.second);
  });
}

inline void expectKept(const Value& actual, const Value& promised) {
  EXPECT_TRUE(keeps(actual, promised)) << "promised: " << promised.text() << "\n  actual: " << actual.text();
}

/// An environment in which git ignores the user's settings, and can commit.
inline const std::vector<std::string> kPlainGit{
    "GIT_CONFIG_GLOBAL=/dev/null",    "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=A",
    "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A",  "GIT_COMMITTER_EMAIL=a@example.com"};

/// Its folder is a copy of one version's project.
class FrozenProject : public ProgramTest {
 protected:
  explicit FrozenProject(const std::string& version) : frozen_("tests/compat/" + version + "/") {
    std::filesystem::copy(frozen_ + "project", folder.root(), std::filesystem::copy_options::recursive);
  }

  Value promises(const std::string& name) const { return must(Value::parse(readText(frozen_ + name), name)); }

  /// Writes the files of a step's "write". A list stands for JSON lines.
  void writeFiles(const Value& step) const {
    for (const auto& [name, content] : step["write"].members()) {
      std::string text = content.asString();
      for (const Value& line : content.items()) text += line.text() + "\n";
      folder.write(name, text);
    }
  }

 private:
  std::string frozen_;
};

/// For the tests that replay each version in the same way.
class EachVersion : public FrozenProject, public testing::WithParamInterface<std::string> {
 protected:
  EachVersion() : FrozenProject(GetParam()) {}
};

}  // namespace diorama::test
