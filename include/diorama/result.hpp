/// @file
/// How Diorama reports problems. Bad input is returned, never thrown.
///
/// Compile with `-DDIORAMA_NODISCARD` to get a warning for each Result that is ignored. It changes no type,
/// so the library need not be built with it. Include Diorama's headers before `<tl/expected.hpp>`.
#pragma once

#if defined(DIORAMA_NODISCARD) && !defined(TL_EXPECTED_HPP)
/// @cond
// Result is an alias, which cannot have the attribute, so it goes on the class before that is defined.
namespace tl {
template <class T, class E>
class [[nodiscard]] expected;  // NOLINT(readability-identifier-naming)
}
/// @endcond
#endif

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace diorama {

/// A warning leaves the outcome as it would be; an error does not.
enum class Severity : std::uint8_t { Warning, Error };

/// A place in a file. Lines and columns (in characters) count from 1; 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  bool operator==(const Location&) const = default;
};

/// One problem, with its place and its cause.
struct Diagnostic {
  Severity severity = Severity::Error;
  /// A stable name such as "missing-file"; docs/reference/diagnostics.md lists them.
  std::string code;
  Location where;
  /// What is wrong, and what to do.
  std::string message;

  /// `FILE:LINE:COLUMN: error[CODE]: message`, without the parts of the place that are unknown.
  std::string text() const;

  bool operator==(const Diagnostic&) const = default;
};

/// A list of diagnostics, in the order in which they were reported.
using Diagnostics = std::vector<Diagnostic>;

/// Whether any diagnostic is an error.
bool hasErrors(const Diagnostics& diagnostics);

/// Why a call failed: at least one error, and any warnings found on the way.
struct Error {
  Diagnostics diagnostics;

  /// The first diagnostic that is an error.
  const Diagnostic& first() const;
  /// Every diagnostic, one a line, with no line end after the last.
  std::string text() const;
};

/// A value, or why there is none. Test it before you take the value.
template <class T = void>
using Result = tl::expected<T, Error>;
/// What `fail` gives.
using Failure = tl::unexpected<Error>;

/// A failure that converts to any Result: `return fail("bad-value", "…");`
Failure fail(std::string_view code, std::string message, Location where = {});
/// Passes on the failure of another call.
inline Failure fail(Error error) { return Failure(std::move(error)); }

}  // namespace diorama
