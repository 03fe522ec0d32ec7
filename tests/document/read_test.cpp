#include <fmt/core.h>

#include "document/document.hpp"
#include "document/encoding.hpp"
#include "document/format/field_table.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kStreet = R"({
  "env": { "exposure": 2, "fog": { "far": 50 } }, "camera": { "target": [0, 1, 0] },
  "scripts": { "Flicker": "flicker.lua" },
  "nodes": { // The street.
    "ground": { "mesh": { "kind": "plane", "size": [40, 30] }, "material": { "map": "..\\grass.png" } },
    // The bent one.
    "lamp": {
      "children": { "moth": { "was": ["fly"], "visible": false } },
      "prefab": "lamp.scene.json",
      "overrides": {
        "arm": { "rotation": [0, 0, 2, 0], "children": { "flag": {} }, "colour": 1 },
        "bulb": { "removed": true, "components": { "Spin": null }, "overrides": { "wire": { "scale": 2 } } },
      }
    },
  }
})";

std::unique_ptr<Document> street() {
  return must(Document::parse(std::string(kStreet), "town/street.scene.json"));
}

/// "LINE:COLUMN CODE" for each error or warning.
std::vector<std::string> findingsIn(const std::string& text) {
  const auto document = Document::parse(text, "f");
  std::vector<std::string> findings;
  for (const Diagnostic& d : document ? (*document)->warnings() : document.error().diagnostics) {
    findings.push_back(fmt::format("{}:{} {}", d.where.line, d.where.column, d.code));
  }
  return findings;
}

std::string verdictOnNode(std::string_view node) {
  const std::vector<std::string> findings = findingsIn(fmt::format(R"({{"nodes": {{"a": {}}}}})", node));
  return findings.size() == 1 ? findings[0].substr(findings[0].find(' ') + 1)
                              : std::to_string(findings.size());
}

std::string nodeChain(int depth) {
  std::string text = R"({"nodes": {)";
  for (int i = 1; i < depth; ++i)
    text += fmt::format(R"("n{}": {{"prefab": "p", "overrides": {{"x": {{"children": {{)", i);
  return text + R"("last": {})" + std::string(static_cast<std::size_t>(depth) * 4 - 2, '}');
}

TEST(Read, TypesTheFields) {
  const auto document = street();
  const Fields& ground = *(*document)[document->find("ground")].fields;
  EXPECT_EQ(ground.mesh.kind, MeshKind::Plane);
  EXPECT_EQ(ground.mesh.size, Vec3(40, 1, 30));
  EXPECT_THAT(ground.rare->files, ElementsAre(FileField{findField("material.map"), "grass.png", 1}));
  EXPECT_EQ(document->file().env.fog->far, 50);
  EXPECT_EQ(document->file().camera->target, DVec3(0, 1, 0));
  const std::vector<Override>& overrides = (*document)[document->find("lamp")].fields->instance->overrides;
  ASSERT_EQ(overrides.size(), 3);
  EXPECT_EQ(overrides[0].fields->transform.rotation, Quat(0, 0, 0, 1));
  EXPECT_NE(overrides[1].fields->on & Fields::kRemoved, 0);
  EXPECT_EQ(overrides[2].address, "bulb/wire");
  EXPECT_EQ((*document)[document->findFormer("fly")].fields->on & Fields::kVisible, 0);
}

TEST(Read, ListsNodesInTheOrderOfTheText) {
  const auto document = street();
  std::vector<std::string> nodes;
  for (DefId id = document->nextBelow(kFileDef); id != kNoDef; id = document->nextBelow(id)) {
    nodes.push_back(fmt::format("{} {}", (*document)[id].key, (*document)[id].holder));
  }
  EXPECT_THAT(nodes, ElementsAre("ground -1", "lamp -1", "moth -1", "flag 0"));
  EXPECT_TRUE(document->isBelow(document->find("flag"), document->find("lamp")));
  EXPECT_EQ(document->value(document->find("lamp"))["overrides"]["arm"].text(),
            R"({"rotation": [0, 0, 2, 0], "colour": 1})");
  EXPECT_EQ(document->wholeValue(kFileDef).text(), must(Value::parse(kStreet)).text());
}

