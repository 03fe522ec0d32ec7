/// Normals and tangents for triangles that come without them.
#pragma once

#include <diorama/mesh.hpp>

namespace diorama {

/// Gives each triangle three vertices of its own with its own normal, in each morph target too.
void addFlatNormals(Geometry& triangles);

/// Scales each normal to unit length. A zero normal is replaced by that of a triangle at its vertex.
void repairNormals(Geometry& geometry);

/// Tangents along U for a normal map with this UV set, weighted by angle as in MikkTSpace. A vertex that lies
/// on a mirror seam of the map becomes two.
void addTangents(Geometry& triangles, int uvSet);

/// Scales each tangent to unit length, with a sign of 1 or -1. False if one has no length.
bool repairTangents(Geometry& geometry);

}  // namespace diorama
