/// @file
/// A world that runs: the frame loop, edit and play mode, aspects, systems and selectors.
#pragma once

#include <cstdint>
#include <diorama/card.hpp>
#include <diorama/foreign.hpp>
#include <diorama/hooks.hpp>
#include <diorama/input.hpp>
#include <diorama/scene.hpp>
#include <diorama/subscription.hpp>
#include <diorama/world.hpp>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace diorama {

struct GameState;

/// In edit mode aspects are plain data, and systems do not run. Generators and factories run in both.
enum class Mode : std::uint8_t { Edit, Play };

/// The points of a frame at which systems run, in the order that they come; see Game::addSystem.
enum class FramePhase : std::uint8_t {
  /// Input has been taken, time has advanced, and new aspects are attached. For controls.
  BeforeAspects,
  /// Every aspect has updated, and generators and factories have yet to run. For physics.
  AfterAspects,
  /// Generated nodes, world matrices and picks are those of this frame. For a camera that follows. What a
  /// system changes here is also shown before the frame ends.
  AfterTransforms,
};

/// How a Game starts.
struct GameOptions {
  WorldOptions world{};
  Mode mode = Mode::Play;
  /// The length of a fixed step, in seconds.
  double timeStep = 1.0 / 60;
};

/// A world, its workspace, and the code that runs in it.
/// ```
/// struct Bob {
///   float height = 1;
///   void update(const Context& at, double) {
///     at.world.setPosition(at.node, {0, height * std::sin(at.game.time()), 0});
///   }
/// };
/// Game game;
/// game.addAspect<Bob>("Bob").field("height", &Bob::height);
/// auto scene = game.open("town.scene.json");
/// auto watch = game.select([](const World& world) { return world.count<Bob>(); }, showCount);
/// game.step();
/// ```
/// Use a game from one thread at a time. The calls that run frames, open scenes or change the mode throw
/// std::logic_error inside a hook or a callback, which is contained there like any other exception.
class Game {
 public:
  /// A game with the built-in aspects and no scene.
  explicit Game(const GameOptions& options = {});
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  /// Detaches the aspects that are attached.
  ~Game();

  /// The live nodes of all the open scenes.
  World& world();
  /// The live nodes of all the open scenes, read-only.
  const World& world() const;
  /// The files, the edits and the undo history.
  Workspace& workspace();

  // Types, factories and systems. Scripts and plugins register through these same calls, at any time.

  /// The registry of component types, with their fields and defaults. Register plain data types here.
  ComponentRegistry& components();
  /// Registers an aspect or a generator whose hooks are members of T; see `hooksOf`.
  template <class T>
  ComponentBuilder<T> addAspect(const std::string& name) {
    ComponentBuilder<T> builder = components().add<T>(name);
    setHooks(name, hooksOf<T>());
    return builder;
  }
  /// Gives a registered type its behaviour. Throws std::invalid_argument when there is no such type.
  void setHooks(std::string_view type, Hooks hooks);
  /// The hooks of a type; null for a type that is plain data.
  const Hooks* hooks(std::string_view type) const;
  /// Registers a factory under a name that a `make` node's `fn` can use. Registering a name again reruns the
  /// nodes that use it.
  void addFactory(const std::string& name, Factory factory);
  /// Like `addFactory`, for a factory that answers later, from any thread.
  void addAsyncFactory(const std::string& name, AsyncFactory factory);
  /// The names of the registered factories.
  std::vector<std::string> factories() const;
  /// Calls `system(game, dt)` once in each frame that plays, for as long as the subscription lasts. Within a
  /// phase a lower `order` runs first, and ties run in the order in which they were added.
  /// ```
  /// auto wind = game.addSystem("wind", FramePhase::AfterAspects, [](Game& g, double dt) { blow(g, dt); });
  /// ```
  /// One that is added during a frame first runs in the next, and one that is removed never runs again. One
  /// that throws is reported as a `script` error under its name, and stops until play mode is entered again.
  /// Throws std::invalid_argument for an empty function.
  Subscription addSystem(std::string name, FramePhase phase, std::function<void(Game&, double dt)> system,
                         int order = 0);

  // Scenes

  /// Opens a scene as Workspace::open does, then loads its scripts and runs its generators and factories. In
  /// play mode it waits for asynchronous factories, and then attaches the aspects.
  Result<Scene> open(const std::string& path);
  /// The same with arguments for the scene's parameters; see World::loadWith.
  Result<Scene> openWith(const std::string& path, const Value& args);
  /// Like `open`, for a scene that is not on disk; see Workspace::create.
  Result<Scene> create(const std::string& path, std::string text = {});
  /// Reloads changed files as Workspace::refresh does, and changed scripts too. Their components keep their
  /// fields.
  Refreshed refresh();
  /// The files in use: World::files and the scripts.
  std::vector<std::string> files() const;

