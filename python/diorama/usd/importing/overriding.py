"""Turns items into nodes. An instance's overrides are the difference between its item and what its prefab gives."""
from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from .fields import DRAWING, NotOverridable, changes, source_of
from .items import SHAPE, Fields, Item, Origin
from .nodes import CARRIER, WRAPPER, Key, Node, Overrides, Scope
from .parts import Part

if TYPE_CHECKING:
    from .prefabs import Library

Path = tuple[str, ...]


class NodeMaker:
    """Makes the nodes of one scope. A path is the names from the file's root to an item."""

    def __init__(self, library: Library, scope: Scope) -> None:
        self._library, self._scope = library, scope
        # The `children` that instances share, where a prefab has been found to give exactly those.
        self._matching: dict[tuple[int, int], tuple[object, Part]] = {}

    def node(self, item: Item, path: Path) -> Node:
        """An instance of the first of the item's origins that will do, or else a plain node."""
        node = self._instance(item, path) or Node(
            fields=item.fields, children=[self.node(child, (*path, name)) for name, child in item.children.items()])
        if path:
            node.key = Key(self._scope, path, item.label)
            node.wrapper = None if item.wrapper is None else self._wrapper(item, path)
        return node

    def bare_node(self, item: Item, path: Path) -> Node:
        """A node with no source and no prefab. Those are in children."""
        node = Node()
        self._compare(item, Part(Node()), path, {}, node, False)
        return node

    def overrides(self, item: Item, part: Part, has_base: bool) -> Overrides:
        """What turns a file's root into the item. Raises NotOverridable if the root's own source is in the way."""
        found: Overrides = {}
        self._compare(item, part, (), found, Node(), has_base)
        return _without_blanks(found)

    def _wrapper(self, item: Item, path: Path) -> Node:
        return Node(Key(self._scope, (*path, WRAPPER), f"{item.label}_shear"), item.wrapper or {})

    def _instance(self, item: Item, path: Path) -> Node | None:
        for origin in item.origins:
            prefab = self._library.prefab(origin)
            if not prefab:
                continue
            args = prefab.arguments(item.selections, {})
            part = prefab.state_for(args).part
            node = Node(prefab=prefab, origin=origin, args=args)
            found: Overrides = {}
            known = (id(item.children), id(part))
            try:
                if known in self._matching:
                    node.fields = changes(item.fields, part.fields, is_instance=True)
                    return node
                self._compare(item, part, path, found, node, True)
            except NotOverridable:
                continue
            del found[()]
            node.overrides = _without_blanks(found)
            if not node.overrides and not node.children and source_of(item.fields) == source_of(part.fields):
                self._matching[known] = (item.children, part)
            return node
        return None

    def _compare(self, item: Item, part: Part, path: Path, found: Overrides, override: Node, is_instance: bool) -> None:
        """Fills in the part's own `override`, and adds it and those of the parts below to `found`.

        If it raises NotOverridable, it has added nothing.
        """
        fields, children = self._shared_out(item, part)
        override.fields = changes(fields, part.fields, is_instance)
        found[part.address] = override
        for name, child in children.items():
            present = part.children.get(name)
            if present and self._adapt(child, present, (*path, name), found, override):
                continue
            if present:
                found[present.address] = Node(removed=True)
            override.children.append(self.node(child, (*path, name)))
        for name, present in part.children.items():
            if name not in children:
                found[present.address] = Node(removed=True)

    def _adapt(self, item: Item, part: Part, path: Path, found: Overrides, parent: Node) -> bool:
        """False if no override makes the part fit, and a new node must take its place."""
        override = Node()
        if part.prefab and part.origin not in item.origins:
            override.origin = next((origin for origin in item.origins if self._library.prefab(origin)), None)
            if override.origin:
                # What is written for the old prefab could mean something else in the new one. In a choice, that
                # includes what the files that use this one will write.
                if self._scope.set_name or part.args or part.has_overrides_inside():
                    return False
                override.prefab = self._library.prefab(override.origin)
        if prefab := override.prefab or part.prefab:
            override.args = prefab.arguments(item.selections, part.args)
        if override.prefab or override.args:
            before, part = source_of(part.fields), part.overridden(replace(override))
            if override.prefab and before != source_of(part.fields):
                return False
        try:
            self._compare(item, part, path, found, override, bool(part.prefab))
        except NotOverridable:
            return False
        if wrapper := part.wrapper:
            found[wrapper.address] = Node(fields=changes(item.wrapper or {}, wrapper.fields))
        elif item.wrapper is not None:
            override.wrapper = self._wrapper(item, path)
            parent.children.append(override.wrapper)
        return True

    def _shared_out(self, item: Item, part: Part) -> tuple[Fields, dict[str, Item]]:
        """The fields and children for the part itself. What it lacks and another of the prim's assets has goes to a
        carrier, and a source that neither has goes to a child."""
        fields, drawing = item.fields, {}
        if source_of(fields) and not source_of(part.fields):
            drawing = {name: value for name, value in fields.items() if name in DRAWING}
            fields = {name: value for name, value in fields.items() if name not in DRAWING}
        loose = [name for name in item.children if name not in part.children]
        if not loose and not drawing:
            return fields, item.children

        children = dict(item.children)
        present = {carrier.origin: carrier for carrier in part.carriers.values() if carrier.origin}
        further = [origin for origin in item.origins if origin.kind == "asset" and origin != part.origin]
        for origin in dict.fromkeys([*present, *further]):
            offered = self._carrier(item, origin, present.get(origin)) if loose or drawing else None
            if not offered:
                continue
            taken = {each: children.pop(each) for each in loose if offered.child(each)}
            own, drawing = (drawing, {}) if offered.has_source() else ({}, drawing)
            loose = [each for each in loose if each not in taken]
            if taken or own:
                children[f"{CARRIER}{origin.identity}"] = Item(origin.path.name, own, taken, None, (origin,), item.selections)
        if drawing:
            children[SHAPE] = Item(f"{item.label}_shape", drawing)
        return fields, children

    def _carrier(self, item: Item, origin: Origin, present: Part | None) -> Part | None:
        """What the asset gives with the item's choices."""
        if present and present.prefab:
            return present.overridden(Node(args=present.prefab.arguments(item.selections, present.args)))
        prefab = self._library.prefab(origin)
        return prefab.state_for(prefab.arguments(item.selections, {})).part if prefab else None


def _without_blanks(overrides: Overrides) -> Overrides:
    return {address: override for address, override in overrides.items() if not override.is_blank()}
