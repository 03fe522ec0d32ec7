#include "document/storage/entry.hpp"

#include <utility>

#include "core/scanner.hpp"

namespace diorama {
namespace {

std::size_t valueAfterKey(std::string_view text, std::size_t keyAt) {
  Scanner scanner(text, keyAt);
  std::string scratch;
  if (scanner.peek() == '"') scanner.key(scratch);
  return scanner.tokenOffset();
}

}  // namespace

std::size_t Entry::valueAt() const { return valueAfterKey(text, keyAt); }
std::size_t Draft::valueAt() const { return valueAfterKey(text, keyAt); }

Entry entryOf(std::string_view source, const EntryRange& range, std::span<const Cut> cuts) {
  Entry entry{.text = source.substr(range.begin, range.end - range.begin),
              .keyAt = range.keyAt - range.begin};
  if (!cuts.empty()) {
    auto held = std::make_shared<HeldText>();
    std::size_t from = range.begin;
    held->text.reserve(cuts.front().begin - from + 1 + range.end - cuts.back().end);
    for (const Cut& cut : cuts) {
      held->text += source.substr(from, cut.begin - from);
      const auto filler = static_cast<std::uint32_t>(held->text.size());
      held->childrenGaps.push_back(
          {static_cast<std::uint32_t>(filler - (cut.begin - cut.brace)), filler, cut.holder});
      held->text += ChildrenGap::kFiller;
      from = cut.end;
    }
    entry.text = held->text += source.substr(from, range.end - from);
    entry.held = std::move(held);
  }
  entry.valueEnd = static_cast<std::uint32_t>(entry.text.size() - (range.end - range.valueEnd));
  return entry;
}

Draft::Draft(const Entry& entry)
    : text(entry.text),
      keyAt(entry.keyAt),
      valueEnd(entry.valueEnd),
      childrenGaps(entry.childrenGaps().begin(), entry.childrenGaps().end()),
      warns(entry.warns) {}

void Draft::replace(std::size_t begin, std::size_t end, std::string_view with) {
  const auto growth =
      static_cast<std::uint32_t>(with.size() - (end - begin));  // Wraps round when it shrinks.
  text.replace(begin, end - begin, with);
  valueEnd += growth;
  std::erase_if(childrenGaps, [&](const ChildrenGap& childrenGap) {
    return childrenGap.brace >= begin && childrenGap.brace < end;
  });
  for (ChildrenGap& childrenGap : childrenGaps) {
    if (childrenGap.brace >= end) childrenGap.brace += growth;
    if (childrenGap.filler >= end) childrenGap.filler += growth;
  }
}

void Draft::setLead(std::string_view lead) {
  const auto length = static_cast<std::uint32_t>(lead.size());
  replace(0, keyAt, lead);
  keyAt = length;
}

void Draft::setTail(std::string_view tail) { text.replace(valueEnd, std::string::npos, tail); }

void Draft::indentBody(std::string_view from, std::string_view to) {
  for (std::size_t at = text.find('\n', keyAt); at < valueEnd; at = text.find('\n', at + 1)) {
    const std::string_view line = std::string_view(text).substr(at + 1);
    const bool blank = line.starts_with('\n') || line.starts_with("\r\n");
    if (!blank && line.starts_with(from)) replace(at + 1, at + 1 + from.size(), to);
  }
}

Entry Draft::finish() && {
  auto held = std::make_shared<const HeldText>(HeldText{std::move(text), std::move(childrenGaps)});
  const std::string_view view = held->text;
  return {view, keyAt, valueEnd, std::move(held), warns};
}

}  // namespace diorama
