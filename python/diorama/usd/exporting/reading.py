"""An open scene, as the export reads it."""
from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ... import _core
from ...game import Game
from ...node import Node, Nodes
from .reach import Marks, Reach, members, outline_of

Address: TypeAlias = tuple[str, ...]
"""The segments of an address. The root has none."""


def parse_address(text: str) -> Address:
    return tuple(segment for segment in text.split("/") if segment != "__root")


def relative(address: Address, start: Address) -> Address:
    """The way from one node to another, which is the same in each instance that holds both."""
    shared = len(os.path.commonprefix([address, start]))
    return ("/",) * (len(start) - shared) + address[shared:]


@dataclass
class Facts:
    """One node's values. `node` is None for the top level of a file with no root."""
    node: Node | None
    address: Address
    values: dict[str, Any]
    """What `_core.describe_node` gives."""
    fields: dict[str, Any] = field(init=False)
    """What the files and code have set."""

    def __post_init__(self) -> None:
        self.fields = self.values.get("fields") or {}

    def place(self, of_field: str = "") -> tuple[str, int, int]:
        return _core.place_of(self.node._ref, of_field) if self.node is not None else ("", 0, 0)


class Reader:
    """It shows each hidden node that it reads, since only what is drawn has materials. So the scene must be its own."""

    def __init__(self, game: Game, scene: _core.SceneRef) -> None:
        self._scene = scene
        self._switched_off: dict[Node, list[str]] = {}
        about = json.loads(_core.describe_scene(scene).decode(errors="replace"))
        self.path = os.path.abspath(scene.path())
        self.files = {os.path.abspath(file) for file in scene.files()}
        self.document = members(about["document"])
        self.args: dict[str, Any] = about["args"] or {}
        self.sets: dict[str, list[str]] = about["sets"]
        self.settings: dict[str, list[Any]] = {name: about[name] for name in ("env", "camera")}

        self.marks = Marks()
        self.outline, changes = outline_of(self.document), outline_of(about["changes"])
        self.own_keys = self.outline.keys | changes.keys
        self.marks.add_all(self.outline.touched + changes.touched, scene.find)
        self.has_shadowed_keys = any(each.code == "shadowed-key" for each in game._session.diagnostics())
        self.reach = Reach.DEEP if about["changes"] is None or self.has_shadowed_keys else Reach.WIDE
        hosts, self._guides = _core.generators(scene)
        for host in Nodes(hosts):
            self.marks.add(host, Reach.WIDE)
        for animated in Nodes(scene.with_component("Animator")) if game.mode == "play" else ():
            self.marks.add(animated, Reach.DEEP)

        self._top = Nodes(scene.roots())
        has_root = len(self._top) == 1 and self._top[0].address == "__root"
        self.root = self.facts(self._top[0]) if has_root else Facts(None, (), {})
        self.root.values["args"] = self.args

    def close(self) -> None:
        self._scene.close()

    def find(self, address: str) -> Node | None:
        return self._scene.find(address)

    def facts(self, node: Node) -> Facts:
        values = json.loads(_core.describe_node(node._ref).decode(errors="replace"))
        facts = Facts(node, parse_address(values["address"]), values)
        for switch in ("visible", "active"):
            if not node._ref.get(switch):
                self._switched_off.setdefault(node, []).append(switch)
                node._ref.set(switch, True)
            facts.fields.pop(switch, None)
        if self._switched_off:
            facts.fields.update(dict.fromkeys(self._switched_off.get(node, ()), False))
        return facts

    def children(self, parent: Facts, reach: Reach) -> list[Facts]:
        """Those within reach, without the guides that only an editor shows."""
        if reach == Reach.MARKED:
            nodes = self.marks.children(parent.node)
        else:
            nodes = list(self._top if parent.node is None else parent.node.children)
        return [child for child in map(self.facts, nodes) if not self._is_guide(child)]

    def _is_guide(self, facts: Facts) -> bool:
        return facts.address[-3:-2] == ("__generated",) and facts.address[-2] in self._guides

    def file_of(self, facts: Facts) -> tuple[str, bool] | None:
        """The file of an instance, and whether that is a model. None for other nodes, and for a file that is not there."""
        for source in ("prefab", "model"):
            written = facts.fields.get(source)
            if isinstance(written, str):
                folder = os.path.dirname(facts.place(source)[0])
                path = os.path.abspath(os.path.join(folder, written.replace("\\", "/")))
                return (path, source == "model") if path in self.files else None
        return None
