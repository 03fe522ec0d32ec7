"""The names that would suit each file of an import, best first. None has an ending."""
import os

from pxr import Sdf, Usd

from .items import Origin, Place


def stem(path: str) -> str:
    """Also of a file in a package, whose path is `kit.usdz[inner/file.png]`."""
    return os.path.splitext(os.path.basename(path.rstrip("]").rpartition("[")[2]))[0]


def _specs_of(prim: Usd.Prim) -> tuple[list[Sdf.PrimSpec], Sdf.PrimSpec]:
    """All the prim's specs, and the one that defines it."""
    specs = [spec for spec in prim.GetPrimStack() if not spec.layer.anonymous]
    return specs, next((each for each in reversed(specs) if each.typeName), specs[-1])


def place_of_prim(prim: Usd.Prim) -> Place:
    spec = _specs_of(prim)[1]
    return spec.layer.identifier, str(spec.path)


def names_after_prim(prim: Usd.Prim) -> tuple[str, ...]:
    """Names for a file that is made from the prim, after the place that defines it."""
    specs, spec = _specs_of(prim)
    path = spec.path.StripAllVariantSelections()
    layer = stem(spec.layer.identifier)
    choices = [prefix.GetVariantSelection()[1] for each in specs for prefix in each.path.GetPrefixes()
               if prefix.IsPrimVariantSelectionPath()]
    parents = [path.GetParentPath().name] if path.pathElementCount > 1 else []
    return (path.name, *(f"{path.name}_{choice}" for choice in choices[:1]),
            *(f"{outer}_{path.name}" for outer in [*parents, layer] if outer != path.name))


def names_of_prefab(origin: Origin) -> tuple[str, ...]:
    layer, name = stem(origin.layer.identifier), origin.path.name
    folder = os.path.basename(os.path.dirname(origin.layer.identifier))
    if origin.kind != "asset" or origin.path != Sdf.Path.absoluteRootPath.AppendPath(origin.layer.defaultPrim or "."):
        return name, f"{origin.path.GetParentPath().name or layer}_{name}", f"{layer}_{name}"
    # By convention, the folder of an asset such as `teapot` holds layers with the general names `geo` and `payload`.
    return (f"{folder}_{layer}",) if name == folder != layer else (layer, f"{folder}_{layer}")
