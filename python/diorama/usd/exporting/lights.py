"""Lights and cameras."""
import math

from .losses import Loss, Losses
from .prims import SCHEMA, Json, Prim, content_prim, data
from .reading import Facts

_LAMP_RADIUS = 0.05
_SENSOR_HEIGHT = 0.24
"""That of 35 mm film. Like a focal length, it is in tenths of a unit."""
_SENSOR_ASPECT = 16 / 9
_NO_FAR_LIMIT = 1e6
"""USD's own default."""


def light_prim(facts: Facts, losses: Losses) -> Prim:
    light = facts.values["light"]
    kind = light["kind"]
    prim = content_prim(f"_{kind}", "DistantLight" if kind == "sun" else "SphereLight")
    prim.set("inputs:color", "Color3f", tuple(light["color"]))
    prim.set("inputs:normalize", "Bool", True)
    # Normalizing divides by the sphere's whole area, of which a viewer sees a disc a quarter as large.
    prim.set("inputs:intensity", "Float", light["intensity"] * (1 if kind == "sun" else 4))
    prim.set("inputs:shadow:enable", "Bool", light["shadows"])
    prim.fields[SCHEMA] = ("ShadowAPI", "ShapingAPI") if kind == "spot" else ("ShadowAPI",)
    if kind != "sun":
        prim.set("inputs:radius", "Float", _LAMP_RADIUS)
        prim.set("treatAsPoint", "Bool", True)
    if kind == "spot":
        prim.set("inputs:shaping:cone:angle", "Float", light["angle"])
        if light["innerAngle"] is not None and light["angle"] > 0:
            prim.set("inputs:shaping:cone:softness", "Float", max(1 - light["innerAngle"] / light["angle"], 0))
    if light["range"] is not None:
        prim.fields[data("light", "range")] = Json.of(light["range"])
        losses.add(Loss.RANGE, facts)
    return prim


def camera_prim(facts: Facts) -> Prim:
    camera = facts.values["camera"]
    prim = content_prim("_camera", "Camera")
    height = camera["ortho"] * 10 or _SENSOR_HEIGHT
    prim.set("projection", "Token", "orthographic" if camera["ortho"] else "perspective")
    prim.set("verticalAperture", "Float", height)
    prim.set("horizontalAperture", "Float", height * _SENSOR_ASPECT)
    prim.set("focalLength", "Float", _SENSOR_HEIGHT / 2 / math.tan(math.radians(camera["fov"] / 2)))
    prim.set("clippingRange", "Float2", (camera["near"], camera["far"] or _NO_FAR_LIMIT))
    return prim
