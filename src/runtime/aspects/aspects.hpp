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
 public:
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
    std::shared_ptr<const Behavior> behavior;
    std::uint64_t scrubbedAt = 0;
    std::unique_ptr<SpawnAncestry> descent;
  };
  using List = std::vector<Aspect*>;

  template <class Call>
  void call(Aspect& aspect, std::string_view failure, Call hook);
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
  /// The types in `running_` that have an update.
  std::vector<std::uint32_t> updatedTypes_;
  Aspect* current_ = nullptr;

  bool playing_ = false;
  bool someGone_ = false;
  bool orderInDoubt_ = false;
  ChangeCursor cursor_{.listScenes = true};
  std::uint64_t seenStructure_ = 0;
  std::optional<std::uint64_t> seenBehaviors_;
};

}  // namespace diorama
