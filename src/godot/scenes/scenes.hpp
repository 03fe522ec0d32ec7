/// The steps that turn a scene or a model of the project into a file of the import.
#pragma once

#include "godot/scenes/tree.hpp"

namespace diorama::godot {

/// Converts a scene or a model once, with all that it uses. Null, with a warning at `user`, if it cannot be
/// read or would contain itself.
const Scene* sceneAt(Context& context, const std::string& path, const Location& user);

/// Fills the tree of a scene from its file.
void buildTree(Context& context, const File& file, Scene& scene);
/// Works out each node's outcome, and adds the scene's document to the import.
void writeScene(Context& context, const File& file, Scene& scene);

/// Fills the tree with the nodes that Godot makes of a model. Where its import settings change anything, the
/// model gets a prefab that says so.
void buildModelScene(Context& context, const ModelFile& model, Scene& scene);

/// A WorldEnvironment's resource, as `env`.
Value environmentOf(Context& context, const Resource& environment);

}  // namespace diorama::godot
