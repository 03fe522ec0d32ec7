#include "bridge/commands/gesture.hpp"

#include <atomic>
#include <cstdint>

namespace diorama::bridge {

const std::string& Gesture::keyFor(const std::string& text, Clock::time_point now) {
  static std::atomic<std::uint64_t> gestures{0};
  if (text != text_ || now - lastEdit_ > kLongestPause) {
    text_ = text;
    key_ = text.empty() ? "" : "bridge gesture " + std::to_string(++gestures);
  }
  lastEdit_ = now;
  return key_;
}

}  // namespace diorama::bridge
