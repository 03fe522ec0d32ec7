/// Merging comments. They never conflict: where both sides changed them, both are kept.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "document/document.hpp"
#include "document/splice/text_style.hpp"

namespace diorama::merging {

/// Comments with their whitespace removed, since that changes when a node is reindented.
using CommentSet = std::unordered_set<std::string>;

std::string withoutSpaces(std::string_view comment);
/// The comments in a piece of a file, as views into it.
std::vector<std::string_view> commentsInJson(std::string_view json);
CommentSet allComments(const Document& document);
/// Whether `json` has a comment that is not in `known`. `json` is any valid piece of a file that starts
/// outside a string.
bool hasCommentBeyond(std::string_view json, const CommentSet& known);
/// The comments in a piece of a file, one on each line.
std::string commentLines(std::string_view json);

/// The whitespace and comments at one place: in the base, in the merge so far, and in the guest.
struct Trivia {
  std::string_view base;
  std::string_view current;
  std::string_view guest;
};

bool sameComments(std::string_view a, std::string_view b);
/// Merges comments that stand on lines of their own, indented by `margin`.
std::string mergeCommentLines(const Trivia& trivia, std::string_view margin, const TextStyle& textStyle);
/// Merges comments that stand at the end of a line.
std::string mergeTrailingComments(const Trivia& trivia);

}  // namespace diorama::merging
