#include <diorama/version.hpp>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

TEST(Usage, VersionIsTheSameEverywhere) {
  const std::string version = std::to_string(DIORAMA_VERSION_MAJOR) + '.' +
                              std::to_string(DIORAMA_VERSION_MINOR) + '.' +
                              std::to_string(DIORAMA_VERSION_PATCH);
  const Outcome outcome = runDiorama({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "diorama " + version + "\n");
  EXPECT_EQ(must(Value::parse(readText("web/package.json")))["version"], Value(version));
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

TEST(Usage, WrongWordsExitWithTwoAndSayWhy) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"stats"}, "SCENE is required"},
      {{"stats", "a", "b"}, "one argument too many: \"b\""},
      {{"stats", "a", "--fast"}, "there is no option --fast"},
      {{"stats", "a", "--frames"}, "--frames"},
      {{"stats", "a", "--project", "--edit"}, "--project needs a value"},
      {{"stats", "a", "--frames", "-1"}, "whole number"},
      {{"stats", "a", "--frames", "99999999999"}, "whole number"},
      {{"tree", "a", "--depth", "1", "--depth", "2"}, "only once"},
      {{"pick", "a"}, "either --ray or --pixel"},
      {{"pick", "a", "--ray", "1,2,3"}, "6 numbers"},
      {{"pick", "a", "--ray", "0,0,0,nan,0,1"}, "6 numbers"},
      {{"pick", "a", "--ray", "1,2,3,0,0,0"}, "must not be zero"},
      {{"pick", "a", "--pixel", "1,1", "--size", "0x9"}, "1280x720"},
      {{"pick", "a", "--pixel", "9,1", "--size", "9x9"}, "outside"},
  };
  for (const auto& [words, reason] : cases) {
    const Outcome outcome = runDiorama(words);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_THAT(outcome.err, HasSubstr("diorama " + words[0] + " --help"));
  }
}

TEST(Usage, OutputThatCannotBeWrittenIsAnError) {
  const Outcome outcome = runProgram({"sh", "-c", "\"$0\" --version >/dev/full", programPath()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("error[write-failed]"));
}

}  // namespace
}  // namespace diorama::test
