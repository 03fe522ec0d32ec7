#include <fmt/core.h>

#include <algorithm>
#include <diorama/result.hpp>

#include "core/text.hpp"

namespace diorama {

std::string Diagnostic::text() const {
  std::string place = where.file;
  if (where.line > 0) place += fmt::format(":{}", where.line);
  if (where.line > 0 && where.column > 0) place += fmt::format(":{}", where.column);
  if (!place.empty()) place += ": ";
  return printable(
      fmt::format("{}{}[{}]: {}", place, severity == Severity::Error ? "error" : "warning", code, message));
}

bool hasErrors(const Diagnostics& diagnostics) {
  return std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity) != diagnostics.end();
}

const Diagnostic& Error::first() const {
  const auto found = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  return found == diagnostics.end() ? diagnostics.at(0) : *found;
}

std::string Error::text() const {
  std::string lines;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!lines.empty()) lines += '\n';
    lines += diagnostic.text();
  }
  return lines;
}

Failure fail(std::string_view code, std::string message, Location where) {
  return Failure(
      Error{{Diagnostic{Severity::Error, std::string(code), std::move(where), std::move(message)}}});
}

}  // namespace diorama
