/// Small helpers for short texts and the wording of diagnostics.
#pragma once

#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// The text as a JSON string, quotes included. A byte that is not UTF-8 becomes U+FFFD.
std::string quote(std::string_view text);
/// Escapes a text like `quote`, but adds no quotes and leaves `"` and `\` alone. The result is one line
/// without terminal control codes.
std::string printable(std::string_view text);

/// Whether two names differ at most in letter case, in any script, and in whether an accent is part of its
/// letter or follows it, as in the names that macOS writes. Which accent it is, is not compared.
bool lookAlike(std::string_view a, std::string_view b);
/// A text that is the same for names that look alike, and differs for most others: a key to index them by.
std::string lookalikeKey(std::string_view name);

/// The candidate for which `name` is most likely a typing mistake; "" if none is close.
std::string_view nearestName(std::string_view name, std::span<const std::string_view> candidates);

/// `; did you mean "arm"?`, or "" when no candidate is close.
std::string didYouMean(std::string_view name, std::span<const std::string_view> candidates);
/// As `didYouMean`. Where none is close it gives `; it has ["arm", "leg"]` for a few candidates, and
/// `otherwise` for none or many.
std::string didYouMeanOrList(std::string_view name, std::span<const std::string_view> candidates,
                             std::string_view otherwise);

/// sRGB, from "#rgb" or "#rrggbb".
std::optional<Vec3> parseHexColor(std::string_view text);

/// Splits a text into lines, each with its line end.
std::vector<std::string_view> linesWithEnds(std::string_view text);

/// The line and column of `offset` in a file's text. With `npos`, it is the file as a whole.
Location locationIn(const std::string& file, std::string_view text, std::size_t offset);
/// The error's diagnostics, with `path` as the file of each one that names none.
Diagnostics placedIn(const std::string& path, const Error& error);

}  // namespace diorama
