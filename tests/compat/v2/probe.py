"""Uses every public name of the Python package of Diorama 1.1, and reads the files of a data set.

Run it in a copy of project/. The arguments, if any, name the parts to run.
"""
import json
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

import diorama

# A view of 90 degrees and 8 pixels has a focal length of 4. The face of a 2 m box, 2 m away, is then 4 pixels wide.
STUDIO = json.dumps({"diorama": 2, "params": {"lift": 0}, "nodes": {
    "eye": {"camera": {"fov": 90}, "position": [0, 0, 3]},
    "box": {"mesh": {"kind": "box", "size": 2}, "position": [0, {"$param": "lift"}, 0], "tags": ["solid"],
            "components": {"Label": {"class": "crate"}, "Collider": {}}}}})


def near(actual: object, expected: object) -> None:
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def raised(kind: type[Exception], call: Callable[[], object]) -> Exception:
    try:
        call()
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__}")


def errors() -> None:
    game = diorama.Game()
    Path("bad.scene.json").write_text('{\n"nodes": 1 }')
    error = raised(diorama.BadValueError, lambda: game.open("bad.scene.json"))
    assert isinstance(error, diorama.DioramaError) and isinstance(error, ValueError)
    assert (error.code, Path(error.file).name, error.line) == ("bad-value", "bad.scene.json", 2) and error.column > 0
    first = error.diagnostics[0]
    assert first == diorama.Diagnostic("error", "bad-value", first.file, first.line, first.column, first.message) and first.severity == "error"
    assert isinstance(raised(diorama.MissingFileError, lambda: game.open("none.scene.json")), FileNotFoundError)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", diorama.DioramaWarning)
        scene = game.open("prefabs/goblin.scene.json")
    assert caught[0].message.diagnostic.code == game.diagnostics()[0].code == "unknown-component"
    game.check()
    assert isinstance(raised(diorama.AddressError, lambda: scene["none"]), KeyError)
    hat = scene["hat"]
    scene.close()
    assert isinstance(raised(diorama.GoneError, lambda: hat.name), ReferenceError)
    game.close()


def nodes() -> None:
    game = diorama.Game(mode="edit")
    scene: diorama.Scene = game.open("studio.scene.json", args={"lift": 1})
    box, eye = scene["box"], scene.get("eye")
    assert scene.game is game and scene.path.name == "studio.scene.json" and scene.text == STUDIO and "box" in scene and len(scene) == 2
    assert list(scene) == list(scene.nodes) == list(scene.roots) == [eye, box] and isinstance(box, diorama.Node)
    assert list(scene.tagged("solid")) == list(scene.with_component("Label")) == [box] and scene.args == {"lift": 1}
    scene.args = {"lift": 2}
    near(box.bounds, [[-1, 1, -1], [1, 3, 1]])
    house = scene.spawn("house", parent=box, prefab="prefabs/house.scene.json", euler_angles=(0, 90, 0),
                        args={"poster": diorama.asset("assets/dot.png")})
    house.args = {"floors": 4}
    porch = house.find("porch")
    assert (porch.address, porch.name, porch.parent, house.args["height"]) == ("house/porch", "porch", house, 12) and porch in house.children
    near(porch.world_position, (2, 2, 0))
    porch.reparent(eye, keep_world=True)
    near(porch.position, (2, 2, -3))
    porch.parent, porch.world_position, porch.scale, porch.rotation = box, (0, 0, 0), 2, (0, 0, 0, 1)
    near(porch.world_matrix, np.diag([2, 2, 2, 1]))
    porch.look_at((-1, 0, 0), up=(0, 1, 0))
    near(porch.euler_angles, (0, 90, 0))
    box.visible, box.active, box.tags, box["material.color"] = False, False, ["a"], "#f00"
    assert (box.visible, box.active, box.tags, box["material.color"]) == (False, False, ("a",), "#f00")
    spin: diorama.Component = box.add_component("Spin", {"speed": 1}, axis=(1, 0, 0))
    spin.speed = spin["speed"] + 1
    assert box.components["Spin"].speed == 2 and spin.keys() == ["axis", "speed"]
    box.remove_component("Spin")
    house.remove()
    assert not house.alive and "Spin" not in box.components
    both = diorama.Nodes([eye, box])
    both.positions, both.rotations, both.scales = [(1, 0, 0), (2, 0, 0)], (0, 0, 0, 1), 3
    near(both[1:].world_positions, [(2, 0, 0)])
    near(both.world_matrices[:, 0, 0], both.scales[:, 0])
    scene.save_layer("layer.scene.json")
    game.reset()
    assert box.visible and game.open("layer.scene.json")["box"].tags == ("a",)


