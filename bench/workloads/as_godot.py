"""Writes the city as a Godot 4 project: cityBLOCKS.tscn and its two prefabs."""
from collections.abc import Iterator
from pathlib import Path

from . import city

MESHES = {"box": "BoxMesh", "cylinder": "CylinderMesh", "sphere": "SphereMesh"}


def transform(position: city.Vector) -> str:
    return f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {city.numbers(position)})\n"


def prefab(name: str) -> str:
    return f'[ext_resource path="res://{name}.tscn" type="PackedScene" id="1"]\n'


def node_path(index: int) -> str:
    part = city.LAMP[index]
    return "." if index == 0 else part.name if part.parent == 0 else f"{node_path(part.parent)}/{part.name}"


def lamp() -> Iterator[str]:
    for shape, mesh in MESHES.items():
        yield f'[sub_resource type="{mesh}" id="{shape}"]\n'
    for part in city.LAMP:
        if part.colour:
            yield (f'[sub_resource type="StandardMaterial3D" id="{part.name}"]\n'
                   f"albedo_color = Color({city.numbers(part.colour)}, 1)\n")
    for index, part in enumerate(city.LAMP):
        parent = f' parent="{node_path(part.parent)}"' if index else ""
        kind = "MeshInstance3D" if part.shape else "Node3D"
        look = f'mesh = SubResource("{part.shape}")\nmaterial_override = SubResource("{part.name}")\n'
        yield f'[node name="{part.name}" type="{kind}"{parent}]\n{transform(part.position)}{look if part.shape else ""}'


def block() -> Iterator[str]:
    yield prefab("lamp")
    yield '[node name="block" type="Node3D"]\n'
    for i in range(10):
        yield f'[node name="lamp{i}" parent="." instance=ExtResource("1")]\n{transform(city.lamp_position(i))}'


def blocks(count: int) -> Iterator[str]:
    yield prefab("block")
    yield '[node name="city" type="Node3D"]\n'
    for b in range(count):
        yield f'[node name="block{b}" parent="." instance=ExtResource("1")]\n{transform(city.block_position(b, count))}'
        yield f'[node name="arm" parent="block{b}/lamp3/pole" index="0"]\n{transform(city.arm_override(b))}'
    for b in range(count):
        yield f'[editable path="block{b}"]\n[editable path="block{b}/lamp3"]\n'


def write(folder: Path, count: int) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "project.godot").write_text("config_version=5\n[debug]\nfile_logging/enable_file_logging.pc=false\n")
    for name, sections in {"lamp": lamp(), "block": block(), f"city{count}": blocks(count)}.items():
        (folder / f"{name}.tscn").write_text("\n".join(["[gd_scene format=3]\n", *sections]))
