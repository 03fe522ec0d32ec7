"""The points of a PointInstancer."""
from collections.abc import Iterator
from typing import NamedTuple

from pxr import Gf, Usd, UsdGeom

from .findings import Findings
from .values import Unusable


class Point(NamedTuple):
    name: str
    prototype: Usd.Prim
    matrix: Gf.Matrix4d
    """It applies after the prototype's own."""
    visible: bool


def points_of(prim: Usd.Prim, time: Usd.TimeCode, findings: Findings) -> Iterator[Point]:
    """A point is named after its prototype and its id, which is its index unless the instancer has `ids`."""
    instancer = UsdGeom.PointInstancer(prim)
    indices = instancer.GetProtoIndicesAttr().Get(time)
    if not indices:
        return
    paths = instancer.GetPrototypesRel().GetForwardedTargets()
    matrices = instancer.ComputeInstanceTransformsAtTime(time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask)
    ids = instancer.GetIdsAttr().Get(time) or range(len(indices))
    if not len(matrices) == len(ids) == len(indices) or not 0 <= min(indices) <= max(indices) < len(paths):
        raise Unusable("has arrays of different lengths, or protoIndices that are not among its prototypes")
    prototypes = [prim.GetStage().GetPrimAtPath(path) for path in paths]
    for path, prototype in zip(paths, prototypes):
        if not prototype:
            findings.warn("composition", instancer.GetPrototypesRel(),
                          f"has no prim for its prototype {path.name}, whose points are left out")
    if any(each.GetInterpolation() != "constant" for each in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()):
        findings.leave_out("primvars of points", prim)

    mask = instancer.ComputeMaskAtTime(time) or [True] * len(indices)
    names: set[str] = set()
    for place, (index, matrix, point_id, visible) in enumerate(zip(indices, matrices, ids, mask)):
        if prototypes[index] and prototypes[index].IsActive():
            name = f"{paths[index].name}_{point_id}"
            name = f"{name}.{place}" if name in names else name
            names.add(name)
            yield Point(name, prototypes[index], matrix, visible)
