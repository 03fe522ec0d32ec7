// Files as editors, shells and other systems save them: the same world, or a message with the cause.

#include "capped_test.hpp"
#include "document/encoding.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

struct SavedForm {
  const char* name;
  std::string (*save)(const std::string& text);
  bool isUtf16 = false;
};

const SavedForm kSavedForms[] = {
    {"Plain", [](const std::string& text) { return text; }},
    {"Crlf", [](const std::string& text) { return replaced(text, "\n", "\r\n"); }},
    {"Cr", [](const std::string& text) { return replaced(text, "\n", "\r"); }},
    {"Tabs", [](const std::string& text) { return replaced(text, "  ", "\t"); }},
    {"NoFinalLineEnd", [](const std::string& text) { return text.substr(0, text.size() - 1); }},
    {"BlankLines", [](const std::string& text) { return "\n" + replaced(text, "\n", " \n\n"); }},
    {"Backslashes", [](const std::string& text) { return replaced(text, "parts/", R"(parts\\)"); }},
    {"ByteOrderMark", [](const std::string& text) { return "\xEF\xBB\xBF" + text; }},
    {"Utf16Little",
     [](const std::string& text) { return encodeText(replaced(text, "\n", "\r\n"), Encoding::Utf16Little); },
     true},
    {"Utf16Big", [](const std::string& text) { return encodeText(text, Encoding::Utf16Big); }, true},
};

constexpr const char* kSavedScene = R"({
  // Où est la rue ?
  "nodes": {
    "café 1": { "prefab": "my parts/lampe à gaz.scene.json", "position": [1, 0, 0] },
    "壁": { "mesh": { "kind": "box" }, "material": { "base": "my parts/brique.json" } },
    "tour": { "make": { "fn": "my parts/tour.lua" } },
    "rock": { "model": "my parts/rock.gltf" }
  }
}
)";
constexpr const char* kSavedMaterial = "{\n  \"roughness\": 0.25,\n  \"map\": \"brique.png\"\n}\n";
constexpr const char* kSavedOps = R"(// Двигай
{"op": "set", "address": "café 1", "field": "position", "value": [3, 0, 0]}
{"op": "set", "address": "壁", "field": "position", "value": [4, 0, 0]}
)";
constexpr const char* kSavedScript =
    "-- é\nreturn function()\n  return { { name = 'étage', position = { 0, 5, 0 } } }\nend\n";
constexpr const char* kSavedModel =
    "{\n  \"asset\": {\"version\": \"2.0\"},\n  \"nodes\": [{\"name\": \"ö\", \"translation\": [0, 0, "
    "6]}]\n}\n";

class SavedForms : public CappedTest {
 protected:
  /// Scripts, models and ops are UTF-8 by their own standards.
  void writeProject(const SavedForm& form) const {
    const SavedForm& narrow = form.isUtf16 ? kSavedForms[0] : form;
    folder.write("diorama.project.json", form.save("{\n  \"plugins\": [],\n  \"guids\": {}\n}\n"));
    folder.write("s.scene.json", form.save(kSavedScene));
    folder.write("my parts/lampe à gaz.scene.json",
                 form.save("{\n  \"nodes\": { \"🔥\": { \"position\": [0, 2, 0] } }\n}\n"));
    folder.write("my parts/brique.json", form.save(kSavedMaterial));
    folder.write("my parts/brique.png", onePixelPng(9));
    folder.write("my parts/tour.lua", narrow.save(kSavedScript));
    folder.write("my parts/rock.gltf", narrow.save(kSavedModel));
    folder.write("ops.jsonl", narrow.save(kSavedOps));
  }

  std::vector<std::string> places(const std::string& file) const {
    std::vector<std::string> lines;
    for (const Value& node : parseJsonLines(quietly({"query", file}))) {
      lines.push_back(node["address"].asString() + " " + node["worldPosition"].text());
    }
    return lines;
  }
};

class EachSavedForm : public SavedForms, public testing::WithParamInterface<SavedForm> {};

TEST_P(EachSavedForm, GivesTheSameWorldThroughAnEditAMoveAndAPack) {
  writeProject(GetParam());
  quietly({"patch", "s.scene.json", "ops.jsonl"});
  const std::string edited = replaced(replaced(kSavedScene, "[1, 0, 0]", "[3, 0, 0]"), R"(brique.json" })",
                                      R"(brique.json" }, "position": [4, 0, 0])");
  EXPECT_EQ(folder.read("s.scene.json"), GetParam().save(edited));
  ASSERT_EQ(run({"mv", "my parts/brique.png", "my parts/tuile é.png"}).status, 0);
  EXPECT_EQ(folder.read("my parts/brique.json"),
            GetParam().save(replaced(kSavedMaterial, "brique", "tuile é")));
  ASSERT_EQ(run({"pack", "s.scene.json", "-o", "s.pack"}).status, 0);
  for (const char* file : {"s.scene.json", "s.pack"}) {
    EXPECT_THAT(places(file), testing::ElementsAre("café 1 [3, 0, 0]", "café 1/🔥 [3, 2, 0]", "壁 [4, 0, 0]",
                                                   "tour [0, 0, 0]", "tour/__generated/make/étage [0, 5, 0]",
                                                   "rock [0, 0, 0]", "rock/ö [0, 0, 6]"));
  }
}

