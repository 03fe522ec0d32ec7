"""Nodes, one at a time and many at once. What is set here is a run-time write: it has no undo, and a save keeps it."""
from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from .errors import failure
from .values import Floats, arguments, frozen, reading, triple


class _Vector:
    """A node's field that reads as an array."""

    def __init__(self, field: str, doc: str) -> None:
        self._field, self.__doc__ = field, doc

    def __get__(self, node: Node, owner: type) -> Floats:
        if node is None:
            return self
        return reading(node._ref.position() if self._field == "position" else node._ref.get(self._field))

    def __set__(self, node: Node, value: ArrayLike) -> None:
        node._ref.set(self._field, value)


class Node:
    """One object in a scene. Once it is removed, or its game is gone, all but `alive` raise GoneError.

    `node["material.color"]` reads or writes any field by its dotted name in the file.
    """
    __slots__ = ("_ref",)

    position = _Vector("position", "Relative to the parent, in metres.")
    rotation = _Vector("rotation", "A quaternion (x, y, z, w), relative to the parent.")
    euler_angles = _Vector("eulerAngles", "The rotation as pitch, yaw and roll, in degrees.")
    scale = _Vector("scale", "Along the node's own axes. One number sets all three.")

    def __init__(self, ref: _core.NodeRef) -> None:
        self._ref = ref

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._ref.same(other._ref)

    def __hash__(self) -> int:
        return self._ref.hash()

    def __repr__(self) -> str:
        return f"<Node {self.address!r}>" if self.alive else "<Node, gone>"

    def __getitem__(self, field: str) -> Any:
        """A read-only copy of the value in force; None if there is no such field."""
        return frozen(self._ref.get(field))

    def __setitem__(self, field: str, value: object) -> None:
        self._ref.set(field, value)

    def __iter__(self) -> Iterator[Node]:
        """Its children."""
        return iter(self.children)

    @property
    def alive(self) -> bool:
        """Whether the node still exists."""
        return self._ref.alive()

    @property
    def address(self) -> str:
        """The keys that lead to it, such as "house3/door"."""
        return self._ref.address()

    @property
    def name(self) -> str:
        """The last key of its address."""
        return self._ref.name()

    @property
    def parent(self) -> Node | None:
        """None at the top level. Setting it keeps the local transform; see `reparent`."""
        return self._ref.parent()

    @parent.setter
    def parent(self, parent: Node | None) -> None:
        self.reparent(parent)

    def reparent(self, parent: Node | None, *, keep_world: bool = False) -> None:
        """Makes it the parent's last child. With `keep_world` it stays where it is in space."""
        self._ref.reparent(ref_of(parent), keep_world)

    @property
    def children(self) -> Nodes:
        """In definition order."""
        return Nodes(self._ref.children())

    def find(self, address: str) -> Node | None:
        """Looks inside this node's prefab, and then in the files around it."""
        return self._ref.find(address)

    def remove(self) -> None:
        """Removes it and all below it."""
        self._ref.remove()

    @property
    def world_matrix(self) -> Floats:
        """4 by 4, for column vectors: `matrix @ (x, y, z, 1)`."""
        return reading(self._ref.world_matrix())

    @property
    def world_position(self) -> Floats:
        """Its origin in world space."""
        return self.world_matrix[:3, 3]

    @world_position.setter
    def world_position(self, position: Any) -> None:
        self._ref.set_world_position(triple(position))

    def look_at(self, target: Node | ArrayLike, up: ArrayLike = (0, 1, 0)) -> None:
        """Turns its -Z, along which cameras and lights point, to a node or to a point in world space."""
        self._ref.look_at(triple(target.world_position if isinstance(target, Node) else target), triple(up))

    @property
    def bounds(self) -> Floats | None:
        """The least and the greatest corner of what is visible at and below it, in world space; None for nothing."""
        return self._ref.bounds()

    @property
    def visible(self) -> bool:
        """Its own switch. False hides all below it too."""
        return bool(self["visible"])

    @visible.setter
    def visible(self, visible: bool) -> None:
        self["visible"] = visible

    @property
    def active(self) -> bool:
        """Its own switch. False also stops the scripts and the physics of all below it."""
        return bool(self["active"])

    @active.setter
    def active(self, active: bool) -> None:
        self["active"] = active

    @property
    def tags(self) -> tuple[str, ...]:
        """Its own tags."""
        return tuple(self["tags"] or ())

    @tags.setter
    def tags(self, tags: Sequence[str]) -> None:
        self["tags"] = tags

    @property
    def args(self) -> Mapping[str, Any]:
        """An instance's arguments in force. Assigning sets those that you name, or none if one is wrong."""
        return MappingProxyType(frozen(self._ref.args() or {}))

    @args.setter
    def args(self, args: Mapping[str, Any]) -> None:
        self._ref.set_args(arguments(args))

    @property
    def components(self) -> Mapping[str, Component]:
        """Its components by type: `node.components["Body"].mass = 2`."""
        return MappingProxyType({name: Component(self, name) for name in self["components"] or ()})

    def add_component(self, type: str, fields: Mapping[str, object] | None = None, /, **more: object) -> Component:
        """Adds a component, or sets fields of the one that it has."""
        if self[f"components.{type}"] is None:
            self[f"components.{type}"] = {**(fields or {}), **more}
        else:
            for field, value in {**(fields or {}), **more}.items():
                self[f"components.{type}.{field}"] = value
        return Component(self, type)

    def remove_component(self, type: str) -> None:
        """Takes a component off, if it has one."""
        self[f"components.{type}"] = None

    def send(self, event: str, data: object = None) -> None:
        """Queues an event for its components. The next frame delivers it."""
        self._ref.send(event, data)


