# generate.py
import sys
from pathlib import Path

import numpy as np

import diorama

SCENE = Path(__file__).parent / "warehouse.scene.json"
PREFABS = ["box.scene.json", "drum.scene.json"]


def drop_box(scene: diorama.Scene, rng: np.random.Generator, x: float, y: float, z: float) -> None:
    args = {"size": rng.uniform(0.25, 0.55, 3), "paint": np.array([0.74, 0.55, 0.34]) * rng.uniform(0.7, 1.2)}
    scene.spawn(prefab="box.scene.json", args=args, position=(x, y, z), euler_angles=(0, rng.uniform(-25, 25), 0))


def vary(scene: diorama.Scene, rng: np.random.Generator) -> dict[str, float]:
    for shelf in scene.tagged("shelf"):
        width, gap = rng.uniform(1.9, 2.8), rng.uniform(0.75, 1)
        shelf.args = {"width": width, "gap": gap, "paint": rng.uniform(0.1, 0.7, 3)}
        for level in range(3):
            for x in np.array([-0.3, 0, 0.3]) * width + shelf.position[0]:
                if rng.random() < 0.6:
                    drop_box(scene, rng, x, 0.5 + level * gap, 0)

    # These fall on top of each other.
    for i in range(rng.integers(2, 8)):
        drop_box(scene, rng, rng.normal(0, 0.4), 0.4 + 0.6 * i, rng.normal(1.7, 0.2))
    for x in rng.choice([-2.6, -1.8, 1.8, 2.6], rng.integers(0, 3), replace=False):
        scene.spawn(prefab="drum.scene.json", args={"paint": rng.uniform(0.1, 0.8, 3)}, position=(x, 0.5, rng.uniform(1, 2)))
    scene.game.step(100)

    elevation = rng.uniform(25, 75)
    scene["sun"].euler_angles = (-elevation, rng.uniform(-70, 70), 0)
    scene["sun"]["light.intensity"] = rng.uniform(1, 4)
    scene["sun"]["light.color"] = (1, rng.uniform(0.88, 1), rng.uniform(0.7, 1))
    scene["view"].position = rng.uniform((-3, 1, 4), (3, 3, 6))
    scene["view"].look_at(rng.normal((0, 1, 0.5), 0.25))
    return {"sun_elevation": elevation}


if __name__ == "__main__":
    diorama.dataset.generate(SCENE, vary, sys.argv[1], int(sys.argv[2]), include=PREFABS)
