/// One file's several overrides of a part, taken as one.
#pragma once

#include <map>
#include <memory>

#include "edit/edits/editing.hpp"

namespace diorama {

/// All that the file's overrides say of the part, without the fields that have no effect on it.
Value mergedOverride(const FileView& view, Target part);

/// Adds to the file's override of a part what `hideLostFields` finds for `shown` and `wanted`.
Result<> overrideLostFields(const Editing& editing, Target part, const Fields& shown, const Fields& wanted,
                            const ComponentRegistry& types);

/// The parts of a node that have several overrides in this file, where merging those would bring lost fields
/// back. With each are the fields that it has.
std::map<PartIndex, std::shared_ptr<const Fields>> partsWithUnmergeableOverrides(const FileView& view,
                                                                                 DefId def);

}  // namespace diorama
