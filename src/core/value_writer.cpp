#include "core/value_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace diorama {
namespace {

template <class Real>
std::string shortestText(Real number) {
  if (!std::isfinite(number)) return "null";
  // Many readers take "-0" for an integer and lose its sign.
  if (number == 0) return std::signbit(number) ? "-0.0" : "0";
  const bool fixed =
      std::abs(number) >= static_cast<Real>(1e-5) && std::abs(number) < static_cast<Real>(1e16);
  std::array<char, 48> buffer{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer.data(),
                   std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, format).ptr);
  if (fixed) return text;
  const std::size_t sign = text.find('e') + 1;
  if (text[sign + 1] == '0') text.erase(sign + 1, 1);
  if (text[sign] == '+') text.erase(sign, 1);
  return text;
}

}  // namespace

std::string numberText(double number) { return shortestText(number); }
std::string numberText(float number) { return shortestText(number); }

bool ValueWriter::line(const Value& value, std::size_t limit) {
  std::string_view gap;
  switch (value.kind()) {
    case Value::Kind::Null:
    case Value::Kind::Node:
      out_ += "null";
      break;
    case Value::Kind::Bool:
      out_ += value.asBool() ? "true" : "false";
      break;
    case Value::Kind::Number: {
      const auto& number = std::get<Value::Number>(value.data_);
      if (number.isUnspeltFloat()) {
        out_ += numberText(static_cast<float>(number.value));
      } else {
        out_ += number.spelling.empty() ? numberText(number.value) : number.spelling;
      }
      break;
    }
    case Value::Kind::String:
      out_ += quote(value.asString());
      break;
    case Value::Kind::Array:
      out_ += '[';
      for (const Value& item : value.items()) {
        out_ += gap;
        if (out_.size() > limit || !line(item, limit)) return false;
        gap = style_.comma;
      }
      out_ += ']';
      break;
    case Value::Kind::Object:
      out_ += '{';
      gap = style_.padding;
      for (const auto& [key, member] : value.members()) {
        out_.append(gap).append(quote(key)).append(style_.colon);
        if (out_.size() > limit || !line(member, limit)) return false;
        gap = style_.comma;
      }
      if (value.size() > 0) out_ += style_.padding;
      out_ += '}';
      break;
  }
  return out_.size() <= limit;
}

void ValueWriter::fitted(const Value& value, std::string_view margin) {
  const std::size_t start = out_.size();
  const bool holdsObjects = value.isObject() || std::ranges::any_of(value.items(), &Value::isObject);
  const bool mayFit = !(holdsObjects ? style_.spreadObjects : style_.spreadArrays);
  if (mayFit && line(value, start + style_.width)) return;
  out_.resize(start);
  spread(value, margin);
}

void ValueWriter::spread(const Value& value, std::string_view margin) {
  spread(value, margin,
         [this](std::string_view, const Value& part, const std::string& inner) { fitted(part, inner); });
}

void ValueWriter::spread(
    const Value& value, std::string_view margin,
    const std::function<void(std::string_view, const Value&, const std::string&)>& write) {
  if (value.size() == 0) {
    line(value);
    return;
  }
  const std::string inner = std::string(margin).append(style_.indent);
  out_ += value.isObject() ? '{' : '[';
  for (std::size_t i = 0; i < value.size(); ++i) {
    out_.append(style_.lineEnd).append(inner);
    if (value.isObject()) {
      const auto& [key, member] = value.members()[i];
      out_.append(quote(key)).append(style_.colon);
      write(key, member, inner);
    } else {
      write("", value[i], inner);
    }
    if (i + 1 < value.size() || style_.trailingComma) out_ += ',';
  }
  out_.append(style_.lineEnd).append(margin) += value.isObject() ? '}' : ']';
}

}  // namespace diorama
