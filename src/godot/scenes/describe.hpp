/// What each kind of Godot node becomes. Every step starts from what the node's base has, and changes what is
/// its concern. The difference from the base is then the override.
#pragma once

#include "godot/scenes/tree.hpp"

namespace diorama::godot {

struct Description {
  Outcome outcome;
  /// Nothing if the node's base has them right.
  std::optional<std::vector<Piece>> pieces{};
  /// Overrides for parts that have no Godot node, by their addresses.
  Value::Object partChanges{};
};

/// `start` is the outcome of the node's base, with addresses from this file.
Description describeNode(Context& context, const Scene& scene, const Node& node, Outcome start);

bool isViewport(const Node& node);
/// For a BoneAttachment3D on a model's skeleton, the address of its joint.
std::optional<std::string> boneOf(const Node& node);

// Meshes, in describe_mesh.cpp.

/// Whether this file gives the node another mesh than its base has.
bool changesMesh(Context& context, const Node& node);
bool canOverrideMesh(Context& context, const Node& node);
void describeMesh(Context& context, const Scene& scene, const Node& node, Description& description);

// Physics, in describe_physics.cpp.

void describeBody(Context& context, const Node& node, Value& fields);
void describeShape(Context& context, const Scene& scene, const Node& node, Value& fields);
/// See Node::frame.
Matrix frameOfBody(Context& context, const Node& node);
/// Whether this file changes what the node's shapes take from it.
bool changesContacts(const Node& node);
/// The `layer`, `mask`, `friction` and `bounce` that a body or a GridMap gives its colliders.
Value contactFields(Context& context, const Node& body);
/// The default of a field that the importer writes in a built-in component; null for any other.
Value defaultOfComponentField(const std::string& component, const std::string& field);
/// The values of a built-in component, without those that have their defaults.
Value withoutComponentDefaults(const std::string& component, Value values);

// Nodes that stand for many, in pieces.cpp.

/// Appends the piece, after the parent that it needs if the matrix is sheared.
void addPiece(std::vector<Piece>& pieces, const std::string& name, Value fields, const Matrix& matrix);
std::vector<Piece> cellsOf(Context& context, const Scene& scene, const Node& gridMap);
std::vector<Piece> copiesOf(Context& context, const Scene& scene, const Node& multiMesh);
std::vector<Piece> waypointsOf(Context& context, const Node& path);
/// Makes a prefab of each item of a MeshLibrary.
void convertLibrary(Context& context, const Resource& library);

// Scripts, in describe_script.cpp.

/// Those of the node's own properties that its script exports.
std::vector<const Property*> exportedValues(Context& context, const Node& node);
void describeScript(Context& context, const Scene& scene, const Node& node, Outcome& outcome);

}  // namespace diorama::godot
