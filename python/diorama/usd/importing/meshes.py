"""Reads a Mesh prim, with its subsets and their materials, as a `model` node's fields."""
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from .file_names import names_after_prim, place_of_prim
from .findings import Findings
from .items import Fields, File
from .materials import Look, Materials
from .surfaces import Primvar, Surface
from .triangles import Array
from .values import LARGEST, Unusable

_UV_NAMES = ("st", "st0", "st_0", "uv", "UVMap", "map1")


class _Model(NamedTuple):
    file: File
    groups: list[str]
    has_colors: bool


class Meshes:
    """Reads a mesh's arrays once, however many references bring it in."""

    def __init__(self, time: Usd.TimeCode, findings: Findings) -> None:
        self._time, self._findings = time, findings
        self._by_opinions: dict[object, _Model | None] = {}
        self._files: dict[File, File] = {}

    def fields(self, prim: Usd.Prim, materials: Materials) -> Fields:
        """Empty for a mesh with no faces. Subsets count even if nothing is bound to them yet."""
        subsets = [subset for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies())
                   if (subset := UsdGeom.Subset(child)) and subset.GetElementTypeAttr().Get() == "face"
                   and (subset.GetFamilyNameAttr().Get() == "materialBind" or child.HasRelationship("material:binding"))]
        owners = {subset.GetPrim().GetName(): subset.GetPrim() for subset in subsets}
        owners["(rest)" if subsets else "default"] = prim
        looks = {name: materials.bound_to(owner) for name, owner in owners.items()}

        key = (self._findings.is_muted, *((name, look.color_primvar, look.uv_primvar, _opinions(owners[name]))
                                          for name, look in looks.items()))
        if key not in self._by_opinions:
            model = _read_model(prim, subsets, looks, self._time, self._findings)
            self._by_opinions[key] = model and model._replace(file=self._files.setdefault(model.file, model.file))
        if not (model := self._by_opinions[key]):
            return {}
        given = {name: materials.fields(looks[name], prim, model.has_colors) for name in model.groups}
        fields: Fields = {"model": model.file}
        if len(given) == 1:
            fields["material"] = given.popitem()[1]
        else:
            fields["materials"] = {name: each for name, each in given.items() if each}
        return {key: value for key, value in fields.items() if value}


def _opinions(prim: Usd.Prim) -> object:
    """Equal for prims whose attributes, but for the transform, have the same values for the same reason."""
    attributes = [each for each in prim.GetAuthoredAttributes() if not each.GetName().startswith("xformOp")]
    if any(each.ValueMightBeTimeVarying() for each in attributes):
        # A layer offset or a clip can give each use of an animated mesh another frame.
        return object()
    return tuple((spec.layer.identifier, spec.path) for each in attributes
                 for spec in each.GetPropertyStack(Usd.TimeCode.EarliestTime()))


