/// The functions that run once a frame, each in its phase.
#pragma once

#include <cstdint>
#include <diorama/game.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "runtime/reports.hpp"

namespace diorama {

/// It must be held by a shared_ptr, so that a subscription can outlive it.
class Systems : public std::enable_shared_from_this<Systems> {
 public:
  Systems(Game& game, Reports& reports) : game_(game), reports_(reports) {}

  Subscription add(std::string name, FramePhase phase, int order,
                   std::function<void(Game&, double)> function);
  /// Those that have been added so far take part in the frame that starts.
  void beginFrame() { lastInFrame_ = lastId_; }
  /// Returns whether any ran.
  bool run(FramePhase phase, double dt);
  /// Lets those that an exception stopped run again, and drops their errors.
  void restart();

 private:
  /// A system's phase, its order and its id. Ids rise as systems are added.
  using Place = std::tuple<FramePhase, int, std::uint64_t>;
  struct System {
    std::uint64_t id = 0;
    std::string name;
    std::function<void(Game&, double)> function;
    bool stopped = false;
  };

  void remove(const Place& place);

  Game& game_;
  Reports& reports_;
  std::map<Place, std::shared_ptr<System>> systems_;
  std::uint64_t lastId_ = 0;
  std::uint64_t lastInFrame_ = 0;
};

}  // namespace diorama
