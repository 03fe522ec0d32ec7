/// What clients subscribe to. A topic is computed once, however many clients watch it, and only after a
/// frame that touched what it read.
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

/// `code` and `message`, with `file` and `line` where they are known.
Value problemValue(const Diagnostic& problem);

class Topic {
 public:
  const TopicValue& reading() const { return reading_; }
  /// The members that take a client from `sent`, which is null at first, to the present reading.
  const std::string& changeFrom(const TopicValue& sent);

 private:
  friend class Topics;
  /// Returns whether it differs from the last.
  bool take(Result<Value> next);

  TopicValue reading_;
  Subscription watch_;
  /// For a foreign world: its id, and the version of its snapshot.
  std::string world_;
  std::optional<Observation> observation_;
  std::uint64_t version_ = 0;
  /// Most clients are at the same reading, so the last answer is kept.
  TopicValue changeStart_;
  std::string change_;
};

class Topics {
 public:
  Topics(Game& game, DiskFollower& disk) : game_(game), disk_(disk) {}

  /// It lives while somebody holds it. Fails with `bad-message` for an unknown kind.
  Result<std::shared_ptr<Topic>> get(const std::string& kind, const std::string& name);
  /// Takes new snapshots of the foreign worlds that have notified, come or gone.
  void pollForeignWorlds();
  /// Rises whenever any topic changes.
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
