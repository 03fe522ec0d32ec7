#include "document/field_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/fields.hpp"

namespace diorama {
namespace {

std::string shownValue(std::string_view text) {
  if (text.size() <= 48 && text.find_first_of("\r\n") == std::string_view::npos) return std::string(text);
  if (text[0] == '{') return "this object";
  return text[0] == '[' ? "this array" : "this value";
}

}  // namespace

void FieldReader::reject(std::size_t offset, std::string_view wanted) {
  scanner.seek(offset);
  skip();
  const std::string found = shownValue(scanner.text().substr(offset, scanner.offset() - offset));
  error(offset,
        fmt::format("{} must be {}, not {}", name_.empty() ? "a scene" : quote(name_), wanted, found));
}

void FieldReader::error(std::size_t offset, std::string message) {
  scanner.report(offset, "bad-value", std::move(message));
}

void FieldReader::noEffect(std::size_t offset, std::string message) {
  scanner.report(offset, "no-effect", std::move(message), Severity::Warning);
}

void FieldReader::unknown(std::string_view key, std::size_t at, std::string_view holder,
                          std::span<const std::string_view> names) {
  std::string advice = didYouMean(key, names);
  if (advice.empty()) advice = "; it is kept, but nothing reads it";
  scanner.report(at, "unknown-field",
                 fmt::format("unknown field {} in {}{}", quote(key),
                             holder.empty() ? "the scene" : quote(holder), advice),
                 Severity::Warning);
  scanner.value(kValueDepth);
}

void FieldReader::repeated(std::string_view key, std::size_t at) {
  scanner.reportRepeat(key, at);
  scanner.skip();
}

bool FieldReader::boolean() {
  const char first = scanner.peek();
  if (first == 't' || first == 'f') {
    skip();
  } else {
    reject(scanner.offset(), "true or false");
  }
  return first == 't';
}

float FieldReader::number(const NumberRange& range) {
  const std::size_t at = scanner.tokenOffset();
  if (Scanner::startsNumber(scanner.peek())) {
    if (const float number = scanner.floatNumber(); range.holds(number)) return number;
  }
  reject(at, range.wanted);
  return std::numeric_limits<float>::quiet_NaN();
}

int FieldReader::wholeNumber(int least, int most) {
  const std::size_t at = scanner.tokenOffset();
  if (Scanner::startsNumber(scanner.peek())) {
    const double number = toDouble(scanner.number());
    if (number >= least && number <= most && number == std::floor(number)) return static_cast<int>(number);
  }
  reject(at, fmt::format("a whole number from {} to {}", least, most));
  return least;
}

std::size_t FieldReader::numbers(std::span<float> out, const NumberRange& range) {
  if (!scanner.take('[')) return 0;
  std::size_t count = 0;
  for (; !scanner.take(']'); scanner.separator(']')) {
    if (count == out.size() || !Scanner::startsNumber(scanner.peek())) return 0;
    out[count] = scanner.floatNumber();
    if (!range.holds(out[count++])) return 0;
  }
  return count;
}

Vec3 FieldReader::vector() {
  const std::size_t at = scanner.tokenOffset();
  std::array<float, 3> xyz{};
  if (numbers(xyz, kAnyNumber) != 3) reject(at, "three finite numbers, such as [0, 1.5, 0]");
  return {xyz[0], xyz[1], xyz[2]};
}

Vec3 FieldReader::color() {
  const std::size_t at = scanner.tokenOffset();
  std::array<float, 3> rgb{};
  if (scanner.peek() == '"') {
    std::string scratch;
    if (const std::optional<Vec3> color = parseHexColor(scanner.string(scratch))) return *color;
  } else if (numbers(rgb, kZeroToOne) == 3) {
    return {rgb[0], rgb[1], rgb[2]};
  }
  reject(at, R"("#rgb", "#rrggbb" or three numbers from 0 to 1)");
  return Vec3(0);
}

std::string FieldReader::text(std::string_view wanted) {
  const std::size_t at = scanner.tokenOffset();
  std::string scratch;
  const std::string_view text = scanner.peek() == '"' ? scanner.string(scratch) : "";
  if (text.empty() || text.find('\0') != std::string_view::npos) reject(at, wanted);
  return std::string(text);
}

std::vector<std::string> FieldReader::texts() {
  const std::size_t at = scanner.tokenOffset();
  std::vector<std::string> list;
  bool valid = scanner.peek() == '[';
  if (valid) {
    std::string scratch;
    scanner.items([&] {
      valid = valid && scanner.peek() == '"';
      if (!valid) return skip();
      list.emplace_back(scanner.string(scratch));
    });
  }
  if (!valid) reject(at, R"(an array of strings, such as ["a", "b"])");
  return list;
}

std::string FieldReader::joinedPath() { return pathBeside(path_, text("a file's path")); }

std::optional<std::size_t> FieldReader::choice(std::span<const std::string_view> choices) {
  const std::size_t at = scanner.tokenOffset();
  std::string scratch;
  const std::string_view given = scanner.peek() == '"' ? scanner.string(scratch) : "";
  if (const auto found = std::ranges::find(choices, given); found != choices.end())
    return found - choices.begin();
  std::string wanted;
  for (const std::string_view& option : choices) {
    wanted += (wanted.empty() ? "" : &option == &choices.back() ? " or " : ", ") + quote(option);
  }
  reject(at, wanted);
  scanner.problems().back().message += didYouMean(given, choices);
  return std::nullopt;
}

Value FieldReader::data() {
  return scanner.value(kValueDepth, [this](const Value& object, std::size_t offset) {
    for (const auto& [key, member] : object.members()) {
      if (!isFormTag(key)) continue;
      if (object.size() == 1 && member.isString()) return;
      const std::string_view content = key == "$ref" ? "ADDRESS" : key == "$asset" ? "PATH" : "LUA";
      return error(
          offset,
          fmt::format(R"("{0}" takes a string and stands alone in its object; write {{"{0}": "{1}"}})", key,
                      content));
    }
  });
}

}  // namespace diorama
