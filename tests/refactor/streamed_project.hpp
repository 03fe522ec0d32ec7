/// A project with cells, and what its worlds are when everything is loaded.
#pragma once

#include <diorama/stream.hpp>
#include <map>
#include <string>

#include "named_project.hpp"

namespace diorama::test {

class StreamedProject : public NamedProject {
 protected:
  static std::string box(const std::string& position, const std::string& more = "") {
    return "{'mesh': {'kind': 'box'}, 'position': " + position + (more.empty() ? "" : ", " + more) + "}";
  }
  /// One that code loads, and so needs no bounds.
  static std::string cell(const std::string& name, const std::string& more = "") {
    return "{'prefab': '" + name + ".scene.json', 'stream': {}" + (more.empty() ? "" : ", " + more) + "}";
  }

  template <class Work>
  auto inWholeWorld(const std::string& name, Work work) const {
    Game game({.world = {.streams = false}, .mode = Mode::Edit});
    enableLua(game);
    registerTurret(game.world());
    must(game.open(path(name)));
    return work(game.world());
  }
  Value wholeValue(const std::string& name, const std::string& address, const std::string& field) const {
    return inWholeWorld(name, [&](const World& world) {
      return world.addressed(world.get(must(world.require(address)), field));
    });
  }
  Diagnostics checked(const std::string& name) const {
    return inScene(name, [](Scene scene) {
      return checkCells(scene.world(), [&] { return scene.world().diagnostics(); });
    });
  }
  Refactored partition(const std::string& name, double size = 100) const {
    return inScene(name, [&](Scene scene) { return must(partitionScene(scene, {.cellSize = size})); });
  }
  static std::string textOf(const Diagnostics& diagnostics) { return Error{diagnostics}.text(); }
};

}  // namespace diorama::test
