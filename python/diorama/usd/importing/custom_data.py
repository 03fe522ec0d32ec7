"""The dictionary `diorama` in customData, which holds what USD cannot say. Its leaves are JSON text.

Anyone can write it, so it may hold no code and name no file, and Diorama's own reader checks each field.
"""
import json
from collections.abc import Callable
from typing import Any

from pxr import Sdf, Usd

from ... import _core
from ...errors import DioramaError
from .fields import laid_over
from .findings import Findings
from .items import Fields, File, PrimReference

_NODE_FIELDS = {
    "key", "position", "eulerAngles", "rotation", "scale", "visible", "active", "castShadows", "receiveShadows",
    "autoBatch", "locked", "tags", "mesh", "light", "camera", "material", "components",
}
_TOP_LEVEL_FIELDS = {"env", "camera", "root"}
_DEEPEST = 100

_Warn = Callable[[str], None]


class CustomData:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._problems: dict[str, str] = {}
        self._session: _core.Session | None = None

    def close(self) -> None:
        if self._session:
            self._session.close()

    def of_prim(self, prim: Usd.Prim) -> Fields:
        """The fields as they are written, with their nulls. `lay_over` checks them."""
        if not prim.HasAuthoredCustomDataKey("diorama"):
            return {}
        # A `$ref` is a path in the layer that holds it, so each leaf keeps its spec's path as the layers are combined.
        leaves: dict[str, Any] = {}
        for spec in reversed(prim.GetPrimStack()):
            data = spec.GetInfo("customData").get("diorama")
            if isinstance(data, dict):
                _combine(leaves, data, spec.path.StripAllVariantSelections())
        return _decoded_fields(leaves, _NODE_FIELDS, prim.GetPath(), self._warner(prim))

    def lay_over(self, fields: Fields, extra: Fields, prim: Usd.Prim) -> Fields:
        def problem(result: Fields) -> str:
            return self._problem({"nodes": {"node": result}})

        if not problem(whole := laid_over(fields, extra)):
            return whole
        for name, value in extra.items():
            pieces = [{key: each} for key, each in value.items()] if name == "components" and isinstance(value, dict) \
                else [value]
            for piece in pieces:
                if reason := problem(result := laid_over(fields, {name: piece})):
                    self._warner(prim)(f'"{name}" is left out: {reason}')
                else:
                    fields = result
        return fields

    def of_layer(self, layer: Sdf.Layer) -> Fields | None:
        """The file's top-level fields, and `root`. None for a layer that Diorama did not write."""
        def warn(message: str) -> None:
            self._findings.warn_at("bad-value", layer.identifier, Sdf.Path.absoluteRootPath,
                                   f"in the customLayerData `diorama`, {message}")

        data = layer.customLayerData.get("diorama")
        if not isinstance(data, dict):
            return None
        leaves: dict[str, Any] = {}
        _combine(leaves, data, Sdf.Path.absoluteRootPath)
        fields = laid_over({}, _decoded_fields(leaves, _TOP_LEVEL_FIELDS, Sdf.Path.absoluteRootPath, warn))
        for name in [name for name in fields if name != "root"]:
            if reason := self._problem({name: fields[name]}):
                warn(f'"{name}" is left out: {reason}')
                del fields[name]
        return fields

    def _warner(self, prim: Usd.Prim) -> _Warn:
        return lambda message: self._findings.warn("bad-value", prim, f"has customData `diorama` whose {message}")

    def _problem(self, scene: Fields) -> str:
        """The first error of the scene, opened where no file exists; so any path in it is one."""
        text = json.dumps({"diorama": 2, **_without_files(scene)})
        if text not in self._problems:
            self._session = self._session or _core.Session(False, 1 / 60, 0, "", "", False, {})
            try:
                opened = self._session.create("/customData.scene.json", text)
                found = self._session.diagnostics()
                opened.close()
            except DioramaError as error:
                found = error.diagnostics
            self._problems[text] = next(("it names a file" if each.code == "missing-file" else each.message
                                         for each in found if each.severity == "error"), "")
        return self._problems[text]


def holds_reference(value: Any) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(holds_reference, value.values() if isinstance(value, dict) else value))
    return isinstance(value, PrimReference)


def _without_files(value: Any) -> Any:
    """Takes out the importer's own files, and the references, which lead nowhere yet."""
    if isinstance(value, dict):
        return {key: _without_files(each) for key, each in value.items() if not isinstance(each, File)}
    if isinstance(value, list):
        return [_without_files(each) for each in value]
    return {"$ref": "node"} if isinstance(value, PrimReference) else value


def _combine(leaves: dict[str, Any], stronger: dict[str, Any], holder: Sdf.Path) -> None:
    for key, value in stronger.items():
        if isinstance(value, dict):
            if not isinstance(leaves.get(key), dict):
                leaves[key] = {}
            _combine(leaves[key], value, holder)
        else:
            leaves[key] = (value, holder)


def _decoded_fields(leaves: dict[str, Any], allowed: set[str], prim: Sdf.Path, warn: _Warn) -> Fields:
    def decoded(members: dict[str, Any], outer: str) -> Fields:
        fields: Fields = {}
        for key, member in members.items():
            try:
                if key.startswith("$") or not (outer or key in allowed):
                    raise ValueError("an import does not take this field")
                if isinstance(member, dict):
                    if (inner := decoded(member, f"{outer}{key}.")) or not member:
                        fields[key] = inner
                elif isinstance(member[0], str):
                    fields[key] = _checked(json.loads(member[0]), member[1], prim, 0)
                else:
                    raise ValueError("it is not a string of JSON")
            except (ValueError, RecursionError) as problem:
                reason = "it is not JSON" if isinstance(problem, (json.JSONDecodeError, RecursionError)) else problem
                warn(f'"{outer}{key}" is left out: {reason}')
        return fields

    return decoded(leaves, "")


def _checked(value: Any, holder: Sdf.Path, prim: Sdf.Path, depth: int) -> Any:
    """`holder` is the prim's path in the layer that holds the value, and `prim` its path in the stage."""
    if depth > _DEEPEST:
        raise ValueError("it is nested too deeply")
    if isinstance(value, list):
        return [_checked(each, holder, prim, depth + 1) for each in value]
    if not isinstance(value, dict):
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        return value
    if form := next((key for key in ("$asset", "$expr", "$param") if key in value), None):
        raise ValueError(f"an import takes no {form}")
    if "$ref" not in value:
        return {key: _checked(each, holder, prim, depth + 1) for key, each in value.items()}
    text = value["$ref"]
    if not isinstance(text, str) or not text.startswith("/") or not Sdf.Path.IsValidPathString(text):
        raise ValueError("a $ref must be a prim's path")
    relative = Sdf.Path(text).GetPrimPath().StripAllVariantSelections().MakeRelativePath(holder)
    return PrimReference(relative, relative.MakeAbsolutePath(prim))
