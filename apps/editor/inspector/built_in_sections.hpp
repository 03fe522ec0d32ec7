/// The fields that the scene format itself defines, described the way that a component's card is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspector/sections.hpp"

namespace diorama::editor {

/// `definition` is the node's World::definition.
Section transformSection(const World& world, NodeId node, const Value& definition);
/// Its mesh, light, camera, file or factory. An instance has its file, and then what its prefab's root is.
std::vector<Section> sourceSections(const World& world, NodeId node, const Value& definition);
/// Nothing where a material has no effect.
std::optional<Section> materialSection(const World& world, NodeId node, const Value& definition);
Section switchesSection(const World& world, NodeId node, const Value& definition);
Section environmentSection(const Stage& stage);

/// The edit that gives one of these fields the value that its editor shows.
Edit builtInEdit(const World& world, NodeId node, const std::string& path, const Value& value);

}  // namespace diorama::editor
