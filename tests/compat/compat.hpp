/// What the tests that replay tests/compat/v1 share.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>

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

/// Its folder is a copy of the version 1 project.
class Version1 : public ProgramTest {
 protected:
  Version1() {
    std::filesystem::copy("tests/compat/v1/project", folder.root(), std::filesystem::copy_options::recursive);
  }

  static Value promises(const std::string& name) {
    return must(Value::parse(readText("tests/compat/v1/" + name), name));
  }
};

}  // namespace diorama::test
