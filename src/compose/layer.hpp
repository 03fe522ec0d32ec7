/// The places in the files that give a node its fields.
#pragma once

#include "document/storage/definition.hpp"

namespace diorama {

struct SourceFile;

/// One place that gives a node fields: its definition, the root of its prefab, or an override.
struct Layer {
  SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// The index of the override in `def`, or for kFileDef in FileFields::choiceOverrides; -1 for a definition.
  int override = -1;
  /// How many steps from owner to owner lead from the node to the instance of `file`. It is 0 for what a
  /// prefab says of its root.
  int up = 1;

  bool operator==(const Layer&) const = default;
};

}  // namespace diorama
