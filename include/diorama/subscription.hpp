/// @file
/// Handles that keep a callback or a selector alive. docs/guides/selectors.md is the guide.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace diorama {

/// Keeps a callback subscribed. The callback is never called after its handle is reset or destroyed, which is
/// safe to do inside any callback, and after the object that it listens to is gone.
class [[nodiscard]] Subscription {
 public:
  /// An empty subscription.
  Subscription() = default;
  /// `end` is called once, when the subscription ends. A WorldObserver returns one made this way.
  explicit Subscription(std::function<void()> end) : end_(std::move(end)) {}
  Subscription(Subscription&& other) noexcept : end_(std::exchange(other.end_, nullptr)) {}
  Subscription& operator=(Subscription&& other) noexcept {
    Subscription taken(std::move(other));
    end_.swap(taken.end_);
    return *this;
  }
  ~Subscription() { reset(); }

  /// Ends the subscription now.
  void reset() {
    if (const auto end = std::exchange(end_, nullptr)) end();
  }
  /// Whether the subscription is still active.
  explicit operator bool() const { return static_cast<bool>(end_); }

 private:
  std::function<void()> end_;
};

/// A subscription that also holds its selector's value.
template <class T>
class [[nodiscard]] Selection : public Subscription {
 public:
  /// An empty selection. Do not call `value` on it.
  Selection() = default;

  /// The selector's value as of the last completed frame. This never runs the selector.
  const T& value() const { return **value_; }

 private:
  friend class Game;
  Selection(Subscription subscription, std::shared_ptr<const std::optional<T>> value)
      : Subscription(std::move(subscription)), value_(std::move(value)) {}

  std::shared_ptr<const std::optional<T>> value_;
};

/// @cond
namespace detail {

/// Keeps `next` unless it equals the value held, and says whether it did.
template <class T, class Equals>
bool keepIfDifferent(std::optional<T>& held, T next, Equals& equals) {
  if (held && equals(std::as_const(*held), std::as_const(next))) return false;
  held.emplace(std::move(next));
  return true;
}

}  // namespace detail
/// @endcond

}  // namespace diorama
