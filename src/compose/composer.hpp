/// Builds templates. Use Library::templateOf, which calls these, caches the results and rejects cycles.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "compose/prefab_library.hpp"

namespace diorama {

std::shared_ptr<const Template> composePrefab(Library& library, Configuration& configuration);
std::shared_ptr<const Template> composeModel(const Configuration& configuration);

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNoDeadline = Deadline::max();

/// Composes a prefab as `composePrefab` does, but for the most part on another thread. What needs the library
/// is done by `advance`: finding the template of each instance in the file, and applying its overrides.
class Composition {
 public:
  /// The configuration is measured. `prepare`, if given, gets the template on the thread that made it.
  Composition(Library& library, std::shared_ptr<Configuration> configuration,
              std::function<void(const Template&)> prepare);
  Composition(const Composition&) = delete;
  Composition& operator=(const Composition&) = delete;
  /// Waits for the other thread, if that has begun.
  ~Composition();

  /// As BackgroundLoad::advance.
  bool advance(Deadline deadline);
  /// Whether the destructor would have nothing to wait for.
  bool isIdle() const;
  /// Gives the configuration its template, once `advance` has returned true. Returns null if a file that it
  /// was made from has changed meanwhile.
  std::shared_ptr<const Template> finish();

 private:
  struct Work;
  bool isStale() const;

  Library& library_;
  std::unique_ptr<Work> work_;
};

/// Whether a query by tag, component or source can find the node.
bool isNotable(const Fields& fields);

}  // namespace diorama
