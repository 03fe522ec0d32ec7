// Lines and columns in a document whose text may have been spliced.
#include <algorithm>
#include <iterator>

#include "document/read/node_reader.hpp"
#include "document/storage/document_text.hpp"

namespace diorama {

PositionCache& Document::Text::positionsIn(const NodeTable& nodes, DefId id) {
  if (!positions) {
    positions = std::make_unique<PositionCache>();
    positions->starts.resize(nodes.size());
    TextPosition position;
    walk(nodes, kFileDef, [&](std::string_view piece, DefId node, std::size_t holesPassed) {
      (holesPassed == 0 ? positions->starts[node] : positions->resumes[node].emplace_back()) = position;
      position.advance(piece);
    });
  }
  PositionCache& cache = *positions;
  if (cache.node != id) {
    cache.node = id;
    cache.entry = nodes.entry(id);
    cache.memberSpans.clear();
    cache.marks = {{nodes[id].holder == kRootHolder ? cache.entry.valueAt() + 1 : 0, cache.starts[id]}};
    const std::span<const ChildrenGap> childrenGaps = cache.entry.childrenGaps();
    for (std::size_t i = 0; i < childrenGaps.size(); ++i)
      cache.marks[childrenGaps[i].filler + 1] = cache.resumes[id][i];
  }
  return cache;
}

Location Document::Text::locationAt(std::size_t offset) const {
  auto [from, position] = *std::prev(positions->marks.upper_bound(offset));
  position.advance(positions->entry.text.substr(from, offset - from));
  positions->marks[offset] = position;
  return {path, position.line, position.column};
}

Location Document::locate(DefId id, const FieldPath& path) const {
  if (id >= idLimit() || !nodes_[id].alive || givenValue(id) != nullptr) return {text_->path};
  std::unique_lock lock(text_->cacheMutex);
  PositionCache& cache = text_->positionsIn(nodes_, id);
  const Entry& entry = cache.entry;
  std::size_t keyAt = entry.keyAt;
  std::size_t valueAt = entry.valueAt();
  for (const std::string& segment : path) {
    if (entry.text[valueAt] != '{' && entry.text[valueAt] != '[') break;
    const auto [known, added] = cache.memberSpans.try_emplace(valueAt);
    if (added) {
      known->second = memberSpansOf(entry.text, valueAt);
      std::ranges::sort(known->second.members, {}, &MemberSpan::key);
    }
    const std::vector<MemberSpan>& members = known->second.members;
    const auto member = std::ranges::lower_bound(members, segment, {}, &MemberSpan::key);
    if (member == members.end() || member->key != segment) break;
    keyAt = member->keyAt;
    valueAt = member->valueAt;
  }
  if (keyAt != entry.keyAt || id != root()) return text_->locationAt(keyAt);
  // The root's key stands in the file's own text.
  lock.unlock();
  return locate(kFileDef, {"root"});
}

Diagnostics Document::warnings() const {
  Diagnostics found = text_->givenWarnings;
  if (text_->warners == 0) return found;
  const std::lock_guard lock(text_->cacheMutex);
  for (DefId id = kFileDef; id != kNoDef; id = nextBelow(id)) {
    if (!nodes_.warns(id)) continue;
    const Entry& entry = text_->positionsIn(nodes_, id).entry;
    Reading reading =
        id == kFileDef ? readFileEntry(entry.text, path()) : readEntry(entry.text, path(), 1, file().version);
    for (Problem& problem : reading.problems) {
      found.push_back({Severity::Warning, std::string(problem.code), text_->locationAt(problem.offset),
                       std::move(problem.message)});
    }
  }
  std::ranges::sort(found, {}, [](const Diagnostic& d) { return std::pair(d.where.line, d.where.column); });
  return found;
}

}  // namespace diorama
