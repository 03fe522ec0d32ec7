#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <diorama/game.hpp>
#include <diorama/stream.hpp>

#include "core/text.hpp"
#include "runtime/built_in/built_in.hpp"
#include "runtime/game_state.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

/// After a long stall a game slows down, where catching up would only stall it again.
constexpr int kMaxStepsAtOnce = 8;

/// Recipes come first, so that aspects attach after every node exists.
void showChanges(GameState& game, bool wait) {
  game.recipes.run(wait);
  game.aspects.catchUp();
  game.recipes.run(wait);
  game.world.update();
}

void streamCells(GameState& game, bool wait) {
  if (!mayHaveCells(game.world.state())) return;
  const bool followsEditor = game.mode == Mode::Edit && game.editView;
  setEditViewer(game.world, followsEditor ? std::optional(game.editView->exactPosition()) : std::nullopt);
  Streaming streaming = game.world.streaming();
  wait ? streaming.settle() : streaming.update();
  if (std::exchange(game.cellsVersion, streaming.version()) == streaming.version()) return;
  Diagnostics problems;
  appendCellProblems(game.world.state(), problems);
  game.reports.announceOnly(std::move(problems));
}

/// Returns whether there were any.
bool deliverEvents(GameState& game) {
  return game.events->waiting() > 0 && game.events->deliver([&] {
    game.scripts.loadNew();
    flushComponents(game.world.state());
    game.aspects.catchUp();
  });
}

void playFrame(GameState& game, double dt) {
  game.systems->beginFrame();
  game.takeInput();
  streamCells(game, false);
  game.scripts.loadNew();
  flushComponents(game.world.state());
  game.timers.beginFrame(dt);
  game.aspects.catchUp();
  game.time += dt;
  if (game.systems->run(FramePhase::BeforeAspects, dt)) game.aspects.catchUp();
  game.timers.fire();
  deliverEvents(game);
  game.aspects.update(dt);
  deliverEvents(game);
  game.systems->run(FramePhase::AfterAspects, dt);
  deliverEvents(game);
  showChanges(game, false);
  const bool ran = game.systems->run(FramePhase::AfterTransforms, dt);
  if (deliverEvents(game) || ran) showChanges(game, false);
  game.levels.runRequests();
  ++game.framesPlayed;
}

void runFrame(GameState& game, double dt, bool plays) {
  if (!std::isfinite(dt) || dt < 0)
    throw std::invalid_argument("a time step must be finite and not negative");
  const RunningScope scope(game, "step");
  if (!plays) streamCells(game, false);
  plays ? playFrame(game, dt) : showChanges(game, false);
  ++game.frame;
  game.selectors->endFrame();
  game.frameListeners.call([&] { game.reports.add(callbackProblem("a subscriber to frames")); }, game.frame);
  game.reports.announce();
}

Result<Scene> bringToLife(GameState& game, Result<Scene> scene, const Value& args = {}) {
  if (!scene) return scene;
  if (game.world.scenes().size() == 1) game.editView.reset();
  game.levels.noteOpened(scene->id(), args);
  game.catchUp(game.mode == Mode::Play);
  return scene;
}

/// Marks a read that the change log does not cover, for the calls whose answers a selector may use.
const GameState& readOf(const GameState& game) {
  game.selectors->noteUnrecordedRead();
  return game;  // NOLINT(bugprone-return-const-ref-from-parameter): no caller has a temporary.
}

}  // namespace

GameState::GameState(Game& game, const GameOptions& options)
    : world(options.world),
      workspace(world),
      scripts(world, behaviors, reports),
      recipes(world, behaviors, scripts, reports),
      aspects(game, world, behaviors, reports),
      events(std::make_shared<Events>(aspects, reports)),
      timers(aspects, reports),
      levels(*this, options.saves),
      systems(std::make_shared<Systems>(game, reports)),
      selectors(std::make_shared<Selectors>(world, reports)),
      foreignWorlds([this](const Diagnostic& diagnostic) { reports.add(diagnostic); }),
      mode(options.mode),
      timeStep(options.timeStep),
      seed(options.seed) {
  if (!std::isfinite(timeStep) || timeStep <= 0)
    throw std::invalid_argument("the time step must be positive");
  world.state().listeners.push_back(this);
  recipes.setPlaying(mode == Mode::Play);
  if (mode == Mode::Play) aspects.start();
}

