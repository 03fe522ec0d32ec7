#include "runtime/aspects/systems.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "core/text.hpp"

namespace diorama {
namespace {

/// By id, since two systems may have one name.
Reports::Subject subjectOfSystem(std::uint64_t id) { return {Reports::Topic::System, std::to_string(id)}; }

}  // namespace

Subscription Systems::add(std::string name, FramePhase phase, int order,
                          std::function<void(Game&, double)> function) {
  const Place place{phase, order, ++lastId_};
  systems_[place] = std::make_shared<System>(System{lastId_, std::move(name), std::move(function)});
  return Subscription([weak = weak_from_this(), place] {
    if (const auto systems = weak.lock()) systems->remove(place);
  });
}

void Systems::remove(const Place& place) {
  // The function is destroyed last, once the map is whole: it may own other systems' subscriptions.
  const auto taken = systems_.extract(place);
  reports_.clear(subjectOfSystem(taken.mapped()->id));
}

bool Systems::run(FramePhase phase, double dt) {
  bool ran = false;
  // A system may add or remove any system, itself included, so the next is found by place, not by iterator.
  for (Place place{phase, std::numeric_limits<int>::min(), 0};;) {
    const auto next = systems_.upper_bound(place);
    if (next == systems_.end() || std::get<FramePhase>(next->first) != phase) return ran;
    place = next->first;
    const std::shared_ptr<System> system = next->second;
    if (system->stopped || system->id > lastInFrame_) continue;
    ran = true;
    try {
      system->function(game_, dt);
    } catch (...) {
      system->stopped = true;
      const ScriptError failure = currentFailure();
      reports_.set(subjectOfSystem(system->id),
                   {Severity::Error, "script", failure.where,
                    fmt::format("the system {} stopped: {}", quote(system->name), failure.what())});
    }
  }
}

void Systems::restart() {
  for (const auto& [place, system] : systems_) system->stopped = false;
  reports_.clearAll(Reports::Topic::System);
}

}  // namespace diorama
