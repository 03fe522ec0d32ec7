import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client
from numpy.testing import assert_array_equal
from PIL import Image

import diorama
from diorama import dataset

WAREHOUSE = runpy.run_path("examples/warehouse/generate.py")
COUNT, SIZE = 40, (128, 96)
OPTIONS = {"size": SIZE, "seed": 5, "include": WAREHOUSE["PREFABS"], "device": "software"}


def generate(out, count=COUNT, vary=WAREHOUSE["vary"], **options):
    return dataset.generate(WAREHOUSE["SCENE"], vary, out, count, **{**OPTIONS, **options})


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def assert_same(folder, other):
    ours, theirs = files_in(folder), files_in(other)
    assert [name for name in sorted({*ours, *theirs}) if ours.get(name) != theirs.get(name)] == []


@pytest.fixture(scope="module")
def by_one_process(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("dataset"), workers=0).parent


def test_the_annotations_are_coco_and_agree_with_the_masks(by_one_process):
    coco = json.loads((by_one_process / "annotations.json").read_text())
    assert set(coco) == {"info", "licenses", "images", "annotations", "categories"}
    assert [(each["id"], each["name"]) for each in coco["categories"]] == [(1, "box"), (2, "drum"), (3, "shelf")]
    assert [each["id"] for each in coco["annotations"]] == list(range(1, len(coco["annotations"]) + 1))
    assert len(coco["images"]) == COUNT and len(coco["annotations"]) > 10 * COUNT
    for image in coco["images"]:
        assert Image.open(by_one_process / "images" / image["file_name"]).size == (image["width"], image["height"]) == SIZE
        mask, classes = (np.asarray(Image.open(by_one_process / kind / image["file_name"])) for kind in ("masks", "classes"))
        own = [each for each in coco["annotations"] if each["image_id"] == image["id"]]
        assert len(own) == mask.max()
        for number, annotation in enumerate(own, 1):
            assert set(annotation) == {"id", "image_id", "category_id", "bbox", "area", "iscrowd", "segmentation"}
            counts = annotation["segmentation"]["counts"]
            decoded = np.repeat(np.arange(len(counts)) % 2, counts).reshape(annotation["segmentation"]["size"], order="F")
            assert_array_equal(decoded, mask == number)
            rows, columns = np.nonzero(decoded)
            assert annotation["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
            assert annotation["area"] == len(rows) and set(classes[rows, columns]) == {annotation["category_id"]}


def test_a_sample_depends_on_the_seed_and_its_number_alone(by_one_process):
    shot = dataset.sample(WAREHOUSE["SCENE"], WAREHOUSE["vary"], 23, **OPTIONS)
    assert_array_equal(shot.rgb, Image.open(by_one_process / "images/0000023.png"))
    assert_array_equal(shot.depth, np.load(by_one_process / "depths/0000023.npy"))
    saved = json.loads((by_one_process / "labels/0000023.json").read_text())
    assert [each.address for each in shot.labels] == [each["address"] for each in saved["objects"]]
    assert 25 <= saved["notes"]["sun_elevation"] <= 75
    assert (dataset.sample(WAREHOUSE["SCENE"], WAREHOUSE["vary"], 23, **{**OPTIONS, "seed": 6}).rgb != shot.rgb).any()


def test_nothing_that_one_sample_does_reaches_the_next(write, tmp_path):
    write("a.lua", "local n = 0 return { update = function(self) n = n + 1; self.node.position = { n / 9, game.input.down('w') and 1 or 0, math.random() } end }")
    label = {"Label": {"class": "a"}}
    path = write("s.json", {"a": {"mesh": {"kind": "box"}, "scale": {"$param": "size"}, "components": {"A": {}, **label}},
                            "b": {"mesh": {"kind": "sphere"}, "position": [0, 2, 0]},
                            "one": {"camera": {}, "position": [0, 0, 9]}, "two": {"camera": {}, "position": [2, 0, 9]}},
                 params={"size": 1}, scripts={"A": "a.lua"})
    calls = []

    def vary(scene, rng):
        calls.append(0)
        game = scene.game
        for change in (lambda: scene.edit.set("/", "env.background", rng.random(3)), lambda: scene["b"].remove(),
                       lambda: setattr(scene, "args", {"size": 2}), lambda: setattr(game, "camera", scene["two"]),
                       lambda: game.press("w"), lambda: game.listen("x"),
                       lambda: scene.spawn("c", mesh={"kind": "cone"}, position=(-2, 0, 0), components=label),
                       lambda: scene.spawn(mesh={"kind": "ramp"}, position=(-2, 2, 0), components=label)):
            if rng.random() < 0.5:
                change()
        game.emit("x")
        heard = len(game.take_events())
        game.step(3)
        return [len(calls), game.time, heard]

    dataset.generate(path, vary, tmp_path / "in order", 12, size=(48, 32), workers=0)
    for number in reversed(range(12)):
        (tmp_path / f"in order/labels/{number:07}.json").rename(tmp_path / "first.json")
        picture = (tmp_path / f"in order/images/{number:07}.png").read_bytes()
        with ThreadPoolExecutor(1) as fresh:
            dataset.generate(path, vary, tmp_path / "in order", 12, size=(48, 32), executor=fresh, verify=False)
        assert (tmp_path / f"in order/labels/{number:07}.json").read_text() == (tmp_path / "first.json").read_text()
        assert (tmp_path / f"in order/images/{number:07}.png").read_bytes() == picture


def test_processes_give_the_same_bytes_though_one_is_killed(by_one_process, tmp_path):
    out, marker, plain = tmp_path / "out", tmp_path / "killed", WAREHOUSE["vary"]

    def vary(scene, rng):
        if (out / "labels/0000009.json").exists() and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return plain(scene, rng)

    generate(out, vary=vary, workers=2)
    assert marker.exists()
    assert_same(out, by_one_process)


def test_an_interrupted_run_goes_on(by_one_process, tmp_path):
    out = shutil.copytree(by_one_process, tmp_path / "out")
    for name in ("annotations.json", "labels/0000003.json", "images/0000030.png"):
        (out / name).unlink()
    (out / "depths/0000011.npy").write_bytes(b"")
    os.truncate(out / "masks/0000012.png", 60)
    shutil.copy(out / "labels/0000001.json", out / "labels/0000020.json")
    (out / "labels/0000021.json").write_text("{}")
    (out / "labels/.0000003.json.part").write_text("{")
    kept = (out / "images/0000004.png").stat().st_ino
    with ThreadPoolExecutor(2) as threads:
        generate(out, executor=threads)
    assert_same(out, by_one_process)
    assert (out / "images/0000004.png").stat().st_ino == kept


def test_a_folder_is_never_mixed_or_overwritten(by_one_process, tmp_path):
    out = shutil.copytree(by_one_process, tmp_path / "out")
    for change, cause in [({"seed": 6}, "another seed"), ({"size": (8, 8)}, "another size"),
                          ({"classes": ["shelf", "box", "drum"]}, "another classes"), ({"vary": lambda scene, rng: None}, "differently")]:
        with pytest.raises(diorama.DioramaError, match=cause):
            generate(out, COUNT + 1, workers=0, **change)
    assert_same(out, by_one_process)
    with pytest.raises(diorama.DioramaError, match="neither empty nor a data set"):
        generate(tmp_path, workers=0)


def test_a_second_run_on_a_folder_is_refused(tmp_path):
    class Meanwhile(ThreadPoolExecutor):
        def submit(self, *arguments):
            with pytest.raises(diorama.DioramaError, match="locked"):
                generate(tmp_path, 1, seed=9, workers=0)
            return super().submit(*arguments)

    with Meanwhile(1) as executor:
        generate(tmp_path, 1, executor=executor)
    assert json.loads((tmp_path / "dataset.json").read_text())["seed"] == 5


def test_a_texture_that_vary_names_is_drawn_or_missed(write, tmp_path):
    (tmp_path / "scenes").mkdir()
    write("diorama.project.json", "{}")
    Image.new("RGB", (2, 2), (0, 255, 0)).save(tmp_path / "green.png")
    path = write("scenes/s.json", {"a": {"mesh": {"kind": "box"}, "material": {"unlit": True}}})
    for field, value in (("material.map", "../green.png"), ("material", {"map": diorama.asset("../green.png")})):
        def vary(scene, rng):
            scene["a"][field] = value

        assert dataset.sample(path, vary, size=(9, 9), include=["../green.png"]).rgb[4, 4].tolist() == [0, 255, 0]
        with pytest.raises(FileNotFoundError, match="include"):
            dataset.sample(path, vary, size=(9, 9))


def test_a_failing_sample_is_named_and_a_deadly_one_is_given_up(tmp_path):
    with pytest.raises(dataset.SampleError, match=r"(?s)sample 0 failed.*test_dataset.py.*nobody"):
        generate(tmp_path, 1, lambda scene, rng: scene["nobody"], classes=[], workers=1)
    with pytest.raises(dataset.SampleError, match="'shelf'; add that to `classes`"):
        generate(tmp_path, 1, lambda scene, rng: None, classes=["box"], workers=0)
    with pytest.raises(dataset.SampleError, match="no worker could make"):
        generate(tmp_path, 1, lambda scene, rng: os._exit(1), classes=[], workers=1)
    with pytest.raises(diorama.DioramaError, match="include"):
        generate(tmp_path, 1, include=[], workers=0)


def test_dask_gives_the_same_bytes_though_a_worker_is_killed_half_way(by_one_process, tmp_path):
    out, address_file = tmp_path / "out", tmp_path / "scheduler.json"

    def start(program, *options):
        # In a folder of their own, where they find none of the scene's files.
        return subprocess.Popen([sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", "127.0.0.1", "--no-dashboard",
                                 "--dashboard-address", "127.0.0.1:0", "--scheduler-file", address_file, *options], cwd=tmp_path)

    processes = [start("scheduler", "--port", "0"), *(start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2))]
    finished_at_the_kill, over = [], threading.Event()

    def kill_half_way():
        while not over.is_set() and (finished := len(list(out.glob("labels/*.json")))) < COUNT / 2 - 4:
            time.sleep(0.002)
        processes[1].kill()
        finished_at_the_kill.append(finished)

    killer = threading.Thread(target=kill_half_way)
    try:
        with Client(scheduler_file=str(address_file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            killer.start()
            generate(out, executor=client.get_executor(), workers=2)
            assert len(client.scheduler_info()["workers"]) == 1
    finally:
        over.set()
        for process in processes:
            process.kill()
            process.wait()
    assert 0 < finished_at_the_kill[0] < COUNT
    assert_same(out, by_one_process)
