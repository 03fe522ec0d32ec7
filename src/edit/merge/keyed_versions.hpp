/// Keyed assets are compared and merged as the scenes that they stand for, so that all the rules about nodes
/// hold for them too. A path that spells a GUID stands in for each file, so no project is needed.
#pragma once

#include <diorama/merge.hpp>
#include <span>
#include <string>

namespace diorama::merging {

/// Fails when keyed assets and scene text are mixed. Blank versions count as neither.
Result<bool> areKeyed(std::span<const SceneVersion> versions);

/// The same version as scene text; a blank one stays blank.
Result<SceneVersion> sceneOfKeyed(const SceneVersion& keyed);
/// The way back, as `diorama save --keyed` lays it out.
Result<std::string> keyedOfScene(std::string scene, const std::string& name);

}  // namespace diorama::merging
