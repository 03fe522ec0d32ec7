/// Follows each tutorial from an empty folder, as a reader would.
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "support/program.hpp"

namespace diorama::test {
namespace {

struct CodeBlock {
  std::string language;
  std::string text;
};

std::vector<CodeBlock> codeBlocksOf(const std::string& page) {
  std::vector<CodeBlock> blocks;
  std::istringstream lines(readText(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("```")) continue;
    CodeBlock& block = blocks.emplace_back(CodeBlock{line.substr(3), ""});
    while (std::getline(lines, line) && line != "```") block.text += line + "\n";
  }
  return blocks;
}

class Tutorial : public ProgramTest {
 protected:
  /// Writes each block of JSON, Lua or INI to the file that its first line names, and runs each console
  /// block.
  void follow(const std::string& page) const {
    int sessions = 0;
    for (const auto& [language, text] : codeBlocksOf(page)) {
      if (language == "jsonc" || language == "lua") folder.write(text.substr(3, text.find('\n') - 3), text);
      if (language == "ini") folder.write(text.substr(2, text.find('\n') - 2), text);
      if (language != "console") continue;
      EXPECT_EQ(replay(text), text);
      ++sessions;
    }
    EXPECT_GT(sessions, 0);
  }

 private:
  /// Each `$ COMMAND` line of a console block, followed by what the command prints.
  std::string replay(const std::string& session) const {
    const std::string programs = std::filesystem::path(programPath()).parent_path();
    std::string transcript;
    std::istringstream lines(session);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("$ ")) continue;
      const Outcome outcome =
          runProgram({"sh", "-c", "PATH=$0:$PATH; " + line.substr(2), programs}, {.folder = folder.root()});
      EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome;
      transcript += line + "\n" + outcome.out + outcome.err;
    }
    return transcript;
  }
};

TEST_F(Tutorial, FirstScenePrintsWhatItShows) { follow("docs/tutorials/first-scene.md"); }

TEST_F(Tutorial, FirstGamePrintsWhatItShows) { follow("docs/tutorials/first-game.md"); }

TEST_F(Tutorial, PlatformerPrintsWhatItShowsAndEndsAsTheExample) {
  follow("docs/tutorials/platformer.md");
  for (const auto& file : std::filesystem::recursive_directory_iterator("examples/coins")) {
    const std::string name = file.path().lexically_relative("examples/coins");
    if (!file.is_regular_file() || name == "run.jsonl") continue;
    EXPECT_EQ(folder.read(name), readText(file.path())) << name;
  }
}

TEST_F(Tutorial, TheGuidesToPhysicsAndTextPrintWhatTheyShow) {
  follow("docs/guides/physics.md");
  follow("docs/guides/text.md");
}

TEST_F(Tutorial, TheGuideToImportsPrintsWhatItShows) { follow("docs/guides/import.md"); }

TEST_F(Tutorial, FirstProgramPrintsWhatItShows) {
  std::filesystem::create_directory(folder.path("build"));
  std::filesystem::create_symlink(BOUNCE_EXAMPLE, folder.path("build/bounce"));
  follow("docs/tutorials/first-program.md");
  EXPECT_THAT(folder.read("balls.png"), testing::StartsWith("\x89PNG"));
}

TEST(TutorialProgram, IsTheExampleThatIsCompiled) {
  std::string program;
  for (const auto& [language, text] : codeBlocksOf("docs/tutorials/first-program.md")) {
    if (language == "cpp") program += (program.empty() ? "" : "\n") + text;
  }
  EXPECT_EQ(program, readText("examples/bounce/main.cpp"));
}

TEST(WorldGuide, PrintsWhatItsCommentsSay) {
  const Outcome outcome = runProgram({WORLD_EXAMPLE}, {.folder = "examples/world"});
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out,
            "lamp1\nlamp1\nlamp2\nunknown-address\nlamp2/bulb\n"  // find
            "0\n5\n4\n"                                           // move
            "#e33\n1\n"                                           // restyle
            "0\n"                                                 // spawn
            "lamp2/bulb\n"                                        // pick
            "80\n55\n1\n"                                         // components and aspects
            "1\n52\n"                                             // systems
            "lamp2\n");                                           // changes
}

}  // namespace
}  // namespace diorama::test
