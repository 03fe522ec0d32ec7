"""Makes the layer of a scene, and one for each prefab and model that it uses."""
from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from typing import Any

from ...errors import DioramaError
from ...game import Game
from .building import Builder, Names
from .losses import Loss, Losses
from .nodes import NodePrims, replace_forms
from .prims import INPUTS, Json, Layer, Prim, choice_name, data, numbered, selection, set_name
from .reach import members
from .reading import Facts, Reader
from .variants import Choice, split

Opener = Callable[[dict[str, Any]], Reader]
"""Opens one file with these arguments."""


def stem_of(path: str) -> str:
    """A name that is safe in any file system, and in a USD asset path."""
    name = re.sub(r"(\.scene|\.asset)?\.[^.]*$", "", os.path.basename(path))
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:100] or "scene"


def with_absolute_assets(args: dict[str, Any]) -> dict[str, Any]:
    """For arguments whose paths start from the current folder."""
    return {name: replace_forms(value, "$asset", lambda path: {"$asset": os.path.abspath(str(path))}) for name, value in args.items()}


def _portable(args: dict[str, Any]) -> dict[str, Any]:
    """A reference means nothing once its prefab is opened by itself."""
    return {name: replace_forms(value, "$ref", lambda _: None) for name, value in with_absolute_assets(args).items()}


class Library:
    """`new_game` makes a game in edit mode, in which the scene's prefabs can be opened."""

    def __init__(self, new_game: Callable[[], Game], progress: Callable[[str, int, int], None]) -> None:
        self.layers: list[Layer] = []
        self.sources: set[str] = set()
        """Every file that was read."""
        self.losses = Losses()
        self._new_game, self._progress = new_game, progress
        self._nodes = NodePrims(self.losses)
        self._games: list[Game] = []
        self._unfinished: list[str] = []
        self._by_file: dict[tuple[str, str], Layer | None] = {}
        self._names: set[str] = set()

    def close(self) -> None:
        for game in self._games:
            game.close()

    def add_scene(self, reader: Reader, args: dict[str, Any], reopen: Opener) -> Layer:
        layer = self._build(reader.path, False, reader, args, reopen)
        for name, levels in reader.settings.items():
            merged: dict[str, Any] = {}
            for level in reversed(levels):
                merged = _merged(merged, members(level))
            if merged.pop("environment", None) is not None:
                self.losses.add(Loss.ENVIRONMENT, reader.path)
            if merged:
                layer.settings[data(name)] = Json.of(merged)
                self.losses.add(Loss.SETTINGS, reader.path)
        return layer

    def _layer_for(self, reader: Reader, facts: Facts) -> Layer | None:
        """None for a node that is no instance, or whose file does not open by itself. That is written out in full."""
        found = reader.file_of(facts)
        if found is None:
            return None
        path, is_model = found
        # A layer cannot refer to itself. So each level of a prefab that uses itself gets a layer with its own arguments.
        is_recursive = not is_model and path in self._unfinished
        args = _portable(facts.values.get("args") or {}) if is_recursive else {}
        key = path, json.dumps(args) if is_recursive else ""
        if key not in self._by_file:
            self._by_file[key] = None

            def reopen(with_args: dict[str, Any]) -> Reader:
                return self._open(path, is_model, with_args, depth)

            depth = len(self._unfinished) - 1
            try:
                opened = reopen(args)
            except DioramaError:
                return None
            self._by_file[key] = self._build(path, is_model, opened, args, reopen, with_variants=not is_recursive)
        return self._by_file[key]

    def _open(self, path: str, is_model: bool, args: dict[str, Any], depth: int) -> Reader:
        """Each depth has a game of its own, so that no script sees the nodes of two scenes."""
        if depth == len(self._games):
            self._games.append(self._new_game())
        game = self._games[depth]
        if not is_model:
            return Reader(game, game._session.open(path, args))
        text = json.dumps({"diorama": 2, "root": {"model": os.path.basename(path), "args": args}})
        return Reader(game, game._session.create(f"{path}.export.scene.json", text))

    def _build(self, path: str, is_model: bool, reader: Reader, args: dict[str, Any], reopen: Opener,
               with_variants: bool = True) -> Layer:
        self._progress(f"Exporting {os.path.basename(path)}", 0, 0)
        name = next(each for each in numbered(stem_of(path)) if each.lower() not in self._names)
        self._names.add(name.lower())
        layer, names = Layer(name, is_model), Names()

        def build(opened: Reader) -> Prim:
            self.sources |= opened.files
            try:
                return Builder(opened, layer, names, self._nodes, self.losses, self._layer_for).build()
            finally:
                opened.close()

        self._unfinished.append(path)
        present = build(reader)
        inputs = present.fields.pop(INPUTS)
        own_sets = [each for each in reader.sets if with_variants and (is_model or each in members(reader.document.get("variants")))]
        by_choice: dict[Choice, Prim] = {}
        for variant_set in own_sets:
            for choice in reader.sets[variant_set]:
                try:
                    prim = present if choice == reader.args[variant_set] else build(reopen({**args, variant_set: choice}))
                except DioramaError:
                    self.losses.add(Loss.CHOICE, path)
                    continue
                for key in (INPUTS, *(selection(set_name(each)) for each in own_sets)):
                    prim.fields.pop(key, None)
                by_choice[set_name(variant_set), choice_name(choice)] = prim
        self._unfinished.pop()

        layer.root, variants = split(present, by_choice)
        layer.selections = {set_name(each): choice_name(reader.args[each]) for each in reader.sets}
        for key in by_choice:
            layer.variants.setdefault(key[0], {})[key[1]] = variants.get(key, Prim())
        layer.root.fields.update({INPUTS: inputs, **{selection(each): layer.selections[each] for each in layer.variants}})
        if is_model and reader.root.values.get("clips"):
            self.losses.add(Loss.ANIMATION, path)
        layer.settings[data("root")] = Json.of(reader.root.node is not None)
        if set(members(reader.document.get("params"))) - set(reader.sets):
            self.losses.add(Loss.PARAMETERS, path)
        self.layers.append(layer)
        return layer


def _merged(weak: dict[str, Any], strong: dict[str, Any]) -> dict[str, Any]:
    return {**weak, **{key: _merged(members(weak.get(key)), value) if isinstance(value, dict) else value
                       for key, value in strong.items()}}
