"""Writes the workloads as .usda files, with every lamp that can be marked instanceable."""
import math
from collections.abc import Iterable
from pathlib import Path

from .city import LAMP, Vector, arm_override, block_position, flat_nodes, lamp_position, numbers

TYPES = {None: "Xform", "box": "Cube", "cylinder": "Cylinder", "sphere": "Sphere"}
ORDER = 'uniform token[] xformOpOrder = ["xformOp:translate"]\n'


def translate(p: Vector) -> str:
    return f"double3 xformOp:translate = ({numbers(p)})\n"


def colour(c: Vector | None) -> str:
    return f"color3f[] primvars:displayColor = [({numbers(c)})]\n" if c else ""


def part(i: int) -> str:
    p = LAMP[i]
    children = "".join(part(c) for c, child in enumerate(LAMP) if child.parent == i)
    return f'def {TYPES[p.shape]} "{p.name}" {{\n{translate(p.position)}{ORDER}{colour(p.colour)}{children}}}\n'


def lamp(i: int) -> str:
    flag = "instanceable = true\n" if i != 3 else ""  # The city overrides lamp3, so it cannot be an instance.
    return f'def "lamp{i}" (\n{flag}references = @./lamp.usda@\n) {{\n{translate(lamp_position(i))}}}\n'


def block(b: int, count: int) -> str:
    return (f'def "block{b}" (\nreferences = @./block.usda@\n) {{\n{translate(block_position(b, count))}'
            f'over "lamp3" {{\nover "pole" {{\nover "arm" {{\n{translate(arm_override(b))}}}\n}}\n}}\n}}\n')


def box(name: str, position: Vector, yaw: float, c: Vector) -> str:
    orient = numbers((math.cos(yaw / 2), 0, math.sin(yaw / 2), 0))
    return (f'def Cube "{name}" {{\n{translate(position)}quatf xformOp:orient = ({orient})\n'
            f'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]\n{colour(c)}}}\n')


def write(folder: Path, sizes: Iterable[int]) -> None:
    def layer(name: str, root: str, body: str) -> None:
        (folder / f"{name}.usda").write_text(f'#usda 1.0\n(\ndefaultPrim = "{root}"\n)\n{body}')

    def group(name: str, root: str, children: Iterable[str]) -> None:
        layer(name, root, f'def Xform "{root}" {{\n{"".join(children)}}}\n')

    layer("lamp", "lamp", part(0))
    group("block", "block", [translate((1, 0, 1)), ORDER, *map(lamp, range(10))])
    for count in sizes:
        group(f"city{count}", "city", (block(b, count) for b in range(count)))
    group("flat", "flat", (box(*node) for node in flat_nodes()))
