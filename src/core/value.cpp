#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <diorama/value.hpp>
#include <unordered_map>
#include <utility>

#include "core/exact.hpp"
#include "core/scanner.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "core/value_writer.hpp"

namespace diorama {
namespace {

template <class T>
const T& emptyOne() {
  static const T empty;
  return empty;
}

template <class T, class Variant>
const T& heldOrEmpty(const Variant& data) {
  const T* const held = std::get_if<T>(&data);
  return held != nullptr ? *held : emptyOne<T>();
}

bool holdsNumbers(const Value& value, std::size_t count) {
  return value.items().size() == count && std::ranges::all_of(value.items(), &Value::isNumber);
}

bool sameMembers(const Value::Object& a, const Value::Object& b) {
  if (a.size() != b.size()) return false;
  std::size_t i = 0;
  for (; i < a.size() && a[i].first == b[i].first; ++i) {
    if (a[i].second != b[i].second) return false;
  }
  std::unordered_map<std::string_view, const Value*> rest;
  for (std::size_t j = i; j < b.size(); ++j) rest.emplace(b[j].first, &b[j].second);
  for (; i < a.size(); ++i) {
    const auto found = rest.find(a[i].first);
    if (found == rest.end() || a[i].second != *found->second) return false;
  }
  return true;
}

bool isLongInteger(const std::string& spelling) {
  return spelling.size() > 15 && spelling.find_first_of(".eE") == std::string::npos;
}

/// From here on, a double cannot hold every integer.
constexpr double kFirstRoundedInteger = 0x1p53;

bool isSmallInteger(double number) { return std::abs(number) < 0x1p24 && number == std::floor(number); }

/// Whether rounding a text to this double, and then to a float, may differ from rounding the text to a float.
/// That takes a double which lies halfway between two floats, or outside the range of normal ones.
bool mayRoundTwice(double number) {
  constexpr std::uint64_t kHalfStep = std::uint64_t{1} << 28U;
  return (std::bit_cast<std::uint64_t>(number) & (2 * kHalfStep - 1)) == kHalfStep ||
         (number != 0 && !(std::abs(number) >= std::numeric_limits<float>::min() &&
                           std::abs(number) <= std::numeric_limits<float>::max()));
}

template <class Integer>
std::optional<Integer> exactInteger(double number, const std::string& spelling) {
  using Limits = std::numeric_limits<Integer>;
  if (isLongInteger(spelling)) {
    Integer exact = 0;
    const auto read = std::from_chars(spelling.data(), spelling.data() + spelling.size(), exact);
    return read.ec == std::errc() ? std::optional(exact) : std::nullopt;
  }
  // As a double, the maximum rounds up to the first number that does not fit.
  const bool fits =
      number >= static_cast<double>(Limits::min()) && number < static_cast<double>(Limits::max());
  return fits && number == std::floor(number) ? std::optional(static_cast<Integer>(number)) : std::nullopt;
}

}  // namespace

Value::Value() = default;
Value::Value(std::nullptr_t) {}
Value::Value(bool value) : data_(value) {}
Value::Value(double value) : data_(Number{value, {}}) {}
Value::Value(float value) : Value(static_cast<double>(value)) {
  if (std::isfinite(value)) std::get<Number>(data_).spelling = "f";
}
Value::Value(const char* value) : data_(std::string(value)) {}
Value::Value(std::string_view value) : data_(std::string(value)) {}
Value::Value(std::string value) : data_(std::move(value)) {}
Value::Value(Array value) : data_(std::move(value)) {}
Value::Value(Object value) : data_(std::move(value)) {}
Value::Value(Vec3 value) : data_(Array{value.x, value.y, value.z}) {}
Value::Value(Quat value) : data_(Array{value.x, value.y, value.z, value.w}) {}
Value::Value(NodeId value) {
  if (value) data_ = value;
}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

// Both assignments go through a temporary, because `other` may be a part of this value.
Value& Value::operator=(const Value& other) {
  // A list or an object may hold `other`, so it is copied before this lets go of it.
  if (isArray() || isObject()) return *this = Value(other);
  if (this != &other) data_ = other.data_;
  return *this;
}

Value& Value::operator=(Value&& other) noexcept {
  Value taken(std::move(other));
  data_ = std::move(taken.data_);
  return *this;
}

Result<Value> Value::parse(std::string_view text, std::string_view file) {
  Scanner scanner(text, text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
  Value value;
  scanner.attempt([&] {
    value = scanner.value();
    scanner.finish();
  });
  if (scanner.problems().empty()) return value;
  return fail(Error{locateProblems(std::move(scanner.problems()), text, file)});
}

Value Value::spelt(double value, std::string_view spelling) {
  Value number;
  number.data_ = Number{value, std::string(spelling)};
  return number;
}

Value::Number Value::Number::spelt() const {
  if (!isUnspeltFloat()) return *this;
  std::string text = numberText(static_cast<float>(value));
  return {toDouble(text), std::move(text)};
}

void Value::spellInteger(std::int64_t exact) {
  auto& number = std::get<Number>(data_);
  if (std::abs(number.value) >= kFirstRoundedInteger) number.spelling = std::to_string(exact);
}

void Value::spellInteger(std::uint64_t exact) {
  auto& number = std::get<Number>(data_);
  if (number.value >= kFirstRoundedInteger) number.spelling = std::to_string(exact);
}

std::optional<std::int64_t> Value::asSigned() const {
  if (!isNumber()) return std::nullopt;
  const Number number = std::get<Number>(data_).spelt();
  return exactInteger<std::int64_t>(number.value, number.spelling);
}

std::optional<std::uint64_t> Value::asUnsigned() const {
  if (!isNumber()) return std::nullopt;
  const Number number = std::get<Number>(data_).spelt();
  return exactInteger<std::uint64_t>(number.value, number.spelling);
}

bool Value::asBool(bool fallback) const { return isBool() ? std::get<bool>(data_) : fallback; }
double Value::asNumber(double fallback) const {
  const auto* number = std::get_if<Number>(&data_);
  if (number == nullptr) return fallback;
  const bool isExact = !number->isUnspeltFloat() || isSmallInteger(number->value);
  return isExact ? number->value : number->spelt().value;
}

float Value::asFloat(float fallback) const {
  if (!isNumber()) return fallback;
  const auto& number = std::get<Number>(data_);
  const bool castsRight = number.spelling.empty() || number.isUnspeltFloat() || !mayRoundTwice(number.value);
  return castsRight ? static_cast<float>(number.value) : toFloat(number.spelling);
}

const std::string& Value::asString() const { return heldOrEmpty<std::string>(data_); }
NodeId Value::asNode() const { return heldOrEmpty<NodeId>(data_); }

std::optional<Vec3> Value::asVec3() const {
  if (!holdsNumbers(*this, 3)) return std::nullopt;
  const Array& xyz = items();
  return Vec3(xyz[0].asFloat(), xyz[1].asFloat(), xyz[2].asFloat());
}

std::optional<DVec3> Value::asDVec3() const {
  if (!holdsNumbers(*this, 3)) return std::nullopt;
  const Array& xyz = items();
  return DVec3(xyz[0].asNumber(), xyz[1].asNumber(), xyz[2].asNumber());
}

Value Value::position(DVec3 point) {
  const auto coordinate = [](double exact) -> Value {
    constexpr double kMicrometres = 1e6;
    constexpr double kHalfMillimetre = 5e-4;
    const auto rounded = static_cast<float>(exact);
    // A number that came as a float is spelt as one, where that is near enough.
    if (!hasMoreDigits(rounded) ||
        (rounded == exact && std::abs(Value(rounded).asNumber() - exact) < kHalfMillimetre))
      return rounded;
    return std::abs(exact) < 1e9 ? std::round(exact * kMicrometres) / kMicrometres : exact;
  };
  return Array{coordinate(point.x), coordinate(point.y), coordinate(point.z)};
}

std::optional<Quat> Value::asQuat() const {
  if (!holdsNumbers(*this, 4)) return std::nullopt;
  const Array& xyzw = items();
  return Quat(xyzw[3].asFloat(), xyzw[0].asFloat(), xyzw[1].asFloat(), xyzw[2].asFloat());
}

std::optional<Vec3> Value::asColor() const { return isString() ? parseHexColor(asString()) : asVec3(); }

const Value::Array& Value::items() const { return heldOrEmpty<Array>(data_); }
const Value::Object& Value::members() const { return heldOrEmpty<Object>(data_); }
Value::Array& Value::editItems() { return isArray() ? std::get<Array>(data_) : data_.emplace<Array>(); }
Value::Object& Value::editMembers() { return isObject() ? std::get<Object>(data_) : data_.emplace<Object>(); }
std::size_t Value::size() const { return isArray() ? items().size() : members().size(); }

const Value& Value::operator[](std::string_view key) const {
  const Value* const member = find(key);
  return member != nullptr ? *member : emptyOne<Value>();
}

const Value& Value::operator[](std::size_t index) const {
  return index < items().size() ? items()[index] : emptyOne<Value>();
}

const Value* Value::find(std::string_view key) const {
  for (const Member& member : members()) {
    if (member.first == key) return &member.second;
  }
  return nullptr;
}

Value* Value::find(std::string_view key) { return const_cast<Value*>(std::as_const(*this).find(key)); }

Value& Value::set(std::string_view key, Value value) {
  if (Value* const member = find(key)) return *member = std::move(value);
  std::string name(key);
  return editMembers().emplace_back(std::move(name), std::move(value)).second;
}

bool Value::erase(std::string_view key) {
  if (!isObject()) return false;
  Object& list = editMembers();
  const auto found = std::ranges::find(list, key, &Member::first);
  if (found == list.end()) return false;
  list.erase(found);
  return true;
}

void Value::push(Value value) { editItems().push_back(std::move(value)); }

std::string Value::text() const {
  std::string out;
  ValueWriter(out, JsonStyle{}).line(*this);
  return out;
}

std::string Value::pretty(std::string_view indent) const {
  std::string out;
  ValueWriter(out, JsonStyle{.indent = indent}).fitted(*this, "");
  return out;
}

bool Value::operator==(const Value& other) const {
  if (kind() != other.kind()) return false;
  switch (kind()) {
    case Kind::Null:
      return true;
    case Kind::Bool:
      return asBool() == other.asBool();
    case Kind::Number: {
      const auto& a = std::get<Number>(data_);
      const auto& b = std::get<Number>(other.data_);
      if (a.isUnspeltFloat() != b.isUnspeltFloat()) {
        const Number spelling = (a.isUnspeltFloat() ? a : b).spelt();
        return spelt(spelling.value, spelling.spelling) == (a.isUnspeltFloat() ? other : *this);
      }
      // Two 64-bit ids can be the same double.
      if (isLongInteger(a.spelling) && isLongInteger(b.spelling)) return a.spelling == b.spelling;
      if (isLongInteger(a.spelling) || isLongInteger(b.spelling)) {
        if (asSigned() != other.asSigned() || asUnsigned() != other.asUnsigned()) return false;
      }
      return a.value == b.value || (std::isnan(a.value) && std::isnan(b.value));
    }
    case Kind::String:
      return asString() == other.asString();
    case Kind::Array:
      return items() == other.items();
    case Kind::Object:
      return sameMembers(members(), other.members());
    case Kind::Node:
      return asNode() == other.asNode();
  }
  return false;
}

}  // namespace diorama
