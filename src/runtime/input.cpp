#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/input.hpp>
#include <utility>

namespace diorama {
namespace {

/// No keyboard has more, and a client that makes up names must not fill the memory.
constexpr std::size_t kMaxKeysDown = 256;

std::string keyName(std::string_view key) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kAliases{
      {{" ", "space"},
       {"return", "enter"},
       {"esc", "escape"},
       {"ctrl", "control"},
       {"shiftleft", "shift"},
       {"shiftright", "shift"},
       {"controlleft", "control"},
       {"controlright", "control"},
       {"altleft", "alt"},
       {"altright", "alt"}}};
  std::string name(key);
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  for (const std::string_view prefix : {"arrow", "key", "digit"}) {
    if (name.size() > prefix.size() && name.starts_with(prefix)) return name.substr(prefix.size());
  }
  for (const auto& [alias, plain] : kAliases) {
    if (name == alias) return std::string(plain);
  }
  return name;
}

}  // namespace

void Input::press(std::string_view key) {
  if (std::max(reported_.down.size(), reported_.pressed.size()) >= kMaxKeysDown) return;
  if (const auto [name, isNew] = reported_.down.insert(keyName(key)); isNew) reported_.pressed.insert(*name);
}

void Input::release(std::string_view key) { reported_.down.erase(keyName(key)); }
void Input::releaseAll() { reported_.down.clear(); }

void Input::movePointer(Vec2 pixel, Vec2 size) {
  if (!(size.x > 0 && size.y > 0) || !std::isfinite(pixel.x + pixel.y + size.x + size.y)) return;
  reported_.pointer = pixel / size;
  reported_.size = size;
}

bool Input::down(std::string_view key) const {
  return !seen_.down.empty() && seen_.down.contains(keyName(key));
}

bool Input::pressed(std::string_view key) const {
  return !seen_.pressed.empty() && seen_.pressed.contains(keyName(key));
}

void Input::beginFrame() {
  seen_ = reported_;
  seen_.down.merge(reported_.pressed);
  reported_.pressed.clear();
}

}  // namespace diorama
