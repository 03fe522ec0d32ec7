/// Typed values, straight from a text or a Value. A wrong one is reported and passed over, and reading goes
/// on.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/scanner.hpp"
#include "document/field_table.hpp"
#include "document/value_scanner.hpp"

namespace diorama {

/// `Input` is Scanner for text, or ValueScanner for a Value.
template <class Input>
class BasicFieldReader {
 public:
  /// How deep the value of one field may be.
  static constexpr int kValueDepth = 512;

  /// `path` is the file whose folder relative paths start in.
  BasicFieldReader(Input input, std::string_view path, int formatVersion)
      : scanner(std::move(input)), version(formatVersion), path_(path) {}

  /// Reads an object whose known fields are `given.rows`: `visit(row, offset of the key)` reads each value.
  /// The scanner must be at its brace.
  template <class Visit>
  void fields(GivenFields& given, const Visit& visit) {
    const FieldList rows = given.rows;
    const std::string_view holder = name_;
    std::optional<std::unordered_set<std::string>> unknownKeys;
    scanner.members([&](std::string_view key, std::size_t at) {
      const FieldSpec* row = rows.begin();
      std::size_t index = 0;
      for (; row != rows.end() && !sameName(row->name.key, key); ++row) ++index;
      if (row == rows.end() || row->version > version) {
        if (!unknownKeys) unknownKeys.emplace();
        if (unknownKeys->emplace(key).second) {
          unknown(key, at, holder, rows);
        } else {
          repeated(key, at);
        }
      } else if ((given.mask >> index & 1U) != 0) {
        repeated(key, at);
      } else {
        given.mask |= 1U << index;
        given.offsets[index] = static_cast<std::uint32_t>(at);
        name_ = row->name.key;
        visit(*row, at);
      }
    });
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
  void skip() { scanner.skip(kValueDepth); }

  bool boolean();
  float number(const NumberRange& range);
  int wholeNumber(const NumberRange& range);
  /// Reads an array of at most `out.size()` numbers and gives their count. When the value is anything else
  /// it gives 0, reports nothing, and leaves the scanner anywhere.
  std::size_t numbers(std::span<float> out, const NumberRange& range);
  Vec3 vector();
  Vec3 scale();
  /// `count` receives how many numbers were written.
  Vec3 size(const NumberRange& range, std::size_t& count);
  Quat quaternion();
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
  /// The value that was just read, which started at `offset`, as it is written.
  Value valueAt(std::size_t offset);

  Input scanner;
  /// Fields that a later version of the format brought are unknown.
  int version;

 private:
  static bool sameName(std::string_view known, std::string_view key) {
    const std::size_t size = known.size();
    if (size != key.size()) return false;
    if (size < 4 || size > 12) return known == key;
    // A compare of a fixed size needs no call.
    const auto sameAt = [&](std::size_t at) { return std::memcmp(&known[at], &key[at], 4) == 0; };
    return sameAt(0) && sameAt(size - 4) && sameAt(size / 2 - 2);
  }
  void unknown(std::string_view key, std::size_t at, std::string_view holder, FieldList rows);
  void repeated(std::string_view key, std::size_t at);

  std::string_view path_;
  std::string_view name_;
};

extern template class BasicFieldReader<Scanner>;
extern template class BasicFieldReader<ValueScanner>;
using FieldReader = BasicFieldReader<Scanner>;

}  // namespace diorama
