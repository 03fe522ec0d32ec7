"""The nodes and overrides of the scenes to be written. Keys get their text only when all of a file's are known."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .items import Fields, Origin, Selections

if TYPE_CHECKING:
    from .prefabs import Prefab

CARRIER = "@carrier"
"""Starts the name of an instance that brings in a further asset of its parent's prim, which can have only one prefab."""
WRAPPER = "@wrapper"
"""Names the extra parent of a sheared node."""


class Scope(NamedTuple):
    """Where a node is written: in a file, and perhaps in one choice of a variant set."""
    file: int
    set_name: str = ""
    choice: str = ""
    version: int = 0
    """Counts the different things that the choice does, after different choices in earlier sets."""


class Key(NamedTuple):
    scope: Scope
    path: tuple[str, ...]
    """The names that lead from the file's root to the node."""
    label: str


Address = tuple[Key, ...]


@dataclass
class Node:
    """A node, or with no key a root or an override. An override's `wrapper` is among its new parent's children."""
    key: Key | None = None
    fields: Fields = field(default_factory=dict)
    children: list[Node] = field(default_factory=list)
    prefab: Prefab | None = None
    args: Selections = field(default_factory=dict)
    overrides: Overrides = field(default_factory=dict)
    removed: bool = False
    wrapper: Node | None = None
    origin: Origin | None = None
    """What `prefab` was made from."""

    @property
    def name(self) -> str:
        return self.key.path[-1] if self.key else ""

    def is_blank(self) -> bool:
        return not (self.fields or self.children or self.prefab or self.args or self.removed or self.wrapper)


Overrides = dict[Address, Node]
"""The empty address is the root's."""
