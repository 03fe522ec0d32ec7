/// The piece of a file's text that one node owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// Marks where the nodes of one `children` or `nodes` map are cut out of their parent's text, or where the
/// inside of `root` is cut out of the file's.
struct ChildrenGap {
  /// The byte that stands in for the nodes. It ends a `//` comment, so the parent's text is valid by itself.
  static constexpr char kFiller = '\r';

  /// The offset of the map's opening brace.
  std::uint32_t brace = 0;
  std::uint32_t filler = 0;
  /// The index of the override that has this map; -1 for the node's own `children`.
  std::int32_t holder = -1;
};

struct HeldText {
  std::string text;
  std::vector<ChildrenGap> childrenGaps;
};

/// One node's own text: the lead (whitespace and comments before the key), `"key": {…}`, and the tail (the
/// comma, and comments up to the line's end). The file's own entry has no key.
struct Entry {
  /// A view of the bytes that were parsed, or of `held`.
  std::string_view text;
  std::uint32_t keyAt = 0;
  std::uint32_t valueEnd = 0;
  std::shared_ptr<const HeldText> held;
  /// Whether reading the text gives warnings.
  bool warns = false;

  std::string_view lead() const { return text.substr(0, keyAt); }
  std::string_view body() const { return text.substr(keyAt, valueEnd - keyAt); }
  std::string_view tail() const { return text.substr(valueEnd); }
  std::span<const ChildrenGap> childrenGaps() const {
    return held ? std::span(held->childrenGaps) : std::span<const ChildrenGap>();
  }
  std::size_t valueAt() const;
};

/// Where an entry stands in the text that was parsed.
struct EntryRange {
  std::uint32_t begin = 0;
  std::uint32_t keyAt = 0;
  std::uint32_t valueEnd = 0;
  std::uint32_t end = 0;
};

/// The range of one map's nodes in the text that was parsed: the text that a ChildrenGap leaves out.
struct Cut {
  std::size_t brace = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::int32_t holder = -1;
};

/// Makes an entry: a view of `source` if there are no cuts, or else a copy with a ChildrenGap for each cut.
Entry entryOf(std::string_view source, const EntryRange& range, std::span<const Cut> cuts);

/// An entry while it is being changed.
struct Draft {
  std::string text;
  std::uint32_t keyAt = 0;
  std::uint32_t valueEnd = 0;
  std::vector<ChildrenGap> childrenGaps;
  bool warns = false;

  explicit Draft(const Entry& entry);

  std::size_t valueAt() const;
  /// Replaces a range of the key or value, and drops each ChildrenGap inside that range.
  void replace(std::size_t begin, std::size_t end, std::string_view with);
  void setLead(std::string_view lead);
  void setTail(std::string_view tail);
  /// Replaces the indentation `from` by `to` on every line of the key and value.
  void indentBody(std::string_view from, std::string_view to);
  Entry finish() &&;
};

}  // namespace diorama