  /// World::diagnostics, and the errors of scripts, hooks, systems, factories and callbacks.
  Diagnostics diagnostics() const;
  /// Increases when an error of a script, a hook, a factory or a callback appears or is cleared.
  std::uint64_t diagnosticsVersion() const;
  /// Calls `callback` once for each new error of a script, a hook, a factory or a callback. That happens on
  /// the game's thread, by the end of the call or frame in which the error arose.
  Subscription onDiagnostic(std::function<void(const Diagnostic&)> callback);

  // Modes

  /// Whether the game is in edit mode or play mode.
  Mode mode() const;
  /// Entering play mode attaches the aspects. Leaving it detaches them and drops every run-time change.
  /// Either way the time starts again at 0, unpaused.
  void setMode(Mode mode);
  /// Whether the game is paused, so that `step` does not advance time.
  bool paused() const;
  /// Pauses or resumes. Edits and generators work while paused.
  void setPaused(bool paused);
  /// The current view. In play mode it is World::view, which follows the first active camera node. In edit
  /// mode it is the view last given to `setEditView`, or else what World::view returned the first time.
  View view(float aspect) const;
  /// Sets what `view` gives in edit mode.
  void setEditView(const View& view);

  // Frames

  /// Runs one frame: input, aspects, generators and factories, transforms, then selectors and subscribers.
  /// Systems run in between; see FramePhase. In edit mode and while paused, input, aspects and systems are
  /// left out and time stands still.
  void step(double dt);
  /// One frame of the fixed time step.
  void step() { step(timeStep()); }
  /// One frame of the fixed time step that plays even while paused.
  void singleStep();
  /// For a loop in real time: runs the fixed steps that fall due in `elapsed` seconds, at most eight, and
  /// returns their number. In edit mode and while paused it runs one.
  int advance(double elapsed);
  /// Brings the world up to date with every edit so far, without running a frame: scripts, generators,
  /// factories and transforms. It waits for asynchronous factories.
  void settle();
  /// Whether an asynchronous factory is still running. A later frame takes up its result.
  bool busy() const;

  /// The length of a fixed step, in seconds.
  double timeStep() const;
  /// Seconds played, the frame in progress included.
  double time() const;
  /// The input state, to which a host reports keys and the pointer.
  Input& input();
  /// The input state, from which aspects read keys and the pointer.
  const Input& input() const;

  // Observers. They run while the world is not changing. One that throws is reported once, and stays
  // subscribed.

  /// The number of completed frames.
  std::uint64_t frame() const;
  /// Calls `callback` after each completed frame, once the selectors have run.
  Subscription onFrame(std::function<void(std::uint64_t frame)> callback);
  /// Runs `selector(const World&)` now, and again after each frame that touched what it read of the world,
  /// then `callback(value)` if the value differs. One that reads this game's time, mode or input runs after
  /// every frame; changes to anything else go unnoticed. An exception from the first run is the caller's.
  template <class Selector, class Callback, class Equals = std::equal_to<>>
  auto select(Selector selector, Callback callback, Equals equals = {}) {
    using T = std::decay_t<std::invoke_result_t<Selector&, const World&>>;
    auto held = std::make_shared<std::optional<T>>();
    Subscription subscription = watch(
        [held, selector = std::move(selector), equals = std::move(equals)](const World& world) mutable {
          return detail::keepIfDifferent<T>(*held, selector(world), equals);
        },
        [held, callback = std::move(callback)]() mutable { callback(std::as_const(**held)); });
    return Selection<T>(std::move(subscription), held);
  }
  /// The untyped form of `select`: `changed` is called whenever a run of `read`, other than the first,
  /// returns true.
  Subscription watch(std::function<bool(const World&)> read, std::function<void()> changed);
  /// The host's other worlds.
  ForeignWorlds& foreignWorlds();

  // Inspectors

  /// The widgets of the card for one of a node's components, from its `inspector` hook or else inferred from
  /// its fields. The event is applied first; an event on a Field is an edit, whose failure is returned. If
  /// the hook fails, that is reported and the inferred card is used. An unregistered type shows the values in
  /// the file.
  Result<std::vector<Widget>> card(NodeId node, std::string_view type, const CardEvent& event = {},
                                   const EditOptions& options = {});

  /// @private
  GameState& state() const { return *state_; }

 private:
  std::unique_ptr<GameState> state_;
};

}  // namespace diorama
