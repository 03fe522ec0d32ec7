#include "edit/merge/cell_edits.hpp"

#include <fmt/core.h>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_splices.hpp"
#include "document/storage/document_text.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/field_merge.hpp"

namespace diorama::merging {

Result<Document*> CellEdits::open(const Document& cell, const std::string& cause) {
  if (const auto known = copies_.find(cell.path()); known != copies_.end())
    return known->second.document.get();
  return Document::parse(cell.bytes(), cell.path()).map([&](std::unique_ptr<Document> copy) {
    return (copies_[cell.path()] = {&cell, std::move(copy), cause}).document.get();
  });
}

Result<> CellEdits::rename(const NodeInCell& node, std::string_view key, const std::string& cause,
                           Diagnostics& warnings) {
  return open(node.file(), cause).and_then([&](Document* cell) {
    // The merged addresses spell the keys that the cell had, so none of those may pass to another node.
    const std::string free = freeKey(key, [&](const std::string& wanted) {
      return isKeyKnown(*cell, wanted) && findKeyOrFormer(*cell, wanted) != node.def;
    });
    if (free != key) {
      warnings.push_back(
          {Severity::Warning,
           "key-changed",
           {},
           fmt::format("{} is {}, not {}, since another node of {} has had that key",
                       quote(node.place().address), quote(free), quote(key), fileNameOf(cell->path()))});
    }
    const std::string old((*cell)[node.def].key);
    return cell->rename(node.def, free).and_then([&] { return recordRename(*cell, node.def, old); });
  });
}

Result<> CellEdits::changeFields(const NodeInCell& node, const PartOverrides& own,
                                 const std::vector<ValueChange>& changes, const std::string& scene,
                                 const std::string& cause) {
  const auto splice = [&](FieldSplices& fields) {
    Result<> result;
    for (const ValueChange& change : changes) {
      std::vector<FieldPath> holders;
      for (auto [at, end] = own.equal_range(change.part); at != end; ++at) holders.push_back(at->second.at);
      if (holders.empty())
        holders.push_back(change.part.empty() ? FieldPath{} : FieldPath{"overrides", change.part});
      if (change.after) {
        Value value = nestedIn(change.path, *change.after);
        visitMentions(value, rebasing(scene, node.file().path()));
        if (result) result = fields.set(joined(holders.back(), change.path), *valueAt(value, change.path));
        continue;
      }
      // An empty source or component still means something.
      const bool keepsObject = change.path.size() > (change.path[0] == "components" ? 2U : 1U);
      for (const FieldPath& holder : holders)
        fields.unset(joined(holder, change.path), keepsObject ? holder.size() + change.path.size() - 1 : 0);
    }
    return result;
  };
  return open(node.file(), cause).and_then([&](Document* cell) {
    return cell->editFields(node.def, splice);
  });
}

Result<> CellEdits::carryComments(const NodeInCell& node, const Entry& before, const Entry& after,
                                  const std::string& cause) {
  const Result<Document*> opened = open(node.file(), cause);
  if (!opened) return fail(opened.error());
  Document& cell = **opened;
  Merge merge{{&cell, &cell, &cell}};
  const Entry own = cell.entry(node.def);
  if (Result<> merged = mergeFields(merge, node.def, {&before, &own, &after}, false); !merged) return merged;
  CommentSet placed;
  for (const Entry& entry : {before, cell.entry(node.def)}) {
    for (const std::string_view comment : commentsInJson(entry.text)) placed.insert(withoutSpaces(comment));
  }
  std::string left;
  for (const std::string_view comment : commentsInJson(after.text)) {
    if (!placed.contains(withoutSpaces(comment))) left.append(comment) += '\n';
  }
  if (left.empty()) return {};
  return cell.editFields(node.def, [&](FieldSplices& fields) {
    fields.editTrivia({}, TriviaPlace::Above, [&](std::string_view current, const std::string& margin) {
      return mergeCommentLines({"", current, left}, margin, cell.state().textStyle);
    });
    return Result<>{};
  });
}

std::vector<ChangedCell> CellEdits::changed() const {
  std::vector<ChangedCell> cells;
  for (const auto& [path, copy] : copies_) {
    ChangedCell cell{path, copy.original->bytes(), copy.document->bytes(), copy.cause};
    if (cell.before != cell.after) cells.push_back(std::move(cell));
  }
  return cells;
}

}  // namespace diorama::merging
