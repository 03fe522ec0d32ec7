/// Qt's keys and buttons, under the names that `Input` takes.
#pragma once

#include <Qt>
#include <string>

class QKeyEvent;

namespace diorama::editor {

/// The key's position on the keyboard, as a browser's `KeyboardEvent.code` names it: "KeyW" for the key above
/// "KeyS" in any layout. A press and its release have the same one, whichever modifiers changed between them.
std::string keyPosition(const QKeyEvent& event);

/// What the key means in the user's layout, with the modifiers that are down, in lower case: "z", "!", "del".
std::string keyMeaning(const QKeyEvent& event);

/// "mouse1" to "mouse3", or an empty name for any other button.
std::string buttonName(Qt::MouseButton button);

}  // namespace diorama::editor
