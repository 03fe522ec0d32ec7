"""An open scene, and edits to its text."""
from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from . import _core
from .errors import failure, warn_of
from .node import Node, Nodes, ref_of
from .values import Pathish, arguments, frozen

if TYPE_CHECKING:
    from .game import Game


def _definition(fields: Mapping[str, Any]) -> dict[str, Any]:
    definition = {("eulerAngles" if key == "euler_angles" else key): value for key, value in fields.items()}
    if isinstance(definition.get("args"), Mapping):
        definition["args"] = arguments(definition["args"])
    return definition


class Scene:
    """A scene that a game has open. `scene[address]` is a node, and iteration gives every node, depth first."""
    __slots__ = ("_game", "_scene")

    def __init__(self, game: Game, scene: _core.SceneRef) -> None:
        self._game, self._scene = game, scene

    def __repr__(self) -> str:
        return f"<Scene {self._scene.path()!r}>"

    def __getitem__(self, address: str) -> Node:
        return self._scene.require(address)

    def get(self, address: str) -> Node | None:
        """The node at an address, or None."""
        return self._scene.find(address)

    def __contains__(self, address: str) -> bool:
        return self.get(address) is not None

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __bool__(self) -> bool:
        return True

    @property
    def game(self) -> Game:
        """The game that has it open."""
        return self._game

    @property
    def path(self) -> Path:
        """Its file."""
        return Path(self._scene.path())

    @property
    def text(self) -> str:
        """The file's text, with the edits so far and without run-time writes."""
        return self._scene.text()

    @property
    def nodes(self) -> Nodes:
        """Every node, the parts of prefabs and models too."""
        return Nodes(self._scene.all())

    @property
    def roots(self) -> Nodes:
        """The top-level nodes."""
        return Nodes(self._scene.roots())

    def tagged(self, tag: str) -> Nodes:
        """The nodes that have a tag, in definition order."""
        return Nodes(self._scene.tagged(tag))

    def with_component(self, type: str) -> Nodes:
        """The nodes that have a component, in definition order."""
        return Nodes(self._scene.with_component(type))

    @property
    def args(self) -> Mapping[str, Any]:
        """The scene's own arguments in force. Assigning sets those that you name, or none if one is wrong."""
        return MappingProxyType(frozen(self._scene.args() or {}))

    @args.setter
    def args(self, args: Mapping[str, Any]) -> None:
        self._scene.set_args(arguments(args))

    def spawn(self, name: str = "", *, parent: Node | None = None, **fields: object) -> Node:
        """Adds a node at run time, with fields as a scene file has them. Paths start from the scene's folder.

            scene.spawn(prefab="crate.scene.json", position=(0, 2, 0), args={"size": 0.4})
        """
        return self._scene.spawn(_definition(fields), ref_of(parent), name)

    @property
    def edit(self) -> Editor:
        """Changes to the scene's text, which the world follows and which can be undone."""
        return Editor(self._scene)

    def save(self, *, run_time_changes: bool = True, overwrite: bool = False) -> None:
        """Writes the scene in place, and its edited prefabs. No byte changes but those that must.

        Without `run_time_changes` it writes only the edits. A file that has changed on disk meanwhile is an error,
        unless you `overwrite` it.
        """
        self._scene.save(run_time_changes, overwrite)

    def save_to(self, path: Pathish, *, run_time_changes: bool = True) -> None:
        """Writes a copy of the scene, with its paths adjusted. The scene itself stays as it is."""
        if prefabs := [file for file in self._game.unsaved if file.resolve() != self.path.resolve()]:
            raise failure("unsaved-edits", "the copy would not show this file's edits; save or undo them first", str(prefabs[0]))
        self._scene.save_to(os.fspath(path), run_time_changes, False)

    def save_layer(self, path: Pathish) -> None:
        """Writes only the run-time changes and the scene's arguments, as a layer over its file."""
        self._scene.save_to(os.fspath(path), True, True)

    def pack(self, path: Pathish, *, include: Iterable[Pathish] = ()) -> None:
        """Writes one file that holds the scene, as it is on disk, and all that it uses; and the files of `include`."""
        self._write_product(path, self._packed(include))

    def _packed(self, include: Iterable[Pathish]) -> bytes:
        if isinstance(include, str):
            raise failure("bad-value", "`include` is a list of paths")
        if self._game.unsaved:
            raise failure("unsaved-edits", "a pack takes the files as they are on disk; save the scene first", self._game.unsaved[0].as_posix())
        data, problems = self._scene.pack([os.path.abspath(self.path.parent / file) for file in include])
        warn_of(problems)
        return data

    def export(self, path: Pathish, *, instancing: bool = False) -> None:
        """Writes the scene as it is now to a .glb file. It warns of what glTF cannot hold."""
        data, problems = self._scene.export(instancing)
        self._write_product(path, data)
        warn_of(problems)

    def _write_product(self, path: Pathish, data: bytes) -> None:
        if os.path.realpath(path) in [os.path.realpath(file) for file in self._scene.files()]:
            raise failure("file-exists", "the scene uses this file; choose another name", os.fspath(path))
        _core.write_file(os.fspath(path), data)

    def close(self) -> None:
        """Removes its nodes from the game, and drops its unsaved edits."""
        self._scene.close()


