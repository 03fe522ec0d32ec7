#include "document/splice/layout.hpp"

#include <algorithm>
#include <vector>

namespace diorama {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\r\n";

/// `at` is at a comment's first slash.
std::size_t commentEnd(std::string_view trivia, std::size_t at) {
  return trivia[at + 1] == '*' ? trivia.find("*/", at + 2) + 2
                               : std::min(trivia.find_first_of("\r\n", at), trivia.size());
}

std::string_view leadingBlanks(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kBlanks));
}
std::string newLine(std::string_view margin, const TextStyle& textStyle) {
  return std::string(textStyle.style.lineEnd).append(margin);
}

/// The end of the last comment that a blank line follows.
std::size_t detachedEnd(std::string_view lead) {
  std::size_t detached = 0;
  for (std::size_t at = lead.find('/'); at != kNowhere; at = lead.find('/', at)) {
    at = commentEnd(lead, at);
    if (startsWithBlankLine(lead.substr(at))) detached = at;
  }
  return detached;
}

std::string innerMargin(const Gap& gap, const TextStyle& textStyle) {
  return gap.outerMargin + std::string(textStyle.style.indent);
}

/// Whether a new member gets a line of its own, and how that is indented: as its neighbour is.
InsertionContext settingIn(const Gap& gap, const MemberComments& memberComments, const TextStyle& textStyle) {
  const bool empty = gap.first && gap.last;
  const std::string& model = gap.last && !empty ? gap.previousLead : gap.right;
  InsertionContext setting;
  if (hasLineBreak(model) && !empty) {
    setting.ownLine = true;
    setting.margin = lastMargin(model);
    return setting;
  }
  setting.ownLine = hasLineBreak(memberComments.above) || endsInLineComment(gap.left) ||
                    (empty && (gap.prefersLines || hasLineBreak(model)));
  setting.margin = setting.ownLine ? innerMargin(gap, textStyle) : gap.outerMargin;
  return setting;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t end = std::min(text.find('\n', from), text.size());
    lines.push_back(text.substr(from, end - from));
    if (end < text.size() && lines.back().ends_with('\r')) lines.back().remove_suffix(1);
    from = end + 1;
  }
  return lines;
}

}  // namespace

