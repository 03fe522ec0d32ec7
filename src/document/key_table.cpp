#include "document/key_table.hpp"

#include <bit>
#include <utility>

#include "core/pages.hpp"

namespace diorama {

void KeyTable::build(std::span<const Definition> definitions,
                     const std::function<void(DefId, DefId)>& repeated) {
  const std::size_t size = std::bit_ceil(definitions.size() * 3 / 2 + 2);
  slots_.reserve(size);
  prefault(slots_.data(), size * sizeof(Slot));
  slots_.assign(size, Slot{});
  count_ = 0;
  constexpr std::size_t kAhead = 8;
  for (DefId id = 1; id < definitions.size(); ++id) {
    if (id + kAhead < definitions.size()) __builtin_prefetch(&slots_[home(definitions[id + kAhead].keyHash)]);
    const std::uint32_t hash = definitions[id].keyHash;
    if (const DefId first = find(definitions[id].key, hash, definitions); first != kNoDef) {
      repeated(first, id);
    } else {
      place({hash, id});
      ++count_;
    }
  }
}

DefId KeyTable::find(std::string_view key, std::span<const Definition> definitions) const {
  return find(key, hashOfKey(key), definitions);
}

DefId KeyTable::find(std::string_view key, std::uint32_t hash,
                     std::span<const Definition> definitions) const {
  for (std::size_t i = home(hash); slots_[i].id != kFileDef; i = after(i)) {
    if (slots_[i].hash == hash && definitions[slots_[i].id].key == key) return slots_[i].id;
  }
  return kNoDef;
}

void KeyTable::place(Slot slot) {
  std::size_t i = home(slot.hash);
  while (slots_[i].id != kFileDef) i = after(i);
  slots_[i] = slot;
}

void KeyTable::insert(std::uint32_t hash, DefId id) {
  if (++count_ * 4 > slots_.size() * 3) {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.id != kFileDef) place(slot);
    }
  }
  place({hash, id});
}

void KeyTable::erase(std::uint32_t hash, DefId id) {
  std::size_t free = home(hash);
  while (slots_[free].id != id) free = after(free);
  // Later slots of the run move back, unless that would put them before their home.
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = after(free); slots_[i].id != kFileDef; i = after(i)) {
    if (((i - home(slots_[i].hash)) & mask) >= ((i - free) & mask))
      slots_[std::exchange(free, i)] = slots_[i];
  }
  slots_[free] = {};
  --count_;
}

}  // namespace diorama
