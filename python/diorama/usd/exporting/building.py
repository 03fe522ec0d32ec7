"""The prims of one open scene: its own nodes in full, and for each instance what differs from its layer."""
from __future__ import annotations

import json
from collections.abc import Callable, Container
from typing import Any

from .losses import Loss, Losses
from .nodes import NodePrims, replace_forms, with_relative_references
from .prims import (ACTIVE, IDENTITY, INPUTS, INSTANCEABLE, MATERIALS_SCOPE, REFERENCE, TYPE, Json, Key, Layer, Prim,
                    attribute, choice_name, data, identifier, numbered, selection, set_name)
from .reach import Reach
from .reading import Address, Facts, Reader, relative
from .views import View

_EMPTY = View.of(Prim())
_KEY = data("key")
_RESERVED = {MATERIALS_SCOPE, "_mesh", "_cube", "_sphere", "_cylinder", "_cone", "_capsule", "_plane", "_points",
             "_lines", "_instances", "_sun", "_point", "_spot", "_camera"}
_ABSENT_VALUES = {attribute("visibility"): "inherited", attribute("xformOpOrder"): ()}


def selections_of(facts: Facts, layer: Layer) -> dict[str, str]:
    """The variant of each of the layer's sets that a node's arguments choose."""
    named = {set_name(name): value for name, value in (facts.values.get("args") or {}).items()}
    return {name: choice_name(named[name]) if isinstance(named.get(name), str) else default
            for name, default in layer.selections.items()}


def _changed_selections(wanted: dict[str, str], view: View, layer: Layer) -> dict[Key, Any]:
    """Where a layer has several sets, one may choose for another. So all are then written."""
    same = all(choice == view.fields.get(selection(name), layer.selections[name]) for name, choice in wanted.items())
    return {} if same else {selection(name): choice for name, choice in wanted.items()}


def _changed_fields(wanted: dict[Key, Any], present: dict[Key, Any]) -> dict[Key, Any]:
    changed = {key: value for key, value in wanted.items() if present.get(key) != value}
    for key, value in present.items():
        if key in wanted or key == _KEY:
            continue
        # An xformOp that the order does not list has no effect.
        if key[0] == "attribute" and not key[1].startswith("xformOp:"):
            absent = value._replace(value=_ABSENT_VALUES.get(key))
        elif key[0] == "data":
            absent = Json.of(None)
        else:
            continue
        if absent != value:
            changed[key] = absent
    return changed


def _changed_contents(wanted: Prim, view: View) -> dict[str, Prim]:
    """For the children that are no nodes, such as a Mesh and its subsets. The identity of each is its name."""
    changed = {}
    for name, content in wanted.children.items():
        if name not in view.names:
            changed[name] = content
            continue
        present = view.child(name)
        over = Prim(_changed_fields(content.fields, present.fields), _changed_contents(content, present))
        if not present.fields.get(ACTIVE, True):
            over.fields[ACTIVE] = True
        if over:
            changed[name] = over
    for name in view.content_names:
        if name not in wanted.children and view.child(name).fields.get(ACTIVE, True):
            changed[name] = Prim({ACTIVE: False})
    return changed


class Names:
    """The names of a layer's prims, which must be the same in all its variants."""

    def __init__(self) -> None:
        self._given: dict[tuple[str, object], str] = {}
        self._taken: dict[str, set[str]] = {}

    def of(self, parent: str, identity: Address, wish: str, view: View, siblings: Container[str]) -> str:
        name = self._given.get((parent, identity))
        if name is None or name in view.names or name in siblings:
            taken = self._taken.setdefault(parent, set())
            name = next(each for each in numbered(wish) if each not in taken and each not in view.names and each not in _RESERVED)
            taken.add(name)
            self._given[parent, identity] = name
        return name


