/// Converts keyed assets to scene text and back, so that diff and merge treat them by the same rules as
/// scenes. Each GUID becomes a placeholder path, so no project is needed.
#pragma once

#include <diorama/merge.hpp>
#include <span>
#include <string>

namespace diorama::merging {

/// Whether the versions are keyed assets. Fails if they mix keyed assets and scene text; blank ones are
/// ignored.
Result<bool> areKeyed(std::span<const SceneVersion> versions);

/// Converts a keyed asset to scene text. A blank version stays blank.
Result<SceneVersion> sceneOfKeyed(const SceneVersion& keyed);
/// Converts scene text back to a keyed asset, laid out as `diorama save --keyed` does.
Result<std::string> keyedOfScene(std::string scene, const std::string& name);

}  // namespace diorama::merging
