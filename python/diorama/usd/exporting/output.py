"""The files of an export: OUT and the folder beside it, or one .usdz package."""
import os
import re
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from pxr import Sdf, Usd

from ... import _core
from ...errors import failure
from .prims import REFERENCE, Layer, Prim
from .writing import LayerWriter

ENDINGS = (".usda", ".usdc", ".usd", ".usdz")
_IMAGES = "textures"


def _layers_used_by(main: Layer) -> list[Layer]:
    found = {main: None}
    waiting: list[Prim] = []

    def add(layer: Layer) -> None:
        waiting.extend((layer.root, *(prim for choices in layer.variants.values() for prim in choices.values())))

    add(main)
    while waiting:
        prim = waiting.pop()
        waiting.extend(prim.children.values())
        if (layer := prim.fields.get(REFERENCE)) is not None and layer not in found:
            found[layer] = None
            add(layer)
    return list(found)


def _stage(main: Layer, main_name: str, folder: str, staging: Path) -> list[str]:
    """Writes the files below `staging`, and lists them with the main layer first."""
    def file_of(layer: Layer) -> str:
        # The binary form stores equal arrays once, and a model often draws one mesh many times.
        return layer.name + (".usdc" if layer.is_model else Path(main_name).suffix.lower())

    (staging / folder / _IMAGES).mkdir(parents=True)
    names, images = [], {}
    for layer in _layers_used_by(main):
        start = f"./{folder}" if layer is main else "."
        writer = LayerWriter(layer, lambda other: f"{start}/{file_of(other)}", f"{start}/{_IMAGES}")
        # OpenUSD reads some letters in a file's name as syntax, so it never sees the one that the user chose.
        exported = staging / folder / file_of(layer)
        if not writer.write().Export(str(exported)):
            raise failure("write-failed", "OpenUSD cannot write this layer", str(exported))
        names.append(main_name if layer is main else f"{folder}/{file_of(layer)}")
        exported.rename(staging / names[-1])
        images.update({f"{folder}/{_IMAGES}/{image.file_name}": image for image in writer.images})
    for name, image in images.items():
        (staging / name).write_bytes(image.file())
    return names + sorted(images)


def _package(staging: Path, names: list[str], package: Path) -> None:
    # Older versions of OpenUSD have the class in Usd.
    writer = (getattr(Sdf, "ZipFileWriter", None) or Usd.ZipFileWriter).CreateNew(str(package))
    # A zip file holds local times. This is the same one in every time zone.
    moment = time.mktime((2000, 1, 1, 12, 0, 0, 0, 0, -1))
    for name in names:
        os.utime(staging / name, (moment, moment))
        writer.AddFile(str(staging / name), name)
    if not writer.Save():
        raise failure("write-failed", "OpenUSD cannot write the package", str(package))


def _file_identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def check_output(output: Path) -> None:
    if output.suffix.lower() not in ENDINGS:
        raise failure("bad-value", f"the name of a USD file ends in {', '.join(ENDINGS[:-1])} or {ENDINGS[-1]}", str(output))
    if not output.parent.is_dir():
        raise failure("write-failed", "its folder does not exist; make that first", str(output))
    if output.is_dir():
        raise failure("write-failed", "it is a folder; name another output", str(output))


def write_files(main: Layer, output: Path, sources: Iterable[str]) -> list[Path]:
    """Returns what it wrote, `output` first. It writes nothing if any of those is one of the sources."""
    folder = re.sub(r"[^\w.-]", "_", output.name) + ".layers"
    try:
        with tempfile.TemporaryDirectory(prefix="diorama-usd-") as temporary:
            staging = Path(temporary)
            if output.suffix.lower() == ".usdz":
                _package(staging, _stage(main, f"{main.name}.usdc", "layers", staging), staging / "package.usdz")
                files = {output: staging / "package.usdz"}
            else:
                files = {output.parent / name: staging / name for name in _stage(main, output.name, folder, staging)}
            in_use = set(map(_file_identity, sources)) - {None}
            for path in files:
                if _file_identity(path) in in_use:
                    raise failure("write-failed", "the scene uses this file, so it is not replaced; name another output", str(path))
            for path, staged in reversed(files.items()):
                path.parent.mkdir(parents=True, exist_ok=True)
                _core.write_file(str(path), staged.read_bytes())
    except OSError as error:
        raise failure("write-failed", f"cannot write it: {error.strerror}", str(error.filename or output)) from None
    return list(files)
