/// Collects changes to the fields of a document's nodes, so that each node is spliced once: one scan of its
/// text and one undo record, however many changes there are.
#pragma once

#include <functional>
#include <map>

#include "document/splice/field_splices.hpp"

namespace diorama {

/// The document shows a node's changes only after `finish`, and until then nothing else may splice that node
/// or add, move or remove nodes. Changes that are never finished are dropped.
class FieldBatch {
 public:
  explicit FieldBatch(Document& document) : document_(document) {}

  /// The editable text of a live node. Only the final result is validated.
  FieldSplices& of(DefId id);
  /// Makes a change inside one override and validates it at once, reading only that override. `path` starts
  /// with "overrides" and an address, and locates any error. `edit` is called twice: once as a trial, then
  /// for real. A failure changes nothing.
  Result<> editOverride(DefId id, const FieldPath& path, const std::function<Result<>(FieldSplices&)>& edit);

  bool holds(DefId id) const { return open_.contains(id); }
  /// Splices one node, or all of them. Dropping an override removes the nodes that it adds.
  Result<> finish(DefId id);
  Result<> finish();

 private:
  Document& document_;
  std::map<DefId, FieldSplices> open_;
};

}  // namespace diorama
