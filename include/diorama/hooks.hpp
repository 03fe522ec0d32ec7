/// @file
/// What gives a component type behaviour, and what builds `make` nodes. docs/scripting.md is the guide.
#pragma once

#include <diorama/ids.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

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

/// Any exception from a hook or a factory becomes a `script` error. This one also says where it arose.
class ScriptError : public std::runtime_error {
 public:
  /// `place` is where in the script it arose.
  explicit ScriptError(const std::string& message, Location place = {})
      : std::runtime_error(message), where(std::move(place)) {}

  Location where;
};

/// The behaviour of one component type. Any hook may be empty.
struct Hooks {
  /// Lower updates first; ties go in definition order.
  int order = 0;
  /// In play mode, once all nodes exist. A hook that throws stops that component, and no other.
  std::function<void(const Context&, void* component)> attach{};
  /// In each frame that plays; `dt` is in seconds.
  std::function<void(const Context&, void* component, double dt)> update{};
  /// When the component or its node goes or becomes inactive, and when play ends.
  std::function<void(const Context&, void* component)> detach{};
  /// Returns a list of node definitions, each with an optional `name`, to replace its last output.
  std::function<Value(const ReadContext&, const void* component)> rebuild{};
  /// Draws the type's card. `preview` is a copy of the component that is never attached.
  std::function<void(const ReadContext&, void* preview, CardUi&)> inspector{};
  /// The output of `rebuild` is a guide for editing, and is absent in play mode.
  bool editOnly = false;
  /// Where the code stands. Paths in its output start beside this file; with none, beside the scene.
  Location where{};
};

/// The hooks that T has as members, of these:
/// ```
/// static constexpr int kOrder = 0;
/// static constexpr bool kEditOnly = false;
/// void attach(const Context&);
/// void update(const Context&, double dt);
/// void detach(const Context&);
/// Value rebuild(const ReadContext&) const;
/// void inspector(const ReadContext&, CardUi&);
/// ```
template <class T>
Hooks hooksOf() {
  Hooks hooks;
  if constexpr (requires { T::kOrder; }) hooks.order = T::kOrder;
  if constexpr (requires { T::kEditOnly; }) hooks.editOnly = T::kEditOnly;
  // They are found by name alone, so that a wrong signature fails to compile.
  if constexpr (requires { &T::attach; }) {
    hooks.attach = [](const Context& at, void* self) { static_cast<T*>(self)->attach(at); };
  }
  if constexpr (requires { &T::update; }) {
    hooks.update = [](const Context& at, void* self, double dt) { static_cast<T*>(self)->update(at, dt); };
  }
  if constexpr (requires { &T::detach; }) {
    hooks.detach = [](const Context& at, void* self) { static_cast<T*>(self)->detach(at); };
  }
  if constexpr (requires { &T::rebuild; }) {
    hooks.rebuild = [](const ReadContext& at, const void* self) -> Value {
      return static_cast<const T*>(self)->rebuild(at);
    };
  }
  if constexpr (requires { &T::inspector; }) {
    hooks.inspector = [](const ReadContext& at, void* self, CardUi& ui) {
      static_cast<T*>(self)->inspector(at, ui);
    };
  }
  return hooks;
}

struct PendingReply;

/// The way back for a factory that finishes later. Copies share one answer, the first that is given, and
/// may be used from any thread, even after the game is gone. Dropping them all unanswered is an error.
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
/// It is called on the game's thread, and must read all that it needs of the world before it returns.
using AsyncFactory = std::function<void(const ReadContext&, const Value& args, FactoryReply reply)>;

}  // namespace diorama
