/// The README, the manual and the examples say what the program does.
#include <cctype>
#include <filesystem>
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
  const std::string manual = readText("docs/reference/commands.md");
  const std::vector<std::string> commands = helpRows(runDiorama({"--help"}).out);
  EXPECT_THAT(commands, testing::IsSupersetOf({"check", "query"}));
  for (const std::string& command : commands) {
    const Outcome help = runDiorama({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("\n  diorama " + command)) << "its help has no example";
    EXPECT_TRUE(manual.find("`" + command + " ") != std::string::npos ||
                manual.find("| `" + command + "` |") != std::string::npos)
        << "docs/reference/commands.md lacks " << command;
    for (const std::string& option : helpRows(help.out, "-")) {
      EXPECT_TRUE(manual.find(option) != std::string::npos)
          << "docs/reference/commands.md lacks " << command << " " << option;
    }
  }
}

/// The anchor of each heading of a page.
std::vector<std::string> anchorsOf(const std::string& page) {
  std::vector<std::string> anchors;
  std::istringstream lines(readText(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0) anchor += static_cast<char>(std::tolower(c));
    }
  }
  return anchors;
}

TEST(Manual, EveryLinkLeadsSomewhere) {
  std::vector<std::filesystem::path> pages{"README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator("docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  for (const std::filesystem::path& page : pages) {
    std::string prose;
    std::istringstream lines(readText(page));
    bool inCode = false;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("```")) inCode = !inCode;
      if (!inCode) prose += line + "\n";
    }
    for (std::size_t at = prose.find("]("); at != std::string::npos; at = prose.find("](", at + 1)) {
      const std::string link = prose.substr(at + 2, prose.find(')', at) - at - 2);
      if (link.starts_with("http")) continue;
      const std::size_t mark = link.find('#');
      const std::filesystem::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      ASSERT_TRUE(std::filesystem::exists(target)) << page << " links to " << link;
      if (mark != std::string::npos) {
        EXPECT_THAT(anchorsOf(target), testing::Contains(link.substr(mark + 1))) << page;
      }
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

TEST(Manual, GuideToPrefabsShowsItsExamplesAsTheyAre) {
  const std::string guide = readText("docs/guides/prefabs.md");
  for (const auto& file : std::filesystem::directory_iterator("examples/prefabs"))
    EXPECT_TRUE(guide.find(readText(file.path())) != std::string::npos) << file.path();
  const Outcome why = runDiorama({"why", "village.scene.json", "house1/walls", "material.color"},
                                 {.folder = "examples/prefabs"});
  EXPECT_THAT(guide, HasSubstr("material.color\n" + why.out + "```"));
}

TEST(Manual, ExamplesHaveNoWarning) {
  const Outcome outcome =
      runDiorama({"check", "--strict", "examples/first", "examples/prefabs", "examples/town"});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

}  // namespace
}  // namespace diorama::test
