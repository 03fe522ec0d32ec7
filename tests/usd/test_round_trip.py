"""A scene that is exported to USD and imported again is the same world."""
import json
import re
import subprocess

import numpy as np
import pytest
from export_support import BOX, ROOT, assert_same_rows, diorama_surfaces, export, open_scene, shared, use, write
from PIL import Image

import diorama.usd


def there_and_back(scene, folder, ending="usda"):
    export(scene, folder / f"out.{ending}")
    return diorama.usd.import_stage(folder / f"out.{ending}", folder / "back").scene


def query(scene):
    done = subprocess.run(["diorama", "query", scene], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {line["address"]: line for line in map(json.loads, done.stdout.splitlines())}


def rounded(value):
    """Also spells a colour in full, and leaves out a component's private fields."""
    if isinstance(value, str) and re.fullmatch(r"#\w{3}", value):
        return "#" + "".join(digit * 2 for digit in value[1:])
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items() if not key.startswith("__")}
    if isinstance(value, list):
        return [rounded(each) for each in value]
    return round(value, 3) if isinstance(value, float) else value


def assert_same_world(scene, back):
    """Generated nodes return as plain ones, with other addresses. So only their surfaces are compared."""
    before, after = query(scene), query(back)
    assert len(after) == len(before)
    original, imported = open_scene(scene), open_scene(back)
    for address in (each for each in before if "__generated" not in each):
        old, new = before[address], after[address]
        assert np.allclose(new["worldMatrix"], old["worldMatrix"], atol=1e-3), address
        for name in ("parent", "visible", "tags", "light", "camera", "components"):
            assert rounded(new[name]) == rounded(old[name]), (address, name)
        for name in ("active", "locked", "castShadows", "material.roughness", "material.opacity", "material.unlit"):
            assert rounded(imported[address][name]) == rounded(original[address][name]), (address, name)
    assert_same_rows(diorama_surfaces(imported), diorama_surfaces(original))


@pytest.mark.parametrize("name, ending", [("town/town", "usda"), ("town/night", "usdz"), ("prefabs/dusk", "usdc")])
def test_an_example(tmp_path, name, ending):
    scene = ROOT / f"examples/{name}.scene.json"
    back = there_and_back(scene, tmp_path, ending)
    assert_same_world(scene, back)
    assert open_scene(back).text.count('"background"') == 1


def test_far_places_keep_their_digits(tmp_path):
    write(tmp_path, "site", {"post": {"mesh": BOX, "position": [500000.371, 0, 5400000.211]}})
    scene = write(tmp_path, "main", {"plain": use("site"), "moved": use("site", overrides={"post": {"position": [500000.372, 0, 5400000.212]}})})
    back = query(there_and_back(scene, tmp_path))
    assert back["plain/post"]["worldPosition"] == [500000.371, 0, 5400000.211]
    assert back["moved/post"]["worldPosition"] == [500000.372, 0, 5400000.212]


def test_a_real_level_has_the_same_surfaces(tmp_path):
    scene = shared("scenes/platformer/main.scene.json")
    assert_same_rows(diorama_surfaces(open_scene(there_and_back(scene, tmp_path))), diorama_surfaces(open_scene(scene)))


def test_nested_variant_sets_can_still_be_chosen(tmp_path):
    write(tmp_path, "gable", {"ridge": {"mesh": {"kind": "ramp"}}}, variants={"cover": {"tile": {}, "slate": {"ridge": {"scale": 2}}}})
    write(tmp_path, "flat", {"slab": {"mesh": BOX}})
    scene = write(tmp_path, "house", {"top": use("gable"), "chimney": {"mesh": BOX, "position": [0, 3, 0]}}, variants={"roof": {
        "tiled": {}, "slated": {"top": {"args": {"cover": "slate"}}}, "flat": {"top": use("flat"), "chimney": {"removed": True}}}})
    back = there_and_back(scene, tmp_path)
    for roof in ("tiled", "slated", "flat"):
        assert_same_rows(*(diorama_surfaces(open_scene(each, {"roof": roof})) for each in (back, scene)))


def test_what_travels_in_custom_data(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "wall.png")
    write(tmp_path, "guard", {"left eye": {"camera": {"ortho": 3, "far": 9}}, "torch": {"light": {"kind": "spot", "range": 4, "angle": 20}}},
          root={"mesh": {"kind": "capsule", "segments": 6}, "tags": ["enemy"], "components": {"Watch": {"with": {"$ref": "left eye"}}}})
    scene = write(tmp_path, "main", {
        "страж": use("guard", material={"color": "#123456", "unlit": True}, overrides={"torch": {"active": False}}),
        "a-b": use("guard", tags=[], components={"Watch": None, "Follow": {"whom": [{"$ref": "страж/torch"}]}}),
        "a_b": {"mesh": {"kind": "plane"}, "material": {"map": "wall.png", "uvScale": [2, 3]}, "castShadows": False, "locked": True}})
    back = there_and_back(scene, tmp_path)
    assert_same_world(scene, back)
    imported = open_scene(back)
    assert imported["a_b"]["material.uvScale"] == [2, 3]


def test_a_root_comes_back_as_the_root(tmp_path):
    scene = write(tmp_path, "main", {"lid": {"mesh": {"kind": "box"}}}, root={"tags": ["crate"]})
    assert list(query(there_and_back(scene, tmp_path))) == ["__root", "lid"]
