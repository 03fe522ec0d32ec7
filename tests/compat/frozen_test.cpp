#include <set>
#include <sstream>

#include "compat/compat.hpp"

namespace diorama::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Frozen, EachVersion, testing::Values("v1", "v2"),
                         [](const auto& version) { return version.param; });

TEST_P(EachVersion, NoFileHasChangedComeOrGone) {
  const std::string list = GetParam() + ".sha256";
  const Outcome sums =
      runProgram({"sha256sum", "--check", "--strict", "--quiet", list}, {.folder = "tests/compat"});
  EXPECT_EQ(sums.status, 0) << sums
                            << "Users rely on these files. Restore them, and mend the product instead.";
  std::set<std::string> listed;
  std::istringstream lines(readText("tests/compat/" + list));
  for (std::string sum, name; lines >> sum >> name;) listed.insert("tests/compat/" + name);
  std::set<std::string> present;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/compat/" + GetParam())) {
    if (entry.is_regular_file()) present.insert(entry.path());
  }
  EXPECT_EQ(present, listed) << "What a later version promises goes into a folder of its own.";
}

TEST(Promises, ABrokenPromiseIsNoticed) {
  const Value promised = must(Value::parse(R"({"a": [1, "*"], "b": null})"));
  const auto kept = [&](const char* text) { return keeps(must(Value::parse(text)), promised); };
  EXPECT_TRUE(kept(R"({"more": 1, "b": null, "a": [1.0001, {}]})"));
  for (const char* broken : {R"({"a": [1, 2]})", R"({"a": [2, 2], "b": null})",
                             R"({"a": [1, 2, 3], "b": null})", R"({"a": [1, 2], "b": 0})"}) {
    EXPECT_FALSE(kept(broken)) << broken;
  }
}

TEST_P(EachVersion, AProgramThatUsesTheWholeInterfaceRuns) {
  const Outcome outcome = runProgram({GetParam() == "v1" ? INTERFACE_V1 : INTERFACE_V2},
                                     {.folder = folder.root(), .environment = kPlainGit});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Promises, EachCodeOfVersion2IsStillReportedAndDocumented) {
  const std::string manual = readText("docs/reference/diagnostics.md");
  const Value codes = must(Value::parse(readText("tests/compat/v2/codes.json")));
  ASSERT_GT(codes.size(), 0);
  for (const Value& code : codes.items()) {
    EXPECT_TRUE(manual.find("`" + code.asString() + "`") != std::string::npos) << code.text();
    EXPECT_EQ(runProgram({"grep", "-rqF", code.text(), "src", "apps", "python"}).status, 0) << code.text();
  }
}

}  // namespace
}  // namespace diorama::test
