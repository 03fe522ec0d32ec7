/// Merging comments. They never conflict: where both sides changed them, both are kept.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "document/document.hpp"
#include "document/splice/text_style.hpp"

namespace diorama::merging {

/// Comments without their spaces, which change when a node is indented anew.
using CommentSet = std::unordered_set<std::string>;

CommentSet allComments(const Document& document);
/// `json` is any valid piece of a file that starts outside a string.
bool hasCommentBeyond(std::string_view json, const CommentSet& known);
/// The comments of such a piece, a line each.
std::string commentLines(std::string_view json);

/// The spaces and comments at one place, in the base, in the merge so far, and on the guest's side.
struct Trivia {
  std::string_view base;
  std::string_view current;
  std::string_view guest;
};

bool sameComments(std::string_view a, std::string_view b);
/// For comments on lines of their own, indented by `margin`.
std::string mergeCommentLines(const Trivia& trivia, std::string_view margin, const TextStyle& textStyle);
/// For comments at the end of a line.
std::string mergeTrailingComments(const Trivia& trivia);

}  // namespace diorama::merging
