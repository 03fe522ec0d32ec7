/// Finds a document's nodes by key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "document/storage/hash_index.hpp"
#include "document/storage/node_table.hpp"

namespace diorama {

inline std::uint32_t hashOfKey(std::string_view key) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(key));
}

/// Holds the ids of the live nodes. The keys stay in the NodeTable, which every call is given.
class KeyTable {
 public:
  /// Holds all the nodes but the first. For each key that comes again, gives its first node and the later
  /// one.
  std::vector<std::pair<DefId, DefId>> build(const NodeTable& nodes, std::span<const std::uint32_t> hashes);
  DefId find(std::string_view key, const NodeTable& nodes) const;
  /// After the node has its key and is alive. It does not ask whether the key is in use.
  void insert(DefId id, const NodeTable& nodes);
  /// While the node still has its key.
  void erase(DefId id, const NodeTable& nodes);
  std::size_t size() const { return count_; }

 private:
  HashIndex index_;
  std::size_t count_ = 0;
};

}  // namespace diorama
