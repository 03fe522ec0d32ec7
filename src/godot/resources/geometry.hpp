/// The vertices of Godot's meshes. Triangles come out counterclockwise, where Godot's are clockwise.
#pragma once

#include <diorama/mesh.hpp>

#include "godot/read/variant.hpp"

namespace diorama::godot {

/// Decodes one of an ArrayMesh's `_surfaces`. It throws Unreadable.
std::shared_ptr<Geometry> surfaceGeometry(const Variant& surface, bool withColors);

/// Builds a BoxMesh, a SphereMesh and so on, with Godot's texture coordinates; null for another type.
std::shared_ptr<Geometry> primitiveGeometry(const Resource& mesh);

/// Gives triangles the average normal of the faces around each vertex, unless they have normals.
void addMissingNormals(Geometry& geometry);

}  // namespace diorama::godot
