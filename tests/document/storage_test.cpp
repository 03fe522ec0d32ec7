// How a document keeps its nodes: shared styles, packed nodes, and the table of keys.
#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "document/document.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

std::unique_ptr<Document> documentOfNodes(std::string_view nodes) {
  return must(Document::parse(fmt::format("{{\"nodes\": {{{}}}}}", nodes), "f"));
}

const Fields* styleOfKey(const Document& document, std::string_view key) {
  return document.fields(document.find(key)).get();
}

TEST(Storage, NodesThatDifferOnlyInTransformAndChildrenShareTheirFields) {
  const auto document = documentOfNodes(R"(
    "a": {"mesh": {"kind": "box"}, "position": [1, 2, 3], "scale": 2, "visible": false},
    "b": {"mesh": {"kind": "box"}, "scale": [4, 5, 6], "children": {"c": {"tags": ["x"]}},
          "visible": false, "position": [7, 8, 9]})");
  EXPECT_EQ(styleOfKey(*document, "a"), styleOfKey(*document, "b"));
  EXPECT_EQ(styleOfKey(*document, "a")->set, Fields::kPosition | Fields::kScale | Fields::kVisible);
  EXPECT_EQ(document->transform(document->find("a")), (Transform{{1, 2, 3}, {1, 0, 0, 0}, Vec3(2)}));
  EXPECT_EQ(document->transform(document->find("b")), (Transform{{7, 8, 9}, {1, 0, 0, 0}, {4, 5, 6}}));
  EXPECT_EQ(document->transform(document->find("c")), Transform{});
}

TEST(Storage, EachPartOfATransformIsKeptWithOrWithoutTheOthers) {
  for (unsigned parts = 0; parts < 8; ++parts) {
    Transform expected;
    std::string text;
    if ((parts & 1U) != 0) {
      expected.position = {1, 2, 3};
      text += R"("position": [1, 2, 3],)";
    }
    if ((parts & 2U) != 0) {
      expected.rotation = {0.5, -0.5, 0.5, -0.5};
      text += R"("rotation": [-1, 1, -1, 1],)";
    }
    if ((parts & 4U) != 0) {
      expected.scale = {4, 5, 6};
      text += R"("scale": [4, 5, 6],)";
    }
    const auto document = documentOfNodes(fmt::format(R"("before": {{"scale": 9}}, "a": {{{}}})", text));
    EXPECT_EQ(document->transform(document->find("a")), expected) << text;
  }
}

