/// Where the members of one object, or the items of one array, stand in a text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// Offsets. The lead and the tail are as in Entry, and each member's tail ends where the next lead starts.
struct MemberSpan {
  /// For an item, its index.
  std::string key;
  std::size_t lead = 0;
  std::size_t keyAt = 0;
  std::size_t valueAt = 0;
  std::size_t valueEnd = 0;
  std::size_t tailEnd = 0;
};

struct MemberSpans {
  std::size_t open = 0;
  /// The end of the comment on the opening bracket's line.
  std::size_t headEnd = 0;
  std::size_t close = 0;
  std::vector<MemberSpan> members;

  const MemberSpan* find(std::string_view key) const;
};

/// `text` must be valid, with `{` or `[` at `open`.
MemberSpans memberSpansOf(std::string_view text, std::size_t open);

class Scanner;
/// Just after a member's value: passes its tail, and insists on a comma or `close`.
void passTail(Scanner& scanner, char close);

}  // namespace diorama
