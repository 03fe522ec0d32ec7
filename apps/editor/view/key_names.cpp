#include "view/key_names.hpp"

#include <linux/input-event-codes.h>

#include <QKeyEvent>
#include <QKeySequence>
#include <algorithm>
#include <array>
#include <string_view>

namespace diorama::editor {
namespace {

struct KeyPosition {
  /// The kernel's number for it.
  quint32 code;
  std::string_view name;
};

// clang-format off
constexpr auto kKeyPositions = std::to_array<KeyPosition>({
    {KEY_ESC, "Escape"}, {KEY_0, "Digit0"}, {KEY_1, "Digit1"}, {KEY_2, "Digit2"}, {KEY_3, "Digit3"},
    {KEY_4, "Digit4"}, {KEY_5, "Digit5"}, {KEY_6, "Digit6"}, {KEY_7, "Digit7"}, {KEY_8, "Digit8"},
    {KEY_9, "Digit9"}, {KEY_A, "KeyA"}, {KEY_B, "KeyB"}, {KEY_C, "KeyC"}, {KEY_D, "KeyD"}, {KEY_E, "KeyE"},
    {KEY_F, "KeyF"}, {KEY_G, "KeyG"}, {KEY_H, "KeyH"}, {KEY_I, "KeyI"}, {KEY_J, "KeyJ"}, {KEY_K, "KeyK"},
    {KEY_L, "KeyL"}, {KEY_M, "KeyM"}, {KEY_N, "KeyN"}, {KEY_O, "KeyO"}, {KEY_P, "KeyP"}, {KEY_Q, "KeyQ"},
    {KEY_R, "KeyR"}, {KEY_S, "KeyS"}, {KEY_T, "KeyT"}, {KEY_U, "KeyU"}, {KEY_V, "KeyV"}, {KEY_W, "KeyW"},
    {KEY_X, "KeyX"}, {KEY_Y, "KeyY"}, {KEY_Z, "KeyZ"}, {KEY_GRAVE, "Backquote"}, {KEY_MINUS, "Minus"},
    {KEY_EQUAL, "Equal"}, {KEY_LEFTBRACE, "BracketLeft"}, {KEY_RIGHTBRACE, "BracketRight"},
    {KEY_BACKSLASH, "Backslash"}, {KEY_SEMICOLON, "Semicolon"}, {KEY_APOSTROPHE, "Quote"},
    {KEY_COMMA, "Comma"}, {KEY_DOT, "Period"}, {KEY_SLASH, "Slash"}, {KEY_102ND, "IntlBackslash"},
    {KEY_RO, "IntlRo"}, {KEY_YEN, "IntlYen"}, {KEY_SPACE, "Space"}, {KEY_ENTER, "Enter"}, {KEY_TAB, "Tab"},
    {KEY_BACKSPACE, "Backspace"}, {KEY_CAPSLOCK, "CapsLock"}, {KEY_COMPOSE, "ContextMenu"},
    {KEY_LEFTSHIFT, "ShiftLeft"}, {KEY_RIGHTSHIFT, "ShiftRight"}, {KEY_LEFTCTRL, "ControlLeft"},
    {KEY_RIGHTCTRL, "ControlRight"}, {KEY_LEFTALT, "AltLeft"}, {KEY_RIGHTALT, "AltRight"},
    {KEY_LEFTMETA, "MetaLeft"}, {KEY_RIGHTMETA, "MetaRight"}, {KEY_HENKAN, "Convert"},
    {KEY_MUHENKAN, "NonConvert"}, {KEY_KATAKANAHIRAGANA, "KanaMode"}, {KEY_HANGEUL, "Lang1"},
    {KEY_HANJA, "Lang2"}, {KEY_LEFT, "ArrowLeft"}, {KEY_RIGHT, "ArrowRight"}, {KEY_UP, "ArrowUp"},
    {KEY_DOWN, "ArrowDown"}, {KEY_INSERT, "Insert"}, {KEY_DELETE, "Delete"}, {KEY_HOME, "Home"},
    {KEY_END, "End"}, {KEY_PAGEUP, "PageUp"}, {KEY_PAGEDOWN, "PageDown"}, {KEY_SYSRQ, "PrintScreen"},
    {KEY_SCROLLLOCK, "ScrollLock"}, {KEY_PAUSE, "Pause"}, {KEY_NUMLOCK, "NumLock"}, {KEY_KP0, "Numpad0"},
    {KEY_KP1, "Numpad1"}, {KEY_KP2, "Numpad2"}, {KEY_KP3, "Numpad3"}, {KEY_KP4, "Numpad4"},
    {KEY_KP5, "Numpad5"}, {KEY_KP6, "Numpad6"}, {KEY_KP7, "Numpad7"}, {KEY_KP8, "Numpad8"},
    {KEY_KP9, "Numpad9"}, {KEY_KPPLUS, "NumpadAdd"}, {KEY_KPMINUS, "NumpadSubtract"},
    {KEY_KPASTERISK, "NumpadMultiply"}, {KEY_KPSLASH, "NumpadDivide"}, {KEY_KPDOT, "NumpadDecimal"},
    {KEY_KPCOMMA, "NumpadComma"}, {KEY_KPEQUAL, "NumpadEqual"}, {KEY_KPENTER, "NumpadEnter"},
    {KEY_F1, "F1"}, {KEY_F2, "F2"}, {KEY_F3, "F3"}, {KEY_F4, "F4"}, {KEY_F5, "F5"}, {KEY_F6, "F6"},
    {KEY_F7, "F7"}, {KEY_F8, "F8"}, {KEY_F9, "F9"}, {KEY_F10, "F10"}, {KEY_F11, "F11"}, {KEY_F12, "F12"},
    {KEY_F13, "F13"}, {KEY_F14, "F14"}, {KEY_F15, "F15"}, {KEY_F16, "F16"}, {KEY_F17, "F17"},
    {KEY_F18, "F18"}, {KEY_F19, "F19"}, {KEY_F20, "F20"}, {KEY_F21, "F21"}, {KEY_F22, "F22"},
    {KEY_F23, "F23"}, {KEY_F24, "F24"}, {KEY_MUTE, "AudioVolumeMute"}, {KEY_VOLUMEDOWN, "AudioVolumeDown"},
    {KEY_VOLUMEUP, "AudioVolumeUp"}, {KEY_PLAYPAUSE, "MediaPlayPause"}, {KEY_STOPCD, "MediaStop"},
    {KEY_NEXTSONG, "MediaTrackNext"}, {KEY_PREVIOUSSONG, "MediaTrackPrevious"},
});
// clang-format on

/// X11 and Wayland both number a key as the kernel does, plus this.
constexpr quint32 kScanCodeOffset = 8;

}  // namespace

std::string keyPosition(const QKeyEvent& event) {
  const quint32 scanCode = event.nativeScanCode();
  // An event that no keyboard made, as from an on-screen one, has only a meaning.
  if (scanCode == 0) {
    const bool letter = event.key() >= Qt::Key_A && event.key() <= Qt::Key_Z;
    return letter ? std::string("Key") + static_cast<char>(event.key()) : keyMeaning(event);
  }
  const auto* known = std::ranges::find(kKeyPositions, scanCode - kScanCodeOffset, &KeyPosition::code);
  return known != kKeyPositions.end() ? std::string(known->name) : "ScanCode" + std::to_string(scanCode);
}

std::string keyMeaning(const QKeyEvent& event) {
  switch (event.key()) {
    case Qt::Key_Shift:
      return "shift";
    case Qt::Key_Control:
      return "control";
    case Qt::Key_Alt:
      return "alt";
    case Qt::Key_Meta:
      return "meta";
    default:
      return QKeySequence(event.key()).toString().toLower().toStdString();
  }
}

std::string buttonName(Qt::MouseButton button) {
  switch (button) {
    case Qt::LeftButton:
      return "mouse1";
    case Qt::RightButton:
      return "mouse2";
    case Qt::MiddleButton:
      return "mouse3";
    default:
      return {};
  }
}

}  // namespace diorama::editor
