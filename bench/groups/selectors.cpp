// What a game adds to the city: to its load, and, through selectors that have nothing to do, to its frames.
#include <algorithm>
#include <diorama/game.hpp>
#include <diorama/script.hpp>

#include "bench.hpp"

namespace diorama::bench {
namespace {

void measureGameLoad(const Context& context, const Report& report) {
  double plain = kInfinity;
  double scripted = kInfinity;
  for (int round = 0; round < 7; ++round) {
    World world;
    plain = std::min(plain, leastTime(1, [&] { must(world.load(context.city())); }));
    Game game;
    enableLua(game);
    scripted = std::min(scripted, leastTime(1, [&] { must(game.open(context.city())); }));
  }
  report.value("game_load_over_world", scripted / plain, "ratio", {.atMost = 1.1});
}

void measureSelectors(const Context& context) {
  const Report report{"city10000"};
  measureGameLoad(context, report);

  Game game;
  World& world = game.world();
  const std::vector<NodeId> blocks = must(game.open(context.city())).roots();
  float height = 0;
  const auto frame = [&] {
    ++height;
    for (std::size_t i = 0; i < blocks.size(); i += 100) world.setPosition(blocks[i], {i, height, 0});
    game.step();
  };
  int runs = 0;
  const auto selectArm = [&](NodeId block) {
    const NodeId arm = must(world.require(world.address(block) + "/lamp3/arm"));
    return game.select([&runs, arm](const World& live) { return ++runs, live.worldMatrix(arm); },
                       [](const Affine&) {});
  };
  // A frame is so short that the two must take turns, or the machine's own drift would decide.
  double without = kInfinity;
  double with = kInfinity;
  for (int round = 0; round < 20; ++round) {
    without = std::min(without, leastTime(500, frame));
    std::vector<Subscription> idle;
    for (std::size_t i = 5; i < blocks.size(); i += 10) idle.push_back(selectArm(blocks[i]));
    runs = 0;
    with = std::min(with, leastTime(500, frame));
    require(idle.size() == 1000 && runs == 0, "the selectors were idle");
  }
  const auto busy = selectArm(blocks.front());
  frame();
  require(runs == 2, "a selector of a block that moves runs");
  report.value("game_frame_1pct_wall", without, "ms");
  report.value("game_frame_1pct_1000_selectors_wall", with, "ms");
  report.value("idle_selectors_ratio", with / without, "ratio", {.atMost = 1.05});
}

const Group kSelectorsGroup("selectors", "a game's load of the city, and 1,000 idle selectors on it",
                            measureSelectors);

}  // namespace
}  // namespace diorama::bench
