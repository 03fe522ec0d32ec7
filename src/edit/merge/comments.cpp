#include "edit/merge/comments.hpp"

#include <algorithm>
#include <vector>

#include "core/scanner.hpp"
#include "document/splice/layout.hpp"
#include "document/storage/entry.hpp"

namespace diorama::merging {

std::string withoutSpaces(std::string_view comment) {
  std::string text(comment);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return text;
}

std::vector<std::string_view> commentsInJson(std::string_view json) {
  std::vector<std::string_view> comments;
  std::string scratch;
  for (std::size_t at = json.find_first_of("\"/"); at != std::string_view::npos;) {
    Scanner scanner(json, at);
    if (json[at] == '"') {
      scanner.string(scratch);
    } else {
      for (const std::string_view comment : commentsIn(json.substr(at, scanner.tokenOffset() - at)))
        comments.push_back(comment);
    }
    at = json.find_first_of("\"/", scanner.offset());
  }
  return comments;
}

namespace {

CommentSet commentSetOf(std::string_view trivia) {
  CommentSet set;
  for (const std::string_view comment : commentsIn(trivia)) set.insert(withoutSpaces(comment));
  return set;
}

/// The current text without the comments that the guest took out.
std::string withoutDropped(const Trivia& trivia) {
  const CommentSet base = commentSetOf(trivia.base);
  const CommentSet guest = commentSetOf(trivia.guest);
  const std::vector<std::string_view> comments = commentsIn(trivia.current);
  std::string text(trivia.current);
  for (std::size_t i = comments.size(); i-- > 0;) {
    if (const std::string bare = withoutSpaces(comments[i]); !base.contains(bare) || guest.contains(bare))
      continue;
    auto begin = static_cast<std::size_t>(comments[i].data() - trivia.current.data());
    const std::size_t end = begin + comments[i].size();
    const bool endsLine = end < text.size() && (text[end] == '\n' || text[end] == '\r');
    while (begin > 0 && (text[begin - 1] == ' ' || text[begin - 1] == '\t')) --begin;
    for (const char lineEnd : {'\n', '\r'}) {
      if (endsLine && begin > 0 && text[begin - 1] == lineEnd) --begin;
    }
    text.erase(begin, end - begin);
  }
  return text;
}

std::vector<std::string_view> addedByGuest(const Trivia& trivia) {
  CommentSet known = commentSetOf(trivia.base);
  known.merge(commentSetOf(trivia.current));
  std::vector<std::string_view> added = commentsIn(trivia.guest);
  std::erase_if(added, [&](std::string_view comment) { return known.contains(withoutSpaces(comment)); });
  return added;
}

}  // namespace

CommentSet allComments(const Document& document) {
  CommentSet set;
  for (DefId id = kFileDef; id != kNoDef; id = document.nextBelow(id)) {
    for (const std::string_view comment : commentsInJson(document.entry(id).text))
      set.insert(withoutSpaces(comment));
  }
  return set;
}

bool hasCommentBeyond(std::string_view json, const CommentSet& known) {
  return std::ranges::any_of(commentsInJson(json), [&](std::string_view comment) {
    return !known.contains(withoutSpaces(comment));
  });
}

std::string commentLines(std::string_view json) {
  std::string lines;
  for (const std::string_view comment : commentsInJson(json)) lines.append(comment) += '\n';
  return lines;
}

bool sameComments(std::string_view a, std::string_view b) {
  return a == b || std::ranges::equal(commentsIn(a), commentsIn(b), {}, withoutSpaces, withoutSpaces);
}

std::string mergeCommentLines(const Trivia& trivia, std::string_view margin, const TextStyle& textStyle) {
  // The guest's text can stand in for the current one, blank lines and all, if it starts and ends lines
  // alike.
  const bool alike =
      (trivia.current.empty() || trivia.guest.starts_with(trivia.current[0])) &&
      (trivia.guest.find('\r') != std::string_view::npos) == (textStyle.style.lineEnd.size() == 2) &&
      (trivia.base.empty() == trivia.current.empty());
  if (alike && sameComments(trivia.base, trivia.current))
    return reindented(trivia.guest, lastMargin(trivia.guest), lastMargin(trivia.current));
  std::string text = withoutDropped(trivia);
  std::string lines;
  for (const std::string_view comment : addedByGuest(trivia))
    lines.append(textStyle.style.lineEnd).append(margin).append(comment);
  if (lines.empty()) return text;
  const std::size_t kept = trimmedRight(text).size();
  std::string rest = text.substr(kept);
  startOnNewLine(rest, margin, textStyle);
  return text.substr(0, kept) + lines + rest;
}

std::string mergeTrailingComments(const Trivia& trivia) {
  std::string text = withoutDropped(trivia);
  for (const std::string_view comment : addedByGuest(trivia)) {
    // One of several lines cannot follow a `//` comment on its line.
    if (hasLineBreak(comment) && endsInLineComment(text)) text += '\n';
    text.append(" ").append(comment);
  }
  return text;
}

}  // namespace diorama::merging
