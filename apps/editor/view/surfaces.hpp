/// The surfaces that things are put on, and the points of a node that touch them. All places are measured in
/// a Vicinity, which is the stage's where none is given.
#pragma once

#include <diorama/mesh.hpp>
#include <functional>
#include <optional>

#include "stage/stage.hpp"

namespace diorama::editor {

inline constexpr Vec3 kWorldUp{0, 1, 0};

/// Says which nodes a ray passes through.
using Ignored = std::function<bool(NodeId)>;

/// Finds what the editor shows, locked or not.
PickOptions shownSurfaces(const Stage& stage, Ignored ignored = {});
/// The first surface along a ray, or else the plane Y = 0, whose hit has no node.
std::optional<Hit> surfaceAlong(const Stage& stage, const Ray& ray, const Ignored& ignored = {});
/// The same straight down. From below the plane Y = 0, with nothing further down, it is that plane.
Hit surfaceBelow(const Stage& stage, Vec3 from, const Ignored& ignored = {});
/// The surface at the nearest point of a level grid; the hit itself when `step` is 0.
Hit surfaceOnGrid(const Stage& stage, const Hit& hit, float step, const Ignored& ignored = {});

/// Around the node's meshes, or else its origin alone.
Bounds boundsOrOrigin(const Vicinity& here, NodeId node);
/// How far the node's origin is above its lowest point.
float heightOfOrigin(const Vicinity& here, NodeId node);
/// Visits each geometry that the node itself draws, with the matrix that places it.
void forEachGeometry(const Vicinity& here, NodeId node,
                     const std::function<void(const Geometry&, const Affine&)>& visit);
/// Visits the vertices of the visible meshes at and below a node.
void forEachVertex(const Vicinity& here, NodeId root, const std::function<void(Vec3)>& visit);
/// The least turn that takes one unit vector to another.
Quat turnBetween(Vec3 from, Vec3 to);

}  // namespace diorama::editor
