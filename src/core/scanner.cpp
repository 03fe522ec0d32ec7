#include "core/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstring>
#include <limits>
#include <tuple>
#include <unordered_set>

#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diorama {
namespace {

/// For a number that no float type can hold: whether it is too large, rather than too small.
bool overflows(std::string_view number) {
  const std::size_t e = std::min(number.find_first_of("eE"), number.size());
  double exponent = 0;
  for (const char c : number.substr(e)) {
    if (c >= '0' && c <= '9') exponent = exponent * 10 + (c - '0');
  }
  if (number.find('-', e) != std::string_view::npos) exponent = -exponent;
  const auto point = static_cast<double>(std::min(number.find('.'), e));
  return point - static_cast<double>(number.find_first_of("123456789")) + exponent > 0;
}

template <class Real>
Real toReal(std::string_view number) {
  Real real = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), real).ec !=
      std::errc::result_out_of_range) {
    return real;
  }
  real = overflows(number) ? std::numeric_limits<Real>::infinity() : 0;
  return number[0] == '-' ? -real : real;
}

bool isWordByte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '+' || c == '-';
}

std::string_view firstWord(std::string_view text) {
  text = text.substr(0, 40);
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, isWordByte) - text.begin()));
}

/// Appends to `digits` those that start the next eight bytes, and gives their count. It has no branch that
/// depends on that count, which differs from number to number.
[[gnu::always_inline]] inline std::size_t gatherEight(const char* bytes, std::uint64_t& digits) {
  static constexpr std::array<std::uint32_t, 9> kScales{1,       10,        100,        1000,       10'000,
                                                        100'000, 1'000'000, 10'000'000, 100'000'000};
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  word ^= kEachByte * '0';
  const std::uint64_t aboveNine = ((word + kEachByte * (0x80 - 10)) | word) & (kEachByte * 0x80);
  const auto count = static_cast<std::size_t>(std::countr_zero(aboveNine)) / 8;
  if (count == 0) return 0;
  // With zeros in front, neighbours are joined into twos, then fours, then all eight.
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFF;
  word = (word * 10'000 + (word >> 32U)) & 0xFFFFFFFF;
  digits = digits * kScales[count] + word;
  return count;
}

bool startsConflictMarker(std::string_view text) {
  return text.starts_with("<<<<<<<") || text.starts_with("=======") || text.starts_with(">>>>>>>") ||
         text.starts_with("|||||||");
}

}  // namespace

double toDouble(std::string_view number) { return toReal<double>(number); }
float toFloat(std::string_view number) { return toReal<float>(number); }

Diagnostics locateProblems(std::vector<Problem> problems, std::string_view text, std::string_view file) {
  std::ranges::sort(problems, {}, [](const Problem& p) { return std::tie(p.offset, p.code, p.message); });
  Diagnostics diagnostics;
  TextPosition position;
  std::size_t counted = text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
  for (Problem& problem : problems) {
    if (problem.offset > counted) {
      position.advance(text.substr(counted, problem.offset - counted));
      counted = problem.offset;
    }
    diagnostics.push_back({problem.severity, std::string(problem.code),
                           Location{std::string(file), position.line, position.column},
                           std::move(problem.message)});
  }
  return diagnostics;
}

char Scanner::peekPastTrivia() {
  while (at_ != end_) {
    if (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r') {
      ++at_;
    } else if (*at_ != '/' || !passComment()) {
      return *at_;
    }
  }
  return 0;
}

bool Scanner::passComment() {
  const std::size_t start = offset();
  if (rest().starts_with("//")) {
    while (at_ != end_ && *at_ != '\n' && *at_ != '\r') passCharacter();
    return true;
  }
  if (!rest().starts_with("/*")) return false;
  for (at_ += 2; !rest().starts_with("*/"); passCharacter()) {
    if (at_ == end_) stop(start, "syntax", "this comment never ends; close it with */");
  }
  at_ += 2;
  return true;
}

void Scanner::passCharacter() {
  const auto byte = static_cast<unsigned char>(*at_);
  const std::size_t length = byte < 0x80 ? 1 : firstCharacter(rest()).length;
  if (length == 0) {
    stop(offset(), "syntax",
         fmt::format(
             "the byte 0x{:02X} is not UTF-8; if the file is in Latin-1 or Windows-1252, save it as UTF-8",
             byte));
  }
  at_ += length;
}

void Scanner::passRemarkComments() {
  const char* const start = at_;
  const char* last = at_;
  while (at_ != end_) {
    if (*at_ == ' ' || *at_ == '\t') {
      ++at_;
    } else if (*at_ == '/' && passComment()) {
      last = at_;
    } else {
      break;
    }
  }
  if (at_ == end_ || *at_ == '\n' || *at_ == '\r') return;
  at_ = *at_ == '}' || *at_ == ']' ? last : start;
}

std::string_view Scanner::unusualString(std::string& scratch) {
  const char* const first = at_;
  const char* copied = at_;
  scratch.clear();
  while (at_ == end_ || *at_ != '"') {
    if (at_ == end_ || *at_ == '\n' || *at_ == '\r') {
      stop(static_cast<std::size_t>(first - 1 - begin_), "syntax",
           R"(this string does not end on its line; close it with ", and write a line break as \n)");
    }
    if (static_cast<unsigned char>(*at_) < ' ') {
      stop(offset(), "syntax",
           fmt::format("a string cannot hold a control character; write it as {}",
                       *at_ == '\t' ? "\\t" : fmt::format("\\u{:04x}", static_cast<int>(*at_))));
    }
    if (*at_ == '\\') {
      scratch.append(copied, at_);
      escape(scratch);
      copied = at_;
    } else {
      passCharacter();
    }
  }
  const char* const last = at_++;
  if (copied == first) return {first, static_cast<std::size_t>(last - first)};
  return scratch.append(copied, last);
}

void Scanner::escape(std::string& out) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const std::size_t start = offset();
  if (const std::size_t i = kLetters.find(rest().size() > 1 ? at_[1] : ' '); i != std::string_view::npos) {
    out += kMeanings[i];
    at_ += 2;
    return;
  }
  char32_t code = codeUnit();
  if (code >= 0xD800 && code <= 0xDFFF) {
    const char32_t low = code < 0xDC00 && rest().starts_with("\\u") ? codeUnit() : 0;
    if (low < 0xDC00 || low > 0xDFFF) {
      stop(start, "syntax",
           "this escape is half of a surrogate pair; write both halves, or the character itself");
    }
    code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
  }
  appendUtf8(out, code);
}

