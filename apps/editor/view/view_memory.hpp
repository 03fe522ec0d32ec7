/// Where the editor's cameras stood when a scene was last closed. It is kept in the user's settings.
#pragma once

#include <optional>
#include <string>

#include "view/orbit.hpp"

namespace diorama::editor {

/// `view` is the number of a view, from 0. Only the scenes that were closed last are kept.
void rememberOrbit(const std::string& scene, int view, const Orbit& orbit);
std::optional<Orbit> recallOrbit(const std::string& scene, int view);

}  // namespace diorama::editor
