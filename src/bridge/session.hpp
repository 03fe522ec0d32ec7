/// One client: its subscriptions, and what it has been sent.
#pragma once

#include <set>

#include "bridge/commands/commands.hpp"
#include "bridge/network/transport.hpp"

namespace diorama::bridge {

/// The picture that a client wants.
struct PictureRequest {
  int width = 0;
  int height = 0;
  /// Which state of the scene it last got; 0 for none.
  std::uint64_t shown = 0;
};

class Session {
 public:
  Session(std::shared_ptr<Channel> channel, SharedState& shared);

  Channel& channel() const { return *channel_; }
  PictureRequest& picture() { return picture_; }

  /// Carries out waiting messages, for a few milliseconds at most. Returns whether none is left.
  bool receive(const std::string& project);
  /// Sends what changed as one message, then the replies if asked to. While the client is behind it sends
  /// nothing, and the next message covers all that it missed. Changes past kMaxWaitingBytes wait
  /// for the next call, and so do the replies.
  void flush(bool withReplies);
  /// A reply, or with a null id an error that answers no request.
  void reply(const Value& id, const Result<Value>& result, const ReplyDetails& details = {});
  /// Lets go of the keys that the client holds down.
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
  /// Goes on from `resumeAt_`, and returns whether it reached the last subscription.
  bool sendChanges();

  std::shared_ptr<Channel> channel_;
  SharedState* shared_;
  std::map<std::int64_t, Watched> watched_;
  /// The Topics::version that the client has been told of; unset when a snapshot is due.
  std::optional<std::uint64_t> told_;
  /// The id of the first subscription that an update had no room for; unset when the last update was whole.
  std::optional<std::int64_t> resumeAt_;
  std::vector<std::string> replies_;
  /// How many of `replies_` were waiting when the present round of updates began.
  std::size_t repliesDue_ = 0;
  std::size_t replyBytes_ = 0;
  PictureRequest picture_;
  Gesture gesture_;
  std::set<std::string> keysDown_;
};

}  // namespace diorama::bridge
