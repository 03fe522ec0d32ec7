"""One node as a prim: an Xform, with a child for its mesh, its light or its camera.

USD allows no geometry below a Gprim, and an override may give any node children. So no node is itself a Gprim.
The import knows such a child by its name, and joins it to its parent again.
"""
import json
import math
from collections.abc import Callable
from typing import Any

from .geometry import Shapes
from .lights import camera_prim, light_prim
from .losses import Loss, Losses
from .prims import IDENTITY, Json, Prim, data
from .reach import members
from .reading import Facts, parse_address, relative

_SWITCHES = ("castShadows", "receiveShadows", "autoBatch", "locked")


def replace_forms(value: Any, form: str, replace: Callable[[Any], Any]) -> Any:
    """The value with each `{form: X}` in it replaced by `replace(X)`."""
    if isinstance(value, list):
        return [replace_forms(item, form, replace) for item in value]
    if not isinstance(value, dict):
        return value
    if form in value:
        return replace(value[form])
    return {key: replace_forms(item, form, replace) for key, item in value.items()}


def with_relative_references(value: Any, facts: Facts) -> str:
    """JSON text that is the same for the same node of any instance."""
    return json.dumps(replace_forms(value, "$ref", lambda to: {"$ref": relative(parse_address(str(to)), facts.address)}))


def _agrees(euler: Any, rotation: list[float]) -> bool:
    """Whether the angles that a file gives are those in force. They are not if they are wrong, or a clip plays."""
    if not (isinstance(euler, list) and len(euler) == 3 and all(type(angle) in (int, float) for angle in euler)):
        return False
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(math.radians(angle / 2)), math.cos(math.radians(angle / 2))) for angle in euler)
    turn = (cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz, cy * cx * sz - sy * sx * cz, cy * cx * cz + sy * sx * sz)
    return min(math.dist(turn, rotation), math.dist(turn, [-number for number in rotation])) < 1e-5


def _add_transform(prim: Prim, facts: Facts) -> None:
    values = facts.values
    if values["matrix"]:
        prim.set("xformOp:transform", "Matrix4d", tuple(zip(*values["matrix"], (0, 0, 0, 1))))
    else:
        if any(values["position"]):
            prim.set("xformOp:translate", "Double3", tuple(values["position"]))
        x, y, z, w = values["rotation"]
        if (x or y or z) and _agrees(facts.fields.get("eulerAngles"), values["rotation"]):
            prim.set("xformOp:rotateZXY", "Float3", tuple(facts.fields["eulerAngles"]))
        elif x or y or z:
            prim.set("xformOp:orient", "Quatf", (w, x, y, z))
        if values["scale"] != [1, 1, 1]:
            prim.set("xformOp:scale", "Float3", tuple(values["scale"]))
    if order := tuple(key[1] for key in prim.fields):
        prim.set("xformOpOrder", "TokenArray", order, uniform=True)


class NodePrims:
    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._shapes = Shapes(losses)

    def describe(self, facts: Facts) -> Prim:
        """All of a node but its type, its reference and its child nodes."""
        prim = Prim()
        if facts.node is None:
            return prim
        _add_transform(prim, facts)
        fields = facts.fields
        if "visible" in fields or "active" in fields:
            prim.set("visibility", "Token", "invisible")
        if "active" in fields:
            prim.fields[data("active")] = Json.of(False)
            prim.fields[data("visible")] = Json.of("visible" not in fields)
        for name in _SWITCHES:
            if isinstance(fields.get(name), bool):
                prim.fields[data(name)] = Json.of(fields[name])
        if fields.get("castShadows") is False or fields.get("receiveShadows") is False:
            self._losses.add(Loss.SHADOWS, facts)
        if fields.get("tags"):
            prim.fields[data("tags")] = Json.of(fields["tags"])
        if facts.values["extras"] is not None:
            prim.fields["extras",] = Json.of(facts.values["extras"])
        if "make" in fields:
            self._losses.add(Loss.BEHAVIOUR, facts)
        self._add_components(prim, facts)

        contents = self._shapes.prims(facts) if "mesh" in facts.values else []
        if "light" in facts.values:
            contents.append(light_prim(facts, self._losses))
        if "camera" in facts.values:
            contents.append(camera_prim(facts))
        prim.children = {content.fields[IDENTITY]: content for content in contents}
        return prim

    def _add_components(self, prim: Prim, facts: Facts) -> None:
        def drop_file(path: object) -> None:
            self._losses.add(Loss.FILES, facts)

        for name, written in members(facts.fields.get("components")).items():
            if written is None:
                continue
            if name == "Animator":
                self._losses.add(Loss.ANIMATION, facts)
                continue
            self._losses.add(Loss.BEHAVIOUR, facts)
            in_force = members(members(facts.values["components"]).get(name))
            value = {key: in_force.get(key) if _is_computed(item) else item
                     for key, item in members(written).items() if not key.startswith("__")}
            value = replace_forms(value, "$asset", drop_file)
            text = with_relative_references(value, facts)
            prim.fields[data("components", name)] = Json(text, value if '"$ref"' in text else None)


def _is_computed(value: Any) -> bool:
    if isinstance(value, dict):
        return "$param" in value or "$expr" in value or any(map(_is_computed, value.values()))
    return isinstance(value, list) and any(map(_is_computed, value))
