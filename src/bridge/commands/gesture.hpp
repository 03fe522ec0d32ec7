/// Groups one client's edits into undo steps.
#pragma once

#include <chrono>
#include <string>

namespace diorama::bridge {

/// A gesture is a run of edits with the same `merge` text and no long pause between them.
class Gesture {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLongestPause{10};

  /// The EditOptions::merge key for an edit that arrives now with this `merge` text. Each gesture of each
  /// client gets a unique key.
  const std::string& keyFor(const std::string& text, Clock::time_point now);

 private:
  std::string text_;
  std::string key_;
  Clock::time_point lastEdit_;
};

}  // namespace diorama::bridge
