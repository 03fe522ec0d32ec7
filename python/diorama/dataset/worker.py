"""What runs on a worker. It gets bytes and returns bytes, so it needs no files of the user's."""
from __future__ import annotations

import hashlib
import io
import json
import pickle
import threading
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import pictures
from ..errors import Diagnostic, DioramaWarning, MissingFileError, error_for, failure
from ..game import Game
from ..renderer import Renderer, Shot
from ..scene import Scene
from . import coco

Vary = Callable[[Scene, np.random.Generator], Any]
_PACK = "/dataset/scene.pack"
_INCLUDE_HINT = ". A sample has only the scene's own files, and those that `include` names"


class SampleError(RuntimeError):
    """A sample could not be made. The message has its number, and the worker's traceback."""


@dataclass(frozen=True)
class Job:
    """All that a sample depends on, apart from its number."""
    pack: bytes
    pickled_vary: bytes
    seed: int
    size: tuple[int, int]
    classes: tuple[str, ...]
    device: str | int | None

    @cached_property
    def key(self) -> str:
        settings = repr((self.seed, self.size, self.classes, self.device)).encode()
        return hashlib.sha256(self.pack + self.pickled_vary + settings).hexdigest()


class Sample(NamedTuple):
    number: int
    files: dict[str, bytes]
    """By the names of their folders."""
    warnings: list[Diagnostic]


class Stage:
    """A job's scene, which stays open from one sample to the next."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.game = Game._with_files({_PACK: job.pack})
        self.scene = Scene(self.game, self.game._session.open(_PACK, {}))

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.job.device)

    def arrange(self, number: int) -> Any:
        """Brings the scene into the state of one sample, and returns what the user's function does."""
        self.game.mode = "edit"
        while self.game.history:
            self.game.undo()
        self.game.reset()
        self.game.listen()
        self.game.take_events()
        self.game.mode = "play"
        # A fresh copy, so that nothing that the function has captured carries over from another sample.
        vary: Vary = pickle.loads(self.job.pickled_vary)
        try:
            notes = vary(self.scene, np.random.default_rng([self.job.seed, number]))
        except MissingFileError as error:
            raise error_for([replace(each, message=each.message + _INCLUDE_HINT) for each in error.diagnostics]) from error
        return notes

    def shoot(self) -> Shot:
        shot = self.renderer.render(self.game, self.job.size)
        self.game.check()
        if nameless := [each for each in shot.labels if not each.class_name]:
            raise failure("bad-value", f'the Label of {nameless[0].address} has no "class"')
        return shot

    def make(self, number: int) -> Sample:
        notes = self.arrange(number)
        shot = self.shoot()
        labels = shot.labels
        if len(labels) > 0xFFFF:
            raise failure("limit", "a mask holds at most 65,535 objects")
        record = {"sample": number, **labels.to_json(), "notes": notes}
        del record["classes"]
        for entry in record["objects"]:
            entry["segmentation"] = coco.run_lengths(labels.mask, entry["id"], entry["box"])
        depth = io.BytesIO()
        np.save(depth, shot.depth)
        files = {
            "images": pictures.png(shot.rgb),
            "depths": depth.getvalue(),
            "masks": pictures.png(labels.mask.astype(np.uint16)),
            "classes": pictures.png(labels.class_mask(self.job.classes).astype(np.uint16)),
        }
        record["bytes"] = {kind: len(data) for kind, data in files.items()}
        files["labels"] = json.dumps(record, default=_as_json, allow_nan=False).encode() + b"\n"
        return Sample(number, files, self.game.diagnostics())


def _as_json(value: object) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    raise TypeError(f"what the function returns is saved as JSON, which cannot hold {value!r}")


# Each of a worker's threads has a stage of its own.
_local = threading.local()


def make_samples(key: str, job: Job | None, numbers: list[int], attempt: int) -> list[Sample] | SampleError | None:
    """None asks for the job, which is sent only to those that lack it.

    A sample's failure is returned, to tell it from that of the worker. `attempt` keeps an executor from answering a
    second try with the result of the first.
    """
    stage: Stage | None = getattr(_local, "stage", None)
    samples: list[Sample] = []
    try:
        if stage is None or stage.job.key != key:
            if job is None:
                return None
            stage = _local.stage = Stage(job)
        with warnings.catch_warnings():
            # They go back with each sample, for the caller to show once.
            warnings.simplefilter("ignore", DioramaWarning)
            for number in numbers:
                samples.append(stage.make(number))
    except Exception:
        _local.stage = None
        return SampleError(f"sample {numbers[len(samples)]} failed:\n{traceback.format_exc()}")
    return samples
