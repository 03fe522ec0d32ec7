/// The arguments of an instance and of the scene, as fields of the inspector.
#pragma once

#include <optional>

#include "inspector/sections.hpp"

namespace diorama::editor {

/// A null node, or the scene's root, stands for the scene. Nothing when there are no parameters.
std::optional<Section> argumentsSection(const Stage& stage, NodeId node);

/// Gives an argument a value. For the scene that changes the parameter's default, or what its root gives its
/// base; one that came from the command line changes in the world alone.
Result<> writeArgument(Stage& stage, NodeId node, const Field& field, const Value& value);

}  // namespace diorama::editor
