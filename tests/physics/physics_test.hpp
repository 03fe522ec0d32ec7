/// A game with physics, in scenes of version 2. JSON here has single quotes.
#pragma once

#include <diorama/physics.hpp>
#include <glm/geometric.hpp>

#include "support/game_test.hpp"

namespace diorama::test {

using testing::ElementsAre;
using testing::IsEmpty;

class PhysicsTest : public GameTest {
 protected:
  static constexpr float kGravity = 9.81F;
  /// Its top is at Y = 0.
  static constexpr const char* kFloor =
      "'floor': {'mesh': {'kind': 'box', 'size': [200, 1, 200]}, 'position': [0, -0.5, 0], 'components': "
      "{'Collider': {}}},\n";

  PhysicsTest() { enablePhysics(game); }

  void play(const std::string& nodes, const std::string& members = "", Mode mode = Mode::Play) {
    open(withDoubleQuotes(nodes), mode, withDoubleQuotes("'diorama': 2, " + members));
  }
  void playWeightless(const std::string& nodes) { play(nodes, "'env': {'gravity': [0, 0, 0]}, "); }
  void write(const std::string& name, const std::string& text) const {
    folder.write(name, withDoubleQuotes(text));
  }

  const Body& body(std::string_view address) const { return *world.get<Body>(at(address)); }
  const Character& character(std::string_view address) const { return *world.get<Character>(at(address)); }
  std::string hitBy(Vec3 from, Vec3 to, const CastOptions& options = {}) {
    const std::optional<Hit> hit = game.cast({}, from, to, options);
    return hit ? world.address(hit->node) : "";
  }
  /// The height of the first collider below a point high up; -100 if there is none.
  float heightAt(float x, float z) {
    const std::optional<Hit> hit = game.cast({}, {x, 50, z}, {x, -50, z});
    return hit ? hit->point.y : -100;
  }

  /// From now on `heard` lists each event as "TARGET NAME OTHER".
  void listen(const std::string& name = "") {
    listeners_.push_back(game.onEvent(name, [this](const EventInfo& event) {
      const NodeId other = event.data["other"].asNode();
      heard.push_back(world.address(event.target) + " " + std::string(event.name) + " " +
                      (world.alive(other) ? world.address(other) : "(removed)"));
    }));
  }

  std::vector<std::string> heard;

 private:
  std::vector<Subscription> listeners_;
};

}  // namespace diorama::test
