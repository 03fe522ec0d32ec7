/// A document that is made from a Value, against one that is parsed from the same Value's text.
#include <fmt/core.h>

#include <bit>
#include <random>

#include "document/document.hpp"
#include "document/format/field_table.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

std::string describeFields(const Fields& fields) {
  std::string text = fmt::format("{} {}", fields.set, sourceName(fields.source));
  for (const FieldSpec& row : nodeFieldTable()) {
    if (!row.isTransform()) text += " " + fieldValue(row, fields).text();
  }
  for (const FileField& file : filesOf(fields)) text += " " + file.path;
  if (!fields.instance) return text;
  for (const Override& over : fields.instance->overrides)
    text += fmt::format(" ({}: {})", over.address, describeFields(*over.fields));
  return text;
}

std::vector<std::string> describeOutcome(const Result<std::unique_ptr<Document>>& read) {
  std::vector<std::string> lines;
  for (const Diagnostic& problem : read ? (*read)->warnings() : read.error().diagnostics)
    lines.push_back(problem.code + (problem.code == "duplicate-key" ? "" : problem.message));
  std::ranges::sort(lines);
  for (DefId id = 1; read && id < (*read)->idLimit(); ++id) {
    const Document& document = **read;
    const Definition node = document[id];
    lines.push_back(fmt::format("{} {} {} {} {} {} {} {} {} {} {}", node.key, node.parent, node.holder,
                                node.previous, node.next, document.find(node.key), document.findFormer("old"),
                                Value(document.transform(id).position).text(), describeFields(*node.fields),
                                document.value(id).text(), document.styleValue(id).text()));
  }
  return lines;
}

TEST(ValueDocument, ReadsAsItsTextDoes) {
  for (
      const char* text : {
          R"({"a": {"mesh": {"kind": "box", "size": 2}, "position": [1, 2, 3], "material": {"map": "../m.png"}}})",
          R"({"a": {"children": {"b": {"children": {"c": {"was": ["old"]}}}, "d": {"light": {"kind": "sun"}}}}, "e": {}})",
          R"({"a": {"prefab": "p", "overrides": {"x": {"scale": 2, "children": {"b": {}},
               "overrides": {"y": {"removed": true}}}}, "children": {"c": {"tags": ["t"]}}}})",
          R"({"a": {"components": {"C": {"to": {"$ref": "a"}}}, "make": {"fn": "f.lua", "args": [1]}}})",
          R"({"a": {"colour": 1, "material": {}, "overrides": {"x": {}}, "removed": true}})",
          R"({"a": {"mesh": {"kind": "cube"}, "light": {}, "position": [1, 2]}, "b/c": {}, "d": 3})",
          R"({"a": {"children": {"a": {}}}})",
          R"({"a": {"children": [], "prefab": "p", "overrides": {"": {"prefab": "q"}}}})",
      }) {
    const Value nodes = must(Value::parse(text));
    const std::string file = fmt::format(R"({{"diorama": {}, "nodes": {}}})", kFormatVersion, nodes.text());
    const std::vector<std::string> parsed = describeOutcome(Document::parse(file, "in/f"));
    EXPECT_FALSE(parsed.empty());
    EXPECT_EQ(describeOutcome(Document::fromValue(nodes, "in/f")), parsed) << text;
  }
}

TEST(ValueDocument, RefusesNodesThatNestTooDeeply) {
  Value nodes = Value::Object{};
  for (int depth = 0; depth < 257; ++depth)
    nodes = Value::Object{{fmt::format("n{}", depth), Value::Object{{"children", std::move(nodes)}}}};
  EXPECT_EQ(Document::fromValue(nodes, "f").error().first().code, "limit");
}

TEST(FloatValue, ActsAsTheNumberThatItsTextReadsAs) {
  std::mt19937 random(2);  // NOLINT(cert-msc51-cpp,cert-msc32-c): the test must repeat.
  for (int i = 0; i < 3000; ++i) {
    const float number = i % 2 == 0 ? std::bit_cast<float>(static_cast<std::uint32_t>(random()))
                                    : static_cast<float>(random() % 100000) / 100;
    if (!std::isfinite(number)) continue;
    const Value made(number);
    const Value read = must(Value::parse(made.text()));
    ASSERT_EQ(made, read);
    ASSERT_EQ(read, made);
    ASSERT_EQ(made.asNumber(), read.asNumber());
    ASSERT_EQ(made.asFloat(), number);
    ASSERT_EQ(read.asFloat(), number);
    ASSERT_EQ(made.asInteger<std::int64_t>(), read.asInteger<std::int64_t>());
  }
  // As a double this lies exactly between 1 and the next float, though the text is nearer to the next.
  EXPECT_EQ(must(Value::parse("1.00000005960464477539062500001")).asFloat(), 1.00000012F);
}

}  // namespace
}  // namespace diorama::test
