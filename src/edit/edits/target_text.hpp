/// Edits the text that a file has for one node or part: the node's own fields, or the file's overrides of the
/// part.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "edit/file_view.hpp"
#include "edit/undo/changeset.hpp"

namespace diorama {

/// A node's own fields are spliced at once. Changes to overrides are checked at once but wait in the
/// changeset, so that the changes to all parts of an instance become one splice; see Changeset::flush. Paths
/// start at the node. A "holder" is the path to the target's fields: empty for a node, or the path of an
/// override.
class TargetText {
 public:
  TargetText(Changeset& changes, const FileView& view, Target target);

  /// The paths to the target's fields, in the order of the text; none for a part that the file does not
  /// override.
  std::vector<FieldPath> holders() const;
  /// The holder in which to write a field. Of several overrides for one part, it is the last that sets the
  /// field.
  FieldPath holderFor(const std::string& field) const;
  /// The fields at a holder, with the changes so far; an empty object if the holder is yet to be written.
  Value fieldsAt(const FieldPath& holder) const;

  /// These work like Document::set, Document::unset and `mergeInto`.
  Result<> set(const FieldPath& path, const Value& value) const;
  Result<> unset(const FieldPath& path, std::size_t keep) const;
  Result<> merge(const FieldPath& holder, const Value& over) const;

 private:
  Result<> editOverride(const FieldPath& path, const std::function<Result<>(FieldSplices&)>& edit) const;
  Document& document() const { return changes_.changeNode(view_.file(), target_.def); }

  Changeset& changes_;
  const FileView& view_;
  Target target_;
};

}  // namespace diorama
