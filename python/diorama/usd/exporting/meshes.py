"""Vertices as a Mesh, Points or BasisCurves."""
from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import _core
from .materials import Material, uv_name
from .prims import BINDING, Lazy, Prim, content_prim

Array = NDArray[Any]


class Vertices(NamedTuple):
    """One primitive's geometry. An array that it lacks has no rows."""
    digest: bytes
    corners: int
    """1 for points, 2 for lines and 3 for triangles."""
    indices: Array
    positions: Array
    normals: Array
    uvs: list[Array]
    colors: Array
    deforms: bool

    @staticmethod
    def of(geometry: _core.GeometryRef) -> Vertices:
        arrays = geometry.arrays()
        digest = geometry.hash() or hashlib.sha256(arrays["positions"].tobytes() + arrays["indices"].tobytes()).digest()
        return Vertices(digest, **arrays)


def mesh_prim(name: str, primitives: list[tuple[Vertices, Material]], scale: tuple[float, ...]) -> Prim:
    """The primitives must all be triangles, or all lines, or all points. `scale` is applied to the vertices."""
    parts = [vertices for vertices, _ in primitives]
    corners = parts[0].corners
    prim = content_prim(name, ("Points", "BasisCurves", "Mesh")[corners - 1])
    digest = tuple(part.digest for part in parts)
    factors = np.array(scale, np.float32)

    def joined(of: Callable[[Vertices], Array], filler: tuple[float, ...]) -> Array:
        """Only a Mesh has indices, so the others repeat their vertices."""
        arrays = [of(part) if len(of(part)) else np.tile(np.array(filler, np.float32), (len(part.positions), 1)) for part in parts]
        return np.concatenate(arrays if corners == 3 else [array[part.indices] for array, part in zip(arrays, parts)])

    def add(name: str, type: str, make: Callable[[], Array], interpolation: str = "", scaled: bool = False) -> None:
        prim.set(name, type, Lazy((digest, scaled and scale), make), interpolation=interpolation)

    def points() -> Array:
        scaled: Array = joined(lambda part: part.positions, (0, 0, 0)) * factors
        return scaled

    def extent() -> Array:
        placed = points()
        return np.stack([placed.min(axis=0), placed.max(axis=0)]) if len(placed) else np.zeros((2, 3), np.float32)

    def normals() -> Array:
        turned: Array = joined(lambda part: part.normals, (0, 1, 0))
        if len(set(scale)) > 1:
            turned *= np.roll(factors, 1) * np.roll(factors, 2)
            turned /= np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-30)
        return turned

    def coordinates(uv_set: int) -> Array:
        """USD's V runs up."""
        flipped = joined(lambda part: part.uvs[uv_set], (0, 0))
        flipped[:, 1] = 1 - flipped[:, 1]
        return flipped

    add("points", "Point3fArray", points, scaled=True)
    add("extent", "Float3Array", extent, scaled=True)
    for uv_set in range(len(parts[0].uvs)):
        if any(len(part.uvs[uv_set]) for part in parts):
            add(f"primvars:{uv_name(uv_set)}", "TexCoord2fArray", partial(coordinates, uv_set), "vertex")
    if any(len(part.colors) for part in parts):
        add("primvars:displayColor", "Color3fArray", lambda: joined(lambda part: part.colors, (1, 1, 1, 1))[:, :3], "vertex")
    counts = [len(part.indices) // corners for part in parts]
    if corners == 2:
        prim.set("type", "Token", "linear", uniform=True)
        add("curveVertexCounts", "IntArray", lambda: np.full(sum(counts), 2, np.int32))
    if corners == 3:
        starts = np.cumsum([0] + [len(part.positions) for part in parts])
        prim.set("subdivisionScheme", "Token", "none", uniform=True)
        add("normals", "Normal3fArray", normals, "vertex", scaled=True)
        add("faceVertexCounts", "IntArray", lambda: np.full(sum(counts), 3, np.int32))
        add("faceVertexIndices", "IntArray", lambda: np.array(np.concatenate(
            [part.indices + start for part, start in zip(parts, starts)]), np.int32))
        if len(parts) > 1:
            _add_subsets(prim, [material for _, material in primitives], counts)
    return prim


def _add_subsets(mesh: Prim, materials: list[Material], counts: list[int]) -> None:
    """One for each primitive, so that an override can give any of them another material."""
    def faces(start: int, count: int) -> Lazy:
        return Lazy((start, count), lambda: np.arange(start, start + count, dtype=np.int32))

    mesh.set("subsetFamily:materialBind:familyType", "Token", "partition", uniform=True)
    start = 0
    for index, (material, count) in enumerate(zip(materials, counts)):
        subset = mesh.children[f"_subset{index}"] = content_prim(f"_subset{index}", "GeomSubset")
        subset.set("elementType", "Token", "face", uniform=True)
        subset.set("familyName", "Token", "materialBind", uniform=True)
        subset.set("indices", "IntArray", faces(start, count))
        subset.fields[BINDING] = material
        start += count
