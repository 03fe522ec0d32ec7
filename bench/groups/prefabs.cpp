// What parameters, variant sets and layers cost, each against the same scene without them.
#include <fmt/core.h>

#include <array>
#include <diorama/batches.hpp>
#include <diorama/world.hpp>

#include "bench.hpp"
#include "fresh_process.hpp"

namespace diorama::bench {
namespace {

struct Opened {
  double load = kInfinity;
  double bytes = 0;
  std::size_t nodes = 0;
  std::size_t batches = 0;
};

Opened openOnce(const std::string& path) {
  World world;
  const double before = residentBytes();
  const double load = leastTime(1, [&] {
    must(world.load(path));
    world.update();
  });
  const double bytes = residentBytes() - before;
  require(world.diagnostics().empty(), "a scene without problems");
  return {load, bytes, world.stats().nodes, collectBatches(world).size()};
}

/// The two scenes take turns, and the quickest load of each counts.
void compareLoads(const Report& report, const std::string& name, const std::string& path,
                  const std::string& plainPath) {
  std::array<Opened, 2> best;
  for (std::size_t run = 0; run < 10; ++run) {
    const auto opened = inFreshProcess<Opened>([&] { return openOnce(run % 2 == 0 ? path : plainPath); });
    if (opened.load < best[run % 2].load) best[run % 2] = opened;
  }
  const auto& [ours, plain] = best;
  // A layer adds its root.
  require(ours.nodes - plain.nodes <= 1, "the count of nodes");
  report.value(name + "_load_wall", ours.load, "ms");
  report.value(name + "_load_ratio", ours.load / plain.load, "ratio", {.atMost = 1.5});
  report.value(name + "_memory_ratio", ours.bytes / plain.bytes, "ratio", {.atMost = 1.5});
  report.value(name + "_batches_ratio",
               static_cast<double>(ours.batches) / static_cast<double>(plain.batches), "ratio",
               {.atMost = 1});
}

/// The mean time of switching one block's lamps on or off, and of the frame after it.
double timeOfSwitch(const std::string& path, int blocks) {
  constexpr int kSwitches = 200;
  World world;
  must(world.load(path));
  bool isOn = false;
  return leastTime(7,
                   [&] {
                     const std::size_t before = world.stats().nodes;
                     isOn = !isOn;
                     for (int i = 0; i < kSwitches; ++i) {
                       must(world.setArguments(world.find(fmt::format("block{}", i * 7919 % blocks)),
                                               Value::Object{{"state", isOn ? "on" : "off"}}));
                       world.update();
                     }
                     require(world.stats().nodes != before, "a choice that adds nodes");
                   }) /
         kSwitches;
}

void measurePrefabs(const Context& context) {
  const auto scene = [&](std::string_view name) {
    return fmt::format("{}/{}.scene.json", context.scenes, name);
  };
  const Report city{"city10000"};
  compareLoads(city, "one_argument", scene("one_argument"), scene("one_override"));
  compareLoads(city, "passed_argument", scene("passed_argument"), scene("ten_overrides"));
  compareLoads(city, "layer", scene("city_layer"), context.city());
  compareLoads({"flat"}, "layer", scene("flat_layer"), context.flat());

  const auto small = inFreshProcess<double>([&] { return timeOfSwitch(scene("switched1000"), 1000); });
  const auto large = inFreshProcess<double>([&] { return timeOfSwitch(scene("switched10000"), 10000); });
  city.value("switch_wall", large, "ms");
  city.value("switch_growth", large / small, "ratio", {.atMost = 1.5});
}

const Group kPrefabsGroup("prefabs", "parameters, variant sets and layers, each against a scene without them",
                          measurePrefabs);

}  // namespace
}  // namespace diorama::bench
