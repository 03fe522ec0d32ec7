#include "script/sandbox/pattern_cost.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <vector>

namespace diorama::lua {
namespace {

/// Lua refuses a pattern that makes it go deeper than 200.
constexpr int kMaxMatchDepth = 220;

bool inClass(unsigned char c, unsigned char name) {
  using Test = int (*)(int);
  constexpr std::string_view kNames = "acdglpsuwx";
  static constexpr std::array<Test, 10> kTests{isalpha, iscntrl, isdigit, isgraph, islower,
                                               ispunct, isspace, isupper, isalnum, isxdigit};
  const std::size_t index = kNames.find(static_cast<char>(std::tolower(name)));
  if (index == std::string_view::npos) return c == name;
  return (kTests[index](c) != 0) != (std::isupper(name) != 0);
}

/// `item` is one character, `.`, a class or a set.
bool fitsItem(unsigned char c, std::string_view item) {
  if (item.size() == 1) return item[0] == '.' || static_cast<unsigned char>(item[0]) == c;
  if (item[0] == '%') return inClass(c, item[1]);
  const bool negated = item[1] == '^';
  const std::string_view set = item.substr(negated ? 2 : 1, item.size() - (negated ? 3 : 2));
  const auto at = [&](std::size_t i) { return static_cast<unsigned char>(set[i]); };
  for (std::size_t i = 0; i < set.size(); ++i) {
    bool fits = at(i) == c;
    if (at(i) == '%' && i + 1 < set.size()) {
      fits = inClass(c, at(++i));
    } else if (i + 2 < set.size() && at(i + 1) == '-') {
      fits = at(i) <= c && c <= at(i + 2);
      i += 2;
    }
    if (fits) return !negated;
  }
  return negated;
}

/// The item that a pattern starts with; empty when it is malformed.
std::string_view firstItem(std::string_view pattern) {
  if (pattern.empty() || (pattern[0] != '%' && pattern[0] != '[')) return pattern.substr(0, 1);
  if (pattern[0] == '%') return pattern.size() < 2 ? std::string_view() : pattern.substr(0, 2);
  const std::size_t first = pattern.starts_with("[^") ? 2 : 1;
  for (std::size_t i = first; i < pattern.size(); i += pattern[i] == '%' ? 2 : 1) {
    if (pattern[i] == ']' && i > first) return pattern.substr(0, i + 1);
  }
  return {};
}

class TrialMatcher {
 public:
  using End = std::optional<std::size_t>;

  TrialMatcher(std::string_view text, std::uint64_t limit) : text_(text), limit_(limit) {}

  std::uint64_t steps() const { return steps_; }
  /// Whether it is past the limit, or has met what makes Lua raise an error.
  bool finished() const { return malformed_ || steps_ > limit_; }

  /// Where the match that starts at `at` ends.
  End match(std::size_t at, std::string_view pattern, int depth = 0) {
    malformed_ |= depth > kMaxMatchDepth;
    while (++steps_, !finished() && !pattern.empty()) {
      if (pattern[0] == '(' || pattern[0] == ')') return capture(at, pattern, depth + 1);
      if (pattern == "$") return at == text_.size() ? End(at) : End();
      if (pattern.size() > 1 && pattern[0] == '%' &&
          std::string_view("bf0123456789").find(pattern[1]) != std::string_view::npos) {
        const End end = special(at, pattern);
        if (!end) return {};
        at = *end;
        continue;
      }
      const std::string_view item = takeItem(pattern);
      const char repeat = pattern.empty() ? ' ' : pattern[0];
      if (std::string_view("*+-?").find(repeat) == std::string_view::npos) {
        if (!fits(at++, item)) return {};
        continue;
      }
      pattern.remove_prefix(1);
      if (fits(at, item)) {
        if (repeat != '?') return repeated(at, item, repeat, pattern, depth + 1);
        if (const End end = match(at + 1, pattern, depth + 1)) return end;
      } else if (repeat == '+') {
        return {};
      }
    }
    return at;
  }

