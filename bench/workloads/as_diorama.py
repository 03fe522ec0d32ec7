"""Writes the workloads as Diorama scenes: cityBLOCKS.scene.json, its two prefabs, and flat.scene.json."""
import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import city

# Each node's key and definition.
Nodes = Iterator[tuple[str, dict[str, object]]]


def short(values: city.Vector) -> object:
    return json.loads(f"[{city.numbers(values)}]")


def lamp_parts(parent: int) -> Nodes:
    """The lamp's root is the instance node itself, so the prefab holds the other nine."""
    for index, part in enumerate(city.LAMP):
        if part.parent == parent:
            node = {"mesh": {"kind": part.shape}, "material": {"color": part.colour}} if part.shape else {}
            children = dict(lamp_parts(index))
            yield part.name, {**node, "position": part.position, **({"children": children} if children else {})}


def lamps() -> Nodes:
    for i in range(10):
        yield f"lamp{i}", {"prefab": "lamp.scene.json", "position": city.lamp_position(i)}


def blocks(count: int) -> Nodes:
    for b in range(count):
        yield f"block{b}", {"prefab": "block.scene.json", "position": city.block_position(b, count),
                            "overrides": {"lamp3/pole/arm": {"position": short(city.arm_override(b))}}}


def boxes() -> Nodes:
    for name, position, yaw, colour in city.flat_nodes():
        yield name, {"mesh": {"kind": "box"}, "position": short(position),
                     "eulerAngles": short((0, math.degrees(yaw), 0)), "material": {"color": short(colour)}}


def write(folder: Path, sizes: Iterable[int]) -> None:
    scenes = {"lamp": lamp_parts(0), "block": lamps(), "flat": boxes(), **{f"city{n}": blocks(n) for n in sizes}}
    for name, nodes in scenes.items():
        lines = ",\n".join(f'    "{key}": {json.dumps(node)}' for key, node in nodes)
        (folder / f"{name}.scene.json").write_text(f'{{\n  "diorama": 1,\n  "nodes": {{\n{lines}\n  }}\n}}\n')