def playing() -> None:
    diorama.set_thread_budget(2)
    with diorama.Game(mode="edit", time_step=0.5, seed=1, saves="saves", project=".", streams=True) as game:
        scene = game.open("quest.scene.json")
        game.mode = "play"
        game.listen("*")
        scene["hero"].send("knock", 1)
        game.emit("won", {"by": 2})
        game.press("w")
        game.release("w")
        game.step(2)
        knock, won = game.take_events()
        assert isinstance(knock, diorama.Event) and (knock.name, knock.to, knock.data) == ("knock", scene["hero"], 1) and won.to is None
        game.camera = scene["spy"]
        assert (game.time, game.mode, game.camera.name) == (1, "play", "spy")
        game.reset()
        game.step(game.replay("load.jsonl"))
        assert scene["hero"].components["Hero"].gold == 5
    with diorama.Game(streams=True) as game:
        scene = game.open("main.pack")
        far, cellar = scene["far"], scene["cellar"]
        assert len(game.cells) == 3 and game.cell_state(far) == "unloaded" and game.cell_state(scene["eye"]) is None
        game.set_viewer("scout", (500, 0, 0))
        game.pin(cellar, pinned=True)
        game.load_cell(cellar)
        game.step()
        assert game.cell_state(far) == game.cell_state(cellar) == "loaded"
    with diorama.Game() as game:
        box = game.open("studio.scene.json")["box"]
        for hit in game.pick((0, 0, 5), (0, 0, -1), tag="solid"), game.cast((0, 0, 5), (0, 0, 0), radius=0, mask=1, triggers=False, ignore=None):
            assert isinstance(hit, diorama.Hit) and hit.node == box
            near([hit.distance, *hit.point, *hit.normal], [4, 0, 0, 1, 0, 0, 1])
        hits: diorama.Hits = game.pick_many([(0, 0, 5), (9, 0, 5)], (0, 0, -1), tag="")
        assert list(hits.found) == [True, False] and list(hits.nodes) == list(game.overlap((0, 0, 1), radius=0.5, mask=1, triggers=True)) == [box]
        near([hits.distances[0], hits.points[0, 2], hits.normals[0, 2]], [4, 1, 1])
        door = game.create("door.scene.json", '{"scripts": {"Door": "scripts/door.lua"}, "nodes": {"d": {"components": {"Door": {}}}}}')["d"]
        assert door.components["Door"].call("open", 1) == (2, door)


def editing() -> None:
    game = diorama.Game(mode="edit")
    scene = game.create("new.scene.json")
    edit: diorama.Editor = scene.edit
    with game.transaction("Build"):
        edit.add("a", parent=None, index=0, prefab="prefabs/cell.scene.json")
        edit.move(edit.duplicate("a", "b"), "a", index=0, keep_world=True)
        edit.rename("b", "c")
        edit.set("c", "scale", 2)
        edit.unset("c", "scale")
    edit.remove("c")
    game.undo()
    assert game.history == ["Build"] and scene["c"].parent.name == "a"
    game.redo()
    edit.prefab("prefabs/cell.scene.json").patch([{"op": "set", "address": "rock", "field": "scale", "value": 3}])
    assert len(game.unsaved) == 2 and raised(diorama.DioramaError, lambda: scene.pack("new.pack")).code == "unsaved-edits"
    scene.save(run_time_changes=False, overwrite=False)
    scene.save_to("copy.scene.json", run_time_changes=True)
    scene.pack("new.pack", include=["assets/dot.png"])
    scene.export("new.glb", instancing=True)
    near(game.open("new.pack")["a/rock"].scale, (3, 3, 3))
    for name, scale in ("base.json", 1), ("new.scene.json", 2), ("theirs.json", 3):
        Path(name).write_text(json.dumps({"nodes": {"a": {"scale": scale}}}))
    assert [file.name for file in game.refresh()] == ["new.scene.json"] and Path("new.glb").exists()
    [difference] = diorama.diff("base.json", "theirs.json")
    assert isinstance(difference, diorama.Difference) and (difference.address, difference.details["after"]) == ("a", 3) and difference.text
    merged: diorama.Merged = diorama.merge("base.json", "new.scene.json", "theirs.json", prefer="theirs")
    merged.save("merged.json")
    assert isinstance(merged.conflicts[0], diorama.Conflict) and json.loads(merged.data) == json.loads(Path("theirs.json").read_text())


