/// The arguments that a script gives to an instance or a scene that exists already.
#pragma once

#include <diorama/world.hpp>
#include <string_view>

#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {

/// Reads the value at a stack index for `field`, which is "args" or a dotted field inside it, of an instance
/// or, with a null one, of `scene`. Its assets then start from the working folder, as the world's do. Throws
/// ScriptError for an argument that could lead out of the script's pack.
Value readArguments(lua_State* L, int index, std::string_view field, NodeId instance, SceneId scene);

}  // namespace diorama::lua
