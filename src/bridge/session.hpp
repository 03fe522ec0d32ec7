/// One client: its subscriptions, and what it has been sent.
#pragma once

#include <set>

#include "bridge/commands/commands.hpp"
#include "bridge/commands/event_commands.hpp"
#include "bridge/network/transport.hpp"

namespace diorama::bridge {

/// The picture that a client wants.
struct PictureRequest {
  int width = 0;
  int height = 0;
  /// The number of the scene state that the client last received; 0 for none.
  std::uint64_t shown = 0;
};

class Session {
 public:
  Session(std::shared_ptr<Channel> channel, SharedState& shared);

  Channel& channel() const { return *channel_; }
  PictureRequest& picture() { return picture_; }

  /// Handles waiting messages for a few milliseconds at most. Returns true if none is left.
  bool receive(const std::string& project);
  /// Sends the changes as one message, then the replies if `withReplies`, and then the events. While the
  /// client is congested it sends nothing, and the next message covers all that was missed. Changes beyond
  /// kMaxWaitingBytes wait for the next call, as do the replies.
  void flush(bool withReplies);
  /// Queues a reply. With a null id, it is an error that answers no request.
  void reply(const Value& id, const Result<Value>& result, const ReplyDetails& details = {});
  /// Releases the keyboard keys that the client is holding down.
  void releaseKeys();

 private:
  struct Watched {
    std::shared_ptr<Topic> topic;
    TopicValue sent;
  };

  Result<Value> handle(const Value& message, const std::string& project, ReplyDetails& details);
  Result<Value> subscribe(const Value& message);
  Result<Value> requestPicture(const Value& message);
  Result<> noteKeys(const Value& message);
  /// Sends the changes from `resumeAt_` onward. Returns whether it reached the last subscription.
  bool sendChanges();
  void flushChanges(bool withReplies);

  std::shared_ptr<Channel> channel_;
  SharedState* shared_;
  std::map<std::int64_t, Watched> watched_;
  /// The Topics::version that the client has received; unset when a snapshot is due.
  std::optional<std::uint64_t> told_;
  /// The id of the first subscription that did not fit in the last update; unset if all of them did.
  std::optional<std::int64_t> resumeAt_;
  std::vector<std::string> replies_;
  /// How many of `replies_` were waiting when the present round of updates began.
  std::size_t repliesDue_ = 0;
  std::size_t replyBytes_ = 0;
  PictureRequest picture_;
  Gesture gesture_;
  HeardEvents events_;
  std::set<std::string> keysDown_;
};

}  // namespace diorama::bridge
