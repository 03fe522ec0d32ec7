"""USD's basic shapes as Diorama's primitives."""
from pxr import Gf, Usd

from .items import Fields
from .values import number, short

SHAPE_TYPES = {"Cube", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1", "Plane"}

MESH_DEFAULTS: dict[str, Fields] = {
    "box": {"size": 1}, "ramp": {"size": 1}, "plane": {"size": [1, 1]}, "sphere": {"radius": 0.5, "segments": 32},
    "cylinder": {"radius": 0.5, "height": 1, "segments": 32}, "cone": {"radius": 0.5, "height": 1, "segments": 32},
    "capsule": {"radius": 0.5, "height": 2, "segments": 32},
}

# Each takes Diorama's Y axis to the shape's own.
_TURNS = {"X": Gf.Matrix4d().SetRotate(Gf.Rotation((0, 0, 1), -90)),
          "Z": Gf.Matrix4d().SetRotate(Gf.Rotation((1, 0, 0), 90))}


def read_shape(prim: Usd.Prim, time: Usd.TimeCode) -> tuple[Fields, Gf.Matrix4d | None] | None:
    """The field `mesh`, and the turn that the shape's axis needs. None if the two ends differ in radius."""
    def length(name: str) -> float:
        return abs(number(prim.GetAttribute(name).Get(time)))

    kind = prim.GetTypeName()
    axis = None if kind in ("Cube", "Sphere") else prim.GetAttribute("axis").Get(time)
    mesh: Fields
    if kind == "Cube":
        mesh = {"kind": "box", "size": short(length("size"))}
    elif kind == "Sphere":
        mesh = {"kind": "sphere", "radius": short(length("radius"))}
    elif kind == "Plane":
        size = [short(length("width")), short(length("length"))]
        mesh = {"kind": "plane", "size": size[::-1] if axis == "X" else size}
    else:
        radius = length("radiusBottom" if kind.endswith("_1") else "radius")
        if kind.endswith("_1") and length("radiusTop") != radius:
            return None
        # USD's height of a capsule leaves out the two ends.
        height = length("height") + (2 * radius if kind.startswith("Capsule") else 0)
        mesh = {"kind": kind.removesuffix("_1").lower(), "radius": short(radius), "height": short(height)}
    defaults = MESH_DEFAULTS[mesh["kind"]]
    return {key: value for key, value in mesh.items() if defaults.get(key) != value}, _TURNS.get(axis or "")
