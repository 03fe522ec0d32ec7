"""What Diorama will make of the nodes that are written so far. It follows the format's rules for prefabs."""
from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .fields import laid_over, source_of
from .items import Fields, Origin, Selections
from .nodes import CARRIER, WRAPPER, Address, Node, Overrides

if TYPE_CHECKING:
    from .prefabs import Prefab, State


class _Layer(NamedTuple):
    """A block of overrides, the address that its own start from, and that of the file which holds it."""
    overrides: Overrides
    start: Address
    file: Address


class Part:
    """A node with its prefab and all overrides applied. `layers` go from weak to strong."""

    def __init__(self, node: Node, file: Address = (), layers: tuple[_Layer, ...] = (), state: State | None = None) -> None:
        self._node, self._file = node, file
        self.address = address = (*file, node.key) if node.key else file
        self._outer = layers
        # Each opinion has the address of the file that gives it.
        opinions = [(node, file)]
        opinions += [(found, layer.file) for layer in layers if address[:len(layer.start)] == layer.start
                     and (found := layer.overrides.get(address[len(layer.start):]))]
        self.removed = any(each.removed for each, _ in opinions)
        self.prefab: Prefab | None = None
        self.origin: Origin | None = None
        self.args: Selections = {}
        for each, _ in opinions:
            self.args |= each.args
            if each.prefab:
                self.prefab, self.origin = each.prefab, each.origin

        if node.overrides:
            layers = (_Layer(node.overrides, address, file), *layers)
        if self.prefab and not state:
            state = self.prefab.state_for(self.args)
        while state:
            root = state.prefab.root
            own = [root, *(block[()] for block in state.blocks if () in block)]
            opinions = [*((each, address) for each in own), *opinions]
            layers = (*(_Layer(block, address, address) for block in (root.overrides, *state.blocks) if block), *layers)
            state = root.prefab.state_for(state.selections) if root.prefab else None
        self._opinions, self._layers = opinions, layers
        self.fields: Fields = {}
        for each, _ in opinions:
            self.fields = laid_over(self.fields, each.fields)

    @cached_property
    def children(self) -> dict[str, Part]:
        """By the names of their prims. Where a later node has the same name, an earlier one gets that of no prim."""
        found: dict[str, Part] = {}
        for opinion, file in self._opinions:
            for child in opinion.children:
                if child.name != WRAPPER and not (part := Part(child, file, self._layers)).removed:
                    if child.name in found:
                        found[f"@{len(found)}"] = found[child.name]
                    found[child.name] = part
        return found

    @property
    def wrapper(self) -> Part | None:
        return next((Part(each.wrapper, file, self._outer) for each, file in self._opinions if each.wrapper), None)

    @property
    def carriers(self) -> dict[str, Part]:
        return {name: part for name, part in self.children.items() if name.startswith(CARRIER)}

    def child(self, name: str) -> Part | None:
        """The part for a child prim, which may be in a carrier."""
        return self.children.get(name) or next(
            (part for carrier in self.carriers.values() if (part := carrier.child(name))), None)

    def has_source(self) -> bool:
        return bool(source_of(self.fields)) or any(carrier.has_source() for carrier in self.carriers.values())

    def has_overrides_inside(self) -> bool:
        """Of an instance: whether the files that use its prefab change any of its parts."""
        depth = len(self.address)
        return bool(self._node.overrides) or any(
            len(whole := layer.start + address) > depth and whole[:depth] == self.address
            for layer in self._outer for address in layer.overrides)

    def overridden(self, override: Node) -> Part:
        return Part(self._node, self._file, (*self._outer, _Layer({(): override}, self.address, ())))

    def addresses(self) -> Iterator[Address]:
        """Of this part and all below it."""
        yield self.address
        if wrapper := self.wrapper:
            yield wrapper.address
        for child in self.children.values():
            yield from child.addresses()
