"""Materials as networks of UsdPreviewSurface."""
from __future__ import annotations

import hashlib
import io
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf

from ... import _core
from .prims import identifier

_WRAPS = ("repeat", "clamp", "mirror")
_MAPS = ("color_map", "metal_roughness_map", "normal_map", "occlusion_map", "emissive_map")


def uv_name(uv_set: int) -> str:
    return f"st{uv_set or ''}"


def _short(value: Any) -> Any:
    """Rounds away the noise of the way from sRGB, so that equal colours give one material."""
    if isinstance(value, tuple):
        return tuple(map(_short, value))
    return float(f"{value:.6g}") if isinstance(value, float) else value


@dataclass(frozen=True)
class Image:
    digest: str
    source: _core.ImageRef = field(compare=False, repr=False)

    @cached_property
    def file_name(self) -> str:
        return f"{self.digest}.{'jpg' if self.source.encoded().startswith(bytes([0xFF, 0xD8])) else 'png'}"

    def file(self) -> bytes:
        """A PNG or JPEG file is copied, and any other image becomes a PNG."""
        if encoded := self.source.encoded():
            return encoded
        from PIL import Image as Pillow
        width, height, pixels = self.source.pixels()
        written = io.BytesIO()
        Pillow.frombytes("RGBA", (width, height), pixels).save(written, "PNG")
        return written.getvalue()


class Texture(NamedTuple):
    image: Image
    uv_set: int
    wrap_u: int
    wrap_v: int
    matrix: tuple[float, ...]
    """Two rows of three, for glTF's coordinates, in which V runs down."""

    @property
    def is_sheared(self) -> bool:
        a, b, _, c, d, _ = self.matrix
        return abs(a * b + c * d) > 1e-4 * math.hypot(a, c) * math.hypot(b, d)

    def placement(self) -> tuple[tuple[float, float], float, tuple[float, float]]:
        """The scale, the rotation and the translation for USD's coordinates, in which V runs up."""
        a, b, u, c, d, v = self.matrix
        width = math.copysign(math.hypot(a, c), a)
        turn = math.atan2(-c / width, a / width) if width else 0.0
        height = b * math.sin(turn) + d * math.cos(turn)
        return _short((width, height)), _short(math.degrees(turn) + 0.0), _short((b + u, 1 - d - v))


class Material(NamedTuple):
    """Colours are linear."""
    name: str
    color: tuple[float, float, float]
    opacity: float
    emissive: tuple[float, float, float]
    roughness: float
    metalness: float
    normal_scale: float
    occlusion_strength: float
    opaque: bool
    cutoff: float
    unlit: bool
    double_sided: bool
    transmission: float
    ior: float
    clearcoat: float
    clearcoat_roughness: float
    has_more: bool
    """Whether it has values that are not among these."""
    color_map: Texture | None
    metal_roughness_map: Texture | None
    normal_map: Texture | None
    occlusion_map: Texture | None
    emissive_map: Texture | None

    @staticmethod
    def of(drawn: dict[str, Any]) -> Material:
        values = {key: _short(value) for key, value in drawn.items() if key not in _MAPS}
        for key in _MAPS:
            values[key] = drawn[key] and Texture(Image(drawn[key][0].hash().hex()[:16], drawn[key][0]), *drawn[key][1:])
        return Material(**values)

    @property
    def textures(self) -> list[Texture]:
        return [texture for key in _MAPS if (texture := getattr(self, key))]

    @property
    def prim_name(self) -> str:
        """A variant's materials share a scope with its base's, so only equal materials may have equal names."""
        linear = np.clip(self.color, 0, 1)
        srgb = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
        label = identifier(self.name) if self.name else "color_" + bytes(np.rint(srgb * 255).astype(np.uint8)).hex()
        return f"{label}_{hashlib.sha256(repr(self).encode()).hexdigest()[:8]}"


class _Shader:
    def __init__(self, material: Sdf.PrimSpec, name: str, id: str) -> None:
        self._spec = Sdf.PrimSpec(material, name, Sdf.SpecifierDef, "Shader")
        Sdf.AttributeSpec(self._spec, "info:id", Sdf.ValueTypeNames.Token, Sdf.VariabilityUniform).default = id

    def set(self, name: str, type: str, value: object) -> None:
        """A path connects the input."""
        spec = Sdf.AttributeSpec(self._spec, f"inputs:{name}", getattr(Sdf.ValueTypeNames, type))
        if isinstance(value, Sdf.Path):
            spec.connectionPathList.explicitItems = [value]
        else:
            spec.default = value

    def output(self, name: str, type: str) -> Sdf.Path:
        return Sdf.AttributeSpec(self._spec, f"outputs:{name}", getattr(Sdf.ValueTypeNames, type)).path


