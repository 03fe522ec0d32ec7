#include "document/splice/text_tree.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "core/scanner.hpp"
#include "document/splice/member_spans.hpp"

namespace diorama {
namespace {

/// What follows the last line break of a piece.
std::optional<std::string_view> lastLineOf(std::string_view piece) {
  const std::size_t at = piece.rfind('\n');
  return at == std::string_view::npos ? std::nullopt : std::optional(piece.substr(at + 1));
}

template <class Emit>
void emitValue(const TextMember& member, const Emit& emit) {
  if (!member.inside) return emit(member.value);
  emit(member.value.substr(0, 1));
  emit(member.inside->head);
  emit(member.inside->filler);
  for (const auto& [order, inner] : member.inside->members) {
    emit(inner.lead);
    emit(inner.keyText);
    emitValue(inner, emit);
    emit(inner.tail);
  }
  emit(member.inside->closing);
  emit(member.value.substr(member.value.size() - 1));
}

/// Where a piece starts in `text`; nothing when it is a view of another string.
std::optional<std::size_t> offsetOfPiece(std::string_view piece, std::string_view text) {
  const std::less<const char*> less;
  if (less(piece.data(), text.data()) || !less(piece.data(), text.data() + text.size())) return std::nullopt;
  return piece.data() - text.data();
}

void unlistKey(const TextMember& member) {
  auto& byKey = member.parent->inside->byKey;
  const auto [first, last] = byKey.equal_range(member.key);
  const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second == &member; });
  if (found != last) byKey.erase(found);
}

}  // namespace

TextTree::TextTree(const Entry& entry, std::string margin) : original_(entry), margin_(std::move(margin)) {
  const std::string_view text = original_.text;
  const std::size_t valueAt = original_.valueAt();
  root_.lead = text.substr(0, original_.keyAt);
  root_.keyText = text.substr(original_.keyAt, valueAt - original_.keyAt);
  root_.value = text.substr(valueAt, original_.valueEnd - valueAt);
  root_.tail = text.substr(original_.valueEnd);
}

TextContainer& TextTree::open(TextMember& container) {
  if (container.inside) return *container.inside;
  MemberSpans outline = memberSpansOf(container.value, 0);
  const auto slice = [&](std::size_t begin, std::size_t end) {
    return container.value.substr(begin, end - begin);
  };
  TextContainer& inside = *(container.inside = std::make_unique<TextContainer>());
  std::size_t end = outline.headEnd;
  if (isChildrenGap(container)) {
    const std::size_t brace = *offsetOfPiece(container.value, original_.text);
    end = std::ranges::lower_bound(original_.childrenGaps, brace, {}, &ChildrenGap::brace)->filler - brace;
    inside.filler = slice(end, end + 1);
  }
  inside.head = slice(1, end);
  end += inside.filler.size();
  for (MemberSpan& span : outline.members) {
    TextMember& member = append(container, nullptr);
    member.key = std::move(span.key);
    member.lead = slice(span.lead, span.keyAt);
    member.keyText = slice(span.keyAt, span.valueAt);
    member.value = slice(span.valueAt, span.valueEnd);
    member.tail = slice(span.valueEnd, end = span.tailEnd);
    inside.byKey.emplace(member.key, &member);
  }
  inside.closing = slice(end, outline.close);
  return inside;
}

TextMember* TextTree::find(TextMember& container, std::string_view key) {
  if (!container.isObject() && !container.isArray()) return nullptr;
  // A rename may leave two members with one key for a moment.
  TextMember* first = nullptr;
  for (auto [at, end] = open(container).byKey.equal_range(key); at != end; ++at) {
    if (first == nullptr || at->second->order < first->order) first = at->second;
  }
  return first;
}

TextMember* TextTree::before(const TextMember& member) {
  auto& members = member.parent->inside->members;
  const auto at = members.find(member.order);
  return at == members.begin() ? nullptr : &std::prev(at)->second;
}

TextMember* TextTree::after(const TextMember& member) {
  auto& members = member.parent->inside->members;
  const auto at = members.upper_bound(member.order);
  return at == members.end() ? nullptr : &at->second;
}

bool TextTree::isChildrenGap(const TextMember& member) const {
  const std::optional<std::size_t> brace = offsetOfPiece(member.value, original_.text);
  return brace && std::ranges::binary_search(original_.childrenGaps, *brace, {}, &ChildrenGap::brace);
}

std::string TextTree::valueText(const TextMember& member) const {
  std::string text;
  emitValue(member, [&](std::string_view piece) { text += piece; });
  return text;
}

std::optional<std::string_view> TextTree::lastLineOfValue(TextMember& member) {
  if (!member.inside) return lastLineOf(member.value);
  const auto line = lastLineOf(member.inside->closing);
  return line ? line : lastLineBefore(*member.inside, std::numeric_limits<std::uint32_t>::max());
}

/// It forgets the members that turn out to hold no line break, so a long line is passed only once.
std::optional<std::string_view> TextTree::lastLineBefore(TextContainer& container, std::uint32_t order) {
  std::set<std::uint32_t>& candidates = container.multiline;
  for (auto at = candidates.lower_bound(order); at != candidates.begin(); at = candidates.erase(at)) {
    TextMember& member = container.members.at(*--at);
    auto line = lastLineOf(member.tail);
    if (!line) line = lastLineOfValue(member);
    if (!line) line = lastLineOf(member.keyText);
    if (!line) line = lastLineOf(member.lead);
    if (line) return line;
  }
  return lastLineOf(container.head);
}

