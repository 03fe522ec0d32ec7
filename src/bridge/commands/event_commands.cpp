#include "bridge/commands/event_commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bridge/limits.hpp"
#include "document/format/links.hpp"
#include "runtime/game_state.hpp"

namespace diorama::bridge {
namespace {

bool isEventName(const Value& name) {
  return !name.asString().empty() && name.asString().size() <= kMaxEventNameBytes;
}

/// A `$ref` becomes its node. A client may not hand a script a file of the server's.
Result<Value> eventDataIn(const World& world, Value data) {
  Result<> result;
  walkForms(data, nullptr, [&](Value& form) {
    const Result<NodeId> node =
        form["$ref"].isString()
            ? world.require(form["$ref"].asString())
            : fail("bad-message", "an event's `data` may hold a `$ref`, but no other `$` form");
    node ? void(form = *node) : void(result = fail(node.error()));
  });
  return result.map([&] { return std::move(data); });
}

}  // namespace

Result<Value> sendCommand(Game& game, const Value& message) {
  if (!isEventName(message["name"]) || (message.find("to") != nullptr && !message["to"].isString()))
    return fail("bad-message",
                fmt::format("an event needs a `name` of up to {} bytes, and may have an address as `to`",
                            kMaxEventNameBytes));
  if (game.mode() != Mode::Play)
    return fail("not-playing", "components hear events only in play mode; send `play` first");
  if (game.state().events->waiting() >= kMaxWaitingMessages)
    return fail("limit", fmt::format("{} events are waiting for the game to go on", kMaxWaitingMessages));
  const Result<NodeId> target =
      message["to"].isString() ? game.world().require(message["to"].asString()) : NodeId{};
  if (!target) return fail(target.error());
  return eventDataIn(game.world(), message["data"]).map([&](Value&& data) {
    const std::string& name = message["name"].asString();
    *target ? game.send(*target, name, std::move(data)) : game.emit(name, std::move(data));
    return Value();
  });
}

Result<Value> HeardEvents::listen(Game& game, const Value& message) {
  const Value& given = message["names"];
  if (!given.isArray() || given.size() > kMaxSubscriptions ||
      !std::ranges::all_of(given.items(), isEventName)) {
    return fail("bad-message",
                fmt::format(R"(`names` must be a list of up to {} events' names, or ["*"] for all)",
                            kMaxSubscriptions));
  }
  std::set<std::string> names;
  for (const Value& name : given.items()) names.insert(name.asString());
  if (names.contains("*")) names = {""};
  listeners_.clear();
  for (const std::string& name : names) {
    listeners_.push_back(
        game.onEvent(name, [waiting = waiting_, &world = game.world()](const EventInfo& event) {
          if (waiting->list.size() > kMaxMessageBytes) return void(++waiting->dropped);
          Value entry = Value::Object{{"name", event.name}};
          if (event.target)
            entry.set("to", world.alive(event.target) ? Value(world.address(event.target)) : Value());
          entry.set("data", world.addressed(event.data));
          waiting->list.append(waiting->list.empty() ? "" : ", ").append(entry.text());
        }));
  }
  return {};
}

std::optional<std::string> HeardEvents::take(std::uint64_t frame) {
  if (waiting_->list.empty()) return std::nullopt;
  const Waiting taken = std::exchange(*waiting_, {});
  return fmt::format(R"({{"type": "events", "frame": {}, "events": [{}], "dropped": {}}})", frame, taken.list,
                     taken.dropped);
}

}  // namespace diorama::bridge
