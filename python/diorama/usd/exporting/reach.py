"""Which parts of instances may differ from their prefabs. An export looks at no other part, so its time follows the files."""
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from ...node import Node


class Reach(IntEnum):
    """How much below a node must be compared with its prefab."""
    MARKED = 0
    """Only the children that lead to a marked node."""
    WIDE = 1
    """Every node down to the next instances."""
    DEEP = 2
    """Everything."""


def members(value: Any) -> dict[str, Any]:
    """A file may hold anything where an object belongs."""
    return value if isinstance(value, dict) else {}


def _prefixes(address: str) -> Iterator[str]:
    segments = address.split("/")
    return ("/".join(segments[:count]) for count in range(1, len(segments)))


class Outline(NamedTuple):
    """What a file does, in any of its variants."""
    touched: list[tuple[str, bool]]
    """The addresses at which it changes its instances, each with True if nodes below it may have come or gone."""
    keys: set[str]
    """Those of its own nodes."""
    moved: list[str]
    """The parts that it gives another parent."""


def outline_of(document: Any) -> Outline:
    touched, keys, moved = outline = Outline([], set(), [])

    def add_nodes(nodes: Any) -> None:
        for key, node in members(nodes).items():
            keys.add(key)
            fields = members(node)
            add_overrides(f"{key}/", fields.get("overrides"))
            if "children" in fields and ("prefab" in fields or "model" in fields):
                touched.append((key, True))
            add_nodes(fields.get("children"))

    def add_overrides(prefix: str, overrides: Any) -> None:
        for part, override in members(overrides).items():
            address, fields = prefix + part, members(override)
            touched.append((address, "children" in fields))
            if "removed" in fields or "parent" in fields:
                touched.extend((holder, True) for holder in _prefixes(address))
            if "parent" in fields:
                moved.append(address)
            add_nodes(fields.get("children"))

    top = members(document)
    add_overrides("", members(top.get("root")).get("overrides"))
    add_nodes(top.get("nodes"))
    for choices in members(top.get("variants")).values():
        for overrides in members(choices).values():
            add_overrides("", overrides)
    return outline


class Marks:
    """The nodes that must be looked at, with the ways down to them."""

    def __init__(self) -> None:
        self._children: dict[Node | None, dict[Node, None]] = {}
        self._reach: dict[Node | None, Reach] = {}

    def add(self, node: Node, reach: Reach) -> None:
        if reach > self.reach(node):
            self._reach[node] = reach
        below: Node | None = node
        while below is not None:
            above = below.parent
            marked = self._children.setdefault(above, {})
            if below in marked:
                return
            marked[below] = None
            below = above

    def add_all(self, touched: Iterable[tuple[str, bool]], find: Callable[[str], Node | None]) -> None:
        for address, is_wide in touched:
            if (node := find(address)) is not None:
                self.add(node, Reach.WIDE if is_wide else Reach.MARKED)

    def reach(self, node: Node | None) -> Reach:
        return self._reach.get(node, Reach.MARKED)

    def children(self, node: Node | None) -> list[Node]:
        return list(self._children.get(node, ()))
