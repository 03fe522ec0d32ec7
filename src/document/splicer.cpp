#include "document/splicer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace diorama {
namespace {

Result<> checkNames(const FieldPath& path) {
  for (const std::string& name : path) {
    if (!isUtf8(name)) return checkWritable(name);
  }
  return {};
}

}  // namespace

Entry heldCopy(const Entry& entry) { return entry.held ? entry : Draft(entry).finish(); }

void renumber(Definition& definition, const std::vector<DefId>& ids) {
  for (DefId* id : {&definition.parent, &definition.firstChild, &definition.lastChild, &definition.previous,
                    &definition.next}) {
    if (*id != kNoDef) *id = ids[*id];
  }
}

Splicer::Splicer(Document& document)
    : document_(document),
      definitions_(document.definitions_),
      text_(*document.text_),
      recordCount_(text_.journal.records.size()),
      touchedCount_(text_.touched.size()),
      idCount_(definitions_.size()),
      file_(text_.file) {}

void Splicer::commit() {
  if (text_.journal.records.size() == recordCount_ && text_.file == file_) return;
  if (text_.file != file_ && !text_.journal.file) text_.journal.file = file_;
  text_.positions.reset();
  ++text_.version;
}

void Splicer::abandon(Error& error, DefId id, const FieldPath& path) {
  for (auto& records = text_.journal.records; records.size() > recordCount_; records.pop_back()) {
    store(records.back().id, std::move(records.back().definition), std::move(records.back().entry));
  }
  text_.touched.resize(touchedCount_);
  definitions_.resize(idCount_);
  text_.entries.resize(idCount_);
  text_.file = file_;
  const Location where =
      clash_ < idCount_ && clash_ != kNoDef ? document_.locate(clash_) : document_.locate(id, path);
  for (Diagnostic& diagnostic : error.diagnostics) diagnostic.where = where;
}

void Splicer::store(DefId id, Definition definition, Entry entry) {
  Definition& old = definitions_[id];
  definition.keyHash = hashOfKey(definition.key);
  if (old.alive != definition.alive || old.key != definition.key) {
    if (old.alive) text_.keys.erase(old.keyHash, id);
    if (definition.alive) text_.keys.insert(definition.keyHash, id);
  }
  if (old.alive != definition.alive || old.fields != definition.fields) {
    for (const std::string& former : formerKeysOf(old)) {
      auto at = text_.formerKeys.lower_bound(former);
      while (at->second != id) ++at;
      text_.formerKeys.erase(at);
    }
    for (const std::string& former : formerKeysOf(definition)) text_.formerKeys.emplace(former, id);
    if (text_.segments) {
      text_.segments->update(id, old.alive ? old.fields.get() : nullptr,
                             definition.alive ? definition.fields.get() : nullptr);
    }
  }
  if (old.alive && text_.entries[id].warns) --text_.warners;
  if (definition.alive && entry.warns) ++text_.warners;
  text_.traits.resize(std::max(text_.traits.size(), definitions_.size()));
  text_.traits[id] = definition.alive ? traitsOf(*definition.fields) : 0;
  old = std::move(definition);
  text_.entries[id] = std::move(entry);
}

void Splicer::write(DefId id, Definition definition, Entry entry, bool touches) {
  text_.journal.records.push_back({id, definitions_[id], text_.entries[id], touches});
  if (touches) text_.touched.push_back(id);
  store(id, std::move(definition), std::move(entry));
}

void Splicer::link(DefId id, DefId Definition::* field, DefId value) {
  Definition definition = definitions_[id];
  definition.*field = value;
  write(id, std::move(definition), text_.entries[id], false);
}

void Splicer::retext(DefId id, Draft draft) { write(id, definitions_[id], std::move(draft).finish(), false); }

DefId Splicer::allocate(const Definition& model) {
  definitions_.push_back({.key = keep(model.key), .fields = model.fields, .alive = false});
  text_.entries.push_back({.text = "{}", .valueEnd = 2});
  return document_.idLimit() - 1;
}

std::string_view Splicer::keep(std::string_view key) { return *text_.laterKeys.emplace(key).first; }

void Splicer::undo(const DocumentUndo& step) {
  for (std::size_t i = step.records.size(); i-- > 0;) {
    const DocumentUndo::Record& record = step.records[i];
    write(record.id, record.definition, record.entry, record.touches);
  }
  if (step.file) text_.file = step.file;
}

Result<> Splicer::checkAlive(DefId id) const {
  if (id < definitions_.size() && definitions_[id].alive) return {};
  return fail("bad-value", "this node is no longer in the file");
}

Result<> Splicer::checkField(DefId id, const FieldPath& path) const {
  if (path.empty()) return fail("bad-value", "name a field, such as position or material.color");
  return checkAlive(id).and_then([&] { return checkNames(path); });
}

std::string Splicer::marginAt(DefId id, std::size_t offset) const {
  const std::string_view before = text_.entries[id].text.substr(0, offset);
  if (hasLineBreak(before)) return std::string(lastMargin(before));
  if (id == kFileDef) return {};
  const Definition& node = definitions_[id];
  return marginAt(node.parent, holeOf(node.parent, node.holder).brace);
}

FieldSplices Splicer::fieldsOf(DefId id, Draft& draft) const {
  return {draft, habits(), marginAt(id, draft.keyAt)};
}

