/// Callbacks that wait for a moment of game time.
#pragma once

#include <map>
#include <unordered_map>

#include "runtime/aspects/aspects.hpp"

namespace diorama {

class Timers {
 public:
  Timers(Aspects& aspects, Reports& reports) : aspects_(aspects), reports_(reports) {}

  /// The timer belongs to the aspect whose hook is running, if any.
  std::uint64_t add(double seconds, std::function<void()> callback);
  void cancel(std::uint64_t id);
  /// Moves the clock on. The timers that have been added so far may fire in the frame that starts.
  void beginFrame(double dt);
  /// Calls those that are due: earliest first, and ties in the order in which they were added.
  void fire();
  void clear();

 private:
  /// When it is due, and its id.
  using Place = std::pair<double, std::uint64_t>;
  struct Timer {
    Aspects::Handle owner;
    std::function<void()> callback;
  };

  void dropOrphans();

  Aspects& aspects_;
  Reports& reports_;
  std::map<Place, Timer> timers_;
  std::unordered_map<std::uint64_t, double> dueOf_;
  /// A clock of its own, since loading a saved game sets Game::time.
  double now_ = 0;
  std::uint64_t lastId_ = 0;
  std::uint64_t lastInFrame_ = 0;
  std::size_t sweepAt_ = 0;
};

}  // namespace diorama
