/// Edits the fields in one node's own text, without validating the result as a node.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "document/document.hpp"
#include "document/splice/layout.hpp"
#include "document/splice/text_tree.hpp"
#include "document/storage/entry.hpp"

namespace diorama {

/// Fails for a value that no file can hold: a live node, NaN, infinity, or text that is not UTF-8.
Result<> checkWritable(const Value& value);

/// Where whitespace and comments stand around a member: before it, after it, and just inside its brackets.
enum class TriviaPlace : std::uint8_t { Above, After, Opening, Closing };

/// Any number of changes cost one scan of the node's text, plus the size of each change.
class FieldSplices {
 public:
  /// `margin` is the indentation of the line on which the entry starts.
  FieldSplices(const Entry& entry, const TextStyle& textStyle, std::string margin)
      : tree_(entry, std::move(margin)), textStyle_(textStyle) {}

  /// These work like the Document functions of the same names. A call that fails changes nothing.
  Result<> set(const FieldPath& path, const Value& value);
  void unset(const FieldPath& path, std::size_t keep);
  Result<> rename(const FieldPath& path, std::string_view name);

  /// Sets a value from valid JSON text that stood on a line indented by `margin`. In this call and those
  /// below, an empty path is the node itself.
  Result<> setText(const FieldPath& path, std::string_view text, std::string_view margin);
  /// Rewrites the whitespace and comments at one place: `change(trivia, indentation for comments)` returns
  /// the new text. It does nothing if the member is missing.
  void editTrivia(const FieldPath& path, TriviaPlace where,
                  const std::function<std::string(std::string_view, const std::string&)>& change);

  bool has(const FieldPath& path) { return find(path) != nullptr; }
  /// Whether the first of two members of one object stands before the second. Both must exist.
  bool precedes(const FieldPath& first, const FieldPath& second) {
    return find(first)->order < find(second)->order;
  }
  bool isEmptyObject(const FieldPath& path);
  /// The text of a value, in which a map of nodes is empty; "" when there is no such value.
  std::string text(const FieldPath& path);
  std::optional<Value> value(const FieldPath& path);

  /// The node's text with the changes so far.
  Draft draft() const { return tree_.join(); }

 private:
  TextMember* find(const FieldPath& path);
  Gap gapBetween(TextMember& container, const TextMember* previous, const TextMember* next);
  void add(TextMember& container, const std::string& key, const Value& value);
  /// Gives lines to the members of each object on the path that has outgrown its one line.
  void breakLongLines(const FieldPath& path);
  void breakIfLong(TextMember& container);
  void overwrite(TextMember& member, const Value& value);
  bool overwriteMembers(TextMember& container, const Value& value);

  TextTree tree_;
  TextStyle textStyle_;
};

/// The path of the map of nodes that opens at `brace` in an entry's text.
FieldPath pathOfChildrenGap(const Entry& entry, std::size_t brace);

}  // namespace diorama
