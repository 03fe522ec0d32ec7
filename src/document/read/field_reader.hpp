/// Reads typed values directly from a text or a Value. An invalid value is reported and skipped, and reading
/// continues.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/scanner.hpp"
#include "document/format/field_table.hpp"
#include "document/read/value_scanner.hpp"

namespace diorama {

/// `Input` is Scanner for text, or ValueScanner for a Value.
template <class Input>
class BasicFieldReader {
 public:
  /// The deepest nesting allowed in one field's value.
  static constexpr int kValueDepth = 512;

  /// `path` is the file being read; relative paths start in its folder.
  BasicFieldReader(Input input, std::string_view path, int formatVersion)
      : scanner(std::move(input)), version(formatVersion), path_(path) {}

  /// Reads an object whose known fields are `given.rows`: `visit(row, offset of the key)` reads each value.
  /// The scanner must be at its brace.
  template <class Visit>
  void fields(GivenFields& given, const Visit& visit) {
    ObjectKeys keys{given, name_, nullptr};
    const auto read = [&](const FieldSpec* row, std::size_t at) {
      if (row == nullptr) return;
      const auto index = static_cast<std::size_t>(row - given.rows.begin());
      given.mask |= 1U << index;
      given.offsets[index] = static_cast<std::uint32_t>(at);
      name_ = row->name.key;
      visit(*row, at);
    };
    if constexpr (std::is_same_v<Input, Scanner>) {
      for (scanner.take('{'); !scanner.take('}'); scanner.separator('}')) {
        const std::size_t at = scanner.offset();
        const FieldSpec* const row = takeUsualKey(given);
        read(row != nullptr ? row : takeAnyKey(keys), at);
      }
    } else {
      scanner.members([&](std::string_view key, std::size_t at) { read(rowOf(key, at, keys), at); });
    }
  }

  /// Reads an object with arbitrary keys: `visit(key, offset of the key)` reads each value.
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

  /// Sets the name that messages use for the next value. The string must stay alive while that value is read.
  void name(std::string_view name) { name_ = name; }
  /// Whether the next value starts with `first`. If not, it is reported and skipped.
  bool expect(char first, std::string_view wanted) {
    if (scanner.peek() == first) return true;
    reject(scanner.offset(), wanted);
    return false;
  }
  /// Reports that the value at `offset` is not what `wanted` describes, and skips it.
  void reject(std::size_t offset, std::string_view wanted);
  void error(std::size_t offset, std::string message);
  void noEffect(std::size_t offset, std::string message);
  void skip() { scanner.skip(kValueDepth); }

  bool boolean();
  float number(const NumberRange& range);
  int wholeNumber(const NumberRange& range);
  /// Reads an array of at most `out.size()` numbers, and returns their count. For any other value it returns
  /// 0, reports nothing, and leaves the scanner's position unspecified.
  std::size_t numbers(std::span<float> out, const NumberRange& range);
  /// Reads a number, or true as 1 and false as 0.
  float strength(const NumberRange& range);
  Vec2 pair();
  Vec3 vector();
  /// The vector that was just read from `offset`, with all the digits of its far coordinates.
  DVec3 farVector(std::size_t offset, Vec3 floats);
  Vec3 scale();
  /// Reads a mesh's size. `count` receives how many numbers the text gave.
  Vec3 size(const NumberRange& range, std::size_t& count);
  Quat quaternion();
  Vec3 color();
  /// Reads a string that must not be empty.
  std::string text(std::string_view wanted);
  std::vector<std::string> texts();
  /// Reads a path, and joins it to the file's folder.
  std::string joinedPath();
  /// Reads a string and returns its index in the field's choices; nothing if it is not one of them.
  std::optional<std::size_t> choice(const FieldSpec& field);
  /// Reads any JSON value, and validates its `$ref`, `$asset` and `$expr` forms.
  Value data();
  /// The value that was just read, which started at `offset`, as it is written.
  Value valueAt(std::size_t offset);
  /// Reports a `$` form that does not take a string and stand alone in its object.
  void checkForm(const Value& object, std::size_t offset);
  /// Where the next value stands, for `hasKey`.
  auto mark() {
    if constexpr (std::is_same_v<Input, Scanner>) {
      return scanner.offset();
    } else {
      return &scanner.current();
    }
  }
  using Mark = std::conditional_t<std::is_same_v<Input, Scanner>, std::size_t, const Value*>;
  /// Whether the object at a mark has a key. It looks ahead, and moves nothing.
  bool hasKey(Mark object, std::string_view key) const;

  Input scanner;
  /// The file's format version. Fields from later versions count as unknown.
  int version;
  /// Whether a `$param` or an `$expr` may stand for the value of a built-in field, as one may from version 2.
  bool takesBindings = true;

 private:
  struct ObjectKeys {
    const GivenFields& given;
    /// The object's name in messages.
    std::string_view holder;
    std::unique_ptr<std::unordered_set<std::string>> unknown;
  };

  /// The fast path for most keys: consumes a key that is known, not repeated, and written with no escape and
  /// no space before its colon. For any other key it consumes nothing and returns null.
  [[gnu::always_inline]] const FieldSpec* takeUsualKey(const GivenFields& given)
    requires std::is_same_v<Input, Scanner>
  {
    const std::size_t at = scanner.offset();
    TextChunk text;
    if (scanner.text().size() - at < sizeof(text)) return nullptr;
    std::memcpy(text.data(), scanner.text().data() + at, sizeof(text));
    for (const FieldSpec& row : given.rows) {
      if (!row.name.starts(text)) continue;
      if (row.version > version || (given.mask >> (&row - given.rows.begin()) & 1U) != 0) break;
      scanner.seek(at + row.name.key.size() + 3);
      return &row;
    }
    return nullptr;
  }
  const FieldSpec* takeAnyKey(ObjectKeys& keys)
    requires std::is_same_v<Input, Scanner>;
  /// The table's row for a key. For an unknown or repeated key it reports that, skips the value and returns
  /// null.
  const FieldSpec* rowOf(std::string_view key, std::size_t at, ObjectKeys& keys);
  void unknown(std::string_view key, std::size_t at, std::string_view holder, FieldList rows);
  void repeated(std::string_view key, std::size_t at);

  std::string_view path_;
  std::string_view name_;
};

extern template class BasicFieldReader<Scanner>;
extern template class BasicFieldReader<ValueScanner>;
using FieldReader = BasicFieldReader<Scanner>;

}  // namespace diorama
