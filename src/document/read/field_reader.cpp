#include "document/read/field_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <limits>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/fields.hpp"

namespace diorama {
namespace {

std::string shownValue(std::string_view text) {
  if (text.size() <= 48 && text.find_first_of("\r\n") == std::string_view::npos) return std::string(text);
  if (text[0] == '{') return "this object";
  return text[0] == '[' ? "this array" : "this value";
}

/// The text of the value at `offset`. The scanner is left after it.
std::string spellingAt(Scanner& scanner, std::size_t offset) {
  scanner.seek(offset);
  scanner.skip(FieldReader::kValueDepth);
  return shownValue(scanner.text().substr(offset, scanner.offset() - offset));
}
std::string spellingAt(ValueScanner& scanner, std::size_t /*offset*/) {
  return shownValue(scanner.current().text());
}

double scanDouble(Scanner& scanner) { return toDouble(scanner.number()); }
double scanDouble(ValueScanner& scanner) { return scanner.current().asNumber(); }

Value rescanValue(Scanner& scanner, std::size_t offset) { return Scanner(scanner.text(), offset).value(); }
Value rescanValue(ValueScanner& scanner, std::size_t /*offset*/) { return scanner.value(); }

/// The array at `offset` is known to hold three numbers.
DVec3 rescanDoubles(Scanner& scanner, std::size_t offset) {
  Scanner again(scanner.text(), offset);
  DVec3 xyz(0);
  int axis = 0;
  again.peek();
  again.items([&] {
    again.peek();
    xyz[axis++] = scanDouble(again);
  });
  return xyz;
}
DVec3 rescanDoubles(ValueScanner& scanner, std::size_t /*offset*/) {
  DVec3 xyz(0);
  for (int axis = 0; const Value& item : scanner.current().items()) xyz[axis++] = item.asNumber();
  return xyz;
}

std::size_t scanNumbers(Scanner& scanner, std::span<float> out, const NumberRange& range) {
  if (!scanner.take('[')) return 0;
  std::size_t count = 0;
  for (; !scanner.take(']'); scanner.separator(']')) {
    if (count == out.size() || !Scanner::startsNumber(scanner.peek())) return 0;
    out[count] = scanner.floatNumber();
    if (!range.holds(out[count++])) return 0;
  }
  return count;
}
std::size_t scanNumbers(ValueScanner& scanner, std::span<float> out, const NumberRange& range) {
  std::size_t count = 0;
  for (const Value& item : scanner.current().items()) {
    if (count == out.size() || !item.isNumber()) return 0;
    out[count] = item.asFloat();
    if (!range.holds(out[count++])) return 0;
  }
  return count;
}

}  // namespace

template <class Input>
void BasicFieldReader<Input>::reject(std::size_t offset, std::string_view wanted) {
  const std::string found = spellingAt(scanner, offset);
  error(offset,
        fmt::format("{} must be {}, not {}", name_.empty() ? "a scene" : quote(name_), wanted, found));
}

template <class Input>
void BasicFieldReader<Input>::error(std::size_t offset, std::string message) {
  scanner.report(offset, "bad-value", std::move(message));
}

template <class Input>
void BasicFieldReader<Input>::noEffect(std::size_t offset, std::string message) {
  scanner.report(offset, "no-effect", std::move(message), Severity::Warning);
}

template <class Input>
const FieldSpec* BasicFieldReader<Input>::takeAnyKey(ObjectKeys& keys)
  requires std::is_same_v<Input, Scanner>
{
  const std::size_t at = scanner.offset();
  std::string scratch;
  return rowOf(scanner.key(scratch), at, keys);
}

template <class Input>
const FieldSpec* BasicFieldReader<Input>::rowOf(std::string_view key, std::size_t at, ObjectKeys& keys) {
  const FieldList rows = keys.given.rows;
  const FieldSpec* const row = rows.find(key, version);
  if (row != nullptr && (keys.given.mask >> (row - rows.begin()) & 1U) == 0) return row;
  if (!keys.unknown) keys.unknown = std::make_unique<std::unordered_set<std::string>>();
  if (row == nullptr && keys.unknown->emplace(key).second) {
    unknown(key, at, keys.holder, rows);
  } else {
    repeated(key, at);
  }
  return nullptr;
}

template <class Input>
void BasicFieldReader<Input>::unknown(std::string_view key, std::size_t at, std::string_view holder,
                                      FieldList rows) {
  std::vector<std::string_view> names;
  for (const FieldSpec& row : rows) {
    if (row.version <= version) names.push_back(row.name.key);
  }
  std::string advice = didYouMean(key, names);
  if (const FieldSpec* const newer = rows.find(key)) {
    advice = fmt::format(
        "; it needs format version {0}, so upgrade the file: write \"diorama\": {0}, or take the field out "
        "and run `diorama upgrade`",
        newer->version);
  }
  if (advice.empty()) advice = "; it is kept, but nothing reads it";
  scanner.report(at, "unknown-field",
                 fmt::format("unknown field {} in {}{}", quote(key),
                             holder.empty() ? "the scene" : quote(holder), advice),
                 Severity::Warning);
  scanner.value(kValueDepth);
}

template <class Input>
void BasicFieldReader<Input>::repeated(std::string_view key, std::size_t at) {
  scanner.reportRepeat(key, at);
  scanner.skip();
}

template <class Input>
bool BasicFieldReader<Input>::boolean() {
  const char first = scanner.peek();
  if (first == 't' || first == 'f') {
    skip();
  } else {
    reject(scanner.offset(), "true or false");
  }
  return first == 't';
}

template <class Input>
float BasicFieldReader<Input>::number(const NumberRange& range) {
  const std::size_t at = scanner.tokenOffset();
  if (Scanner::startsNumber(scanner.peek())) {
    if (const float number = scanner.floatNumber(); range.holds(number)) return number;
  }
  reject(at, range.wanted);
  return std::numeric_limits<float>::quiet_NaN();
}

template <class Input>
int BasicFieldReader<Input>::wholeNumber(const NumberRange& range) {
  const std::size_t at = scanner.tokenOffset();
  if (Scanner::startsNumber(scanner.peek())) {
    const double number = scanDouble(scanner);
    if (number >= range.least && number <= range.most && number == std::floor(number))
      return static_cast<int>(number);
  }
  reject(at, range.wanted);
  return static_cast<int>(range.least);
}

template <class Input>
std::size_t BasicFieldReader<Input>::numbers(std::span<float> out, const NumberRange& range) {
  return scanNumbers(scanner, out, range);
}

template <class Input>
float BasicFieldReader<Input>::strength(const NumberRange& range) {
  if (scanner.peek() != 't' && scanner.peek() != 'f') return number(range);
  return boolean() ? 1 : 0;
}

template <class Input>
Vec2 BasicFieldReader<Input>::pair() {
  if (Scanner::startsNumber(scanner.peek())) return Vec2(number(kAnyNumber));
  const std::size_t at = scanner.offset();
  std::array<float, 2> xy{};
  if (numbers(xy, kAnyNumber) != 2) reject(at, "one finite number or two");
  return {xy[0], xy[1]};
}

template <class Input>
Vec3 BasicFieldReader<Input>::vector() {
  const std::size_t at = scanner.tokenOffset();
  std::array<float, 3> xyz{};
  if (numbers(xyz, kAnyNumber) == 3) return {xyz[0], xyz[1], xyz[2]};
  reject(at, "three finite numbers, such as [0, 1.5, 0]");
  return Vec3(0);
}

template <class Input>
DVec3 BasicFieldReader<Input>::farVector(std::size_t offset, Vec3 floats) {
  return refined(floats, rescanDoubles(scanner, offset));
}

template <class Input>
Vec3 BasicFieldReader<Input>::scale() {
  if (Scanner::startsNumber(scanner.peek())) return Vec3(number(kAnyNumber));
  const std::size_t at = scanner.offset();
  std::array<float, 3> xyz{};
  if (numbers(xyz, kAnyNumber) != 3) reject(at, "one finite number or three");
  return {xyz[0], xyz[1], xyz[2]};
}

template <class Input>
Vec3 BasicFieldReader<Input>::size(const NumberRange& range, std::size_t& count) {
  count = 1;
  if (Scanner::startsNumber(scanner.peek())) return Vec3(number(range));
  const std::size_t at = scanner.offset();
  std::array<float, 3> sides{};
  count = numbers(sides, range);
  if (count < 2) reject(at, "one number, three for a box or two for a plane, and not negative");
  return count == 2 ? Vec3(sides[0], 1, sides[1]) : Vec3(sides[0], sides[1], sides[2]);
}

template <class Input>
Quat BasicFieldReader<Input>::quaternion() {
  const std::size_t at = scanner.tokenOffset();
  std::array<float, 4> xyzw{};
  const std::size_t count = numbers(xyzw, kAnyNumber);
  const glm::dquat exact(xyzw[3], xyzw[0], xyzw[1], xyzw[2]);
  const double length = glm::length(exact);
  if (count != 4 || length == 0) {
    reject(at, "a quaternion [x, y, z, w] that is not all zeros");
    if (count == 3) scanner.problems().back().message += R"(; for degrees, use "eulerAngles")";
    return {1, 0, 0, 0};
  }
  // One that has unit length as far as floats can tell keeps its bits, so that saving it changes nothing.
  return Quat(std::abs(length - 1) < 2e-7 ? exact : exact / length);
}

template <class Input>
Vec3 BasicFieldReader<Input>::color() {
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

template <class Input>
std::string BasicFieldReader<Input>::text(std::string_view wanted) {
  const std::size_t at = scanner.tokenOffset();
  std::string scratch;
  const std::string_view text = scanner.peek() == '"' ? scanner.string(scratch) : "";
  if (text.empty() || text.find('\0') != std::string_view::npos) reject(at, wanted);
  return std::string(text);
}

template <class Input>
std::vector<std::string> BasicFieldReader<Input>::texts() {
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

template <class Input>
std::string BasicFieldReader<Input>::joinedPath() {
  return pathBeside(path_, text("a file's path"));
}

template <class Input>
std::optional<std::size_t> BasicFieldReader<Input>::choice(const FieldSpec& field) {
  const std::span<const std::string_view> choices = field.choicesIn(version);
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
  scanner.problems().back().message += std::ranges::count(field.choices, given) > 0
                                           ? R"(; that one needs format version 2, so write "diorama": 2)"
                                           : didYouMean(given, choices);
  return std::nullopt;
}

template <class Input>
Value BasicFieldReader<Input>::data() {
  return scanner.value(kValueDepth,
                       [this](const Value& object, std::size_t offset) { checkForm(object, offset); });
}

template <class Input>
void BasicFieldReader<Input>::checkForm(const Value& object, std::size_t offset) {
  for (const auto& [key, member] : object.members()) {
    if (!(version > 1 ? isFormTag(key) : isDataFormTag(key))) continue;
    if (object.size() == 1 && member.isString()) return;
    const std::string_view content = key == "$ref"     ? "ADDRESS"
                                     : key == "$asset" ? "PATH"
                                     : key == "$expr"  ? "LUA"
                                                       : "NAME";
    return error(offset,
                 fmt::format(R"("{0}" takes a string and stands alone in its object; write {{"{0}": "{1}"}})",
                             key, content));
  }
}

template <class Input>
bool BasicFieldReader<Input>::hasKey(Mark object, std::string_view key) const {
  if constexpr (std::is_same_v<Input, Scanner>) {
    Scanner ahead(scanner.text(), object);

    bool found = false;
    ahead.attempt([&] {
      ahead.peek();

      ahead.members([&](std::string_view name, std::size_t /*at*/) {
        found = found || name == key;
        ahead.skip();
      });
    });
    return found;
  } else {
    return object->find(key) != nullptr;
  }
}

template <class Input>
Value BasicFieldReader<Input>::valueAt(std::size_t offset) {
  return rescanValue(scanner, offset);
}

template class BasicFieldReader<Scanner>;
template class BasicFieldReader<ValueScanner>;

}  // namespace diorama
