/// The spaces, commas and comments around a member that comes or goes. Fields and nodes share these rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/splice/text_style.hpp"

namespace diorama {

/// The text between two members of an object, which a splice may rewrite.
struct Gap {
  /// The tail of the member before; else the comment after the opening brace.
  std::string left;
  /// The lead of the member after; else what stands before the closing brace.
  std::string right;
  bool first = false;
  bool last = false;
  /// The lead of the member before.
  std::string previousLead;
  /// The indentation of the line on which the object opens.
  std::string outerMargin;
  /// Whether the object, if it is empty, gives its first member a line of its own.
  bool prefersLines = false;
};

/// The comments that belong to a member.
struct MemberComments {
  /// From the first comment up to the key.
  std::string above;
  /// After the value, without the comma.
  std::string after;
  /// The indentation that their later lines have.
  std::string margin;
  bool blankLineAbove = false;
};

/// What a new member is to be written between.
struct InsertionContext {
  std::string lead;
  std::string tail;
  /// The indentation of its line.
  std::string margin;
  bool ownLine = false;
};

/// Makes room for a member.
InsertionContext openGap(Gap& gap, const MemberComments& memberComments, const TextStyle& textStyle);
/// The comments that belong to a member with this lead and tail.
MemberComments commentsOf(std::string_view lead, std::string_view tail);
/// Closes up around a member that goes. A comment that a blank line parts from it is not its own, and stays.
MemberComments closeGap(Gap& gap, std::string_view lead, std::string_view tail, const TextStyle& textStyle);
/// Puts comments that have lost their place into the gap, on lines of their own.
void leaveComments(Gap& gap, std::string_view trivia, const TextStyle& textStyle);

/// A `//` comment at the end of `left` must not swallow the right side of the gap.
void guardRight(std::string_view left, Gap& gap, std::string_view margin, const TextStyle& textStyle);
/// Unless it already starts with a line break.
void startOnNewLine(std::string& text, std::string_view margin, const TextStyle& textStyle);

/// `from` becomes `to` at the start of each line but the first.
std::string reindented(std::string_view text, std::string_view from, std::string_view to);
/// Text from elsewhere with this file's line ends and indentation, for a line indented by `margin`.
std::string laidOutAnew(std::string_view text, std::string_view margin, const JsonStyle& style);

/// The indentation of the last line.
std::string_view lastMargin(std::string_view text);
std::string_view trimmedLeft(std::string_view text);
std::string_view trimmedRight(std::string_view text);
inline bool hasLineBreak(std::string_view text) { return text.find('\n') != std::string_view::npos; }
bool startsWithBlankLine(std::string_view text);
/// `trivia` holds only spaces, comments and commas.
std::vector<std::string_view> commentsIn(std::string_view trivia);
bool endsInLineComment(std::string_view trivia);
/// Where the comma of a tail is; npos when it has none.
std::size_t commaIn(std::string_view tail);
/// A tail's comments.
std::string withoutComma(std::string_view tail);

}  // namespace diorama
