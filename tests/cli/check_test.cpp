#include "street.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using Check = LampStreetTest;

TEST_F(Check, CleanSceneIsSilent) {
  const Outcome outcome = succeed({"check", "street.scene.json", "--strict"});
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST_F(Check, WarningFailsOnlyWhenStrict) {
  folder.write("typo.scene.json", "{\"nodes\": {\n  \"a\": {\"positon\": [0, 0, 0]}}}");
  const Outcome outcome = succeed({"check", "typo.scene.json"});
  EXPECT_THAT(outcome.err, StartsWith("typo.scene.json:2:9: warning[unknown-field]: "));
  EXPECT_THAT(outcome.err, HasSubstr("\"position\""));
  EXPECT_EQ(run({"check", "typo.scene.json", "--strict"}).status, 1);
}

TEST_F(Check, MissingAssetIsFoundBesideTheFileThatNamesIt) {
  folder.write("kit/bell.scene.json", R"({"nodes": {"a": {"components": {"Bell": {
"sounds": [{"$asset": "ding.ogg"}]}}}}})");
  folder.write("ding.ogg", "in another folder");
  const Outcome outcome = run({"check", "kit/bell.scene.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("bell.scene.json:2:[0-9]+: error.missing-file.*ding.ogg"));
  folder.write("kit/ding.ogg", "sound");
  succeed({"check", "kit/bell.scene.json"});
}

TEST_F(Check, FailedExpressionNamesItsNode) {
  folder.write("x.scene.json",
               R"({"nodes": {"mill": {"components": {"Spin": {"speed": {"$expr": "1 +"}}}}}})");
  EXPECT_THAT(run({"check", "x.scene.json"}).err,
              HasSubstr(R"(error[script]: the `$expr` on "mill" failed)"));
}

TEST_F(Check, JsonLinesHaveEveryKey) {
  folder.write("bad.scene.json", "{\"nodes\": {\n  \"a\": ?}}");
  const Outcome outcome = run({"check", "--json", "bad.scene.json"});
  EXPECT_EQ(outcome.status, 1);
  ASSERT_EQ(outcome.diagnostics().size(), 1);
  EXPECT_THAT(outcome.err, StartsWith(R"({"severity": "error", "code": "syntax", "file": "bad.scene.json", )"
                                      R"("line": 2, "column": 8, "message": ")"));
}

TEST_F(Check, FolderIsSearchedAndEachProblemIsToldOnce) {
  folder.write("parts/sign.scene.json", R"({"nodes": {"board": {"model": "gone.glb"}}})");
  folder.write("parts/deep/post.scene.json", R"({"nodes": {"sign": {"prefab": "../sign.scene.json"}}})");
  folder.write("z.scene.json", "[");
  for (const char* ignored : {".git/a.scene.json", "node_modules/a.scene.json", "notes.json"})
    folder.write(ignored, "[");
  const Outcome outcome = run({"check", ".", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const auto diagnostics = outcome.diagnostics();
  ASSERT_EQ(diagnostics.size(), 2) << outcome;
  EXPECT_EQ(diagnostics[0]["file"].asString(), "parts/sign.scene.json");
  EXPECT_EQ(diagnostics[1]["file"].asString(), "z.scene.json");
}

TEST_F(Check, NothingToCheckIsAnError) {
  folder.write("empty/readme.txt", "");
  for (const char* path : {"empty", "gone.scene.json"}) {
    const Outcome outcome = run({"check", path});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("error[missing-file]"));
  }
}

TEST_F(Check, ProjectPluginsLoadOnlyWithTrust) {
  folder.write("diorama.project.json", R"({"plugins": ["gone.so"]})");
  EXPECT_THAT(succeed({"check", "street.scene.json"}).err, HasSubstr("--trust"));
  const Outcome trusted = run({"check", "street.scene.json", "--trust"});
  EXPECT_EQ(trusted.status, 1);
  EXPECT_THAT(trusted.err, HasSubstr("gone.so"));
}

TEST_F(Check, ProjectMustBeAFolder) {
  EXPECT_THAT(run({"check", "street.scene.json", "--project", "gone"}).err,
              StartsWith("gone: error[missing-file]"));
}

TEST_F(Check, SlowWorkShowsProgressOnlyOnATerminal) {
  const RunOptions options{.folder = folder.root(),
                           .environment = {"PROGRAM=" + programPath(), "SHELL=/bin/sh"}};
  const std::string line = R"(timeout --foreground 3 "$PROGRAM" check street.scene.json --frames 2000000000)";
  EXPECT_THAT(runProgram({"script", "-qec", line, "/dev/null"}, options).out,
              HasSubstr(" s] Running frames"));
  EXPECT_EQ(runProgram({"sh", "-c", line}, options).err, "");
}

}  // namespace
}  // namespace diorama::test
