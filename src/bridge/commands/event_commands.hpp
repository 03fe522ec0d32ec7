/// The events that a client hears, and those that it sends.
#pragma once

#include <diorama/game.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace diorama::bridge {

Result<Value> sendCommand(Game& game, const Value& message);

/// The events that wait to go to one client.
class HeardEvents {
 public:
  /// From now on it hears the message's `names`, and no others.
  Result<Value> listen(Game& game, const Value& message);
  /// A message with the events since the last call; nothing if there are none.
  std::optional<std::string> take(std::uint64_t frame);

 private:
  struct Waiting {
    std::string list;
    std::size_t dropped = 0;
  };

  std::shared_ptr<Waiting> waiting_ = std::make_shared<Waiting>();
  std::vector<Subscription> listeners_;
};

}  // namespace diorama::bridge
