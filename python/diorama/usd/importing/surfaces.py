"""A mesh's arrays as a `.glb` file."""
import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import _core
from .triangles import Array, Polygons, sums_by_group, unit_vectors

MODEL_PART = "mesh"
"""The one part of every model. A name of its own would keep equal meshes from sharing a file."""


class Primvar(NamedTuple):
    """Values that are known to cover the mesh."""
    interpolation: str
    values: Array


@dataclass
class Surface:
    points: Array
    counts: Array
    indices: Array
    group_of_face: Array
    """An index into `groups`, or -1 for a face that is not drawn."""
    groups: list[str]
    """Each becomes a glTF material of that name."""
    left_handed: bool
    smooth: bool
    normals: Primvar | None
    uvs: Primvar | None
    colors: Primvar | None

    def digest(self) -> bytes:
        primvars = [self.normals, self.uvs, self.colors]
        arrays = [self.points, self.counts, self.indices, self.group_of_face]
        arrays += [each.values for each in primvars if each]
        layout = (self.groups, self.left_handed, self.smooth, [each and each.interpolation for each in primvars],
                  [array.shape for array in arrays])
        digest = hashlib.sha256(repr(layout).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()

    def glb(self) -> bytes:
        positions = self.points[self.indices]
        polygons = Polygons(self.counts, positions)
        triangles = polygons.triangles()
        if self.left_handed:
            triangles = triangles[:, ::-1]
        absent = np.empty((len(positions), 0))
        uvs: Array = absent
        colors: Array = absent
        if self.uvs:
            # USD's V runs up from an image's bottom edge, and glTF's down from its top.
            uvs = self._at_corners(self.uvs, polygons) * [1, -1] + [0, 1]
        if self.colors:
            colors = np.column_stack([np.clip(self._at_corners(self.colors, polygons), 0, 1), np.ones(len(positions))])
        columns = [positions, self._corner_normals(polygons), uvs, colors]
        # Adding zero makes -0 and 0 the same bytes.
        corners = np.hstack(columns).astype(np.float32) + np.float32(0)
        edges = np.cumsum([column.shape[1] for column in columns])[:-1]

        group_of_triangle = self.group_of_face[polygons.face_of_corner[triangles[:, 0]]]
        primitives = []
        for group, name in enumerate(self.groups):
            vertices, indices = _welded(corners[triangles[group_of_triangle == group].ravel()])
            place, normal, uv, color = np.hsplit(vertices, edges)
            primitives.append((name, indices, place, normal, uv, color))
        return _core.encode_glb(MODEL_PART, primitives)

    def _at_corners(self, primvar: Primvar, polygons: Polygons) -> Array:
        rows = {"constant": np.zeros_like(self.indices), "uniform": polygons.face_of_corner,
                "faceVarying": np.arange(len(self.indices))}.get(primvar.interpolation, self.indices)
        values: Array = primvar.values[rows]
        return values

    def _corner_normals(self, polygons: Polygons) -> Array:
        normals = polygons.normals[polygons.face_of_corner] * (-1 if self.left_handed else 1)
        if self.normals:
            given = self._at_corners(self.normals, polygons).astype(np.float64)
            normals = np.where(given.any(axis=1, keepdims=True), given, normals)
        elif self.smooth:
            around = sums_by_group(normals, self.indices, len(self.points))[self.indices]
            normals = np.where(around.any(axis=1, keepdims=True), around, normals)
        return unit_vectors(normals)


def _welded(corners: Array) -> tuple[Array, Array]:
    """The distinct rows in the order of their first use, and the index of each row among those."""
    rows = np.ascontiguousarray(corners).view(np.dtype((np.void, corners.itemsize * corners.shape[1]))).ravel()
    _, first, distinct = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return corners[first[order]], np.argsort(order)[distinct]
