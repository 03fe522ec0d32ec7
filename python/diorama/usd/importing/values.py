"""USD's numbers, colours and matrices as short values of fields."""
import math
from collections.abc import Sequence
from typing import Any

from pxr import Gf

from ... import _core
from .items import Placement

LARGEST = 1e30
"""A scene holds single-precision numbers, and multiplies them."""


class Unusable(Exception):
    """A prim's values make no sense. The text completes "this prim …"."""


def number(value: Any) -> float:
    """Raises Unusable for anything but a finite number."""
    if not isinstance(value, (int, float)) or not abs(value) < LARGEST:
        raise Unusable(f"has {value!r} where a finite number belongs")
    return float(value)


def triple(value: Any) -> tuple[float, float, float]:
    """One number stands for three."""
    if not hasattr(value, "__len__") or len(value) < 3:
        return (number(value),) * 3
    return number(value[0]), number(value[1]), number(value[2])


def short(value: Any) -> float:
    """A number too small for five decimals keeps four digits, so that a tiny size does not become zero."""
    exact = number(value)
    return float(f"{exact:.4g}") if 0 < abs(exact) < 1e-3 else _core.short_number(exact)


def clamped(value: Any, least: float = 0, most: float = 1) -> float:
    return min(max(number(value), least), most)


def color(linear: Sequence[float]) -> str:
    """A linear colour as sRGB text."""
    channels = (clamped(channel) for channel in triple(linear))
    encoded = (12.92 * each if each <= 0.0031308 else 1.055 * math.pow(each, 1 / 2.4) - 0.055 for each in channels)
    return "#" + "".join(f"{round(each * 255):02x}" for each in encoded)


def placement(matrix: Gf.Matrix4d) -> Placement:
    x, y, z, origin = (tuple(matrix.GetRow3(row)) for row in range(4))
    rows = [column[axis] for axis in range(3) for column in (x, y, z, origin)]
    if not all(abs(each) < LARGEST for each in rows):
        raise Unusable("has a transform that is not finite")
    return Placement(*_core.placement_of(rows))
