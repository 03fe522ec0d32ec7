/// Typed values, straight from the text. A wrong one is reported and passed over, and reading goes on.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "core/scanner.hpp"

namespace diorama {

struct NumberRange {
  static constexpr float kLargest = std::numeric_limits<float>::max();
  static constexpr float kSmallest = std::numeric_limits<float>::min();

  float least;
  float most;
  std::string_view wanted;

  bool holds(float number) const { return number >= least && number <= most; }
};

inline constexpr NumberRange kAnyNumber{-NumberRange::kLargest, NumberRange::kLargest, "a number"};
inline constexpr NumberRange kNotNegative{0, NumberRange::kLargest, "a number, 0 or more"};
inline constexpr NumberRange kAboveZero{NumberRange::kSmallest, NumberRange::kLargest, "a number above 0"};
inline constexpr NumberRange kZeroToOne{0, 1, "a number from 0 to 1"};

/// The fields that an object gave, by their index among its known names.
template <std::size_t N>
struct GivenFields {
  std::uint32_t mask = 0;
  /// Where each key stands.
  std::array<std::uint32_t, N> at{};

  bool has(std::size_t field) const { return (mask >> field & 1U) != 0; }
};

class FieldReader {
 public:
  /// How deep the value of one field may be.
  static constexpr int kValueDepth = 512;

  FieldReader(std::string_view text, std::string_view path) : scanner(text), path_(path) {}

  /// Reads an object whose known fields are `names`: `visit(index, offset of the key)` reads each value.
  template <std::size_t N, class Visit>
  GivenFields<N> fields(const std::array<std::string_view, N>& names, const Visit& visit) {
    GivenFields<N> given;
    if (!expect('{', "an object")) return given;
    const std::string_view holder = name_;
    std::optional<std::unordered_set<std::string>> strangers;
    scanner.members([&](std::string_view key, std::size_t at) {
      std::size_t field = 0;
      while (field < N && !sameName(names[field], key)) ++field;
      if (field == N) {
        if (!strangers) strangers.emplace();
        if (strangers->emplace(key).second) {
          unknown(key, at, holder, names);
        } else {
          repeated(key, at);
        }
      } else if (given.has(field)) {
        repeated(key, at);
      } else {
        given.mask |= 1U << field;
        given.at[field] = static_cast<std::uint32_t>(at);
        name_ = names[field];
        visit(field, at);
      }
    });
    return given;
  }

  /// Reads an object whose keys are the author's: `visit(key, offset of the key)` reads each value.
  template <class Visit>
  void entries(std::string_view wanted, const Visit& visit) {
    if (!expect('{', wanted)) return;
    std::optional<std::string> first;
    std::unordered_set<std::string> others;
    scanner.members([&](std::string_view key, std::size_t at) {
      if (first && (key == *first || !others.emplace(key).second)) return repeated(key, at);
      if (!first) first = key;
      name_ = key;
      visit(key, at);
    });
  }

  /// Names the value that comes next in messages. The text must outlive the reading of it.
  void name(std::string_view name) { name_ = name; }
  /// Whether the next value starts with `first`. If not, it is reported and passed over.
  bool expect(char first, std::string_view wanted) {
    if (scanner.peek() == first) return true;
    reject(scanner.offset(), wanted);
    return false;
  }
  /// Reports the value at `offset` as not what is `wanted`, and goes on after it.
  void reject(std::size_t offset, std::string_view wanted);
  void error(std::size_t offset, std::string message);
  void noEffect(std::size_t offset, std::string message);
  void unknown(std::string_view key, std::size_t at, std::string_view holder,
               std::span<const std::string_view> names);
  void skip() { scanner.skip(kValueDepth); }

  bool boolean();
  float number(const NumberRange& range);
  int wholeNumber(int least, int most);
  /// Reads an array of at most `out.size()` numbers and gives their count. When the value is anything else
  /// it gives 0, reports nothing, and leaves the scanner anywhere.
  std::size_t numbers(std::span<float> out, const NumberRange& range);
  Vec3 vector();
  Vec3 color();
  /// Not empty.
  std::string text(std::string_view wanted);
  std::vector<std::string> texts();
  /// A path, joined to the file's folder.
  std::string joinedPath();
  /// The index of the string among `choices`; nothing when it is wrong.
  std::optional<std::size_t> choice(std::span<const std::string_view> choices);
  /// Any JSON, with its `$ref`, `$asset` and `$expr` forms checked.
  Value data();

  Scanner scanner;

 private:
  static bool sameName(std::string_view known, std::string_view key) {
    const std::size_t size = known.size();
    if (size != key.size()) return false;
    if (size < 4 || size > 12) return known == key;
    // A compare of a fixed size needs no call.
    const auto sameAt = [&](std::size_t at) { return std::memcmp(&known[at], &key[at], 4) == 0; };
    return sameAt(0) && sameAt(size - 4) && sameAt(size / 2 - 2);
  }
  void repeated(std::string_view key, std::size_t at);

  std::string_view path_;
  std::string_view name_;
};

}  // namespace diorama
