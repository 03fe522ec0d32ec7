/// Reads the later part of a long map of nodes on other threads.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/jobs.hpp"
#include "core/scanner.hpp"
#include "document/read/node_packer.hpp"

namespace diorama {

/// Consecutive nodes of one map, as the children of a first node that stands for their parent.
struct ParsedRange {
  NodePacker nodes;
  NodePacker::Open parent;
  std::vector<Problem> problems;
  /// Where the last one's tail ends; 0 when the text there made no sense.
  std::size_t end = 0;
};

/// Where nodes start is guessed from the indentation. A guess counts only once the reading that began at the
/// top of the file arrives exactly there, so a wrong one costs time and never changes the result.
class ReadAhead {
 public:
  /// `read(from, until)` reads nodes from a lead on, until one starts at or after `until`.
  using Read = std::function<ParsedRange(std::size_t from, std::size_t until)>;

#ifdef DIORAMA_FUZZ
  /// A fuzzer's inputs are short, and should get here too.
  static constexpr std::size_t kKilobyte = 1;
#else
  static constexpr std::size_t kKilobyte = 1000;
#endif

  /// Whether to start, when a map has come this far and so much text is left.
  static bool pays(std::size_t mapBytes, std::size_t bytesLeft) {
    return mapBytes > 16 * kKilobyte && bytesLeft > 400 * kKilobyte;
  }

  /// `lead` is where the next node's starts.
  void start(std::string_view text, std::size_t lead, const Read& read);
  /// The stretch that starts at this lead, if there is one.
  std::optional<ParsedRange> takeAt(std::size_t lead);

 private:
  std::deque<std::pair<std::size_t, Task<ParsedRange>>> ranges_;
};

}  // namespace diorama
