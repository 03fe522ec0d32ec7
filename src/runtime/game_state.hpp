/// The parts of a Game.
#pragma once

#include <diorama/game.hpp>
#include <map>
#include <tuple>

#include "runtime/aspects/aspects.hpp"
#include "runtime/aspects/systems.hpp"
#include "runtime/events/events.hpp"
#include "runtime/events/timers.hpp"
#include "runtime/generators/recipes.hpp"
#include "runtime/input_track.hpp"
#include "runtime/levels/levels.hpp"
#include "runtime/scripts.hpp"
#include "runtime/selectors/selectors.hpp"

namespace diorama {

struct GameState final : WorldListener {
  GameState(Game& game, const GameOptions& options);

  void componentAdded(const ComponentRef& component) override;
  void componentRemoving(const ComponentRef& component) override;
  void savingSpawned(NodeId node) override { aspects.savingSpawned(node); }
  bool hasHooks(const std::string& type) const override;

  void takeInput();
  /// Runs the recipes, attaches new aspects, and announces errors. With `wait`, it waits for factories.
  void catchUp(bool wait);

  World world;
  Workspace workspace;
  Reports reports;
  Behaviors behaviors;
  Scripts scripts;
  Recipes recipes;
  Aspects aspects;
  std::shared_ptr<Events> events;
  Timers timers;
  Levels levels;
  std::shared_ptr<Systems> systems;
  std::shared_ptr<Selectors> selectors;
  Listeners<std::uint64_t> frameListeners;
  ForeignWorlds foreignWorlds;
  Input input;
  InputTrack inputTrack;
  Listeners<const std::string&> inputWriters;
  bool recordsInput = false;
  /// CardUi::state, by scene, address and type.
  std::map<std::tuple<SceneId, std::string, std::string>, Value> cardStates;

  Mode mode;
  bool paused = false;
  /// Whether a frame, a load or a change of mode is under way.
  bool running = false;
  double timeStep;
  double time = 0;
  /// Real time, in seconds, that `advance` has not simulated yet.
  double owed = 0;
  std::uint64_t frame = 0;
  std::uint64_t framesPlayed = 0;
  std::uint64_t seed;
  std::optional<View> editView;
  /// The Streaming::version at which the problems of cells were last looked at.
  std::uint64_t cellsVersion = 0;
  /// It is last, so that it goes first.
  std::unique_ptr<PhysicsEngine> physics;
};

/// Marks the span in which hooks and callbacks run, and keeps them from starting another.
class RunningScope {
 public:
  /// Throws std::logic_error inside another, and names `call` in the message.
  RunningScope(GameState& game, std::string_view call);
  RunningScope(const RunningScope&) = delete;
  RunningScope& operator=(const RunningScope&) = delete;
  ~RunningScope() { game_.running = false; }

 private:
  GameState& game_;
};

}  // namespace diorama
