"""How an override combines with a node's fields, and the least override that turns one node's fields into another's."""
from typing import Any

from .items import Fields, File
from .lights import CAMERA_DEFAULTS, LIGHT_DEFAULTS
from .materials import material_file
from .preview_surface import MATERIAL_DEFAULTS
from .shapes import MESH_DEFAULTS

SOURCES = ("mesh", "model", "light", "camera")
DRAWING = (*SOURCES, "material", "materials")
"""The fields that belong with a node's source."""
TRANSFORM = ("position", "eulerAngles", "rotation", "scale")

_RIVALS = {"eulerAngles": "rotation", "rotation": "eulerAngles"}
_NODE_DEFAULTS: Fields = {
    "position": [0, 0, 0], "eulerAngles": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": 1, "visible": True,
    "active": True, "castShadows": True, "receiveShadows": True, "autoBatch": True, "locked": False, "tags": [],
}
_PLAIN_MATERIAL = material_file({}, ("plain",), ("", "plain"))


class NotOverridable(Exception):
    """An override cannot change a node's kind of source, nor take back a value that has no default."""


def source_of(fields: Fields) -> str | None:
    return next((name for name in SOURCES if name in fields), None)


def laid_over(fields: Fields, override: Fields, depth: int = 0) -> Fields:
    """Objects merge by key. None takes a value away, except inside a component, where it is a value."""
    result = dict(fields)
    for key, value in override.items():
        if value is None and depth < 2:
            result.pop(key, None)
            continue
        if isinstance(value, dict):
            below = result.get(key)
            value = laid_over(below if isinstance(below, dict) else {}, value, depth + 1)
        if depth == 0 and key in _RIVALS:
            result.pop(_RIVALS[key], None)
        result[key] = value
    return result


def changes(wanted: Fields, present: Fields, is_instance: bool = False) -> Fields:
    """Raises NotOverridable if no override will do. An instance cannot have another model than its prefab's root."""
    if wanted == present:
        return {}
    if source_of(wanted) != source_of(present) or (is_instance and wanted.get("model") != present.get("model")):
        raise NotOverridable
    found: Fields = {}
    for name in wanted | present:
        new, old = wanted.get(name), present.get(name)
        if name in _NODE_DEFAULTS or name == "model":
            value = _NODE_DEFAULTS[name] if new is None else new
            is_replaced = new is None and _RIVALS.get(name) in wanted
            before = None if new is not None and _RIVALS.get(name) in present else _NODE_DEFAULTS.get(name)
            if value != (before if old is None else old) and not is_replaced:
                found[name] = value
        elif inner := _inner_changes(name, new or {}, old or {}):
            found[name] = inner
    return found


def _inner_changes(name: str, wanted: Fields, present: Fields) -> Fields:
    if name == "components":
        return _data_changes(wanted, present)
    if name == "material":
        return _material_changes(wanted, present)
    if name == "materials":
        # What was written for a subset that a new model lacks would be an unresolved override.
        if present.keys() - wanted.keys():
            raise NotOverridable
        return {key: inner for key in wanted if (inner := _material_changes(wanted[key], present.get(key, {})))}
    if wanted.get("kind") != present.get("kind"):
        raise NotOverridable
    by_kind = MESH_DEFAULTS if name == "mesh" else LIGHT_DEFAULTS
    return _keyed_changes(wanted, present, CAMERA_DEFAULTS if name == "camera" else by_kind.get(wanted.get("kind", ""), {}))


def _keyed_changes(wanted: Fields, present: Fields, defaults: Fields) -> Fields:
    if present.keys() - wanted.keys() - defaults.keys():
        raise NotOverridable
    values = {key: wanted.get(key, defaults.get(key)) for key in wanted | present}
    return {key: value for key, value in values.items() if value != present.get(key, defaults.get(key))}


def _material_changes(wanted: Fields, present: Fields) -> Fields:
    """A node's own keys win over its `base`, so one that must go is given the value that the new base has."""
    base = wanted.get("base")
    shared = base.content if isinstance(base, File) and isinstance(base.content, dict) else {}
    return _keyed_changes(wanted, present, MATERIAL_DEFAULTS | shared | {"base": _PLAIN_MATERIAL})


def _data_changes(wanted: Fields, present: Fields) -> Fields:
    found: dict[str, Any] = {key: None for key, old in present.items() if key not in wanted and old is not None}
    for key, new in wanted.items():
        old = present.get(key)
        if isinstance(new, dict) and isinstance(old, dict):
            if inner := _data_changes(new, old):
                found[key] = inner
        elif new != old or isinstance(new, bool) != isinstance(old, bool):
            found[key] = new
    return found
