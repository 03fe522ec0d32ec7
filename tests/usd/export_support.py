"""Exports scenes, and compares what OpenUSD composes with what Diorama does."""
import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from pxr import Gf, Usd, UsdGeom, UsdShade, UsdValidation

import diorama
import diorama.usd

ROOT = Path(__file__).resolve().parents[2]
TOWN = ROOT / "examples/town/town.scene.json"
BOX = {"kind": "box"}


def shared(path):
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"there is no ../shared/{path}")
    return found


def write(folder, name, nodes=None, **members):
    path = folder / f"{name}.scene.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"diorama": 2, **members, "nodes": nodes or {}}))
    return path


def use(name, **fields):
    return {"prefab": f"{name}.scene.json", **fields}


def export(scene, output=None, args=None, **options):
    """The stage, and the warnings."""
    output = output or scene.with_name("out.usda")
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        diorama.usd.export_stage(scene, output, args, **options)
    return Usd.Stage.Open(str(output)), [each.message.diagnostic for each in heard]


def open_scene(path, args=None):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return diorama.Game().open(path, args)


def problems_of(stage):
    """What OpenUSD's validators find, warnings included."""
    context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    return [error.GetErrorAsString() for error in context.Validate(stage)]


def surface_of(gprim):
    return UsdShade.MaterialBindingAPI(gprim).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]


def color_of(gprim):
    """In linear light, without any map."""
    color = surface_of(gprim).GetInput("diffuseColor")
    if color.HasConnectedSource():
        color = color.GetConnectedSources()[0][0].source.GetInput("scale")
    return tuple(color.Get())[:3]


def _row(low, high, matrix, color):
    box = Gf.BBox3d(Gf.Range3d(Gf.Vec3d(*low), Gf.Vec3d(*high)), matrix).ComputeAlignedRange()
    return [*box.min, *box.max, *color[:3]]


def usd_surfaces(stage):
    """The box and the colour of each visible Gprim."""
    found, matrices = [], UsdGeom.XformCache()
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if prim.IsA(UsdGeom.Gprim) and UsdGeom.Imageable(prim).ComputeVisibility() != "invisible":
            low, high = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), Usd.TimeCode.Default())
            found.append(_row(low, high, matrices.GetLocalToWorldTransform(prim), color_of(prim)))
    return found


def _gltf_matrix(node):
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    return (Gf.Matrix4d().SetScale(Gf.Vec3d(*node.get("scale", (1, 1, 1)))) * Gf.Matrix4d().SetRotate(Gf.Quatd(w, x, y, z))
            * Gf.Matrix4d().SetTranslate(Gf.Vec3d(*node.get("translation", (0, 0, 0)))))


def diorama_surfaces(scene):
    """The same for a scene, by way of its glTF export, which shares no code with USD's."""
    data, _ = scene._scene.export(False)
    gltf = json.loads(data[20:20 + int.from_bytes(data[12:16], "little")])
    found = []

    def visit(node, above):
        matrix = _gltf_matrix(node) * above
        if "mesh" in node:
            primitives = gltf["meshes"][node["mesh"]]["primitives"]
            corners = [gltf["accessors"][each["attributes"]["POSITION"]][end] for each in primitives for end in ("min", "max")]
            color = gltf["materials"][primitives[0]["material"]].get("pbrMetallicRoughness", {}).get("baseColorFactor", (1, 1, 1))
            found.append(_row(np.min(corners, axis=0).tolist(), np.max(corners, axis=0).tolist(), matrix, color))
        for child in node.get("children", ()):
            visit(gltf["nodes"][child], matrix)

    for top in gltf["scenes"][0].get("nodes", ()) if "scenes" in gltf else ():
        visit(gltf["nodes"][top], Gf.Matrix4d(1))
    return found


def assert_same_rows(actual, expected, tolerance=1e-3):
    """In any order."""
    assert len(actual) == len(expected)
    left = np.array(actual, dtype=float).reshape(len(actual), 9)
    for row in expected:
        distances = np.abs(left - row).max(axis=1)
        assert distances.min() < tolerance, f"nothing is at {row}; the nearest is {left[distances.argmin()]}"
        left[distances.argmin()] = np.inf


def assert_same_surfaces(stage, scene, args=None):
    assert_same_rows(usd_surfaces(stage), diorama_surfaces(open_scene(scene, args)))
