/// Warns of the computed values that do not keep their meaning when their text changes or moves.
#pragma once

#include <functional>
#include <string>

#include "edit/addresses/file_readings.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {

/// An `$expr` seeds `math.random` from its own text. Warns if `after` has such an `$expr` that `before`
/// lacks.
void warnOfReseeding(ProjectDraft& draft, const Value& before, const Value& after,
                     const std::function<Location()>& where);

/// A warning for each path that the file computes as a plain string, and that `respell` would change.
Diagnostics unfollowedPaths(FileReadings& readings, SourceFile& file,
                            const std::function<std::string(const std::string&)>& respell);

}  // namespace diorama
