#include "document/splice/text_style.hpp"

#include <algorithm>

namespace diorama {
namespace {

constexpr std::size_t kStyleSample = 2048;

struct Poll {
  int yes = 0;
  int no = 0;

  void vote(bool answer) { ++(answer ? yes : no); }
  bool majority(bool tie) const { return yes == no ? tie : yes > no; }
  bool unanimous() const { return yes > 0 && no == 0; }
};

/// The last byte of the string or comment that starts at `at`; `at` for anything else.
std::size_t lastOfToken(std::string_view text, std::size_t at) {
  if (text.substr(at, 2) == "//") return std::min(text.find('\n', at), text.size()) - 1;
  if (text.substr(at, 2) == "/*") return std::min(text.find("*/", at + 2), text.size()) + 1;
  if (text[at] != '"') return at;
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

std::string_view indentUnit(std::string_view line) {
  constexpr std::string_view kSpaces = "        ";
  return line.starts_with('\t') ? "\t" : kSpaces.substr(0, line.find_first_not_of(' '));
}

/// Whether one of the last few closing braces follows a comma.
bool endsWithCommas(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t\r\n}");
  return last != std::string_view::npos && text[last] == ',';
}

}  // namespace

TextStyle textStyleOf(std::string_view text) {
  const std::string_view sample = text.substr(0, kStyleSample);
  TextStyle textStyle;
  Poll colon, comma, padding, objects, arrays, trailing;
  int depth = 0;
  int breaks = 0;
  bool afterComma = false;
  bool afterBreak = false;
  for (std::size_t at = 0; at + 1 < sample.size(); at = lastOfToken(sample, at) + 1) {
    const char c = sample[at];
    const char next = sample[at + 1];
    const bool ends = next == '\n' || next == '\r' || next == '/' || sample.substr(at + 1, 2) == " /";
    if (c == '\n' && depth > 0) ++breaks;
    if (c == '"' && depth == 1 && afterBreak)
      textStyle.style.indent = indentUnit(sample.substr(sample.rfind('\n', at) + 1));
    if (c == ':') colon.vote(next == ' ');
    if (c == ',' && !ends) comma.vote(next == ' ');
    if (c == '[' && next != ']') arrays.vote(ends);
    if (c == '{' && next != '}' && !ends) padding.vote(next == ' ');
    // The top level, `nodes` and the nodes themselves take several lines in most styles.
    if (c == '{' && next != '}' && (depth > 2 || !ends)) objects.vote(ends);
    if (c == '}' && afterBreak) trailing.vote(afterComma);
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    if (c == '\n') afterBreak = true;
    if (c > ' ' && c != '/') {
      afterComma = c == ',';
      afterBreak = false;
    }
  }
  const std::size_t firstBreak = text.find('\n');
  if (firstBreak != std::string_view::npos && firstBreak > 0 && text[firstBreak - 1] == '\r')
    textStyle.style.lineEnd = "\r\n";
  textStyle.lines = breaks > 0 || colon.yes + colon.no == 0;
  textStyle.style.colon = colon.majority(true) ? ": " : ":";
  textStyle.style.comma = comma.majority(colon.majority(true)) ? ", " : ",";
  textStyle.style.padding = padding.majority(false) ? " " : "";
  textStyle.style.spreadArrays = arrays.unanimous();
  textStyle.style.spreadObjects = objects.unanimous() || (arrays.unanimous() && objects.no == 0);
  textStyle.style.trailingComma = trailing.majority(endsWithCommas(text));
  return textStyle;
}

}  // namespace diorama
