#pragma once

#include <atomic>
#include <condition_variable>
#include <diorama/hooks.hpp>
#include <mutex>
#include <optional>

namespace diorama {

/// Receives the definitions from an asynchronous factory, or the cause of its failure.
class FactoryAnswer {
 public:
  using Outcome = tl::expected<Value, std::string>;

  /// Stores the outcome. Calls after the first are ignored.
  void give(Outcome outcome);
  bool ready() const { return ready_; }
  /// Waits for the outcome, and returns it.
  const Outcome& outcome();

  std::atomic<bool> overtaken = false;

 private:
  std::mutex mutex_;
  std::condition_variable given_;
  Outcome outcome_;
  std::atomic<bool> ready_ = false;
};

/// What the copies of one FactoryReply share.
struct PendingReply {
  explicit PendingReply(std::shared_ptr<FactoryAnswer> into) : answer(std::move(into)) {}
  PendingReply(const PendingReply&) = delete;
  PendingReply& operator=(const PendingReply&) = delete;
  ~PendingReply();

  std::shared_ptr<FactoryAnswer> answer;
};

}  // namespace diorama