INSTANTIATE_TEST_SUITE_P(Files, EachSavedForm, testing::ValuesIn(kSavedForms),
                         [](const auto& form) { return std::string(form.param.name); });

TEST_F(SavedForms, AnEncodingThatIsNotReadIsNamed) {
  const std::vector<std::string> patch{"patch", "s.scene.json", "ops.jsonl"};
  const auto complaintAbout = [&](const std::string& file, const std::string& bytes,
                                  const std::vector<std::string>& words) {
    writeProject(kSavedForms[0]);
    folder.write(file, bytes);
    return refusal(words);
  };
  const std::vector<std::string> check{"check", "s.scene.json"};
  const auto wide = [](const char* text) { return encodeText(text, Encoding::Utf16Little); };
  EXPECT_THAT(complaintAbout("ops.jsonl", wide(kSavedOps), patch), says("ops.jsonl:1:1", "UTF-16"));
  EXPECT_THAT(complaintAbout("my parts/tour.lua", wide(kSavedScript), check), says("tour.lua:1:1", "UTF-16"));
  EXPECT_THAT(complaintAbout("my parts/rock.gltf", wide(kSavedModel), check), says("rock.gltf", "UTF-16"));
  EXPECT_THAT(complaintAbout("s.scene.json", wide(kSavedScene).substr(2), check),
              says("s.scene.json:1:1", "UTF-16"));
  EXPECT_THAT(complaintAbout("s.scene.json", replaced(kSavedScene, "ù", "\xF9"), check),
              says("s.scene.json:2:7", "Windows-1252"));
}

TEST_F(SavedForms, APathFromAnotherSystemIsExplained) {
  folder.write("parts/Étoile.json", "{}");
  folder.write("parts/tree.json", "{}");
  const auto complaintAbout = [&](const std::string& path) {
    return refusal({"check", scene("s.json", R"("a": {"prefab": ")" + path + R"("})")});
  };
  EXPECT_THAT(complaintAbout("Parts/étoile.json"), says("missing-file", "parts/Étoile.json", "letter case"));
  EXPECT_THAT(complaintAbout(R"(parts/E\u0301toile.json)"),
              says("missing-file", "parts/Étoile.json", "accents"));
  EXPECT_THAT(complaintAbout("parts/Etoile.json"), says("missing-file", "correct the path"));
  EXPECT_THAT(complaintAbout(R"(parts\tree.json)"),
              says("missing-file", R"(parts\tree.json)", "single backslash"));
  EXPECT_THAT(complaintAbout(R"(parts\lamp.json)"), says("s.json:1:34: error[syntax]", "backslash"));
  EXPECT_THAT(complaintAbout(R"(C:\\parts\\tree.json)"), says("missing-file", "drive letter"));
}

TEST_F(SavedForms, AKeyWhoseAccentIsEncodedOtherwiseIsSuggested) {
  writeProject(kSavedForms[0]);
  EXPECT_THAT(refusal({"query", "s.scene.json", "cafe\xCC\x81 1"}), says("did you mean \"café 1\""));
}

TEST_F(SavedForms, AModelThatIsNoGltfIsToldWhatItIs) {
  const auto complaintAbout = [&](const std::string& bytes) {
    folder.write("thing", bytes);
    return refusal({"check", scene("s.json", R"("a": {"model": "thing"})")});
  };
  EXPECT_THAT(complaintAbout(R"({"nodes": {"a": {}}})"), says("bad-asset", "is a scene", "`prefab`"));
  EXPECT_THAT(complaintAbout(R"({"name": "package"})"), says("bad-asset", "JSON, but not glTF"));
  EXPECT_THAT(complaintAbout("# cube\nv 0 0 0\n"), says("bad-asset", "not a glTF file"));
  EXPECT_THAT(complaintAbout(R"({"asset": {"version": "2.0"},})"), says("bad-asset", "trailing commas"));
}

TEST_F(SavedForms, AKeyThatIsTakenIsReportedWhereItStands) {
  writeProject(kSavedForms[0]);
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{"add", "s.scene.json", "tour", "{}"},
                                             {"add", "s.scene.json", "new", R"({"children": {"tour": {}}})"},
                                             {"rename", "s.scene.json", "rock", "tour"}}) {
    EXPECT_THAT(refusal(words), says("s.scene.json:6:5: error[duplicate-key]"));
  }
}

TEST_F(SavedForms, GitsUserIsToldWhenAVersionThatIsNotReadLeavesTheFileUnmerged) {
  folder.write("theirs", replaced(kSavedScene, "ù", "\xF9"));
  EXPECT_THAT(refusal({"merge", "--path=s.json", scene("base", ""), scene("ours", ""), "theirs"}),
              says("s.json (theirs):2:7", "Windows-1252", "none of their changes"));
}

}  // namespace
}  // namespace diorama::test
