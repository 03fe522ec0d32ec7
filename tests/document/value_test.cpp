#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <diorama/value.hpp>
#include <random>

#include "core/scanner.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

std::string complaintAbout(std::string_view json) {
  const Result<Value> value = Value::parse(json, "f");
  return value ? "ok" : value.error().text();
}

TEST(Value, KeepsOrderAndSpellingButNotComments) {
  const Value value =
      must(Value::parse("\xEF\xBB\xBF{\"b\": 1.50, // c\r\n /* d */ \"a\": [1E3, -0.0, null,],}"));
  EXPECT_EQ(value.text(), R"({"b": 1.50, "a": [1E3, -0.0, null]})");
  EXPECT_TRUE(value == must(Value::parse(R"({"a": [1000, 0, null], "b": 1.5})")));
  EXPECT_FALSE(must(Value::parse("9007199254740993")) == must(Value::parse("9007199254740992")));
}

TEST(Value, WritesNumbersInTheirShortestForm) {
  const Value numbers = Value::Array{0.1F, 100000, 1e-9, -0.0, 0.123456789, 1e21, 0.0001F, std::nan("")};
  EXPECT_EQ(numbers.text(), "[0.1, 100000, 1e-9, -0.0, 0.123456789, 1e21, 0.0001, null]");
  EXPECT_TRUE(Value(0.1F) == Value(0.1));
}

TEST(Value, RoundsAFloatOnce) {
  // As a double this is exactly halfway between two floats, and would round down to 1.
  EXPECT_EQ(must(Value::parse("1.00000005960464477539062500001")).asFloat(), std::nextafter(1.F, 2.F));
  EXPECT_EQ(must(Value::parse("-1e999")).asNumber(), -HUGE_VAL);
  EXPECT_EQ(must(Value::parse("1e-999")).asNumber(1), 0);
}

TEST(Value, EveryFloatReadsBackToItsBits) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto bits = static_cast<std::uint32_t>(random());
    if (!std::isfinite(std::bit_cast<float>(bits))) continue;
    const std::string text = Value(std::bit_cast<float>(bits)).text();
    ASSERT_EQ(std::bit_cast<std::uint32_t>(must(Value::parse(text)).asFloat()), bits) << text;
  }
}

TEST(Scanner, QuickFloatsEqualTheCLibrarys) {
  std::mt19937 random(2);
  for (int i = 0; i < 20000; ++i) {
    const double number = (static_cast<double>(random() % 40000000) - 2e7) / std::pow(10, random() % 11);
    const std::string text =
        fmt::format("{:.{}f}{}", number, random() % 12, i % 2 == 0 ? "," : "]/é1234567") +
        std::string(i % 30, ' ');
    ASSERT_EQ(std::bit_cast<std::uint32_t>(Scanner(text).floatNumber()),
              std::bit_cast<std::uint32_t>(std::strtof(text.c_str(), nullptr)))
        << text;
  }
}

TEST(Value, EveryByteOfAStringIsCheckedWhereverItStands) {
  for (int byte = 0; byte < 256; ++byte) {
    const bool plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
    for (const std::size_t before : {0, 1, 7, 8, 15}) {
      for (const std::size_t after : {1, 12}) {
        const std::string text = std::string(before, '!') + static_cast<char>(byte) + std::string(after, '#');
        const Result<Value> parsed = Value::parse('"' + text + '"');
        ASSERT_EQ(parsed.has_value(), plain) << byte;
        ASSERT_TRUE(!plain || parsed->asString() == text) << byte;
      }
    }
  }
}

TEST(Value, StringsStayText) {
  const std::string text = std::string("\"\\\n\t*/ é😀") + '\0';
  EXPECT_EQ(Value(text).text(), R"("\"\\\n\t*/ é😀\u0000")");
  EXPECT_EQ(must(Value::parse(Value(text).text())).asString(), text);
  EXPECT_EQ(must(Value::parse(R"("\ud83d\ude00\u00e9\u20ac\/")")).asString(), "😀é€/");
}

TEST(Value, ErrorsNameThePlaceAndTheCause) {
  using testing::HasSubstr;
  EXPECT_EQ(complaintAbout("{\"é\": 1\r\n  \"b\": 2}"),
            R"(f:2:3: error[syntax]: expected "," or "}", but found a string; add a comma before it)");
  EXPECT_THAT(complaintAbout(R"({"é": 1, "é": 2})"), HasSubstr("f:1:10: error[duplicate-key]"));
  EXPECT_THAT(complaintAbout("\"caf\xE9\""), HasSubstr("Latin-1"));
  EXPECT_THAT(complaintAbout("{\n<<<<<<< ours\n"),
              HasSubstr("f:2:1: error[syntax]: this is a merge conflict"));
  EXPECT_THAT(complaintAbout(std::string(100000, '[')), HasSubstr("error[limit]"));
  for (const char* bad :
       {"",        "01",          "1.",       ".5",  "+1",     "-",           "1e",      "0x1",
        "[,]",     "[1,,]",       "{,}",      "nul", "truer",  "1 2",         "/* open", "/",
        R"("\x")", R"("\ud83d")", "\"a\nb\"", "'a'", "{a: 1}", "\"\xC0\x80\""}) {
    EXPECT_EQ(codeOf(Value::parse(bad)), "syntax") << bad;
  }
}

TEST(Value, FindsARepeatedKeyAmongMany) {
  std::string text = "{";
  for (int i = 0; i < 40; ++i) text += fmt::format(R"("k{}": 0,)", i);
  EXPECT_EQ(codeOf(Value::parse(text + "}")), "ok");
  EXPECT_EQ(codeOf(Value::parse(text + R"("k3": 1})")), "duplicate-key");
}

TEST(Value, CanBeAssignedItsOwnMember) {
  Value value = must(Value::parse(R"({"a": {"a": [1, 2]}})"));
  value = value["a"];
  value = std::move(*value.find("a"));
  EXPECT_EQ(value.text(), "[1, 2]");
}

TEST(Value, PrettyKeepsShortValuesOnOneLine) {
  const std::string wide(80, 'x');
  EXPECT_EQ(Value(Value::Object{{"a", Vec3(1, 2, 3)}, {"b", wide}}).pretty("\t"),
            "{\n\t\"a\": [1, 2, 3],\n\t\"b\": \"" + wide + "\"\n}");
}

TEST(Value, ReadsColours) {
  EXPECT_EQ(Value("#f03").asColor(), Vec3(1, 0, 0.2F));
  EXPECT_EQ(Value("#FF0033").asColor(), Vec3(1, 0, 0.2F));
  EXPECT_FALSE(Value("#ff00zz").asColor());
}

TEST(NearestName, FindsSlipsAndAbbreviationsOnly) {
  const std::array<std::string_view, 4> names{"position", "scale", "arm", "color"};
  EXPECT_EQ(nearestName("postiion", names), "position");
  EXPECT_EQ(nearestName("pos", names), "position");
  EXPECT_EQ(nearestName("Colour", names), "color");
  EXPECT_EQ(didYouMean("arms", names), R"(; did you mean "arm"?)");
  EXPECT_EQ(didYouMean("leg", names), "");
}

}  // namespace
}  // namespace diorama::test
