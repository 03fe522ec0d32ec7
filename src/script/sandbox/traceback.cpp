#include "script/sandbox/traceback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/paths.hpp"

namespace diorama::lua {
namespace {

/// Asking for a frame costs its depth, and an endless recursion leaves 200,000.
constexpr int kMaxFrames = 200;
constexpr std::size_t kMaxMessage = 1000;
constexpr std::string_view kCalledFrom = "; called from ";

/// A recursion repeats one frame, which is written once.
std::string callersText(const std::vector<Location>& callers) {
  std::string text;
  for (auto frame = callers.begin(); frame != callers.end();) {
    const auto end =
        std::find_if(frame, callers.end(), [&](const Location& other) { return other != *frame; });
    text += fmt::format("{}{}:{}", text.empty() ? "" : ", from ", fileNameOf(frame->file), frame->line);
    if (end - frame > 1) text += fmt::format(" ({} times)", end - frame);
    frame = end;
  }
  return text;
}

}  // namespace

std::string Chunks::add(const std::string& path, std::string_view shownAs) {
  constexpr std::size_t kLongest = LUA_IDSIZE - 2;
  std::string name = "=" + std::string(shownAs.substr(shownAs.size() - std::min(shownAs.size(), kLongest)));
  paths_[name] = path;
  return name;
}

std::string Chunks::pathOf(std::string_view chunkName, const std::string& fallback) const {
  const auto found = paths_.find(chunkName);
  return found != paths_.end() ? found->second : fallback;
}

std::vector<Location> Chunks::frames(lua_State* L, std::size_t most) const {
  std::vector<Location> found;
  lua_Debug frame{};
  for (int level = 0; level < kMaxFrames && found.size() < most && lua_getstack(L, level, &frame) != 0;
       ++level) {
    lua_getinfo(L, "Sl", &frame);
    const auto chunk = paths_.find(std::string_view(frame.source));
    if (frame.currentline > 0 && chunk != paths_.end())
      found.push_back({chunk->second, frame.currentline, 1});
  }
  return found;
}

std::vector<Location> Chunks::frames(lua_State* L) const { return frames(L, kMaxFrames); }

Location Chunks::innermost(lua_State* L) const {
  std::vector<Location> found = frames(L, 1);
  return found.empty() ? Location{} : std::move(found.front());
}

ScriptError Chunks::error(std::string message, Location where, std::vector<Location> frames) const {
  for (auto chunk = paths_.begin(); chunk != paths_.end();) {
    const std::string prefix = chunk->first.substr(1) + ":";
    const char* end = message.data() + message.size();
    int line = 0;
    const char* rest =
        message.starts_with(prefix) ? std::from_chars(message.data() + prefix.size(), end, line).ptr : end;
    if (line <= 0 || !std::string_view(rest, end).starts_with(": ")) {
      ++chunk;
      continue;
    }
    where = {chunk->second, line, 1};
    message.erase(0, rest + 2 - message.data());
    chunk = paths_.begin();
  }
  const std::size_t callers = std::min(message.find(kCalledFrom), message.size());
  if (callers > kMaxMessage) message.replace(kMaxMessage, callers - kMaxMessage, "...");
  if (message.size() > 20 * kMaxMessage) message.replace(20 * kMaxMessage, std::string::npos, "...");
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, ' ');

  if (const auto own = std::ranges::find(frames, where); own != frames.end())
    frames.erase(frames.begin(), own + 1);
  // An error from another script's method names its own callers already.
  if (!frames.empty())
    message.append(message.find(kCalledFrom) == std::string::npos ? kCalledFrom : ", from ")
        .append(callersText(frames));
  return ScriptError(message, std::move(where));
}

}  // namespace diorama::lua
