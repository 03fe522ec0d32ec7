/// Gives equal keys the same small id, and counts its uses.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace diorama::render {

template <class Key, class T>
class Registry {
 public:
  /// Returns the key's id and counts one more use. For a new key, `make(id)` creates the value.
  template <class Make>
  std::uint32_t acquire(const Key& key, Make make) {
    const auto [place, isNew] = ids_.try_emplace(key, 0);
    if (isNew) {
      place->second = freshId();
      records_[place->second] = {make(place->second), &place->first, 0};
    }
    ++records_[place->second].uses;
    return place->second;
  }

  /// Counts one more use of an id that has some.
  void retain(std::uint32_t id) { ++records_[id].uses; }
  void release(std::uint32_t id) {
    if (--records_[id].uses == 0) idle_.push_back(id);
  }

  /// Removes the entries that have no uses, calling `drop(id)` for each. Until then they can be acquired
  /// again.
  template <class Drop>
  void collect(Drop drop) {
    for (const std::uint32_t id : std::exchange(idle_, {})) {
      if (records_[id].uses != 0 || records_[id].key == nullptr) continue;
      drop(id);
      ids_.erase(ids_.find(*records_[id].key));
      records_[id] = {};
      free_.push_back(id);
    }
  }

  bool contains(const Key& key) const { return ids_.contains(key); }
  std::uint32_t uses(std::uint32_t id) const { return records_[id].uses; }
  T& operator[](std::uint32_t id) { return records_[id].value; }
  const T& operator[](std::uint32_t id) const { return records_[id].value; }
  const Key& key(std::uint32_t id) const { return *records_[id].key; }
  /// Every id is below this.
  std::uint32_t limit() const { return static_cast<std::uint32_t>(records_.size()); }

 private:
  struct Record {
    T value{};
    const Key* key = nullptr;
    std::uint32_t uses = 0;
  };

  std::uint32_t freshId() {
    if (free_.empty()) {
      records_.emplace_back();
      return limit() - 1;
    }
    const std::uint32_t id = free_.back();
    free_.pop_back();
    return id;
  }

  std::map<Key, std::uint32_t> ids_;
  std::vector<Record> records_;
  std::vector<std::uint32_t> free_;
  std::vector<std::uint32_t> idle_;
};

}  // namespace diorama::render
