/// The aspects that every game has. They use the public headers alone, as a user's own do.
#pragma once

#include <diorama/game.hpp>

namespace diorama {

/// Gives the format version of a scene's own file, which no public call does.
using FormatVersionOf = int (*)(const World& world, SceneId scene);

void addBuiltIns(Game& game, FormatVersionOf versionOf);
void addTextComponent(ComponentRegistry& types);

/// The Animator's `clip`, which holds Animator::clip or Animator::clips, and its `from`.
FieldInfo animatorClipField();
FieldInfo animatorFromField();

}  // namespace diorama
