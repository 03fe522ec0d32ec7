"""A data set's files."""
import fcntl
import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .. import pictures
from ..errors import failure
from . import coco
from .worker import Sample

# In the order of writing. A sample is whole once it has its labels.
_ENDINGS = {"images": ".png", "depths": ".npy", "masks": ".png", "classes": ".png", "labels": ".json"}
_SHEET_SAMPLES, _SHEET_CELL, _SHEET_GAP = 16, 400, 4


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    """An interrupted write leaves only a hidden file, which the next one replaces."""
    unfinished = path.with_name(f".{path.name}.part")
    with unfinished.open("wb") as file:
        file.writelines(pieces)
    os.replace(unfinished, path)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._manifest = root / "dataset.json"

    def path(self, kind: str, number: int) -> Path:
        return self.root / kind / f"{number:07}{_ENDINGS[kind]}"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Makes the folder, and keeps other runs out of it."""
        self.root.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.root, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise failure("locked", "another run is writing this data set; wait for it, or choose another folder", str(self.root)) from None
            yield
        finally:
            os.close(descriptor)

    def settings(self) -> dict[str, Any] | None:
        """Those of the run that began this folder; None if it is new."""
        if self._manifest.exists():
            return self._read(self._manifest)
        if any(not entry.name.startswith(".") for entry in self.root.iterdir()):
            raise failure("file-exists", "this folder is neither empty nor a data set; choose another", str(self.root))
        return None

    def begin(self, settings: dict[str, Any]) -> None:
        _replace(self._manifest, [json.dumps(settings, indent=2).encode(), b"\n"])
        for kind in _ENDINGS:
            (self.root / kind).mkdir(exist_ok=True)

    def has(self, number: int) -> bool:
        """A power cut may leave a file cut short, and a user may delete one."""
        try:
            record = json.loads(self.path("labels", number).read_bytes())
            sizes = {kind: self.path(kind, number).stat().st_size for kind in _ENDINGS if kind != "labels"}
            return bool(record["sample"] == number and record["bytes"] == sizes)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return False

    def has_any(self) -> bool:
        return any((self.root / "labels").glob("[0-9]*"))

    def holds(self, sample: Sample) -> bool:
        return all(self.path(kind, sample.number).read_bytes() == data for kind, data in sample.files.items())

    def write(self, sample: Sample) -> None:
        for kind in _ENDINGS:
            _replace(self.path(kind, sample.number), [sample.files[kind]])

    @staticmethod
    def _read(path: Path) -> dict[str, Any]:
        try:
            data: dict[str, Any] = json.loads(path.read_bytes())
        except ValueError as error:
            raise failure("syntax", f"this file is damaged ({error}); restore it, or choose a new folder", str(path)) from None
        return data

    def _record(self, number: int) -> dict[str, Any]:
        return self._read(self.path("labels", number))

    def write_annotations(self, count: int, settings: dict[str, Any]) -> None:
        pieces = coco.document(count, settings["size"], settings["classes"], lambda number: self.path("images", number).name, self._record)
        _replace(self.root / "annotations.json", (piece.encode() for piece in pieces))

    def write_sheet(self, count: int, classes: Sequence[str]) -> None:
        """The first samples side by side, with their boxes."""
        cells = []
        for number in range(min(count, _SHEET_SAMPLES)):
            with Image.open(self.path("images", number)) as image:
                boxes = [(entry["class"], entry["box"]) for entry in self._record(number)["objects"]]
                cells.append(pictures.with_boxes(np.asarray(image), boxes, classes, _SHEET_CELL / max(image.size)))
        columns = math.ceil(math.sqrt(len(cells)))
        width, height = (side + _SHEET_GAP for side in cells[0].size)
        sheet = Image.new("RGB", (columns * width + _SHEET_GAP, math.ceil(len(cells) / columns) * height + _SHEET_GAP), "white")
        for index, cell in enumerate(cells):
            sheet.paste(cell, (index % columns * width + _SHEET_GAP, index // columns * height + _SHEET_GAP))
        _replace(self.root / "sheet.png", [pictures.png(sheet)])
