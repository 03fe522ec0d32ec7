#include "runtime/events/events.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace diorama {
namespace {

constexpr int kMaxEventRounds = 10'000;
/// Each answer counts once when it is sent, and once for each handler that hears it. Each event of the first
/// round, and each handler of that, allows a few more.
constexpr std::int64_t kMaxAnswerWork = 1'000'000;
constexpr std::int64_t kAnswerWorkForAnEvent = 8;
/// Scripts may make names up, so those of the past are not kept for ever.
constexpr std::size_t kMaxIdleChannels = 1024;

}  // namespace

Events::Channel& Events::channelOf(std::string_view name) {
  if (lastUsed_ != nullptr && lastUsed_->name == name) return *lastUsed_;
  auto found = channels_.find(name);
  if (found == channels_.end()) {
    if (channels_.size() > kMaxIdleChannels && queue_.empty() && roundNumber_ == 0) channels_.clear();
    found = channels_.emplace(name, Channel{std::string(name)}).first;
  }
  return *(lastUsed_ = &found->second);
}

void Events::post(NodeId target, std::string_view name, Value&& data) {
  if (roundNumber_ > 0 && (--workLeft_ < 0 || roundNumber_ >= kMaxEventRounds)) {
    runsAway_ = true;
    throw ScriptError(
        fmt::format("events answer each other without end, last with {} (more than {} rounds, or about {} "
                    "answers, in one frame); give the handlers a condition on which to stop",
                    quote(name), kMaxEventRounds, kMaxAnswerWork / 2));
  }
  const bool hasData = !data.isNull();
  queue_.push_back({&channelOf(name), target, hasData});
  if (hasData) data_.push_back(std::move(data));
}

Subscription Events::listen(std::string name, Listener listener) {
  const auto subscriber = std::make_shared<Subscriber>(Subscriber{std::move(name), std::move(listener)});
  subscribers_.push_back(subscriber);
  ++subscribersVersion_;
  return Subscription([weak = weak_from_this(), subscriber] {
    subscriber->ended = true;
    const auto events = weak.lock();
    if (!events) return;
    std::erase(events->subscribers_, subscriber);
    ++events->subscribersVersion_;
  });
}

const std::shared_ptr<const Events::Subscribers>& Events::subscribersOf(Channel& channel) {
  if (std::exchange(channel.subscribersVersion, subscribersVersion_) != subscribersVersion_) {
    Subscribers hearing;
    std::ranges::copy_if(subscribers_, std::back_inserter(hearing),
                         [&](const auto& each) { return each->name.empty() || each->name == channel.name; });
    channel.subscribers = hearing.empty() ? nullptr : std::make_shared<const Subscribers>(std::move(hearing));
  }
  return channel.subscribers;
}

bool Events::hears(std::string_view name) {
  return aspects_.anyTypeHandles(name) || std::ranges::any_of(subscribers_, [&](const auto& each) {
           return each->name.empty() || each->name == name;
         });
}

void Events::deliverOne(const Queued& queued) {
  static const Value kNoData;
  Channel& channel = *queued.channel;
  const EventInfo event{channel.name, queued.hasData ? data_.front() : kNoData, queued.target};
  if (roundNumber_ == 1) workLeft_ += kAnswerWorkForAnEvent;
  const auto heard = static_cast<std::int64_t>(aspects_.deliver(channel.audience, event));
  workLeft_ += roundNumber_ == 1 ? heard * kAnswerWorkForAnEvent : -heard;

  if (const Subscribers* subscribers = subscribersOf(channel).get()) {
    for (const std::shared_ptr<Subscriber>& subscriber : *subscribers) {
      try {
        if (!subscriber->ended) subscriber->listener(event);
      } catch (...) {
        if (!std::exchange(subscriber->failed, true))
          reports_.add(callbackProblem("a listener for the event " + quote(channel.name)));
      }
    }
  }
  if (queued.hasData) data_.pop_front();
}

bool Events::deliver(const std::function<void()>& beforeRound) {
  if (queue_.empty()) return false;
  workLeft_ = kMaxAnswerWork;
  while (!queue_.empty() && !runsAway_) {
    beforeRound();
    aspects_.beginRound();
    ++roundNumber_;
    round_.swap(queue_);
    // The first round holds no answer, so it is always delivered whole.
    for (std::size_t i = 0; i < round_.size() && (!runsAway_ || roundNumber_ == 1); ++i)
      deliverOne(round_[i]);
    round_.clear();
  }
  clear();
  return true;
}

void Events::clear() {
  queue_.clear();
  // The larger buffer takes the next frame's events.
  if (round_.capacity() > queue_.capacity()) round_.swap(queue_);
  data_.clear();
  roundNumber_ = 0;
  runsAway_ = false;
}

}  // namespace diorama