std::string_view trimmedLeft(std::string_view text) { return text.substr(leadingBlanks(text).size()); }
std::string_view trimmedRight(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view lastMargin(std::string_view text) {
  const std::string_view line = text.substr(text.rfind('\n') + 1);
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool startsWithBlankLine(std::string_view text) { return std::ranges::count(leadingBlanks(text), '\n') > 1; }

void startOnNewLine(std::string& text, std::string_view margin, const TextStyle& textStyle) {
  if (!hasLineBreak(leadingBlanks(text))) text = newLine(margin, textStyle).append(trimmedLeft(text));
}

void guardRight(std::string_view left, Gap& gap, std::string_view margin, const TextStyle& textStyle) {
  if (endsInLineComment(left)) startOnNewLine(gap.right, gap.last ? gap.outerMargin : margin, textStyle);
}

std::vector<std::string_view> commentsIn(std::string_view trivia) {
  std::vector<std::string_view> comments;
  for (std::size_t at = trivia.find('/'); at != kNowhere; at = trivia.find('/', commentEnd(trivia, at))) {
    comments.push_back(trivia.substr(at, commentEnd(trivia, at) - at));
  }
  return comments;
}

bool endsInLineComment(std::string_view trivia) {
  for (std::size_t at = trivia.find('/'); at != kNowhere; at = trivia.find('/', commentEnd(trivia, at))) {
    if (trivia[at + 1] == '/' && commentEnd(trivia, at) == trivia.size()) return true;
  }
  return false;
}

std::size_t commaIn(std::string_view tail) {
  std::size_t at = tail.find_first_of(",/");
  while (at != kNowhere && tail[at] == '/') at = tail.find_first_of(",/", commentEnd(tail, at));
  return at;
}

std::string withoutComma(std::string_view tail) {
  std::string rest(tail);
  if (const std::size_t comma = commaIn(tail); comma != kNowhere) rest.erase(comma, 1);
  rest.resize(trimmedRight(rest).size());
  return rest;
}

InsertionContext openGap(Gap& gap, const MemberComments& memberComments, const TextStyle& textStyle) {
  InsertionContext setting = settingIn(gap, memberComments, textStyle);
  const std::string_view space = textStyle.style.comma.substr(1);
  const bool empty = gap.first && gap.last;
  if (setting.ownLine) {
    if (memberComments.blankLineAbove && !gap.first) setting.lead = textStyle.style.lineEnd;
    setting.lead += newLine(setting.margin, textStyle);
    if (empty) startOnNewLine(gap.right, gap.outerMargin, textStyle);
  } else if (gap.first) {
    if (empty && gap.right.empty()) gap.right = textStyle.style.padding;
    setting.lead = leadingBlanks(gap.right);
  } else {
    setting.lead = space;
  }
  if (gap.first && !gap.last && !hasLineBreak(gap.right))
    gap.right = std::string(space).append(trimmedLeft(gap.right));
  setting.lead += reindented(memberComments.above, memberComments.margin, setting.margin);

  const bool leftHasComma = !gap.first && commaIn(gap.left) != kNowhere;
  if (!gap.first && !leftHasComma) gap.left.insert(0, 1, ',');
  if (!gap.last || leftHasComma || (empty && setting.ownLine && textStyle.style.trailingComma))
    setting.tail = ",";
  setting.tail += reindented(memberComments.after, memberComments.margin, setting.margin);
  // A comment with a member after it on its line would be taken for that member's.
  if (!memberComments.after.empty() && !gap.last) startOnNewLine(gap.right, setting.margin, textStyle);
  guardRight(setting.tail, gap, setting.margin, textStyle);
  return setting;
}

MemberComments commentsOf(std::string_view lead, std::string_view tail) {
  const std::size_t detached = detachedEnd(lead);
  const std::string_view own = lead.substr(detached);
  return {std::string(trimmedLeft(own)), withoutComma(tail), std::string(lastMargin(lead)),
          detached == 0 && startsWithBlankLine(own)};
}

MemberComments closeGap(Gap& gap, std::string_view lead, std::string_view tail, const TextStyle& textStyle) {
  const std::string_view detached = lead.substr(0, detachedEnd(lead));
  const std::string_view own = lead.substr(detached.size());
  MemberComments memberComments = commentsOf(lead, tail);
  if (!hasLineBreak(lead)) memberComments.margin = gap.outerMargin;
  if (gap.last && !gap.first && commaIn(tail) == kNowhere) gap.left = withoutComma(gap.left);
  const bool takesOverLine = hasLineBreak(own) && !hasLineBreak(leadingBlanks(gap.right));
  const bool takesOverStart = gap.first && (hasLineBreak(leadingBlanks(own)) || !hasLineBreak(gap.right));
  if (!gap.last && (takesOverLine || takesOverStart || !detached.empty())) {
    gap.right = std::string(leadingBlanks(own)).append(trimmedLeft(gap.right));
  }
  if (!detached.empty()) {
    guardRight(detached, gap, memberComments.margin, textStyle);
    gap.right.insert(0, detached);
  }
  if (gap.first && gap.last && trimmedLeft(gap.left).empty() && trimmedLeft(gap.right).empty()) {
    gap.left.clear();
    gap.right.clear();
  }
  guardRight(gap.left, gap, memberComments.margin, textStyle);
  return memberComments;
}

void leaveComments(Gap& gap, std::string_view trivia, const TextStyle& textStyle) {
  const std::string margin = innerMargin(gap, textStyle);
  std::string lines;
  for (const std::string_view comment : commentsIn(trivia))
    lines += newLine(margin, textStyle).append(comment);
  if (lines.empty()) return;
  startOnNewLine(gap.right, gap.last ? gap.outerMargin : margin, textStyle);
  gap.right.insert(0, lines);
}

std::string reindented(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t end = text.find('\n'); end != kNowhere; end = text.find('\n')) {
    out += text.substr(0, end + 1);
    text.remove_prefix(end + 1);
    if (!text.starts_with(from) || text.starts_with('\n') || text.starts_with("\r\n")) continue;
    out += to;
    text.remove_prefix(from.size());
  }
  return out += text;
}

std::string laidOutAnew(std::string_view text, std::string_view margin, const JsonStyle& style) {
  const std::vector<std::string_view> lines = linesOf(text);
  // The least indentation of the later lines is the old margin, and the next least is one level more.
  std::size_t base = kNowhere;
  std::size_t deeper = kNowhere;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::size_t depth = lines[i].find_first_not_of(" \t");
    if (depth == kNowhere || depth == base || lines[i][depth] == '*') continue;
    deeper = std::min(deeper, std::max(base, depth));
    base = std::min(base, depth);
  }
  const std::size_t level = deeper - base;
  // But an object that closes on the line of its last member has no line at its margin.
  const auto memberAtBase = [&](std::string_view line) {
    return line.find_first_not_of(" \t") == base && line[base] != '}' && line[base] != ']';
  };
  const bool hangs = text.starts_with('{') && base != 0 && base != kNowhere &&
                     std::any_of(lines.begin() + 1, lines.end(), memberAtBase);
  std::string out(lines[0]);
  for (std::size_t i = 1; i < lines.size(); ++i) {
    out += style.lineEnd;
    std::string_view line = lines[i];
    if (trimmedLeft(line).empty()) continue;
    out += margin;
    if (hangs) out += style.indent;
    line.remove_prefix(std::min(base, leadingBlanks(line).size()));
    for (; deeper != kNowhere && leadingBlanks(line).size() >= level; line.remove_prefix(level))
      out += style.indent;
    out += line;
  }
  return out;
}

}  // namespace diorama