def _address(node: Node | str | None) -> str:
    return node.address if isinstance(node, Node) else node or ""


class Editor:
    """Each call changes the text and the world, as one undo step. One that fails changes nothing.

    A change to a part of a prefab becomes an override. The address "/" is the file itself, for `env` and the like.
    """
    __slots__ = ("_file", "_scene")

    def __init__(self, scene: _core.SceneRef, file: str = "") -> None:
        self._scene, self._file = scene, file

    def prefab(self, path: Pathish) -> Editor:
        """The same calls for a prefab that the scene uses, by its path from the scene's folder."""
        return Editor(self._scene, os.fspath(path))

    def patch(self, ops: Iterable[Mapping[str, object]]) -> Node | None:
        """Applies edits as `diorama patch` spells them, all or none. Returns the last one's node."""
        node, problems = self._scene.edit([{"file": self._file, **op} if self._file else op for op in ops])
        warn_of(problems)
        return node

    def _apply(self, op: str, **members: object) -> Node | None:
        return self.patch([{"op": op, **{key: value for key, value in members.items() if value is not None or key == "value"}}])

    def set(self, node: Node | str, field: str, value: object) -> None:
        """Gives a dotted field a value."""
        self._apply("set", address=_address(node), field=field, value=value)

    def unset(self, node: Node | str, field: str) -> None:
        """Deletes a field. On a part, the prefab's value returns."""
        self._apply("unset", address=_address(node), field=field)

    def add(self, key: str, *, parent: Node | str | None = None, index: int | None = None, **fields: object) -> Node | None:
        """Adds a node, with fields as a scene file has them. Returns it, unless it went into a prefab."""
        return self._apply("add", key=key, node=_definition(fields), parent=_address(parent), index=index)

    def remove(self, node: Node | str) -> None:
        """Deletes a node with all below it."""
        self._apply("remove", address=_address(node))

    def duplicate(self, node: Node | str, key: str | None = None) -> Node | None:
        """Copies a node with all below it. Returns the copy, unless it went into a prefab."""
        return self._apply("duplicate", address=_address(node), key=key)

    def move(self, node: Node | str, parent: Node | str | None, *, index: int | None = None, keep_world: bool = False) -> None:
        """Gives a node another parent, or another place among its siblings."""
        self._apply("move", address=_address(node), parent=_address(parent), index=index, keepWorld=keep_world)

    def rename(self, node: Node | str, key: str) -> None:
        """Gives a node another key. The open files follow, and the old key keeps working for the others."""
        self._apply("rename", key=_address(node), to=key)
