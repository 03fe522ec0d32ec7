// What reaches an aspect besides its frames: events, timers and calls.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "runtime/aspects/aspects.hpp"

namespace diorama {
namespace {

/// Each call takes a piece of the C stack, and one between scripts a large one.
constexpr int kMaxMethodDepth = 20;

Failure noSuchMethod(const Behavior* behavior, std::string_view type, std::string_view method) {
  std::vector<std::string_view> names;
  if (behavior != nullptr) {
    for (const auto& entry : behavior->hooks.methods) names.emplace_back(entry.first);
  }
  return fail("unknown-field",
              fmt::format("{} has no method {}{}", type, quote(method), didYouMean(method, names)));
}

}  // namespace

bool Aspects::anyTypeHandles(std::string_view event) const {
  return std::ranges::any_of(
      behaviors_.types, [&](const auto& behavior) { return behavior && behavior->hooks.on.contains(event); });
}

/// Hooks write to their components unseen, so the world is told, once in a round.
inline void Aspects::touchInRound(std::uint32_t type) {
  if (type < touchedInRound_.size() && touchedInRound_[type] == round_) return;

  if (type >= touchedInRound_.size()) touchedInRound_.resize(type + 1);
  touchedInRound_[type] = round_;
  touchComponents(state_, type);
}

void Aspects::gather(Audience& audience, const EventInfo& event) const {
  if (std::exchange(audience.behaviorsVersion, behaviors_.version) != behaviors_.version) {
    audience.handlers.clear();
    audience.runningVersion = 0;
    for (const std::shared_ptr<const Behavior>& behavior : behaviors_.types) {
      if (!behavior) continue;
      const auto handler = behavior->hooks.on.find(event.name);
      if (handler != behavior->hooks.on.end()) audience.handlers.push_back({behavior, &handler->second});
    }
  }
  if (event.target || audience.handlers.empty() ||
      std::exchange(audience.runningVersion, runningVersion_) == runningVersion_)
    return;
  audience.everyone.clear();
  for (Aspect* aspect : running_) {
    const auto found = std::ranges::find(audience.handlers, aspect->behavior, &Audience::OfType::behavior);
    if (found != audience.handlers.end()) audience.everyone.push_back({aspect, found->handler});
  }
}

inline Aspects::Aspect* Aspects::aspectOn(NodeId node, const Behavior& behavior) {
  const ComponentRef component = componentRef(state_, node, behavior.type);
  Aspect* aspect = component.data != nullptr ? aspectOf(component) : nullptr;
  return aspect != nullptr && aspect->behavior.get() == &behavior ? aspect : nullptr;
}

inline void Aspects::tell(const Hearer& hearer, const EventInfo& event) {
  if (seenStructure_ != state_.structureVersion) followActivity();
  if (hearer.aspect->status != Status::Attached) return;
  touchInRound(hearer.aspect->component.type);
  call(
      *hearer.aspect, [&] { return "stopped on the event " + quote(event.name); },
      [&](const Context& at, void* data) { (*hearer.handler)(at, data, event); });
}

std::size_t Aspects::deliver(Audience& audience, const EventInfo& event) {
  if (!event.target || audience.behaviorsVersion != behaviors_.version) gather(audience, event);
  if (audience.handlers.empty()) return 0;
  if (event.target && audience.handlers.size() == 1) {
    Aspect* aspect = aspectOn(event.target, *audience.handlers[0].behavior);
    if (aspect != nullptr) tell({aspect, audience.handlers[0].handler}, event);
    return aspect != nullptr ? 1 : 0;
  }
  if (event.target) {
    onTarget_.clear();
    for (const auto& [behavior, handler] : audience.handlers) {
      if (Aspect* aspect = aspectOn(event.target, *behavior)) onTarget_.push_back({aspect, handler});
    }
    std::ranges::sort(onTarget_,
                      [&](const Hearer& a, const Hearer& b) { return before(*a.aspect, *b.aspect); });
  }
  const std::vector<Hearer>& hearers = event.target ? onTarget_ : audience.everyone;
  for (const Hearer& hearer : hearers) tell(hearer, event);
  return hearers.size();
}

Aspects::Handle Aspects::current() const {
  return current_ != nullptr ? Handle{current_, current_->serial} : Handle{};
}

Location Aspects::currentPlace() const {
  if (current_ == nullptr) return {};
  const Location& code = current_->behavior->hooks.where;
  return code.file.empty() ? world_.location(current_->component.node) : code;
}

bool Aspects::lasts(Handle handle) {
  return handle.aspect->serial == handle.serial && handle.aspect->status != Status::Gone &&
         handle.aspect->status != Status::Stopped;
}

void Aspects::runTimer(Handle owner, const std::function<void()>& callback) {
  if (!lasts(owner)) return;
  touchInRound(owner.aspect->behavior->type);
  call(*owner.aspect, [] { return "stopped in a timer"; }, [&](const Context&, void*) { callback(); });
}

Result<Value::Array> Aspects::invoke(NodeId node, std::string_view typeName, std::string_view name,
                                     std::span<const Value> arguments) {
  const ComponentType* type = world_.components().find(typeName);
  const ComponentRef component = type != nullptr ? componentRef(state_, node, type->id) : ComponentRef{};
  if (component.data == nullptr) {
    return fail(
        "unknown-component",
        fmt::format("{} has no component {}",
                    world_.alive(node) ? quote(world_.address(node)) : "a removed node", quote(typeName)));
  }
  const std::shared_ptr<const Behavior> behavior = behaviors_.of(&componentTypeOf(state_, component.type));
  if (!behavior || !behavior->hooks.methods.contains(name))
    return noSuchMethod(behavior.get(), typeName, name);
  if (methodDepth_ == kMaxMethodDepth)
    return fail("script", fmt::format("components call each other more than {} deep", kMaxMethodDepth));

  touchComponent(state_, node, component.type);
  Aspect* const outer = std::exchange(current_, aspectOf(component));
  ++methodDepth_;
  Result<Value::Array> results;
  try {
    results = behavior->hooks.methods.find(name)->second({game_, world_, node}, component.data, arguments);
  } catch (...) {
    const ScriptError failure = currentFailure();
    results = fail("script", failure.what(), failure.where);
  }
  --methodDepth_;
  current_ = outer;
  return results;
}

}  // namespace diorama
