/// Where the members of one object, or the items of one array, stand in a text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// The offsets of one member's pieces. Lead and tail are defined at Entry; each tail ends where the next lead
/// starts.
struct MemberSpan {
  /// The member's key; for an array item, its index.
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

/// Finds the members of the object or array that opens at offset `open`. `text` must be valid.
MemberSpans memberSpansOf(std::string_view text, std::size_t open);

class Scanner;
/// Call it just after a member's value. Skips the member's tail, and requires a comma or `close`.
void passTail(Scanner& scanner, char close);

}  // namespace diorama
