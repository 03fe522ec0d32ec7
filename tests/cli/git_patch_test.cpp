// What `git diff` prints through Diorama is a patch: applied to the old files, it gives the new ones.
#include <filesystem>

#include "support/git_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class GitPatch : public GitTest {
 protected:
  static std::string sceneWith(const std::string& remark, const std::string& lineEnd = "\n") {
    std::string text;
    for (const std::string& line : {std::string("{"), std::string("  \"nodes\": {"), "    // " + remark,
                                    std::string(R"(    "lamp": { "mesh": { "kind": "box" }, "scale": 2 })"),
                                    std::string("  }"), std::string("}")})
      text += line + lineEnd;
    return text;
  }

  /// Applies the staged changes as a patch to a clean checkout, and compares the trees. Gives the patch.
  std::string expectPatchApplies(bool sameBeforeStaging = true) const {
    const std::string unstaged = mustGit({"diff"});
    mustGit({"add", "-A"});
    const std::string tree = mustGit({"write-tree"});
    std::string patch = mustGit({"diff", "--cached", "-C", "--find-copies-harder"});
    if (sameBeforeStaging) {
      EXPECT_EQ(unstaged, patch);
    }
    mustGit({"reset", "--hard"});
    const Outcome applied = git({"apply", "--index", folder.write("change.patch", patch)});
    EXPECT_EQ(applied.status, 0) << applied << patch;
    EXPECT_EQ(mustGit({"write-tree"}), tree) << patch;
    return patch;
  }
};

TEST_F(GitPatch, CarriesCommentsBesideTheMeaningOfUnstagedChanges) {
  write("a.scene.json", sceneWith("Old."));
  startProject();
  const std::string edited =
      "{\n  \"nodes\": {\n    // New.\n    \"lamp\": { \"mesh\": { \"kind\": \"box\" } }\n  }\n}\n";
  write("a.scene.json", edited);
  const std::string patch = mustGit({"diff"});
  EXPECT_THAT(patch, testing::StartsWith("# a.scene.json\n# changed   lamp scale: 2 -> (none)\ndiff --git "));
  mustGit({"checkout", "."});
  mustGit({"apply", folder.write("change.patch", patch)});
  EXPECT_EQ(read("a.scene.json"), edited);
}

TEST_F(GitPatch, CarriesNewDeletedRenamedAndCopiedFilesAndModes) {
  const auto distinct = [](char letter) { return sceneWith(std::string(400, letter)); };
  for (const char letter : std::string("abcdef"))
    write(letter + std::string(".scene.json"), distinct(letter));
  write("script.lua", "-- 1\n");
  startProject();
  std::filesystem::remove(pathOf("a.scene.json"));
  std::filesystem::rename(pathOf("b.scene.json"), pathOf("b moved.scene.json"));
  std::filesystem::remove(pathOf("c.scene.json"));
  write("in/c.scene.json", distinct('c') + "// More.\n");
  write("copy.scene.json", distinct('d'));
  std::filesystem::permissions(pathOf("e.scene.json"), std::filesystem::perms::owner_exec,
                               std::filesystem::perm_options::add);
  std::filesystem::remove(pathOf("f.scene.json"));
  std::filesystem::create_symlink("e.scene.json", pathOf("f.scene.json"));
  write("empty.scene.json", "");
  write("new.scene.json", distinct('n'));
  write("script.lua", "-- 2\n");
  const std::string patch = expectPatchApplies(false);
  EXPECT_THAT(patch, HasSubstr("rename to in/c.scene.json\n"));
  EXPECT_THAT(patch, HasSubstr("copy to copy.scene.json\n"));
  EXPECT_THAT(patch, HasSubstr("# e.scene.json\n# no node or field changed\n"));
}

TEST_F(GitPatch, CarriesLineEndsEncodingsAndTextThatDoesNotParse) {
  const auto utf16 = [](const std::string& text) {
    std::string bytes = "\xFF\xFE";
    for (const char c : text) bytes += {c, '\0'};
    return bytes;
  };
  write("crlf.scene.json", sceneWith("Old.", "\r\n"));
  write("unended.scene.json", "{}");
  write("a-wide.scene.json", utf16(R"({"nodes": {}})"));
  write("broken.scene.json", sceneWith("Old."));
  startProject();
  write("crlf.scene.json", sceneWith("New.", "\r\n"));
  write("unended.scene.json", "{ }");
  write("a-wide.scene.json", utf16(R"({"nodes": {"wide": {}}})"));
  write("broken.scene.json", "{\n<<<<<<< ours\n--- a\n+++ b\n@@ -1 +1 @@\n");
  const std::string patch = expectPatchApplies();
  EXPECT_THAT(patch, HasSubstr("# added     wide: {}\n"));
  EXPECT_THAT(patch, HasSubstr("# b/broken.scene.json:2:1: error[syntax]"));
}

TEST_F(GitPatch, KeepsOddNamesAndKeysFromReadingAsPatchSyntax) {
  const std::vector<std::string> names{"two words", "tab\t\"quote\"\\", "line\n@@ -1 +1 @@\n", "-dash",
                                       "na\xC3\xAFve"};
  for (const std::string& name : names) write(name + ".scene.json", "{}\n");
  write("main.scene.json", "{}\n");
  startProject();
  for (const std::string& name : names) {
    write(name + ".scene.json",
          R"({"nodes": {"x\n--- a\n+++ b\n@@ -1 +1 @@": {"tags": ["\ndiff --git a/x b/x"]}}})");
  }
  expectPatchApplies();
}

TEST_F(GitPatch, HasTheLineEndsOfTheRepositoryWhereGitConvertsThem) {
  write("a.scene.json", sceneWith("Old."));
  startProject();
  mustGit({"config", "core.autocrlf", "true"});
  write("a.scene.json", sceneWith("New.", "\r\n"));
  EXPECT_THAT(expectPatchApplies(), HasSubstr("\n-    // Old.\n+    // New.\n"));
}

TEST_F(GitPatch, KeepsCommittedCarriageReturnsThatGitLeavesAlone) {
  write("a.scene.json", sceneWith("Old.", "\r\n"));
  startProject();
  mustGit({"config", "core.autocrlf", "input"});
  write("a.scene.json", sceneWith("New.", "\r\n"));
  EXPECT_THAT(expectPatchApplies(), HasSubstr("\n-    // Old.\r\n+    // New.\r\n"));
}

}  // namespace
}  // namespace diorama::test
