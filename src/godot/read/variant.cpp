#include "godot/read/variant.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cmath>

namespace diorama::godot {
namespace {

const Variant kNoVariant;

const Variant* ownValue(const Properties& properties, std::string_view name) {
  const auto found = std::ranges::find(properties.own.rbegin(), properties.own.rend(), name, &Property::name);
  return found == properties.own.rend() ? nullptr : found->value;
}

}  // namespace

bool isUsable(double number) { return std::abs(number) < 1e15; }

const Variant& Variant::operator[](std::string_view key) const {
  for (std::size_t index = 0; kind == Kind::Dictionary && index + 1 < items.size(); index += 2) {
    if (items[index].text == key) return items[index + 1];
  }
  return kNoVariant;
}

double Variant::asNumber(double fallback) const {
  return (kind == Kind::Number || kind == Kind::Bool) && isUsable(number) ? number : fallback;
}

int Variant::asInteger(int fallback, int least, int most) const {
  return static_cast<int>(std::clamp<double>(asNumber(fallback), least, most));
}

glm::dvec4 Variant::asVector(glm::dvec4 fallback) const {
  if (numbers.size() > 4 || !std::ranges::all_of(numbers, isUsable)) return fallback;
  std::ranges::copy(numbers, &fallback.x);
  return fallback;
}

Matrix Variant::asMatrix() const {
  Matrix matrix(1);
  if (numbers.size() != 12 || !std::ranges::all_of(numbers, isUsable)) return matrix;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) matrix[column][row] = numbers[3 * row + column];
    matrix[3][row] = numbers[9 + row];
  }
  return matrix;
}

const Variant& Properties::operator[](std::string_view name) const {
  if (const Variant* value = ownValue(*this, name)) return *value;
  return base != nullptr ? (*base)[name] : kNoVariant;
}

bool Properties::has(std::string_view name) const { return &(*this)[name] != &kNoVariant; }
bool Properties::hasOwn(std::string_view name) const { return ownValue(*this, name) != nullptr; }

Location Resource::where() const { return {file->shownPath, line}; }

std::uint64_t uidOf(std::string_view text) {
  if (!text.starts_with("uid://")) return 0;
  // Godot's digits are a to y, then 0 to 8.
  std::uint64_t uid = 0;
  for (const char digit : text.substr(6)) {
    const bool isLetter = digit >= 'a' && digit <= 'z';
    if (!isLetter && (digit < '0' || digit > '9')) return 0;
    uid = uid * 34 + (isLetter ? digit - 'a' : digit - '0' + 25);
  }
  return uid & (~std::uint64_t{0} >> 1U);
}

std::string validText(std::string_view bytes) {
  // The library refuses a sequence that the end of the text cuts short, so the text gets a safe end.
  const std::string padded = std::string(bytes) + "    ";
  std::string text;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(text));
  text.resize(text.size() - 4);
  return text;
}

}  // namespace diorama::godot
