#include <fmt/core.h>

#include <diorama/game.hpp>
#include <vector>

#include "bench.hpp"

namespace diorama::bench {
namespace {

struct Counter {
  int count = 0;
  void onHit(const diorama::Context& /*at*/, const EventInfo& /*event*/) { ++count; }
};

void measureEvents(const Context& context) {
  constexpr int kRuns = 5;
  Game game;
  game.addAspect<Counter>("Counter").field("count", &Counter::count);
  game.addHandler("hit", &Counter::onHit);
  must(game.open(context.flat()));
  World& world = game.world();
  std::vector<NodeId> nodes;
  world.forEach([&](NodeId node) { nodes.push_back(node); });
  for (const NodeId node : nodes) world.add<Counter>(node);
  game.step();

  const Report report{"flat"};
  report.time("send_1000000", kRuns, [&] {
    for (int round = 0; round < 10; ++round) {
      for (const NodeId node : nodes) game.send(node, "hit");
    }
    game.step();
  });
  require(nodes.size() == 100'000 && world.get<Counter>(nodes.back())->count == 10 * kRuns,
          "each event is heard");
  report.time("unheard_event", 100,
              [&] {
                game.emit("miss");
                game.step();
              },
              {.atMost = 0.01});
}

const Group kEventsGroup("events", "a million events to 100,000 components", measureEvents);

}  // namespace
}  // namespace diorama::bench
