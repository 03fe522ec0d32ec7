// Scenes of shapes that the city does not flatter, each at two sizes ten times apart.
#include <fmt/core.h>

#include <array>
#include <diorama/scene.hpp>
#include <random>

#include "bench.hpp"
#include "fresh_process.hpp"

namespace diorama::bench {
namespace {

constexpr int kPartsEach = 99;
constexpr int kChainDepth = 256;

/// `count` members of an object, with commas between.
std::string joined(int count, const std::function<std::string(int)>& member) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(i == 0 ? "" : ",\n").append(member(i));
  return text;
}

std::string sceneOf(const std::string& nodes) { return "{\"nodes\": {\n" + nodes + "\n}}\n"; }

std::string gridPlace(int i) { return fmt::format(R"("position": [{}, 0, {}])", i % 317 * 40, i / 317 * 40); }

std::string turnedAndScaled(int i) {
  return fmt::format(R"("eulerAngles": [{}, {}, {}], "scale": [1, 1.{}, 0.9])", i % 20, i * 37 % 360, i % 7,
                     i % 9);
}

/// Eleven stacks of nine boxes, named p0 to p98.
std::string stacks(bool turned) {
  return sceneOf(joined(kPartsEach / 9, [&](int stack) {
    std::string text;
    for (int i = stack * 9; i < stack * 9 + 9; ++i) {
      text += fmt::format(R"("p{}": {{"mesh": {{"kind": "box"}}, "position": [{}, 1, 0], {}"children": {{)",
                          i, i % 9 == 0 ? stack * 3 : 0, turned ? turnedAndScaled(i) + ", " : "");
    }
    return text + std::string(18, '}');
  }));
}

/// Instances n0, n1… of the stacks, a hundred nodes each, with these further fields.
std::string instances(int nodes, const std::function<std::string(int)>& fields) {
  return sceneOf(joined(
      nodes / 100, [&](int i) { return fmt::format(R"("n{}": {{{}, {}}})", i, gridPlace(i), fields(i)); }));
}

std::string turnedShape(const Context& context, int nodes) {
  context.write("turned.scene.json", stacks(true));
  return instances(nodes, [](int i) { return R"("prefab": "turned.scene.json", )" + turnedAndScaled(i); });
}

std::string plainShape(const Context& context, int nodes) {
  context.write("stacks.scene.json", stacks(false));
  return instances(nodes, [](int) { return R"("prefab": "stacks.scene.json")"; });
}

std::string overriddenShape(const Context& context, int nodes) {
  context.write("stacks.scene.json", stacks(false));
  return instances(nodes, [](int i) {
    return R"("prefab": "stacks.scene.json", "overrides": {)" +
           joined(
               kPartsEach,
               [&](int part) { return fmt::format(R"("p{}": {{"scale": 1.0{}}})", part, (i + part) % 9); }) +
           "}";
  });
}

std::string manyPrefabsShape(const Context& context, int nodes) {
  const std::string text = stacks(false);
  return instances(nodes, [&](int i) {
    context.write(fmt::format("kind{}.scene.json", i), text);
    return fmt::format(R"("prefab": "kind{}.scene.json")", i);
  });
}

std::string chainsShape(const Context& /*context*/, int nodes) {
  return sceneOf(joined(nodes / kChainDepth, [](int chain) {
    std::string text = fmt::format(R"("n{}": {{"mesh": {{"kind": "box"}}, {})", chain, gridPlace(chain));
    for (int depth = 1; depth < kChainDepth; ++depth) {
      text += fmt::format(R"(, "children": {{"c{}-{}": {{"mesh": {{"kind": "box"}}, "position": [0, 1, 0])",
                          chain, depth);
    }
    return text + std::string(2 * kChainDepth - 1, '}');
  }));
}

std::string wideShape(const Context& /*context*/, int nodes) {
  return sceneOf(R"("parent": {"children": {)" +
                 joined(nodes - 1,
                        [](int i) {
                          return fmt::format(R"("n{}": {{"mesh": {{"kind": "box"}}, {}}})", i, gridPlace(i));
                        }) +
                 "}}");
}

struct Shape {
  const char* name;
  std::string (*text)(const Context& context, int nodes);
  /// The larger of its two sizes.
  int nodes;
  /// How many nodes there are for each one named nN, and what follows that name in a frame's addresses.
  int nodesEach;
  const char* moved;
};

constexpr std::array<Shape, 6> kShapes{{
    {"turned", turnedShape, 10'000'000, 100, ""},
    {"moving_parts", plainShape, 10'000'000, 100, "/p7"},
    {"overridden", overriddenShape, 10'000'000, 100, "/p7"},
    {"many_prefabs", manyPrefabsShape, 1'000'000, 100, ""},
    {"chains", chainsShape, 1'024'000, kChainDepth, ""},
    {"wide", wideShape, 1'000'000, 1, ""},
}};

struct ShapeMeasure {
  const char* name;
  const char* unit;
  /// The most that it may grow with ten times the nodes.
  double growth;
};

constexpr std::array<ShapeMeasure, 7> kShapeMeasures{{{"load", "ms", 12},
                                                      {"bytes_a_node", "B", 1.2},
                                                      {"frame", "ms", 12},
                                                      {"edit", "ms", 2},
                                                      {"spawn_and_remove", "ms", 2},
                                                      {"pick", "ms", 2},
                                                      {"find", "ms", 2}}};
using ShapeFigures = std::array<double, kShapeMeasures.size()>;

/// The mean time of one call, in the quickest of a few rounds.
double timeOfOne(const std::function<void(int)>& work) {
  constexpr int kCalls = 200;
  return leastTime(5,
                   [&] {
                     for (int call = 0; call < kCalls; ++call) work(call);
                   }) /
         kCalls;
}

ShapeFigures measureShape(const Shape& shape, const std::string& path, int nodes) {
  World world;
  Workspace workspace(world);
  Scene scene;
  const double before = residentBytes();
  const double load = leastTime(1, [&] { scene = must(workspace.open(path)); });
  const double bytes = (residentBytes() - before) / nodes;
  require(world.stats().nodes == static_cast<std::size_t>(nodes), "the count of nodes");

  const int named = nodes / shape.nodesEach - 1;
  const auto address = [&](int i) { return fmt::format("n{}{}", i, shape.moved); };
  const auto scattered = [&](int call) { return address(call * 7919 % named); };
  const double find =
      timeOfOne([&](int call) { require(world.alive(world.find(scattered(call))), "a lookup"); });
  const double pick = timeOfOne([&](int call) {
    const Vec3 top = world.worldMatrix(world.find(scattered(call))).position();
    require(world.pick({top + Vec3(0, 500, 0), {0, -1, 0}}).has_value(), "a pick");
  });
  float step = 1;
  const double edit = timeOfOne([&](int call) {
    must(scene.edit(Edit::set(scattered(call), "scale", step += 0.001F)));
    world.update();
  });
  const double spawn = timeOfOne([&](int call) {
    const NodeId parent = world.parent(world.find(scattered(call)));
    const NodeId node = must(world.spawnPrefab("one.scene.json", {.position = {call, 9, 0}}, parent));
    world.update();
    world.remove(node);
    world.update();
  });
  std::vector<NodeId> moved(named);
  for (int i = 0; i < named; ++i) moved[i] = world.find(address(i));
  const double frame = leastTime(3, [&] {
    for (const NodeId node : moved)
      world.setPosition(node, world.transform(node).position + Vec3(0, 0.1F, 0));
    world.update();
  });
  return {load, bytes, frame, edit, spawn, pick, find};
}

void writeOneBox(const Context& context) {
  context.write("one.scene.json", sceneOf(R"("box": {"mesh": {"kind": "box"}})"));
}

void measureShapes(const Context& context) {
  writeOneBox(context);
  for (const Shape& shape : kShapes) {
    std::array<ShapeFigures, 2> figures{};
    for (std::size_t large = 0; large < 2; ++large) {
      const int nodes = large == 1 ? shape.nodes : shape.nodes / 10;
      inFreshProcess<bool>(
          [&] { return !context.write("shape.scene.json", shape.text(context, nodes)).empty(); });
      figures[large].fill(kInfinity);
      for (int run = 0; run < 2; ++run) {
        const auto found = inFreshProcess<ShapeFigures>(
            [&] { return measureShape(shape, context.scratch + "/shape.scene.json", nodes); });
        for (std::size_t i = 0; i < found.size(); ++i)
          figures[large][i] = std::min(figures[large][i], found[i]);
      }
    }
    const Report report{fmt::format("{}{}", shape.name, shape.nodes)};
    for (std::size_t i = 0; i < kShapeMeasures.size(); ++i) {
      const ShapeMeasure& measure = kShapeMeasures[i];
      report.value(measure.name, figures[1][i], measure.unit);
      report.value(fmt::format("{}_growth", measure.name), figures[1][i] / figures[0][i], "ratio",
                   {.atMost = measure.growth});
    }
  }
}

/// A thousand instances are alive at any time, and a frame ends after each hundred replacements.
void measureChurn(const Context& context) {
  writeOneBox(context);
  World world;
  must(world.load(context.write("empty.scene.json", "{}")));
  std::vector<NodeId> alive(1000);
  std::minstd_rand random(1);
  const auto churn = [&](int count) {
    for (int i = 0; i < count; ++i) {
      NodeId& node = alive[random() % alive.size()];
      world.remove(node);
      node = must(world.spawnPrefab("one.scene.json", {.position = {random() % 1000, 0, random() % 1000}}));
      if (i % 100 != 0) continue;
      world.update();
      world.pick({{0, 0, 0}, {1, 0, 1}});
    }
  };
  const Report report{"churn"};
  const double first = report.time("first_million", 1, [&] { churn(1'000'000); });
  const double before = residentBytes();
  const double rest = leastTime(1, [&] { churn(9'000'000); });
  report.value("ten_million_growth", (first + rest) / first, "ratio", {.atMost = 12});
  report.value("memory_growth", residentBytes() / before, "ratio", {.atMost = 1.1});
}

const Group kShapesGroup("shapes", "six shapes of scene, each at two sizes ten times apart", measureShapes);
const Group kChurnGroup("churn", "ten million spawns and removals in one world", measureChurn);

}  // namespace
}  // namespace diorama::bench
