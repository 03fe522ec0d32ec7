/// A list of callbacks, each alive for as long as its Subscription.
#pragma once

#include <diorama/subscription.hpp>
#include <functional>
#include <memory>
#include <vector>

namespace diorama::editor {

template <class... Arguments>
class Signal {
 public:
  using Listener = std::function<void(Arguments...)>;

  Subscription listen(Listener listener) {
    std::erase_if(listeners_, [](const auto& entry) { return entry.expired(); });
    auto held = std::make_shared<Listener>(std::move(listener));
    listeners_.push_back(held);
    return Subscription([held] {});
  }

  /// A listener may add and drop listeners.
  void operator()(Arguments... arguments) const {
    const auto listeners = listeners_;
    for (const auto& entry : listeners) {
      if (const auto listener = entry.lock()) (*listener)(arguments...);
    }
  }

 private:
  std::vector<std::weak_ptr<Listener>> listeners_;
};

}  // namespace diorama::editor
