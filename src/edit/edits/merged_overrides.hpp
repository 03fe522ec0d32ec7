/// Combines the several overrides that one file may have for the same part.
#pragma once

#include <map>
#include <memory>

#include "edit/edits/editing.hpp"

namespace diorama {

/// The file's overrides of the part merged into one, without the fields that have no effect on the part.
Value mergedOverride(const FileView& view, Target part);

/// Adds to the file's override of a part the values that `hideLostFields` needs to turn `shown` into
/// `wanted`.
Result<> overrideLostFields(const Editing& editing, Target part, const Fields& shown, const Fields& wanted,
                            const ComponentRegistry& types);

/// The parts of an instance whose overrides in this file cannot simply be merged, because that would bring
/// back fields which one of them dropped. Each maps to the part's current fields.
std::map<PartIndex, std::shared_ptr<const Fields>> partsWithUnmergeableOverrides(const FileView& view,
                                                                                 DefId def);

}  // namespace diorama
