#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

TEST(Usage, VersionIsOneLine) {
  const Outcome outcome = runDiorama({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, MatchesRegex("diorama [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST(Usage, NoCommandShowsTheHelpAndFails) {
  const Outcome outcome = runDiorama({});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("Usage: diorama COMMAND"));
}

TEST(Usage, UnknownCommandIsAJsonLineWhenAsked) {
  const Outcome outcome = runDiorama({"frob\"nicate", "--json"});
  EXPECT_EQ(outcome.status, 2);
  ASSERT_EQ(outcome.diagnostics().size(), 1);
  EXPECT_EQ(outcome.diagnostics()[0]["code"], Value("usage"));
  EXPECT_THAT(outcome.diagnostics()[0]["message"].asString(), HasSubstr("frob\"nicate"));
}

TEST(Usage, OutputThatCannotBeWrittenIsAnError) {
  const Outcome outcome = runProgram({"sh", "-c", "\"$0\" --version >/dev/full", programPath()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("error[write-failed]"));
}

}  // namespace
}  // namespace diorama::test
