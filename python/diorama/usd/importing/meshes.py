"""Reads a Mesh prim, with its subsets and their materials, as a `model` node's fields."""
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from .file_names import names_after_prim
from .findings import Findings
from .items import Fields, File
from .materials import Look, Materials
from .surfaces import Primvar, Surface
from .triangles import Array
from .values import LARGEST, Unusable

_UV_NAMES = ("st", "st0", "st_0", "uv", "UVMap", "map1")


def read_mesh(prim: Usd.Prim, time: Usd.TimeCode, materials: Materials, findings: Findings) -> Fields:
    """Empty for a mesh with no faces."""
    mesh = UsdGeom.Mesh(prim)
    points = _array(mesh.GetPointsAttr().Get(time), np.float32, 3)
    counts = _array(mesh.GetFaceVertexCountsAttr().Get(time), np.int64)
    indices = _array(mesh.GetFaceVertexIndicesAttr().Get(time), np.int64)
    if not len(counts) and not len(indices):
        return {}
    if (counts < 0).any() or counts.sum() != len(indices):
        raise Unusable(f"has {len(indices)} faceVertexIndices, but its faceVertexCounts add up to {counts.sum()}")
    if ((indices < 0) | (indices >= len(points))).any():
        raise Unusable(f"has faceVertexIndices that are not among its {len(points)} points")
    if not (np.abs(points) < LARGEST).all():
        raise Unusable("has a point that is not finite")

    group_of_face, looks = _groups(mesh, counts, time, materials)
    if not looks:
        return {}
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

    fields: Fields = {"model": File("models", ".glb", surface.digest(), names_after_prim(prim), surface.glb)}
    given = {name: materials.fields(look, prim, vertex_colors=bool(colors)) for name, look in looks.items()}
    if len(given) == 1:
        fields["material"] = given.popitem()[1]
    else:
        fields["materials"] = {name: each for name, each in given.items() if each}
    return {key: value for key, value in fields.items() if value}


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


def _groups(mesh: UsdGeom.Mesh, counts: Array, time: Usd.TimeCode, materials: Materials) -> tuple[Array, dict[str, Look]]:
    """Which group each face is in, and the groups that draw any. Subsets count even if nothing is bound to them yet."""
    def in_range(attribute: Usd.Attribute) -> Array:
        faces = _array(attribute.Get(time), np.int64)
        kept: Array = faces[(faces >= 0) & (faces < len(counts))]
        return kept

    prim = mesh.GetPrim()
    children = prim.GetFilteredChildren(Usd.TraverseInstanceProxies())
    subsets = [subset for child in children if (subset := UsdGeom.Subset(child))
               and subset.GetElementTypeAttr().Get() == "face"
               and (subset.GetFamilyNameAttr().Get() == "materialBind" or child.HasRelationship("material:binding"))]
    owner_of_face = np.full(len(counts), len(subsets))
    for index, subset in enumerate(subsets):
        owner_of_face[in_range(subset.GetIndicesAttr())] = index
    owner_of_face[in_range(mesh.GetHoleIndicesAttr())] = -1
    owner_of_face[counts < 3] = -1

    owners = [*(subset.GetPrim() for subset in subsets), prim]
    names = [*(subset.GetPrim().GetName() for subset in subsets), "(rest)" if subsets else "default"]
    used = np.unique(owner_of_face[owner_of_face >= 0])
    group_of_face = np.where(owner_of_face >= 0, np.searchsorted(used, owner_of_face), -1)
    return group_of_face, {names[index]: materials.bound_to(owners[index]) for index in used}


def _uv_primvar(primvars: UsdGeom.PrimvarsAPI, looks: list[Look]) -> UsdGeom.Primvar | None:
    """The set that a material reads, else the one that a material which is bound later would most likely read."""
    pairs = {str(each.GetPrimvarName()): each for each in primvars.GetPrimvarsWithAuthoredValues()
             if each.GetTypeName().type in (Sdf.ValueTypeNames.Float2Array.type, Sdf.ValueTypeNames.Double2Array.type,
                                            Sdf.ValueTypeNames.Half2Array.type)}
    return next((pairs[name] for name in (*(look.uv_primvar for look in looks), *_UV_NAMES, *pairs) if name in pairs), None)
