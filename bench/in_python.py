"""`in_python.py DIORAMA SCENES [--blender]` prints a JSON line for each measure of the Python package."""
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

import diorama
from diorama import dataset

BENCH = Path(__file__).resolve().parent
WAREHOUSE = runpy.run_path(str(BENCH.parent / "examples/warehouse/generate.py"))
SIZE = (640, 480)
SAMPLES = 200
MANY_SAMPLES = 10_000


def report(workload: str, measure: str, value: float, unit: str, **bounds: float) -> None:
    print(json.dumps({"peer": "diorama", "workload": workload, "measure": measure, "value": value, "unit": unit, **bounds}), flush=True)


def milliseconds(work: Callable[[], object], runs: int = 1) -> float:
    """The least of the runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return min(times)


def measure_positions(scenes: Path) -> None:
    scene = diorama.Game().open(scenes / "flat.scene.json")
    boxes = scene.roots
    positions = np.array([(i, 1, 2) for i in range(len(boxes))], dtype=np.float32)

    def move() -> None:
        boxes.positions = positions
        scene.game.step()

    report("flat", "positions_in_python_wall", milliseconds(move, 50), "ms")
    assert boxes[-1].world_position[0] == 99_999


def measure_pictures(program: str, scratch: Path, with_blender: bool) -> None:
    """One settled sample is drawn again and again, so that only the labelled picture is timed."""
    scene = diorama.Game().open(WAREHOUSE["SCENE"])
    WAREHOUSE["vary"](scene, np.random.default_rng(1))
    still = scratch / "still.scene.json"
    scene.save_to(still)
    command = [program, "render", str(still), "--size", "640x480", "--device", "software", "-o", "a.png", "--depth", "a.npy",
               "--labels", "a.json", "--mask", "mask.png", "--class-mask", "classes.png"]
    by_process = milliseconds(lambda: subprocess.run(command, cwd=scratch, check=True), 10)

    def move_camera(opened: diorama.Scene, rng: np.random.Generator) -> None:
        opened["view"].position += rng.normal(0, 0.1, 3)

    by_package = milliseconds(lambda: dataset.generate(still, move_camera, scratch / "still", SAMPLES, size=SIZE, device="software")) / SAMPLES
    report("warehouse", "picture_by_process_wall", by_process, "ms")
    report("warehouse", "picture_wall", by_package, "ms")
    report("warehouse", "process_over_picture", by_process / by_package, "ratio", atLeast=3)
    if not with_blender:
        return
    scene.export(scratch / "still.glb")
    # Debian's Blender takes its modules from the first Python on PATH.
    path = f"PATH={Path(sys.executable).parent}:{os.environ['PATH']}"
    printed = subprocess.run(["env", path, "xvfb-run", "-a", "blender", "--background", "--factory-startup",
                              "--python-exit-code", "1", "--python", str(BENCH / "peers/eevee.py")],
                             cwd=scratch, check=True, stdout=subprocess.PIPE, text=True).stdout
    by_eevee = min(float(line.split()[1]) for line in printed.splitlines() if line.startswith("milliseconds "))
    report("warehouse", "picture_by_eevee_wall", by_eevee, "ms")
    report("warehouse", "eevee_over_picture", by_eevee / by_package, "ratio", atLeast=10)


def measure_samples(scratch: Path) -> None:
    options = {"include": WAREHOUSE["PREFABS"], "device": "software"}
    whole = milliseconds(lambda: dataset.generate(WAREHOUSE["SCENE"], WAREHOUSE["vary"], scratch / "varied", SAMPLES, size=SIZE, **options))
    report("warehouse", "varied_sample_wall", whole / SAMPLES, "ms")

    drop_box = WAREHOUSE["drop_box"]

    def vary_and_weigh(scene: diorama.Scene, rng: np.random.Generator) -> int:
        for _ in range(10):
            drop_box(scene, rng, rng.normal(), 0.3, rng.normal(2))
        scene["left"].args = {"width": rng.uniform(2, 3)}
        scene.game.step()
        return int(Path("/proc/self/statm").read_text().split()[1])

    out = scratch / "many"
    dataset.generate(WAREHOUSE["SCENE"], vary_and_weigh, out, MANY_SAMPLES, size=(32, 24), workers=0, **options)
    early, late = (json.loads((out / f"labels/{number - 1:07}.json").read_text())["notes"] for number in (1000, MANY_SAMPLES))
    report("warehouse", "memory_growth", late / early, "ratio", atMost=1.1)


def main() -> None:
    # The scratch copy is outside the project, and glTF holds no components.
    warnings.filterwarnings("ignore", r".*\[(outside-project|not-exported)\]")
    measure_positions(Path(sys.argv[2]))
    with tempfile.TemporaryDirectory() as scratch:
        measure_pictures(sys.argv[1], Path(scratch), "--blender" in sys.argv)
        measure_samples(Path(scratch))


if __name__ == "__main__":
    main()
