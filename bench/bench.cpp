#include "bench.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <diorama/files.hpp>
#include <diorama/value.hpp>
#include <fstream>

namespace diorama::bench {

std::string Context::city(int blocks) const { return fmt::format("{}/city{}.scene.json", scenes, blocks); }

std::string Context::write(const std::string& name, std::string_view bytes) const {
  std::string path = scratch + "/" + name;
  must(writeFile(path, bytes));
  return path;
}

void Report::value(std::string_view measure, double value, std::string_view unit, Target target) const {
  Value line = Value::Object{
      {"peer", "diorama"}, {"workload", workload}, {"measure", measure}, {"value", value}, {"unit", unit}};
  if (target.atMost) line.set("atMost", *target.atMost);
  if (target.atLeast) line.set("atLeast", *target.atLeast);
  std::puts(line.text().c_str());
  std::fflush(stdout);
}

double Report::time(std::string_view measure, int runs, const std::function<void()>& work,
                    Target target) const {
  const double least = leastTime(runs, work);
  value(fmt::format("{}_wall", measure), least, "ms", target);
  return least;
}

double leastTime(int runs, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  auto least = Clock::duration::max();
  for (int run = 0; run < runs; ++run) {
    const auto start = Clock::now();
    work();
    least = std::min(least, Clock::now() - start);
  }
  return std::chrono::duration<double, std::milli>(least).count();
}

double residentBytes() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(fmt::format("check failed: {}", what));
}

void turnOffRasteriser() {
  setenv("GALLIUM_NOOP", "1", 1);
  // Mesa 22's no-op driver can crash when it has a thread of its own.
  setenv("GALLIUM_THREAD", "0", 1);
}

}  // namespace diorama::bench
