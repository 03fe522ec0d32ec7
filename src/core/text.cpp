#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cwctype>
#include <diorama/value.hpp>

#include "core/utf8.hpp"

namespace diorama {
namespace {

bool sameLetter(char a, char b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return lower(a) == lower(b);
}

/// How many insertions, removals, changes and swaps of neighbours lead from `a` to `b`, letter case aside.
/// Any answer above `most` only means "more".
std::size_t editDistance(std::string_view a, std::string_view b, std::size_t most) {
  while (!a.empty() && !b.empty() && sameLetter(a.front(), b.front())) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  const std::size_t gap = std::max(a.size(), b.size()) - std::min(a.size(), b.size());
  if (a.empty() || b.empty() || gap > most) return gap;
  if (most == 0) return 1;
  std::size_t fewest =
      std::min({editDistance(a.substr(1), b.substr(1), most - 1), editDistance(a.substr(1), b, most - 1),
                editDistance(a, b.substr(1), most - 1)});
  if (a.size() > 1 && b.size() > 1 && sameLetter(a[0], b[1]) && sameLetter(a[1], b[0])) {
    fewest = std::min(fewest, editDistance(a.substr(2), b.substr(2), most - 1));
  }
  return fewest + 1;
}

/// "pos" for "position".
bool abbreviates(std::string_view part, std::string_view whole) {
  return part.size() >= 3 && std::ranges::equal(part, whole.substr(0, part.size()), sameLetter);
}

struct Letter {
  char32_t code = 0;
  bool accentsFollow = false;
};

Letter takeLetter(std::string_view& text) {
  const Utf8Character first = firstCharacter(text);
  Letter letter{first.length == 0 ? static_cast<unsigned char>(text[0]) : first.code};
  text.remove_prefix(std::max<std::size_t>(first.length, 1));
  while (!text.empty()) {
    // The combining accents, and the voicing marks of kana.
    const Utf8Character next = firstCharacter(text);
    if (next.length == 0 ||
        ((next.code < 0x300 || next.code > 0x36F) && next.code != 0x3099 && next.code != 0x309A))
      break;
    letter.accentsFollow = true;
    text.remove_prefix(next.length);
  }
  return letter;
}

std::wint_t lowerCaseOf(char32_t code) {
  static const auto unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return unicode != nullptr ? towlower_l(code, unicode) : std::towlower(code);
}

void appendEscaped(std::string& out, std::string_view text, bool inQuotes) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  while (!text.empty()) {
    const Utf8Character character = firstCharacter(text);
    if (character.length == 0) {
      appendUtf8(out, 0xFFFD);
    } else if (character.code >= ' ' && (!inQuotes || (character.code != '"' && character.code != '\\'))) {
      out.append(text.data(), character.length);
    } else if (const std::size_t i = kSpecial.find(text[0]); i != std::string_view::npos) {
      out.append({'\\', kEscapes[i]});
    } else {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    }
    text.remove_prefix(std::max<std::size_t>(character.length, 1));
  }
}

}  // namespace

bool lookAlike(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    Letter joined = takeLetter(a);
    Letter other = takeLetter(b);
    if (joined.accentsFollow) std::swap(joined, other);
    const bool same = joined.accentsFollow == other.accentsFollow
                          ? lowerCaseOf(joined.code) == lowerCaseOf(other.code)
                          : joined.code >= 0xC0;
    if (!same) return false;
  }
  return a.empty() && b.empty();
}

std::string lookalikeKey(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const Letter letter = takeLetter(name);
    const std::wint_t lower = lowerCaseOf(letter.code);
    // A letter with an accent after it looks like any letter that may include one.
    key += letter.accentsFollow || lower >= 0xC0 ? '?' : static_cast<char>(lower);
  }
  return key;
}

std::string quote(std::string_view text) {
  std::string out = "\"";
  appendEscaped(out, text, true);
  return out += '"';
}

std::string printable(std::string_view text) {
  std::string out;
  appendEscaped(out, text, false);
  return out;
}

std::string_view nearestName(std::string_view name, std::span<const std::string_view> candidates) {
  const std::size_t most = std::min<std::size_t>((name.size() + 1) / 3, 3);
  std::string_view best;
  std::size_t fewest = most + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate == name) continue;
    const std::size_t slips = editDistance(name, candidate, fewest - 1);
    if (slips == 0 || lookAlike(name, candidate)) return candidate;
    if (slips < fewest) {
      best = candidate;
      fewest = slips;
    }
  }
  if (!best.empty()) return best;
  for (const std::string_view candidate : candidates) {
    if (candidate != name && (abbreviates(name, candidate) || abbreviates(candidate, name))) return candidate;
  }
  return {};
}

std::string didYouMean(std::string_view name, std::span<const std::string_view> candidates) {
  const std::string_view nearest = nearestName(name, candidates);
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", quote(nearest));
}

std::string didYouMeanOrList(std::string_view name, std::span<const std::string_view> candidates,
                             std::string_view otherwise) {
  constexpr std::size_t kMostListed = 8;
  if (std::string hint = didYouMean(name, candidates); !hint.empty()) return hint;
  if (candidates.empty() || candidates.size() > kMostListed) return std::string(otherwise);
  return "; it has " + Value(Value::Array(candidates.begin(), candidates.end())).text();
}

std::optional<Vec3> parseHexColor(std::string_view text) {
  if ((text.size() != 4 && text.size() != 7) || text[0] != '#') return std::nullopt;
  unsigned rgb = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data() + 1, end, rgb, 16).ptr != end) return std::nullopt;
  if (text.size() == 4) return Vec3(rgb >> 8U, rgb >> 4U & 15U, rgb & 15U) * 17.F / 255.F;
  return Vec3(rgb >> 16U, rgb >> 8U & 255U, rgb & 255U) / 255.F;
}

std::vector<std::string_view> linesWithEnds(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

Location locationIn(const std::string& file, std::string_view text, std::size_t offset) {
  if (offset == std::string_view::npos) return {file};
  TextPosition position;
  position.advance(text.substr(0, offset));
  return {file, position.line, position.column};
}

Diagnostics placedIn(const std::string& path, const Error& error) {
  Diagnostics placed = error.diagnostics;
  for (Diagnostic& problem : placed) {
    if (problem.where.file.empty()) problem.where.file = path;
  }
  return placed;
}

}  // namespace diorama