 private:
  struct Capture {
    std::size_t start = 0;
    bool isPosition = false;
    End end{};
  };

  std::string_view takeItem(std::string_view& pattern) {
    const std::string_view item = firstItem(pattern);
    malformed_ |= item.empty();
    steps_ += item.size() / 8;
    pattern.remove_prefix(item.size());
    return item;
  }

  bool fits(std::size_t at, std::string_view item) {
    steps_ += 1 + item.size() / 8;
    return !finished() && at < text_.size() && fitsItem(text_[at], item);
  }

  End repeated(std::size_t at, std::string_view item, char repeat, std::string_view rest, int depth) {
    if (repeat == '-') {
      do {
        if (const End end = match(at, rest, depth)) return end;
      } while (fits(at++, item));
      return {};
    }
    std::size_t most = at;
    while (fits(most, item)) ++most;
    for (std::size_t next = most + 1; next-- > at + (repeat == '+' ? 1 : 0);) {
      if (const End end = match(next, rest, depth)) return end;
    }
    return {};
  }

  End capture(std::size_t at, std::string_view pattern, int depth) {
    const std::vector<Capture> before = captures_;
    if (pattern[0] == '(') captures_.push_back({at, pattern.starts_with("()")});
    const auto open =
        std::find_if(captures_.rbegin(), captures_.rend(), [](const Capture& c) { return !c.end; });
    malformed_ |= open == captures_.rend();
    if (pattern[0] == ')' && !malformed_) open->end = at;
    const End end = match(at, pattern.substr(1), depth);
    captures_ = before;
    return end;
  }

  /// Matches a balanced pair, a frontier or an earlier capture, and takes it off the pattern.
  End special(std::size_t at, std::string_view& pattern) {
    const char kind = pattern[1];
    pattern.remove_prefix(2);
    if (kind == 'f') {
      const std::string_view set = takeItem(pattern);
      const auto holds = [&](std::size_t i) { return fitsItem(i < text_.size() ? text_[i] : 0, set); };
      return !malformed_ && !holds(at - 1) && holds(at) ? End(at) : End();
    }
    if (kind == 'b') return balanced(at, pattern);
    const std::size_t index = kind - '1';
    malformed_ |= index >= captures_.size() || !captures_[index].end;
    if (malformed_) return {};
    const std::string_view earlier =
        text_.substr(captures_[index].start, *captures_[index].end - captures_[index].start);
    steps_ += earlier.size() / 8;
    return !captures_[index].isPosition && text_.substr(at).starts_with(earlier) ? End(at + earlier.size())
                                                                                 : End();
  }

  End balanced(std::size_t at, std::string_view& pattern) {
    malformed_ |= pattern.size() < 2;
    if (malformed_ || at >= text_.size() || text_[at] != pattern[0]) return {};
    const std::string_view pair = pattern.substr(0, 2);
    pattern.remove_prefix(2);
    for (std::size_t i = at + 1, open = 1; i < text_.size(); ++i, ++steps_) {
      if (text_[i] == pair[1] && --open == 0) return i + 1;
      if (text_[i] == pair[0] && pair[0] != pair[1]) ++open;
    }
    return {};
  }

  std::string_view text_;
  std::uint64_t limit_;
  std::uint64_t steps_ = 0;
  bool malformed_ = false;
  std::vector<Capture> captures_;
};

}  // namespace

std::uint64_t patternCost(std::string_view text, std::size_t start, std::string_view pattern, Search search,
                          std::uint64_t limit) {
  const bool anchored = search != Search::EachUnanchored && pattern.starts_with('^');
  if (anchored) pattern.remove_prefix(1);
  TrialMatcher matcher(text, limit);
  for (std::size_t at = start; at <= text.size() && !matcher.finished();) {
    const TrialMatcher::End end = matcher.match(at, pattern);
    if (anchored || (end && search == Search::First)) break;
    at = std::max(end.value_or(0), at + 1);
  }
  return matcher.steps();
}

}  // namespace diorama::lua
