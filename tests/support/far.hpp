/// A place 10,000 km from the origin, where floats are a metre apart, and ways to check positions there.
#pragma once

#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <string>

#include "support/support.hpp"

namespace diorama::test {

inline constexpr DVec3 kFarPlace{10'000'000.37, 0, -5'400'000.2};

/// A position as JSON, to a micrometre.
inline std::string placeText(DVec3 point) {
  return fmt::format("[{:.6f}, {:.6f}, {:.6f}]", point.x, point.y, point.z);
}

inline testing::AssertionResult isAt(DVec3 actual, DVec3 expected, double tolerance = 1e-4) {
  if (glm::distance(actual, expected) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << placeText(actual) << " is not at " << placeText(expected);
}

}  // namespace diorama::test
