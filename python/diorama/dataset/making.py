"""The calls that users make."""
from __future__ import annotations

import hashlib
import inspect
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
from joblib import cpu_count
from tqdm import tqdm

from ..errors import failure, warn_of
from ..game import Game
from ..renderer import Shot
from ..values import Pathish
from .folder import Folder
from .spreading import InThisProcess, OwnProcesses, spread
from .worker import Job, Stage, Vary

# Without `classes`, those that occur in this many samples are taken to be all.
_SCOUTED_SAMPLES = 8


def _pickled(vary: Vary) -> bytes:
    """With what it needs of its own module, which a worker on another machine cannot import."""
    module = inspect.getmodule(getattr(vary, "func", vary))
    if module is None or module.__name__ in cloudpickle.cloudpickle.list_registry_pickle_by_value():
        return bytes(cloudpickle.dumps(vary))
    cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(vary))
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _job(scene: Pathish, vary: Vary, seed: int, size: tuple[int, int], include: Iterable[Pathish], device: str | int | None) -> Job:
    if seed < 0 or len(size) != 2 or min(size) < 1:
        raise failure("bad-value", "the seed must be 0 or more, and the size a positive width and height")
    with Game(mode="edit") as game:
        opened = game.open(scene)
        game.check()
        pack = Path(scene).read_bytes() if os.fspath(scene).endswith(".pack") else opened._packed(include)
    return Job(pack, _pickled(vary), int(seed), (int(size[0]), int(size[1])), (), device)


def _scout_classes(job: Job) -> list[str]:
    stage, found = Stage(job), set[str]()
    for number in range(_SCOUTED_SAMPLES):
        stage.arrange(number)
        found.update(node["components.Label.class"] or "" for node in stage.scene.with_component("Label"))
    return sorted(found - {""})


def _settings(job: Job, earlier: dict[str, Any] | None, classes: Sequence[str] | None, folder: Folder) -> dict[str, Any]:
    if isinstance(classes, str) or (classes is not None and len(set(classes)) < len(classes)):
        raise failure("bad-value", "`classes` is a list of names, each once")
    if classes is None:
        classes = earlier["classes"] if earlier else _scout_classes(job)
    settings: dict[str, Any] = {"scene": hashlib.sha256(job.pack).hexdigest(), "seed": job.seed, "size": list(job.size), "classes": list(map(str, classes))}
    # Further classes change no number that the finished samples use.
    if earlier and settings["classes"][:len(earlier["classes"])] == earlier["classes"]:
        earlier = {**earlier, "classes": settings["classes"]}
    if changed := [key for key in settings if earlier and earlier.get(key) != settings[key]]:
        raise failure("file-exists", f"this data set was begun with another {' and '.join(changed)}; "
                      "choose a new folder, or delete this one", str(folder.root))
    return settings


def sample(scene: Pathish, vary: Vary, number: int = 0, *, seed: int = 0, size: tuple[int, int] = (640, 480),
           include: Iterable[Pathish] = (), device: str | int | None = None) -> Shot:
    """Draws one sample in this process, exactly as `generate` would. Use it to try out `vary`, or to debug it."""
    stage = Stage(_job(scene, vary, seed, size, include, device))
    stage.arrange(number)
    shot = stage.shoot()
    # The shot's nodes last as long as their game.
    shot._parts["game"] = stage.game
    return shot


def generate(scene: Pathish, vary: Vary, out: Pathish, count: int, *, seed: int = 0, size: tuple[int, int] = (640, 480),
             classes: Sequence[str] | None = None, include: Iterable[Pathish] = (), executor: Executor | None = None,
             workers: int | None = None, device: str | int | None = None, verify: bool = True, progress: bool = True) -> Path:
    """Writes `count` samples of a scene into the folder `out`, and returns the path of their COCO annotations.

    Each sample starts from the scene as it is on disk. `vary(scene, rng)` changes it, with all its chance from `rng`,
    and then it is drawn; so sample N depends on `seed` and N alone. What `vary` returns is saved as the sample's notes.
    A run goes on from the samples that `out` already has.

    classes:  The class names, in the order of their numbers. By default, those of the first samples, sorted.
    include:  Files that `vary` spawns and the scene does not use, by their paths from the scene's folder.
    executor: Where the work is done, such as `Client.get_executor()` of Dask. By default, processes on this machine.
    workers:  How many processes to start, by default one for each core; 0 works in this process. With an
              executor, how many workers to keep busy, by default 32.
    device:   As for `Renderer`.
    verify:   Whether a run that goes on first makes one finished sample again, and stops if that comes out differently.
    progress: Whether to show a bar on a terminal.
    """
    if count < 1 or (workers or 0) < 0:
        raise failure("bad-value", "the count must be 1 or more, and the workers 0 or more")
    job, folder = _job(scene, vary, seed, size, include, device), Folder(Path(out))
    with ExitStack() as stack:
        stack.enter_context(folder.held())
        earlier = folder.settings()
        finished = bytes(map(folder.has, range(count))) if earlier else bytes(count)
        settings = _settings(job, earlier if folder.has_any() else None, classes, folder)
        job = replace(job, classes=tuple(settings["classes"]))
        if executor is None:
            workers = cpu_count() if workers is None else workers
            executor = stack.enter_context(OwnProcesses(workers) if workers else InThisProcess())
        at_once = max(1, 2 * (32 if workers is None else workers))
        if verify and any(finished) and not all(map(folder.holds, spread(job, [finished.index(1)], executor, 1))):
            raise failure("file-exists", f"sample {finished.index(1)} now comes out differently, so the function, Diorama or the "
                          "device has changed; choose a new folder, or pass verify=False to mix the two", str(folder.root))
        folder.begin(settings)
        bar = stack.enter_context(tqdm(total=count, initial=sum(finished), unit="sample", disable=None if progress else True))
        missing = (number for number in range(count) if not finished[number])
        for made in stack.enter_context(closing(spread(job, missing, executor, at_once))):
            folder.write(made)
            warn_of(made.warnings)
            bar.update()
        folder.write_sheet(count, job.classes)
        folder.write_annotations(count, settings)
    return folder.root / "annotations.json"
