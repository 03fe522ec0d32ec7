#include "script/lost_writes.hpp"

#include <algorithm>
#include <diorama/hooks.hpp>

#include "core/utf8.hpp"
#include "script/values.hpp"

namespace diorama::lua {
namespace {

constexpr std::string_view kNameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string_view afterRun(std::string_view text, std::string_view bytes) {
  return text.substr(std::min(text.find_first_not_of(bytes), text.size()));
}

/// What follows the `[…]` or the `.name` that the text starts with.
std::string_view afterSuffix(std::string_view text) {
  if (text.starts_with('.')) return afterRun(text.substr(1), kNameBytes);
  int open = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    open += int{text[at] == '['} - int{text[at] == ']'};
    if (open == 0) return text.substr(at + 1);
  }
  return {};
}

/// Whether the text is one or more such suffixes, and then `=`.
bool assignsInside(std::string_view text) {
  bool inside = false;
  for (text = afterRun(text, " \t"); text.starts_with('[') || text.starts_with('.'); inside = true) {
    text = afterRun(afterSuffix(text), " \t");
  }
  return inside && text.starts_with('=') && !text.starts_with("==");
}

/// Of the top of the stack; null when JSON cannot hold it.
Value contentOf(lua_State* L) {
  const int top = lua_gettop(L);
  try {
    return readValue(L, top);
  } catch (const ScriptError&) {
    lua_settop(L, top);
    return {};
  }
}

}  // namespace

void LostWrites::search(std::string_view script) {
  constexpr std::size_t kLongestTarget = 200;
  TextPosition position;
  // Comments and strings are searched too: a false suspect costs only time.
  for (std::size_t dot = script.find('.'); dot != std::string_view::npos; dot = script.find('.')) {
    position.advance(script.substr(0, dot + 1));
    script.remove_prefix(dot + 1);
    const std::string_view target = script.substr(0, kLongestTarget);
    const std::string_view rest = afterRun(target, kNameBytes);
    const std::string_view member = target.substr(0, target.size() - rest.size());
    // These three give a node itself, as in `self.node.position = …`.
    if (member == "node" || member == "parent" || member == "children") continue;
    if (assignsInside(rest)) suspects_.insert({position.line, std::string(member)});
  }
}

void LostWrites::watch(lua_State* L, Place place) {
  // A loop makes the same mistake each time round.
  constexpr std::size_t kMostCopies = 64;
  if (!lua_istable(L, -1) || copies_.size() == kMostCopies || !suspects_.contains(place)) return;
  Value original = contentOf(L);
  lua_pushvalue(L, -1);
  copies_.push_back({std::move(place), std::move(original), luaL_ref(L, LUA_REGISTRYINDEX)});
}

std::optional<LostWrites::Place> LostWrites::release(lua_State* L, std::size_t kept) {
  std::optional<Place> first;
  for (; copies_.size() > kept; copies_.pop_back()) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, copies_.back().reference);
    if (contentOf(L) != copies_.back().original) first = copies_.back().place;
    lua_pop(L, 1);
    luaL_unref(L, LUA_REGISTRYINDEX, copies_.back().reference);
  }
  return first;
}

}  // namespace diorama::lua
