"""The "city" and "flat" workloads. ../peers/city.hpp holds the same numbers for C++."""
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Vector = tuple[float, ...]


class Part(NamedTuple):
    name: str
    parent: int
    shape: str | None
    position: Vector
    colour: Vector | None


LAMP = [  # parents come before their children
    Part("lamp", -1, None, (0, 0, 1), None),
    Part("base", 0, "cylinder", (0, 0.25, 0), (0.2, 0.2, 0.2)),
    Part("pole", 0, "cylinder", (0, 2, 0), (0.4, 0.4, 0.4)),
    Part("arm", 2, "box", (0.75, 2, 0), (0.5, 0.5, 0.5)),
    Part("head", 3, None, (0.75, -0.25, 0), None),
    Part("bulb", 4, "sphere", (0, -0.25, 0), (1, 0.9, 0.6)),
    Part("shade", 4, "cylinder", (0, 0.125, 0), (0.1, 0.3, 0.1)),
    Part("cap", 4, "box", (0, 0.375, 0), (0.1, 0.1, 0.1)),
    Part("sign", 0, "box", (0, 2.5, 0.5), (0.1, 0.2, 0.8)),
    Part("bin", 0, "box", (-1, 0.5, 0), (0.1, 0.5, 0.2)),
]
FLAT_NODES = 100_000


def lamp_position(i: int) -> Vector:
    return (4 * i + 2, 0, 1)


def block_position(b: int, blocks: int) -> Vector:
    side = math.ceil(math.sqrt(blocks))
    return (b % side * 50 + 1, 0, b // side * 50 + 1)


def arm_override(b: int) -> Vector:
    return (0.75, 2 + (b + 1) / 16384, 0)


def flat_nodes() -> Iterator[tuple[str, Vector, float, Vector]]:
    """Yields (name, position, yaw in radians, colour), with about 7 digits a number."""
    for i in range(FLAT_NODES):
        r = [(i * k + 12345) % 1000003 / 1000003 for k in (7919, 104729, 611953, 350377, 15485, 224737, 479909)]
        yield f"box{i}", (r[0] * 1000, r[1] * 10, r[2] * 1000), r[3] * math.tau, tuple(r[4:])


def numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{v:.7g}" for v in values)
