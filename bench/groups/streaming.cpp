// Flights through streamed worlds.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <diorama/stream.hpp>
#include <filesystem>
#include <thread>
#include <utility>
#include <vector>

#include "bench.hpp"

namespace diorama::bench {
namespace {

constexpr int kCellsOnASide = 100;
constexpr double kCellWidth = 400;
/// A cell has 99 blocks of 101 nodes, and its ground.
constexpr std::size_t kNodesInCell = 10'000;

/// The nodes of `side` × `side` cells, of which the files exist already unless `writesCells`.
std::string cellsOfLand(const Context& context, int side, bool writesCells) {
  std::string cells;
  for (int cell = 0; cell < side * side; ++cell) {
    const int row = cell / side;
    const std::string name = fmt::format("{}_{}", cell % side, row);
    cells += fmt::format(
        R"({}"c{}": {{"prefab": "{}.scene.json", "position": [{}, 0, {}], "stream": {{"distance": 1000, )"
        R"("bounds": {{"min": [-200, 0, -200], "max": [200, 6, 200]}}}}}})",
        cell == 0 ? "" : ",\n", name, name, cell % side * kCellWidth, row * kCellWidth);
    if (!writesCells) continue;
    std::string nodes = R"("ground": {"mesh": {"kind": "plane", "size": [400, 400]}})";
    for (int block = 0; block < 99; ++block) {
      nodes += fmt::format(",\n\"block{}\": {{\"prefab\": \"block.scene.json\", \"position\": [{}, 0, {}]}}",
                           block, block % 10 * 40 - 200, block / 10 * 38 - 200 + cell % 17);
    }
    context.write(name + ".scene.json", "{\"nodes\": {" + nodes + "}}\n");
  }
  return cells;
}

/// The camera starts where four cells meet, and so has as many in range as it ever will.
std::string writeLand(const Context& context, const std::string& name, const std::string& nodes) {
  return context.write(
      name + ".scene.json",
      R"({"diorama": 2, "nodes": {"eye": {"camera": {"far": 1000}, "position": [2200, 60, 2200], )"
      R"("eulerAngles": [-15, -135, 0]},)" +
          nodes + "}}\n");
}

/// A row of cells along the flight. Each has four images of 4 MB and a mesh that no other has.
std::string paintedCells(const Context& context, int count) {
  constexpr int kSide = 1024;
  std::string cells;
  for (int cell = 0; cell < count; ++cell) {
    std::string nodes;
    for (int ball = 0; ball < 4; ++ball) {
      const std::string image = fmt::format("paint{}_{}.png", cell, ball);
      const auto shade = static_cast<std::uint8_t>(cell * 4 + ball);
      context.write(image,
                    must(encodePng({kSide, kSide, std::vector(std::size_t{4} * kSide * kSide, shade)})));
      nodes += fmt::format(R"("ball{0}": {{"mesh": {{"kind": "sphere", "radius": 20, "segments": {1}}}, )"
                           R"("position": [{0}, 0, 0], "material": {{"map": "{2}"}}}},)",
                           ball * 50, 100 + cell, image);
    }
    context.write(fmt::format("painted{}.scene.json", cell), "{\"nodes\": {" + nodes + "}}\n");
    cells += fmt::format(R"("c{0}": {{"prefab": "painted{0}.scene.json", "position": [{1}, 0, {2}], )"
                         R"("stream": {{"distance": 700}}}},)",
                         cell, 2520 + cell * 320, 2440 + cell * 240);
  }
  return cells;
}

/// A game that is drawn.
struct Flier {
  Flier(const std::string& path, Renderer& renderer, RenderOptions options = {.detail = Detail::Streaming})
      : renderer(renderer), options(std::move(options)) {
    must(game.open(path));
    eye = game.world().find("eye");
    draw();
  }
  void draw() { must(renderer.render(game.world(), game.view(16.F / 9), options)); }
  void move() { game.world().setExactPosition(eye, game.world().exactPosition(eye) + DVec3(4.8, 0, 3.6)); }
  std::size_t loadedCells() { return game.world().stats().nodes / kNodesInCell - 1; }

