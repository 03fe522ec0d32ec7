/// Finds the overrides of one part, and reads one override's text, without scanning all the instance's
/// overrides. An instance with many overrides is indexed on first use.
#pragma once

#include <cstddef>
#include <vector>

#include "compose/template.hpp"

namespace diorama {

/// The indices in InstanceFields::overrides, ascending, of the overrides that node `def` of `file` has for
/// one part of its template, `source`.
std::vector<std::size_t> overridesOfPart(const SourceFile& file, DefId def, const Template& source,
                                         PartIndex part);

/// An override as its file writes it, without `children`.
struct OverrideText {
  /// The path from the instance's node to the override.
  FieldPath at;
  Value fields;
};

/// The text of the override at `index` in InstanceFields::overrides, or for kFileDef in
/// FileFields::choiceOverrides.
OverrideText overrideText(const SourceFile& file, DefId def, std::size_t index);

}  // namespace diorama
