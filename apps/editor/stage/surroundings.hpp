/// A scene that is shown around a prefab, as if the prefab were one of its instances.
#pragma once

#include <diorama/game.hpp>
#include <map>
#include <optional>
#include <string>

namespace diorama::editor {

/// The prefab stays where its own file puts it, and the scene is moved to fit. That scene is an instance in a
/// holder, a second scene that is on no disk, so no edit, save or outliner reaches it.
class Surroundings {
 public:
  /// One instance in one scene.
  struct Place {
    std::string scene;
    std::string address;
    /// The scene's arguments.
    Value arguments;
  };

  explicit Surroundings(Game& game) : game_(game) {}

  Result<> show(Place place);
  void hide();
  const std::optional<Place>& place() const { return place_; }
  /// Whether the value on show of this parameter of the prefab is the instance's, and not the default.
  bool givesArgument(const std::string& name) const { return arguments_.find(name) != nullptr; }
  /// The node above them all; null while nothing is shown.
  NodeId root() const;
  bool holds(NodeId node) const { return place_ && game_.world().scene(node) == holder_; }

  /// Removes the nodes until the next `update` in edit mode. Play runs the prefab alone.
  void takeAway();
  /// Follows the instance, which the scene's own tab or the disk may move or give other arguments.
  void update();
  /// The prefab's run-time changes were dropped, so the next `update` gives it the arguments again.
  void argumentsDropped() { arguments_ = Value::Object{}; }

 private:
  void fitToInstance(NodeId instance);
  /// Shows the prefab with these arguments, and with its defaults for the rest.
  void showArguments(Value arguments);

  Game& game_;
  std::optional<Place> place_;
  /// By the path of the scene that each holds. They are emptied and never closed, since that would end an
  /// undo history in which a refactoring changed that scene.
  std::map<std::string, SceneId> holders_;
  /// That of `place_`.
  SceneId holder_;
  /// Those that the prefab was last given.
  Value arguments_ = Value::Object{};
};

}  // namespace diorama::editor