  Renderer& renderer;
  RenderOptions options;
  Game game;
  NodeId eye;
};

struct FlightFrame {
  double step = 0;
  double draw = 0;
  double megabytes = 0;
  bool changedCells = false;
};

double medianOf(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

/// Flies 6 m in each frame, and rests between frames as a game does that waits for its display. To save
/// time it draws every tenth frame, and those in which a cell came or went.
std::vector<FlightFrame> fly(Flier& flier, int frames, double bytesBefore) {
  std::vector<FlightFrame> flown;
  World& world = flier.game.world();
  for (int frame = 0; frame < frames; ++frame) {
    flier.move();
    const std::size_t before = flier.loadedCells();
    FlightFrame& now = flown.emplace_back();
    now.step = leastTime(1, [&] { flier.game.step(); });
    now.changedCells = flier.loadedCells() != before;
    if (now.changedCells || frame % 10 == 0) now.draw = leastTime(1, [&] { flier.draw(); });
    now.megabytes = (residentBytes() - bytesBefore) / 1e6;
    const DVec3 below = world.exactPosition(flier.eye) * DVec3(1, 0, 1);
    require(!world.streaming().awaits(below - 500., below + 500.), "the loads keep ahead of the viewer");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return flown;
}

/// The longest step and the longest drawing in a flight of 2 km. With `waits`, the renderer uploads each cell
/// at once.
FlightFrame worstFrame(Flier&& flier, bool waits) {
  Streaming streaming = flier.game.world().streaming();
  streaming.setOptions({.waits = waits});
  const std::uint64_t versionBefore = streaming.version();
  FlightFrame worst;
  for (int frame = 0; frame < 333; ++frame) {
    flier.move();
    worst.step = std::max(worst.step, leastTime(1, [&] { flier.game.step(); }));
    worst.draw = std::max(worst.draw, leastTime(1, [&] { flier.draw(); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  require(streaming.version() > versionBefore + 10, "cells came and went");
  return worst;
}

/// The frames are reported in stretches, each with its worst, for the chart.
void reportStretches(const std::vector<FlightFrame>& flown) {
  constexpr std::size_t kStretches = 100;
  const Report report{"flight"};
  for (std::size_t stretch = 0; stretch < kStretches; ++stretch) {
    FlightFrame worst;
    for (std::size_t i = stretch * flown.size() / kStretches; i < (stretch + 1) * flown.size() / kStretches;
         ++i) {
      worst.step = std::max(worst.step, flown[i].step);
      worst.draw = std::max(worst.draw, flown[i].draw);
      worst.megabytes = std::max(worst.megabytes, flown[i].megabytes);
    }
    report.value(fmt::format("step_{}", stretch), worst.step, "ms");
    report.value(fmt::format("draw_{}", stretch), worst.draw, "ms");
    report.value(fmt::format("memory_{}", stretch), worst.megabytes, "MB");
  }
}

void measureStreaming(const Context& context) {
  turnOffRasteriser();
  for (const char* prefab : {"/block.scene.json", "/lamp.scene.json"})
    std::filesystem::copy(context.scenes + prefab, context.scratch);
  const std::string land = writeLand(context, "land", cellsOfLand(context, kCellsOnASide, true));
  const std::string small = writeLand(context, "small", cellsOfLand(context, kCellsOnASide / 10, false));
  Renderer renderer = must(Renderer::headless("software"));
  // This compiles the shaders.
  {
    World lamp;
    must(lamp.load(context.scratch + "/block.scene.json"));
    must(renderer.render(lamp, lamp.view(1.F)));
  }

  const Report report{"land"};
  const double bytesBefore = residentBytes();
  {
    Flier flier(land, renderer);
    require(flier.game.world().streaming().cells().size() * kNodesInCell == 100'000'000, "the land is whole");
    const double needed = (residentBytes() - bytesBefore) / 1e6;
    report.value("cells_in_range", static_cast<double>(flier.loadedCells()), "count");
    report.value("memory_in_range", needed, "MB");

    const std::vector<FlightFrame> flown = fly(flier, 3000, bytesBefore);
    std::vector<double> steps;
    std::vector<double> quietDraws;
    std::vector<double> changedDraws;
    for (const FlightFrame& frame : flown) {
      steps.push_back(frame.step);
      if (frame.draw > 0) (frame.changedCells ? changedDraws : quietDraws).push_back(frame.draw);
    }
    report.value("cell_changes", static_cast<double>(changedDraws.size()), "count");
    report.value("memory_over_range", std::ranges::max(flown, {}, &FlightFrame::megabytes).megabytes / needed,
                 "ratio", {.atMost = 1.2});
    report.value("median_step_wall", medianOf(steps), "ms");
    report.value("worst_step_wall", std::ranges::max(steps), "ms");
    report.value("median_draw_wall", medianOf(quietDraws), "ms");
    report.value("draw_after_change_wall", medianOf(changedDraws), "ms");
    report.value("worst_draw_wall", std::ranges::max(flown, {}, &FlightFrame::draw).draw, "ms");
    reportStretches(flown);
  }
  const double whole = report.time("first_frame", 3, [&] { Flier(land, renderer); });
  const double near = report.time("first_frame_100_cells", 3, [&] { Flier(small, renderer); });
  report.value("first_frame_for_each_cell_wall", (whole - near) / (kCellsOnASide * kCellsOnASide - 100),
               "ms");

  context.write("region.scene.json",
                R"({"diorama": 2, "nodes": {)" + cellsOfLand(context, kCellsOnASide / 5, false) + "}}");
  const std::string nested = writeLand(context, "nested", R"("region": {"prefab": "region.scene.json"})");
  report.value("worst_nested_step_wall", worstFrame(Flier(nested, renderer), false).step, "ms");
}

/// The software rasteriser stands in for a GPU, with a picture so small that copying is most of its work.
void measureUploads(const Context& context) {
  Renderer renderer = must(Renderer::headless("software"));
  const std::string painted = writeLand(context, "painted", paintedCells(context, 8));
  const RenderOptions tiny{.width = 64, .height = 36, .detail = Detail::Streaming, .shadows = false};
  // This compiles the shaders.
  worstFrame(Flier(painted, renderer, tiny), false);
  const Report report{"land"};
  report.value("worst_painted_draw_wall", worstFrame(Flier(painted, renderer, tiny), false).draw, "ms");
  report.value("worst_painted_draw_at_once_wall", worstFrame(Flier(painted, renderer, tiny), true).draw,
               "ms");
}

const Group kUploadsGroup("uploads", "a flight through cells that have large images", measureUploads);
const Group kStreamingGroup("streaming", "a flight through 100 million nodes in 10,000 cells",
                            measureStreaming);

}  // namespace
}  // namespace diorama::bench
