"""Drawing a game, with no display and with or without a GPU."""
from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import _core, pictures
from .errors import warn_of
from .game import Game
from .labels import Labels
from .node import Node, Nodes, ref_of
from .scene import Scene
from .values import Floats, Pathish


@dataclass(frozen=True)
class Device:
    """A GPU or the software rasteriser. `Renderer` takes its `id`, and `problem` says why it cannot draw."""
    id: str
    name: str
    problem: str


def devices() -> list[Device]:
    """The GPUs, and then the software rasteriser."""
    return [Device(*device) for device in _core.devices()]


class Shot:
    """One picture, as arrays whose first row is the top. A notebook shows it."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self._parts = parts

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            raise AttributeError("this shot has only `rgb`, since it was drawn with rgb_only=True")
        return self._parts[name]

    @cached_property
    def rgb(self) -> NDArray[np.uint8]:
        """(height, width, 3), in sRGB."""
        return np.array(Image.fromarray(self._parts["rgba"]).convert("RGB"))

    @property
    def depth(self) -> Floats:
        """(height, width): metres along the view's axis, and 0 where there is no surface."""
        return np.asarray(self._part("depth"))

    @property
    def normals(self) -> Floats:
        """(height, width, 3): unit vectors in world space, and zero where there is no surface."""
        return np.asarray(self._part("normals"))

    @property
    def ids(self) -> NDArray[np.uint32]:
        """(height, width): 0 where there is no surface, or else one more than an index into `nodes`."""
        return np.asarray(self._part("ids"))

    @property
    def nodes(self) -> Nodes:
        """The nodes whose meshes are seen."""
        return Nodes(self._part("nodes"))

    @cached_property
    def labels(self) -> Labels:
        """The objects that have a `Label`, with masks, boxes and poses; and the camera's intrinsics."""
        return Labels(self._part("labels"), self._part("mask"), Nodes(self._part("objects")))

    def image(self, *, boxes: bool = False) -> Any:
        """As one of Pillow's images; with `boxes`, those of the labelled objects are drawn on it."""
        if not boxes:
            return Image.fromarray(self.rgb)
        return pictures.with_boxes(self.rgb, [(each.class_name, each.box) for each in self.labels], self.labels.classes)

    def save(self, path: Pathish, *, boxes: bool = False) -> None:
        """Writes the picture, in the format that the file's ending names."""
        self.image(boxes=boxes).save(path)

    def __repr__(self) -> str:
        height, width, _ = self._parts["rgba"].shape
        return f"<Shot {width}x{height}>"

    def _repr_png_(self) -> bytes:
        return pictures.png(self.rgb)


class Renderer:
    """Keep one and draw with it many times: it uploads only what has changed. Give each game its own."""

    def __init__(self, device: str | int | None = None) -> None:
        """`device` is a GPU's number or "software". By default it is the first GPU that works, or else software."""
        self._renderer = _core.Renderer("" if device is None else str(device))
        name, problems = self._renderer.about()
        self.device = name
        """The name of the device that draws."""
        warn_of(problems)

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the device's memory."""
        self._renderer.close()

    def render(self, game: Game | Scene, size: tuple[int, int] = (1280, 720), *, camera: Node | None = None,
               rgb_only: bool = False, shadows: bool = True, antialiasing: bool = True, full_detail: bool = False) -> Shot:
        """Draws the game as it is now, at a size of (width, height). The picture depends on no earlier one.

        `rgb_only` leaves out depths, ids, normals and labels, which take a pass of their own. `full_detail` draws
        small and distant meshes in full, as that pass always does.
        """
        session = (game.game if isinstance(game, Scene) else game)._session
        width, height = size
        parts = self._renderer.render(session, width, height, ref_of(camera), not rgb_only, shadows, antialiasing, full_detail)
        warn_of(session.take_problems())
        return Shot(parts)
