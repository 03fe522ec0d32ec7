/// Finds the overrides of one part, and reads one override's text, without going through all the others of
/// its instance. Instances with many overrides are indexed at the first question.
#pragma once

#include <cstddef>
#include <vector>

#include "compose/template.hpp"

namespace diorama {

/// The places in InstanceFields::overrides, ascending, of those that `def` in `file` has for a part of its
/// template, `source`.
std::vector<std::size_t> overridesOfPart(const SourceFile& file, DefId def, const Template& source,
                                         PartIndex part);

/// An override as its file writes it, without `children`.
struct OverrideText {
  /// The way to it from its node.
  FieldPath at;
  Value fields;
};

/// `index` is a place in InstanceFields::overrides.
OverrideText overrideText(const SourceFile& file, DefId def, std::size_t index);

}  // namespace diorama