def ref_of(node: Node | None) -> _core.NodeRef | None:
    if node is not None and not isinstance(node, Node):
        raise TypeError(f"expected a Node, such as scene[ADDRESS], not {node!r}")
    return None if node is None else node._ref


class Component:
    """A component's live fields, by their names in the file: as attributes, or as items."""
    __slots__ = ("_node", "_type")
    _node: Node
    _type: str

    def __init__(self, node: Node, type: str) -> None:
        object.__setattr__(self, "_node", node)
        object.__setattr__(self, "_type", type)

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] | None = self._node[f"components.{self._type}"]
        if fields is None:
            raise failure("removed", f"{self._node.address} no longer has the component {self._type}")
        return fields

    def keys(self) -> list[str]:
        """The names of its fields, so that `dict(component)` works."""
        return [name for name in self._fields() if not name.startswith("__")]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, field: str) -> Any:
        return self._fields()[field]

    def __setitem__(self, field: str, value: object) -> None:
        self._fields()
        self._node[f"components.{self._type}.{field}"] = value

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_") or field not in self._fields():
            raise AttributeError(f"the component has no field {field!r}")
        return self[field]

    def __setattr__(self, field: str, value: object) -> None:
        getattr(self, field)
        self[field] = value

    def __dir__(self) -> list[str]:
        return [*self.keys(), "call", "keys"]

    def __repr__(self) -> str:
        return f"<{self._type} {dict(self)}>" if self._node.alive else f"<{self._type}, gone>"

    def call(self, method: str, *arguments: object) -> Any:
        """Calls a function of the component's script. Several results come as a tuple."""
        results = self._node._ref.call(self._type, method, arguments)
        return results[0] if len(results) == 1 else tuple(results) or None


class _Column:
    """One part of the transforms of many nodes."""

    def __init__(self, part: int, width: int, doc: str) -> None:
        self._part, self._width, self.__doc__ = part, width, doc

    def __get__(self, nodes: Nodes, owner: type) -> Floats:
        return self if nodes is None else reading(nodes._list.read(self._part))

    def __set__(self, nodes: Nodes, value: ArrayLike) -> None:
        array, shape = np.asarray(value, dtype=np.float32), (len(nodes), self._width)
        if array.shape not in (shape, shape[1:], ()):
            raise failure("bad-value", f"the array must have the shape {shape} or {shape[1:]}, not {array.shape}")
        if not np.isfinite(array).all():
            raise failure("bad-value", "the array holds NaN or infinity")
        if self._part == 0 and getattr(value, "dtype", None) != np.float32:
            nodes._list.write_exact_positions(np.broadcast_to(np.asarray(value, dtype=np.float64), shape))
        else:
            nodes._list.write(self._part, np.broadcast_to(array, shape))


class Nodes(Sequence[Node]):
    """A fixed list of one game's nodes, whose transforms are read and written as arrays with a row for each.

    A slice, an array of indices or a boolean mask gives another such list. A write changes all the nodes, or none.
    """
    __slots__ = ("_list",)

    positions = _Column(0, 3, "(N, 3), relative to the parents.")
    rotations = _Column(1, 4, "(N, 4): quaternions (x, y, z, w), relative to the parents.")
    scales = _Column(2, 3, "(N, 3).")

    def __init__(self, nodes: Iterable[Node] | _core.NodeList) -> None:
        self._list = nodes if isinstance(nodes, _core.NodeList) else _core.NodeList([node._ref for node in nodes])

    def __len__(self) -> int:
        return self._list.size()

    @overload
    def __getitem__(self, index: int) -> Node: ...

    @overload
    def __getitem__(self, index: slice | Sequence[int] | np.ndarray[Any, Any]) -> Nodes: ...

    def __getitem__(self, index: Any) -> Node | Nodes:
        if isinstance(index, (int, np.integer)):
            return Node(self._list.at(range(len(self))[index]))
        return Nodes(self._list.take(np.arange(len(self))[index].tolist()))

    def __repr__(self) -> str:
        return f"<{len(self)} Nodes>" if len(self) > 6 else f"Nodes({list(self)})"

    @property
    def world_matrices(self) -> Floats:
        """(N, 4, 4), for column vectors."""
        return reading(self._list.world_matrices())

    @property
    def world_positions(self) -> Floats:
        """(N, 3)."""
        return self.world_matrices[:, :3, 3]
