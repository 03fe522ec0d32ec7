#include "document/splice/splicer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "document/format/field_path.hpp"

namespace diorama {
namespace {

Failure notAField() { return fail("bad-value", "nodes are not fields; add, move and remove them as nodes"); }

Result<> checkLoneNode(const Reading& reading) {
  if (reading.failed()) return reading.failure();
  return reading.nodes.size() > 1 ? notAField() : Result<>{};
}

}  // namespace

Entry heldCopy(const Entry& entry) { return entry.held ? entry : Draft(entry).finish(); }

void renumber(NodeHeader& node, const std::vector<DefId>& ids, DefId first) {
  for (DefId* id : {&node.parent, &node.firstChild, &node.lastChild, &node.previous, &node.next}) {
    if (*id != kNoDef) *id = ids[*id - first];
  }
}

Splicer::Splicer(Document& document)
    : document_(document),
      nodes_(document.nodes_),
      text_(*document.text_),
      recordCount_(text_.undoRecord.records.size()),
      touchedCount_(text_.touched.size()),
      idCount_(nodes_.size()),
      file_(text_.file) {
  text_.reader = {};
}

void Splicer::commit() {
  if (text_.undoRecord.records.size() == recordCount_ && text_.file == file_) return;
  if (text_.file != file_ && !text_.undoRecord.file) text_.undoRecord.file = file_;
  text_.positions.reset();
  ++text_.version;
}

void Splicer::abandon(Error& error, DefId id, const FieldPath& path) {
  for (auto& records = text_.undoRecord.records; records.size() > recordCount_; records.pop_back()) {
    store(records.back().id, std::move(records.back().node));
  }
  text_.touched.resize(touchedCount_);
  nodes_.truncate(idCount_);
  text_.file = file_;
  const Location where =
      clash_ < idCount_ && clash_ != kNoDef ? document_.locate(clash_) : document_.locate(id, path);
  for (Diagnostic& diagnostic : error.diagnostics) diagnostic.where = where;
}

void Splicer::store(DefId id, UnpackedNode node) {
  const Definition old = nodes_[id];
  const Definition now{node, node.fields};
  if (old.alive != now.alive || old.fields != now.fields) {
    for (const std::string& former : formerKeysOf(old)) {
      auto at = text_.formerKeys.lower_bound(former);
      while (at->second != id) ++at;
      text_.formerKeys.erase(at);
      text_.lostKeys.push_back(former);
    }
    for (const std::string& former : formerKeysOf(now)) text_.formerKeys.emplace(former, id);
    if (text_.segments) {
      text_.segments->update(id, old.alive ? old.fields.get() : nullptr,
                             now.alive ? now.fields.get() : nullptr);
    }
  }
  if (old.alive && nodes_.warns(id)) --text_.warners;
  if (now.alive && node.entry.warns) ++text_.warners;
  text_.traits.resize(std::max<std::size_t>(text_.traits.size(), nodes_.size()));
  text_.traits[id] = now.alive ? traitsOf(*now.fields) : 0;
  const bool keyChanges = old.alive != now.alive || old.key != now.key;
  if (keyChanges && old.alive) {
    text_.lostKeys.emplace_back(old.key);
    text_.keys.erase(id, nodes_);
  }
  nodes_.replace(id, std::move(node));
  if (keyChanges && now.alive) text_.keys.insert(id, nodes_);
}

void Splicer::write(DefId id, UnpackedNode node, bool touches) {
  text_.undoRecord.records.push_back({id, nodes_.copy(id), touches});
  if (touches) text_.touched.push_back(id);
  store(id, std::move(node));
}

void Splicer::link(DefId id, DefId NodeHeader::* field, DefId value) {
  UnpackedNode node = nodes_.copy(id);
  node.*field = value;
  write(id, std::move(node), false);
}

void Splicer::retext(DefId id, Draft draft) {
  UnpackedNode node = nodes_.copy(id);
  node.entry = std::move(draft).finish();
  write(id, std::move(node), false);
}

DefId Splicer::allocate(const Definition& model) {
  return nodes_.add(
      {{.key = keep(model.key), .alive = false}, model.fields, {}, {.text = "{}", .valueEnd = 2}});
}

std::string_view Splicer::keep(std::string_view key) { return *text_.laterKeys.emplace(key).first; }

void Splicer::undo(const DocumentUndo& step) {
  for (std::size_t i = step.records.size(); i-- > 0;) {
    const DocumentUndo::Record& record = step.records[i];
    write(record.id, record.node, record.touches);
  }
  if (step.file) text_.file = step.file;
}

Result<> Splicer::checkAlive(DefId id) const {
  if (id < nodes_.size() && nodes_[id].alive) return {};
  return fail("bad-value", "this node is no longer in the file");
}

Result<> Splicer::checkField(DefId id, const FieldPath& path) const {
  if (path.empty()) return fail("bad-value", "name a field, such as position or material.color");
  return checkAlive(id);
}

std::string Splicer::marginAt(DefId id, std::size_t offset) const {
  const std::string_view before = document_.entry(id).text.substr(0, offset);
  if (hasLineBreak(before)) return std::string(lastMargin(before));
  if (id == kFileDef) return {};
  const Definition node = nodes_[id];
  return marginAt(node.parent, childrenGapOf(node.parent, node.holder).brace);
}

FieldSplices Splicer::fieldsOf(DefId id) const {
  const Entry& entry = document_.entry(id);
  return {entry, textStyle(), marginAt(id, entry.keyAt)};
}

Result<> Splicer::set(DefId id, const FieldPath& path, const Value& value) {
  if (Result<> checked = checkField(id, path); !checked) return checked;
  FieldSplices fields = fieldsOf(id);
  return fields.set(path, value).and_then([&] { return rewrite(id, fields.draft(), SpliceScope::Fields); });
}

Result<> Splicer::unset(DefId id, const FieldPath& path, std::size_t keep) {
  if (Result<> checked = checkField(id, path); !checked) return checked;
  FieldSplices fields = fieldsOf(id);
  fields.unset(path, keep);
  return rewrite(id, fields.draft(), SpliceScope::Nodes);
}

Result<> Splicer::renameField(DefId id, const FieldPath& path, std::string_view name) {
  if (Result<> checked = checkField(id, path); !checked) return checked;
  FieldSplices fields = fieldsOf(id);
  return fields.rename(path, name).and_then([&] { return rewrite(id, fields.draft(), SpliceScope::Fields); });
}

Result<> Splicer::editFields(DefId id, const std::function<Result<>(FieldSplices&)>& edit) {
  if (Result<> checked = checkAlive(id); !checked) return checked;
  FieldSplices fields = fieldsOf(id);
  return edit(fields).and_then([&] { return rewrite(id, fields.draft(), SpliceScope::Fields); }).map([&] {
    guardComments(id);
  });
}

Result<> Splicer::takeFields(DefId id, const FieldSplices& fields) {
  return checkAlive(id).and_then([&] { return rewrite(id, fields.draft(), SpliceScope::Nodes); });
}

Result<> Splicer::checkFields(std::string_view text) const {
  return checkLoneNode(readEntry(text, text_.path, 1, document_.file().version));
}

Result<> Splicer::rewrite(DefId id, Draft draft, SpliceScope reach) {
  if (draft.text == document_.entry(id).text) return {};
  Reading reading = id == kFileDef ? readFileEntry(draft.text, text_.path)
                                   : readEntry(draft.text, text_.path, 1, document_.file().version);
  if (Result<> valid = checkLoneNode(reading); !valid) return valid;

  // The reader cut its own children gaps, each with one more filler. The draft's gaps show where the old ones
  // went.
  const UnpackedNode read = reading.nodes.copy(0);
  const std::span<const ChildrenGap> found = read.entry.childrenGaps();
  std::map<std::int32_t, std::int32_t> holders;
  for (std::size_t i = found.size(); i-- > 0;) {
    const auto shift = static_cast<std::uint32_t>(i);
    const ChildrenGap childrenGap{found[i].brace - shift, found[i].filler - shift, found[i].holder};
    const auto old = std::ranges::lower_bound(draft.childrenGaps, childrenGap.brace, {}, &ChildrenGap::brace);
    if (old != draft.childrenGaps.end() && old->brace == childrenGap.brace) {
      holders[std::exchange(old->holder, childrenGap.holder)] = childrenGap.holder;
    } else {
      draft.replace(childrenGap.filler, childrenGap.filler, {&ChildrenGap::kFiller, 1});
      draft.childrenGaps.insert(old, childrenGap);
    }
  }
  if (draft.childrenGaps.size() != found.size()) return notAField();
  const auto hasGap = [&](std::int32_t holder) {
    return std::ranges::count(found, holder, &ChildrenGap::holder) > 0;
  };
  if (nodes_[id].holder == kRootHolder && hasGap(-1))
    return fail("bad-value", std::string(kRootHasNoChildren));
  if (nodes_[id].holder == kRootHolder && givesStream(*read.fields))
    return fail("bad-value", std::string(kRootIsNoCell));
  if (hasGap(kRootHolder) && !holders.contains(kRootHolder) && reach != SpliceScope::Layout)
    return notAField();
  if (Result<> followed = followHolders(id, holders, reach); !followed) return followed;

  UnpackedNode node = nodes_.copy(id);
  if (reach != SpliceScope::Layout) {
    node.fields = read.fields;
    node.transform = read.transform;
  }
  if (id == kFileDef)
    text_.file = std::make_shared<const FileState>(
        FileState{std::move(reading.file), text_.file->encoding, textStyle()});
  draft.warns = !reading.problems.empty();
  node.entry = std::move(draft).finish();
  write(id, std::move(node), reach != SpliceScope::Layout);
  return {};
}

/// `holders` leads from each old holder whose map is still there to its new number.
Result<> Splicer::followHolders(DefId id, const std::map<std::int32_t, std::int32_t>& holders,
                                SpliceScope reach) {
  const auto unchanged = [](const auto& pair) { return pair.first == pair.second; };
  if (holders.size() == document_.entry(id).childrenGaps().size() && std::ranges::all_of(holders, unchanged))
    return {};
  for (DefId child = nodes_[id].firstChild; child != kNoDef;) {
    const Definition definition = nodes_[child];
    const auto holder = holders.find(definition.holder);
    if (holder == holders.end()) {
      if (reach != SpliceScope::Nodes) {
        return fail("bad-value",
                    fmt::format("this would drop the node {}; remove it first, or set single fields",
                                quote(definition.key)));
      }
      unlink(child);
      bury(child);
    } else if (!unchanged(*holder)) {
      UnpackedNode node = nodes_.copy(child);
      node.holder = holder->second;
      write(child, std::move(node), true);
    }
    child = definition.next;
  }
  return {};
}

Result<> Document::set(DefId id, const FieldPath& path, const Value& value) {
  Splicer splicer(*this);
  return splicer.finish(splicer.set(id, path, value), id, path);
}

Result<> Document::unset(DefId id, const FieldPath& path, std::size_t keep) {
  Splicer splicer(*this);
  return splicer.finish(splicer.unset(id, path, keep), id, path);
}

Result<> Document::renameField(DefId id, const FieldPath& path, std::string_view name) {
  Splicer splicer(*this);
  return splicer.finish(splicer.renameField(id, path, name), id, path);
}

Result<> Document::editFields(DefId id, const std::function<Result<>(FieldSplices&)>& edit) {
  Splicer splicer(*this);
  return splicer.finish(splicer.editFields(id, edit), id);
}

std::shared_ptr<DocumentUndo> Document::takeUndo() {
  if (text_->undoRecord.records.empty() && !text_->undoRecord.file) return nullptr;
  return std::make_shared<DocumentUndo>(std::exchange(text_->undoRecord, {}));
}

void Document::undo(const DocumentUndo& step) {
  Splicer splicer(*this);
  splicer.undo(step);
  splicer.commit();
}

void Document::revert() {
  if (const std::shared_ptr<DocumentUndo> step = takeUndo()) undo(*step);
  text_->undoRecord = {};
  text_->touched.clear();
  text_->lostKeys.clear();
  nodes_.truncate(nodes_.parsedSize());
}

std::string Document::overrideAddress(DefId id, std::int32_t holder) const {
  if (id == kFileDef) {
    const auto [set, choice] = file().choiceOf(holder);
    return fmt::format("{}/{}/{}", set->name, choice->name, file().choiceOverrides[holder].address);
  }
  if (const auto& instance = nodes_[id].fields->instance) return instance->overrides[holder].address;
  const Entry own = entry(id);
  return addressOfOverride(
      pathOfChildrenGap(own, std::ranges::find(own.childrenGaps(), holder, &ChildrenGap::holder)->brace));
}

std::vector<std::string> Document::takeLostKeys() { return std::exchange(text_->lostKeys, {}); }

std::vector<DefId> Document::takeTouched() {
  std::vector<DefId> touched = std::exchange(text_->touched, {});
  std::ranges::sort(touched);
  touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
  return touched;
}

}  // namespace diorama
