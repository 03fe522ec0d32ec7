/// @file
/// Worlds that are not Diorama's, such as another simulation, which a UI watches beside the game.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/subscription.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace diorama {

/// How a host lets its world be watched.
struct WorldObserver {
  /// Called once, on registration. The world calls `notify` after each change, from any thread, while it
  /// holds no lock that `snapshot` takes. The subscription is ended when the world is removed.
  std::function<Subscription(std::function<void()> notify)> subscribe;
  /// The world's state now. It may be called from any thread.
  std::function<Value()> snapshot;
};

/// What a host registers with ForeignWorlds::add.
struct ForeignWorld {
  /// The name by which it is observed.
  std::string id;
  /// What it is, such as "physics".
  std::string kind;
  /// The name of the code that connects it.
  std::string adapter;
  /// Without one the world is listed, but cannot be watched.
  std::optional<WorldObserver> observer{};
};

struct ForeignWorldState;

/// A view of one foreign world, for any thread. After the world is removed it keeps its last snapshot.
class Observation {
 public:
  /// The world's state at one version.
  struct Snapshot {
    std::uint64_t version = 0;
    /// The state that the observer returned; never null.
    std::shared_ptr<const Value> value;
  };

  /// How often the world has notified. It is independent of the game's frames, and cheap to poll.
  std::uint64_t version() const;
  /// The world's current state, taken once for each version. If the observer throws, that is reported and the
  /// previous snapshot is returned.
  Snapshot snapshot() const;
  /// Calls `callback` after each notification, on the thread that notified and one call at a time. Ending the
  /// subscription waits for a running call.
  Subscription subscribe(std::function<void()> callback) const;

  /// Calls back, as `subscribe` does, when the selector's value for the snapshot differs from its last.
  template <class Selector, class Callback, class Equals = std::equal_to<>>
  Subscription select(Selector selector, Callback callback, Equals equals = {}) const {
    using T = std::decay_t<std::invoke_result_t<Selector&, const Value&>>;
    return watch([selector, callback, equals, held = std::optional<T>()](const Value& state) mutable {
      const bool first = !held;
      if (detail::keepIfDifferent<T>(held, selector(state), equals) && !first) callback(*held);
    });
  }

 private:
  friend class ForeignWorlds;
  explicit Observation(std::shared_ptr<ForeignWorldState> world) : world_(std::move(world)) {}

  /// Calls `read` with the snapshot now, and with each later one.
  Subscription watch(std::function<void(const Value&)> read) const;

  std::shared_ptr<ForeignWorldState> world_;
};

/// The foreign worlds of a game; see Game::foreignWorlds. Calls may come from any thread.
class ForeignWorlds {
 public:
  ForeignWorlds(const ForeignWorlds&) = delete;
  ForeignWorlds& operator=(const ForeignWorlds&) = delete;
  ~ForeignWorlds();

  /// Fails with `bad-value` for an id that is empty or taken. A world without an observer is added, and
  /// reported with the warning `no-observer`.
  Result<> add(ForeignWorld world);
  /// Ends the observer's subscription. An unknown id is ignored.
  void remove(std::string_view id);
  /// The registered worlds, in the order of registration.
  std::vector<ForeignWorld> list() const;
  /// Fails with `unknown-world`, which lists the known ids, or with `no-observer`.
  Result<Observation> observe(std::string_view id) const;

 private:
  friend struct GameState;
  /// `report` hears of worlds without an observer and of callbacks that throw, on any thread.
  explicit ForeignWorlds(std::function<void(const Diagnostic&)> report);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diorama
