#include "edit/merge/written_member.hpp"

#include <algorithm>

#include "core/scanner.hpp"

namespace diorama::merging {

WrittenMember::WrittenMember(const Entry& entry)
    : WrittenMember(&entry, {"", 0, entry.keyAt, entry.valueAt(), entry.valueEnd, entry.text.size()}) {}

std::optional<Value> WrittenMember::value() const {
  return present() ? std::optional(Scanner(text()).value()) : std::nullopt;
}

std::string_view WrittenMember::trivia(TriviaPlace where) const {
  if (where == TriviaPlace::Above) return slice(span_.lead, span_.keyAt);
  if (where == TriviaPlace::After) return slice(span_.valueEnd, span_.tailEnd);
  if (!text().starts_with('{')) return {};
  const MemberSpans outline = memberSpansOf(entry_->text, span_.valueAt);
  if (where == TriviaPlace::Opening) return slice(outline.open + 1, outline.headEnd);
  return slice(outline.members.empty() ? outline.headEnd + (isMap() ? 1 : 0) : outline.members.back().tailEnd,
               outline.close);
}

std::string_view WrittenMember::margin() const {
  const std::string_view before = slice(0, span_.valueAt);
  if (hasLineBreak(before)) return lastMargin(before);
  // The line began outside the entry, as a root's does. Its closing bracket shows the margin.
  const std::string_view lastLine = trimmedLeft(text().substr(text().rfind('\n') + 1));
  return hasLineBreak(text()) && lastLine.find_first_of("}]") == 0 ? lastMargin(text()) : "";
}

bool WrittenMember::hasFields() const {
  Scanner scanner(text());
  std::string scratch;
  return scanner.take('{') && !(scanner.peek() == '"' && isFormTag(scanner.string(scratch)));
}

std::vector<WrittenMember> WrittenMember::members() const {
  std::vector<WrittenMember> pieces;
  if (!text().starts_with('{')) return pieces;
  MemberSpans outline = memberSpansOf(entry_->text, span_.valueAt);
  for (MemberSpan& span : outline.members) pieces.push_back({entry_, std::move(span)});
  return pieces;
}

bool WrittenMember::isMap() const {
  return present() &&
         std::ranges::binary_search(entry_->childrenGaps(), span_.valueAt, {}, &ChildrenGap::brace);
}

bool WrittenMember::holdsMap() const {
  if (!present()) return false;
  const std::span<const ChildrenGap> childrenGaps = entry_->childrenGaps();
  const auto first = std::ranges::lower_bound(childrenGaps, span_.valueAt, {}, &ChildrenGap::brace);
  return first != childrenGaps.end() && first->brace < span_.valueEnd;
}

}  // namespace diorama::merging
