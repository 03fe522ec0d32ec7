#include "document/format/field_table.hpp"

#include <algorithm>
#include <diorama/format.hpp>
#include <limits>
#include <string>
#include <vector>

#include "document/document.hpp"
#include "document/format/field_path.hpp"
#include "document/format/links.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;

Value jsonValue(std::string_view text) { return must(Value::parse(text)); }

/// The rows of a node and of its objects, but for the structure.
std::vector<const FieldSpec*> overridableRows() {
  std::vector<const FieldSpec*> rows;
  for (const FieldSpec& field : nodeFieldTable()) {
    if (!field.isStructure()) rows.push_back(&field);
    for (const FieldSpec& member : field.members) rows.push_back(&member);
  }
  return rows;
}

std::vector<std::string> errorMessages(const Error& error) {
  std::vector<std::string> messages;
  for (const Diagnostic& d : error.diagnostics) {
    if (d.severity == Severity::Error) messages.push_back(d.code + ": " + d.message);
  }
  std::ranges::sort(messages);
  return messages;
}

void expectWellFormed(FieldList rows, FieldList table, std::string_view holder) {
  for (const FieldSpec& field : rows) {
    EXPECT_EQ(findField(field.name.whole, table), &field);
    EXPECT_EQ(field.name.holder(), holder);
    EXPECT_TRUE(field.doc.ends_with('.')) << field.name.whole;
    EXPECT_EQ(field.file.has_value(), !field.patterns.empty()) << field.name.whole;
    EXPECT_LE(field.version, kFormatVersion);
    if (field.kinds != ~0U) {
      EXPECT_EQ(rows.begin()->syntax, Syntax::Choice) << field.name.whole;
    }
    expectWellFormed(field.members, table, field.name.whole);
  }
}

TEST(FieldTable, EachRowIsFoundByItsNameAndIsDocumented) {
  expectWellFormed(nodeFieldTable(), nodeFieldTable(), "");
  expectWellFormed(fileFieldTable(), fileFieldTable(), "");
  EXPECT_EQ(findField("material.colour"), nullptr);
  EXPECT_EQ(findField("position.0"), nullptr);
  EXPECT_EQ(findField(""), nullptr);
}

TEST(FieldTable, GivesDefaults) {
  EXPECT_EQ(defaultValue(*findField("material.roughness")), Value(0.8));
  EXPECT_EQ(defaultValue(*findField("mesh.segments")), Value(32));
  EXPECT_EQ(defaultValue(*findField("light.kind")), Value("point"));
  EXPECT_EQ(defaultValue(*findField("scale")), Value(Vec3(1)));
  EXPECT_EQ(defaultValue(*findField("eulerAngles")).text(), "[0, 0, 0]");
  EXPECT_EQ(defaultValue(*findField("locked")), Value(false));
  EXPECT_EQ(defaultValue(*findField("tags")), Value(Value::Array{}));
  EXPECT_EQ(defaultValue(*findField("env.fog.far", fileFieldTable())), Value(100));
  for (const char* none : {"camera.far", "camera.ortho", "material.map", "prefab", "make.fn"})
    EXPECT_TRUE(defaultValue(*findField(none)).isNull()) << none;
}

TEST(FieldTable, AValueReadsAsItsTextDoes) {
  const Value samples =
      jsonValue(R"([null, true, false, 0, -1, 0.5, 3, 90.5, 2000, 1e39, "", "#f80", "plane", "spto",
      "a/../b.png", [], [1, 2], [0, 0.25, 1], [0, 0, 2, 0], [0, 0, 0, 0], ["a", "b"], ["a", 1], {}, {"$ref": 1},
      {"T": {"to": {"$ref": "x"}}}, {"T": null}, {"Mesh": {}}, {"kind": "box", "size": [1, 2]},
      {"near": 2, "far": 1}, {"fn": "f.lua", "args": {"n": 1}}])");
  for (const FieldSpec* field : overridableRows()) {
    for (const Value& sample : samples.items()) {
      const Value override = nestedIn(splitField(field->name.whole), sample);
      SCOPED_TRACE(override.text());
      const auto text = Document::parse(
          R"({"diorama": 2, "nodes": {"a": {"prefab": "p", "overrides": {"b": )" + override.text() + "}}}}",
          "d/f");
      for (const Result<Fields>& typed :
           {parseField(*field, sample, "d/f"), parseOverride(override, "d/f")}) {
        ASSERT_EQ(typed.has_value(), text.has_value());
        if (!typed) {
          EXPECT_EQ(errorMessages(typed.error()), errorMessages(text.error()));
          continue;
        }
        const Fields read = *(**text)[1].fields->instance->overrides[0].fields;
        EXPECT_EQ(typed->set, read.set);
        EXPECT_EQ(typed->source, read.source);
        EXPECT_EQ(typed->material, read.material);
        EXPECT_EQ(fieldValue(*field, *typed), fieldValue(*field, read));
      }
    }
  }
}

TEST(FieldTable, RefusesValuesThatNoTextCanHold) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_EQ(parseField(*findField("material.opacity"), nan, "").error().first().message,
            R"("opacity" must be a number from 0 to 1, not null)");
  EXPECT_EQ(codeOf(parseField(*findField("position"), Vec3(0, kInfinity, 0), "")), "bad-value");
  EXPECT_EQ(codeOf(parseField(*findField("tags"), Value::Array{"\xff"}, "")), "syntax");
}

TEST(FieldTable, ThePublicFaceHasRangesChoicesAndFiles) {
  const BuiltInField& segments = *findBuiltInField("mesh.segments");
  EXPECT_EQ(segments.type, FieldType::Integer);
  EXPECT_EQ(segments.options.min, 3);
  EXPECT_EQ(segments.options.max, 1024);
  EXPECT_THAT(segments.kinds, ElementsAre("sphere", "cylinder", "capsule", "cone"));
  EXPECT_THAT(findBuiltInField("light.kind")->options.choices, ElementsAre("sun", "point", "spot"));
  EXPECT_TRUE(findBuiltInField("camera.far")->minIsExclusive);
  EXPECT_EQ(findBuiltInField("env.environment", builtInSceneFields())->filePatterns, "*.hdr");
  EXPECT_EQ(findBuiltInField("env"), nullptr);
}

TEST(Links, AreVisitedInTextOrderAndNotInUnknownFields) {
  Value scene = jsonValue(R"({"scripts": {"T": "t.lua"}, "notes": {"map": "no.png"}, "nodes": {"a": {
      "model": "m.glb", "material": {"map": "i.png", "extra": {"$asset": "no.png"}},
      "overrides": {"b": {"components": {"T": {"map": "no.png", "list": [1, {"$ref": "c"}]}},
                          "children": {"c": {"make": {"fn": "f.lua", "args": {"$asset": "x.bin"}}}}}}}}})");
  std::vector<std::string> found;
  visitLinks(scene, fileFieldTable(), 1, [&](const Link& link, const Value& value) {
    found.push_back(dotted(link.at) + " " + value.asString());
  });
  EXPECT_THAT(found, ElementsAre("scripts.T t.lua", "nodes.a.model m.glb", "nodes.a.material.map i.png",
                                 "nodes.a.overrides.b.components.T.list.1.$ref c",
                                 "nodes.a.overrides.b.children.c.make.fn f.lua",
                                 "nodes.a.overrides.b.children.c.make.args.$asset x.bin"));
}

}  // namespace
}  // namespace diorama::test
