/// The arguments of the instances and scenes of a world.
#pragma once

#include "compose/parameters/signature.hpp"
#include "world/state.hpp"

namespace diorama {

/// Whether it is `__root` or a scene's `root` slot, whose arguments are the scene's.
bool standsForScene(const WorldState& world, NodeRef node);
/// What holds the arguments of an open scene: its `root` slot.
NodeRef sceneScope(const WorldState& world, SceneId scene);
/// The template of a node or a part that is an instance; else null.
const Template* templateOfNode(const WorldState& world, NodeRef node);

/// Those of an instance or a scene. Any other node has none.
SharedArguments argumentsOf(WorldState& world, NodeRef node);
/// The instance that lies `up` owners above a node, or else the `root` slot of its scene.
NodeRef scopeAbove(const WorldState& world, NodeRef node, int up);
/// The fields of one of the node's layers, with the values of the `$param` and `$expr` that stand for
/// built-in fields and arguments.
Value computedLayer(WorldState& world, NodeRef node, const Layer& layer, Value fields);

/// Arguments that code gives, under their present names. Their references become nodes, and each asset starts
/// from the working directory, as in World::set. Fails with `unknown-field` or `bad-value`.
Result<Value> acceptedArguments(const World& world, SceneId scene, const Signature& signature,
                                const Value& args, std::string_view fileName);
/// The same for a file that is yet to be used, whose parameters may depend on the arguments. It also checks
/// the limits and for cycles. `composed` is as in Library::checkLimits.
Result<Value> acceptedArguments(const World& world, SceneId scene, SourceFile& file, const Value& args,
                                bool composed);

/// Sets some of the arguments of a node or a scene. `args` is an object by name.
Result<> writeArguments(World& world, NodeRef node, const Value& args);

}  // namespace diorama
