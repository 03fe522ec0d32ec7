#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <diorama/foreign.hpp>
#include <mutex>

#include "core/text.hpp"
#include "runtime/reports.hpp"

namespace diorama {

struct ForeignWorldState {
  ForeignWorld description;
  std::atomic<std::uint64_t> version = 0;
  Listeners<> listeners;
  Subscription link;

  /// Held while the host's code or `report` runs, so that neither does once the world is removed.
  std::recursive_mutex mutex;
  bool removed = false;
  std::function<void(const Diagnostic&)> report;
  Observation::Snapshot last{0, std::make_shared<Value>()};
  bool taken = false;

  void reportFailure(std::string_view who) {
    const std::lock_guard lock(mutex);
    if (!removed && report)
      report(callbackProblem(fmt::format("{} of the world {}", who, quote(description.id))));
  }
  void notify() {
    ++version;
    listeners.call([&] { reportFailure("a subscriber"); });
  }
  void close() {
    link.reset();
    const std::lock_guard lock(mutex);
    removed = true;
  }
};

namespace {

std::string withoutObserver(const ForeignWorld& world) {
  return fmt::format(
      "the world {} (kind {}, adapter {}) has no observer, so it cannot be watched; register it "
      "with subscribe and snapshot",
      quote(world.id), quote(world.kind), quote(world.adapter));
}

}  // namespace

std::uint64_t Observation::version() const { return world_->version; }

Observation::Snapshot Observation::snapshot() const {
  ForeignWorldState& world = *world_;
  const std::lock_guard lock(world.mutex);
  // Read first: a change during the snapshot then leaves the version behind, never the value.
  const std::uint64_t version = world.version;
  if (world.removed || (world.taken && world.last.version == version)) return world.last;
  world.taken = true;
  world.last.version = version;
  try {
    world.last.value = std::make_shared<Value>(world.description.observer->snapshot());
  } catch (...) {
    world.reportFailure("the snapshot");
  }
  return world.last;
}

Subscription Observation::subscribe(std::function<void()> callback) const {
  return world_->listeners.add(std::move(callback));
}

Subscription Observation::watch(std::function<void(const Value&)> read) const {
  const auto noCalls = world_->listeners.hold();
  const Snapshot first = snapshot();
  read(*first.value);
  return subscribe([weak = std::weak_ptr(world_), read = std::move(read), seen = first.version]() mutable {
    const Snapshot now = Observation(weak.lock()).snapshot();
    if (std::exchange(seen, now.version) != now.version) read(*now.value);
  });
}

struct ForeignWorlds::State {
  std::function<void(const Diagnostic&)> report;
  std::mutex mutex;
  std::vector<std::shared_ptr<ForeignWorldState>> worlds;

  auto find(std::string_view id) {
    return std::ranges::find_if(worlds, [&](const auto& world) { return world->description.id == id; });
  }
};

ForeignWorlds::ForeignWorlds(std::function<void(const Diagnostic&)> report)
    : state_(std::make_unique<State>()) {
  state_->report = std::move(report);
}

ForeignWorlds::~ForeignWorlds() {
  for (const auto& world : state_->worlds) world->close();
}

Result<> ForeignWorlds::add(ForeignWorld world) {
  if (world.id.empty()) return fail("bad-value", "a foreign world needs an id");
  if (world.observer && !(world.observer->subscribe && world.observer->snapshot)) {
    return fail("bad-value",
                fmt::format("the observer of {} needs both subscribe and snapshot", quote(world.id)));
  }
  const auto added = std::make_shared<ForeignWorldState>();
  added->description = std::move(world);
  added->report = state_->report;
  const ForeignWorld& described = added->description;
  if (described.observer) {
    added->link = described.observer->subscribe([weak = std::weak_ptr(added)] {
      if (const auto alive = weak.lock()) alive->notify();
    });
  }
  {
    const std::lock_guard lock(state_->mutex);
    if (state_->find(described.id) != state_->worlds.end()) {
      return fail("bad-value", fmt::format("there is a world {} already; remove it, or choose another id",
                                           quote(described.id)));
    }
    state_->worlds.push_back(added);
  }
  if (!described.observer && state_->report) {
    state_->report({Severity::Warning, "no-observer", {}, withoutObserver(described)});
  }
  return {};
}

void ForeignWorlds::remove(std::string_view id) {
  std::unique_lock lock(state_->mutex);
  const auto found = state_->find(id);
  if (found == state_->worlds.end()) return;
  const std::shared_ptr<ForeignWorldState> world = std::move(*found);
  state_->worlds.erase(found);
  lock.unlock();
  world->close();
}

std::vector<ForeignWorld> ForeignWorlds::list() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<ForeignWorld> all;
  all.reserve(state_->worlds.size());
  for (const auto& world : state_->worlds) all.push_back(world->description);
  return all;
}

Result<Observation> ForeignWorlds::observe(std::string_view id) const {
  const std::lock_guard lock(state_->mutex);
  if (const auto found = state_->find(id); found != state_->worlds.end()) {
    if (!(*found)->description.observer) return fail("no-observer", withoutObserver((*found)->description));
    return Observation(*found);
  }
  std::string known;
  for (const auto& world : state_->worlds)
    known += (known.empty() ? "" : ", ") + quote(world->description.id);
  return fail("unknown-world",
              fmt::format("there is no world {}; {}", quote(id),
                          known.empty() ? "none is registered" : "the known ones are " + known));
}

}  // namespace diorama
