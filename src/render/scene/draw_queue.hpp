/// The instances of one pass, laid out as the GPU reads them.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "render/mirror.hpp"
#include "render/scene/listing.hpp"

namespace diorama::render {

/// One instance. With item 0 it is a gap, and draws nothing.
struct Entry {
  SlotIndex slot = 0;
  std::uint32_t item = 0;
};

/// Consecutive entries of one bucket.
struct Run {
  Bucket bucket;
  Range entries;
  /// How many entries the run has room for, and how many of them are not gaps.
  std::uint32_t capacity = 0;
  std::uint32_t live = 0;
  /// In a shared run, the item that is drawn for each entry's slot.
  std::uint32_t item = 0;
};

struct DrawQueue {
  MirroredArray<Entry> entries;
  /// The runs, in the order of their entries. An instance group's run is drawn only through `shared`.
  std::vector<Run> runs;
  /// Each of these draws one item for all the entries of some instance groups.
  std::vector<Run> shared;

  /// Increases when the runs change.
  std::uint64_t version = 1;
};

/// A queue in which one entry can be inserted or erased without moving the others.
class BucketQueue {
 public:
  /// To fill it: `begin`, `expect` for each entry, `layOut`, `put` for each again, and `finish`.
  void begin(std::size_t batchLimit, std::size_t instanceGroups);
  void expect(Bucket bucket) {
    if (byBucket_[bucket.id]++ == 0) queue_.runs.push_back({bucket});
  }
  void layOut();
  /// Stores an entry, and returns its position.
  std::uint32_t put(Bucket bucket, Entry entry) {
    const std::uint32_t place = byBucket_[bucket.id]++;
    scratch_[place] = entry;
    return place;
  }
  void finish();

  /// Adds an entry to a finished queue, and returns its position.
  std::uint32_t insert(Bucket bucket, Entry entry);
  void erase(Bucket bucket, std::uint32_t place);
  /// The number of gaps and extra runs that `insert` and `erase` have left.
  std::size_t waste() const { return gapCount_ + addedRuns_; }

  DrawQueue& queue() { return queue_; }

 private:
  Run& runAt(std::uint32_t place);

  DrawQueue queue_;
  /// By bucket. While filling: a count, then the next position. Afterwards: one more than the index of its
  /// last run.
  std::vector<std::uint32_t> byBucket_;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> gaps_;
  std::size_t gapCount_ = 0;
  std::size_t addedRuns_ = 0;
  std::vector<Entry> scratch_;
};

}  // namespace diorama::render
