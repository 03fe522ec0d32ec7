#include "runtime/generators/factory_reply.hpp"

namespace diorama {

void FactoryAnswer::give(Outcome outcome) {
  const std::lock_guard lock(mutex_);
  if (ready_) return;
  outcome_ = std::move(outcome);
  ready_ = true;
  given_.notify_all();
}

const FactoryAnswer::Outcome& FactoryAnswer::outcome() {
  std::unique_lock lock(mutex_);
  given_.wait(lock, [&] { return ready(); });
  return outcome_;
}

PendingReply::~PendingReply() {
  answer->give(tl::unexpected<std::string>("it dropped its reply; call finish or fail on it"));
}

void FactoryReply::finish(Value definitions) const {
  pending_->answer->give(FactoryAnswer::Outcome(tl::in_place, std::move(definitions)));
}

void FactoryReply::fail(std::string message) const {
  pending_->answer->give(tl::unexpected<std::string>(std::move(message)));
}

bool FactoryReply::overtaken() const { return pending_->answer->overtaken; }

}  // namespace diorama
