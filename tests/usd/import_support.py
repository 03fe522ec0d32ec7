"""Writes small stages, imports them, and looks at the worlds that Diorama makes of the result."""
import itertools
import json
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import diorama
import diorama.usd

TRIANGLE = "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]"


def at(x, y, z):
    return f'double3 xformOp:translate = ({x}, {y}, {z})\nuniform token[] xformOpOrder = ["xformOp:translate"]'


def surface(inputs, more=""):
    """The Material `/A/Paint`."""
    return f'''def Material "Paint" {{
        token outputs:surface.connect = </A/Paint/Surface.outputs:surface>
        def Shader "Surface" {{
            uniform token info:id = "UsdPreviewSurface"
            token outputs:surface
            {inputs}
        }}
        {more}
    }}'''


def texture(name, file, inputs=""):
    return f'def Shader "{name}" {{\nuniform token info:id = "UsdUVTexture"\nasset inputs:file = @{file}@\n{inputs}\n' \
           'float3 outputs:rgb\nfloat outputs:r\nfloat outputs:a\n}'


def layer(folder, name, text, settings="metersPerUnit = 1", default="A"):
    """The text starts on line 6."""
    path = folder / f"{name}.usda"
    path.write_text(f'#usda 1.0\n(\ndefaultPrim = "{default}"\n{settings}\n)\n{text}\n')
    return path


class Imported:
    """An import that `diorama check` has nothing to say about."""

    def __init__(self, source, folder=None):
        self.folder = folder or Path(source).parent / "out"
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.report = diorama.usd.import_stage(source, self.folder)
        checked = subprocess.run(["diorama", "check", self.folder], capture_output=True, text=True)
        problems = [line for line in checked.stderr.splitlines() if "]: " in line and "unknown-component" not in line]
        assert (checked.returncode, problems) == (0, [])

    def text(self, path=None):
        return json.loads((self.folder / path if path else self.report.scene).read_text())

    def files(self, folder):
        return sorted(path.name for path in (self.folder / folder).glob("*"))

    def open(self, **args):
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            self._scene = diorama.Game().open(self.report.scene, args)
        assert [str(each.message) for each in heard if "unknown-component" not in str(each.message)] == []
        return self._scene

    def boxes(self, **args):
        """The own box of each visible surface as it is placed in the world, by address."""
        placed = [(node, node.address, np.array(node.world_matrix, float)) for node in self.open(**args)
                  if (node["mesh"] is not None or node.address.endswith("/mesh")) and _is_shown(node)]
        found = {}
        for node, address, matrix in placed:
            corners = np.array([[*corner, 1] for corner in itertools.product(*_own_box(node).T)]) @ matrix[:3].T
            found[address] = [*corners.min(axis=0), *corners.max(axis=0)]
        return found

    def assert_boxes(self, expected, tolerance=1e-4, **args):
        """In any order."""
        left = np.array(list(self.boxes(**args).values())).reshape(-1, 6)
        assert len(left) == len(expected)
        for box in expected:
            errors = np.abs(left - box).max(axis=1)
            assert errors.min() < tolerance, (box, left[errors.argmin()])
            left = np.delete(left, errors.argmin(), axis=0)


def _is_shown(node):
    return node is None or (node.visible and _is_shown(node.parent))


def _own_box(node):
    mesh = node["mesh"]
    if mesh is None:
        node.reparent(None)
        return np.array(node.bounds, float)
    size, radius = mesh.get("size", 1), mesh.get("radius", 0.5)
    if mesh["kind"] == "plane":
        width, depth = np.broadcast_to(size, 2)
        size = [width, 0, depth]
    elif mesh["kind"] != "box":
        size = [2 * radius, mesh.get("height", {"sphere": 2 * radius, "capsule": 2}.get(mesh["kind"], 1)), 2 * radius]
    return np.outer([-0.5, 0.5], np.broadcast_to(size, 3))


def cube(x, y, z, size=2):
    return [x - size / 2, y - size / 2, z - size / 2, x + size / 2, y + size / 2, z + size / 2]


def project(path):
    found = Path(__file__).resolve().parents[3] / "shared/projects/usd" / path
    if not found.exists():
        pytest.skip(f"there is no ../shared/projects/usd/{path}")
    return found
