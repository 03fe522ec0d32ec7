#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/input.hpp>
#include <span>
#include <utility>

namespace diorama {
namespace {

/// No keyboard has more, and a client that makes up names must not fill the memory.
constexpr std::size_t kMaxKeysDown = 256;
constexpr std::size_t kMaxMeaningBytes = 64;

using KeyAlias = std::pair<std::string_view, std::string_view>;

/// Qt's names, and other usual ones, beside the web's.
constexpr std::array<KeyAlias, 10> kKeyWords{{{" ", "space"},
                                              {"return", "enter"},
                                              {"esc", "escape"},
                                              {"ctrl", "control"},
                                              {"del", "delete"},
                                              {"ins", "insert"},
                                              {"pgup", "pageup"},
                                              {"pgdown", "pagedown"},
                                              {"menu", "contextmenu"},
                                              {"print", "printscreen"}}};

/// Where a US keyboard has each punctuation mark.
constexpr std::array<KeyAlias, 11> kUsPunctuation{{{"`", "backquote"},
                                                   {"-", "minus"},
                                                   {"=", "equal"},
                                                   {"[", "bracketleft"},
                                                   {"]", "bracketright"},
                                                   {"\\", "backslash"},
                                                   {";", "semicolon"},
                                                   {"'", "quote"},
                                                   {",", "comma"},
                                                   {".", "period"},
                                                   {"/", "slash"}}};

std::string resolveKeyAlias(std::string name, std::span<const KeyAlias> aliases) {
  const auto found = std::ranges::find(aliases, std::string_view(name), &KeyAlias::first);
  return found == aliases.end() ? std::move(name) : std::string(found->second);
}

/// A name in lower case, in the one spelling that is stored. Characters stay characters, so that a key which
/// types "1" or "-" is not taken for the position "Digit1" or "Minus".
std::string meaningName(std::string_view key) {
  std::string name(key);
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (name.size() > 5 && name.starts_with("arrow")) return name.substr(5);
  return resolveKeyAlias(std::move(name), kKeyWords);
}

/// The one stored spelling of the position that a name stands for.
std::string positionName(std::string_view key) {
  std::string name = meaningName(key);
  for (const std::string_view prefix : {"key", "digit"}) {
    if (name.size() > prefix.size() && name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return resolveKeyAlias(std::move(name), kUsPunctuation);
}

/// Whether `side` is one key of the pair of modifiers `pair`, as "shiftleft" is of "shift".
bool isSideOf(std::string_view side, std::string_view pair) {
  if (pair != "shift" && pair != "control" && pair != "alt" && pair != "meta") return false;
  return side.starts_with(pair) &&
         (side.substr(pair.size()) == "left" || side.substr(pair.size()) == "right");
}

bool samePosition(std::string_view a, std::string_view b) {
  return a == b || isSideOf(a, b) || isSideOf(b, a);
}

bool containsKey(const std::map<std::string, std::string>& keys, std::string_view key) {
  if (keys.empty() || key.empty()) return false;
  const std::string position = positionName(key);
  const std::string meaning = meaningName(key);
  return std::ranges::any_of(
      keys, [&](const auto& held) { return samePosition(held.first, position) || held.second == meaning; });
}

}  // namespace

void Input::press(std::string_view key) { press(key, {}); }

void Input::press(std::string_view key, std::string_view meaning) {
  if (std::max(reported_.down.size(), reported_.pressed.size()) >= kMaxKeysDown) return;
  std::string name = meaning.size() <= kMaxMeaningBytes ? meaningName(meaning) : "";
  if (name.size() == 1 && name[0] >= 'a' && name[0] <= 'z') name.clear();
  if (const auto [held, isNew] = reported_.down.emplace(positionName(key), std::move(name)); isNew)
    reported_.pressed.insert(*held);
}

void Input::release(std::string_view key) {
  const std::string position = positionName(key);
  std::erase_if(reported_.down, [&](const auto& held) { return samePosition(held.first, position); });
}

void Input::releaseAll() { reported_.down.clear(); }

void Input::movePointer(Vec2 pixel, Vec2 size) {
  if (!(size.x > 0 && size.y > 0) || !std::isfinite(pixel.x + pixel.y + size.x + size.y)) return;
  reported_.pointer = pixel / size;
  reported_.size = size;
}

bool Input::down(std::string_view key) const { return containsKey(seen_.down, key); }
bool Input::pressed(std::string_view key) const { return containsKey(seen_.pressed, key); }

void Input::beginFrame() {
  seen_ = reported_;
  seen_.down.merge(reported_.pressed);
  reported_.pressed.clear();
}

}  // namespace diorama
