// A whole new text, applied as changes to the nodes that differ.
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "document/read/style_table.hpp"
#include "document/splice/ordering.hpp"
#include "document/splice/splicer.hpp"
#include "document/storage/former_keys.hpp"

namespace diorama {
namespace {

bool sameLinks(const NodeHeader& a, const NodeHeader& b) {
  return a.firstChild == b.firstChild && a.lastChild == b.lastChild && a.previous == b.previous &&
         a.next == b.next;
}

}  // namespace

/// For each node of `other`, the id that it has or gets here.
std::vector<DefId> Splicer::matchNodes(const Document& other) {
  std::vector<DefId> ids(other.idLimit(), kNoDef);
  std::vector<bool> taken(nodes_.size());
  const auto claim = [&](DefId theirs, DefId ours) {
    if (ids[theirs] != kNoDef || ours >= taken.size() || taken[ours]) return;
    ids[theirs] = ours;
    taken[ours] = true;
  };
  claim(kFileDef, kFileDef);
  // A key that is newly listed in `was` tells of a rename, even if another node has taken that key since.
  // Going backwards meets the first of two holders of a key first.
  std::vector<std::pair<DefId, DefId>> renames;
  std::unordered_set<DefId> renamed;
  for (auto entry = other.text_->formerKeys.rbegin(); entry != other.text_->formerKeys.rend(); ++entry) {
    const DefId ours = document_.find(keyOfFormerEntry(entry->first));
    if (ours == kNoDef || document_.findFormer(entry->first) != kNoDef) continue;
    if (document_[ours].key == other[entry->second].key) continue;
    renames.emplace_back(entry->second, ours);
    renamed.insert(ours);
  }
  for (const auto& [theirs, ours] : renames) {
    // A node that had its key before only gained an entry, unless the earlier holder was renamed too.
    const DefId namesake = document_.find(other[theirs].key);
    if (namesake == kNoDef || renamed.contains(namesake)) claim(theirs, ours);
  }
  for (DefId id = 1; id < other.idLimit(); ++id) claim(id, document_.find(other[id].key));
  for (const auto& [former, id] : other.text_->formerKeys) claim(id, document_.find(former));
  // A rename that was taken back.
  for (DefId id = 1; id < other.idLimit(); ++id) {
    if (ids[id] == kNoDef) claim(id, document_.findFormer(other[id].key));
  }
  for (DefId id = 1; id < other.idLimit(); ++id) {
    if (ids[id] == kNoDef) ids[id] = allocate(other[id]);
  }
  return ids;
}

/// The nodes of `other` that keep their parent but not their place among its children.
std::vector<bool> Splicer::findReordered(const Document& other, const std::vector<DefId>& ids) const {
  std::vector<std::uint32_t> oldRanks(nodes_.size());
  std::uint32_t rank = 0;
  for (DefId id = kFileDef; id != kNoDef; id = document_.nextBelow(id)) oldRanks[id] = rank++;
  std::vector<bool> reordered(other.idLimit());
  for (DefId parent = kFileDef; parent < other.idLimit(); ++parent) {
    std::vector<DefId> stayed;
    std::vector<std::uint32_t> ranks;
    for (DefId child = other[parent].firstChild; child != kNoDef; child = other[child].next) {
      const Definition old = nodes_[ids[child]];
      if (old.parent != ids[parent] || old.holder != other[child].holder) continue;
      stayed.push_back(child);
      ranks.push_back(oldRanks[ids[child]]);
    }
    const std::vector<bool> moved = outOfOrder(ranks);
    for (std::size_t i = 0; i < stayed.size(); ++i) reordered[stayed[i]] = moved[i];
  }
  return reordered;
}

void Splicer::assign(const Document& other) {
  const std::vector<DefId> ids = matchNodes(other);
  const std::vector<bool> reordered = findReordered(other, ids);
  // In another version of the format, the same text may give other fields.
  const bool sameVersion = other.file().version == document_.file().version;
  std::vector<bool> stays(nodes_.size());
  // Copies let go of the block that the other document's styles share.
  std::unordered_map<const Fields*, std::shared_ptr<const Fields>> styleCopies;
  const auto copyOfStyle = [&](const Fields& theirs) {
    std::shared_ptr<const Fields>& copy = styleCopies[&theirs];
    if (!copy) copy = std::make_shared<Style>(Fields(theirs));
    return copy;
  };
  for (DefId theirs = kFileDef; theirs < other.idLimit(); ++theirs) {
    const DefId id = ids[theirs];
    stays[id] = true;
    const Definition old = nodes_[id];
    const Entry oldEntry = nodes_.entry(id);
    const Entry entry = other.nodes_.entry(theirs);
    const bool comparable = old.alive && sameVersion;
    const bool sameText = comparable && entry.text == oldEntry.text;
    const bool sameFields =
        sameText || (comparable && other.value(theirs).text() == document_.value(id).text());
    NodeHeader node = other[theirs];
    renumber(node, ids);
    node.key = node.key == old.key ? old.key : keep(node.key);
    const bool touches = !sameFields || node.key != old.key || node.parent != old.parent ||
                         node.holder != old.holder || reordered[theirs];
    if (!touches && sameText && sameLinks(node, old)) continue;
    write(id,
          {node, sameFields ? old.fields : copyOfStyle(*other.fields(theirs)), other.transform(theirs),
           sameText ? oldEntry : heldCopy(entry)},
          touches);
  }
  for (DefId id = 1; id < stays.size(); ++id) {
    if (stays[id] || !nodes_[id].alive) continue;
    UnpackedNode node = nodes_.copy(id);
    node.alive = false;
    write(id, std::move(node), true);
  }
  if (text_.undoRecord.records.size() > recordCount_ || text_.file->encoding != other.text_->file->encoding) {
    text_.file = other.text_->file;
  }
}

Result<> Document::assign(std::string bytes) {
  const Result<std::unique_ptr<Document>> other = parse(std::move(bytes), path());
  if (!other) return fail(other.error());
  Splicer splicer(*this);
  splicer.assign(**other);
  splicer.commit();
  return {};
}

}  // namespace diorama
