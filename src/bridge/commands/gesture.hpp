/// Decides which of one client's edits are one undo step.
#pragma once

#include <chrono>
#include <string>

namespace diorama::bridge {

/// A gesture is a run of edits with one `merge` text and no long pause.
class Gesture {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLongestPause{10};

  /// The EditOptions::merge for an edit that gives `text` at this time. No other gesture, of this client or
  /// of another, has the same.
  const std::string& keyFor(const std::string& text, Clock::time_point now);

 private:
  std::string text_;
  std::string key_;
  Clock::time_point lastEdit_;
};

}  // namespace diorama::bridge
