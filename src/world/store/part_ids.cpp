#include "world/store/part_ids.hpp"

#include "compose/address/address.hpp"
#include "compose/prefab_library.hpp"

namespace diorama {

const PartPairs::Pairs& PartPairs::between(const Template& before, const Template& after) {
  constexpr std::size_t kMostKnown = 64;
  if (known_.size() > kMostKnown) known_.clear();
  const auto [entry, isNew] = known_.try_emplace({before.serial, after.serial});
  if (!isNew) return entry->second;
  const bool sameFile = before.file == after.file;
  // The parts that went with a cell are many, and no other has their addresses.
  std::vector<bool> isEmptied(before.parts.size());
  for (const PartIndex cell : after.cells) {
    const PartIndex old = sameFile ? before.indexOf(after.info[cell].id) : kNoPart;
    if (old != kNoPart) isEmptied[old] = isUnloadedCell(after, cell);
  }
  for (PartIndex old = 0; old < before.size(); ++old) {
    if (sameFile && after.indexOf(before.info[old].id) != kNoPart) continue;
    const PartIndex owner = before.info[old].owner;
    isEmptied[old] = owner >= 0 && isEmptied[owner];
    if (isEmptied[old]) continue;
    const std::string address = partAddress(before, old);
    const PartIndex now = resolvePart(after, address);
    if (now == kNoPart || (sameFile && before.indexOf(after.info[now].id) != kNoPart) ||
        partAddress(after, now) != address)
      continue;
    // A node that was removed from a file, and one that was added to it with the same key, are two nodes.
    const DefinitionSite was = definitionSiteOf(before, old);
    const DefinitionSite is = definitionSiteOf(after, now);
    if (was.file != is.file || was.def == is.def)
      entry->second.emplace_back(before.info[old].id, after.info[now].id);
  }
  return entry->second;
}

PartId PartIds::aliasOf(PartId inTemplate) const {
  const auto found = aliases_->inSlot.find(inTemplate);
  return found != aliases_->inSlot.end() ? found->second : inTemplate + base_;
}

PartId PartIds::ownerOf(PartId inSlot) const {
  if (const auto found = aliases_->inTemplate.find(inSlot); found != aliases_->inTemplate.end())
    return found->second;
  return aliases_->inSlot.contains(inSlot - base_) ? 0 : inSlot - base_;
}

void PartIds::startAnew(PartId idLimit) {
  base_ += idLimit;
  aliases_.reset();
}

void PartIds::keep(PartId inTemplate, PartId id) {
  if (!aliases_) aliases_ = std::make_unique<Aliases>();
  // The part that had the id, if it is of this file, takes the one that is set free, so that no two share
  // one.
  const PartId freed = aliasOf(inTemplate);
  const bool isOfThisFile = id > base_ || aliases_->inTemplate.contains(id);
  const PartId formerOwner = isOfThisFile ? ownerOf(id) : 0;
  aliases_->inTemplate.erase(freed);
  if (formerOwner != 0) {
    aliases_->inSlot[formerOwner] = freed;
    aliases_->inTemplate[freed] = formerOwner;
  }
  aliases_->inSlot[inTemplate] = id;
  aliases_->inTemplate[id] = inTemplate;
}

}  // namespace diorama
