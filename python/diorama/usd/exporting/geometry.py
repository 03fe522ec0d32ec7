"""What a node draws, as USD's basic shapes where they give the same, and else as meshes."""
import json
import math
from typing import Any

import numpy as np
from pxr import Gf

from ... import _core
from .losses import Loss, Losses
from .materials import Material
from .meshes import Vertices, mesh_prim
from .prims import BINDING, PROTOTYPE, Json, Lazy, Prim, content_prim, data
from .reach import members
from .reading import Facts

_DEFAULT_SEGMENTS = 32
_FEWEST_ROUND_SEGMENTS = 12
"""With fewer, the facets are taken to be the point of the shape."""


def _mesh_field(shape: str, scale: list[float], segments: object) -> dict[str, Any]:
    """The field `mesh` of a built-in shape, from the size that it is drawn with."""
    width, height, depth = scale
    if shape in ("box", "ramp", "plane"):
        return {"kind": shape, "size": [width, depth] if shape == "plane" else scale}
    return {"kind": shape, "radius": width / 2, **({} if shape == "sphere" else {"height": height}),
            **({} if segments == _DEFAULT_SEGMENTS else {"segments": segments})}


def _basic_shape(mesh: dict[str, Any]) -> Prim:
    kind = mesh["kind"]
    prim = content_prim("_cube", "Cube") if kind == "box" else content_prim(f"_{kind}", kind.capitalize())
    if kind == "box":
        size = mesh["size"]
        is_cube = len(set(size)) == 1
        prim.set("size", "Double", size[0] if is_cube else 1)
        half = (size[0] / 2 if is_cube else 0.5,) * 3
        if not is_cube:
            prim.set("xformOp:scale", "Float3", tuple(size))
            prim.set("xformOpOrder", "TokenArray", ("xformOp:scale",), uniform=True)
    elif kind == "plane":
        prim.set("width", "Double", mesh["size"][0])
        prim.set("length", "Double", mesh["size"][1])
        half = (mesh["size"][0] / 2, 0, mesh["size"][1] / 2)
    else:
        radius = mesh["radius"]
        prim.set("radius", "Double", radius)
        half = (radius, mesh.get("height", 2 * radius) / 2, radius)
        if kind != "sphere":
            # USD's height of a capsule leaves out the two ends.
            prim.set("height", "Double", round(mesh["height"] - 2 * radius, 9) if kind == "capsule" else mesh["height"])
    if kind not in ("box", "sphere"):
        prim.set("axis", "Token", "Y", uniform=True)
    prim.set("extent", "Float3Array", (tuple(-each for each in half), half))
    return prim