RunningScope::RunningScope(GameState& game, std::string_view call) : game_(game) {
  if (game.running)
    throw std::logic_error(fmt::format("Game::{} cannot be called from a hook or a callback", call));
  game.running = true;
}

void GameState::catchUp(bool wait) {
  streamCells(*this, wait);
  showChanges(*this, wait);
  reports.announce();
}

void GameState::takeInput() {
  inputTrack.replay(framesPlayed, input);
  if (recordsInput) {
    for (const std::string& line : inputTrack.linesFor(framesPlayed, input))
      inputWriters.call([&] { reports.add(callbackProblem("a recorder of input")); }, line);
  }
  input.beginFrame();
}

void GameState::componentAdded(const ComponentRef& component) {
  recipes.noteComponent(component.type, component.node);
  aspects.added(component);
}

void GameState::componentRemoving(const ComponentRef& component) {
  recipes.noteComponent(component.type, component.node);
  aspects.removing(component);
}

bool GameState::hasHooks(const std::string& type) const {
  return behaviors.of(world.components().find(type)) != nullptr;
}

Game::Game(const GameOptions& options) : state_(std::make_unique<GameState>(*this, options)) {
  addBuiltIns(*this, [](const World& world, SceneId scene) {
    const SourceFile* const file = world.state().fileOf(scene);
    return file != nullptr ? file->document->file().version : 0;
  });
  components()
      .addBuiltIn<SavedGame>("SavedGame", 2)
      .field("time", &SavedGame::time, {.min = 0})
      .field("camera", &SavedGame::camera)
      .field("kept", &SavedGame::kept)
      .field("addedRoot", &SavedGame::addedRoot);
}

Game::~Game() {
  state_->running = true;
  state_->aspects.stop();
  state_->timers.clear();
  std::erase(state_->world.state().listeners, state_.get());
}

World& Game::world() { return state_->world; }
const World& Game::world() const { return state_->world; }
Workspace& Game::workspace() { return state_->workspace; }
ComponentRegistry& Game::components() { return state_->world.components(); }

void Game::setHooks(std::string_view type, Hooks hooks) {
  const ComponentType* known = components().find(type);
  if (known == nullptr) {
    throw std::invalid_argument(fmt::format("register the component type {} before its hooks", quote(type)));
  }
  Behaviors& behaviors = state_->behaviors;
  behaviors.types.resize(std::max<std::size_t>(behaviors.types.size(), known->id + 1));
  behaviors.types[known->id] =
      std::make_shared<Behavior>(Behavior{std::move(hooks), known->name, known->id, known->storage});
  ++behaviors.version;
  state_->reports.clearAll(Reports::Topic::Card, type);
  if (state_->mode == Mode::Play) state_->reports.clearAll(Reports::Topic::Aspect, type);
}

const Hooks* Game::hooks(std::string_view type) const {
  const auto behavior = state_->behaviors.of(world().components().find(type));
  return behavior ? &behavior->hooks : nullptr;
}

void Game::addFactory(const std::string& name, Factory factory) {
  if (!factory) throw std::invalid_argument("a factory needs a function");
  state_->behaviors.factories[name] =
      std::make_shared<FactoryCode>(FactoryCode{.atOnce = std::move(factory)});
  ++state_->behaviors.version;
}

void Game::addAsyncFactory(const std::string& name, AsyncFactory factory) {
  if (!factory) throw std::invalid_argument("a factory needs a function");
  state_->behaviors.factories[name] = std::make_shared<FactoryCode>(FactoryCode{.later = std::move(factory)});
  ++state_->behaviors.version;
}

Subscription Game::addSystem(std::string name, FramePhase phase, std::function<void(Game&, double)> system,
                             int order) {
  if (!system) throw std::invalid_argument("a system needs a function");
  return state_->systems->add(std::move(name), phase, order, std::move(system));
}

std::vector<std::string> Game::factories() const {
  std::vector<std::string> names;
  names.reserve(state_->behaviors.factories.size());
  for (const auto& [name, code] : state_->behaviors.factories) names.push_back(name);
  return names;
}

Result<Scene> Game::open(const std::string& path) { return openWith(path, {}); }

Result<Scene> Game::openWith(const std::string& path, const Value& args) {
  const RunningScope scope(*state_, "open");
  return bringToLife(*state_, state_->workspace.openWith(path, args), args);
}

