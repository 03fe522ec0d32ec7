/// Runs each selector again only when a frame has changed what it read.
#pragma once

#include <diorama/subscription.hpp>
#include <memory>
#include <set>
#include <unordered_map>

#include "runtime/reports.hpp"
#include "runtime/selectors/read_index.hpp"

namespace diorama {

/// It must be owned by a shared_ptr, so that handles can tell when it is gone.
class Selectors : public std::enable_shared_from_this<Selectors> {
 public:
  Selectors(World& world, Reports& reports) : world_(world), reports_(reports) {}

  Subscription add(std::function<bool(const World&)> read, std::function<void()> changed);
  /// Records that the running selector, if any, read something that the change log does not cover.
  void noteUnrecordedRead() { readUnrecorded_ = true; }
  /// Runs all the selectors that are due, and then their callbacks, which may change the world.
  void endFrame();

 private:
  using Id = ReadIndex::Reader;
  struct Selector {
    Id id = 0;
    std::function<bool(const World&)> read;
    std::function<void()> changed;
    bool ended = false;
  };

  void findDue();
  bool run(Selector& selector);
  void remove(Id id);

  World& world_;
  Reports& reports_;
  std::unordered_map<Id, std::shared_ptr<Selector>> selectors_;
  std::set<Id> due_;
  std::set<Id> everyFrame_;
  ReadIndex index_;
  ChangeCursor cursor_;
  Id lastId_ = 0;
  bool readUnrecorded_ = false;
};

}  // namespace diorama
