/// The measures of `diorama bench`. Each prints JSON lines, or nothing when it does not fit the scene.
#pragma once

#include <chrono>
#include <diorama/world.hpp>
#include <functional>
#include <string_view>

#include "command.hpp"

namespace diorama::cli {

void printMeasure(std::string_view measure, double value, std::string_view unit);

/// Keeps the least of several times.
class Stopwatch {
 public:
  void time(const std::function<void()>& work);
  /// As MEASURE_wall, in milliseconds for each of the `operations` that one call made.
  void print(std::string_view measure, std::size_t operations = 1) const;

 private:
  std::chrono::steady_clock::duration least_ = std::chrono::steady_clock::duration::max();
};

/// Prints the least time of `runs` calls.
void measure(std::string_view name, int runs, const std::function<void()>& work, std::size_t operations = 1);

/// Ends a frame: afterwards matrices are read in constant time and the bounds are current. It casts one
/// ray, so that work which a world puts off until it is asked is counted too.
void finishFrame(World& world);

/// Up to `count` of the nodes that `wanted` accepts, spread over the whole world and shuffled.
std::vector<NodeId> scatteredNodes(const World& world, std::size_t count,
                                   const std::function<bool(NodeId)>& wanted);

void measurePicks(World& world);
void measureFrames(World& world);
void measureSingleOperations(World& world);
/// Edits and saves a copy of the scene; the user's files are only read.
Result<> measureEdits(const Arguments& arguments);

}  // namespace diorama::cli
