#include "compat/compat.hpp"

namespace diorama::test {
namespace {

TEST_P(EachVersion, CommandsKeepTheirOptionsStatusesAndOutput) {
  const Value promised = promises("commands.json");
  for (const auto& [command, options] : promised["options"].members()) {
    const std::string help = succeed({command, "--help"}).out;
    for (const Value& option : options.items())
      EXPECT_THAT(help, testing::HasSubstr("  " + option.asString() + " "));
  }
  ASSERT_GT(promised["runs"].size(), 0);
  for (const Value& step : promised["runs"].items()) {
    SCOPED_TRACE(step["run"].text());
    writeFiles(step);
    std::vector<std::string> words;
    for (const Value& word : step["run"].items()) words.push_back(word.asString());
    const RunOptions where{.folder = folder.root(), .environment = kPlainGit};
    const Outcome outcome = words.front() == "git" ? runProgram(words, where) : runDiorama(words, where);
    EXPECT_EQ(outcome.status, step["status"].asNumber()) << outcome;
    EXPECT_THAT(outcome.out, testing::HasSubstr(step["says"].asString()));
    if (const Value* out = step.find("out")) expectKept(outcome.jsonLines(), *out);
    if (const Value* first = step.find("first")) expectKept(outcome.jsonLines().at(0), *first);
    if (const Value* err = step.find("err")) expectKept(outcome.diagnostics(), *err);
    for (const Value& code : step["codes"].items()) {
      EXPECT_THAT(outcome.err, testing::HasSubstr(R"("code": )" + code.text()));
    }
    for (const auto& [name, content] : step["holds"].members()) {
      expectKept(must(Value::parse(folder.read(name), name)), content);
    }
    for (const Value& name : step["makes"].items()) {
      EXPECT_TRUE(std::filesystem::exists(folder.path(name.asString()))) << name.text();
    }
  }
}

}  // namespace
}  // namespace diorama::test
