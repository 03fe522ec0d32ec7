#include "render/scene/draw_queue.hpp"

#include <algorithm>
#include <iterator>

namespace diorama::render {

void BucketQueue::begin(std::size_t batchLimit, std::size_t instanceGroups) {
  for (const Run& run : queue_.runs) byBucket_[run.bucket.id] = 0;
  byBucket_.resize(std::max(batchLimit * Bucket::kPerBatch, 2 * instanceGroups));
  queue_.runs.clear();
  gaps_.clear();
  gapCount_ = addedRuns_ = 0;
}

void BucketQueue::layOut() {
  std::uint32_t next = 0;
  for (Run& run : queue_.runs) {
    run.live = std::exchange(byBucket_[run.bucket.id], next);
    run.entries = {next, run.live};
    run.capacity = run.live + run.live / 32;
    next += run.capacity;
  }
  scratch_.resize(next);
  if (next < scratch_.capacity() / 4) scratch_.shrink_to_fit();
}

void BucketQueue::finish() {
  for (std::uint32_t index = 0; index < queue_.runs.size(); ++index) {
    const Run& run = queue_.runs[index];
    std::fill_n(scratch_.begin() + run.entries.end(), run.capacity - run.live, Entry{});
    byBucket_[run.bucket.id] = index + 1;
  }
  queue_.entries.exchange(scratch_);
  ++queue_.version;
}

std::uint32_t BucketQueue::insert(Bucket bucket, Entry entry) {
  if (bucket.id >= byBucket_.size()) byBucket_.resize(bucket.id + 1);
  std::uint32_t place = 0;
  if (const auto gaps = gaps_.find(bucket.id); gaps != gaps_.end() && !gaps->second.empty()) {
    place = gaps->second.back();
    gaps->second.pop_back();
    --gapCount_;
  } else {
    std::uint32_t& last = byBucket_[bucket.id];
    if (last == 0 || queue_.runs[last - 1].entries.count == queue_.runs[last - 1].capacity) {
      const auto first = static_cast<std::uint32_t>(queue_.entries.size());
      constexpr std::uint32_t kRoom = 32;
      queue_.runs.push_back({bucket, {first, 0}, kRoom});
      queue_.entries.resize(first + kRoom);
      last = static_cast<std::uint32_t>(queue_.runs.size());
      addedRuns_ += kRoom;
    }
    Range& entries = queue_.runs[last - 1].entries;
    place = entries.first + entries.count++;
  }
  ++runAt(place).live;
  queue_.entries.set(place, entry);
  ++queue_.version;
  return place;
}

void BucketQueue::erase(Bucket bucket, std::uint32_t place) {
  --runAt(place).live;
  queue_.entries.set(place, {});
  gaps_[bucket.id].push_back(place);
  ++gapCount_;
  ++queue_.version;
}

Run& BucketQueue::runAt(std::uint32_t place) {
  return *std::prev(
      std::ranges::upper_bound(queue_.runs, place, {}, [](const Run& run) { return run.entries.first; }));
}

}  // namespace diorama::render
