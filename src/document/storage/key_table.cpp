#include "document/storage/key_table.hpp"

namespace diorama {

std::vector<std::pair<DefId, DefId>> KeyTable::build(const NodeTable& nodes,
                                                     std::span<const std::uint32_t> hashes) {
  index_ = HashIndex(hashes.size() * 3 / 2 + 8, nodes.size() * 2);
  std::vector<std::pair<DefId, DefId>> repeats;
  constexpr std::size_t kAhead = 16;
  for (DefId id = 1; id < hashes.size(); ++id) {
    if (id + kAhead < hashes.size()) index_.prefetch(hashes[id + kAhead]);
    const DefId first =
        index_.findOrAdd(hashes[id], id, [&](DefId other) { return nodes[other].key == nodes[id].key; });
    if (first != id) repeats.emplace_back(first, id);
  }
  count_ = hashes.size() - 1 - repeats.size();
  return repeats;
}

DefId KeyTable::find(std::string_view key, const NodeTable& nodes) const {
  const DefId id = index_.find(hashText(key), [&](DefId other) { return nodes[other].key == key; });
  return id == 0 ? kNoDef : id;
}

void KeyTable::insert(DefId id, const NodeTable& nodes) {
  if (index_.hasRoom(++count_, id)) return index_.add(hashText(nodes[id].key), id);
  index_ = HashIndex(count_ * 5 / 2 + 8, nodes.size() * 2);
  for (DefId live = 1; live < nodes.size(); ++live) {
    if (nodes[live].alive) index_.add(hashText(nodes[live].key), live);
  }
}

void KeyTable::erase(DefId id, const NodeTable& nodes) {
  index_.erase(id, [&](DefId other) { return hashText(nodes[other].key); });
  --count_;
}

}  // namespace diorama
