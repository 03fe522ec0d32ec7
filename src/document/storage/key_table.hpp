/// Finds a document's nodes by key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/hash.hpp"
#include "document/storage/hash_index.hpp"
#include "document/storage/node_table.hpp"

namespace diorama {

/// Holds the ids of the live nodes. The keys stay in the NodeTable, which every call is given.
class KeyTable {
 public:
  /// Indexes all nodes except the first. Returns a pair for each duplicate key: its first node and the later
  /// one.
  std::vector<std::pair<DefId, DefId>> build(const NodeTable& nodes, std::span<const std::uint32_t> hashes);
  DefId find(std::string_view key, const NodeTable& nodes) const;
  /// Adds a node, which must be alive and have its key. It does not check for a duplicate key.
  void insert(DefId id, const NodeTable& nodes);
  /// Removes a node. Call it while the node still has its key.
  void erase(DefId id, const NodeTable& nodes);
  std::size_t size() const { return count_; }

 private:
  HashIndex index_;
  std::size_t count_ = 0;
};

}  // namespace diorama
