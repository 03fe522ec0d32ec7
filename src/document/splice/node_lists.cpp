// The list of a node's children, in the links and in the text between them.
#include <algorithm>
#include <utility>

#include "document/format/field_path.hpp"
#include "document/splice/splicer.hpp"

namespace diorama {

const ChildrenGap& Splicer::childrenGapOf(DefId parent, std::int32_t holder) const {
  const std::span<const ChildrenGap> childrenGaps = document_.entry(parent).childrenGaps();
  return *std::ranges::find(childrenGaps, holder, &ChildrenGap::holder);
}

/// Makes the map that the place names, if there is none.
Result<std::int32_t> Splicer::holderFor(const Place& place) {
  if (Result<> checked = checkAlive(place.parent); !checked) return fail(std::move(checked.error()));
  if (place.before != kNoDef) {
    if (checkAlive(place.before) && nodes_[place.before].parent == place.parent) {
      const std::int32_t holder = nodes_[place.before].holder;
      if ((holder < 0) == place.holder.empty() && holder != kRootHolder) return holder;
    }
    return fail("bad-value", "the node to come next is not among those siblings; choose one that is");
  }
  for (const ChildrenGap& childrenGap : document_.entry(place.parent).childrenGaps()) {
    if (childrenGap.holder != kRootHolder &&
        place.holder ==
            (childrenGap.holder < 0 ? "" : document_.overrideAddress(place.parent, childrenGap.holder)))
      return childrenGap.holder;
  }
  FieldPath path{place.parent == kFileDef && place.holder.empty() ? "nodes" : "children"};
  if (!place.holder.empty() && place.parent != kFileDef) {
    path.insert(path.begin(), {"overrides", place.holder});
  } else if (!place.holder.empty()) {
    const FieldPath names = split(place.holder, '/');
    if (names.size() < 3) return fail("bad-value", "the file itself has no parts; name an instance");
    path.insert(path.begin(),
                {"variants", names[0], names[1], place.holder.substr(names[0].size() + names[1].size() + 2)});
  }
  FieldSplices fields = fieldsOf(place.parent);
  const Result<> made = fields.set(path, Value::Object{}).and_then([&] {
    return rewrite(place.parent, fields.draft(),
                   place.holder.empty() ? SpliceScope::Layout : SpliceScope::Fields);
  });
  if (!made) return fail(made.error());
  const Entry written = document_.entry(place.parent);
  std::size_t brace = written.valueAt();
  for (const std::string& key : path) brace = memberSpansOf(written.text, brace).find(key)->valueAt;
  return std::ranges::find(written.childrenGaps(), brace, &ChildrenGap::brace)->holder;
}

Splicer::Slot Splicer::slotAt(DefId parent, std::int32_t holder, DefId before) const {
  if (before != kNoDef) return {parent, holder, nodes_[before].previous, before};
  Slot slot{parent, holder, nodes_[parent].lastChild, kNoDef};
  const std::uint32_t brace = childrenGapOf(parent, holder).brace;
  while (slot.previous != kNoDef && childrenGapOf(parent, nodes_[slot.previous].holder).brace > brace) {
    slot.next = std::exchange(slot.previous, nodes_[slot.previous].previous);
  }
  return slot;
}

Gap Splicer::gapAt(const Slot& slot) const {
  const ChildrenGap& childrenGap = childrenGapOf(slot.parent, slot.holder);
  const std::string_view outer = document_.entry(slot.parent).text;
  Gap gap;
  gap.first = slot.previous == kNoDef || nodes_[slot.previous].holder != slot.holder;
  gap.last = slot.next == kNoDef || nodes_[slot.next].holder != slot.holder;
  gap.left = gap.first ? outer.substr(childrenGap.brace + 1, childrenGap.filler - childrenGap.brace - 1)
                       : document_.entry(slot.previous).tail();
  if (!gap.first) gap.previousLead = document_.entry(slot.previous).lead();
  const std::string_view closing = outer.substr(childrenGap.filler + 1);
  gap.right =
      gap.last ? closing.substr(0, Scanner(closing).tokenOffset()) : document_.entry(slot.next).lead();
  gap.outerMargin = marginAt(slot.parent, childrenGap.brace);
  gap.prefersLines = textStyle().lines;
  return gap;
}

void Splicer::setGap(const Slot& slot, const Gap& gap) {
  const Gap old = gapAt(slot);
  if (gap.right != old.right) {
    const DefId id = gap.last ? slot.parent : slot.next;
    const std::size_t closing = childrenGapOf(slot.parent, slot.holder).filler + 1;
    Draft draft(nodes_.entry(id));
    gap.last ? draft.replace(closing, closing + old.right.size(), gap.right) : draft.setLead(gap.right);
    retext(id, std::move(draft));
  }
  if (gap.left != old.left) {
    const DefId id = gap.first ? slot.parent : slot.previous;
    const ChildrenGap childrenGap = childrenGapOf(slot.parent, slot.holder);
    Draft draft(nodes_.entry(id));
    gap.first ? draft.replace(childrenGap.brace + 1, childrenGap.filler, gap.left) : draft.setTail(gap.left);
    retext(id, std::move(draft));
  }
}

void Splicer::guardComments(DefId id) {
  const Definition node = nodes_[id];
  std::vector<Slot> slots;
  if (id != kFileDef && node.holder != kRootHolder)
    slots.push_back({node.parent, node.holder, id, node.next});
  DefId child = node.firstChild;
  for (const ChildrenGap& childrenGap : document_.entry(id).childrenGaps()) {
    if (childrenGap.holder != kRootHolder) slots.push_back({id, childrenGap.holder, kNoDef, child});
    if (&childrenGap == &document_.entry(id).childrenGaps().back()) break;
    while (child != kNoDef && nodes_[child].holder == childrenGap.holder) child = nodes_[child].next;
  }
  for (const Slot& slot : slots) {
    Gap gap = gapAt(slot);
    guardRight(gap.left, gap, gap.outerMargin + std::string(textStyle().style.indent), textStyle());
    setGap(slot, gap);
  }
}

void Splicer::attach(DefId id, const Slot& slot) {
  UnpackedNode node = nodes_.copy(id);
  node.parent = slot.parent;
  node.holder = slot.holder;
  node.previous = slot.previous;
  node.next = slot.next;
  write(id, std::move(node), true);
  slot.previous == kNoDef ? link(slot.parent, &NodeHeader::firstChild, id)
                          : link(slot.previous, &NodeHeader::next, id);
  slot.next == kNoDef ? link(slot.parent, &NodeHeader::lastChild, id)
                      : link(slot.next, &NodeHeader::previous, id);
}

void Splicer::unlink(DefId id) {
  const Definition node = nodes_[id];
  node.previous == kNoDef ? link(node.parent, &NodeHeader::firstChild, node.next)
                          : link(node.previous, &NodeHeader::next, node.next);
  node.next == kNoDef ? link(node.parent, &NodeHeader::lastChild, node.previous)
                      : link(node.next, &NodeHeader::previous, node.previous);
}

MemberComments Splicer::detach(DefId id) {
  const Definition node = nodes_[id];
  const Slot slot{node.parent, node.holder, node.previous, node.next};
  Gap gap = gapAt(slot);
  MemberComments memberComments =
      closeGap(gap, document_.entry(id).lead(), document_.entry(id).tail(), textStyle());
  unlink(id);
  setGap(slot, gap);
  return memberComments;
}

void Splicer::bury(DefId root) {
  for (DefId id = root; id != kNoDef; id = document_.nextBelow(id, root)) {
    UnpackedNode node = nodes_.copy(id);
    node.alive = false;
    write(id, std::move(node), true);
  }
}

Result<> Splicer::dropIfEmpty(DefId parent, std::int32_t holder) {
  if (parent == kFileDef && holder < 0) return {};
  const DefId last = slotAt(parent, holder, kNoDef).previous;
  if (last != kNoDef && nodes_[last].holder == holder) return {};
  FieldSplices fields = fieldsOf(parent);
  // A choice means something even when it is empty.
  fields.unset(pathOfChildrenGap(document_.entry(parent), childrenGapOf(parent, holder).brace),
               parent == kFileDef ? 3 : 0);
  return rewrite(parent, fields.draft(), holder < 0 ? SpliceScope::Layout : SpliceScope::Fields);
}

}  // namespace diorama
