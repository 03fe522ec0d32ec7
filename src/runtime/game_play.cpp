// The calls of Game that a running game makes: events, timers, levels and collisions.
#include <fmt/core.h>

#include <cmath>
#include <diorama/game.hpp>
#include <glm/gtc/quaternion.hpp>

#include "runtime/game_state.hpp"

namespace diorama {
namespace {

/// Bullet and its like lose all precision long before a float ends.
constexpr float kFarthestCast = 1e12F;

bool isWithinReach(Vec3 point) { return glm::all(glm::lessThan(glm::abs(point), Vec3(kFarthestCast))); }

void checkCast(const CastShape& shape, Vec3 from, Vec3 to) {
  const Vec3 sizes = shape.kind == CastShape::Kind::Box ? shape.size : Vec3(shape.radius, shape.height, 1);
  if (shape.kind != CastShape::Kind::Ray &&
      !(isWithinReach(sizes) && glm::all(glm::greaterThan(sizes, Vec3(0)))))
    throw std::invalid_argument("the sizes of a shape must be positive and finite");
  if (!isWithinReach(from) || !isWithinReach(to) || !std::isnormal(glm::dot(shape.rotation, shape.rotation)))
    throw std::invalid_argument("a cast needs finite points, and a rotation that is not zero");
}

}  // namespace

void Game::changeHooks(std::type_index storage, const std::function<void(Hooks&)>& change) {
  const ComponentType* type = components().find(storage);
  if (type == nullptr) throw std::invalid_argument("register a component type before its hooks");
  const std::string name = type->name;
  Hooks changed = hooks(name) != nullptr ? *hooks(name) : Hooks{};
  change(changed);
  setHooks(name, std::move(changed));
}

void Game::report(std::string_view topic, NodeId node, std::optional<Diagnostic> problem) {
  const Reports::Subject subject{Reports::Topic::Node, std::string(topic), node};
  problem ? state_->reports.set(subject, std::move(*problem)) : state_->reports.clear(subject);
}

void Game::send(NodeId node, std::string_view event, Value data) {
  if (node && state_->mode == Mode::Play) state_->events->post(node, event, std::move(data));
}

void Game::emit(std::string_view event, Value data) {
  if (state_->mode == Mode::Play) state_->events->post({}, event, std::move(data));
}

Subscription Game::onEvent(std::string event, std::function<void(const EventInfo&)> listener) {
  if (!listener) throw std::invalid_argument("a listener needs a function");
  return state_->events->listen(std::move(event), std::move(listener));
}

bool Game::hears(std::string_view event) { return state_->events->hears(event); }

Result<Value::Array> Game::call(NodeId node, std::string_view type, std::string_view method,
                                std::span<const Value> arguments) {
  if (state_->mode != Mode::Play) return fail("not-playing", "a component's methods run only in play mode");
  // A method is a hook, so it may not run frames either.
  const bool wasRunning = std::exchange(state_->running, true);
  state_->scripts.loadNew();
  flushComponents(world().state());
  Result<Value::Array> results = state_->aspects.invoke(node, type, method, arguments);
  state_->running = wasRunning;
  return results;
}

std::uint64_t Game::after(double seconds, std::function<void()> callback) {
  if (!std::isfinite(seconds) || seconds < 0 || !callback)
    throw std::invalid_argument("a timer needs a function, and a time that is finite and not negative");
  return state_->timers.add(seconds, std::move(callback));
}

void Game::cancelTimer(std::uint64_t timer) { state_->timers.cancel(timer); }

Result<> Game::openLevel(const std::string& path, const Value& args) {
  return state_->levels.open(path, args);
}
bool Game::leftFirstLevel() const { return state_->levels.leftHome(); }
Result<> Game::keep(NodeId node, bool kept) { return state_->levels.keep(node, kept); }
Result<> Game::save(const std::string& slot) { return state_->levels.save(slot); }
Result<> Game::load(const std::string& slot) { return state_->levels.load(slot); }
std::vector<std::string> Game::saves() const { return state_->levels.saves(); }

PhysicsEngine* Game::physics() const { return state_->physics.get(); }
void Game::setPhysics(std::unique_ptr<PhysicsEngine> engine) { state_->physics = std::move(engine); }

std::optional<Hit> Game::cast(const CastShape& shape, Vec3 from, Vec3 to, const CastOptions& options) {
  checkCast(shape, options.origin + DVec3(from), options.origin + DVec3(to));
  return physics() != nullptr ? physics()->cast(shape, from, to, options) : std::nullopt;
}

std::vector<NodeId> Game::overlap(const CastShape& shape, Vec3 at, const CastOptions& options) {
  checkCast(shape, options.origin + DVec3(at), at);
  return physics() != nullptr ? physics()->overlap(shape, at, options) : std::vector<NodeId>();
}

std::vector<MarkerLine> Game::colliderOutlines(Vec3 near) {
  return physics() != nullptr ? physics()->outlines(near) : std::vector<MarkerLine>();
}

Result<std::uint64_t> Game::replayInput(std::string text, const std::string& file) {
  return state_->inputTrack.read(std::move(text), file);
}

Subscription Game::recordInput(std::function<void(const std::string&)> write) {
  state_->inputTrack.restart();
  state_->recordsInput = true;
  return state_->inputWriters.add(std::move(write));
}

std::uint64_t Game::seed() const { return state_->seed; }

}  // namespace diorama
