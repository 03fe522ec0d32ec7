#include <algorithm>
#include <diorama/game.hpp>

#include "command.hpp"
#include "console.hpp"
#include "measure/measure.hpp"
#include "open.hpp"
#include "platform.hpp"

namespace diorama::cli {
namespace {

/// Once only: a second load would find the first one's memory ready for it.
Result<std::unique_ptr<Game>> measureLoad(const Arguments& arguments) {
  const auto before = static_cast<double>(residentBytes());
  Result<std::unique_ptr<Game>> game;
  Stopwatch watch;
  watch.time([&] {
    game = openGame(arguments, arguments.text("SCENE"));
    if (game) (*game)->world().update();
  });
  if (!game) return game;
  const double added = std::max(static_cast<double>(residentBytes()) - before, 0.0);
  const auto nodes = static_cast<double>((*game)->world().stats().nodes);
  watch.print("load");
  printMeasure("nodes", nodes, "count");
  if (nodes > 0) printMeasure("rss_per_node", added / nodes, "B");
  return game;
}

Result<> runBench(const Arguments& arguments) {
  auto game = measureLoad(arguments);
  if (!game) return fail(game.error());
  report((*game)->diagnostics());
  World& world = (*game)->world();
  progress("Measuring picks");
  measurePicks(world);
  progress("Measuring frames");
  measureFrames(world);
  measureSingleOperations(world);
  game->reset();
  progress("Measuring edits");
  return measureEdits(arguments);
}

const Registration kBenchCommand({
    .name = "bench",
    .group = Group::Look,
    .summary = "Time loading, frames, picks, edits and saving on a scene",
    .details =
        "Prints a JSON line (measure, value, unit) for each measure that fits the scene. A time is the "
        "least of several runs, but for the load and the first pick and edit, which happen once. Edits "
        "and saves work on a temporary copy, so no file of yours changes.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .examples = {{"bench town.scene.json", "Measure a level"}},
    .run = runBench,
});

}  // namespace
}  // namespace diorama::cli
