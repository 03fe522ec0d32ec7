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

/// Consecutive nodes of one map, stored as the children of a placeholder for their parent.
struct ParsedRange {
  NodePacker nodes;
  NodePacker::Open parent;
  std::vector<Problem> problems;
  /// The offset at which the last node's tail ends; 0 if the text there did not parse.
  std::size_t end = 0;
};

/// Guesses from the indentation where nodes start, and parses from there. A range is used only if the main
/// parse arrives exactly at its start, so a wrong guess costs time but never changes the result.
class ReadAhead {
 public:
  /// `read(from, until)` parses nodes from the lead at `from`, until one starts at or after `until`.
  using Read = std::function<ParsedRange(std::size_t from, std::size_t until)>;

#ifdef DIORAMA_FUZZ
  /// Scaled down so that a fuzzer's short inputs also exercise this code.
  static constexpr std::size_t kKilobyte = 1;
#else
  static constexpr std::size_t kKilobyte = 1000;
#endif

  /// Whether reading ahead is worth it, given the bytes of the map read so far and the bytes of text left.
  static bool pays(std::size_t mapBytes, std::size_t bytesLeft) {
    return mapBytes > 16 * kKilobyte && bytesLeft > 400 * kKilobyte;
  }

  /// Starts the background jobs. `lead` is the offset at which the next node's lead starts.
  void start(std::string_view text, std::size_t lead, const Read& read);
  /// The range that was parsed from this offset, if there is one.
  std::optional<ParsedRange> takeAt(std::size_t lead);

 private:
  std::deque<std::pair<std::size_t, Task<ParsedRange>>> ranges_;
};

}  // namespace diorama
