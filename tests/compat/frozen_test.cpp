#include <set>
#include <sstream>

#include "compat/compat.hpp"

namespace diorama::test {
namespace {

TEST(Frozen, NoFileOfVersion1HasChangedComeOrGone) {
  const Outcome sums =
      runProgram({"sha256sum", "--check", "--strict", "--quiet", "v1.sha256"}, {.folder = "tests/compat"});
  EXPECT_EQ(sums.status, 0) << sums
                            << "Users rely on these files. Restore them, and mend the product instead.";
  std::set<std::string> listed;
  std::istringstream lines(readText("tests/compat/v1.sha256"));
  for (std::string sum, name; lines >> sum >> name;) listed.insert("tests/compat/" + name);
  std::set<std::string> present;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/compat/v1")) {
    if (entry.is_regular_file()) present.insert(entry.path());
  }
  EXPECT_EQ(present, listed) << "What a later version promises goes into a folder of its own.";
}

TEST(Frozen, ABrokenPromiseIsNoticed) {
  const Value promised = must(Value::parse(R"({"a": [1, "*"], "b": null})"));
  const auto kept = [&](const char* text) { return keeps(must(Value::parse(text)), promised); };
  EXPECT_TRUE(kept(R"({"more": 1, "b": null, "a": [1.0001, {}]})"));
  for (const char* broken : {R"({"a": [1, 2]})", R"({"a": [2, 2], "b": null})",
                             R"({"a": [1, 2, 3], "b": null})", R"({"a": [1, 2], "b": 0})"}) {
    EXPECT_FALSE(kept(broken)) << broken;
  }
}

TEST_F(Version1, AProgramThatUsesTheWholeInterfaceRuns) {
  const Outcome outcome = runProgram({INTERFACE_PROGRAM}, {.folder = folder.root()});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

}  // namespace
}  // namespace diorama::test
