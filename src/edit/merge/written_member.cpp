#include "edit/merge/written_member.hpp"

#include <algorithm>

#include "core/scanner.hpp"

namespace diorama::merging {

Piece::Piece(const Entry& entry)
    : Piece(&entry, {"", 0, entry.keyAt, entry.valueAt(), entry.valueEnd, entry.text.size()}) {}

std::optional<Value> Piece::value() const {
  return present() ? std::optional(Scanner(text()).value()) : std::nullopt;
}

std::string_view Piece::trivia(Around where) const {
  if (where == Around::Above) return slice(span_.lead, span_.keyAt);
  if (where == Around::After) return slice(span_.valueEnd, span_.tailEnd);
  if (!text().starts_with('{')) return {};
  const Outline outline = outlineOf(entry_->text, span_.valueAt);
  if (where == Around::Opening) return slice(outline.open + 1, outline.headEnd);
  return slice(outline.members.empty() ? outline.headEnd + (isMap() ? 1 : 0) : outline.members.back().tailEnd,
               outline.close);
}

std::string_view Piece::margin() const {
  const std::string_view before = slice(0, span_.valueAt);
  return hasLineBreak(before) ? lastMargin(before) : "";
}

bool Piece::hasFields() const {
  Scanner scanner(text());
  std::string scratch;
  return scanner.take('{') && !(scanner.peek() == '"' && isFormTag(scanner.string(scratch)));
}

std::vector<Piece> Piece::members() const {
  std::vector<Piece> pieces;
  if (!text().starts_with('{')) return pieces;
  Outline outline = outlineOf(entry_->text, span_.valueAt);
  for (MemberSpan& span : outline.members) pieces.push_back({entry_, std::move(span)});
  return pieces;
}

bool Piece::isMap() const {
  return present() && std::ranges::binary_search(entry_->holes(), span_.valueAt, {}, &Hole::brace);
}

bool Piece::holdsMap() const {
  if (!present()) return false;
  const std::span<const Hole> holes = entry_->holes();
  const auto first = std::ranges::lower_bound(holes, span_.valueAt, {}, &Hole::brace);
  return first != holes.end() && first->brace < span_.valueEnd;
}

}  // namespace diorama::merging
