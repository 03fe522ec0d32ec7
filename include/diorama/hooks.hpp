/// @file
/// What gives a component type behaviour, and what builds `make` nodes. docs/guides/scripting.md is the
/// guide.
#pragma once

#include <concepts>
#include <diorama/ids.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace diorama {

class CardUi;
class Game;
class World;

/// What `attach`, `update` and `detach` work with. They may change the world in any way.
struct Context {
  Game& game;
  World& world;
  NodeId node;
};

/// What `rebuild`, `inspector` and factories work with. They also run in edit mode, so they only read.
struct ReadContext {
  const World& world;
  NodeId node;
};

/// An event, as a handler or a listener sees it. It is valid during that call.
struct EventInfo {
  std::string_view name;
  const Value& data;
  /// The node that it was sent to; null if it was emitted to all.
  NodeId target;
};

/// An exception that carries a location. Any exception from a hook or a factory becomes a `script` error.
class ScriptError : public std::runtime_error {
 public:
  /// `place` is where in the script it arose.
  explicit ScriptError(const std::string& message, Location place = {})
      : std::runtime_error(message), where(std::move(place)) {}

  Location where;
};

/// The behaviour of one component type. Any hook may be empty.
struct Hooks {
  /// Types with a lower order update first. Ties run in definition order.
  int order = 0;
  /// Called in play mode, once all nodes exist. A hook that throws stops that component, and no other.
  std::function<void(const Context&, void* component)> attach{};
  /// Called in each frame that plays. `dt` is in seconds.
  std::function<void(const Context&, void* component, double dt)> update{};
  /// Called when the component or its node is removed or becomes inactive, and when play ends.
  std::function<void(const Context&, void* component)> detach{};
  /// Returns a list of node definitions, each with an optional `name`, to replace its last output.
  std::function<Value(const ReadContext&, const void* component)> rebuild{};
  /// Draws the type's card. `preview` is a copy of the component that is never attached.
  std::function<void(const ReadContext&, void* preview, CardUi&)> inspector{};
  /// Whether the output of `rebuild` is only a guide for editing, and absent in play mode.
  bool editOnly = false;
  /// The location of the code. Paths in its output start in this file's folder, or in the scene's if there is
  /// none.
  Location where{};
  /// @private
  /// For a generator whose output is the same in world space whichever node it is on, such as a guide line.
  /// Of the components that give the same text here, only the first eight run `rebuild`; the others would
  /// draw over them, and have no output.
  std::function<std::string(const void* component)> outputKey{};

  /// Hears an event while the component is attached.
  using Handler = std::function<void(const Context&, void* component, const EventInfo& event)>;
  /// The handlers, by the names of their events.
  std::map<std::string, Handler, std::less<>> on{};
  /// Takes a call's arguments, and returns its results.
  using Method =
      std::function<Value::Array(const Context&, void* component, std::span<const Value> arguments)>;
  /// What other components may call, in any language; see Game::call.
  std::map<std::string, Method, std::less<>> methods{};
};

