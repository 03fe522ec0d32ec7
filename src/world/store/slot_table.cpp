#include "world/store/slot_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "compose/far_parts.hpp"

namespace diorama {

SlotTable::SlotTable() : heads(1), locals(1), worlds(1), slots_(1), contentOf_(1) {
  contents_[0].placed = std::make_shared<PlacedFile>();
}

std::vector<std::span<const std::byte>> SlotTable::reserve(std::size_t more) {
  const std::size_t needed = heads.size() + more - std::min(more, free_.size());
  if (needed <= heads.capacity()) return {};
  // The room to spare keeps the first nodes added after a load from moving every array.
  const auto reserveAll = [&](auto&... arrays) -> std::vector<std::span<const std::byte>> {
    (arrays.reserve(needed + needed / 2), ...);
    return {std::as_bytes(std::span(arrays.data(), needed))...};
  };
  return reserveAll(heads, locals, worlds, slots_, contentOf_);
}

SlotIndex SlotTable::allocate(ContentIndex content, DefId def) {
  SlotIndex slot = size();
  if (free_.empty()) {
    const auto grow = [](auto&... arrays) { (arrays.emplace_back(), ...); };
    grow(heads, locals, worlds, slots_, contentOf_);
  } else {
    slot = free_.back();
    free_.pop_back();
  }
  if (++lastGeneration_ == 0) ++lastGeneration_;
  SlotHead& head = heads[slot];
  head.generation = lastGeneration_;
  head.packed = 1;
  head.isNode = def != kFileDef;
  slots_[slot].def = def;
  contentOf_[slot] = content;
  PlacedFile& from = *contents_[content].placed;
  from.slotOf[def] = slot;
  ++from.liveSlots;
  return slot;
}

void SlotTable::leavePlacedFile(SlotIndex slot) {
  PlacedFile& from = placed(slot);
  if (from.slotOf[slots_[slot].def] == slot) from.slotOf[slots_[slot].def] = 0;
  --from.liveSlots;
}

void SlotTable::redefine(SlotIndex slot, std::shared_ptr<PlacedFile> placed, DefId def) {
  leavePlacedFile(slot);
  if (def >= placed->slotOf.size()) placed->slotOf.resize(def + 1);
  placed->slotOf[def] = slot;
  ++placed->liveSlots;
  slots_[slot].def = def;
  ownContent(slot).placed = std::move(placed);
}

void SlotTable::release(std::span<const SlotIndex> slots) {
  for (const SlotIndex slot : slots) {
    leavePlacedFile(slot);
    dropContent(std::exchange(contentOf_[slot], 0));
    if (slots_[slot].extra != 0) extras_.giveBack(slots_[slot].extra);
    slots_[slot] = {};
    heads[slot] = {.queued = heads[slot].queued};
  }
  const auto freed = free_.insert(free_.end(), slots.begin(), slots.end());
  std::sort(freed, free_.end(), std::greater());
}

SlotContent& SlotTable::ownContent(SlotIndex slot) {
  SlotContent& shared = contents_[contentOf_[slot]];
  if (shared.users == 1) return shared;
  --shared.users;
  contentOf_[slot] = newContent(shared.placed);
  SlotContent& own = contents_[contentOf_[slot]];
  own.extent = shared.extent;
  own.look = shared.look;
  own.fields = shared.fields;
  if (shared.writes) own.writes = std::make_unique<Value>(*shared.writes);
  own.componentWrites = shared.componentWrites;
  return own;
}

ContentIndex SlotTable::newContent(std::shared_ptr<PlacedFile> placed) {
  const ContentIndex content = contents_.take();
  contents_[content].placed = std::move(placed);
  return holdContent(content);
}

void SlotTable::dropContent(ContentIndex content) {
  if (--contents_[content].users == 0) contents_.giveBack(content);
}

NodeRef SlotTable::findPart(NodeId node) const {
  const NodeRef ref{node.slot, partIndex(node.slot, node.part)};
  return ref.part == kNoPart || (part(ref).state.flags & Flags::kRemoved) != 0 ? NodeRef{} : ref;
}

ChildList SlotTable::children(NodeRef parent, bool generated) const {
  if (!parent.isPart() && !generated) return slots_[parent.slot].children;
  const SlotExtra* held = extra(parent.slot);
  if (held == nullptr) return {};
  const auto found = held->attached.find({id(parent).part, generated});
  return found == held->attached.end() ? ChildList{} : found->second;
}

/// The list of siblings that the slot belongs in.
ChildList& SlotTable::listOf(SlotIndex slot) {
  const SlotHead& head = heads[slot];
  const bool generated = isOutputTop(slot);
  if (!head.underPart && !generated) return slots_[head.parent].children;
  return makeExtra(head.parent).attached[{parentPart(slot), generated}];
}

/// Gives a newly linked slot an `order` between its neighbours'. Where there is no room, the shortest stretch
/// of siblings that has enough is numbered anew, which costs O(log n) on average.
void SlotTable::number(SlotIndex slot) {
  constexpr std::uint64_t kEnd = std::uint64_t{1} << 32U;
  constexpr std::uint64_t kStep = 256;
  SlotIndex first = slot;
  SlotIndex last = slot;
  const auto low = [&] { return std::uint64_t{slots_[slots_[first].previous].order}; };
  const auto high = [&] { return slots_[last].next != 0 ? slots_[slots_[last].next].order : kEnd; };
  if (const std::uint64_t half = (high() - low()) / 2; half > 0) {
    const std::uint64_t step = slots_[slot].next == 0 ? std::min(half, kStep) : half;
    slots_[slot].order = static_cast<std::uint32_t>(low() + step);
    return;
  }
  std::uint64_t count = 1;
  std::uint64_t gap = 0;
  // Longer stretches must be sparser, so that numbering one makes room for many insertions.
  while (static_cast<double>(gap) < 2 * std::cbrt(count) && high() - low() < kEnd) {
    for (std::uint64_t more = count; more > 0; --more) {
      if (slots_[first].previous != 0) first = slots_[first].previous, ++count;
      if (slots_[last].next != 0) last = slots_[last].next, ++count;
    }
    gap = (high() - low()) / (count + 1);
  }
  std::uint64_t order = low();
  for (SlotIndex at = first; count > 0; --count, at = slots_[at].next)
    slots_[at].order = static_cast<std::uint32_t>(order += gap);
}

void SlotTable::unpack(SlotIndex slot) {
  for (; heads[slot].packed != 0; slot = heads[slot].parent) heads[slot].packed = 0;
}

void SlotTable::link(SlotIndex index, NodeRef parent, SlotIndex after) {
  heads[index].parent = parent.slot;
  heads[index].underPart = parent.isPart();
  if (parent.isPart()) makeExtra(index).parentPart = id(parent).part;
  unpack(parent.slot);
  ChildList& list = listOf(index);
  Slot& slot = slots_[index];
  slot.previous = after;
  slot.next = std::exchange(after != 0 ? slots_[after].next : list.first, index);
  (slot.next != 0 ? slots_[slot.next].previous : list.last) = index;
  number(index);
}

void SlotTable::unlink(SlotIndex index) {
  SlotHead& head = heads[index];
  if (head.parent == 0) return;
  unpack(head.parent);
  ChildList& list = listOf(index);
  Slot& slot = slots_[index];
  (slot.previous != 0 ? slots_[slot.previous].next : list.first) = slot.next;
  (slot.next != 0 ? slots_[slot.next].previous : list.last) = slot.previous;
  if (list.first == 0 && &list != &slots_[head.parent].children)
    extra(head.parent)->attached.erase({parentPart(index), isOutputTop(index)});
  slot.previous = slot.next = head.parent = 0;
  head.underPart = false;
}

void SlotTable::measurePacking(SlotIndex slot) {
  if (slots_[slot].extra != 0 && !extra(slot)->attached.empty()) return;
  std::uint32_t size = 1;
  for (SlotIndex child = slots_[slot].children.first; child != 0; child = slots_[child].next) {
    const SlotHead& head = heads[child];
    if (child != slot + size || head.generation != heads[slot].generation + size || head.packed == 0) return;
    size += head.packed;
    if (size > SlotHead::kMaxPacked) return;
  }
  heads[slot].packed = static_cast<std::uint8_t>(size);
}

DVec3 SlotTable::farPosition(NodeRef ref) const {
  return ref.isPart() ? exactLocalOf(part(ref)).exactPosition() : farLocals[ref.slot];
}

void SlotTable::keepFarLocal(SlotIndex slot, DVec3 position) {
  hasFarPlaces = true;
  if (slot >= farLocals.size()) farLocals.resize(heads.size());
  farLocals[slot] = refined(locals[slot].position, position);
}

void SlotTable::writePosition(NodeRef ref, DVec3 position) {
  writeTransform(ref, Fields::kPosition).position = position;
  if (!isFar(position)) return;
  if (!ref.isPart()) return keepFarLocal(ref.slot, position);
  hasFarPlaces = true;
  keepFarPosition(instance(ref.slot)->edit(ref.part).state, withPosition(Transform(), position));
}

Transform& SlotTable::writePartTransform(NodeRef ref, std::uint16_t bits) {
  SlotHead& head = heads[ref.slot];
  if (!head.queued) moved.push_back(ref.slot);
  head.queued = true;
  head.partsStale = true;
  std::vector<PartIndex>& movedParts = makeExtra(ref.slot).movedParts;
  if (movedParts.empty() || movedParts.back() != ref.part) movedParts.push_back(ref.part);
  SlotContent& own = ownContent(ref.slot);
  own.partsWritten = true;
  Part& edited = own.instance->edit(ref.part);
  edited.state.written |= bits;
  return edited.local;
}

}  // namespace diorama