TEST(Read, LocatesFieldsAfterChildren) {
  const auto document = street();
  const DefId lamp = document->find("lamp");
  const std::string file = "town/street.scene.json";
  EXPECT_EQ(document->locate(lamp), (Location{file, 7, 5}));
  EXPECT_EQ(document->locate(lamp, {"overrides", "arm", "rotation", "2"}), (Location{file, 11, 37}));
  EXPECT_EQ(document->locate(lamp, {"overrides", "bulb", "gone"}), (Location{file, 12, 9}));
  EXPECT_EQ(document->locate(document->find("flag")), (Location{file, 11, 58}));
  ASSERT_EQ(document->warnings().size(), 1);
  EXPECT_EQ(document->warnings()[0].where, (Location{file, 11, 72}));
}

TEST(Read, EveryEncodingComesBackByteForByte) {
  for (const Encoding encoding :
       {Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16Little, Encoding::Utf16Big}) {
    const std::string bytes = encodeText("{\"nodes\": { // é\r\n\"😀\": {} }}", encoding);
    const auto document = must(Document::parse(bytes, "f"));
    EXPECT_EQ(document->bytes(), bytes);
    EXPECT_EQ(document->locate(document->find("😀")), (Location{"f", 2, 1}));
  }
  EXPECT_EQ(encodeText("{😀", Encoding::Utf16Big), std::string("\xFE\xFF\0{\xD8\x3D\xDE\0", 8));
  EXPECT_THAT(Document::parse(std::string("{\0}\0", 4), "f").error().text(), HasSubstr("UTF-16 without"));
  EXPECT_EQ(codeOf(Document::parse("\xFF\xFE{", "f")), "syntax");
}

TEST(Read, ReportsAllThatOneRunCanFind) {
  EXPECT_THAT(findingsIn(R"({"nodes": {
"a": {"position": [1, 2], "mesh": {}, "light": {}},
"b": {"children": {"a": {"postion": 1}}},
"c/d": {"scale": 1, "scale": 2} "e")"),
              ElementsAre("2:19 bad-value", "2:39 multiple-sources", "3:20 duplicate-key",
                          "3:26 unknown-field", "4:1 bad-value", "4:21 duplicate-key", "4:33 syntax"));
  EXPECT_THAT(findingsIn(R"({"nodes": 1, "diorama": 3})"), ElementsAre("1:25 newer-format"));
}

TEST(Read, RefusesWrongValues) {
  for (const char* node :
       {"[]", R"({"position": [1e39, 0, 0]})", R"({"rotation": [0, 0, 0, 0]})", R"({"visible": 1})",
        R"({"tags": [1]})", R"({"rotation": [0, 0, 0, 1], "eulerAngles": [0, 0, 0]})",
        R"({"mesh": {"kind": "cube", "radius": 1}})", R"({"mesh": {"size": [1, 2]}})",
        R"({"mesh": {"kind": "sphere", "segments": 2.5}})", R"({"prefab": ""})",
        R"({"mesh": {}, "material": {"color": "red"}})", R"({"camera": {"near": 2, "far": 1}})",
        R"({"make": {}})", R"({"components": {"A": null}})", R"({"components": {"Mesh": {}}})",
        R"({"children": []})", R"({"components": {"A": {"b": [{"$ref": 1}]}}})",
        R"({"make": {"fn": "f", "args": {"$expr": "1", "b": 2}}})",
        R"({"model": "m", "overrides": {"x": {"model": "n"}}})"}) {
    EXPECT_EQ(verdictOnNode(node), "bad-value") << node;
  }
}

