/// The version rule, through the commands. `material.normalMap` stands for any field of version 2.
#include <filesystem>
#include <map>

#include "assets/image/image_codecs.hpp"
#include "edit/edit_fixture.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class FormatVersions : public ProgramTest {
 protected:
  FormatVersions() {
    folder.write("diorama.project.json", "{}\n");
    folder.write("n.png", must(encodePng(Image{1, 1, {128, 128, 255, 255}})));
  }

  static std::string sceneText(int version, const std::string& nodes) {
    return R"({"diorama": )" + std::to_string(version) + R"(, "nodes": {)" + nodes + "}}\n";
  }
  void writeScene(const std::string& name, int version, const std::string& nodes) const {
    folder.write(name + ".scene.json", sceneText(version, nodes));
  }
  Value sceneIn(const std::string& name) const { return json(folder.read(name + ".scene.json")); }

  /// The first error of a command that must fail and change no file.
  Value refusal(std::vector<std::string> words) const {
    const auto contents = [&] {
      std::map<std::string, std::string> files;
      for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.root()))
        files[entry.path()] = entry.is_directory() ? "" : readText(entry.path());
      return files;
    };
    const auto before = contents();
    words.emplace_back("--json");
    const Outcome outcome = run(std::move(words));
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(contents(), before);
    for (const Value& diagnostic : outcome.diagnostics()) {
      if (diagnostic["severity"] == "error") return diagnostic;
    }
    return {};
  }

  void expectNeedsUpgrade(const std::vector<std::string>& words, const std::string& file) const {
    const Value error = refusal(words);
    EXPECT_EQ(error["code"].asString(), "needs-upgrade") << words[0];
    EXPECT_THAT(error["message"].asString(), AllOf(HasSubstr("`diorama upgrade "), HasSubstr(file + "`")));
  }

  std::string pasting(const std::string& text) const {
    return folder.write("ops.jsonl", Edit::paste(text).toJson().text() + "\n");
  }

  const std::string plain = R"("a": {"mesh": {"kind": "box"}})";
  const std::string bumpy = R"("a": {"mesh": {"kind": "box"}, "material": {"normalMap": "n.png"}})";
  const std::string based = R"("a": {"mesh": {"kind": "box"}, "material": {"base": "m.json"}})";
  const std::string instance = R"("i": {"prefab": "p.scene.json"})";
  const std::string bumpyInstance =
      R"("i": {"prefab": "p.scene.json", "overrides": {"a": {"material": {"normalMap": "n.png"}}}})";
};

TEST_F(FormatVersions, ANewerFieldInAnOlderFileIsUnknownAndTheWarningSaysToUpgrade) {
  writeScene("s", 1, R"("a": {"material": {"normalMap": 7}, "mesh": {"kind": "box"}},
                        "b": {"material": {"normalMap": "gone.png"}, "mesh": {"kind": "box"}})");
  const std::vector<Value> warnings = succeed({"check", "s.scene.json", "--json"}).diagnostics();
  ASSERT_EQ(warnings.size(), 2);
  for (const Value& warning : warnings) {
    EXPECT_EQ(warning["code"].asString(), "unknown-field");
    EXPECT_THAT(warning["message"].asString(), HasSubstr("diorama upgrade"));
  }
  succeed({"set", "s.scene.json", "a", "material.roughness", "0.5"});
  EXPECT_EQ(sceneIn("s")["nodes"]["a"]["material"], json(R"({"normalMap": 7, "roughness": 0.5})"));
  succeed({"duplicate", "s.scene.json", "a"});
  succeed({"unset", "s.scene.json", "a", "material.normalMap"});
  succeed({"pack", "s.scene.json", "-o", "s.pack"});
}

TEST_F(FormatVersions, AMaterialFileIsReadInTheVersionOfTheSceneThatNamesIt) {
  folder.write("m.json", R"({"normalMap": "gone.png"})");
  writeScene("old", 1, based);
  writeScene("new", 2, based);
  EXPECT_THAT(succeed({"check", "old.scene.json"}).err,
              AllOf(HasSubstr("warning[unknown-field]"), HasSubstr("upgrade")));
  succeed({"pack", "old.scene.json", "-o", "old.pack"});
  EXPECT_EQ(refusal({"check", "new.scene.json"})["code"].asString(), "missing-file");
  EXPECT_EQ(refusal({"pack", "new.scene.json", "-o", "new.pack"})["code"].asString(), "missing-file");
}

TEST_F(FormatVersions, FilesOfEitherVersionUseEachOther) {
  writeScene("p", 2, bumpy);
  writeScene("middle", 1, instance);
  writeScene("top", 2, R"("m": {"prefab": "middle.scene.json"})");
  succeed({"check", "--strict", "."});
  EXPECT_EQ(succeed({"query", "top.scene.json", "m/i/a"}).json()["material"]["normalMap"].asString(),
            "n.png");
}

