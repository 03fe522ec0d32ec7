/// A fixture for the tests that run a game.
#pragma once

#include <diorama/game.hpp>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace diorama::test {

class GameTest : public testing::Test {
 protected:
  /// On disk, saved games are in the folder "saves".
  explicit GameTest(bool savesToDisk = false) : game({.saves = savesToDisk ? folder.path("saves") : ""}) {}

  /// Opens a scene whose `nodes` holds this text, after the other top-level members, if any.
  void open(const std::string& nodes, Mode mode = Mode::Play, const std::string& members = "") {
    game.setMode(mode);
    scene = must(game.open(folder.write("main.scene.json", "{" + members + "\"nodes\": {" + nodes + "}}\n")));
  }

  NodeId at(std::string_view address) const { return must(world.require(address)); }
  Vec3 placeOf(std::string_view address) const { return world.worldMatrix(at(address)).position(); }
  static Value json(std::string_view text) { return must(Value::parse(text)); }

  void frames(int count) {
    for (int i = 0; i < count; ++i) game.step();
  }
  /// These two then run a frame.
  void edit(const Edit& change) {
    must(scene.edit(change));
    game.step();
  }
  void undo() {
    must(game.workspace().undo());
    game.step();
  }

  /// Each diagnostic as text, with paths from the folder.
  std::vector<std::string> problems() const {
    std::vector<std::string> lines;
    for (const Diagnostic& diagnostic : game.diagnostics()) {
      lines.push_back(diagnostic.text());
      if (lines.back().starts_with(folder.root())) lines.back().erase(0, folder.root().size() + 1);
    }
    return lines;
  }

  TempFolder folder;
  Game game;
  World& world = game.world();
  Scene scene;
};

/// Matches a list of one text that holds each of these parts.
template <class... Parts>
auto isOneProblemWith(const Parts&... parts) {
  return testing::ElementsAre(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace diorama::test