def drawing() -> None:
    software: diorama.Device = diorama.devices()[-1]
    assert (software.id, software.problem) == ("software", "")
    game = diorama.Game()
    scene = game.open("studio.scene.json")
    with diorama.Renderer(device="software") as renderer:
        assert renderer.device == software.name
        shot: diorama.Shot = renderer.render(game, size=(8, 8), camera=scene["eye"], rgb_only=False, shadows=False, antialiasing=False, full_detail=True)
    renderer.close()
    shot.save("shot.png", boxes=True)
    assert shot.rgb.shape == (8, 8, 3) and shot.image(boxes=False).size == (8, 8) and shot.nodes[shot.ids[4, 4] - 1] == scene["box"]
    near([shot.depth[4, 4], shot.depth[0, 0], *shot.normals[4, 4]], [2, 0, 0, 0, 1])
    labels: diorama.Labels = shot.labels
    [box] = labels.objects
    assert isinstance(box, diorama.LabelledObject) and list(labels) == [box] and labels.classes == ["crate"] and not labels.orthographic
    assert (box.id, box.address, box.class_name, box.box, box.pixels, box.node) == (1, "box", "crate", (2, 2, 4, 4), 16, scene["box"])
    assert labels.mask.sum() == 16 and labels.class_mask(["a", "crate"]).sum() == 32 and labels.to_json()["camera"]["width"] == 8
    near(labels.K, [[4, 0, 4], [0, 4, 4], [0, 0, 1]])
    near([labels.camera_to_world[2], labels.world_to_camera[2], box.pose[2], box.world_matrix[2]], [[0, 0, 1, 3], [0, 0, -1, 3], [0, 0, -1, 3], [0, 0, 1, 0]])
    near(labels.project(box.bounds[1]), (6, 2))
    assert box.corners.shape == (8, 3)


def vary(scene: diorama.Scene, rng: np.random.Generator) -> object:
    return {"drawn": rng.random()}


def data_set() -> None:
    typed: diorama.dataset.Vary = vary
    assert diorama.dataset.sample("studio.scene.json", typed, number=1, seed=5, size=(8, 8), include=[], device="software").labels.mask.sum() == 16
    with ThreadPoolExecutor(1) as executor:
        path = diorama.dataset.generate("studio.scene.json", vary, out="set", count=2, seed=5, size=(8, 8), classes=["a", "crate"], include=[],
                                        executor=executor, workers=1, device="software", verify=True, progress=False)
    assert path == Path("set/annotations.json") and Path("set/sheet.png").exists() and Image.open("set/images/0000001.png").size == (8, 8)
    assert np.load("set/depths/0000001.npy").dtype == np.float32
    assert [np.array(Image.open(f"set/{kind}/0000001.png")).sum() for kind in ("masks", "classes")] == [16, 32]
    assert json.loads(Path("set/dataset.json").read_text()).items() >= {"seed": 5, "size": [8, 8], "classes": ["a", "crate"]}.items()
    record = json.loads(Path("set/labels/0000001.json").read_text())
    assert record["sample"] == 1 and record["notes"] == {"drawn": np.random.default_rng([5, 1]).random()} and record["camera"]["height"] == 8
    assert record["bytes"]["images"] == Path("set/images/0000001.png").stat().st_size
    mask = {"size": [8, 8], "counts": [18, 4, 4, 4, 4, 4, 4, 4, 18]}
    coco = json.loads(path.read_text())
    assert record["objects"][0]["segmentation"] == mask and [(each["id"], each["name"]) for each in coco["categories"]] == [(1, "a"), (2, "crate")]
    assert coco["images"][1].items() >= {"id": 1, "file_name": "0000001.png", "width": 8, "height": 8}.items()
    promised = {"id": 2, "image_id": 1, "category_id": 2, "bbox": [2, 2, 4, 4], "area": 16, "iscrowd": 0, "segmentation": mask}
    assert coco["annotations"][1].items() >= promised.items()
    raised(diorama.dataset.SampleError, lambda: diorama.dataset.generate("studio.scene.json", lambda scene, rng: 1 / 0, "failed", 1, classes=[], workers=0))


def usd() -> None:
    if find_spec("pxr") is None:
        assert raised(diorama.DioramaError, diorama.usd.require_openusd).code == "no-usd"
        return
    diorama.usd.require_openusd()
    files = diorama.usd.export_stage("studio.scene.json", "studio.usda", args={"lift": 1}, project=".", mode="play", frames=1, seed=0)
    report: diorama.usd.ImportReport = diorama.usd.import_stage(files[0], "back", progress=lambda activity, done, total: None)
    assert report.scene.exists() and report.text and (report.brought, report.left_out) == (report.details["brought"], report.details["leftOut"])
    assert report.warnings == []
    scene = diorama.Game().open(report.scene)
    near(scene["box"].bounds, [[-1, 0, -1], [1, 2, 1]])


if __name__ == "__main__":
    assert diorama.__version__.count(".") == 2
    warnings.simplefilter("ignore", diorama.DioramaWarning)
    Path("studio.scene.json").write_text(STUDIO)
    for part in errors, nodes, playing, editing, drawing, data_set, usd:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
