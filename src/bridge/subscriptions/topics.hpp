/// The values that clients subscribe to. A topic is computed once however many clients watch it, and only
/// after a frame that changed what it read.
#pragma once

#include <diorama/game.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace diorama::bridge {

/// One state of a topic: a value or an error.
using TopicValue = std::shared_ptr<const Result<Value>>;

class DiskFollower;

/// A diagnostic as the protocol sends it: `code` and `message`, with `file` and `line` if known.
Value problemValue(const Diagnostic& problem);

class Topic {
 public:
  const TopicValue& reading() const { return reading_; }
  /// The JSON members that update a client from `sent`, which is null at first, to the current value.
  const std::string& changeFrom(const TopicValue& sent);

 private:
  friend class Topics;
  /// Stores a new value, and returns whether it differs from the last.
  bool take(Result<Value> next);

  TopicValue reading_;
  Subscription watch_;
  /// For a foreign world: its id, and the version of its snapshot.
  std::string world_;
  std::optional<Observation> observation_;
  std::uint64_t version_ = 0;
  /// Caches the last result of `changeFrom`, since most clients have the same value.
  TopicValue changeStart_;
  std::string change_;
};

class Topics {
 public:
  Topics(Game& game, DiskFollower& disk) : game_(game), disk_(disk) {}

  /// Finds or creates a topic, which lives as long as someone holds it. Fails with `bad-message` for an
  /// unknown kind.
  Result<std::shared_ptr<Topic>> get(const std::string& kind, const std::string& name);
  /// Takes new snapshots of the foreign worlds that signalled a change, or were registered or unregistered.
  void pollForeignWorlds();
  /// Increases whenever any topic changes.
  std::uint64_t version() const { return version_; }

 private:
  void readForeign(Topic& topic);

  Game& game_;
  DiskFollower& disk_;
  std::map<std::pair<std::string, std::string>, std::weak_ptr<Topic>> topics_;
  std::vector<std::weak_ptr<Topic>> foreign_;
  std::size_t sweepAt_ = 64;
  std::uint64_t version_ = 0;
};

}  // namespace diorama::bridge
