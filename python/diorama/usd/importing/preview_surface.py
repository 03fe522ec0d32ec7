"""Reads a UsdPreviewSurface, with the shaders that feed it, as the keys of a material."""
from typing import Any, NamedTuple

from pxr import Usd, UsdShade

from .findings import Findings
from .images import Channel, Images, has_alpha, packed
from .items import Fields, File
from .values import Unusable, clamped, color, number, short, triple

MATERIAL_DEFAULTS: Fields = {
    "color": "#ffffff", "roughness": 0.8, "metalness": 0, "emissive": "#000000", "opacity": 1, "transmission": 0,
    "ior": 1.5, "clearcoat": 0, "unlit": False, "doubleSided": False, "uvScale": 1, "uvOffset": 0,
}

_NEARLY_OPAQUE = 0.999
"""A map's alpha counts only where `opacity` is below 1."""


class _Input(NamedTuple):
    """A constant; or a channel of an image, and the factor on it."""
    value: Any
    channel: Channel | None = None


def shader_id(shader: UsdShade.Shader) -> str:
    """MaterialX has USD's own shaders under longer names."""
    return str(shader.GetShaderId() or "").removeprefix("ND_").removesuffix("_surfaceshader")


class PreviewSurface:
    def __init__(self, shader: UsdShade.Shader, time: Usd.TimeCode, images: Images, findings: Findings) -> None:
        self._shader, self._time, self._images, self._findings = shader, time, images, findings
        self.color_primvar = self.uv_primvar = ""
        self._uv_fields: Fields | None = None

        fields = self._color_and_opacity() | self._metal_and_roughness()
        if (glow := self._input("emissiveColor", 0)).channel:
            fields["emissiveMap"] = glow.channel.image
        fields["emissive"] = color(glow.value)
        if normal := self._input("normal", 0).channel:
            fields["normalMap"] = normal.image
        if occlusion := self._input("occlusion", 1).channel:
            fields["occlusionMap"] = packed([occlusion, None, None], "occlusion")
        fields["ior"] = short(clamped(self._input("ior", 1.5).value, 1, 10))
        fields["clearcoat"] = short(clamped(self._input("clearcoat", 0).value))
        if self._source(shader, "displacement")[0]:
            findings.leave_out("displacements", shader.GetPrim())

        defaults = dict(MATERIAL_DEFAULTS)
        if "metalRoughnessMap" in fields:
            defaults |= {"roughness": 1, "metalness": 1}
        if "emissiveMap" in fields:
            defaults["emissive"] = "#ffffff"
        self.fields = {key: value for key, value in (fields | (self._uv_fields or {})).items()
                       if defaults.get(key) != value}

    def _color_and_opacity(self) -> Fields:
        diffuse, opacity = self._input("diffuseColor", 0.18), self._input("opacity", 1)
        fields: Fields = {"color": color(diffuse.value)}
        image: File | None = diffuse.channel.image if diffuse.channel else None
        share = clamped(opacity.value)
        if opacity.channel and (opacity.channel.band != "A" or has_alpha(opacity.channel.image)):
            tint = [Channel(image, band) if image else None for band in "RGB"]
            image = packed([*tint, opacity.channel], "opacity", may_reuse=bool(image))
            share = min(share, _NEARLY_OPAQUE)
        elif (threshold := number(self._input("opacityThreshold", 0).value)) > 0:
            share = float(share >= threshold)
        return fields | ({"map": image} if image else {}) | {"opacity": short(share)}

    def _metal_and_roughness(self) -> Fields:
        roughness = self._input("roughness", 0.5)
        metalness = _Input(0) if self._input("useSpecularWorkflow", 0).value else self._input("metallic", 0)
        fields: Fields = {"roughness": short(clamped(roughness.value)), "metalness": short(clamped(metalness.value))}
        if roughness.channel or metalness.channel:
            # An image as it is would also multiply the value that has no map, unless that is zero.
            as_it_is = all(each.channel or each.value == 0 for each in (roughness, metalness))
            fields["metalRoughnessMap"] = packed([None, roughness.channel, metalness.channel], "metalRoughness",
                                                 may_reuse=as_it_is)
        return fields

    def _source(self, shader: UsdShade.Shader, name: str) -> tuple[UsdShade.Shader | None, Usd.Attribute | None]:
        """The shader and its output that feed an input; or else no shader, and the attribute that has the value."""
        socket = shader.GetInput(name)
        attribute = next(iter(socket.GetValueProducingAttributes()), None) if socket else None
        if attribute and UsdShade.Output.IsOutput(attribute):
            return UsdShade.Shader(attribute.GetPrim()), attribute
        return None, attribute

    def _constant(self, shader: UsdShade.Shader, name: str, default: Any) -> Any:
        feeder, attribute = self._source(shader, name)
        value = attribute.Get(self._time) if attribute and not feeder else None
        return default if value is None else value

    def _numbers(self, shader: UsdShade.Shader, name: str, default: tuple[float, ...]) -> list[float]:
        value = self._constant(shader, name, default)
        if not hasattr(value, "__len__"):
            return [number(value)] * len(default)
        return [*map(number, list(value)[:len(default)]), *default[len(value):]]

    def _input(self, name: str, default: float) -> _Input:
        feeder, output = self._source(self._shader, name)
        is_color = name.endswith("Color")
        if not feeder or not output:
            value = self._constant(self._shader, name, default)
            return _Input(triple(value)[0] if hasattr(value, "__len__") and not is_color else value)
        kind = shader_id(feeder)
        if kind.startswith("UsdUVTexture"):
            band = {"outputs:g": 1, "outputs:b": 2, "outputs:a": 3}.get(output.GetName(), 0)
            file = self._source(feeder, "file")[1]
            image = self._images.named_by(file, self._time) if file else None
            if not image:
                return _Input(default)
            self._read_coordinates(feeder)
            scale = self._numbers(feeder, "scale", (1, 1, 1, 1))
            if name != "normal" and any(self._numbers(feeder, "bias", (0, 0, 0, 0))):
                self._findings.leave_out("texture biases", feeder.GetPrim())
            return _Input(scale[:3] if is_color else scale[band], Channel(image, "RGBA"[band]))
        if kind.startswith("UsdPrimvarReader") and name == "diffuseColor":
            self.color_primvar = self._primvar_name(feeder)
            return _Input(self._constant(feeder, "fallback", 1))
        self._findings.leave_out("shaders", feeder.GetPrim())
        return _Input(default)

    def _primvar_name(self, reader: UsdShade.Shader) -> str:
        name = self._constant(reader, "varname", "")
        if not isinstance(name, str):
            raise Unusable("has a varname that is no text")
        return name if all(part.isidentifier() for part in name.split(":")) else ""

    def _read_coordinates(self, texture: UsdShade.Shader) -> None:
        """A material has one set of coordinates and one transform, which are those of its first texture."""
        if any(self._constant(texture, name, "") in ("clamp", "mirror", "black") for name in ("wrapS", "wrapT")):
            self._findings.leave_out("texture wrap modes", texture.GetPrim())
        feeder = self._source(texture, "st")[0]
        fields: Fields = {}
        turned = False
        if feeder and shader_id(feeder) == "UsdTransform2d":
            scale, offset = self._numbers(feeder, "scale", (1, 1)), self._numbers(feeder, "translation", (0, 0))
            turned = number(self._constant(feeder, "rotation", 0)) % 360 != 0
            # V is flipped on the way in, so its offset is measured from the other edge.
            for key, (u, v) in {"uvScale": scale, "uvOffset": [offset[0], 1 - scale[1] - offset[1]]}.items():
                pair = [short(round(u, 6)), short(round(v, 6))]
                fields[key] = pair[0] if pair[0] == pair[1] else pair
            feeder = self._source(feeder, "in")[0]
        if self._uv_fields is None:
            self._uv_fields = fields
            self.uv_primvar = self._primvar_name(feeder) if feeder else ""
        if turned or fields != self._uv_fields:
            self._findings.leave_out("texture transforms", texture.GetPrim())
