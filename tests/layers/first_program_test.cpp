/// The programs that must link no GL: the README's, which loads, edits and saves, and one that reads batches.
#include <filesystem>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(FirstProgram, LinksNoGlQtOrLua) {
  const Outcome libraries = runProgram({"ldd", FIRST_PROGRAM});
  EXPECT_THAT(libraries.out,
              AllOf(HasSubstr("libstdc++"), Not(ContainsRegex("lib(epoxy|E?GL|OpenGL|Qt|lua)"))));
  // The same look does find a library where there is one.
  EXPECT_THAT(runProgram({"ldd", programPath()}).out, HasSubstr("liblua"));
}

TEST(FirstProgram, SavesOneOverrideAndKeepsTheRest) {
  const TempFolder folder;
  std::filesystem::copy("examples/first", folder.root());
  const Outcome outcome = runProgram({FIRST_PROGRAM}, {.folder = folder.root()});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, "The bulb is 3.5 m up.\n");
  const std::string saved = folder.read("street.scene.json");
  EXPECT_THAT(saved, HasSubstr("// The same lamp, with a red bulb."));
  EXPECT_EQ(must(Value::parse(saved))["nodes"]["lamp1"]["overrides"].text(),
            R"({"bulb": {"position": [0, 3.5, 0]}})");
  EXPECT_EQ(folder.read("lamp.scene.json"), readText("examples/first/lamp.scene.json"));
}

TEST(BatchesExample, CollectsBatchesAndLinksNoGl) {
  EXPECT_THAT(runProgram({"ldd", BATCHES_EXAMPLE}).out,
              AllOf(HasSubstr("libstdc++"), Not(ContainsRegex("lib(epoxy|E?GL|OpenGL)"))));
  const TempFolder folder;
  const std::string scene = folder.write("shapes.scene.json", R"({"nodes": {
    "a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box", "size": 2}}, "c": {"mesh": {"kind": "sphere"}}}})");
  EXPECT_EQ(runProgram({BATCHES_EXAMPLE, scene}).out,
            "frame 1: instances 3, uploads 2, pipelines 1\nframe 2: instances 3, uploads 0, pipelines 1\n");
}

}  // namespace
}  // namespace diorama::test
