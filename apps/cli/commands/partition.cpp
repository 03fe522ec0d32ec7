#include <fmt/core.h>

#include <diorama/refactor.hpp>
#include <vector>

#include "changing.hpp"
#include "command.hpp"

namespace diorama::cli {
namespace {

Result<> runPartition(const Arguments& arguments) {
  const std::vector<double> size = arguments.numbers("--cell");
  const std::vector<double> distance = arguments.numbers("--distance");
  if (size.size() != 1 || size[0] <= 0)
    return wrongUsage(fmt::format(R"(--cell takes a length above 0, not "{}")", arguments.text("--cell")));
  if (arguments.has("--distance") && (distance.size() != 1 || distance[0] < 0))
    return wrongUsage(
        fmt::format(R"(--distance takes a length from 0, not "{}")", arguments.text("--distance")));
  PartitionOptions partition{.cellSize = size[0]};
  if (!distance.empty()) partition.distance = distance[0];
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return partitionScene(scene, partition, options);
  });
}

const Registration kPartitionCommand({
    .name = "partition",
    .group = Group::Change,
    .summary = "Move a scene's nodes into cells that load near a viewer",
    .details = "Each square of the ground gets a file in the folder NAME.cells, and a node with \"stream\" "
               "in the scene. "
               "The world stays the same, and the project's references and overrides follow. Cameras, suns, "
               "bodies, what "
               "is larger than a cell and whatever else cannot move safely stay in the scene; a warning says "
               "why. Run it "
               "again to move new nodes into the cells that are there.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument},
    .options = {{"--cell METRES", "The side of a cell's square", true},
                {"--distance METRES", "How near a viewer loads a new cell (default: three times its side)"},
                kDryRunOption,
                kSkipUnreadableOption},
    .examples = {{"partition island.scene.json --cell 200", "Cells of 200 m, which load at 600 m"}},
    .run = runPartition,
});

}  // namespace
}  // namespace diorama::cli
