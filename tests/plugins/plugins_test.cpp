/// Plugins, scripts and the C++ examples, in real processes.
#include <diorama/version.hpp>
#include <filesystem>
#include <sstream>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class Plugin : public ProgramTest {
 protected:
  Plugin() {
    folder.write("stairs.scene.json", readText("examples/plugin/stairs.scene.json"));
    std::filesystem::copy_file(PULSE_PLUGIN, folder.path("libpulse.so"));
  }
};

TEST_F(Plugin, BringsItsAspectAndItsFactoryToTheCommandLine) {
  const std::vector<Value> nodes =
      succeed({"query", "stairs.scene.json", "prize", "stairs/__generated/make/step8", "--plugin",
               "libpulse.so", "--frames", "15"})
          .jsonLines();
  EXPECT_NEAR(nodes.at(0)["worldMatrix"].items().at(0).asNumber(), 1.5, 1e-5);
  EXPECT_EQ(nodes.at(1)["worldPosition"].asVec3(), Vec3(0, 1.75F, -3.5F));
}

TEST_F(Plugin, ItsExceptionsAreContained) {
  folder.write("steep.scene.json", R"({"nodes": {"s": {"make": {"fn": "stairs", "args": {"steps": -1}}}}})");
  const Outcome outcome = run({"check", "steep.scene.json", "--plugin", "libpulse.so"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("steps must be from 0 to 1000"));
}

TEST_F(Plugin, OfTheProjectLoadsOnlyWithTrust) {
  folder.write("diorama.project.json", R"({"plugins": ["libpulse.so"]})");
  const Outcome wary = run({"stats", "stairs.scene.json"});
  EXPECT_EQ(wary.json()["nodes"], Value(2));
  EXPECT_THAT(wary.err, HasSubstr("--trust"));
  EXPECT_EQ(succeed({"stats", "stairs.scene.json", "--trust"}).json()["nodes"], Value(10));
}

TEST_F(Plugin, OneThatIsMissingOrNoLibraryIsAnError) {
  EXPECT_THAT(run({"stats", "stairs.scene.json", "--plugin", "none.so"}).err,
              HasSubstr("none.so: error[missing-file]"));
  EXPECT_THAT(run({"stats", "stairs.scene.json", "--plugin", "stairs.scene.json"}).err,
              HasSubstr("error[plugin]"));
  folder.write("diorama.project.json", R"({"plugins": "libpulse.so"})");
  EXPECT_THAT(run({"stats", "stairs.scene.json", "--trust"}).err, HasSubstr("must be a list of paths"));
}

TEST_F(Plugin, OneForAnotherVersionIsRefused) {
  std::string library = readText(PULSE_PLUGIN);
  const std::string mark = "a plugin for Diorama ";
  library.replace(library.find(mark + DIORAMA_VERSION) + mark.size(), 1, "7");
  folder.write("libpulse.so", library);
  const Outcome outcome = run({"stats", "stairs.scene.json", "--plugin", "libpulse.so"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("libpulse.so: error[plugin]: it was built for Diorama 7" +
                        std::string(DIORAMA_VERSION).substr(1) + ", and this is " DIORAMA_VERSION));
}

TEST_F(Plugin, OneForTheFirstReleaseIsRefusedBeforeItsCodeRuns) {
  const Outcome outcome = run({"stats", "stairs.scene.json", "--plugin", UNMARKED_PLUGIN});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("error[plugin]: it was built for Diorama 1.0"));
}

using ScriptedScene = ProgramTest;

TEST_F(ScriptedScene, PlaysTheSameInAnotherProcessAndFromItsPack) {
  for (const char* example : {"examples/coins/coins.scene.json", "examples/town/town.scene.json"}) {
    const std::string scene = std::filesystem::absolute(example);
    succeed({"pack", scene, "-o", "game.pack"});
    const std::string played = succeed({"query", scene, "--frames", "5"}).out;
    EXPECT_GT(parseJsonLines(played).size(), 40U);
    const auto places = [](const std::string& lines) {
      std::string all;
      for (const Value& node : parseJsonLines(lines))
        all += node["address"].text() + node["worldMatrix"].text();
      return all;
    };
    EXPECT_TRUE(places(succeed({"query", "game.pack", "--frames", "5"}).out) == places(played)) << example;
  }
}

TEST(SelectorsExample, PrintsOnlyWhatChanged) {
  EXPECT_EQ(runProgram({SELECTORS_EXAMPLE}).out, "health 75\nframe 1\nmoved to 2\nframe 2\nrain\ndry\n");
}

std::string withoutSpace(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

TEST(Guides, TakeTheirCppFromTheExamples) {
  for (const auto& [guide, example] :
       {std::pair("docs/guides/scripting.md", "examples/plugin/plugin.cpp"),
        std::pair("docs/guides/world.md", "examples/world/main.cpp"),
        std::pair("docs/guides/selectors.md", "examples/selectors/main.cpp")}) {
    std::istringstream page(readText(guide));
    int blocks = 0;
    for (std::string line; std::getline(page, line);) {
      if (line != "```cpp") continue;
      std::string code;
      while (std::getline(page, line) && line != "```") code += line;
      EXPECT_THAT(withoutSpace(readText(example)), HasSubstr(withoutSpace(code))) << guide;
      ++blocks;
    }
    EXPECT_GE(blocks, 2);
  }
}

}  // namespace
}  // namespace diorama::test
