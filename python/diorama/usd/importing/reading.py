"""Reads a prim and all below it, as OpenUSD has composed them, into items."""
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade

from .contents import take_in_content
from .custom_data import CustomData, holds_reference
from .fields import TRANSFORM
from .findings import Findings
from .images import Images
from .instancers import points_of
from .items import SHAPE, Fields, File, Item, Selections
from .layer_errors import report_composition_error
from .lights import LIGHT_TYPES, read_camera, read_light
from .materials import Materials, bound_material, first_value
from .meshes import Meshes
from .origins import origins_of
from .shapes import SHAPE_TYPES, read_shape
from .stages import Stage, Stages
from .values import Unusable, placement

Progress = Callable[[str, int, int], None]
"""Hears what an import is doing, how much of it is done, and the total, which is 0 when it is not known."""

_NO_NODES = {"Material", "Shader", "NodeGraph", "GeomSubset"}
_GROUPS = {"", "Scope", "Xform", "SkelRoot", "PointInstancer"}
_KINDS = {
    "BasisCurves": "curves", "NurbsCurves": "curves", "HermiteCurves": "curves", "NurbsPatch": "NURBS patches",
    "Points": "point clouds", "Volume": "volumes", "OpenVDBAsset": "volumes", "Field3DAsset": "volumes",
    "Skeleton": "skeletons", "SkelAnimation": "animations", "BlendShape": "blend shapes", "SpatialAudio": "sounds",
    "DomeLight": "dome lights", "DomeLight_1": "dome lights", "Cylinder_1": "tapered shapes", "Capsule_1": "tapered shapes",
}
_ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier)
_IDENTITY = Gf.Matrix4d(1)


@dataclass
class Source:
    """What lasts for a whole import."""
    stages: Stages
    findings: Findings
    images: Images
    meshes: Meshes
    custom_data: CustomData
    progress: Progress
    prims_read: int = 0
    environment: File | None = None
    """The panorama of the main stage's first dome light that has one."""


class _Above(NamedTuple):
    """What a prim takes from its ancestors."""
    world: Gf.Matrix4d
    """The parent's matrix in the scene."""
    units: Gf.Matrix4d
    """From the stage's units to the scene's."""
    before: Gf.Matrix4d
    """What the prim's own node must do for an ancestor that has none: a point's matrix, or the change of units."""
    has_collections: bool = False
    prototypes: tuple[Sdf.Path, ...] = ()


