/// Where in its files a Lua error arose, and the calls that led there.
#pragma once

#include <diorama/hooks.hpp>
#include <map>
#include <string>
#include <vector>

#include "script/sandbox/lua_api.hpp"

namespace diorama::lua {

/// The files whose code one Lua state holds.
class Chunks {
 public:
  /// Returns the chunk name to compile the file under. `shownAs` is what Lua's own messages call it.
  std::string add(const std::string& path, std::string_view shownAs);
  /// The file of a chunk name, or else `fallback`.
  std::string pathOf(std::string_view chunkName, const std::string& fallback) const;

  /// The innermost frame that is in one of the files; its `file` is empty if there is none.
  Location innermost(lua_State* L) const;
  /// All such frames, innermost first.
  std::vector<Location> frames(lua_State* L) const;
  /// An error from a message of Lua's, on one line. Its place is the "FILE:LINE: " that Lua put first, or
  /// else `where`. The `frames` beyond that place follow the message, as its callers.
  ScriptError error(std::string message, Location where, std::vector<Location> frames = {}) const;

 private:
  std::vector<Location> frames(lua_State* L, std::size_t most) const;

  /// The paths by chunk name.
  std::map<std::string, std::string, std::less<>> paths_;
};

}  // namespace diorama::lua
