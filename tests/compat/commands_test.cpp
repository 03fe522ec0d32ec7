#include "compat/compat.hpp"

namespace diorama::test {
namespace {

/// A list stands for JSON lines.
std::string fileText(const Value& content) {
  std::string text = content.asString();
  for (const Value& line : content.items()) text += line.text() + "\n";
  return text;
}

TEST_F(Version1, CommandsKeepTheirOptionsStatusesAndOutput) {
  const Value promised = promises("commands.json");
  for (const auto& [command, options] : promised["options"].members()) {
    const std::string help = succeed({command, "--help"}).out;
    for (const Value& option : options.items())
      EXPECT_THAT(help, testing::HasSubstr("  " + option.asString() + " "));
  }
  ASSERT_GT(promised["runs"].size(), 0);
  for (const Value& step : promised["runs"].items()) {
    SCOPED_TRACE(step["run"].text());
    for (const auto& [name, content] : step["write"].members()) folder.write(name, fileText(content));
    std::vector<std::string> words;
    for (const Value& word : step["run"].items()) words.push_back(word.asString());
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, step["status"].asNumber()) << outcome;
    EXPECT_THAT(outcome.out, testing::HasSubstr(step["says"].asString()));
    if (const Value* out = step.find("out")) expectKept(outcome.jsonLines(), *out);
    if (const Value* first = step.find("first")) expectKept(outcome.jsonLines().at(0), *first);
    if (const Value* err = step.find("err")) expectKept(outcome.diagnostics(), *err);
    for (const Value& name : step["makes"].items()) {
      EXPECT_TRUE(std::filesystem::exists(folder.path(name.asString()))) << name.text();
    }
  }
}

}  // namespace
}  // namespace diorama::test
