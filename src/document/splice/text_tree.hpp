/// One node's own text as a syntax tree that keeps every byte. An object or array is split into its members
/// when something first looks inside it, so many changes cost one scan of the text and one join.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "document/splice/layout.hpp"
#include "document/storage/entry.hpp"

namespace diorama {

struct TextContainer;

/// A member of an object, an item of an array, or the node itself. Its text is its four pieces in order.
struct TextMember {
  /// The member's key; for an array item, its index.
  std::string key;
  /// The lead and the tail are as in Entry. `keyText` runs from the key up to the value.
  std::string_view lead, keyText, value, tail;
  /// The enclosing member; null for the node itself.
  TextMember* parent = nullptr;
  /// A sort key that increases along the parent's members.
  std::uint32_t order = 0;
  /// Null until the value is split. From then on only the first character of `value` is current.
  std::unique_ptr<TextContainer> inside;

  bool isObject() const { return value[0] == '{'; }
  bool isArray() const { return value[0] == '['; }
};

/// The text between a pair of brackets.
struct TextContainer {
  /// The comment on the opening bracket's line, ChildrenGap::kFiller in a map of nodes, and the trivia before
  /// the closing bracket.
  std::string_view head, filler, closing;
  std::map<std::uint32_t, TextMember> members;
  std::multimap<std::string_view, TextMember*> byKey;
  /// The `order` of every member that holds a line break. It may list other members too.
  std::set<std::uint32_t> multiline;
};

class TextTree {
 public:
  /// `margin` is the indentation of the line on which the entry starts.
  TextTree(const Entry& entry, std::string margin);
  TextTree(const TextTree&) = delete;
  TextTree& operator=(const TextTree&) = delete;

  TextMember& root() { return root_; }
  /// The members of an object or an array.
  TextContainer& open(TextMember& container);
  /// Null when there is no such member, or `container` is a plain value.
  TextMember* find(TextMember& container, std::string_view key);
  /// The neighbours of a member; null at either end.
  static TextMember* before(const TextMember& member);
  static TextMember* after(const TextMember& member);
  /// Whether the value is a `children` or `nodes` map, whose nodes have entries of their own.
  bool isChildrenGap(const TextMember& member) const;

  std::string valueText(const TextMember& member) const;
  bool valueHasLineBreak(TextMember& member);
  /// The indentation of the line on which the member's value starts.
  std::string marginOf(TextMember& member);

  /// The trivia between two members of `container`. Null stands for a bracket.
  Gap gapBetween(TextMember& container, const TextMember* previous, const TextMember* next);
  /// Sets the trivia between two neighbours, split into tail and lead as the parser would split it.
  void setTrivia(TextMember& container, TextMember* previous, TextMember* next, std::string trivia);
  /// Replaces one piece of a member, or of its container.
  void setPiece(TextMember& member, std::string_view& piece, std::string text);
  void setValue(TextMember& member, std::string text);
  void setKey(TextMember& member, std::string key, std::string keyText);
  /// Adds a member with no text yet. It goes last, or before `last` if given, which must be the last member.
  TextMember& append(TextMember& container, TextMember* last);
  static void erase(TextMember& member);

  /// The whole text as it now is.
  Draft join() const;

 private:
  std::optional<std::string_view> lastLineOfValue(TextMember& member);
  std::optional<std::string_view> lastLineBefore(TextContainer& container, std::uint32_t order);

  Draft original_;
  std::string margin_;
  TextMember root_;
  /// Owns the pieces that are not views of `original_`.
  std::deque<std::string> added_;
};

}  // namespace diorama
