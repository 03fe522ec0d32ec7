/// Typed values, straight from a text or a Value. A wrong one is reported and passed over, and reading goes
/// on.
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
  /// How deep the value of one field may be.
  static constexpr int kValueDepth = 512;

  /// `path` is the file whose folder relative paths start in.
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
  struct ObjectKeys {
    const GivenFields& given;
    /// The object's name in messages.
    std::string_view holder;
    std::unique_ptr<std::unordered_set<std::string>> unknown;
  };

  /// The quick way through most keys: takes one that is known, new to the object, and written with no escape
  /// and no space before its colon. For any other it takes nothing and gives null.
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
  /// Null for a key that is unknown or repeated. That is reported, and its value is passed over.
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
