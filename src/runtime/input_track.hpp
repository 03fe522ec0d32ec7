/// Input as JSON lines, one for each key that goes down or up and for each move of the pointer.
#pragma once

#include <diorama/input.hpp>
#include <diorama/result.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/listeners.hpp"

namespace diorama {

class InputTrack {
 public:
  /// Takes the place of any earlier recording. Returns how many frames it spans.
  Result<std::uint64_t> read(std::string text, const std::string& file);
  /// Reports the recording's lines for this frame to `input`.
  void replay(std::uint64_t frame, Input& input) const;
  /// The lines that make a replayed frame see what `input` is about to show. Call it before
  /// Input::beginFrame.
  std::vector<std::string> linesFor(std::uint64_t frame, const Input& input);
  /// Starts to describe input from nothing pressed.
  void restart() { written_ = {}; }

 private:
  struct Line {
    std::uint64_t frame = 0;
    std::string down;
    std::string meaning;
    std::string up;
    std::optional<Vec2> pointer;
    std::optional<Vec2> size;
  };

  static Result<Line> readLine(std::string_view text);

  /// By frame, and within one in the order of the file.
  std::vector<Line> lines_;
  /// What the lines written so far add up to.
  Input::Snapshot written_;
};

}  // namespace diorama