/// @cond
namespace detail {

// Each of these can be called with an object and some arguments exactly when the object's member can.
struct CallAttach {
  template <class T, class... Arguments>
  auto operator()(T& self, Arguments&&... with) const -> decltype(void(self.attach(with...)));
};
struct CallUpdate {
  template <class T, class... Arguments>
  auto operator()(T& self, Arguments&&... with) const -> decltype(void(self.update(with...)));
};
struct CallDetach {
  template <class T, class... Arguments>
  auto operator()(T& self, Arguments&&... with) const -> decltype(void(self.detach(with...)));
};
struct CallRebuild {
  template <class T, class... Arguments>
  auto operator()(T& self, Arguments&&... with) const -> decltype(void(self.rebuild(with...)));
};
struct CallInspector {
  template <class T, class... Arguments>
  auto operator()(T& self, Arguments&&... with) const -> decltype(void(self.inspector(with...)));
};

template <class Call, class T, class At>
concept TakesAsContext = std::invocable<Call, T&, At&> || std::invocable<Call, T&, At&, double> ||
                         std::invocable<Call, T&, At&, float> || std::invocable<Call, T&, double, At&> ||
                         std::invocable<Call, T&, At&, CardUi&>;

/// Whether an overload or a template of that name is meant as a hook: it takes the right arguments, or takes
/// a context in some other way.
template <class Call, class T, class... Right>
concept MeantAsHook =
    std::invocable<Call, T&, Right...> || TakesAsContext<Call, std::remove_const_t<T>, Context> ||
    TakesAsContext<Call, std::remove_const_t<T>, ReadContext>;

// A lone member of a hook's name counts whatever it takes, so that a wrong signature fails to compile.
template <class T>
concept HasAttach = requires { &T::attach; } || MeantAsHook<CallAttach, T, const Context&>;
template <class T>
concept HasUpdate = requires { &T::update; } || MeantAsHook<CallUpdate, T, const Context&, double>;
template <class T>
concept HasDetach = requires { &T::detach; } || MeantAsHook<CallDetach, T, const Context&>;
template <class T>
concept HasRebuild = requires { &T::rebuild; } || MeantAsHook<CallRebuild, const T, const ReadContext&>;
template <class T>
concept HasInspector =
    requires { &T::inspector; } || MeantAsHook<CallInspector, T, const ReadContext&, CardUi&>;
template <class T>
concept HasAnyHook = HasAttach<T> || HasUpdate<T> || HasDetach<T> || HasRebuild<T> || HasInspector<T>;

struct HookNames {
  int attach, update, detach, rebuild, inspector;
};
/// A name is ambiguous here when T has a member of that name, even a private one.
template <class T>
struct WithHookNames : T, HookNames {};

template <class T>
concept LacksHookNames = !std::is_class_v<T> || std::is_final_v<T> || requires(WithHookNames<T>& both) {
  both.attach;
  both.update;
  both.detach;
  both.rebuild;
  both.inspector;
};
template <class T>
concept HooksAreCallable = HasAnyHook<T> || LacksHookNames<T>;

}  // namespace detail
/// @endcond

/// The hooks that T has as public members, of these:
/// ```
/// static constexpr int kOrder = 0;
/// static constexpr bool kEditOnly = false;
/// void attach(const Context&);
/// void update(const Context&, double dt);
/// void detach(const Context&);
/// Value rebuild(const ReadContext&) const;
/// void inspector(const ReadContext&, CardUi&);
/// ```
/// A hook may be overloaded or a template. One that takes a context but cannot be called as above does not
/// compile, and nor does a type whose only members of these names are private or take other things.
template <class T>
Hooks hooksOf() {
  Hooks hooks;
  if constexpr (requires { T::kOrder; }) hooks.order = T::kOrder;
  if constexpr (requires { T::kEditOnly; }) hooks.editOnly = T::kEditOnly;
  static_assert(detail::HooksAreCallable<T>,
                "this type's hooks cannot be called: make them public, with the signatures above hooksOf");
  if constexpr (detail::HasAttach<T>) {
    hooks.attach = [](const Context& at, void* self) { static_cast<T*>(self)->attach(at); };
  }
  if constexpr (detail::HasUpdate<T>) {
    hooks.update = [](const Context& at, void* self, double dt) { static_cast<T*>(self)->update(at, dt); };
  }
  if constexpr (detail::HasDetach<T>) {
    hooks.detach = [](const Context& at, void* self) { static_cast<T*>(self)->detach(at); };
  }
  if constexpr (detail::HasRebuild<T>) {
    hooks.rebuild = [](const ReadContext& at, const void* self) -> Value {
      return static_cast<const T*>(self)->rebuild(at);
    };
  }
  if constexpr (detail::HasInspector<T>) {
    hooks.inspector = [](const ReadContext& at, void* self, CardUi& ui) {
      static_cast<T*>(self)->inspector(at, ui);
    };
  }
  return hooks;
}

struct PendingReply;

/// How an asynchronous factory returns its result. Copies share one answer, the first that is given, and may
/// be used from any thread, even after the game is destroyed. Dropping all copies without an answer is an
/// error.
class FactoryReply {
 public:
  /// Answers with a list of node definitions.
  void finish(Value definitions) const;
  /// Answers with a `script` error.
  void fail(std::string message) const;
  /// Whether the answer would be dropped: a newer call has overtaken it, or the node is gone.
  bool overtaken() const;

 private:
  friend class Recipes;
  explicit FactoryReply(std::shared_ptr<PendingReply> pending) : pending_(std::move(pending)) {}

  std::shared_ptr<PendingReply> pending_;
};

/// Returns a list of node definitions, as `rebuild` does. References in `args` are nodes.
using Factory = std::function<Value(const ReadContext&, const Value& args)>;
/// A factory that answers later. It is called on the game's thread, and must read all that it needs from the
/// world before it returns.
using AsyncFactory = std::function<void(const ReadContext&, const Value& args, FactoryReply reply)>;

}  // namespace diorama
