#include <cmath>

#include "document/document.hpp"
#include "document/encoding.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kYard = R"({
  "nodes": { // The yard.
    // --- Ground ---

    "lawn": { "position": [0.0, 1.50, 0] },
    // The bent one.
    "lamp": {
      "prefab": "lamp.scene.json",
      "overrides": {
        "arm": { "scale": 2 }
      }
    }, // By the gate.
    "shed": { "visible": true }
  }
}
)";

class Splice : public testing::Test {
 protected:
  void open(std::string_view text) { document = must(Document::parse(std::string(text), "f")); }
  void SetUp() override { open(kYard); }
  DefId id(std::string_view key) const { return document->find(key); }
  static Value json(std::string_view text) { return must(Value::parse(text)); }

  /// The yard with these texts replaced.
  static std::string yardWith(std::initializer_list<std::pair<std::string_view, std::string_view>> changes) {
    std::string text(kYard);
    for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
    return text;
  }

  std::unique_ptr<Document> document;
};

TEST_F(Splice, SetChangesOnlyTheNumberThatDiffers) {
  must(document->set(id("lawn"), {"position"}, Vec3(0, 1.5, 0.1)));
  EXPECT_EQ(document->bytes(), yardWith({{"1.50, 0]", "1.50, 0.1]"}}));
  EXPECT_EQ(document->transform(id("lawn")).position, Vec3(0, 1.5, 0.1));
  EXPECT_THAT(document->takeTouched(), ElementsAre(id("lawn")));
  must(document->set(id("lawn"), {"position", "0"}, -0.0));
  EXPECT_THAT(document->bytes(), HasSubstr("[-0.0, 1.50"));
}

TEST_F(Splice, SettingTheSameValueIsNoChange) {
  must(document->set(id("lawn"), {"position"}, Vec3(0, 1.5, 0)));
  EXPECT_EQ(document->version(), 0);
  EXPECT_EQ(document->takeUndo(), nullptr);
}

TEST_F(Splice, NewFieldsFollowTheirNeighboursAndUnsetLeavesNoTrace) {
  must(document->set(id("shed"), {"components", "Spin", "speed"}, 3));
  must(document->set(id("lamp"), {"overrides", "bulb", "visible"}, false));
  EXPECT_EQ(document->bytes(), yardWith({{"true }", R"(true, "components": { "Spin": { "speed": 3 } } })"},
                                         {"2 }", "2 },\n        \"bulb\": { \"visible\": false }"}}));
  must(document->unset(id("shed"), {"components", "Spin", "speed"}));
  must(document->unset(id("lamp"), {"overrides", "bulb", "visible"}));
  EXPECT_EQ(document->bytes(), kYard);
  must(document->unset(id("lamp"), {"overrides", "arm", "scale"}));
  EXPECT_THAT(document->bytes(), HasSubstr("\"lamp.scene.json\"\n    }, // By"));
}

