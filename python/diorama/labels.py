"""The objects in a picture, and its camera. The manual's page on labels has the conventions."""
from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import failure
from .node import Node, Nodes

Doubles = NDArray[np.float64]


def _matrix(columns: list[float]) -> Doubles:
    return np.array(columns, dtype=float).reshape(4, 4).T


def _transformed(matrix: Doubles, points: ArrayLike) -> Doubles:
    moved: Doubles = np.asarray(points, dtype=float) @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


@dataclass(frozen=True, eq=False)
class LabelledObject:
    """A node with a `Label`, and all below it, as one picture shows it."""
    id: int
    """Its number in the mask, from 1."""
    address: str
    class_name: str
    box: tuple[int, int, int, int]
    """x, y, width and height of its visible pixels."""
    pixels: int
    node: Node = field(repr=False)
    world_matrix: Doubles = field(repr=False)
    pose: Doubles = field(repr=False)
    """From its own space to the camera's, in OpenCV's convention. It includes the node's scale."""
    bounds: Doubles = field(repr=False)
    """The least and the greatest corner of its box in 3D, in its own space."""

    @property
    def corners(self) -> Doubles:
        """The eight corners of that box, in world space."""
        return _transformed(self.world_matrix, list(itertools.product(*self.bounds.T)))


class Labels:
    """Iteration gives the objects that have a pixel in the picture, in definition order."""

    def __init__(self, text: str, mask: NDArray[np.uint32], nodes: Nodes) -> None:
        self._text = text
        data = self.to_json()
        self.mask = mask
        """(height, width): each pixel's object by its `id`, or 0."""
        self.classes: list[str] = data["classes"]
        """Those of all the world's labels, in view or not, sorted."""
        self.K: Doubles = np.array(data["camera"]["K"], dtype=float).reshape(3, 3)
        """The camera's intrinsics, in pixels from the picture's top left corner."""
        self.orthographic: bool = data["camera"]["orthographic"]
        self.camera_to_world = _matrix(data["camera"]["worldMatrix"])
        """The camera's place in the world. It looks along its -Z."""
        self.world_to_camera = _matrix(data["camera"]["worldToCamera"])
        """The extrinsics, in OpenCV's convention: X right, Y down and Z ahead."""
        self.objects = [self._object(entry, node) for entry, node in zip(data["objects"], nodes)]

    def _object(self, entry: dict[str, Any], node: Node) -> LabelledObject:
        matrix, (x, y, width, height) = _matrix(entry["worldMatrix"]), entry["box"]
        return LabelledObject(entry["id"], entry["address"], entry["class"], (x, y, width, height), entry["pixels"], node, matrix,
                              self.world_to_camera @ matrix, np.array([entry["bounds"]["min"], entry["bounds"]["max"]], dtype=float))

    def __iter__(self) -> Iterator[LabelledObject]:
        return iter(self.objects)

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"<Labels of {len(self)} objects>"

    def to_json(self) -> dict[str, Any]:
        """As `diorama render --labels` writes them."""
        data: dict[str, Any] = json.loads(self._text)
        return data

    def class_mask(self, classes: Sequence[str] | None = None) -> NDArray[np.uint32]:
        """Each pixel's class, counted from 1 in `classes`, or 0. Give a list to have the same numbers in every scene."""
        names = list(self.classes if classes is None else classes)
        if missing := [each for each in self if each.class_name not in names]:
            raise failure("bad-value", f"{missing[0].address} has the class {missing[0].class_name!r}; add that to `classes`")
        return np.array([0, *(names.index(each.class_name) + 1 for each in self)], dtype=np.uint32)[self.mask]

    def project(self, points: ArrayLike) -> Doubles:
        """Where points in world space, (..., 3), appear in the picture, (..., 2). One behind the camera gives NaN."""
        seen = _transformed(self.world_to_camera, points)
        divisor: Any = 1 if self.orthographic else np.where(seen[..., 2:] > 0, seen[..., 2:], np.nan)
        pixels: Doubles = seen[..., :2] / divisor @ self.K[:2, :2].T + self.K[:2, 2]
        return pixels
