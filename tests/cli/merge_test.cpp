// `init`, `diff` and `merge`, alone and as git runs them.
#include <filesystem>

#include "support/git_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Teamwork : public GitTest {
 protected:
  std::string scene() const { return read("main.scene.json"); }
  void change(const std::string& branch, const std::string& from, const std::string& to) const {
    mustGit({"checkout", branch});
    std::string text = scene();
    write("main.scene.json", text.replace(text.find(from), from.size(), to));
    commit();
  }
};

TEST_F(Teamwork, GitMergesTwoAppendedNodesInAClone) {
  startProject();
  change("theirs", "\n  }\n}", ",\n    \"bench\": {}\n  }\n}");
  change("ours", "\n  }\n}", ",\n    \"tree\": {}\n  }\n}");
  mustGit({"clone", "my town", "clone"}, "");
  ASSERT_EQ(runDiorama({"init"}, inFolder("clone")).status, 0);
  EXPECT_EQ(git({"status", "--porcelain"}, "clone").out, "");
  mustGit({"merge", "origin/theirs", "-m", "Merge"}, "clone");
  EXPECT_THAT(folder.read("clone/main.scene.json"),
              HasSubstr("    },\n    \"tree\": {},\n    \"bench\": {}\n  }\n}\n"));
  EXPECT_EQ(succeed({"check", "--strict", "clone"}).status, 0);
}

TEST_F(Teamwork, GitShowsAConflictAndOpeningTheFileSaysSo) {
  startProject();
  change("theirs", "[0.9, 0.6, 0]", "[2, 0.6, 0]");
  change("ours", "[0.9, 0.6, 0]", "[3, 0.6, 0]");
  const Outcome merge = git({"merge", "theirs"});
  EXPECT_EQ(merge.status, 1);
  EXPECT_THAT(
      merge.out,
      HasSubstr("conflict: ball position: set two ways\n  base:   [0.9, 0.6, 0]\n  ours:   [3, 0.6, 0]"));
  EXPECT_THAT(scene(), HasSubstr("<<<<<<< ours\n      \"position\": [3, 0.6, 0]\n=======\n      "
                                 "\"position\": [2, 0.6, 0]\n>>>>>>> theirs\n"));
  EXPECT_THAT(run({"check", "my town/main.scene.json"}).err, HasSubstr("merge conflict marker"));
  EXPECT_EQ(git({"diff", "--cached"}).status, 0);

  EXPECT_THAT(merge.err, HasSubstr("`diorama settle main.scene.json`"));
  mustDiorama({"settle", "main.scene.json", "--theirs"});
  EXPECT_EQ(scene(), git({"show", "theirs:main.scene.json"}).out);
  EXPECT_EQ(git({"status", "--porcelain"}).out, "M  main.scene.json\n");
}

TEST_F(Teamwork, GitMergesAFileAddedOnBothBranches) {
  startProject();
  for (const std::string branch : {"theirs", "ours"}) {
    mustGit({"checkout", branch});
    folder.write("my town/-it's new.scene.json", R"({"nodes": {"both": {}, ")" + branch + R"(": {}}})");
    commit();
  }
  mustGit({"merge", "theirs", "-m", "Merge"});
  EXPECT_EQ(folder.read("my town/-it's new.scene.json"),
            R"({"nodes": {"both": {}, "ours": {}, "theirs": {}}})");
  EXPECT_THAT(git({"diff", "theirs~1", "ours"}).out, HasSubstr("added     theirs: {}"));
}

TEST_F(Teamwork, GitDiffShowsMeaning) {
  startProject();
  change("ours", "\"radius\": 0.6", "\"radius\": 1");
  mustGit({"mv", "main.scene.json", "town.scene.json"});
  const Outcome diff = git({"diff", "theirs"});
  EXPECT_EQ(diff.status, 0);
  EXPECT_THAT(diff.out, testing::StartsWith("# town.scene.json\n# changed   ball mesh.radius: 0.6 -> 1\n"
                                            "diff --git a/main.scene.json b/town.scene.json\n"));
}

TEST_F(Teamwork, DiffAndMergeTellByTheirStatus) {
  const auto scaled = [&](const std::string& name, const std::string& scale) {
    return folder.write(name, R"({"nodes": {"a": {"scale": )" + scale + "}}}");
  };
  const std::string base = scaled("base", "1");
  const std::string ours = scaled("ours", "2");
  EXPECT_EQ(run({"diff", base, scaled("same", "1.0")}).status, 0);
  const Outcome diff = run({"diff", "--json", base, ours});
  EXPECT_EQ(diff.status, 1);
  EXPECT_EQ(diff.json().text(),
            R"({"change": "changed", "address": "a", "field": "scale", "before": 1, "after": 2})");
  EXPECT_EQ(run({"diff", base}).status, 2);

  const std::string before = readText(ours);
  EXPECT_EQ(run({"merge", base, ours, scaled("broken", "")}).status, 1);
  EXPECT_EQ(run({"merge", base, ours, scaled("theirs", "3"), "-o", "out"}).status, 1);
  EXPECT_EQ(readText(ours), before);
  EXPECT_THAT(run({"merge", base, ours, "theirs"}).err, HasSubstr("put our version back and merge again"));
  folder.write("ours", before);
  const Outcome piped = run({"merge", base, ours, "theirs", "--theirs", "-o", "-"});
  EXPECT_EQ(piped.out, folder.read("theirs"));
  EXPECT_THAT(piped.err, HasSubstr("settled: a scale"));
  EXPECT_EQ(run({"merge", base, ours, "theirs", "--theirs"}).status, 0);
  EXPECT_EQ(readText(ours), folder.read("theirs"));
}

TEST_F(Teamwork, InitOverwritesNothingAndKnowsTheProjectsTypes) {
  folder.write("levels/one.scene.json", R"({"scripts": {"Flicker": "../lua/flicker.lua"}})");
  folder.write("lua/flicker.lua", R"(return {fields = {rate = {type = "number", default = 3, min = 0}}})");
  folder.write(".vscode/settings.json", "{}");
  folder.write(".gitattributes", "*.png binary");
  succeed({"init", "--no-git"});
  EXPECT_EQ(folder.read(".vscode/settings.json"), "{}");
  EXPECT_EQ(folder.read(".gitattributes"),
            "*.png binary\n*.scene.json diff=diorama merge=diorama\ndiorama.project.json merge=diorama\n");
  EXPECT_FALSE(std::filesystem::exists(folder.path("main.scene.json")));
  const Value types = must(Value::parse(
      folder.read("diorama.schema.json")))["definitions"]["node"]["properties"]["components"]["properties"];
  EXPECT_EQ(types["Flicker"]["properties"]["rate"]["anyOf"][0].text(), R"({"type": "number", "minimum": 0})");
  EXPECT_TRUE(types["Spin"].isObject());

  folder.write("lua/flicker.lua", "return {fields = {hertz = 3}}");
  EXPECT_THAT(succeed({"init", "--no-git"}).out, HasSubstr("--update-schema"));
  EXPECT_THAT(folder.read("diorama.schema.json"), Not(HasSubstr("hertz")));
  succeed({"init", "--no-git", "--update-schema"});
  EXPECT_THAT(folder.read("diorama.schema.json"), HasSubstr("hertz"));
}

}  // namespace
}  // namespace diorama::test
