#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <diorama/import.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

namespace diorama {
namespace {

/// Axes count as square if the cosine between them is less. Sources round their matrices to six digits.
constexpr double kSquareEnough = 2e-5;

/// A matrix as `turn * diag(scale) * innerTurn`.
struct Factors {
  glm::dmat3 turn{1};
  glm::dvec3 scale{1};
  glm::dmat3 innerTurn{1};
};

bool areSquare(const glm::dvec3& a, const glm::dvec3& b, double tolerance) {
  return std::abs(glm::dot(a, b)) <= tolerance * glm::length(a) * glm::length(b);
}

/// Turns pairs of axes until all are square, as in Jacobi's singular value decomposition. Returns the turn
/// that undoes it.
glm::dmat3 makeSquare(glm::dmat3& axes) {
  glm::dmat3 turned(1);
  for (int step = 0; step < 60; ++step) {
    const int a = step % 3;
    const int b = (step + 1) % 3;
    if (areSquare(axes[a], axes[b], 1e-13)) continue;
    const double difference = glm::dot(axes[a], axes[a]) - glm::dot(axes[b], axes[b]);
    const double twice = 2 * glm::dot(axes[a], axes[b]);
    const double angle = 0.5 * std::atan2(difference < 0 ? -twice : twice, std::abs(difference));
    for (glm::dmat3* matrix : {&axes, &turned}) {
      const glm::dvec3 first = (*matrix)[a];
      (*matrix)[a] = std::cos(angle) * first + std::sin(angle) * (*matrix)[b];
      (*matrix)[b] = std::cos(angle) * (*matrix)[b] - std::sin(angle) * first;
    }
  }
  return glm::transpose(turned);
}

/// The turn whose axes point as these square ones do. One of no length gets a direction from the others.
glm::dmat3 directionsOf(const glm::dmat3& axes, const glm::dvec3& lengths) {
  std::array<int, 3> order{0, 1, 2};
  std::ranges::stable_sort(order, [&](int a, int b) { return lengths[a] > lengths[b]; });
  const auto [first, second, third] = order;
  const double least = lengths[first] * 1e-12;
  glm::dmat3 turn(1);
  if (lengths[first] == 0) return turn;
  turn[first] = axes[first] / lengths[first];
  if (lengths[second] > least) {
    turn[second] = axes[second] / lengths[second];
  } else {
    const glm::dvec3 hint = std::abs(turn[first][second]) < 0.9 ? turn[second] : turn[third];
    turn[second] = glm::normalize(hint - glm::dot(hint, turn[first]) * turn[first]);
  }
  turn[third] = lengths[third] > least ? axes[third] / lengths[third]
                                       : glm::cross(turn[(third + 1) % 3], turn[(third + 2) % 3]);
  return turn;
}

Factors factorsOf(glm::dmat3 axes, bool sheared) {
  Factors factors;
  if (sheared) factors.innerTurn = makeSquare(axes);
  factors.scale = {glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])};
  factors.turn = directionsOf(axes, factors.scale);
  if (glm::determinant(factors.turn) < 0) {
    // Mirroring the axis that points most backwards leaves the least to turn.
    int mirrored = 0;
    for (const int axis : {1, 2}) {
      if (factors.turn[axis][axis] < factors.turn[mirrored][mirrored]) mirrored = axis;
    }
    factors.turn[mirrored] *= -1;
    factors.scale[mirrored] *= -1;
  }
  return factors;
}

/// The angles of Ry·Rx·Rz, in degrees, to a ten-thousandth.
glm::dvec3 anglesOf(const glm::dmat3& turn) {
  const double level = std::hypot(turn[0][1], turn[1][1]);
  glm::dvec3 angles{std::atan2(-turn[2][1], level), std::atan2(-turn[0][2], turn[0][0]), 0};
  if (level > 1e-5) {
    // Taking Z out first keeps Y right where the two are nearly the same turn.
    angles.z = std::atan2(turn[0][1], turn[1][1]);
    const glm::dvec3 right = std::cos(angles.z) * turn[0] - std::sin(angles.z) * turn[1];
    angles.y = std::atan2(-right.z, right.x);
  }
  angles = glm::degrees(angles);
  for (int axis = 0; axis < 3; ++axis) {
    // A source's six digits leave 45° as 45.00001°.
    const double tidy = std::round(angles[axis] * 100) / 100;
    angles[axis] = std::abs(tidy - angles[axis]) < 1.5e-4 ? tidy : std::round(angles[axis] * 1e4) / 1e4;
    if (angles[axis] == -180) angles[axis] = 180;
  }
  return angles + 0.0;
}

/// Unlike a length, a scale keeps its six digits however small it is.
double shortScale(double scale) {
  const auto withDigits = [&](int digits) {
    const std::string text = fmt::format("{:.{}g}", scale, digits);
    double rounded = scale;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    return rounded;
  };
  const double tidy = withDigits(3);
  return std::abs(tidy - scale) <= 3e-6 * std::abs(scale) ? tidy : withDigits(6);
}

Value fieldsOf(glm::dvec3 position, const glm::dmat3& turn, glm::dvec3 scale) {
  const auto list = [](const glm::dvec3& v) { return Value::Array{v.x, v.y, v.z}; };
  for (int axis = 0; axis < 3; ++axis) {
    position[axis] = shortNumber(position[axis]);
    scale[axis] = shortScale(scale[axis]);
  }
  const glm::dvec3 angles = anglesOf(turn);
  Value fields = Value::Object{};
  if (position != glm::dvec3(0)) fields.set("position", list(position));
  if (angles != glm::dvec3(0)) fields.set("eulerAngles", list(angles));
  if (scale != glm::dvec3(1))
    fields.set("scale", scale == glm::dvec3(scale.x) ? Value(scale.x) : list(scale));
  return fields;
}

}  // namespace

double shortNumber(double number) {
  if (!(std::abs(number) < 1e10)) return number;
  // A float's own error would show as 1000.099976 for 1000.1.
  double unit = 1;
  for (; unit < 1e5; unit *= 10) {
    const double rounded = std::round(number * unit) / unit;
    if (static_cast<float>(rounded) == number && std::abs(rounded - number) < 5e-4) break;
  }
  return std::round(number * unit) / unit + 0.0;
}

Placement placementOf(const std::array<double, 12>& rows) {
  const auto column = [&](int index) { return glm::dvec3(rows[index], rows[4 + index], rows[8 + index]); };
  const glm::dmat3 axes(column(0), column(1), column(2));
  const bool sheared = !areSquare(axes[0], axes[1], kSquareEnough) ||
                       !areSquare(axes[1], axes[2], kSquareEnough) ||
                       !areSquare(axes[2], axes[0], kSquareEnough);
  const Factors factors = factorsOf(axes, sheared);
  Value outer = fieldsOf(column(3), factors.turn, factors.scale);
  if (!sheared) return {std::move(outer), {}};
  return {fieldsOf(glm::dvec3(0), factors.innerTurn, glm::dvec3(1)), std::move(outer)};
}

}  // namespace diorama
