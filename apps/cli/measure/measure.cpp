#include "measure/measure.hpp"

#include <algorithm>
#include <random>

#include "console.hpp"

namespace diorama::cli {

void printMeasure(std::string_view measure, double value, std::string_view unit) {
  printLine(Value(Value::Object{{"measure", measure}, {"value", value}, {"unit", unit}}).text());
  flushOutput();
}

void Stopwatch::time(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  least_ = std::min(least_, std::chrono::steady_clock::now() - start);
}

void Stopwatch::print(std::string_view measure, std::size_t operations) const {
  const double milliseconds = std::chrono::duration<double, std::milli>(least_).count();
  printMeasure(std::string(measure) + "_wall", milliseconds / static_cast<double>(operations), "ms");
}

void measure(std::string_view name, int runs, const std::function<void()>& work, std::size_t operations) {
  Stopwatch watch;
  for (int run = 0; run < runs; ++run) watch.time(work);
  watch.print(name, operations);
}

void finishFrame(World& world) {
  world.update();
  world.pick({.origin = {0, 100, 0}, .direction = {0, -1, 0}});
}

std::vector<NodeId> scatteredNodes(const World& world, std::size_t count,
                                   const std::function<bool(NodeId)>& wanted) {
  std::vector<NodeId> nodes;
  world.forEach([&](NodeId node) {
    if (wanted(node)) nodes.push_back(node);
  });
  std::shuffle(nodes.begin(), nodes.end(), std::mt19937());
  nodes.resize(std::min(count, nodes.size()));
  return nodes;
}

}  // namespace diorama::cli
