"""Writes the workloads as Diorama scenes: cityBLOCKS, its two prefabs and flat, and the written-out plain and varied."""
import json
import math
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from . import city

# Each node's key and definition.
Nodes = Iterator[tuple[str, dict[str, object]]]
# The fields that put a written-out node at or near a position.
Placement = Callable[[city.Vector], dict[str, object]]


def short(values: city.Vector) -> city.Vector:
    return tuple(json.loads(f"[{city.numbers(values)}]"))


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


def exactly(position: city.Vector) -> dict[str, object]:
    return {"position": position}


def scattering() -> Placement:
    """Moves each node by up to 25 cm along each axis and turns it about Y, in the same way on every run."""
    draw = random.Random(1).random
    return lambda position: {"position": [round(value + draw() / 2 - 0.25, 3) for value in position],
                             "eulerAngles": [0, round(draw() * 360, 2), 0]}


def written_out_parts(block: int, lamp: int, parent: int, place: Placement) -> Nodes:
    for index, part in enumerate(city.LAMP):
        if part.parent == parent:
            node = {"mesh": {"kind": part.shape}, "material": {"color": part.colour}} if part.shape else {}
            position = short(city.arm_override(block)) if (lamp, part.name) == (3, "arm") else part.position
            children = dict(written_out_parts(block, lamp, index, place))
            yield f"{part.name}{block}-{lamp}", {**node, **place(position), **({"children": children} if children else {})}


def written_out_lamps(block: int, place: Placement) -> Nodes:
    for i in range(10):
        yield f"lamp{block}-{i}", {**place(city.lamp_position(i)), "children": dict(written_out_parts(block, i, 0, place))}


def written_out_blocks(count: int, place: Placement) -> Nodes:
    """The city with no prefabs: each node has a definition and a key of its own."""
    for b in range(count):
        yield f"block{b}", {**place(city.block_position(b, count)), "children": dict(written_out_lamps(b, place))}


def write_scene(folder: Path, name: str, nodes: Nodes, version: int = 1) -> None:
    lines = ",\n".join(f'    "{key}": {json.dumps(node)}' for key, node in nodes)
    (folder / f"{name}.scene.json").write_text(f'{{\n  "diorama": {version},\n  "nodes": {{\n{lines}\n  }}\n}}\n')


def write(folder: Path, sizes: Iterable[int]) -> None:
    scenes = {"lamp": lamp_parts(0), "block": lamps(), "flat": boxes(), **{f"city{n}": blocks(n) for n in sizes}}
    for name, nodes in scenes.items():
        write_scene(folder, name, nodes)


def write_without_prefabs(folder: Path, count: int) -> None:
    write_scene(folder, "plain", written_out_blocks(count, exactly))
    write_scene(folder, "varied", written_out_blocks(count, scattering()))