TEST_F(Splice, CommentsTravelWithAMovedNode) {
  must(document->move(id("lamp"), {id("shed")}));
  EXPECT_THAT(document->bytes(), HasSubstr(R"(0] },
    "shed": { "visible": true, "children": {
      // The bent one.
      "lamp": {
        "prefab": "lamp.scene.json",
        "overrides": {
          "arm": { "scale": 2 }
        }
      } // By the gate.
    } }
)"));
  EXPECT_THAT(document->takeTouched(), ElementsAre(id("lamp")));
  must(document->move(id("lamp"), {kFileDef, "", id("shed")}));
  EXPECT_EQ(document->bytes(), kYard);
}

TEST_F(Splice, RemovalTakesANodesCommentsButNotAHeading) {
  must(document->remove(id("lawn")));
  must(document->remove(id("lamp")));
  EXPECT_EQ(document->bytes(),
            "{\n  \"nodes\": { // The yard.\n    // --- Ground ---\n\n    \"shed\": { \"visible\": true }\n  "
            "}\n}\n");
}

TEST_F(Splice, UndoingTwoRemovalsRestoresEveryByte) {
  const std::string text = R"({"nodes": {"a": {}, "b": {} , /* c */ "c": {},"d": {}, "e": {}}})";
  open(text);
  must(document->remove(id("b")));
  const auto first = document->takeUndo();
  must(document->remove(id("d")));
  document->undo(*document->takeUndo());
  document->undo(*first);
  EXPECT_EQ(document->bytes(), text);
  document->undo(*document->takeUndo());
  EXPECT_EQ(document->bytes(), R"({"nodes": {"a": {}, /* c */ "c": {}, "e": {}}})");
}

TEST_F(Splice, NewTextHasTheFilesTextStyle) {
  const auto added = [&](const std::string& text) {
    open(text);
    must(document->insert({}, "b", json(R"({"mesh": {"size": 2}, "tags": ["t"]})")));
    return document->bytes();
  };
  EXPECT_EQ(added(R"({"nodes":{"a":{}}})"), R"({"nodes":{"a":{},"b":{"mesh":{"size":2},"tags":["t"]}}})");
  EXPECT_EQ(added("{}"),
            "{\n  \"nodes\": {\n    \"b\": {\"mesh\": {\"size\": 2}, \"tags\": [\"t\"]}\n  }\n}");
  const std::string tabs = "{\r\n\t\"nodes\": {\r\n\t\t\"a\": {\r\n\t\t\t\"scale\": 1,\r\n\t\t},\r\n";
  const std::string more =
      "\t\t\"b\": {\r\n\t\t\t\"mesh\": {\"size\": 2},\r\n\t\t\t\"tags\": [\"t\"],\r\n\t\t},\r\n";
  EXPECT_EQ(added(encodeText(tabs + "\t},\r\n}", Encoding::Utf16Little)),
            encodeText(tabs + more + "\t},\r\n}", Encoding::Utf16Little));
}

TEST_F(Splice, PastedTextIsIndentedAnew) {
  must(document->insertText({}, "gate", "// New.\r\n{\r\n\t\t\"scale\": 1.0 // Big.\r\n\t}"));
  EXPECT_EQ(
      document->bytes(),
      yardWith({{"true }", "true },\n    // New.\n    \"gate\": {\n      \"scale\": 1.0 // Big.\n    }"}}));
}

TEST_F(Splice, NodesFollowTheOverrideThatAddsThem) {
  const DefId moth = must(document->insert({id("lamp"), "bulb"}, "moth", Value::Object{}));
  EXPECT_EQ((*document)[moth].holder, 1);
  must(document->renameField(id("lamp"), {"overrides", "bulb"}, "light"));
  EXPECT_EQ(codeOf(document->set(id("lamp"), {"overrides", "light"}, json(R"({"scale": 1})"))), "bad-value");
  must(document->unset(id("lamp"), {"overrides", "arm"}));
  EXPECT_EQ((*document)[moth].holder, 0);
  must(document->unset(id("lamp"), {"overrides", "light"}));
  EXPECT_EQ(id("moth"), kNoDef);
}

TEST_F(Splice, AwkwardTextStaysText) {
  const std::string text = "\"a\\\n */ b";
  const std::string key = "\"a\\\n *";
  must(document->insert({}, key, Value::Object{}));
  must(document->set(id(key), {"components", "A", text}, text));
  open(document->bytes());
  EXPECT_EQ(document->value(id(key))["components"]["A"][text].asString(), text);
}

TEST_F(Splice, ARefusedSpliceChangesNothing) {
  EXPECT_EQ(document->set(id("lawn"), {"position"}, "up").error().first().where, (Location{"f", 5, 15}));
  EXPECT_EQ(codeOf(document->set(id("lamp"), {"mesh", "kind"}, "box")), "multiple-sources");
  EXPECT_EQ(codeOf(document->set(id("shed"), {"components", "A", "b"}, std::nan(""))), "bad-value");
  EXPECT_EQ(codeOf(document->set(id("shed"), {"children", "a"}, Value::Object{})), "bad-value");
  EXPECT_EQ(codeOf(document->insert({id("shed")}, "new", json(R"({"children": {"lawn": {}}})"))),
            "duplicate-key");
  EXPECT_EQ(codeOf(document->insertText({}, "new", R"({}, "other": {})")), "syntax");
  EXPECT_EQ(codeOf(document->move(id("shed"), {id("shed")})), "bad-value");
  EXPECT_EQ(codeOf(document->rename(id("shed"), "a/b")), "bad-value");
  EXPECT_EQ(codeOf(document->assign("{")), "syntax");
  EXPECT_EQ(document->bytes(), kYard);
  EXPECT_EQ(document->takeUndo(), nullptr);
  EXPECT_TRUE(document->takeTouched().empty());
}

TEST_F(Splice, NoSpliceNestsNodesTooDeeply) {
  DefId deepest = kFileDef;
  for (int i = 0; i < 256; ++i)
    deepest = must(document->insert({deepest}, std::to_string(i), Value::Object{}));
  EXPECT_EQ(codeOf(document->insert({deepest}, "more", Value::Object{})), "limit");
  EXPECT_EQ(codeOf(document->move(id("0"), {id("shed")})), "limit");
}

TEST_F(Splice, AssignKeepsIdsAndListsOnlyWhatDiffers) {
  open(R"({"nodes": {"a": {}, "b": {"scale": 2}, "c": {}, "d": {}, "e": {}, "f": {}}})");
  must(document->assign(
      R"({"nodes": {"e": {}, "a": { }, /* c */ "b": {"scale":2}, "z": {"was": ["c"]}, "d": {}, "n": {}}})"));
  EXPECT_EQ(id("z"), 3);
  EXPECT_THAT(document->takeTouched(), ElementsAre(3, 5, 6, 7));
}

}  // namespace
}  // namespace diorama::test