TEST_F(FormatVersions, ALaterVersionIsRefused) {
  writeScene("s", 3, plain);
  EXPECT_EQ(refusal({"upgrade", "s.scene.json"})["code"].asString(), "newer-format");
}

TEST_F(FormatVersions, InitWritesVersionTwo) {
  succeed({"init", "fresh", "--no-git"});
  EXPECT_EQ(sceneIn("fresh/main")["diorama"], Value(2));
}

TEST_F(FormatVersions, UpgradeChangesOnlyTheVersion) {
  const std::vector<std::pair<std::string, std::string>> texts{
      {kStreetText, replaced(kStreetText, R"("diorama": 1)", R"("diorama": 2)")},
      {"{}", R"({"diorama": 2})"},
      {R"({ "nodes": {} })", R"({ "diorama": 2, "nodes": {} })"},
      {R"({"nodes": {"diorama": {}}, "diorama" : 1 /* old */})",
       R"({"nodes": {"diorama": {}}, "diorama" : 2 /* old */})"},
      {"// Head.\r\n{ // Brace.\r\n\t// Nodes.\r\n\t\"nodes\": {},\r\n}",
       "// Head.\r\n{ // Brace.\r\n\t\"diorama\": 2,\r\n\t// Nodes.\r\n\t\"nodes\": {},\r\n}"},
      {"\xEF\xBB\xBF{\n  \"nodes\": {}\n}", "\xEF\xBB\xBF{\n  \"diorama\": 2,\n  \"nodes\": {}\n}"},
      {sceneText(2, bumpy), sceneText(2, bumpy)}};
  const auto nameOf = [](std::size_t i) { return "all/" + std::to_string(i) + ".scene.json"; };
  for (std::size_t i = 0; i < texts.size(); ++i) folder.write(nameOf(i), texts[i].first);
  EXPECT_THAT(succeed({"upgrade", "all", "--dry-run"}).out, HasSubstr("+  \"diorama\": 2,\n"));
  EXPECT_EQ(folder.read(nameOf(0)), texts[0].first);
  succeed({"upgrade", "all", nameOf(0)});
  for (std::size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(folder.read(nameOf(i)), texts[i].second);
}

TEST_F(FormatVersions, UpgradeKeepsUtf16) {
  const auto wide = [](const std::string& text) {
    std::string bytes = "\xFF\xFE";
    for (const char c : text) bytes += {c, '\0'};
    return bytes;
  };
  folder.write("s.scene.json", wide(sceneText(1, plain)));
  succeed({"upgrade", "s.scene.json"});
  EXPECT_EQ(folder.read("s.scene.json"), wide(sceneText(2, plain)));
}

TEST_F(FormatVersions, UpgradeRaisesAKeyedAsset) {
  writeScene("s", 1, plain);
  succeed({"save", "s.scene.json", "--keyed", "-o", "k.json"});
  const std::string before = folder.read("k.json");
  succeed({"upgrade", "k.json"});
  EXPECT_EQ(folder.read("k.json"), replaced(before, R"("diorama": 1)", R"("diorama": 2)"));
  succeed({"set", "k.json", "a", "scale", "2"});
  EXPECT_EQ(json(folder.read("k.json"))["diorama"], Value(2));
}

TEST_F(FormatVersions, UpgradeNamesWhereAFieldWouldGainAMeaningAndWritesNoFile) {
  writeScene("fine", 1, plain);
  writeScene("p", 1, plain);
  folder.write("m.json", R"({"base": "deeper.json"})");
  folder.write("deeper.json", "{\n\n  \"normalMap\": \"n.png\"}");
  for (const auto& [nodes, file, line] : {std::tuple("\n" + bumpy, "s.scene.json", 2),
                                          {"\n\n\n" + bumpyInstance, "s.scene.json", 4},
                                          {based, "deeper.json", 3}}) {
    writeScene("s", 1, nodes);
    const Value error = refusal({"upgrade", "fine.scene.json", "s.scene.json"});
    EXPECT_EQ(error["code"].asString(), "changes-meaning");
    EXPECT_EQ(error["file"].asString(), file);
    EXPECT_EQ(error["line"], Value(line));
  }
}

TEST_F(FormatVersions, UpgradeWritesNoFileIfOneIsNoScene) {
  writeScene("fine", 1, plain);
  folder.write("broken.scene.json", "{");
  folder.write("m.json", R"({"color": "#fff"})");
  folder.write("fox.gltf", triangleModel(1));
  for (const auto& [other, code] : {std::pair("broken.scene.json", "syntax"),
                                    {"gone.scene.json", "missing-file"},
                                    {"m.json", "bad-value"},
                                    {"fox.gltf", "read-only"}}) {
    EXPECT_EQ(refusal({"upgrade", "fine.scene.json", other})["code"].asString(), code);
  }
}

TEST_F(FormatVersions, AnEditThatNeedsVersionTwoIsRefusedUntilTheUpgrade) {
  writeScene("p", 2, plain);
  writeScene("s", 1, plain + ", " + instance);
  const std::string s = "s.scene.json";
  const std::string node = R"({"children": {"c": {"mesh": {}, "material": {"normalMap": "n.png"}}}})";
  folder.write("replace.jsonl", Edit::replace("a", json(replaced(node, "\"c\"", "\"d\""))).toJson().text());
  const std::vector<std::vector<std::string>> edits{{"set", s, "a", "material.normalMap", "n.png"},
                                                    {"set", s, "a", "material", R"({"normalMap": "n.png"})"},
                                                    {"set", s, "i/a", "material.normalMap", "n.png"},
                                                    {"add", s, "b", node},
                                                    {"patch", s, "replace.jsonl"},
                                                    {"patch", s, pasting(sceneText(2, bumpy))}};
  for (const auto& words : edits) expectNeedsUpgrade(words, s);
  EXPECT_THAT(refusal({"set", s, "/", "diorama", "2"})["message"].asString(), HasSubstr("diorama upgrade"));
  succeed({"upgrade", s});
  for (const auto& words : edits) succeed(words);
}

TEST_F(FormatVersions, APasteKeepsWhatItsFieldsMean) {
  folder.write("levels/m.json", R"({"normalMap": "../n.png"})");
  writeScene("levels/old", 1, "");
  writeScene("levels/new", 2, "");
  const std::string older = "levels/old.scene.json";
  const std::string newer = "levels/new.scene.json";
  EXPECT_EQ(refusal({"patch", newer, pasting(sceneText(1, bumpy))})["code"].asString(), "changes-meaning");
  expectNeedsUpgrade({"patch", older, pasting(sceneText(2, based))}, older);
  succeed({"patch", older, pasting(sceneText(1, bumpy))});
  succeed({"patch", older, pasting(sceneText(2, plain))});
  succeed({"patch", newer, pasting(sceneText(1, plain))});
}

TEST_F(FormatVersions, TakingNodesFromANewerPrefabNeedsTheUpgrade) {
  folder.write("m.json", R"({"normalMap": "n.png"})");
  writeScene("s", 1, instance);
  for (const std::string& nodes : {bumpy, based}) {
    writeScene("p", 2, nodes);
    expectNeedsUpgrade({"unpack", "s.scene.json", "i"}, "s.scene.json");
    expectNeedsUpgrade({"duplicate", "s.scene.json", "i/a"}, "s.scene.json");
    succeed({"save", "s.scene.json", "--root", "i/a", "-o", "part.scene.json"});
    EXPECT_EQ(sceneIn("part")["diorama"], Value(2));
  }
  writeScene("p", 2, plain);
  succeed({"unpack", "s.scene.json", "i"});
  EXPECT_EQ(sceneIn("s")["diorama"], Value(1));
}

TEST_F(FormatVersions, TakingNodesFromAnOlderPrefabGivesNoFieldAMeaning) {
  writeScene("s", 2, instance);
  writeScene("p", 1, bumpy);
  EXPECT_EQ(refusal({"unpack", "s.scene.json", "i"})["code"].asString(), "changes-meaning");
  EXPECT_EQ(refusal({"duplicate", "s.scene.json", "i/a"})["code"].asString(), "changes-meaning");
}

TEST_F(FormatVersions, ApplyKeepsWhatAFieldMeans) {
  const std::string bumpyChild = replaced(bumpyInstance, R"("material": {"normalMap": "n.png"})",
                                          R"("children": {)" + replaced(bumpy, "\"a\"", "\"c\"") + "}");
  const std::vector<std::string> apply{"apply", "s.scene.json", "i"};
  for (const std::string& nodes : {bumpyInstance, bumpyChild}) {
    writeScene("s", 2, nodes);
    writeScene("p", 1, plain);
    expectNeedsUpgrade(apply, "p.scene.json");
    writeScene("s", 1, nodes);
    writeScene("p", 2, plain);
    EXPECT_EQ(refusal(apply)["code"].asString(), "changes-meaning");
    writeScene("p", 1, plain);
    succeed(apply);
    EXPECT_THAT(folder.read("p.scene.json"), HasSubstr("normalMap"));
  }
}

TEST_F(FormatVersions, AnUnknownFieldIsNoPathToRewrite) {
  const auto kept = HasSubstr(R"("normalMap": "n.png")");
  writeScene("s", 1, bumpy);
  succeed({"extract", "s.scene.json", "a", "-o", "parts/p.scene.json"});
  EXPECT_EQ(sceneIn("parts/p")["diorama"], Value(1));
  EXPECT_THAT(folder.read("parts/p.scene.json"), kept);
  succeed({"unpack", "s.scene.json", "a"});
  EXPECT_THAT(folder.read("s.scene.json"), kept);
  succeed({"mv", "n.png", "o.png"});
  EXPECT_THAT(folder.read("s.scene.json"), kept);

  writeScene("parts/p", 1, plain);
  writeScene("s", 1, replaced(bumpyInstance, "p.scene", "parts/p.scene"));
  succeed({"apply", "s.scene.json", "i"});
  EXPECT_THAT(folder.read("parts/p.scene.json"), kept);
}

TEST_F(FormatVersions, AMergeTakesTheUpgradeOfEitherSide) {
  const std::string moved = replaced(plain, "\"mesh\"", R"("scale": 2, "mesh")");
  writeScene("base", 1, plain);
  writeScene("old", 1, moved);
  writeScene("new", 2, bumpy);
  for (const auto& [ours, theirs] :
       {std::pair("old.scene.json", "new.scene.json"), {"new.scene.json", "old.scene.json"}}) {
    const Value merged = succeed({"merge", "base.scene.json", ours, theirs, "-o", "-"}).json();
    EXPECT_EQ(merged["diorama"], Value(2));
    EXPECT_EQ(merged["nodes"]["a"]["scale"], Value(2));
    EXPECT_EQ(merged["nodes"]["a"]["material"]["normalMap"].asString(), "n.png");
  }
}

TEST_F(FormatVersions, AMergeLooksIntoTheMaterialFilesThatASideAdds) {
  folder.write("m.json", R"({"normalMap": "n.png"})");
  writeScene("base", 1, plain);
  writeScene("ours", 1, R"("a": {"mesh": {"kind": "box"}, "material": {"base": "m.json"}})");
  writeScene("theirs", 2, plain);
  EXPECT_EQ(refusal({"merge", "base.scene.json", "ours.scene.json", "theirs.scene.json"})["code"].asString(),
            "changes-meaning");
}

TEST_F(FormatVersions, ADiffShowsANewVersion) {
  writeScene("old", 1, plain);
  writeScene("new", 2, plain);
  EXPECT_THAT(run({"diff", "old.scene.json", "new.scene.json"}).out, HasSubstr("diorama"));
}

TEST_F(FormatVersions, WhyNamesAMaterialFile) {
  folder.write("m.json", "{\n\"normalMap\": \"n.png\"}");
  writeScene("based", 2, R"("a": {"mesh": {"kind": "box"}, "material": {"base": "m.json"}})");
  EXPECT_THAT(succeed({"why", "based.scene.json", "a", "material.normalMap"}).out, HasSubstr("m.json:2"));
}

TEST_F(FormatVersions, AMergeKeepsWhatTheOtherSidesFieldsMean) {
  const std::vector<std::string> merge{"merge", "base.scene.json", "ours.scene.json", "theirs.scene.json"};
  writeScene("base", 1, plain);
  writeScene("ours", 2, plain);
  writeScene("theirs", 1, bumpy);
  EXPECT_EQ(refusal(merge)["code"].asString(), "changes-meaning");
  writeScene("base", 2, plain);
  writeScene("ours", 1, plain);
  writeScene("theirs", 2, bumpy);
  EXPECT_EQ(refusal(merge)["code"].asString(), "needs-upgrade");
}

TEST_F(FormatVersions, KeyedAssetsAndPacksHaveTheLeastVersionThatTheyNeed) {
  folder.write("m.json", R"({"normalMap": "n.png"})");
  writeScene("p", 1, plain);
  for (const auto& [nodes, version] : {std::pair(plain, 1), {bumpy, 2}, {bumpyInstance, 2}, {based, 2}}) {
    writeScene("s", 2, nodes);
    succeed({"save", "s.scene.json", "--keyed", "-o", "k.json"});
    EXPECT_EQ(json(folder.read("k.json"))["diorama"], Value(version)) << nodes;
    succeed({"pack", "s.scene.json", "-o", "s.pack"});
    succeed({"save", "s.pack", "-o", "back.scene.json"});
    EXPECT_EQ(sceneIn("back")["diorama"], Value(version)) << nodes;
  }
}

}  // namespace
}  // namespace diorama::test
