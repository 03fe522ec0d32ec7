/// What may be typed for a number: `5-1`, `+=2`, `random(0.8, 1.2)`, `spread(0, 10)`.
#pragma once

#include <QString>
#include <cstdint>
#include <optional>

#include "inspector/field_writer.hpp"

namespace diorama::editor {

/// The number that the text gives one of the selected nodes, which has `own` now. The same seed gives that
/// node the same random numbers. Nothing if the text is no sum; the result need not be finite.
std::optional<double> evaluateSum(const QString& text, double own, Rank rank, std::uint32_t seed);

/// Whether the text starts with `+=`, `-=`, `*=` or `/=`, and so needs a number to start from.
bool isRelativeSum(const QString& text);

}  // namespace diorama::editor
