/// How a slot numbers its parts in a NodeId.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compose/template.hpp"

namespace diorama {

/// The parts of two templates that have the same address and different ids, as they do after a swap: their
/// ids in the first and in the second. The last few answers are kept.
class PartPairs {
 public:
  using Pairs = std::vector<std::pair<PartId, PartId>>;
  const Pairs& between(const Template& before, const Template& after);

 private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, Pairs> known_;
};

/// A part's id in the slot is its id in the template plus a base. The exception is a part that took the place
/// of another at the same address, which keeps that one's id.
class PartIds {
 public:
  PartId inSlot(PartId inTemplate) const { return aliases_ ? aliasOf(inTemplate) : inTemplate + base_; }
  /// What `inSlot` adds to every id, unless some part has kept another's.
  std::optional<PartId> commonBase() const { return aliases_ ? std::nullopt : std::optional(base_); }
  /// 0 for an id that no part can have.
  PartId inTemplate(PartId inSlot) const { return aliases_ ? ownerOf(inSlot) : inSlot - base_; }

  /// Call it when the slot takes another file. `idLimit` is above all ids of the former one, which become
  /// stale.
  void startAnew(PartId idLimit);
  /// Gives a part an id that the slot used for another part.
  void keep(PartId inTemplate, PartId id);

 private:
  struct Aliases {
    std::unordered_map<PartId, PartId> inSlot;
    std::unordered_map<PartId, PartId> inTemplate;
  };
  PartId aliasOf(PartId inTemplate) const;
  PartId ownerOf(PartId inSlot) const;

  std::unique_ptr<Aliases> aliases_;
  PartId base_ = 0;
};

}  // namespace diorama
