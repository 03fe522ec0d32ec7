/// Changing level, and saving and loading a game. All of it acts on the first scene.
#pragma once

#include <diorama/scene.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/levels/save_slots.hpp"

namespace diorama {

struct GameState;
struct SourceFile;

/// The built-in component on the root of a saved game. It holds what no node does.
struct SavedGame {
  double time = 0;
  NodeId camera;
  std::vector<NodeId> kept;
  /// Whether the level has no root of its own. Scripts then do not see the one that the layer adds.
  bool addedRoot = false;
};

class Levels {
 public:
  Levels(GameState& game, const std::string& savesFolder) : game_(game), slots_(savesFolder) {}

  /// Call it when the host has opened a scene. If that is a saved game, the game goes on from there.
  void noteOpened(SceneId scene, const Value& args);
  /// Takes the time, the camera and the kept nodes from the scene, if it is a saved game.
  void resume();
  /// Drops all requests, and brings back the level that the host opened.
  void stop();

  /// Each is as the call of Game, and waits for `runRequests` if the game is running.
  Result<> open(const std::string& path, const Value& args);
  Result<> save(const std::string& slot);
  Result<> load(const std::string& slot);
  Result<> keep(NodeId node, bool kept);
  std::vector<std::string> saves() const { return slots_.list(); }
  void runRequests();
  bool leftHome() const { return home_.has_value(); }

 private:
  /// A file that has loaded, and the arguments that it has accepted.
  struct Level {
    SourceFile* file = nullptr;
    Value args{};
  };
  struct Request {
    std::function<Result<>()> run;
    Location where;
  };

  Scene scene() const;
  Result<> checkPlaying() const;
  Result<> request(std::function<Result<>()> run);
  Result<Level> readLevel(const std::string& path, const Value& args) const;
  Result<Level> readSlot(const std::string& slot);
  Result<> switchTo(const Level& level);
  Result<> openNow(const std::string& path, const Value& args);
  Result<> loadNow(const std::string& slot);
  Result<> saveNow(const std::string& slot);
  Value savedState() const;

  GameState& game_;
  SaveSlots slots_;
  std::vector<Request> requests_;
  std::vector<NodeId> kept_;
  std::map<SceneId, Value> openedArgs_;
  /// The scene and the file that the host opened, while the game is in another level or a loaded game.
  std::optional<std::pair<SceneId, SourceFile*>> home_;
  /// The text of the slot that was read last, under a name of its own.
  const SourceFile* loaded_ = nullptr;
  int slotsRead_ = 0;
};

}  // namespace diorama
