// Splices that add, remove, move and rename nodes.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "document/splice/splicer.hpp"

namespace diorama {
namespace {

enum class NodeLayout : std::uint8_t { Line, Fitted, Spread };

/// How a node that comes next to this one should be laid out.
NodeLayout layoutBeside(const Entry& neighbour) {
  const MemberSpans outline = memberSpansOf(neighbour.text, neighbour.valueAt());
  if (outline.members.empty() || !neighbour.childrenGaps().empty()) return NodeLayout::Fitted;
  const MemberSpan& first = outline.members[0];
  return hasLineBreak(neighbour.text.substr(first.lead, first.keyAt - first.lead)) ? NodeLayout::Spread
                                                                                   : NodeLayout::Line;
}

/// Writes a node with each child on a line of its own, so that a later change to one child is a diff of its
/// own.
void writeNode(std::string& out, const Value& node, NodeLayout layout, const std::string& margin,
               const JsonStyle& style) {
  ValueWriter writer(out, style);
  if (node["children"].members().empty()) {
    if (layout == NodeLayout::Line) writer.line(node);
    if (layout == NodeLayout::Fitted) writer.fitted(node, margin);
    if (layout == NodeLayout::Spread) writer.spread(node, margin);
    return;
  }
  writer.spread(node, margin, [&](std::string_view field, const Value& value, const std::string& inner) {
    if (field != "children") return writer.fitted(value, inner);
    writer.spread(value, inner, [&](std::string_view, const Value& child, const std::string& childMargin) {
      writeNode(out, child, layout, childMargin, style);
    });
  });
}

/// The root's children stand in the file's `nodes`.
Place placeInText(const Document& document, Place place) {
  if (place.holder.empty() && place.parent == document.root()) place.parent = kFileDef;
  return place;
}

}  // namespace

Result<> Splicer::checkNotRoot(DefId id, std::string_view verb) const {
  if (id != document_.root()) return checkNode(id);
  return fail("bad-value", fmt::format("the root cannot be {}; it is the file's own node", verb));
}

Result<> Splicer::checkNode(DefId id) const {
  if (id == kFileDef) return fail("bad-value", "this is the file itself; name one of its nodes");
  return checkAlive(id);
}

Result<> Splicer::checkNewKey(std::string_view key) {
  if (std::string problem = keyProblem(key); !problem.empty()) return fail("bad-value", std::move(problem));
  const DefId owner = document_.find(key);
  if (owner == kNoDef) return checkWritable(key);
  clash_ = owner;
  return fail("duplicate-key",
              fmt::format("the key {} is already used in this file; choose another", quote(key)));
}

int Splicer::depthOf(DefId id) const {
  int depth = 0;
  for (; id != kFileDef; id = nodes_[id].parent) ++depth;
  return depth;
}

Result<DefId> Splicer::adopt(const Reading& reading, DefId root, std::string_view key) {
  // A reading's ids are depth first, so the subtree is a range.
  DefId last = root;
  while (reading.nodes[last].lastChild != kNoDef) last = reading.nodes[last].lastChild;
  std::vector<DefId> ids;
  ids.reserve(last + 1 - root);
  for (DefId i = root; i <= last; ++i) ids.push_back(allocate(reading.nodes[i]));
  for (DefId i = root; i <= last; ++i) {
    UnpackedNode node = reading.nodes.copy(i);
    const bool keepsKey = i != root || key.empty();
    if (Result<> checked = keepsKey ? checkNewKey(node.key) : Result<>{}; !checked)
      return fail(std::move(checked.error()));
    node.key = keepsKey ? nodes_[ids[i - root]].key : key;
    node.entry = heldCopy(node.entry);
    if (i == root) node.parent = node.previous = node.next = kNoDef;
    renumber(node, ids, root);
    write(ids[i - root], std::move(node), true);
  }
  return ids[0];
}

Result<std::vector<DefId>> Splicer::insertFirstChildren(DefId instance, std::span<const AddedNode> added) {
  if (Result<> checked = checkNode(instance); !checked) return fail(std::move(checked.error()));
  if (!nodes_.fields(instance)->instance)
    return fail("bad-value", "this node has no parts; name an instance");
  std::set<std::string> filled;
  for (const ChildrenGap& gap : document_.entry(instance).childrenGaps()) {
    if (gap.holder >= 0) filled.insert(document_.overrideAddress(instance, gap.holder));
  }
  FieldSplices fields = fieldsOf(instance);
  for (const auto& [holder, key, node] : added) {
    if (filled.contains(holder)) continue;
    const FieldPath path{"overrides", holder, "children", key};
    if (fields.has(path)) return fail("duplicate-key", fmt::format("the key {} is given twice", quote(key)));
    if (Result<> set = fields.set(path, node); !set) return fail(std::move(set.error()));
  }
  const Draft whole = fields.draft();
  const Reading reading = readEntry(whole.text, text_.path, depthOf(instance), document_.file().version);
  if (reading.failed()) return reading.failure();

  // The instance's own text is what the reader left of it, less the filler that it put in each map. The maps
  // that were there before keep their gaps, and `rewrite` makes those of the new ones.
  const Entry own = reading.nodes.entry(0);
  const std::vector<Override>& overrides = reading.nodes.fields(0)->instance->overrides;
  Draft draft(Entry{.keyAt = own.keyAt, .valueEnd = own.valueEnd});
  std::size_t from = 0;
  for (const ChildrenGap& gap : own.childrenGaps()) {
    const auto brace = static_cast<std::uint32_t>(draft.text.size() + gap.brace - from);
    draft.text += own.text.substr(from, gap.filler - from);
    from = gap.filler + 1;
    --draft.valueEnd;
    if (gap.holder >= 0 && !filled.contains(overrides[gap.holder].address)) continue;
    const ChildrenGap& old = whole.childrenGaps[draft.childrenGaps.size()];
    draft.childrenGaps.push_back({brace, brace + old.filler - old.brace, old.holder});
  }
  draft.text += own.text.substr(from);
  if (Result<> made = rewrite(instance, std::move(draft), SpliceScope::Fields); !made)
    return fail(std::move(made.error()));

  std::map<std::int32_t, std::uint32_t> braces;
  for (const ChildrenGap& gap : document_.entry(instance).childrenGaps()) braces[gap.holder] = gap.brace;
  Slot slot{instance, -1, kNoDef, nodes_[instance].firstChild};
  for (DefId id = reading.nodes[0].firstChild; id != kNoDef; id = reading.nodes[id].next) {
    slot.holder = reading.nodes[id].holder;
    while (slot.next != kNoDef && braces[nodes_[slot.next].holder] < braces[slot.holder])
      slot.previous = std::exchange(slot.next, nodes_[slot.next].next);
    const Result<DefId> adopted = adopt(reading, id);
    if (!adopted) return fail(adopted.error());
    attach(*adopted, slot);
    slot.previous = *adopted;
  }
  std::vector<DefId> ids;
  ids.reserve(added.size());
  for (const AddedNode& node : added)
    ids.push_back(filled.contains(node.holder) ? kNoDef : document_.find(node.key));
  return ids;
}

template <class Body>
Result<DefId> Splicer::insertWith(const Place& place, std::string_view key,
                                  const MemberComments& memberComments, const Body& body) {
  const Result<std::int32_t> holder = checkNewKey(key).and_then([&] { return holderFor(place); });
  if (!holder) return fail(holder.error());
  const Slot slot = slotAt(place.parent, *holder, place.before);
  Gap gap = gapAt(slot);
  const InsertionContext setting = openGap(gap, memberComments, textStyle());
  const DefId neighbour = !gap.first ? slot.previous : !gap.last ? slot.next : kNoDef;
  const std::string text = fmt::format("{}{}{}{}{}", setting.lead, quote(key), textStyle().style.colon,
                                       body(neighbour, setting), setting.tail);
  const Reading reading = readEntry(text, text_.path, depthOf(place.parent) + 1, document_.file().version);
  if (reading.failed()) return reading.failure();
  setGap(slot, gap);
  Result<DefId> id = adopt(reading);
  if (id) attach(*id, slot);
  return id;
}

template <class Body>
Result<DefId> Splicer::insertRoot(const Body& body) {
  if (document_.file().version < 2)
    return fail("needs-upgrade",
                fmt::format(R"("root" needs format version 2; run `diorama upgrade {}` first)", text_.path));
  clash_ = document_.root();
  if (clash_ != kNoDef) return fail("duplicate-key", "this file has a root already; change that one");
  FieldSplices fields = fieldsOf(kFileDef);
  const Result<> made = fields.set({"root"}, Value::Object{}).and_then([&] {
    return rewrite(kFileDef, fields.draft(), SpliceScope::Layout);
  });
  if (!made) return fail(made.error());
  const std::string text =
      R"("root":)" + body(marginAt(kFileDef, childrenGapOf(kFileDef, kRootHolder).brace));
  const Reading reading = readEntry(text, text_.path, 1, document_.file().version);
  if (reading.failed()) return reading.failure();
  const Entry entry = reading.nodes.entry(0);
  if (std::ranges::count(entry.childrenGaps(), -1, &ChildrenGap::holder) > 0)
    return fail("bad-value", std::string(kRootHasNoChildren));
  if (givesStream(*reading.nodes.fields(0))) return fail("bad-value", std::string(kRootIsNoCell));
  Result<DefId> id = adopt(reading, 0, kRootKey);
  if (id) attach(*id, slotAt(kFileDef, kRootHolder, kNoDef));
  return id;
}

Result<DefId> Splicer::insert(const Place& place, std::string_view key, const Value& node) {
  if (Result<> checked = checkWritable(node); !checked) return fail(std::move(checked.error()));
  if (key == kRootKey && place.parent == kFileDef) {
    return insertRoot([&](const std::string& margin) {
      std::string text;
      ValueWriter writer(text, textStyle().style);
      if (textStyle().lines) writer.fitted(node, margin);
      if (!textStyle().lines) writer.line(node);
      return text;
    });
  }
  return insertWith(place, key, {}, [&](DefId neighbour, const InsertionContext& setting) {
    JsonStyle style = textStyle().style;
    style.width = 100;
    std::string text;
    if (setting.ownLine) {
      writeNode(text, node,
                neighbour == kNoDef ? NodeLayout::Fitted : layoutBeside(document_.entry(neighbour)),
                setting.margin, style);
    } else {
      ValueWriter(text, style).line(node);
    }
    return text;
  });
}

Result<DefId> Splicer::insertText(const Place& place, std::string_view key, std::string_view node) {
  Scanner scanner(node);
  std::size_t begin = 0;
  std::size_t end = 0;
  const bool valid = scanner.attempt([&] {
    begin = scanner.tokenOffset();
    scanner.skip();
    end = scanner.offset();
    scanner.finish();
  });
  if (!valid) return fail(scanner.problems()[0].code, scanner.problems()[0].message);
  const JsonStyle style = textStyle().style;
  if (key == kRootKey && place.parent == kFileDef) {
    return insertRoot([&](const std::string& margin) {
      return laidOutAnew(node.substr(begin, end - begin), margin, style);
    });
  }
  MemberComments memberComments;
  memberComments.above = laidOutAnew(trimmedLeft(node.substr(0, begin)), "", style);
  memberComments.blankLineAbove = startsWithBlankLine(node);
  memberComments.after = laidOutAnew(trimmedRight(node.substr(end)), "", style);
  return insertWith(place, key, memberComments, [&](DefId, const InsertionContext& setting) {
    return laidOutAnew(node.substr(begin, end - begin), setting.margin, style);
  });
}

Result<> Splicer::remove(DefId id) {
  if (Result<> checked = checkNode(id); !checked) return checked;
  if (id == document_.root()) return unset(kFileDef, {"root"}, 0);
  detach(id);
  bury(id);
  return dropIfEmpty(nodes_[id].parent, nodes_[id].holder);
}

void Splicer::indentBelow(DefId root, std::string_view from, std::string_view to) {
  for (DefId id = document_.nextBelow(root, root); id != kNoDef; id = document_.nextBelow(id, root)) {
    Draft draft(nodes_.entry(id));
    draft.indentBody(from, to);
    draft.setLead(reindented(document_.entry(id).lead(), from, to));
    draft.setTail(reindented(document_.entry(id).tail(), from, to));
    retext(id, std::move(draft));
  }
}

Result<> Splicer::move(DefId id, const Place& place) {
  const Result<std::int32_t> holder = checkNotRoot(id, "moved").and_then([&] { return holderFor(place); });
  if (!holder) return fail(holder.error());
  const Definition node = nodes_[id];
  if (place.parent == id || document_.isBelow(place.parent, id)) {
    return fail("bad-value",
                fmt::format("{} cannot go under itself; choose a parent outside it", quote(node.key)));
  }
  const bool beside = place.before == id || slotAt(place.parent, *holder, place.before).previous == id;
  if (beside && node.holder == *holder) return {};
  if (const int depth = depthOf(place.parent) + 1;
      depth > depthOf(id) && depth + heightOf(id) > kMaxNodeDepth) {
    return fail("limit", fmt::format("this would nest nodes more than {} deep; move some into a prefab",
                                     kMaxNodeDepth));
  }
  const MemberComments memberComments = detach(id);
  reattach(id, slotAt(place.parent, *holder, place.before), memberComments);
  return dropIfEmpty(node.parent, node.holder);
}

Result<> Splicer::dropOverrides(DefId id) {
  if (Result<> checked = checkNode(id); !checked) return checked;
  // Their maps are about to go, so those are not tidied as each node leaves, which would rewrite all the
  // overrides.
  std::vector<std::pair<DefId, MemberComments>> added;
  for (DefId child = nodes_[id].firstChild; child != kNoDef; child = nodes_[child].next) {
    const Definition node = nodes_[child];
    if (node.holder < 0) continue;
    Gap gap = gapAt({id, node.holder, node.previous, node.next});
    added.emplace_back(
        child, closeGap(gap, document_.entry(child).lead(), document_.entry(child).tail(), textStyle()));
  }
  const Place last = placeInText(document_, {id});
  if (Result<std::int32_t> own = added.empty() ? -1 : holderFor(last); !own)
    return fail(std::move(own.error()));
  for (const auto& entry : added) unlink(entry.first);
  if (Result<> dropped = unset(id, {"overrides"}, 0); !dropped) return dropped;
  for (const auto& [child, memberComments] : added)
    reattach(child, slotAt(last.parent, -1, kNoDef), memberComments);
  return {};
}

void Splicer::reattach(DefId id, const Slot& slot, const MemberComments& memberComments) {
  Gap gap = gapAt(slot);
  const InsertionContext setting = openGap(gap, memberComments, textStyle());
  Draft draft(nodes_.entry(id));
  if (setting.margin != memberComments.margin) {
    draft.indentBody(memberComments.margin, setting.margin);
    indentBelow(id, memberComments.margin, setting.margin);
  }
  draft.setLead(setting.lead);
  draft.setTail(setting.tail);
  retext(id, std::move(draft));
  setGap(slot, gap);
  attach(id, slot);
}

int Splicer::heightOf(DefId id) const {
  int height = 0;
  for (DefId child = nodes_[id].firstChild; child != kNoDef; child = nodes_[child].next) {
    height = std::max(height, heightOf(child) + 1);
  }
  return height;
}

Result<> Splicer::rename(DefId id, std::string_view key) {
  if (Result<> checked = checkNotRoot(id, "renamed"); !checked || nodes_[id].key == key) return checked;
  if (Result<> checked = checkNewKey(key); !checked) return checked;
  Draft draft(nodes_.entry(id));
  Scanner scanner(draft.text, draft.keyAt);
  std::string scratch;
  scanner.string(scratch);
  draft.replace(draft.keyAt, scanner.offset(), quote(key));
  UnpackedNode node = nodes_.copy(id);
  node.key = keep(key);
  node.entry = std::move(draft).finish();
  write(id, std::move(node), true);
  return {};
}

Result<DefId> Document::insert(const Place& place, std::string_view key, const Value& node) {
  Splicer splicer(*this);
  return splicer.finish(splicer.insert(placeInText(*this, place), key, node), place.parent);
}

Result<std::vector<DefId>> Document::insertFirstChildren(DefId instance, std::span<const AddedNode> added) {
  Splicer splicer(*this);
  return splicer.finish(splicer.insertFirstChildren(instance, added), instance);
}

Result<DefId> Document::insertText(const Place& place, std::string_view key, std::string_view node) {
  Splicer splicer(*this);
  return splicer.finish(splicer.insertText(placeInText(*this, place), key, node), place.parent);
}

Result<> Document::remove(DefId id) {
  Splicer splicer(*this);
  return splicer.finish(splicer.remove(id), id);
}

Result<> Document::move(DefId id, const Place& place) {
  Splicer splicer(*this);
  return splicer.finish(splicer.move(id, placeInText(*this, place)), id);
}

Result<> Document::dropOverrides(DefId id) {
  Splicer splicer(*this);
  return splicer.finish(splicer.dropOverrides(id), id);
}

Result<> Document::rename(DefId id, std::string_view key) {
  Splicer splicer(*this);
  return splicer.finish(splicer.rename(id, key), id);
}

}  // namespace diorama
