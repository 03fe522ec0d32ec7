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

/// Entries of one bucket that stand together.
struct Run {
  Bucket bucket;
  Range entries;
  /// The entries that there is room for, and those that are no gap.
  std::uint32_t capacity = 0;
  std::uint32_t live = 0;
  /// In a shared run, what is drawn for each entry's slot.
  std::uint32_t item = 0;
};

struct DrawQueue {
  MirroredArray<Entry> entries;
  /// In the order of their entries. A cohort's is not drawn itself.
  std::vector<Run> runs;
  /// Each draws one item over the entries of some cohorts.
  std::vector<Run> shared;
  /// Whether the runs must be drawn in this order.
  bool ordered = false;
  /// Rises when the runs change.
  std::uint64_t version = 1;
};

/// A queue in which one entry can come or go while the others stay where they are.
class BucketQueue {
 public:
  /// To fill it: `begin`, `expect` for each entry, `layOut`, `put` for each again, and `finish`.
  void begin(std::size_t batchLimit, std::size_t instanceGroups);
  void expect(Bucket bucket) {
    if (byBucket_[bucket.id]++ == 0) queue_.runs.push_back({bucket});
  }
  void layOut();
  /// Returns the entry's place.
  std::uint32_t put(Bucket bucket, Entry entry) {
    const std::uint32_t place = byBucket_[bucket.id]++;
    scratch_[place] = entry;
    return place;
  }
  void finish();

  /// Returns the entry's place.
  std::uint32_t insert(Bucket bucket, Entry entry);
  void erase(Bucket bucket, std::uint32_t place);
  /// The gaps and runs that those two have left behind.
  std::size_t waste() const { return gapCount_ + addedRuns_; }

  DrawQueue& queue() { return queue_; }

 private:
  Run& runAt(std::uint32_t place);

  DrawQueue queue_;
  /// While filling: a count, then the next place. Afterwards: one more than the index of its last run.
  std::vector<std::uint32_t> byBucket_;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> gaps_;
  std::size_t gapCount_ = 0;
  std::size_t addedRuns_ = 0;
  std::vector<Entry> scratch_;
};

}  // namespace diorama::render
