/// Outputs that go to standard output.
#include <filesystem>

#include "support/program.hpp"

namespace diorama::test {
namespace {

class StandardOutput : public ProgramTest {
 protected:
  StandardOutput() {
    folder.write("diorama.project.json", "{}");
    folder.write("kit/box.scene.json", R"({"nodes": {"box": {"mesh": {"kind": "box"}}}})");
    folder.write("kit/main.scene.json", R"({"nodes": {"a": {"prefab": "box.scene.json"}}})");
  }
};

TEST_F(StandardOutput, GetsTheBytesThatAFileWould) {
  const std::vector<std::vector<std::string>> commands{
      {"save"}, {"save", "--keyed"}, {"pack"}, {"export"}, {"render", "--size", "16x16"}};
  for (const std::vector<std::string>& command : commands) {
    const auto into = [&](const std::string& output) {
      std::vector<std::string> words = command;
      words.insert(words.end(), {"kit/main.scene.json", "-o", output});
      return succeed(words).out;
    };
    into("out");
    for (const char* name : {"-", "/dev/stdout"}) EXPECT_EQ(into(name), folder.read("out")) << command[0];
    std::filesystem::remove(folder.path("out"));
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("-")));
}

TEST_F(StandardOutput, TakesOneOutputOnly) {
  const Outcome outcome =
      run({"render", "kit/main.scene.json", "--size", "16x16", "-o", "-", "--depth", "-"});
  EXPECT_EQ(outcome.status, 2) << outcome;
}

}  // namespace
}  // namespace diorama::test
