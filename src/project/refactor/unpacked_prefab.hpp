/// A prefab as one instance has it: a copy with that instance's arguments, choices and overrides folded in.
#pragma once

#include <memory>
#include <set>

#include "project/refactor/project_draft.hpp"

namespace diorama {

struct UnpackedInstance {
  const FileView& scene;
  DefId node = kNoDef;
  /// Respells a path or an address of the prefab as the scene is to write it.
  MentionVisitor toScene;
  /// The prefab's nodes that a `parent` moves. They are left at the top level, for the caller to place.
  std::set<DefId> moved;
};

/// The parts of an instance with its own overrides, but not those of its file's choices.
Instance partsAsWritten(const FileView& scene, DefId node);

/// The copy has no parameters and no variant sets, and its nodes keep their keys. If the prefab has a root,
/// that of the copy is what the instance becomes: for a variant, an instance of the base. `game` knows the
/// component types.
Result<std::unique_ptr<Document>> unpackedPrefab(ProjectDraft& draft, const UnpackedInstance& instance,
                                                 const World& game);

}  // namespace diorama
