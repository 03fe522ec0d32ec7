/// `diorama_bench SCENES [GROUP…]` prints a JSON line for each measure. A group is one file in groups/:
/// ```
/// void measureGreeting(const Context& context) {
///   World world;
///   must(world.load(context.city()));
///   const Report report{"city10000"};
///   const double ms = report.time("greet", 5, [&] { greet(world); });
///   report.value("greet_share", ms / 16, "ratio", {.atMost = 0.1});
/// }
/// const Group kGreetingGroup("greeting", "greeting every node", measureGreeting);
/// ```
/// Each group runs in a process of its own, and should take under half a minute.
#pragma once

#include <diorama/result.hpp>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace diorama::bench {

struct Context {
  /// The folder of the generated workloads. Leave its files as they are.
  std::string scenes;
  /// An empty folder, deleted afterwards.
  std::string scratch;

  /// The city of 1,000 or 10,000 blocks, beside block.scene.json and lamp.scene.json.
  std::string city(int blocks = 10000) const;
  std::string flat() const { return scenes + "/flat.scene.json"; }
  /// Writes a file in the scratch folder, and returns its path.
  std::string write(const std::string& name, std::string_view bytes) const;
};

/// The range that a measure should be in. `./dev bench --targets` says whether it is.
struct Target {
  std::optional<double> atMost{};
  std::optional<double> atLeast{};
};

struct Report {
  std::string workload;

  void value(std::string_view measure, double value, std::string_view unit, Target target = {}) const;
  /// Prints the least time of `runs` calls as MEASURE_wall, and returns it, in milliseconds.
  double time(std::string_view measure, int runs, const std::function<void()>& work,
              Target target = {}) const;
};

/// The least time of `runs` calls, in milliseconds.
double leastTime(int runs, const std::function<void()>& work);
double residentBytes();

/// A measure of wrong work is worth nothing: these two end the group when a check fails.
void require(bool holds, std::string_view what);
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

struct Group {
  Group(std::string_view name, std::string_view summary, void (*run)(const Context& context));
};

/// Makes Mesa do everything but rasterise, which leaves the engine's and the driver's share of a frame. Call
/// it before the first renderer is made.
void turnOffRasteriser();

}  // namespace diorama::bench
