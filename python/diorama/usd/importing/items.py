"""What composed prims stand for in Diorama's terms, before anything is known of prefabs and keys."""
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pxr import Sdf

Fields = dict[str, Any]
"""A node's fields as in a scene file, but with a File for each path and a PrimReference for each `$ref`."""

Selections = dict[str, str | None]
"""The choice in each variant set of a prim. "" is no choice, and None one that is still to be made."""

StageSelections = dict[tuple[Sdf.Path, str], str]
"""Choices to force on a stage, by the prim's path and the set's name."""

Place = tuple[str, str]
"""A file of the source, and what in it is meant, such as a prim's path."""

SHAPE = "@shape"
"""Names the child that draws a prim's shape, where the prim's own node cannot. No prim's name has an `@`."""


@dataclass(frozen=True)
class File:
    """A model, a material or an image. It is made, and gets a name, only if a written scene uses it."""
    folder: str
    ending: str
    identity: object
    names: tuple[str, ...] = field(compare=False)
    """The names that would suit it, best first."""
    content: Fields | Callable[[], bytes] = field(compare=False)
    place: Place = field(compare=False)


@dataclass(frozen=True)
class PrimReference:
    """A `$ref`. The relative path is the same in every stage that uses the layer which holds it."""
    relative: Sdf.Path
    target: Sdf.Path = field(compare=False)


@dataclass(frozen=True)
class Origin:
    """A prim that is worth a prefab. Two origins are equal in whichever stage they were found."""
    kind: str
    """"asset" for the target of an arc, "variants" for a prim with variant sets, or "prototype"."""
    identity: object
    layer: Sdf.Layer = field(compare=False)
    path: Sdf.Path = field(compare=False)
    context: StageSelections = field(compare=False, default_factory=dict)
    """The choices under which the stage of `layer` has the prim."""


class Placement(NamedTuple):
    fields: Fields
    wrapper: Fields | None
    """The fields of the extra parent that a sheared matrix needs."""


@dataclass
class Item:
    """One prim, and all below it. Instances share their `children`, so nothing may change an item once it is read."""
    label: str
    """The key that the node should have."""
    fields: Fields = field(default_factory=dict)
    children: dict[str, Item] = field(default_factory=dict)
    """By the prim's name."""
    wrapper: Fields | None = None
    origins: tuple[Origin, ...] = ()
    """Strongest first."""
    selections: Selections = field(default_factory=dict)
