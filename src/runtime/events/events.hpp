/// The queue of events, and who hears each.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/aspects/aspects.hpp"

namespace diorama {

/// It must be held by a shared_ptr, so that a subscription can outlive it.
class Events : public std::enable_shared_from_this<Events> {
 public:
  using Listener = std::function<void(const EventInfo&)>;

  Events(Aspects& aspects, Reports& reports) : aspects_(aspects), reports_(reports) {}

  /// A null target is all components. Throws ScriptError if the event is an answer too many.
  void post(NodeId target, std::string_view name, Value&& data);
  Subscription listen(std::string name, Listener listener);
  bool hears(std::string_view name);
  std::size_t waiting() const { return queue_.size(); }

  /// Delivers in rounds until no event is left: what one round's handlers send is the next round.
  /// `beforeRound` attaches the components that are new. Returns whether there was any event.
  bool deliver(const std::function<void()>& beforeRound);
  void clear();

 private:
  struct Subscriber {
    std::string name;
    Listener listener;
    bool ended = false;
    bool failed = false;
  };
  using Subscribers = std::vector<std::shared_ptr<Subscriber>>;
  /// All that concerns one name.
  struct Channel {
    std::string name;
    Aspects::Audience audience{};
    /// Replaced and never changed, since a listener may subscribe others.
    std::shared_ptr<const Subscribers> subscribers{};
    std::uint64_t subscribersVersion = 0;
  };
  struct Queued {
    Channel* channel = nullptr;
    NodeId target;
    /// Whether it has an entry in `data_`. Most events have none, and a Value is large.
    bool hasData = false;
  };

  Channel& channelOf(std::string_view name);
  const std::shared_ptr<const Subscribers>& subscribersOf(Channel& channel);
  void deliverOne(const Queued& event);

  Aspects& aspects_;
  Reports& reports_;
  std::map<std::string, Channel, std::less<>> channels_;
  Channel* lastUsed_ = nullptr;
  Subscribers subscribers_;
  std::uint64_t subscribersVersion_ = 1;

  std::vector<Queued> queue_;
  std::vector<Queued> round_;
  std::deque<Value> data_;
  /// For the delivery under way: its round, from 1, and how much work answers may still cause.
  int roundNumber_ = 0;
  std::int64_t workLeft_ = 0;
  bool runsAway_ = false;
};

}  // namespace diorama
