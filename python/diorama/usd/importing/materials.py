"""Material bindings and display colours as the field `material`. Each USD material is one shared file."""
from typing import Any, NamedTuple

from pxr import Tf, Usd, UsdGeom, UsdShade

from .file_names import names_after_prim, place_of_prim
from .findings import Findings
from .images import Images
from .items import Fields, File, Place
from .preview_surface import MATERIAL_DEFAULTS, PreviewSurface, shader_id
from .values import Unusable, clamped, color, short


class Look(NamedTuple):
    """A material's file, and the primvars that it reads."""
    file: File | None
    color_primvar: str = ""
    uv_primvar: str = ""
    is_inline: bool = False
    """Whether the keys go on the node, where Diorama's export found them."""


_UNBOUND = Look(None, "displayColor")
_EXPORTED_SCOPE = "_materials"


def material_file(fields: Fields, names: tuple[str, ...], place: Place) -> File:
    identity = (names[0], *((key, value if isinstance(value, File) else repr(value)) for key, value in fields.items()))
    return File("materials", ".material.json", identity, names, fields, place)


def bound_material(prim: Usd.Prim) -> tuple[UsdShade.Material, Usd.Relationship]:
    material, binding = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(UsdShade.Tokens.preview)
    if not material:
        material, binding = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(UsdShade.Tokens.full)
    return material, binding


def first_value(prim: Usd.Prim, primvar_name: str, time: Usd.TimeCode) -> Any:
    """Of a primvar that the prim has or inherits, or None."""
    primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(primvar_name)
    if not primvar or not primvar.HasAuthoredValue():
        return None
    values = primvar.Get(time)
    if not primvar.GetTypeName().isArray or values is None:
        return values
    index = next(iter(primvar.GetIndices(time) or []), 0)
    return values[index] if 0 <= index < len(values) else None


class Materials:
    """It remembers materials by their paths, so it serves only while the stage's choices stay as they are."""

    def __init__(self, time: Usd.TimeCode, images: Images, findings: Findings) -> None:
        self._time, self._images, self._findings = time, images, findings
        self._looks: dict[object, Look] = {}

    def bound_to(self, prim: Usd.Prim) -> Look:
        material = bound_material(prim)[0]
        if not material:
            return _UNBOUND
        if material.GetPath() not in self._looks:
            self._looks[material.GetPath()] = self._read(material)
        return self._looks[material.GetPath()]

    def fields(self, look: Look, gprim: Usd.Prim, vertex_colors: bool = False) -> Fields:
        """With `vertex_colors`, the model holds the colours that the look reads."""
        shared = look.file.content if look.file and isinstance(look.file.content, dict) else {}
        fields: Fields = {"base": look.file} if look.file else {}
        if look.is_inline:
            fields, shared = dict(shared), {}
        if look.color_primvar:
            value = first_value(gprim, look.color_primvar, self._time)
            if value is not None:
                fields["color"] = "#ffffff" if vertex_colors else color(value)
        if not look.file:
            opacity = first_value(gprim, "displayOpacity", self._time)
            fields["opacity"] = 1 if opacity is None else short(clamped(opacity))
        fields["doubleSided"] = bool(UsdGeom.Gprim(gprim).GetDoubleSidedAttr().Get())
        return {key: value for key, value in fields.items() if shared.get(key, MATERIAL_DEFAULTS.get(key)) != value}

    def _read(self, material: UsdShade.Material) -> Look:
        prim = material.GetPrim()
        for context in ("", "mtlx"):
            shader = material.ComputeSurfaceSource(context)[0]
            if shader and shader_id(shader) == "UsdPreviewSurface":
                try:
                    surface = PreviewSurface(shader, self._time, self._images, self._findings)
                except (Unusable, Tf.ErrorException) as problem:
                    reason = problem if isinstance(problem, Unusable) else "has a shader that cannot be read"
                    self._findings.warn("bad-value", prim, f"{reason}; the material is left out")
                    break
                has_maps = any(isinstance(value, File) for value in surface.fields.values())
                return Look(material_file(surface.fields, names_after_prim(prim), place_of_prim(prim)),
                            surface.color_primvar, surface.uv_primvar,
                            prim.GetParent().GetName() == _EXPORTED_SCOPE and not has_maps)
        self._findings.leave_out("shaders", prim)
        return _UNBOUND