def _instancer(prototype: Prim, name: str, matrices: list[list[list[float]]]) -> Prim:
    """For a glTF node with EXT_mesh_gpu_instancing."""
    prim = content_prim("_instances", "PointInstancer")
    prim.children[name] = prototype
    prim.fields[PROTOTYPE] = name
    linear = np.array(matrices)[:, :, :3]
    scales = np.linalg.norm(linear, axis=1)
    scales[:, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    turns = linear / np.where(scales == 0, 1, scales)[:, np.newaxis, :]
    digest = json.dumps(matrices)
    prim.set("protoIndices", "IntArray", Lazy(digest, lambda: np.zeros(len(matrices), np.int32)))
    prim.set("positions", "Point3fArray", Lazy(digest, lambda: np.array(matrices, np.float32)[:, :, 3]))
    prim.set("scales", "Float3Array", Lazy(digest, lambda: scales.astype(np.float32)))
    prim.set("orientationsf", "QuatfArray", Lazy(digest, lambda: [
        Gf.Quatf(Gf.Matrix4d(Gf.Matrix3d(turn.T.tolist()), Gf.Vec3d()).ExtractRotationQuat()) for turn in turns]))
    return prim


class Shapes:
    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._vertices: dict[bytes, Vertices] = {}
        self._plain_materials: dict[str, Material] = {}

    def prims(self, facts: Facts) -> list[Prim]:
        if facts.values["mesh"]["shape"]:
            return [self._shape(facts)]
        primitives = self._primitives(facts)
        groups = [(name, [each for each in primitives if each[0].corners == corners])
                  for name, corners in (("_mesh", 3), ("_lines", 2), ("_points", 1))]
        prims = {name: self._painted(mesh_prim(name, group, (1, 1, 1)), [material for _, material in group], facts)
                 for name, group in groups if group}
        if matrices := facts.values["mesh"]["instances"]:
            prototype = content_prim("_prototype", "Xform")
            prototype.children = prims
            return [_instancer(prototype, "_prototype", matrices)]
        return list(prims.values())

    def _primitives(self, facts: Facts) -> list[tuple[Vertices, Material]]:
        assert facts.node is not None
        found = []
        for geometry, material in _core.drawn_primitives(facts.node._ref):
            vertices = self._vertices.get(geometry.hash()) or Vertices.of(geometry)
            found.append((self._vertices.setdefault(vertices.digest, vertices), Material.of(material)))
            if vertices.deforms:
                self._losses.add(Loss.ANIMATION, facts)
            if len(vertices.colors):
                self._losses.add(Loss.VERTEX_COLORS, facts)
        return found

    def _shape_material(self, facts: Facts) -> Material:
        """Asking the engine costs a visit to all below the node, so a material that names no file is asked for once."""
        written = members(facts.fields.get("material"))
        if any(key in ("base", "map") or key.endswith("Map") for key in written):
            return self._primitives(facts)[0][1]
        key = json.dumps(facts.values["material"])
        if key not in self._plain_materials:
            self._plain_materials[key] = self._primitives(facts)[0][1]
        return self._plain_materials[key]

    def _shape(self, facts: Facts) -> Prim:
        drawn, material = facts.values["mesh"], self._shape_material(facts)
        segments = drawn["segments"] if isinstance(drawn["segments"], int) else _DEFAULT_SEGMENTS
        mesh = _mesh_field(drawn["shape"], drawn["scale"], segments)
        # Ten segments, for one, do not reach as far as the circle does. And USD's shapes have no texture coordinates.
        fills_its_box = all(math.isclose(abs(corner[axis]), 0.5, abs_tol=1e-6) for corner in (drawn["min"], drawn["max"]) for axis in (0, 2))
        is_round = mesh.get("segments", _DEFAULT_SEGMENTS) >= _FEWEST_ROUND_SEGMENTS
        is_basic = fills_its_box and is_round and not material.textures and mesh["kind"] != "ramp"
        prim = _basic_shape(mesh) if is_basic else mesh_prim("_mesh", self._primitives(facts), tuple(drawn["scale"]))
        if not is_basic or "segments" in mesh:
            prim.fields[data("mesh")] = Json.of(mesh)
        if is_basic and mesh["kind"] == "plane":
            prim.set("doubleSided", "Bool", False, uniform=True)
        return self._painted(prim, [material], facts)

    def _painted(self, prim: Prim, materials: list[Material], facts: Facts) -> Prim:
        first = prim.fields[BINDING] = materials[0]
        if any(material.double_sided for material in materials):
            prim.set("doubleSided", "Bool", True, uniform=True)
        for key in ("unlit", "transmission"):
            values = {getattr(material, key) for material in materials}
            if any(values):
                self._losses.add(Loss.UNLIT, facts)
                if len(values) == 1:
                    prim.fields[data("material", key)] = Json.of(getattr(first, key))
        for material in materials:
            if material.has_more or (material.normal_map and material.normal_scale != 1):
                self._losses.add(Loss.EXTENSIONS, facts)
            if any(texture.is_sheared for texture in material.textures):
                self._losses.add(Loss.SHEARED_MAP, facts)
        return prim
