// The list of a node's children, in the links and in the text between them.
#include <algorithm>
#include <utility>

#include "document/splicer.hpp"

namespace diorama {

const Hole& Splicer::holeOf(DefId parent, std::int32_t holder) const {
  const std::span<const Hole> holes = text_.entries[parent].holes();
  return *std::ranges::find(holes, holder, &Hole::holder);
}

/// Makes the map that the place names, if there is none.
Result<std::int32_t> Splicer::holderFor(const Place& place) {
  if (Result<> checked = checkAlive(place.parent); !checked) return fail(std::move(checked.error()));
  if (place.before != kNoDef) {
    if (checkAlive(place.before) && definitions_[place.before].parent == place.parent) {
      const std::int32_t holder = definitions_[place.before].holder;
      if ((holder < 0) == place.holder.empty()) return holder;
    }
    return fail("bad-value", "the node to come next is not among those siblings; choose one that is");
  }
  for (const Hole& hole : text_.entries[place.parent].holes()) {
    if (place.holder == (hole.holder < 0 ? "" : document_.overrideAddress(place.parent, hole.holder)))
      return hole.holder;
  }
  FieldPath path{place.parent == kFileDef ? "nodes" : "children"};
  if (!place.holder.empty()) {
    if (place.parent == kFileDef) return fail("bad-value", "the file itself has no parts; name an instance");
    path.insert(path.begin(), {"overrides", place.holder});
  }
  Draft draft(text_.entries[place.parent]);
  const Result<> made =
      checkField(place.parent, path)
          .and_then([&] { return fieldsOf(place.parent, draft).set(path, Value::Object{}); })
          .and_then([&] {
            return rewrite(place.parent, draft, place.holder.empty() ? Reach::Layout : Reach::Fields);
          });
  if (!made) return fail(made.error());
  Draft written(text_.entries[place.parent]);
  return std::ranges::find(written.holes, fieldsOf(place.parent, written).find(path), &Hole::brace)->holder;
}

Splicer::Slot Splicer::slotAt(DefId parent, std::int32_t holder, DefId before) const {
  if (before != kNoDef) return {parent, holder, definitions_[before].previous, before};
  Slot slot{parent, holder, definitions_[parent].lastChild, kNoDef};
  const std::uint32_t brace = holeOf(parent, holder).brace;
  while (slot.previous != kNoDef && holeOf(parent, definitions_[slot.previous].holder).brace > brace) {
    slot.next = std::exchange(slot.previous, definitions_[slot.previous].previous);
  }
  return slot;
}

Gap Splicer::gapAt(const Slot& slot) const {
  const Hole& hole = holeOf(slot.parent, slot.holder);
  const std::string_view outer = text_.entries[slot.parent].text;
  Gap gap;
  gap.first = slot.previous == kNoDef || definitions_[slot.previous].holder != slot.holder;
  gap.last = slot.next == kNoDef || definitions_[slot.next].holder != slot.holder;
  gap.left = gap.first ? outer.substr(hole.brace + 1, hole.filler - hole.brace - 1)
                       : text_.entries[slot.previous].tail();
  if (!gap.first) gap.previousLead = text_.entries[slot.previous].lead();
  const std::string_view closing = outer.substr(hole.filler + 1);
  gap.right = gap.last ? closing.substr(0, Scanner(closing).tokenOffset()) : text_.entries[slot.next].lead();
  gap.outerMargin = marginAt(slot.parent, hole.brace);
  gap.prefersLines = habits().lines;
  return gap;
}

void Splicer::setGap(const Slot& slot, const Gap& gap) {
  const Gap old = gapAt(slot);
  if (gap.right != old.right) {
    const DefId id = gap.last ? slot.parent : slot.next;
    const std::size_t closing = holeOf(slot.parent, slot.holder).filler + 1;
    Draft draft(text_.entries[id]);
    gap.last ? draft.replace(closing, closing + old.right.size(), gap.right) : draft.setLead(gap.right);
    retext(id, std::move(draft));
  }
  if (gap.left != old.left) {
    const DefId id = gap.first ? slot.parent : slot.previous;
    const Hole hole = holeOf(slot.parent, slot.holder);
    Draft draft(text_.entries[id]);
    gap.first ? draft.replace(hole.brace + 1, hole.filler, gap.left) : draft.setTail(gap.left);
    retext(id, std::move(draft));
  }
}

void Splicer::guardComments(DefId id) {
  const Definition& node = definitions_[id];
  std::vector<Slot> slots;
  if (id != kFileDef) slots.push_back({node.parent, node.holder, id, node.next});
  DefId child = node.firstChild;
  for (const Hole& hole : text_.entries[id].holes()) {
    slots.push_back({id, hole.holder, kNoDef, child});
    if (&hole == &text_.entries[id].holes().back()) break;
    while (child != kNoDef && definitions_[child].holder == hole.holder) child = definitions_[child].next;
  }
  for (const Slot& slot : slots) {
    Gap gap = gapAt(slot);
    guardRight(gap.left, gap, gap.outerMargin + std::string(habits().style.indent), habits());
    setGap(slot, gap);
  }
}

void Splicer::attach(DefId id, const Slot& slot) {
  Definition node = definitions_[id];
  node.parent = slot.parent;
  node.holder = slot.holder;
  node.previous = slot.previous;
  node.next = slot.next;
  write(id, std::move(node), text_.entries[id], true);
  slot.previous == kNoDef ? link(slot.parent, &Definition::firstChild, id)
                          : link(slot.previous, &Definition::next, id);
  slot.next == kNoDef ? link(slot.parent, &Definition::lastChild, id)
                      : link(slot.next, &Definition::previous, id);
}

void Splicer::unlink(DefId id) {
  const Definition node = definitions_[id];
  node.previous == kNoDef ? link(node.parent, &Definition::firstChild, node.next)
                          : link(node.previous, &Definition::next, node.next);
  node.next == kNoDef ? link(node.parent, &Definition::lastChild, node.previous)
                      : link(node.next, &Definition::previous, node.previous);
}

Remarks Splicer::detach(DefId id) {
  const Definition& node = definitions_[id];
  const Slot slot{node.parent, node.holder, node.previous, node.next};
  Gap gap = gapAt(slot);
  Remarks remarks = closeGap(gap, text_.entries[id].lead(), text_.entries[id].tail(), habits());
  unlink(id);
  setGap(slot, gap);
  return remarks;
}

void Splicer::bury(DefId root) {
  for (DefId id = root; id != kNoDef; id = document_.nextBelow(id, root)) {
    Definition node = definitions_[id];
    node.alive = false;
    write(id, std::move(node), text_.entries[id], true);
  }
}

Result<> Splicer::dropIfEmpty(DefId parent, std::int32_t holder) {
  if (parent == kFileDef) return {};
  const DefId last = slotAt(parent, holder, kNoDef).previous;
  if (last != kNoDef && definitions_[last].holder == holder) return {};
  Draft draft(text_.entries[parent]);
  FieldSplices fields = fieldsOf(parent, draft);
  fields.unset(fields.pathTo(holeOf(parent, holder).brace), 0);
  return rewrite(parent, std::move(draft), holder < 0 ? Reach::Layout : Reach::Fields);
}

}  // namespace diorama
