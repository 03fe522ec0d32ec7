/// Attaches, updates and detaches the aspects of a world that is playing.
#pragma once

#include <vector>

#include "core/paged_array.hpp"
#include "runtime/aspects/attach_spawns.hpp"
#include "runtime/aspects/behaviors.hpp"
#include "runtime/reports.hpp"
#include "world/components.hpp"

namespace diorama {

class Aspects {
  struct Aspect;
  struct Hearer {
    Aspect* aspect = nullptr;
    const Hooks::Handler* handler = nullptr;
  };

 public:
  /// Names one aspect for as long as play lasts. A default one names none.
  struct Handle {
    Aspect* aspect = nullptr;
    std::uint32_t serial = 0;

    explicit operator bool() const { return aspect != nullptr; }
  };
  /// Who hears the events of one name. `deliver` keeps it up to date.
  struct Audience {
    struct OfType {
      std::shared_ptr<const Behavior> behavior;
      const Hooks::Handler* handler = nullptr;
    };

    std::vector<OfType> handlers;
    /// In the order of updates.
    std::vector<Hearer> everyone;
    std::optional<std::uint64_t> behaviorsVersion;
    std::uint64_t runningVersion = 0;
  };

  Aspects(Game& game, World& world, const Behaviors& behaviors, Reports& reports)
      : game_(game),
        world_(world),
        state_(world.state()),
        removals_(removalCount(state_)),
        behaviors_(behaviors),
        reports_(reports),
        attachSpawns_(world, reports) {}

  /// From now on it follows the world's components; the next `catchUp` attaches them.
  void start();
  /// Detaches all, last first.
  void stop();

  void added(const ComponentRef& component);
  void removing(const ComponentRef& component);
  void savingSpawned(NodeId node) { attachSpawns_.noteSave(node); }
  /// Attaches what is new or has become active, and detaches what has become inactive. Not inside a hook.
  void catchUp();
  void update(double dt);

  // messages.cpp: events, timers and calls.

  /// Call it before a run of events or timers.
  void beginRound() { ++round_; }
  /// Calls the handlers in the order of updates, and returns their number.
  std::size_t deliver(Audience& audience, const EventInfo& event);
  bool anyTypeHandles(std::string_view event) const;
  /// The aspect whose hook is running, and where its code or else its node is.
  Handle current() const;
  Location currentPlace() const;
  /// False once its component is gone, or has stopped with an error.
  static bool lasts(Handle handle);
  /// Runs the callback as a hook of that aspect, if it lasts.
  void runTimer(Handle owner, const std::function<void()>& callback);
  /// As Game::call.
  Result<Value::Array> invoke(NodeId node, std::string_view typeName, std::string_view name,
                              std::span<const Value> arguments);

 private:
  enum class Status : std::uint8_t { New, Inactive, Attached, Stopped, Gone };

  /// Shared by the aspects that descend, spawn by spawn, from one that made another of its own type.
  struct SpawnChain {
    bool stopped = false;
  };
  /// What an aspect that a hook spawned knows of its makers.
  struct SpawnAncestry {
    /// A bit for each of their types.
    std::uint64_t types = 0;
    std::shared_ptr<SpawnChain> family;
  };
  struct Aspect {
    ComponentRef component;
    Status status = Status::Gone;
    bool holdsNodes = false;
    /// Tells it from the aspects that had its storage before.
    std::uint32_t serial = 0;
    std::shared_ptr<const Behavior> behavior;
    std::uint64_t scrubbedAt = 0;
    std::unique_ptr<SpawnAncestry> descent;
  };
  using List = std::vector<Aspect*>;

  /// `failure()` gives the words for an error, such as "stopped in update".
  template <class Failure, class Call>
  void call(Aspect& aspect, Failure failure, Call hook) {
    if (aspect.holdsNodes && aspect.scrubbedAt != removals_) {
      aspect.scrubbedAt = removals_;
      componentData(state_, aspect.component.node, aspect.behavior->type);
    }
    Aspect* const outer = std::exchange(current_, &aspect);
    try {
      hook(Context{game_, world_, aspect.component.node}, aspect.component.data);
    } catch (...) {
      halt(aspect, failure(), currentFailure());
    }
    current_ = outer;
  }
  Aspect*& aspectOf(const ComponentRef& component);
  void attach(Aspect& aspect);
  void detach(Aspect& aspect, Status next);
  void halt(Aspect& aspect, std::string_view what, const ScriptError& failure);
  void inherit(Aspect& child, Aspect& maker);
  bool runsAway(Aspect& aspect, int depth);

  void adoptNewHooks();
  void followActivity();
  void attachPending(int depth, List& admitted);
  /// `admitted` is in the order of updates.
  void admit(List admitted);
  bool before(const Aspect& a, const Aspect& b) const;
  void sort(List& list) const;
  void touch(const List& list);
  void touchInRound(std::uint32_t type);
  Aspect* aspectOn(NodeId node, const Behavior& behavior);
  void tell(const Hearer& hearer, const EventInfo& event);
  void gather(Audience& audience, const EventInfo& event) const;

  Game& game_;
  World& world_;
  WorldState& state_;
  const std::uint64_t& removals_;
  const Behaviors& behaviors_;
  Reports& reports_;
  AttachSpawns attachSpawns_;

  PagedArray<Aspect> storage_;
  List spare_;
  /// By the type and the ComponentRef::number of the component; null for one that has no aspect.
  std::vector<List> byComponent_;
  /// Each aspect is in one of these two. `running_` is in the order of updates.
  List pending_;
  List running_;
  /// Those of `running_` that have an update, and their types.
  List updating_;
  std::vector<std::uint32_t> updatedTypes_;
  Aspect* current_ = nullptr;
  std::uint32_t lastSerial_ = 0;
  /// Rises whenever `running_` changes.
  std::uint64_t runningVersion_ = 1;
  std::uint64_t round_ = 0;
  /// By type: the last round in which it was touched.
  std::vector<std::uint64_t> touchedInRound_;
  std::vector<Hearer> onTarget_;
  int methodDepth_ = 0;

  bool playing_ = false;
  bool someGone_ = false;
  bool orderInDoubt_ = false;
  ChangeCursor cursor_{.listScenes = true};
  std::uint64_t seenStructure_ = 0;
  std::optional<std::uint64_t> seenBehaviors_;
};

}  // namespace diorama
