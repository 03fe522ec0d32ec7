/// @file
/// Lua 5.4 for a game. A program that does not call this links no Lua.
#pragma once

#include <cstddef>
#include <cstdint>

namespace diorama {

class Game;

/// What a script may spend before it is stopped with a `script` error.
struct LuaLimits {
  /// The instructions for one call of a hook, a factory or a `$expr`. Allocation and library calls count by
  /// their work.
  std::uint64_t instructions = 50'000'000;
  /// The bytes for one script file and all the components that use it.
  std::size_t memory = std::size_t{256} << 20U;
};

/// Makes `scripts`, Lua factories and `$expr` work. Call it before the first scene is opened.
void enableLua(Game& game, const LuaLimits& limits = {});

}  // namespace diorama
