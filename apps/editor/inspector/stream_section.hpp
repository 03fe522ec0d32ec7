/// The inspector's section for an instance's `stream`.
#pragma once

#include <optional>

#include "inspector/sections.hpp"

namespace diorama::editor {

/// Nothing for a node that cannot be a cell. `definition` is its World::definition.
std::optional<Section> streamSection(const Stage& stage, NodeId node, const Value& definition);

/// For the section's switch and its button, which are no plain fields. Nothing for any other field.
std::optional<Result<>> writeStreamField(Stage& stage, NodeId node, const Field& field, const Value& value);

}  // namespace diorama::editor