class Reader:
    """Serves while the stage's choices stay as they are. `pending` are the sets of `subject` with no choice yet."""

    def __init__(self, source: Source, stage: Stage, subject: Sdf.Path, pending: list[str]) -> None:
        self._source, self._stage, self._subject, self._pending = source, stage, subject, pending
        self._time, self._findings = source.stages.time, source.findings
        self._materials = Materials(self._time, source.images, source.findings)
        self._matrices = UsdGeom.XformCache(self._time)
        self._instances: dict[object, dict[str, Item]] = {}
        # Counts the items that depend on where they are, and so cannot be shared between instances.
        self._unshareable = 0

    def read(self, path: Sdf.Path, units: Gf.Matrix4d) -> Item:
        """The top of a stage is an item too. A file's root can have no parent, so it has no sheared transform."""
        prim = self._stage.usd.GetPrimAtPath(path)
        above = _Above(_IDENTITY, units, units)
        with self._findings.muted(bool(self._pending)):
            if prim.IsPseudoRoot():
                return Item("", children=self._children(prim, above))
            item = self._item(prim, above) or Item(prim.GetName())
        if item.wrapper is not None:
            item.fields, item.wrapper = _without(item.fields, TRANSFORM), None
        return item

    def _children(self, prim: Usd.Prim, above: _Above) -> dict[str, Item]:
        found = ((child.GetName(), self._item(child, above)) for child in _child_prims(prim))
        return {name: item for name, item in found if item}

    def _item(self, prim: Usd.Prim, above: _Above, is_prototype: bool = False) -> Item | None:
        """None for a prim that needs no node: a material, or a scope that holds nothing else."""
        kind = prim.GetTypeName()
        if kind in _NO_NODES:
            return None
        self._source.prims_read += 1
        self._source.progress("Reading prims", self._source.prims_read, 0)
        self._note_what_is_lost(prim)
        extra = self._source.custom_data.of_prim(prim)
        label = extra.pop("key", None)
        item = Item(label if isinstance(label, str) and label else prim.GetName(),
                    origins=origins_of(prim, self._stage, is_prototype), selections=self._selections(prim))
        matrix = self._matrix(prim, above)
        has_collections = above.has_collections or bool(UsdShade.MaterialBindingAPI(prim).GetCollectionBindingRels())
        below = _Above(matrix * above.world, above.units, _IDENTITY, has_collections, above.prototypes)

        turn = None
        try:
            item.fields, turn = self._drawing(prim, kind, extra)
            if kind == "PointInstancer":
                item.children = self._points(prim, below)
        except (Unusable, Tf.ErrorException, TypeError) as problem:
            # OpenUSD gives a value in whatever type a layer wrote it, whatever the schema says.
            reason = problem if isinstance(problem, Unusable) else "has a value of the wrong type"
            self._findings.warn("bad-value", prim, f"{reason}, and stays as an empty node")
            self._findings.leave_out("broken prims", prim)
        if kind != "PointInstancer":
            item.children = self._instance_children(prim, below) if prim.IsInstance() else self._children(prim, below)
        take_in_content(item)
        if kind in ("", "Scope") and not (item.fields or item.children or extra or item.selections) and _child_prims(prim):
            return None

        # A turn in the node's own transform would turn its children too, and a point would replace it.
        if turn and (item.children or item.selections or is_prototype):
            shape = Item(f"{item.label}_shape", item.fields | placement(turn).fields)
            item.fields, item.children = {}, {SHAPE: shape, **item.children}
        elif turn:
            matrix = turn * matrix
        self._place(item, matrix, prim)
        if self._is_hidden(prim):
            item.fields["visible"] = False
        if extra:
            self._unshareable += holds_reference(extra)
            item.fields = self._source.custom_data.lay_over(item.fields, extra, prim)
        return item

    def _note_what_is_lost(self, prim: Usd.Prim) -> None:
        for error in prim.GetPrimIndex().localErrors:
            report_composition_error(error, self._stage.layer.identifier, self._findings)
        if moving := next((each for each in prim.GetAuthoredAttributes() if each.ValueMightBeTimeVarying()), None):
            self._findings.leave_out("animations", moving)
        if custom := next((each for each in prim.GetAuthoredAttributes()
                           if each.IsCustom() and not each.GetName().startswith(("xformOp:", "primvars:"))), None):
            self._findings.leave_out("custom attributes", custom)
        if any(name.startswith("Physics") for name in prim.GetAppliedSchemas()):
            self._findings.leave_out("physics", prim)

    def _selections(self, prim: Usd.Prim) -> Selections:
        if not prim.HasVariantSets():
            return {}
        sets = prim.GetVariantSets()
        pending = self._pending if prim.GetPath() == self._subject else []
        return {name: None if name in pending else sets.GetVariantSelection(name) for name in sets.GetNames()}

    def _is_hidden(self, prim: Usd.Prim) -> bool:
        image = UsdGeom.Imageable(prim)
        return bool(image) and (image.GetVisibilityAttr().Get(self._time) == "invisible"
                                or image.GetPurposeAttr().Get() in ("proxy", "guide"))

    def _matrix(self, prim: Usd.Prim, above: _Above) -> Gf.Matrix4d:
        """From the prim's space to that of its parent node."""
        try:
            local, resets = self._matrices.GetLocalTransformation(prim)
        except Tf.ErrorException:
            self._findings.warn("bad-value", prim, "has xformOps that OpenUSD cannot read, and stays at its parent")
            return above.before
        if resets:
            self._unshareable += 1
            if above.world.GetDeterminant() != 0:
                return local * above.units * above.world.GetInverse()
            self._findings.warn("bad-value", prim, "resets the transform stack below a scale of zero, which hides it")
        return local * above.before

    def _place(self, item: Item, matrix: Gf.Matrix4d, prim: Usd.Prim) -> None:
        try:
            fields, item.wrapper = placement(matrix)
            item.fields = item.fields | fields
        except Unusable as problem:
            self._findings.warn("bad-value", prim, f"{problem}, and stays at its parent")

    def _drawing(self, prim: Usd.Prim, kind: str, extra: Fields) -> tuple[Fields, Gf.Matrix4d | None]:
        """The node's source with its material, and the turn that a shape's axis needs."""
        def material() -> Fields:
            fields = prim.IsA(UsdGeom.Gprim) and self._materials.fields(self._materials.bound_to(prim), prim)
            return {"material": fields} if fields else {}

        metres = self._source.stages.metres_per_unit
        if extra.get("mesh") is not None:
            return material(), None
        if kind in _GROUPS or "mesh" in extra:
            return {}, None
        if kind == "Mesh":
            return self._source.meshes.fields(prim, self._materials), None
        if kind in SHAPE_TYPES and (shape := read_shape(prim, self._time)):
            return {"mesh": shape[0]} | material(), shape[1]
        if kind in LIGHT_TYPES:
            return {"light": read_light(prim, self._time, metres)}, None
        if kind == "Camera":
            return {"camera": read_camera(prim, self._time, metres)}, None
        if kind.startswith("DomeLight") and self._takes_panorama(prim):
            return {}, None
        self._findings.leave_out("physics" if kind.startswith("Physics") else _KINDS.get(kind, f"{kind} prims"), prim)
        return {}, None

    def _takes_panorama(self, dome: Usd.Prim) -> bool:
        """A scene has one environment, whatever its variants are."""
        image = self._source.images.named_by(dome.GetAttribute("inputs:texture:file"), self._time, panorama=True)
        if self._stage is self._source.stages.main and not self._is_hidden(dome):
            self._source.environment = self._source.environment or image
        return image is not None and image == self._source.environment

    def _instance_children(self, prim: Usd.Prim, above: _Above) -> dict[str, Item]:
        """Instances of one prototype are read once for each look that they hand down."""
        if above.has_collections:
            return self._children(prim, above)
        material, binding = bound_material(prim)
        key = (prim.GetPrototype().GetPath(),
               material and material.GetPath().ReplacePrefix(prim.GetPath(), prim.GetPrototype().GetPath()),
               binding and UsdShade.MaterialBindingAPI.GetMaterialBindingStrength(binding),
               *(str(first_value(prim, str(each.GetPrimvarName()), self._time)) + each.GetName()
                 for each in UsdGeom.PrimvarsAPI(prim).FindInheritablePrimvars()))
        key = tuple(each or None for each in key)
        if key in self._instances:
            return self._instances[key]
        before = self._unshareable
        children = self._children(prim, above)
        if self._unshareable == before:
            self._instances[key] = children
        return children

    def _points(self, prim: Usd.Prim, above: _Above) -> dict[str, Item]:
        """Each point is a copy of its prototype's item, in another place."""
        points: dict[str, Item] = {}
        shared: dict[Sdf.Path, tuple[Item | None, Gf.Matrix4d]] = {}
        for point in points_of(prim, self._time, self._findings):
            path = point.prototype.GetPath()
            if path in above.prototypes:
                raise Unusable(f"is in a cycle, since its prototype {path} holds it")
            if path in shared:
                first, local = shared[path]
                item = first and replace(first, fields=_without(first.fields, TRANSFORM))
                if item:
                    self._place(item, local * point.matrix, prim)
            else:
                before = self._unshareable
                inside = above._replace(before=point.matrix, prototypes=(*above.prototypes, path))
                item = self._item(point.prototype, inside, is_prototype=True)
                if self._unshareable == before:
                    shared[path] = item, self._matrix(point.prototype, above)
            if item:
                hidden = {} if point.visible else {"visible": False}
                points[point.name] = replace(item, label=point.name, fields=item.fields | hidden)
        return points


def _child_prims(prim: Usd.Prim) -> list[Usd.Prim]:
    """Also below a `class` or an `over`, since a reference may lead to one."""
    return [child for child in prim.GetFilteredChildren(_ACTIVE) if child.GetSpecifier() != Sdf.SpecifierClass]


def _without(fields: Fields, names: tuple[str, ...]) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}
