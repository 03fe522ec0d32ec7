/// @file
/// A world that runs: the frame loop, edit and play mode, aspects, systems and selectors.
#pragma once

#include <cstdint>
#include <diorama/card.hpp>
#include <diorama/collisions.hpp>
#include <diorama/foreign.hpp>
#include <diorama/hooks.hpp>
#include <diorama/input.hpp>
#include <diorama/scene.hpp>
#include <diorama/subscription.hpp>
#include <diorama/world.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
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
  /// Chooses the numbers that Lua's `math.random` gives; see Game::seed.
  std::uint64_t seed = 0;
  /// The folder for saved games, which is made when it is first needed. Without one, they stay in memory.
  std::string saves{};
};

/// The usual folder for GameOptions::saves, below `$XDG_DATA_HOME/diorama/saves`; "" for a user with no home.
/// Each pack has its own, and the scenes of one project share one. `project` is as WorldOptions::project.
std::string userSavesFolder(const std::string& scene, const std::string& project = {});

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
  /// Makes a member of a registered type its handler for one event. Like the two calls below, it adds to the
  /// type's hooks, and throws std::invalid_argument when the type is not registered.
  /// ```
  /// struct Door { void onOpen(const Context& at, const EventInfo& event); };
  /// game.addHandler("open", &Door::onOpen);
  /// ```
  template <class T, class Member>
  void addHandler(std::string event, Member T::* handler) {
    changeHooks(typeid(T), [&](Hooks& hooks) {
      hooks.on[std::move(event)] = [handler](const Context& at, void* self, const EventInfo& heard) {
        (static_cast<T*>(self)->*handler)(at, heard);
      };
    });
  }
  /// Lets Lua and `call` reach a member `Value f(const Context&, std::span<const Value> arguments)`.
  template <class T, class Member>
  void addMethod(std::string name, Member T::* method) {
    changeHooks(typeid(T), [&](Hooks& hooks) {
      hooks.methods[std::move(name)] = [method](const Context& at, void* self, std::span<const Value> with) {
        Value::Array results;
        results.emplace_back((static_cast<T*>(self)->*method)(at, with));
        return results;
      };
    });
  }
  /// Calls a member `void f(const Context&)` before a component's first `attach`, and not again when a saved
  /// game is loaded. The member `started` remembers that, and becomes the field kStartedField.
  template <class T, class Member>
  void addStart(Member T::* start, bool T::* started) {
    changeHooks(typeid(T), [&](Hooks& hooks) {
      components().addField(components().find(typeid(T))->id,
                            detail::describeMember(std::string(kStartedField), started, {}));
      hooks.attach = [start, started, attach = std::move(hooks.attach)](const Context& at, void* self) {
        if (!std::exchange(static_cast<T*>(self)->*started, true)) (static_cast<T*>(self)->*start)(at);
        if (attach && at.world.alive(at.node)) attach(at, self);
      };
    });
  }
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
  /// Like `open`, with arguments for the scene's parameters; see World::loadWith.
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
  /// For a system that finds a problem with a node: lists it in `diagnostics`, and announces it. It replaces
  /// the last problem with this topic and node, and `std::nullopt` clears that.
  void report(std::string_view topic, NodeId node, std::optional<Diagnostic> problem);

  // Events and timers. They work in play mode, and docs/reference/events.md gives their order.

  /// Queues an event for the components of one node. It is delivered later in this frame, or from outside a
  /// frame at the start of the next. Throws ScriptError when handlers send each other events without end.
  void send(NodeId node, std::string_view event, Value data = {});
  /// Like `send`, for all components. It costs nothing for those that have no handler for it.
  void emit(std::string_view event, Value data = {});
  /// Calls `listener` after the handlers, for each event of this name, whether it was sent or emitted. With
  /// "" it hears all. One that throws is reported once, and stays subscribed.
  Subscription onEvent(std::string event, std::function<void(const EventInfo&)> listener);
  /// Whether any type has a handler for this event, or anything listens to it.
  bool hears(std::string_view event);
  /// Calls a method of a node's component at once, and returns its results. Fails with `unknown-component`,
  /// `unknown-field`, or `script` for an error in the method.
  Result<Value::Array> call(NodeId node, std::string_view type, std::string_view method,
                            std::span<const Value> arguments = {});
  /// Calls `callback` once, in the first later frame by which this much game time has passed. A timer that a
  /// hook sets ends with that hook's component. All end with play mode, and none is saved. Returns a number
  /// for `cancelTimer`. Throws std::invalid_argument for a time that is negative or not finite.
  std::uint64_t after(double seconds, std::function<void()> callback);
  /// Ends a timer, if it has yet to fire.
  void cancelTimer(std::uint64_t timer);

  // Levels and saved games, which act on the first scene in play mode. Inside a frame, a valid request waits
  // for the frame's end, and a failure there becomes a diagnostic. A failure leaves the game as it was.

  /// Replaces the scene's nodes by those of another file, or starts the same level again. The Scene stays
  /// valid. It takes no edits until play mode ends, which brings the first level back with its unsaved edits.
  Result<> openLevel(const std::string& path, const Value& args = {});
  /// Whether the first scene shows another level or a loaded game, and not the file that the host opened.
  bool leftFirstLevel() const;
  /// Carries a node, with all below it, into each later level; with false it stays behind again. Its id
  /// changes there.
  Result<> keep(NodeId node, bool kept = true);
  /// Writes the running game to a slot, as a layer over its level, in one atomic step. A slot's name has
  /// letters, digits, `-`, `_` and inner spaces; any other fails with `bad-value`.
  Result<> save(const std::string& slot);
  /// Goes on from a saved game. Fails with `missing-file` for a slot that is empty.
  Result<> load(const std::string& slot);
  /// The slots that hold a saved game, sorted.
  std::vector<std::string> saves() const;

  // Collisions. These need physics; see physics.hpp. They work in both modes, and see every change so far.

  /// The first collider that a shape meets on its way between two points. The hit's node is the one with the
  /// Body or Character; for a trigger, or where there is neither, the one with the Collider. Its distance is
  /// how far the shape's centre travelled.
  std::optional<Hit> cast(const CastShape& shape, Vec3 from, Vec3 to, const CastOptions& options = {});
  /// The nodes whose colliders a shape touches, in definition order, as `cast` names them.
  std::vector<NodeId> overlap(const CastShape& shape, Vec3 at, const CastOptions& options = {});
  /// The outlines of the colliders that are nearest to a point, for RenderOptions::lines.
  std::vector<MarkerLine> colliderOutlines(Vec3 near);
  /// The engine that answers the three calls above; null without physics.
  PhysicsEngine* physics() const;
  /// Gives the game its physics, as `enablePhysics` does.
  void setPhysics(std::unique_ptr<PhysicsEngine> engine);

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

  /// Runs one frame: input, timers, aspects, generators and factories, transforms, then selectors and
  /// subscribers. Systems run in between; see FramePhase. In edit mode and while paused, input, aspects and
  /// systems are left out and time stands still.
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
  /// Feeds the frames that play from a recording, beside what the host reports. The text is JSON lines such
  /// as `{"frame": 0, "down": "w"}`, and `file` names it in errors. Returns how many frames it spans.
  Result<std::uint64_t> replayInput(std::string text, const std::string& file);
  /// Calls `write` with each line of such a recording, as the frames take their input.
  Subscription recordInput(std::function<void(const std::string& line)> write);
  /// The frames played since play mode began, by which a recording counts.
  std::uint64_t framesPlayed() const;
  /// GameOptions::seed. Start your own random numbers from it, and a run can be repeated.
  std::uint64_t seed() const;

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
  void changeHooks(std::type_index storage, const std::function<void(Hooks&)>& change);

  std::unique_ptr<GameState> state_;
};

}  // namespace diorama