bool TextTree::valueHasLineBreak(TextMember& member) { return lastLineOfValue(member).has_value(); }

std::string TextTree::marginOf(TextMember& member) {
  for (TextMember* at = &member; at != nullptr; at = at->parent) {
    auto line = lastLineOf(at->keyText);
    if (!line) line = lastLineOf(at->lead);
    if (!line && at->parent != nullptr) line = lastLineBefore(*at->parent->inside, at->order);
    if (line) return std::string(lastMargin(*line));
  }
  return margin_;
}

Gap TextTree::gapBetween(TextMember& container, const TextMember* previous, const TextMember* next) {
  Gap gap;
  gap.first = previous == nullptr;
  gap.last = next == nullptr;
  gap.left = gap.first ? container.inside->head : previous->tail;
  gap.right = gap.last ? container.inside->closing : next->lead;
  if (!gap.first) gap.previousLead = previous->lead;
  gap.outerMargin = marginOf(container);
  return gap;
}

void TextTree::setTrivia(TextMember& container, TextMember* previous, TextMember* next, std::string trivia) {
  // What follows a comment on its line decides whose comment it is.
  trivia += next != nullptr ? '"' : '}';
  Scanner scanner(trivia);
  if (previous != nullptr && !scanner.take(',')) scanner.seek(0);
  scanner.passRemark();
  const std::size_t split = scanner.offset();
  trivia.pop_back();
  TextContainer& inside = *container.inside;
  setPiece(previous != nullptr ? *previous : container, previous != nullptr ? previous->tail : inside.head,
           trivia.substr(0, split));
  setPiece(next != nullptr ? *next : container, next != nullptr ? next->lead : inside.closing,
           trivia.substr(split));
}

void TextTree::setPiece(TextMember& member, std::string_view& piece, std::string text) {
  piece = added_.emplace_back(std::move(text));
  if (!hasLineBreak(piece)) return;
  for (const TextMember* at = &member; at->parent != nullptr; at = at->parent)
    at->parent->inside->multiline.insert(at->order);
}

void TextTree::setValue(TextMember& member, std::string text) {
  member.inside.reset();
  setPiece(member, member.value, std::move(text));
}

void TextTree::setKey(TextMember& member, std::string key, std::string keyText) {
  unlistKey(member);
  member.key = std::move(key);
  member.parent->inside->byKey.emplace(member.key, &member);
  setPiece(member, member.keyText, std::move(keyText));
}

TextMember& TextTree::append(TextMember& container, TextMember* last) {
  TextContainer& inside = *container.inside;
  std::uint32_t order = inside.members.empty() ? 0 : inside.members.rbegin()->first + 1;
  inside.multiline.insert(inside.multiline.end(), order);
  if (last != nullptr) {
    auto moved = inside.members.extract(last->order);
    std::swap(order, moved.mapped().order);
    moved.key() = moved.mapped().order;
    inside.members.insert(std::move(moved));
  }
  TextMember& member = inside.members.try_emplace(inside.members.end(), order)->second;
  member.parent = &container;
  member.order = order;
  return member;
}

void TextTree::erase(TextMember& member) {
  TextMember& container = *member.parent;
  TextContainer& inside = *container.inside;
  const std::uint32_t order = member.order;
  unlistKey(member);
  inside.multiline.erase(order);
  inside.members.erase(order);
  if (!container.isArray()) return;
  inside.byKey.clear();
  for (auto& [place, item] : inside.members) {
    item.key = std::to_string(inside.byKey.size());
    inside.byKey.emplace(item.key, &item);
  }
}

Draft TextTree::join() const {
  Draft draft = original_;
  draft.text.clear();
  draft.childrenGaps.clear();
  // A children gap survives if its brace does, and then so does its filler.
  const auto emit = [&](std::string_view piece) {
    if (const std::optional<std::size_t> from = offsetOfPiece(piece, original_.text)) {
      const auto moved = [&](std::uint32_t offset) {
        return static_cast<std::uint32_t>(draft.text.size() + offset - *from);
      };
      const std::size_t end = *from + piece.size();
      auto childrenGap = std::ranges::lower_bound(original_.childrenGaps, *from, {}, &ChildrenGap::filler);
      for (; childrenGap != original_.childrenGaps.end() && childrenGap->brace < end; ++childrenGap) {
        if (childrenGap->brace >= *from)
          draft.childrenGaps.push_back({moved(childrenGap->brace), 0, childrenGap->holder});
        if (childrenGap->filler < end) draft.childrenGaps.back().filler = moved(childrenGap->filler);
      }
    }
    draft.text += piece;
  };
  emit(root_.lead);
  draft.keyAt = static_cast<std::uint32_t>(draft.text.size());
  emit(root_.keyText);
  emitValue(root_, emit);
  draft.valueEnd = static_cast<std::uint32_t>(draft.text.size());
  emit(root_.tail);
  return draft;
}

}  // namespace diorama
