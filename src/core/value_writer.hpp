/// Values as JSON text, in a chosen style.
#pragma once

#include <cstddef>
#include <diorama/value.hpp>
#include <functional>
#include <string>
#include <string_view>

namespace diorama {

/// The shortest text that reads back to the same bits; "null" for NaN and the infinities.
std::string numberText(double number);
std::string numberText(float number);

struct JsonStyle {
  /// The indentation of one level.
  std::string_view indent = "  ";
  std::string_view lineEnd = "\n";
  std::string_view colon = ": ";
  std::string_view comma = ", ";
  /// The space inside the braces of an object on one line.
  std::string_view padding;
  /// Whether a comma follows the last member of an object or array that spans several lines.
  bool trailingComma = false;
  /// The longest array or object that stays on one line.
  std::size_t width = 80;
  /// Whether every object that has members takes several lines; and every such array.
  bool spreadObjects = false;
  bool spreadArrays = false;
};

class ValueWriter {
 public:
  ValueWriter(std::string& out, const JsonStyle& style) : out_(out), style_(style) {}

  /// Writes a value on one line. Gives up and returns false once the output is longer than `limit`.
  bool line(const Value& value, std::size_t limit = std::string::npos);
  /// Writes a value on one line if it fits, or else as `spread` does. `margin` is the indentation of its
  /// first line.
  void fitted(const Value& value, std::string_view margin);
  /// Writes each member or item on a line of its own.
  void spread(const Value& value, std::string_view margin);
  /// Like `spread`, but calls `write(key, value, its margin)` to write each member's or item's value.
  void spread(const Value& value, std::string_view margin,
              const std::function<void(std::string_view, const Value&, const std::string&)>& write);

 private:
  std::string& out_;
  const JsonStyle& style_;
};

}  // namespace diorama
