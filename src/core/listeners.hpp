#pragma once

#include <diorama/subscription.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace diorama {

/// Callbacks that may subscribe, unsubscribe and throw while they are being called. Any thread may use it.
template <class... Args>
class Listeners {
 public:
  Subscription add(std::function<void(Args...)> callback) {
    const std::lock_guard lock(shared_->mutex);
    const std::uint64_t id = ++shared_->lastId;
    shared_->entries.emplace(id, std::make_shared<Entry>(Entry{std::move(callback)}));
    return Subscription([weak = std::weak_ptr(shared_), id] {
      const auto shared = weak.lock();
      if (!shared) return;
      const std::lock_guard waitForCalls(shared->mutex);
      if (const auto taken = shared->entries.extract(id)) taken.mapped()->ended = true;
    });
  }

  /// Calls the callbacks that were subscribed before this call, oldest first. The first time that a callback
  /// throws, `failed` is called from inside the catch block.
  template <class Failed>
  void call(Failed failed, Args... args) const {
    forEach([&](Entry& entry) {
      try {
        entry.callback(args...);
      } catch (...) {
        if (!std::exchange(entry.failed, true)) failed();
      }
    });
  }
  /// Like `call`, but an exception propagates to the caller.
  void callUnguarded(Args... args) const {
    forEach([&](const Entry& entry) { entry.callback(args...); });
  }

  /// While the lock is held, no other thread is in `call`.
  std::unique_lock<std::recursive_mutex> hold() const { return std::unique_lock(shared_->mutex); }

 private:
  struct Entry {
    std::function<void(Args...)> callback;
    bool ended = false;
    bool failed = false;
  };
  struct Shared {
    std::recursive_mutex mutex;
    std::map<std::uint64_t, std::shared_ptr<Entry>> entries;
    std::uint64_t lastId = 0;
  };

  template <class Visit>
  void forEach(Visit visit) const {
    const std::shared_ptr<Shared> shared = shared_;
    const std::lock_guard lock(shared->mutex);
    std::vector<std::shared_ptr<Entry>> entries;
    entries.reserve(shared->entries.size());
    for (const auto& [id, entry] : shared->entries) entries.push_back(entry);
    for (const auto& entry : entries) {
      if (!entry->ended) visit(*entry);
    }
  }

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace diorama