def write_material(scope: Sdf.PrimSpec, name: str, material: Material, images_folder: str) -> None:
    """`images_folder` is the path from the layer to the images."""
    spec = Sdf.PrimSpec(scope, name, Sdf.SpecifierDef, "Material")
    surface = _Shader(spec, "surface", "UsdPreviewSurface")
    Sdf.AttributeSpec(spec, "outputs:surface", Sdf.ValueTypeNames.Token).connectionPathList.explicitItems = [
        surface.output("surface", "Token")]
    coordinates: dict[int, Sdf.Path] = {}

    def sampler(name: str, texture: Texture, space: str, scale: tuple[float, ...], bias: tuple[float, ...] = ()) -> _Shader:
        if texture.uv_set not in coordinates:
            reader = _Shader(spec, uv_name(texture.uv_set), "UsdPrimvarReader_float2")
            reader.set("varname", "String", uv_name(texture.uv_set))
            coordinates[texture.uv_set] = reader.output("result", "Float2")
        st = coordinates[texture.uv_set]
        if texture.matrix != (1, 0, 0, 0, 1, 0):
            placer = _Shader(spec, f"{name}Placement", "UsdTransform2d")
            placer.set("in", "Float2", st)
            for key, type, value in zip(("scale", "rotation", "translation"), ("Float2", "Float", "Float2"), texture.placement()):
                placer.set(key, type, value)
            st = placer.output("result", "Float2")
        shader = _Shader(spec, name, "UsdUVTexture")
        shader.set("file", "Asset", f"{images_folder}/{texture.image.file_name}")
        shader.set("sourceColorSpace", "Token", space)
        shader.set("st", "Float2", st)
        shader.set("wrapS", "Token", _WRAPS[texture.wrap_u])
        shader.set("wrapT", "Token", _WRAPS[texture.wrap_v])
        shader.set("scale", "Float4", scale)
        if bias:
            shader.set("bias", "Float4", bias)
        return shader

    color = material.color_map and sampler("colorMap", material.color_map, "sRGB", (*material.color, material.opacity))
    surface.set("diffuseColor", "Color3f", color.output("rgb", "Float3") if color else material.color)
    if not material.opaque:
        surface.set("opacity", "Float", color.output("a", "Float") if color else material.opacity)
    if material.cutoff:
        surface.set("opacityThreshold", "Float", material.cutoff)
    finish = material.metal_roughness_map and sampler(
        "metalRoughnessMap", material.metal_roughness_map, "raw", (1, material.roughness, material.metalness, 1))
    surface.set("roughness", "Float", finish.output("g", "Float") if finish else material.roughness)
    if finish or material.metalness:
        surface.set("metallic", "Float", finish.output("b", "Float") if finish else material.metalness)
    if any(material.emissive):
        glow = material.emissive_map and sampler("emissiveMap", material.emissive_map, "sRGB", (*material.emissive, 1))
        surface.set("emissiveColor", "Color3f", glow.output("rgb", "Float3") if glow else material.emissive)
    if material.normal_map:
        # OpenUSD's checker accepts no other scale, so a model's own strength is left out.
        bumps = sampler("normalMap", material.normal_map, "raw", (2, 2, 2, 1), (-1, -1, -1, 0))
        surface.set("normal", "Normal3f", bumps.output("rgb", "Float3"))
    if material.occlusion_map:
        strength = material.occlusion_strength
        shade = sampler("occlusionMap", material.occlusion_map, "raw", (strength, 1, 1, 1), (1 - strength, 0, 0, 0))
        surface.set("occlusion", "Float", shade.output("r", "Float"))
    if material.ior not in (0, 1.5):
        surface.set("ior", "Float", material.ior)
    if material.clearcoat:
        surface.set("clearcoat", "Float", material.clearcoat)
        surface.set("clearcoatRoughness", "Float", material.clearcoat_roughness)
