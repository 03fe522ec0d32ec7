"""Writes the scenes of the group `prefabs`: the city with arguments, with a variant set and under a layer."""
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from . import as_diorama

Fields = dict[str, object]
TINT = {"$param": "tint"}


def tinted(colour: object) -> Fields:
    return {"material": {"color": colour}}


def colour_of(block: int) -> str:
    return f"#{block * 1601 % 0x1000000:06x}"


def write_file(folder: Path, name: str, **fields: object) -> None:
    (folder / f"{name}.scene.json").write_text(json.dumps({"diorama": 2, **fields}))


def write_city(folder: Path, name: str, count: int, fields: Callable[[int], Fields], overrides: Iterable[str] = ()) -> None:
    """Each block gets these further fields, and its own colour on the parts with these addresses."""
    def block(index: int, node: Fields) -> Fields:
        own = node["overrides"]
        assert isinstance(own, dict)
        return {**node, "overrides": {**own, **{part: tinted(colour_of(index)) for part in overrides}}, **fields(index)}

    nodes = ((key, block(index, node)) for index, (key, node) in enumerate(as_diorama.blocks(count)))
    as_diorama.write_scene(folder, name, nodes, version=2)


def write_arguments(folder: Path, count: int) -> None:
    """One sign of each block has the block's colour, or all ten have, through the lamp's own parameter."""
    def given(prefab: str) -> Callable[[int], Fields]:
        return lambda block: {"prefab": f"{prefab}.scene.json", "args": {"tint": colour_of(block)}}

    params = {"tint": "#fff"}
    lamps = dict(as_diorama.lamps())
    with_sign: Fields = {**lamps["lamp3"], "overrides": {"sign": tinted(TINT)}}
    write_file(folder, "one_sign", params=params, nodes={**lamps, "lamp3": with_sign})
    write_city(folder, "one_argument", count, given("one_sign"))
    write_city(folder, "one_override", count, lambda _: {}, ["lamp3/sign"])

    parts = dict(as_diorama.lamp_parts(0))
    write_file(folder, "tinted_lamp", params=params, nodes={**parts, "sign": {**parts["sign"], **tinted(TINT)}})
    passing: Fields = {"prefab": "tinted_lamp.scene.json", "args": {"tint": TINT}}
    write_file(folder, "ten_signs", params=params, nodes={key: {**lamp, **passing} for key, lamp in lamps.items()})
    write_city(folder, "passed_argument", count, given("ten_signs"))
    write_city(folder, "ten_overrides", count, lambda _: {}, [f"{key}/sign" for key in lamps])


def write_variant_set(folder: Path, sizes: Iterable[int]) -> None:
    lamps = dict(as_diorama.lamps())
    on = {f"{key}/bulb": {"material": {"emissive": "#fc8"}, "children": {f"{key}halo": {"mesh": {"kind": "sphere"}}}}
          for key in lamps}
    write_file(folder, "switched_block", nodes=lamps, variants={"state": {"off": {}, "on": on}})
    for count in sizes:
        write_city(folder, f"switched{count}", count, lambda _: {"prefab": "switched_block.scene.json"})


def write_layers(folder: Path, count: int) -> None:
    """Each layer recolours a thousand nodes."""
    for name, base, addresses in (("city", f"city{count}", (f"block{i}/lamp3/sign" for i in range(0, count, count // 1000))),
                                  ("flat", "flat", (f"box{i * 100}" for i in range(1000)))):
        write_file(folder, f"{name}_layer", root={
            "prefab": f"{base}.scene.json", "overrides": {address: tinted("#f00") for address in addresses}})


def write(folder: Path, sizes: tuple[int, int]) -> None:
    write_arguments(folder, sizes[1])
    write_variant_set(folder, sizes)
    write_layers(folder, sizes[1])