TEST(Storage, AStyleValueIsSpeltAsWrittenAndHasNoTransformOrNodes) {
  const auto document = documentOfNodes(R"(
    "short": {"mesh": {}, "material": {"color": "#f00"}, "eulerAngles": [0, 9, 0], "children": {"x": {}}},
    "long": {"mesh": {}, "material": {"color": "#ff0000"}, "eulerAngles": [0, 9, 0]},
    "typo": {"mesh": {}, "material": {"color": "#f00"}, "eulerAngles": [0, 9, 0], "size": 1.50},
    "lamp": {"prefab": "p", "scale": 2, "overrides": {"arm": {"scale": 3, "children": {"y": {}}}}})");
  const auto textOf = [&](std::string_view key) { return document->styleValue(document->find(key)).text(); };
  EXPECT_EQ(textOf("short"), R"({"mesh": {}, "material": {"color": "#f00"}})");
  EXPECT_EQ(textOf("long"), R"({"mesh": {}, "material": {"color": "#ff0000"}})");
  EXPECT_EQ(textOf("typo"), R"({"mesh": {}, "material": {"color": "#f00"}, "size": 1.50})");
  EXPECT_EQ(textOf("lamp"), R"({"prefab": "p", "overrides": {"arm": {"scale": 3}}})");
  EXPECT_EQ(textOf("x"), "{}");
}

/// The fields of the last node, with the messages about it.
std::string lastNodeOf(const std::string& earlier, const std::string& last) {
  const auto parsed = Document::parse("{\"nodes\": {" + earlier + "\n\"last\": " + last + "}}", "f");
  std::string text;
  for (const Diagnostic& d : parsed ? (*parsed)->warnings() : parsed.error().diagnostics) {
    if (d.where.line > 1) text += fmt::format("{} {}\n", d.where.column, d.message);
  }
  if (!parsed) return text;
  const DefId id = (*parsed)->find("last");
  const Fields& fields = *(*parsed)->fields(id);
  return text +
         fmt::format(
             "{} {} {} {} {} {} {} {}", fields.set, fields.on, fields.mesh.radius, fields.material.color.x,
             fields.rare ? fields.rare->components.text() + std::to_string(fields.rare->tags.size()) : "",
             fields.instance ? fields.instance->path + std::to_string(fields.instance->overrides.size()) : "",
             (*parsed)->styleValue(id).text(), (*parsed)->transform(id).scale.x);
}

TEST(Storage, ANodeReadsTheSameAfterOthersThatShareSomeOfItsText) {
  const std::vector<std::string> valid{R"("mesh": {"kind": "sphere", "radius": 2})",
                                       R"("material": {"color": "#800"})",
                                       R"("prefab": "p")",
                                       R"("prefab": "p\"q")",
                                       R"("overrides": {"a": {"scale": 2}, "b": {}})",
                                       R"("visible": false)",
                                       R"("tags": ["]", "["])",
                                       R"("components": {"A": {"x": "}"}, "B": {/* { */}})",
                                       R"("components": {"A": {}, "B": {"y": {}}})",
                                       R"("scale": 3)",
                                       R"("typo": 1)"};
  std::vector<std::string> any = valid;
  any.insert(any.end(), {R"("visible": falsey)", R"("material": 1)", R"("prefab": "p)"});
  const auto clash = [](const std::string& a, const std::string& b) {
    const auto isSource = [](const std::string& member) {
      return member.starts_with("\"me") || member[1] == 'p';
    };
    return a.substr(0, 4) == b.substr(0, 4) || (isSource(a) && isSource(b));
  };
  std::mt19937 random(2);
  for (int round = 0; round < 400; ++round) {
    std::vector<std::string> members;
    std::string earlier;
    std::string last;
    for (unsigned i = random() % 4; i > 0; --i) {
      const std::string& member = valid[random() % valid.size()];
      if (std::ranges::any_of(members, [&](const std::string& other) { return clash(member, other); }))
        continue;
      last += members.emplace_back(member) + ", ";
      if (random() % 3 != 0) earlier += fmt::format("\"n{}\": {{{}}}, ", i, last);
    }
    earlier +=
        fmt::format("\"n\": {{{}{}}},", last, last.find("visible") == std::string::npos ? valid[5] : "");
    // Members are passed over only after a node whose style was known.
    earlier += R"("same": {}, "again": {},)";
    last.insert(0, "{").append(random() % 2 == 0 ? any[random() % any.size()] : "").append("}");
    ASSERT_EQ(lastNodeOf(earlier, last), lastNodeOf("", last)) << earlier << "\n" << last;
  }
}

TEST(Storage, ThreadsThatAskForAStyleValueGetOneObject) {
  const auto document = documentOfNodes(R"("a": {"tags": ["x"]}, "b": {"tags": ["x"]})");
  auto other = std::async(std::launch::async, [&] { return &document->styleValue(1); });
  const Value* const mine = &document->styleValue(2);
  EXPECT_EQ(other.get(), mine);
}

TEST(Storage, ASpliceLeavesTheOtherNodesOfAStyleAlone) {
  const auto document =
      documentOfNodes(R"("a": {"tags": ["x"], "scale": 2}, "b": {"tags": ["x"], "scale": 3})");
  const Value& shared = document->styleValue(1);
  must(document->set(1, {"tags"}, Value::Array{"y"}));
  must(document->set(1, {"scale"}, 4));
  EXPECT_EQ(document->styleValue(1).text(), R"({"tags": ["y"]})");
  EXPECT_EQ(document->styleValue(2).text(), R"({"tags": ["x"]})");
  EXPECT_EQ(document->transform(1).scale, Vec3(4));
  EXPECT_EQ(document->transform(2).scale, Vec3(3));
  document->undo(*document->takeUndo());
  EXPECT_EQ(&document->styleValue(1), &shared);
  EXPECT_EQ(document->transform(1).scale, Vec3(2));
}

TEST(Storage, StylesAreSharedAcrossTheThreadsThatReadALongFile) {
  constexpr DefId kCount = 12'000;
  std::string nodes;
  for (DefId i = 1; i <= kCount; ++i) {
    nodes +=
        fmt::format("\n  \"n{0}\": {{\"tags\": [\"{1}\"], \"position\": [{0}, 0, 0]}},", i, i % 7 + i / 9000);
  }
  const auto document = documentOfNodes(nodes);
  std::map<std::string, const Fields*> styles;
  for (DefId i = 1; i <= kCount; ++i) {
    const Fields* const fields = document->fields(i).get();
    ASSERT_EQ(fields->rare->tags.at(0), std::to_string(i % 7 + i / 9000));
    ASSERT_EQ(styles.emplace(fields->rare->tags[0], fields).first->second, fields);
    ASSERT_EQ(document->transform(i).position, Vec3(i, 0, 0));
  }
}

TEST(Storage, KeysAndCommentsOfAnyLengthKeepTheirPlaces) {
  for (const std::size_t length : {254, 255, 256, 257, 70'000}) {
    const std::string spaces(length - 1, ' ');
    const std::string key(length, 'k');
    const std::string remark = ",//" + std::string(length - 3, '-');
    const std::string text = fmt::format(
        "{{\"nodes\": {{\"top\": {{\"children\": {{\n{}\"led\": {{}},\n\"{}\": {{}},\n\"tailed\": "
        "{{}}{}\n}}}}}}}}",
        spaces, key, remark);
    const auto document = must(Document::parse(text, "f"));
    EXPECT_EQ(document->bytes(), text);
    EXPECT_EQ(document->entry(1).text, "\"top\": {\"children\": {\r\n}}");
    EXPECT_EQ(document->entry(2).lead(), "\n" + spaces);
    EXPECT_EQ(document->locate(2).column, length);
    EXPECT_EQ(document->find(key), 3);
    EXPECT_EQ(document->entry(4).tail(), remark);
  }
}

TEST(Storage, AParentsTextDoesNotDependOnWhatBecameOfItsChildren) {
  const auto document = documentOfNodes(R"("p": {"children": {"a": {}, "b": {}}, "scale": 2})");
  must(document->set(document->find("a"), {"scale"}, 3));
  must(document->rename(document->find("b"), "longer"));
  must(document->insert({1, "", document->find("longer")}, "new", Value::Object{}));
  EXPECT_EQ(document->value(1).text(), R"({"scale": 2})");
  EXPECT_EQ(document->sourceText(1),
            R"({"children": {"a": {"scale": 3}, "new": {}, "longer": {}}, "scale": 2})");
}

TEST(Storage, KeysAreFoundAsInAPlainMapWhileNodesComeAndGo) {
  std::mt19937 random(1);
  const auto document = documentOfNodes("");
  std::map<std::string, DefId> plain;
  for (int step = 0; step < 1500; ++step) {
    const std::string key = fmt::format("k{}", random() % (step < 500 ? 8 : 200));
    const auto known = plain.find(key);
    ASSERT_EQ(document->find(key), known == plain.end() ? kNoDef : known->second);
    if (known == plain.end()) {
      plain[key] = must(document->insert({}, key, Value::Object{}));
    } else {
      must(document->remove(known->second));
      plain.erase(known);
    }
    ASSERT_EQ(document->liveNodes(), plain.size());
  }
}

}  // namespace
}  // namespace diorama::test
