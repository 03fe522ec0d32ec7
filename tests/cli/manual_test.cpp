/// The README, the manual and the examples say what the program does.
#include <sstream>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

/// The first word of each indented row of a help text that starts with `prefix`.
std::vector<std::string> helpRows(const std::string& help, const std::string& prefix = "") {
  std::vector<std::string> names;
  std::istringstream lines(help);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  " + prefix) || line[2] == ' ') continue;
    names.push_back(line.substr(2, line.find_first_of(" ,", 2) - 2));
  }
  return names;
}

TEST(Manual, EveryCommandHasHelpAndIsInTheManualWithItsOptions) {
  const std::string manual = readText("docs/commands.md");
  const std::vector<std::string> commands = helpRows(runDiorama({"--help"}).out);
  EXPECT_THAT(commands, testing::IsSupersetOf({"check", "query"}));
  for (const std::string& command : commands) {
    const Outcome help = runDiorama({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("\n  diorama " + command)) << "its help has no example";
    EXPECT_TRUE(manual.find("`" + command + " ") != std::string::npos)
        << "docs/commands.md lacks " << command;
    for (const std::string& option : helpRows(help.out, "-")) {
      EXPECT_TRUE(manual.find(option) != std::string::npos)
          << "docs/commands.md lacks " << command << " " << option;
    }
  }
}

TEST(Manual, ReadmeShowsTheFirstExampleAsItIs) {
  const std::string readme = readText("README.md");
  for (const std::string name : {"lamp.scene.json", "street.scene.json", "main.cpp"}) {
    EXPECT_TRUE(readme.find(readText("examples/first/" + name)) != std::string::npos) << name;
  }
  const Outcome why =
      runDiorama({"why", "street.scene.json", "lamp2/bulb", "material.color"}, {.folder = "examples/first"});
  EXPECT_THAT(readme, HasSubstr("material.color\n" + why.out + "```"));
}

TEST(Manual, ExamplesHaveNoWarning) {
  const Outcome outcome = runDiorama({"check", "--strict", "examples/first", "examples/town"});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

}  // namespace
}  // namespace diorama::test