Result<> Splicer::set(DefId id, const FieldPath& path, const Value& value) {
  if (Result<> checked = checkField(id, path).and_then([&] { return checkWritable(value); }); !checked)
    return checked;
  Draft draft(text_.entries[id]);
  if (Result<> spliced = fieldsOf(id, draft).set(path, value); !spliced) return spliced;
  return rewrite(id, std::move(draft), Reach::Fields);
}

Result<> Splicer::unset(DefId id, const FieldPath& path, std::size_t keep) {
  if (Result<> checked = checkField(id, path); !checked) return checked;
  Draft draft(text_.entries[id]);
  fieldsOf(id, draft).unset(path, keep);
  return rewrite(id, std::move(draft), Reach::Nodes);
}

Result<> Splicer::renameField(DefId id, const FieldPath& path, std::string_view name) {
  if (Result<> checked = checkField(id, path).and_then([&] { return checkWritable(name); }); !checked)
    return checked;
  Draft draft(text_.entries[id]);
  if (Result<> spliced = fieldsOf(id, draft).rename(path, name); !spliced) return spliced;
  return rewrite(id, std::move(draft), Reach::Fields);
}

Result<> Splicer::editFields(DefId id, const std::function<Result<>(FieldSplices&)>& edit) {
  if (Result<> checked = checkAlive(id); !checked) return checked;
  Draft draft(text_.entries[id]);
  FieldSplices fields = fieldsOf(id, draft);
  return edit(fields).and_then([&] { return rewrite(id, std::move(draft), Reach::Fields); }).map([&] {
    guardComments(id);
  });
}

Result<> Splicer::rewrite(DefId id, Draft draft, Reach reach) {
  if (draft.text == text_.entries[id].text) return {};
  Reading reading = id == kFileDef ? readFile(draft.text, text_.path) : readEntry(draft.text, text_.path, 1);
  if (reading.failed()) return reading.failure();
  const auto notAField = [] {
    return fail("bad-value", "nodes are not fields; add, move and remove them as nodes");
  };
  if (reading.definitions.size() > 1) return notAField();

  // The reader cut its own holes, each with one more filler. The draft's tell where the old ones went.
  const std::span<const Hole> found = reading.entries[0].holes();
  std::map<std::int32_t, std::int32_t> holders;
  for (std::size_t i = found.size(); i-- > 0;) {
    const auto shift = static_cast<std::uint32_t>(i);
    const Hole hole{found[i].brace - shift, found[i].filler - shift, found[i].holder};
    const auto old = std::ranges::lower_bound(draft.holes, hole.brace, {}, &Hole::brace);
    if (old != draft.holes.end() && old->brace == hole.brace) {
      holders[std::exchange(old->holder, hole.holder)] = hole.holder;
    } else {
      draft.replace(hole.filler, hole.filler, {&Hole::kFiller, 1});
      draft.holes.insert(old, hole);
    }
  }
  if (draft.holes.size() != found.size()) return notAField();
  if (Result<> followed = followHolders(id, holders, reach); !followed) return followed;

  Definition definition = definitions_[id];
  if (reach != Reach::Layout) definition.fields = reading.definitions[0].fields;
  if (id == kFileDef)
    text_.file =
        std::make_shared<const FileState>(FileState{std::move(reading.file), text_.file->encoding, habits()});
  draft.warns = !reading.problems.empty();
  write(id, std::move(definition), std::move(draft).finish(), reach != Reach::Layout);
  return {};
}

/// `holders` leads from each old holder whose map is still there to its new number.
Result<> Splicer::followHolders(DefId id, const std::map<std::int32_t, std::int32_t>& holders, Reach reach) {
  const auto unchanged = [](const auto& pair) { return pair.first == pair.second; };
  if (holders.size() == text_.entries[id].holes().size() && std::ranges::all_of(holders, unchanged))
    return {};
  for (DefId child = definitions_[id].firstChild; child != kNoDef;) {
    Definition definition = definitions_[child];
    const DefId next = definition.next;
    const auto holder = holders.find(definition.holder);
    if (holder == holders.end()) {
      if (reach != Reach::Nodes) {
        return fail("bad-value",
                    fmt::format("this would drop the node {}; remove it first, or set single fields",
                                quote(definition.key)));
      }
      unlink(child);
      bury(child);
    } else if (!unchanged(*holder)) {
      definition.holder = holder->second;
      write(child, std::move(definition), text_.entries[child], true);
    }
    child = next;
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
  if (text_->journal.records.empty() && !text_->journal.file) return nullptr;
  return std::make_shared<DocumentUndo>(std::exchange(text_->journal, {}));
}

void Document::undo(const DocumentUndo& step) {
  Splicer splicer(*this);
  splicer.undo(step);
  splicer.commit();
}

void Document::revert() {
  if (const std::shared_ptr<DocumentUndo> step = takeUndo()) undo(*step);
  text_->journal = {};
  text_->touched.clear();
  text_->entries.resize(text_->parsedIds);
  definitions_.resize(text_->parsedIds);
}

std::string Document::overrideAddress(DefId id, std::int32_t holder) const {
  if (const auto& instance = definitions_[id].fields->instance) return instance->overrides[holder].address;
  Draft draft(entry(id));
  const FieldPath path = FieldSplices(draft, state().habits, "")
                             .pathTo(std::ranges::find(draft.holes, holder, &Hole::holder)->brace);
  std::string address = path[1];
  for (std::size_t i = 3; i < path.size(); i += 2) address += "/" + path[i];
  return address;
}

std::vector<DefId> Document::takeTouched() {
  std::vector<DefId> touched = std::exchange(text_->touched, {});
  std::ranges::sort(touched);
  touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
  return touched;
}

}  // namespace diorama
