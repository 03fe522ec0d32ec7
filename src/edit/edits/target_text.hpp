/// The text in which a file says something about one node or part: the node's own fields, or the file's
/// overrides of the part.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "edit/file_view.hpp"
#include "edit/undo/changeset.hpp"

namespace diorama {

/// A node's own fields are spliced at once. Changes to overrides are checked at once but wait in the
/// changeset, so that those to all the parts of an instance become one splice; see Changeset::flush.
/// Paths lead from the node, and a holder is the path to the fields: empty, or that of an override.
class TargetText {
 public:
  TargetText(Changeset& changes, const FileView& view, Target target);

  /// In the order of the text; none for a part that the file does not override.
  std::vector<FieldPath> holders() const;
  /// Where to write a field: of several overrides for one part, the last that speaks of it decides it.
  FieldPath holderFor(const std::string& field) const;
  /// The fields at a holder, with the changes so far; an empty object if the holder is yet to be written.
  Value fieldsAt(const FieldPath& holder) const;

  /// As the calls of Document, and as `mergeInto`.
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