class Builder:
    def __init__(self, reader: Reader, layer: Layer, names: Names, nodes: NodePrims, losses: Losses,
                 layer_for: Callable[[Reader, Facts], Layer | None]) -> None:
        self._reader, self._layer, self._names, self._nodes, self._losses = reader, layer, names, nodes, losses
        self._layer_for = layer_for
        self._views: dict[Layer, View] = {}
        self._parts_by_inputs: dict[tuple[Layer, str], dict[str, Prim]] = {}
        self._with_references: list[Json] = []
        self._paths: dict[str, str | None] = {}

    def build(self) -> Prim:
        """The default prim. It also fills in what the layer takes from its base."""
        root, layer = self._reader.root, self._layer
        base = None if layer.is_model else self._layer_for(self._reader, root)
        layer.has_model_parts = layer.is_model or (base is not None and base.has_model_parts)
        layer.has_shadowed_keys |= self._reader.has_shadowed_keys
        layer.has_moves |= bool(self._reader.outline.moved)
        layer.touched = list(dict.fromkeys(layer.touched + self._reader.outline.touched + (base.touched if base else [])))
        for moved in map(self._reader.find, self._reader.outline.moved):
            if moved is not None:
                self._losses.add(Loss.ADDRESSES, Facts(moved, (), {}))
        prim = self._define(root, base, "", self._reader.reach)
        prim.fields.pop(INSTANCEABLE, None)
        prim.fields[INPUTS] = self._inputs(root, layer)
        view = View.of(prim).expanded(selections_of(root, base) if base else {})
        for leaf in self._with_references:
            leaf.with_paths = json.dumps(replace_forms(leaf.with_addresses, "$ref", lambda to: self._reference(to, view)))
        return prim

    @staticmethod
    def _inputs(facts: Facts, layer: Layer) -> str:
        paint = [facts.fields.get(name) for name in ("material", "materials") if layer.has_model_parts]
        return with_relative_references([sorted((facts.values.get("args") or {}).items()), paint], facts)

    def _define(self, facts: Facts, layer: Layer | None, path: str, reach: Reach) -> Prim:
        """A prim that no weaker layer has."""
        if layer is None:
            prim = self._differences(facts, None, _EMPTY, path, max(reach, Reach.WIDE))
        else:
            view = self._views.setdefault(layer, View.of(Prim({REFERENCE: layer})))
            prim = self._differences(facts, layer, view, path, reach, is_new=True)
            self._layer.has_moves |= layer.has_moves
            prim.fields.update({REFERENCE: layer, INSTANCEABLE: not prim.children})
        prim.fields[TYPE] = "Xform"
        return prim

    def _differences(self, facts: Facts, layer: Layer | None, view: View, path: str, reach: Reach, is_new: bool = False) -> Prim:
        """What turns the view into the node. `layer` is that of an instance."""
        marks = self._reader.marks
        prim = Prim()
        shared_as = None
        if layer is not None:
            selections, inputs = selections_of(facts, layer), self._inputs(facts, layer)
            prim.fields = _changed_selections(selections, view, layer)
            view = view.expanded(selections)
            is_marked = bool(marks.children(facts.node) or marks.reach(facts.node))
            if is_new and path and reach != Reach.DEEP and not is_marked:
                shared_as = layer, inputs
            # The files between this one and the instance may have overrides for parts that only the new choice has.
            is_reshaped = bool(prim.fields) and not (is_new and layer.variants_are_exact)
            if inputs != view.fields.get(INPUTS):
                prim.fields[INPUTS] = inputs
            if reach == Reach.DEEP or is_reshaped or layer.has_shadowed_keys or (layer.has_moves and (prim or is_marked)):
                reach = Reach.DEEP
            else:
                reach = Reach.WIDE if not path or INPUTS in prim.fields or (layer.has_model_parts and is_marked) else Reach.MARKED
        reach = max(reach, marks.reach(facts.node))

        wanted = self._nodes.describe(facts)
        prim.fields.update(_changed_fields(wanted.fields, view.fields))
        self._with_references += [leaf for leaf in prim.fields.values() if isinstance(leaf, Json) and leaf.with_addresses]
        prim.children = _changed_contents(wanted, view)

        if shared_as is not None and shared_as in self._parts_by_inputs:
            prim.children.update(self._parts_by_inputs[shared_as])
            return prim
        if layer is not None and facts.node is not None and reach == Reach.WIDE:
            marks.add_all(layer.touched, facts.node.find)
        references_before = len(self._with_references)
        parts = self._child_nodes(facts, view, path, reach)
        if shared_as is not None and len(self._with_references) == references_before:
            self._parts_by_inputs[shared_as] = parts
        prim.children.update(parts)
        if prim.children and view.fields.get(INSTANCEABLE):
            prim.fields[INSTANCEABLE] = False
        return prim

    def _child_nodes(self, parent: Facts, view: View, path: str, reach: Reach) -> dict[str, Prim]:
        prims: dict[str, Prim] = {}
        unmatched = {name: None for names in view.names_by_identity.values() for name in names} if reach else {}
        for child in self._reader.children(parent, reach):
            identity = relative(child.address, parent.address)
            layer = self._layer_for(self._reader, child)
            candidates = [each for each in view.names_by_identity.get(identity, ()) if each not in prims]
            unmatched.update(dict.fromkeys(candidates))
            name = next((each for each in candidates if view.child(each).references == ([layer] if layer else [])), None)
            # No file tells which overrides a generator has written, or which reach a part in a new place.
            is_foreign = name is None and "/".join(child.address) not in self._reader.own_keys
            child_reach = Reach.DEEP if is_foreign or child.values["generated"] else reach
            if name is None:
                name = self._names.of(path, identity, identifier(child.address[-1]), view, prims)
                prim = self._define(child, layer, f"{path}/{name}", child_reach)
                prim.fields[IDENTITY] = identity
                if (key := _key_of(child.address)) != name:
                    prim.fields[_KEY] = Json.of(key)
                if candidates:
                    self._losses.add(Loss.ADDRESSES, child)
            else:
                del unmatched[name]
                prim = self._differences(child, layer, view.child(name), f"{path}/{name}", child_reach)
                if not view.child(name).fields.get(ACTIVE, True):
                    prim.fields[ACTIVE] = True
            prims[name] = prim
        prims.update({name: Prim({ACTIVE: False}) for name in unmatched if view.child(name).fields.get(ACTIVE, True)})
        return {name: prim for name, prim in prims.items() if prim}

    def _reference(self, address: str, root: View) -> dict[str, str] | None:
        if address not in self._paths:
            self._paths[address] = self._path_of(address, root)
        return None if (path := self._paths[address]) is None else {"$ref": path}

    def _path_of(self, address: str, view: View) -> str | None:
        node, chain = self._reader.find(address), []
        if node is None and address != "__root":
            return None
        while node is not None and node != self._reader.root.node:
            chain.append(node)
            node = node.parent
        path, above = f"/{self._layer.default_prim}", self._reader.root
        for facts in map(self._reader.facts, reversed(chain)):
            names = view.names_by_identity.get(relative(facts.address, above.address), [])
            name = next((each for each in names if view.child(each).fields.get(ACTIVE, True)), None)
            if name is None:
                return None
            path, view, above = f"{path}/{name}", view.child(name), facts
            if view.references:
                view = view.expanded(selections_of(facts, view.references[0]))
        return path


def _key_of(address: Address) -> str:
    """A generated node has no key. It gets one that takes none from the nodes of its file."""
    if "__generated" not in address:
        return address[-1]
    last = len(address) - address[::-1].index("__generated") - 1
    return ".".join(address[max(last - 1, 0):last] + address[last + 2:])
