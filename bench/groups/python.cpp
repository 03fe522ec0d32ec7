// The C++ side of the group. bench/in_python.py has the rest.
#include <diorama/game.hpp>
#include <vector>

#include "bench.hpp"

namespace diorama::bench {
namespace {

void measurePositions(const Context& context) {
  Game game;
  must(game.open(context.flat()));
  World& world = game.world();
  const std::vector<NodeId> boxes = world.roots();
  std::vector<Vec3> positions;
  positions.reserve(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) positions.emplace_back(i, 1, 2);
  Report{"flat"}.time("positions_in_cpp", 50, [&] {
    for (std::size_t i = 0; i < boxes.size(); ++i) world.setPosition(boxes[i], positions[i]);
    game.step();
  });
  require(world.worldMatrix(boxes.back()).position().x == 99'999, "the boxes move");
}

const Group kPythonGroup("python",
                         "arrays of positions, and labelled pictures beside the command line and Blender",
                         measurePositions);

}  // namespace
}  // namespace diorama::bench
