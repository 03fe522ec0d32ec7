/// Folds overrides into a copy of the nodes that they reach, so that the copy needs them no longer.
#pragma once

#include <diorama/components.hpp>
#include <map>
#include <string>
#include <vector>

#include "document/splice/field_batch.hpp"
#include "edit/file_view.hpp"

namespace diorama {

/// Erases the fields that have no effect when a file of this version lays them over a node. `overrides` and
/// `children` go too.
void dropFieldsWithoutEffect(Value& fields, const Fields& node, bool inModel, int version);
/// Erases the null components that `below`, which may be null, does not have, and `components` if that
/// empties it.
void dropNeedlessNulls(Value& fields, const Fields* below);

/// A node of the original file, or a part of one.
struct FoldingPlace {
  DefId def = kNoDef;
  /// The template that the node has with all those overrides; null if it has none.
  const Template* source = nullptr;
  PartIndex part = kInstanceItself;
};

/// The copy is never composed, so its paths, references and parameters may be those of another file.
class OverrideFolding {
 public:
  /// The nodes of `copy` have the keys and the overrides' addresses of those in `original`.
  OverrideFolding(const SourceFile& original, Document& copy)
      : original_(original), copy_(copy), batch_(copy) {}

  /// Merges fields that have an effect there into the node's own, or into its overrides of the part.
  Result<> lay(const FoldingPlace& place, const Value& fields);
  /// The same for an address that names no part of the node at present.
  Result<> layStray(DefId def, const std::string& address, const Value& fields);
  /// Call it after the last `lay`, with the composed fields that the place is to have. See `hideLostFields`.
  Result<> hideLost(const FoldingPlace& place, const Fields& wanted, const ComponentRegistry& types);
  /// Composed fields whose components are in the order in which the copy now gives them.
  Fields componentsAt(const FoldingPlace& place);
  /// The copy shows the changes only after this.
  Result<> finish() { return batch_.finish(); }

 private:
  FieldSplices& textOf(DefId def);
  std::vector<FieldPath> holdersOf(const FoldingPlace& place);
  FieldPath holderFor(const FoldingPlace& place, const std::string& field);

  const SourceFile& original_;
  Document& copy_;
  FieldBatch batch_;
};

}  // namespace diorama