char32_t Scanner::codeUnit() {
  unsigned code = 0;
  if (rest().size() < 6 || at_[1] != 'u' || std::from_chars(at_ + 2, at_ + 6, code, 16).ptr != at_ + 6) {
    stop(offset(), "syntax",
         R"(this backslash starts no escape; write a backslash as \\, or use / in a path)");
  }
  at_ += 6;
  return code;
}

std::string_view Scanner::number() {
  const std::string_view text = rest();
  std::size_t length = text[0] == '-' ? 1 : 0;
  const auto next = [&] { return length < text.size() ? text[length] : ' '; };
  const auto digits = [&] {
    const std::size_t first = length;
    while (isDigit(next())) ++length;
    return length - first;
  };
  const bool zero = next() == '0';
  const std::size_t whole = digits();
  bool valid = zero ? whole == 1 : whole > 0;
  if (next() == '.') {
    ++length;
    valid = digits() > 0 && valid;
  }
  if (next() == 'e' || next() == 'E') {
    ++length;
    if (next() == '+' || next() == '-') ++length;
    valid = digits() > 0 && valid;
  }
  if (!valid || isWordByte(next())) {
    stop(offset(), "syntax",
         fmt::format("{} is not a JSON number; write it like 12, -0.5 or 1e-3", quote(firstWord(text))));
  }
  at_ += length;
  return text.substr(0, length);
}

float Scanner::floatNumber() {
  // Digits below 2^24 and a power of ten up to 10^10 are exact floats, so one division rounds correctly.
  static constexpr std::array<float, 11> kPowers{1,    1e1F, 1e2F, 1e3F, 1e4F, 1e5F,
                                                 1e6F, 1e7F, 1e8F, 1e9F, 1e10F};
  constexpr std::ptrdiff_t kLookahead = 24;
  if (std::endian::native != std::endian::little || end_ - at_ < kLookahead) return toFloat(number());
  const bool negative = *at_ == '-';
  const char* const first = at_ + (negative ? 1 : 0);
  std::uint64_t digits = 0;
  const std::size_t whole = gatherEight(first, digits);
  const char* last = first + whole;
  bool plain = whole == 1 || (whole > 1 && *first != '0');
  std::size_t decimals = 0;
  if (*last == '.') {
    decimals = gatherEight(++last, digits);
    for (last += decimals; isDigit(*last) && decimals + 1 < kPowers.size(); ++decimals)
      digits = digits * 10 + static_cast<unsigned>(*last++ - '0');
    plain = plain && decimals > 0;
  }
  if (!plain || digits > 1U << 24U || (*last != ',' && *last != ']' && isWordByte(*last))) {
    return toFloat(number());
  }
  at_ = last;
  const float magnitude = static_cast<float>(static_cast<std::int32_t>(digits)) / kPowers[decimals];
  return negative ? -magnitude : magnitude;
}