Result<Scene> Game::create(const std::string& path, std::string text) {
  const RunningScope scope(*state_, "create");
  return bringToLife(*state_, state_->workspace.create(path, std::move(text)));
}

Refreshed Game::refresh() {
  const RunningScope scope(*state_, "refresh");
  Refreshed refreshed = state_->workspace.refresh();
  for (std::string& path : state_->scripts.reloadChanged()) refreshed.reloaded.push_back(std::move(path));
  if (!refreshed.reloaded.empty()) state_->catchUp(false);
  return refreshed;
}

std::vector<std::string> Game::files() const {
  std::vector<std::string> paths = world().files();
  for (std::string& path : state_->scripts.files()) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(std::move(path));
  }
  return paths;
}

Diagnostics Game::diagnostics() const {
  if (state_->physics) state_->physics->check();
  Diagnostics all = world().diagnostics();
  for (Diagnostic& diagnostic : readOf(*state_).reports.list()) all.push_back(std::move(diagnostic));
  return all;
}

std::uint64_t Game::diagnosticsVersion() const { return readOf(*state_).reports.version(); }

Subscription Game::onDiagnostic(std::function<void(const Diagnostic&)> callback) {
  return state_->reports.listen(std::move(callback));
}

Mode Game::mode() const { return readOf(*state_).mode; }

void Game::setMode(Mode mode) {
  GameState& game = *state_;
  const RunningScope scope(game, "setMode");
  if (mode == game.mode) return;
  if (mode == Mode::Edit) {
    game.aspects.stop();
    game.timers.clear();
    game.events->clear();
  }
  game.mode = mode;
  game.paused = false;
  game.time = game.owed = 0;
  game.framesPlayed = 0;
  game.input = {};
  game.inputTrack.restart();
  if (game.physics) game.physics->restart();
  game.recipes.setPlaying(mode == Mode::Play);
  if (mode == Mode::Play) {
    game.aspects.start();
    game.systems->restart();
    game.levels.resume();
  } else {
    game.levels.stop();
    forgetPinsAndViewers(game.world);
    for (const SceneId scene : game.world.scenes()) game.workspace.scene(scene).dropRunTimeChanges();
    game.scripts.restart();
  }
  game.catchUp(mode == Mode::Play);
}

bool Game::paused() const { return readOf(*state_).paused; }
void Game::setPaused(bool paused) { state_->paused = paused; }

View Game::view(float aspect) const {
  if (mode() == Mode::Play) return world().view(aspect);
  if (!state_->editView) state_->editView = world().view(aspect);
  return *state_->editView;
}

void Game::setEditView(const View& view) { state_->editView = view; }

void Game::step(double dt) { runFrame(*state_, dt, state_->mode == Mode::Play && !state_->paused); }
void Game::singleStep() { runFrame(*state_, state_->timeStep, state_->mode == Mode::Play); }

int Game::advance(double elapsed) {
  GameState& game = *state_;
  if (game.mode == Mode::Edit || game.paused) {
    step();
    return 1;
  }
  if (elapsed > 0) game.owed = std::min(game.owed + elapsed, kMaxStepsAtOnce * game.timeStep);
  int steps = 0;
  // Rounding must not cost a host that reports exactly one step's time its frame.
  for (; game.owed >= game.timeStep * (1 - 1e-9) && !game.paused; ++steps) {
    game.owed -= game.timeStep;
    step();
  }
  return steps;
}

void Game::settle() {
  const RunningScope scope(*state_, "settle");
  state_->catchUp(true);
}

bool Game::busy() const {
  return readOf(*state_).recipes.busy() ||
         (mayHaveCells(world().state()) && state_->world.streaming().busy());
}

double Game::timeStep() const { return state_->timeStep; }
double Game::time() const { return readOf(*state_).time; }
const Input& Game::input() const { return readOf(*state_).input; }
std::uint64_t Game::frame() const { return readOf(*state_).frame; }
std::uint64_t Game::framesPlayed() const { return readOf(*state_).framesPlayed; }
ForeignWorlds& Game::foreignWorlds() { return state_->foreignWorlds; }

Input& Game::input() {
  readOf(*state_);
  return state_->input;
}

Subscription Game::onFrame(std::function<void(std::uint64_t)> callback) {
  return state_->frameListeners.add(std::move(callback));
}

Subscription Game::watch(std::function<bool(const World&)> read, std::function<void()> changed) {
  return state_->selectors->add(std::move(read), std::move(changed));
}

}  // namespace diorama
