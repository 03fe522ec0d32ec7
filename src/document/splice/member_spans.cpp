#include "document/splice/member_spans.hpp"

#include <algorithm>

#include "core/scanner.hpp"

namespace diorama {

const MemberSpan* MemberSpans::find(std::string_view key) const {
  const auto found = std::ranges::find(members, key, &MemberSpan::key);
  return found == members.end() ? nullptr : &*found;
}

void passTail(Scanner& scanner, char close) {
  const std::size_t valueEnd = scanner.offset();
  if (!scanner.take(',')) {
    scanner.separator(close);
    scanner.seek(valueEnd);
  }
  scanner.passRemark();
}

MemberSpans memberSpansOf(std::string_view text, std::size_t open) {
  const char close = text[open] == '{' ? '}' : ']';
  Scanner scanner(text, open + 1);
  scanner.passRemark();
  MemberSpans outline{open, scanner.offset(), 0, {}};
  outline.members.reserve(6);
  std::string scratch;
  for (std::size_t lead = outline.headEnd; scanner.peek() != close; lead = scanner.offset()) {
    MemberSpan& member = outline.members.emplace_back();
    member.lead = lead;
    member.keyAt = scanner.offset();
    member.key =
        close == '}' ? std::string(scanner.key(scratch)) : std::to_string(outline.members.size() - 1);
    member.valueAt = scanner.tokenOffset();
    scanner.skip(Scanner::kMaxDepth * 2);
    member.valueEnd = scanner.offset();
    passTail(scanner, close);
    member.tailEnd = scanner.offset();
  }
  outline.close = scanner.offset();
  return outline;
}

}  // namespace diorama
