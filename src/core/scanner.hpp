/// Reads JSON with comments and trailing commas token by token, and knows where each token stands.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// A diagnostic whose line and column have not been counted yet.
struct Problem {
  std::size_t offset = 0;
  std::string_view code;
  std::string message;
  Severity severity = Severity::Error;
};

/// Converts offsets to lines and columns in one pass over the text. The result is in the order of the text.
Diagnostics locateProblems(std::vector<Problem> problems, std::string_view text, std::string_view file);

/// Correctly rounded from JSON text. A number out of range is infinite or zero.
double toDouble(std::string_view number);
float toFloat(std::string_view number);

/// ```
/// Scanner scanner(text);
/// scanner.attempt([&] { scanner.members([&](std::string_view key, std::size_t at) { scanner.skip(); }); });
/// ```
class Scanner {
 public:
  /// 256 nodes, each added by an override of the last, are 1,026 levels. The rest is for their values.
  static constexpr int kMaxDepth = 1600;
  /// Sees each object that `value` has read, and where it starts.
  using ObjectCheck = std::function<void(const Value& object, std::size_t offset)>;

  explicit Scanner(std::string_view text, std::size_t offset = 0)
      : begin_(text.data()), at_(begin_ + offset), end_(begin_ + text.size()) {}

  /// Runs `read`. A syntax error or a limit ends it early, is added to the problems, and gives false.
  template <class Read>
  bool attempt(const Read& read) {
    try {
      read();
      return true;
    } catch (const Stopped&) {
      return false;
    }
  }

  std::string_view text() const { return {begin_, static_cast<std::size_t>(end_ - begin_)}; }
  std::size_t offset() const { return static_cast<std::size_t>(at_ - begin_); }
  void seek(std::size_t offset) { at_ = begin_ + offset; }

  /// Passes spaces and comments, and gives the first byte of the next token; 0 at the end.
  [[gnu::always_inline]] char peek() {
    if (at_ != end_ && *at_ == ' ') ++at_;
    if (at_ != end_ && *at_ > ' ' && *at_ != '/') return *at_;
    return peekPastTrivia();
  }
  /// Where the next token starts.
  std::size_t tokenOffset() {
    peek();
    return offset();
  }
  /// Takes the next token if it is this punctuation.
  [[gnu::always_inline]] bool take(char punctuation) {
    if (peek() != punctuation) return false;
    ++at_;
    return true;
  }
  static bool startsNumber(char c) { return c == '-' || isDigit(c); }

  /// Reads a string; the scanner must be at its quote. The result is a view of the text, or of `scratch` if
  /// it has escapes.
  [[gnu::always_inline]] std::string_view string(std::string& scratch) {
    const char* const first = ++at_;
    const char* const last = endOfPlainText(first);
    if (last == end_ || *last != '"') return unusualString(scratch);
    at_ = last + 1;
    return {first, static_cast<std::size_t>(last - first)};
  }
  /// Reads a member's name and its colon.
  [[gnu::always_inline]] std::string_view key(std::string& scratch) {
    if (peek() != '"') unexpected("a key in double quotes, or \"}\"");
    const std::string_view name = string(scratch);
    if (!take(':')) unexpected("\":\" after the key");
    return name;
  }
  /// Call it after a member or an item. Consumes the comma, or else requires that `close` comes next.
  [[gnu::always_inline]] void separator(char close) {
    if (!take(',') && peek() != close) missingSeparator(close);
  }
  /// Reads a number and returns its text. The scanner must be at the number.
  std::string_view number();
  /// Reads a number as the nearest float. The scanner must be at the number.
  float floatNumber();

  /// Reads an object; the scanner must be at its `{`. `visit(key, offset of the key)` must read or skip each
  /// value.
  template <class Visit>
  void members(const Visit& visit) {
    std::string scratch;
    for (++at_; !take('}'); separator('}')) {
      const std::size_t at = offset();
      visit(key(scratch), at);
    }
  }
  /// Reads an array; the scanner must be at its `[`. `visit()` must read or skip each item.
  template <class Visit>
  void items(const Visit& visit) {
    for (++at_; !take(']'); separator(']')) visit();
  }

  /// Reads any value, nested at most `depth` levels. A repeated key is reported.
  Value value(int depth = kMaxDepth, const ObjectCheck& check = {});
  /// Skips a value, checking only its syntax.
  void skip(int depth = kMaxDepth);
  /// Requires that only whitespace and comments are left.
  void finish();

  /// Passes the comments that belong to what was just read: the rest of its line, if that holds no other
  /// member. It stops before the line's end.
  void passRemark() {
    if (at_ != end_ && *at_ != '\n' && *at_ != '"') passRemarkComments();
  }

  void report(std::size_t offset, std::string_view code, std::string message,
              Severity severity = Severity::Error);
  void reportRepeat(std::string_view key, std::size_t offset);
  /// Reports an error, and ends the enclosing `attempt`.
  [[noreturn]] void stop(std::size_t offset, std::string_view code, std::string message);
  std::vector<Problem>& problems() { return problems_; }

 private:
  struct Stopped : std::exception {};

  /// The first byte from `at` on that does not stand for itself in a string. Within eight bytes of the text's
  /// end, it may give an earlier one.
  [[gnu::always_inline]] const char* endOfPlainText(const char* at) const {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    for (std::uint64_t word = 0; std::endian::native == std::endian::little && end_ - at >= 8; at += 8) {
      std::memcpy(&word, at, sizeof word);
      // Flipping bit 1 puts the quote just above the control characters. A byte that is too small borrows,
      // which sets its top bit; what the borrow does to later bytes does not matter.
      const std::uint64_t quoteOrControl = (word ^ kEachByte * 2) - kEachByte * 0x21;
      const std::uint64_t backslash = (word ^ kEachByte * '\\') - kEachByte;
      const std::uint64_t special = (quoteOrControl | backslash | word) & kEachByte * 0x80;
      if (special != 0) return at + std::countr_zero(special) / 8;
    }
    return at;
  }

  static bool isDigit(char c) { return c >= '0' && c <= '9'; }
  std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }
  char peekPastTrivia();
  bool passComment();
  void passCharacter();
  void passRemarkComments();
  std::string_view unusualString(std::string& scratch);
  void escape(std::string& out);
  char32_t codeUnit();
  Value literal();
  Value object(int depth, const ObjectCheck& check);
  void enter(int depth);
  [[noreturn]] void unexpected(std::string_view wanted);
  [[noreturn]] void missingSeparator(char close);

  const char* begin_;
  const char* at_;
  const char* end_;
  std::vector<Problem> problems_;
};

}  // namespace diorama
