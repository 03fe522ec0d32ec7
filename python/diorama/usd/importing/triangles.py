"""Cuts polygons into triangles, and gives them normals. A corner is an index into a mesh's `faceVertexIndices`."""
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def unit_vectors(vectors: Array) -> Array:
    """A vector of no length points up."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), [0, 1, 0])


def sums_by_group(vectors: Array, groups: Array, count: int) -> Array:
    return np.stack([np.bincount(groups, vectors[:, axis], count) for axis in range(3)], axis=1)


class Polygons:
    def __init__(self, counts: Array, corner_positions: Array) -> None:
        self._counts, self._positions = counts, corner_positions.astype(np.float64)
        self._starts = np.cumsum(counts) - counts
        self.face_of_corner: Array = np.repeat(np.arange(len(counts)), counts)
        first = self._starts[self.face_of_corner]
        self._next = first + (np.arange(len(first)) - first + 1) % counts[self.face_of_corner]
        spokes = self._positions - self._positions[first]
        self.normals = sums_by_group(np.cross(spokes, spokes[self._next]), self.face_of_corner, len(counts))
        """One for each face, as long as twice its area."""

    def triangles(self) -> Array:
        """Three corners a row, wound as their face is."""
        sizes = np.maximum(self._counts - 2, 0)
        offsets = np.cumsum(sizes) - sizes
        faces = np.repeat(np.arange(len(sizes)), sizes)
        first = self._starts[faces]
        second = first + np.arange(len(faces)) - offsets[faces] + 1
        triangles: Array = np.stack([first, second, second + 1], axis=1)
        for face in self._concave_faces():
            start = self._starts[face]
            outline = _flattened(self._positions[start:start + self._counts[face]], self.normals[face])
            triangles[offsets[face]:offsets[face] + sizes[face]] = start + _clip_ears(outline)
        return triangles

    def _concave_faces(self) -> Array:
        edges = self._positions[self._next] - self._positions
        turns = np.einsum("ij,ij->i", np.cross(edges, edges[self._next]), self.normals[self.face_of_corner])
        faces = np.unique(self.face_of_corner[turns < 0])
        concave: Array = faces[self._counts[faces] > 3]
        return concave


def _flattened(points: Array, normal: Array) -> Array:
    """The points in two dimensions, anticlockwise."""
    axis = int(np.argmax(np.abs(normal)))
    kept = [(axis + 1) % 3, (axis + 2) % 3]
    return points[:, kept if normal[axis] > 0 else kept[::-1]]


def _side(start: Array, end: Array, points: Array) -> Any:
    """Above zero for the points that lie left of the line."""
    return (end[0] - start[0]) * (points[..., 1] - start[1]) - (end[1] - start[1]) * (points[..., 0] - start[0])


def _is_ear(a: Array, b: Array, c: Array, points: Array) -> bool:
    if _side(a, b, c) <= 0:
        return False
    inside = points[(_side(a, b, points) >= 0) & (_side(b, c, points) >= 0) & (_side(c, a, points) >= 0)]
    return all(point in (a.tolist(), b.tolist(), c.tolist()) for point in inside.tolist())


def _clip_ears(points: Array) -> Array:
    left = list(range(len(points)))
    triangles = []
    at = misses = 0
    # An outline that crosses itself can run out of ears. What is left then becomes a fan.
    while len(left) > 3 and misses < len(left):
        at %= len(left)
        a, b, c = left[at - 1], left[at], left[(at + 1) % len(left)]
        if _is_ear(points[a], points[b], points[c], points[left]):
            triangles.append((a, b, c))
            del left[at]
            misses = 0
        else:
            misses += 1
        at += 1
    triangles += [(left[0], left[index], left[index + 1]) for index in range(1, len(left) - 1)]
    return np.array(triangles)