def _read_model(prim: Usd.Prim, subsets: list[UsdGeom.Subset], looks: dict[str, Look], time: Usd.TimeCode,
                findings: Findings) -> _Model | None:
    """`looks` has one for each subset, and last the mesh's own."""
    mesh = UsdGeom.Mesh(prim)
    points = _array(mesh.GetPointsAttr().Get(time), np.float32, 3)
    counts = _array(mesh.GetFaceVertexCountsAttr().Get(time), np.int64)
    indices = _array(mesh.GetFaceVertexIndicesAttr().Get(time), np.int64)
    if not len(counts) and not len(indices):
        return None
    if (counts < 0).any() or counts.sum() != len(indices):
        raise Unusable(f"has {len(indices)} faceVertexIndices, but its faceVertexCounts add up to {counts.sum()}")
    if ((indices < 0) | (indices >= len(points))).any():
        raise Unusable(f"has faceVertexIndices that are not among its {len(points)} points")
    if not (np.abs(points) < LARGEST).all():
        raise Unusable("has a point that is not finite")

    group_of_face, used = _groups(mesh, subsets, counts, time)
    looks = {name: look for index, (name, look) in enumerate(looks.items()) if index in used}
    if not looks:
        return None
    sizes = {"constant": 1, "uniform": len(counts), "vertex": len(points), "varying": len(points),
             "faceVarying": len(indices)}

    def checked(attribute: Usd.Attribute, interpolation: str, values: Any, width: int) -> Primvar | None:
        if values is None or not len(values):
            return None
        array = np.nan_to_num(_array(values, np.float32, width), posinf=0, neginf=0)
        if len(array) >= sizes.get(interpolation, len(array) + 1):
            return Primvar(interpolation, array)
        findings.warn("model-flaw", attribute, f'has too few values in {attribute.GetName()} for the interpolation '
                                               f'"{interpolation}"; they are left out')
        return None

    def read(primvar: UsdGeom.Primvar | None, width: int) -> Primvar | None:
        if not primvar or not primvar.HasAuthoredValue():
            return None
        values = primvar.Get(time)
        if primvar.IsIndexed() and values is not None:
            rows, table = _array(primvar.GetIndices(time), np.int64), _array(values, np.float32, width)
            if ((rows < 0) | (rows >= len(table))).any():
                findings.warn("model-flaw", primvar.GetAttr(),
                              f"has an index out of range in {primvar.GetName()}, which is left out")
                return None
            values = table[rows]
        return checked(primvar.GetAttr(), primvar.GetInterpolation(), values, width)

    primvars = UsdGeom.PrimvarsAPI(prim)
    normals = read(primvars.GetPrimvar("normals"), 3) or checked(
        mesh.GetNormalsAttr(), mesh.GetNormalsInterpolation(), mesh.GetNormalsAttr().Get(time), 3)
    color_name = next((look.color_primvar for look in looks.values() if look.color_primvar), "")
    colors = read(primvars.GetPrimvar(color_name), 3) if color_name else None
    if colors and (colors.values == colors.values[0]).all():
        colors = None
    scheme = mesh.GetSubdivisionSchemeAttr().Get()
    smooth = scheme not in ("none", "bilinear")
    if smooth:
        findings.leave_out("subdivisions", prim)
    surface = Surface(points, counts, indices, group_of_face, list(looks), mesh.GetOrientationAttr().Get() == "leftHanded",
                      smooth and not normals, normals, read(_uv_primvar(primvars, list(looks.values())), 2), colors)

    file = File("models", ".glb", surface.digest(), names_after_prim(prim), surface.glb, place_of_prim(prim))
    return _Model(file, list(looks), bool(colors))


def _array(values: Any, dtype: type, width: int = 0) -> Array:
    """With a `width`, rows of that many numbers; longer rows are cut."""
    if values is None or not hasattr(values, "__len__") or not len(values):
        return np.empty((0, width) if width else 0, dtype)
    try:
        with np.errstate(all="ignore"):
            array: Array = np.array(values, dtype, ndmin=2 if width else 1)
    except (TypeError, ValueError):
        raise Unusable("has an array that does not hold numbers") from None
    if array.ndim != (2 if width else 1) or array.shape[-1] < width:
        raise Unusable("has an array of the wrong type")
    return array[:, :width] if width else array


def _groups(mesh: UsdGeom.Mesh, subsets: list[UsdGeom.Subset], counts: Array, time: Usd.TimeCode) -> tuple[Array, Array]:
    """Which group each face is in, and the subset of each group. The one past the last is the mesh itself."""
    def in_range(attribute: Usd.Attribute) -> Array:
        faces = _array(attribute.Get(time), np.int64)
        kept: Array = faces[(faces >= 0) & (faces < len(counts))]
        return kept

    owner_of_face = np.full(len(counts), len(subsets))
    for index, subset in enumerate(subsets):
        owner_of_face[in_range(subset.GetIndicesAttr())] = index
    owner_of_face[in_range(mesh.GetHoleIndicesAttr())] = -1
    owner_of_face[counts < 3] = -1

    used = np.unique(owner_of_face[owner_of_face >= 0])
    return np.where(owner_of_face >= 0, np.searchsorted(used, owner_of_face), -1), used


def _uv_primvar(primvars: UsdGeom.PrimvarsAPI, looks: list[Look]) -> UsdGeom.Primvar | None:
    """The set that a material reads, else the one that a material which is bound later would most likely read."""
    pairs = {str(each.GetPrimvarName()): each for each in primvars.GetPrimvarsWithAuthoredValues()
             if each.GetTypeName().type in (Sdf.ValueTypeNames.Float2Array.type, Sdf.ValueTypeNames.Double2Array.type,
                                            Sdf.ValueTypeNames.Half2Array.type)}
    return next((pairs[name] for name in (*(look.uv_primvar for look in looks), *_UV_NAMES, *pairs) if name in pairs), None)
