/// Finds a scene's spawned nodes by key.
#pragma once

#include <string_view>

#include "core/hash.hpp"
#include "document/storage/hash_index.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {

/// Holds slots. Their keys stay in SlotExtra::key, and the hashes of those in Slot::keyStamp.
class SpawnedKeys {
 public:
  bool empty() const { return count_ == 0; }

  /// 0 when no spawned node has the key.
  SlotIndex find(const SlotTable& slots, std::string_view key) const {
    return empty()
               ? 0
               : index_.find(hashText(key), [&](SlotIndex slot) { return slots.extra(slot)->key == key; });
  }

  /// Gives the slot a key that is not in use.
  void insert(SlotTable& slots, SlotIndex slot, std::string key) {
    slots[slot].keyStamp = hashText(key);
    slots.makeExtra(slot).key = std::move(key);
    if (!index_.hasRoom(++count_, slot)) {
      HashIndex larger(3 * count_ + 8, 2 * slots.size());
      index_.forEach([&](SlotIndex known) { larger.add(slots[known].keyStamp, known); });
      index_ = std::move(larger);
    }
    index_.add(slots[slot].keyStamp, slot);
  }

  /// Does nothing for a slot that it does not hold.
  void erase(SlotTable& slots, SlotIndex slot) {
    if (slots.extra(slot) == nullptr || find(slots, slots.extra(slot)->key) != slot) return;
    index_.erase(slot, [&](SlotIndex known) { return slots[known].keyStamp; });
    slots[slot].keyStamp = 0;
    --count_;
  }

 private:
  HashIndex index_;
  std::size_t count_ = 0;
};

}  // namespace diorama
