#include "godot/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace diorama::godot {

Value numberValue(double number) { return shortNumber(number); }

Value pointValue(const Point& point) {
  return Value::Array{numberValue(point.x), numberValue(point.y), numberValue(point.z)};
}

Value sizeValue(const Point& size) { return size == Point(size.x) ? numberValue(size.x) : pointValue(size); }

Value colorValue(const Point& color) {
  const glm::ivec3 bytes = glm::round(glm::clamp(color, 0.0, 1.0) * 255.0);
  return fmt::format("#{:02x}{:02x}{:02x}", bytes.r, bytes.g, bytes.b);
}

Point scaledColor(const Point& color, double factor) {
  const Point linear = Point(srgbToLinear(glm::clamp(color, 0.0, 100.0))) * std::max(factor, 0.0);
  // A colour that is too bright keeps its hue.
  return linearToSrgb(linear / std::max({1.0, linear.r, linear.g, linear.b}));
}

Placement placementOfMatrix(const Matrix& matrix) {
  std::array<double, 12> rows{};
  for (int index = 0; index < 12; ++index) rows[index] = matrix[index % 4][index / 4];
  return std::ranges::all_of(rows, isUsable) ? placementOf(rows) : Placement{Value::Object{}, {}};
}

void setAll(Value& into, const Value& from) {
  for (const auto& [key, value] : from.members()) into.set(key, value);
}

Value& objectAt(Value& holder, std::string_view key) {
  Value* found = holder.find(key);
  return found != nullptr && found->isObject() ? *found : holder.set(key, Value::Object{});
}

}  // namespace diorama::godot
