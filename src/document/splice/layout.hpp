/// Lays out the whitespace, commas and comments around a member that is added or removed, for fields and
/// nodes alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/splice/text_style.hpp"

namespace diorama {

/// The text between two members of an object, which a splice may rewrite.
struct Gap {
  /// The tail of the previous member; for the first gap, the comment after the opening brace.
  std::string left;
  /// The lead of the next member; for the last gap, the text before the closing brace.
  std::string right;
  bool first = false;
  bool last = false;
  /// The lead of the previous member.
  std::string previousLead;
  /// The indentation of the line on which the object opens.
  std::string outerMargin;
  /// Whether the object, if it is empty, gives its first member a line of its own.
  bool prefersLines = false;
};

/// The comments that belong to a member.
struct MemberComments {
  /// The text from the first comment above the member up to its key.
  std::string above;
  /// The text after the value, without the comma.
  std::string after;
  /// The indentation of the comments' continuation lines.
  std::string margin;
  bool blankLineAbove = false;
};

/// The text to write before and after a new member.
struct InsertionContext {
  std::string lead;
  std::string tail;
  /// The indentation of the new member's line.
  std::string margin;
  bool ownLine = false;
};

/// Rewrites the gap to make room for a member with these comments, and returns the text to put around the
/// member.
InsertionContext openGap(Gap& gap, const MemberComments& memberComments, const TextStyle& textStyle);
/// The comments that belong to a member with this lead and tail.
MemberComments commentsOf(std::string_view lead, std::string_view tail);
/// Rewrites the gap for a member's removal, and returns the member's comments. A comment separated from the
/// member by a blank line does not belong to it, and stays.
MemberComments closeGap(Gap& gap, std::string_view lead, std::string_view tail, const TextStyle& textStyle);
/// Puts orphaned comments into the gap, on lines of their own.
void leaveComments(Gap& gap, std::string_view trivia, const TextStyle& textStyle);

/// Breaks the line if a `//` comment at the end of `left` would otherwise swallow the right side of the gap.
void guardRight(std::string_view left, Gap& gap, std::string_view margin, const TextStyle& textStyle);
/// Prepends a line break and `margin`, unless the text already starts with a line break.
void startOnNewLine(std::string& text, std::string_view margin, const TextStyle& textStyle);

/// Replaces the indentation `from` by `to` at the start of each line except the first.
std::string reindented(std::string_view text, std::string_view from, std::string_view to);
/// Reformats text from another file with this file's line ends and indentation, for a line indented by
/// `margin`.
std::string laidOutAnew(std::string_view text, std::string_view margin, const JsonStyle& style);

/// The indentation of the last line.
std::string_view lastMargin(std::string_view text);
std::string_view trimmedLeft(std::string_view text);
std::string_view trimmedRight(std::string_view text);
inline bool hasLineBreak(std::string_view text) { return text.find('\n') != std::string_view::npos; }
bool startsWithBlankLine(std::string_view text);
/// The comments in `trivia`, which may hold only whitespace, comments and commas.
std::vector<std::string_view> commentsIn(std::string_view trivia);
bool endsInLineComment(std::string_view trivia);
/// The offset of the comma in a tail; npos if it has none.
std::size_t commaIn(std::string_view tail);
/// A tail without its comma, which leaves its comments.
std::string withoutComma(std::string_view tail);

}  // namespace diorama
