"""Lights and cameras. USD gives a light's luminance, and Diorama the lux of a sun or the candela of a lamp."""
import math
from typing import Any

from pxr import Usd, UsdLux

from .items import Fields
from .values import clamped, color, number, short, triple

LIGHT_TYPES = {"DistantLight", "SphereLight", "DiskLight", "RectLight", "CylinderLight"}

LIGHT_DEFAULTS: dict[str, Fields] = {
    "sun": {"color": "#ffffff", "intensity": 3, "shadows": True},
    "point": {"color": "#ffffff", "intensity": 10, "shadows": False},
    "spot": {"color": "#ffffff", "intensity": 10, "shadows": True, "angle": 45},
}
CAMERA_DEFAULTS: Fields = {"fov": 50, "near": 0.1}

_NEAREST = 1e-4
"""In metres. A perspective camera's near plane cannot be at the camera."""
_NO_FAR_LIMIT = 1e6
"""USD's own default for the far plane."""


def read_light(prim: Usd.Prim, time: Usd.TimeCode, metres_per_unit: float) -> Fields:
    def value(name: str) -> Any:
        # Files from before USD 21.02 have no `inputs:` in these names.
        new, old = prim.GetAttribute(f"inputs:{name}"), prim.GetAttribute(name)
        chosen = old if old and not (new and new.HasAuthoredValue()) else new
        return chosen.Get(time) if chosen else None

    source, normalized = prim.GetTypeName(), bool(value("normalize"))
    strength = max(number(value("intensity")), 0) * 2 ** clamped(value("exposure"), -60, 60)
    light: Fields = {"kind": "point"}
    if source == "DistantLight":
        light["kind"] = "sun"
        half_angle = math.radians(clamped(value("angle"), 0, 180) / 2)
        if half_angle > 0 and not normalized:
            strength *= math.pi * math.sin(half_angle) ** 2
    else:
        # The area that faces a viewer, and what share of the whole surface that is.
        if source == "RectLight":
            area, share = number(value("width")) * number(value("height")), 1.0
        elif source == "CylinderLight":
            area, share = 2 * number(value("radius")) * number(value("length")), 1 / math.pi
        else:
            area, share = math.pi * number(value("radius")) ** 2, 1 if source == "DiskLight" else 0.25
        strength *= (share if normalized or area == 0 else abs(area)) * metres_per_unit ** 2
        cone = value("shaping:cone:angle")
        if source in ("RectLight", "DiskLight") or (cone is not None and number(cone) <= 90):
            light = {"kind": "spot", "angle": short(clamped(90 if cone is None else cone, 0.01, 90))}

    tint = list(triple(value("color")))
    if value("enableColorTemperature"):
        glow = UsdLux.BlackbodyTemperatureAsRgb(clamped(value("colorTemperature"), 1000, 10000))
        tint = [each * other for each, other in zip(tint, glow)]
    peak = max(*tint, 1)
    light |= {"color": color([each / peak for each in tint]), "intensity": short(float(f"{strength * peak:.5g}"))}
    if (shadows := value("shadow:enable")) is not None:
        light["shadows"] = bool(shadows)
    return {key: each for key, each in light.items() if LIGHT_DEFAULTS[light["kind"]].get(key) != each}


def read_camera(prim: Usd.Prim, time: Usd.TimeCode, metres_per_unit: float) -> Fields:
    aperture = abs(number(prim.GetAttribute("verticalAperture").Get(time)))
    camera: Fields
    if prim.GetAttribute("projection").Get(time) == "orthographic":
        # An aperture is in tenths of a unit.
        camera = {"ortho": short(max(aperture / 10 * metres_per_unit, 1e-9))}
    else:
        focal_length = abs(number(prim.GetAttribute("focalLength").Get(time)))
        camera = {"fov": short(round(clamped(math.degrees(2 * math.atan2(aperture / 2, focal_length)), 0.01, 179), 3))}
    near, far = map(number, prim.GetAttribute("clippingRange").Get(time))
    camera["near"] = short(max(near * metres_per_unit, 0 if "ortho" in camera else _NEAREST))
    if far != _NO_FAR_LIMIT and short(far * metres_per_unit) > camera["near"]:
        camera["far"] = short(far * metres_per_unit)
    return {key: value for key, value in camera.items() if CAMERA_DEFAULTS.get(key) != value}