TEST(Read, WarnsOfWhatHasNoEffect) {
  for (const char* node :
       {R"({"material": {}})", R"({"overrides": {}})", R"({"mesh": {"radius": 1}})",
        R"({"light": {"kind": "sun", "range": 2}})", R"({"camera": {"fov": 9, "ortho": 2}})"}) {
    EXPECT_EQ(verdictOnNode(node), "no-effect") << node;
  }
  EXPECT_EQ(
      must(Document::parse(R"({"env": {"backgrund": 1}})", "f"))->warnings()[0].text(),
      R"(f:1:10: warning[unknown-field]: unknown field "backgrund" in "env"; did you mean "background"?)");
}

TEST(Read, NodesNest256DeepAndNoMore) {
  EXPECT_EQ(must(Document::parse(nodeChain(256), "f"))->wholeValue(kFileDef).text(),
            must(Value::parse(nodeChain(256))).text());
  EXPECT_EQ(codeOf(Document::parse(nodeChain(257), "f")), "limit");
  for (const std::string start : {"", R"({"nodes": )", R"({"nodes": {"a": {"components": {"A": {"b": )"}) {
    EXPECT_EQ(codeOf(Document::parse(start + std::string(100000, '['), "f")), "limit");
  }
}

/// Long enough to be read on several threads. In `decoy` a line in the middle only looks like a node.
std::string longScene(std::string_view lineEnd, std::string_view decoy) {
  std::string text = R"({"nodes": {"root": {"children": {)";
  for (int i = 0; i < 3000; ++i) {
    text += fmt::format(
        R"({0}"n{1}": {{"children": {{"c\u00e9{1}": {{"was": ["w{1}"]}}}}, "tags": ["{2:120}"]{3}}},)",
        lineEnd, i, "", i == 2900 ? R"(, "typo": 1)" : decoy);
  }
  return text + "}}}}";
}

TEST(Read, ALongFileReadsTheSameOnAnyNumberOfThreads) {
  for (const std::string& text :
       {longScene("\r\n  ", ""), longScene("", ""), longScene("\n", " /*,\n\"x\": {} */"),
        longScene("\n", ",\n\"camera\": {}")}) {
    const auto document = must(Document::parse(text, "f"));
    ASSERT_EQ(document->bytes(), text);
    const DefId root = document->find("root");
    DefId id = (*document)[root].lastChild;
    for (int i = 2999; i >= 0; --i, id = (*document)[id].previous) {
      ASSERT_EQ((*document)[id].key, fmt::format("n{}", i));
      ASSERT_EQ((*document)[id].parent, root);
      ASSERT_EQ(document->findFormer(fmt::format("w{}", i)), (*document)[id].firstChild);
      ASSERT_EQ((*document)[document->find(fmt::format("cé{}", i))].parent, id);
    }
    EXPECT_EQ(id, kNoDef);
    EXPECT_EQ(document->warnings().size(), 1);
  }
  std::string broken = longScene("\n", "");
  broken.replace(broken.find("n2950"), 5, "n0001\"\"");
  broken.replace(broken.find("n2940"), 5, "n17");
  EXPECT_THAT(findingsIn(broken),
              ElementsAre("2902:194 unknown-field", "2942:1 duplicate-key", "2952:8 syntax"));
}

TEST(Read, EveryTruncationIsASyntaxError) {
  for (std::size_t length = 0; length < kStreet.size(); ++length) {
    ASSERT_EQ(codeOf(Document::parse(std::string(kStreet.substr(0, length)), "f")), "syntax") << length;
  }
}

TEST(Read, AnOverrideCanBeReadFromAValue) {
  const NodeId node{1, 1, 0};
  const Value components = Value::Object{{"Aim", Value::Object{{"at", node}}}};
  const Fields fields = must(parseOverride(Value::Object{{"scale", 2}, {"components", components}}, "f"));
  EXPECT_EQ(fields.transform.scale, Vec3(2));
  EXPECT_EQ(fields.rare->components["Aim"]["at"].asNode(), node);
  EXPECT_EQ(codeOf(parseOverride(Value::Object{{"children", Value::Object{}}}, "f")), "bad-value");
}

}  // namespace
}  // namespace diorama::test
