/// Finds `node.position[2] = 5`, which changes a copy that nobody keeps.
///
/// Lua has no hook for a write to an item that a table already has, and a proxy would slow every read. So the
/// text is searched for lines that write into a member, and only the copies read on those lines are watched.
#pragma once

#include <diorama/value.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "script/lost_writes/suspect_reads.hpp"
#include "script/sandbox/lua_api.hpp"

namespace diorama::lua {

class LostWrites {
 public:
  struct Place {
    Location where;
    std::string member;
  };

  /// Takes the place of what an earlier text of that file gave.
  void search(const std::string& path, std::string_view script);
  /// Whether reads of this member may need watching. It is nearly always false, and then no other call is
  /// needed.
  bool suspects(std::string_view member) const { return suspects_.contains(member); }

  /// Watches the table on top of the stack, which was just read at `place` from a suspect member.
  void watch(lua_State* L, Place place);
  std::size_t watched() const { return copies_.size(); }
  /// Stops watching all but the first `kept` copies, and returns the place of the first released copy that
  /// was changed.
  std::optional<Place> release(lua_State* L, std::size_t kept);

 private:
  struct Copy {
    Place place;
    Value original;
    int reference = LUA_NOREF;
  };

  static bool isChanged(lua_State* L, const Copy& copy);

  /// For each member, the files and lines on which it is read.
  std::map<std::string, std::map<std::string, std::set<int>>, std::less<>> suspects_;
  std::vector<Copy> copies_;
};

}  // namespace diorama::lua