Value Scanner::literal() {
  const std::string_view word = firstWord(rest());
  if (word != "true" && word != "false" && word != "null") unexpected("a value");
  at_ += word.size();
  return word == "null" ? Value() : Value(word == "true");
}

void Scanner::enter(int depth) {
  if (depth <= 0) stop(offset(), "limit", "brackets are nested too deeply here; make this value flatter");
}

Value Scanner::object(int depth, const ObjectCheck& check) {
  constexpr std::size_t kFew = 16;
  const std::size_t start = offset();
  Value result;
  Value::Object& list = result.editMembers();
  std::unordered_set<std::string> many;
  members([&](std::string_view name, std::size_t at) {
    if (list.size() == kFew && many.empty()) {
      for (const Value::Member& member : list) many.insert(member.first);
    }
    if (list.size() < kFew ? result.find(name) != nullptr : !many.emplace(name).second)
      reportRepeat(name, at);
    list.emplace_back(name, value(depth - 1, check));
  });
  if (check) check(result, start);
  return result;
}

Value Scanner::value(int depth, const ObjectCheck& check) {
  const char first = peek();
  if (first == '{' || first == '[') enter(depth);
  if (first == '{') return object(depth, check);
  if (first == '[') {
    Value::Array list;
    items([&] { list.push_back(value(depth - 1, check)); });
    return list;
  }
  if (first == '"') {
    std::string scratch;
    return string(scratch);
  }
  if (!startsNumber(first)) return literal();
  const std::string_view spelling = number();
  return Value::spelt(toDouble(spelling), spelling);
}

void Scanner::skip(int depth) {
  const char first = peek();
  if (first == '{' || first == '[') enter(depth);
  if (first == '{') {
    members([&](std::string_view, std::size_t) { skip(depth - 1); });
  } else if (first == '[') {
    items([&] { skip(depth - 1); });
  } else if (first == '"') {
    std::string scratch;
    string(scratch);
  } else if (startsNumber(first)) {
    number();
  } else {
    literal();
  }
}

void Scanner::finish() {
  peek();
  if (at_ != end_) unexpected("the end of the text");
}

void Scanner::report(std::size_t offset, std::string_view code, std::string message, Severity severity) {
  problems_.push_back({offset, code, std::move(message), severity});
}

void Scanner::reportRepeat(std::string_view key, std::size_t offset) {
  report(offset, "duplicate-key", fmt::format("{} is given twice in this object; keep one", quote(key)));
}

void Scanner::stop(std::size_t offset, std::string_view code, std::string message) {
  report(offset, code, std::move(message));
  throw Stopped();
}

void Scanner::missingSeparator(char close) { unexpected(fmt::format(R"("," or "{}")", close)); }

void Scanner::unexpected(std::string_view wanted) {
  const std::string_view found = rest();
  const std::size_t at = offset();
  if (found.empty()) stop(at, "syntax", fmt::format("expected {}, but the text ends here", wanted));
  if (startsConflictMarker(found)) {
    stop(at, "syntax",
         "this is a merge conflict marker; keep one side of each conflict and delete the markers");
  }
  passCharacter();
  const std::string_view word = firstWord(found);
  std::string shown = quote(word.empty() ? found.substr(0, offset() - at) : word);
  if (found[0] == '"') shown = "a string";
  if (const char32_t code = firstCharacter(found).code; code > 0x7E) {
    shown += fmt::format(" (U+{:04X})", static_cast<unsigned>(code));
  }
  std::string_view hint;
  if (word == "NaN" || word == "Infinity") {
    hint = "; JSON has only finite numbers";
  } else if (found[0] == '\'' ||
             (wanted == "a value" && std::isalpha(static_cast<unsigned char>(found[0])) != 0)) {
    hint = "; text goes in double quotes";
  } else if (wanted.starts_with("\",\"") && (found[0] == '"' || found[0] == '{' || startsNumber(found[0]))) {
    hint = "; add a comma before it";
  } else if (found[0] == '#') {
    hint = "; a comment starts with //";
  }
  stop(at, "syntax", fmt::format("expected {}, but found {}{}", wanted, shown, hint));
}

}  // namespace diorama
