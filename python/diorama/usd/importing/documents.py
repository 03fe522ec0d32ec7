"""Writes out prefabs as scene files, with the models, materials and images that they use."""
import json
import os
import posixpath
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .fields import source_of
from .file_names import names_of_prefab, stem
from .items import Fields, File, Place, PrimReference
from .naming import FileNames, keys_of_file
from .nodes import CARRIER, WRAPPER, Address, Key, Node, Overrides
from .parts import Part
from .prefabs import Prefab
from .reading import Source
from .surfaces import MODEL_PART
from .variant_sets import VariantSets, choice_name, parameter_name, variant_sets_of

_PLURALS = {"mesh": "shapes", "model": "meshes", "light": "lights", "camera": "cameras"}


@dataclass
class Conversion:
    """What `_core.write_import` takes. Paths start at the import's folder, and documents are JSON text."""
    source: str
    main_scene: str = ""
    documents: dict[str, str] = field(default_factory=dict)
    identities: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each scene and each of its keys, the prim, so that a later import gives it the same key."""
    file_identities: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The same for each file: a digest of its content if it has one, and its place in the source."""
    files: dict[str, bytes] = field(default_factory=dict)
    brought: Counter[str] = field(default_factory=Counter)
    left_out: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class _Scene:
    path: str
    sets: VariantSets
    keys: set[str]
    """All that an address can name in the file: its own keys, and those of its bases."""
    keys_within: set[str] = field(default_factory=set)
    """Those, and the keys of all the prefabs that it uses."""


class Writer:
    def __init__(self, conversion: Conversion, source: Source) -> None:
        self._conversion, self._source = conversion, source
        self._names = FileNames()
        self._files: dict[File, str] = {}
        self._scenes: dict[Prefab, _Scene] = {}
        self._avoided_below: dict[Key, list[set[str]]] = {}
        self.keys: dict[Key, str] = {}
        self.brought = conversion.brought

    def write_main(self, main: Prefab, top_level: Fields) -> None:
        path = self._names.take("", [stem(main.origin.layer.identifier)], ".scene.json")
        self._conversion.main_scene = path
        self._write(main, path, top_level)

    def scene(self, prefab: Prefab) -> _Scene:
        if prefab not in self._scenes:
            self.brought["prefabs"] += 1
            path = self._names.take("prefabs", names_of_prefab(prefab.origin), ".scene.json")
            self._identify(path, "", (prefab.origin.layer.identifier, f"{prefab.origin.path} {prefab.origin.kind}"))
            self._write(prefab, path, {})
        return self._scenes[prefab]

    def file(self, file: File) -> str:
        if file not in self._files:
            path = self._files[file] = self._names.take(file.folder, file.names, file.ending)
            digest = file.identity.hex() if isinstance(file.identity, bytes) else ""
            self._identify(path, digest, (file.place[0], f"{file.place[1]} {file.folder}"))
            self.brought[file.folder] += 1
            self._source.progress("Making files", len(self._files), 0)
            if callable(file.content):
                self._conversion.files[path] = file.content()
            else:
                self._conversion.documents[path] = json.dumps(_Text(self, path, None).value(file.content))
        return self._files[file]

    def _identify(self, path: str, digest: str, place: Place) -> None:
        folder = os.path.dirname(self._source.stages.main.layer.identifier)
        layer = os.path.relpath(place[0], folder) if os.path.isabs(place[0]) else ""
        self._conversion.file_identities[path] = (digest, layer + place[1])

    def _write(self, prefab: Prefab, path: str, top_level: Fields) -> None:
        root = prefab.root
        base = self.scene(root.prefab) if root.prefab else _Scene("", VariantSets(), set())
        sets = variant_sets_of(prefab, base.sets)
        if sets.has_dependent_sets and not prefab.is_complete:
            self._source.findings.leave_out_at("combinations of variants", prefab.origin.layer.identifier, prefab.subject)
        scene = self._scenes[prefab] = _Scene(path, sets, base.keys | ({MODEL_PART} if "model" in root.fields else set()))
        own: dict[Key, list[set[str]]] = {}
        self._collect_keys(root, [], own)
        for choices in sets.variants.values():
            for block in choices.values():
                self._collect_added_keys(block, [], own)
        named = keys_of_file(own, scene.keys)
        self.keys |= named
        self._conversion.identities[path] = {name: _identity(key) for key, name in named.items()}
        scene.keys |= set(named.values())
        used = {id(names): names for key in own for names in self._avoided_below[key]}
        scene.keys_within = scene.keys.union(base.keys_within, *used.values())

        text = _Text(self, path, prefab)
        written_root = text.node(root)
        nodes = written_root.pop("children", {})
        written_root["args"] = sets.root_args
        variants = {name: {choice: text.overrides(block) for choice, block in choices.items()}
                    for name, choices in sets.variants.items()}
        document = {"diorama": 2, **text.value(top_level), "params": sets.params, "variants": variants,
                    "root": {name: value for name, value in written_root.items() if name != "args" or value}}
        self._conversion.documents[path] = json.dumps(
            {**{name: value for name, value in document.items() if value}, "nodes": nodes})
        if count := len(sets.choices) - len(base.sets.choices):
            self.brought["variant sets"] += count

    def _collect_keys(self, node: Node, avoided: list[set[str]], keys: dict[Key, list[set[str]]]) -> None:
        """A node below an instance avoids the keys of that prefab, or an address could mean either."""
        inside = [*avoided, self.scene(node.prefab).keys_within] if node.prefab else avoided
        for each in (node, node.wrapper):
            if each and each.key:
                keys.setdefault(each.key, avoided)
                self._avoided_below[each.key] = inside
        self._collect_added_keys(node.overrides, inside, keys)
        for child in node.children:
            self._collect_keys(child, inside, keys)

    def _collect_added_keys(self, overrides: Overrides, avoided: list[set[str]], keys: dict[Key, list[set[str]]]) -> None:
        for address, override in overrides.items():
            above = {id(names): names for key in address for names in self._avoided_below.get(key, [])}
            self._collect_keys(override, [*avoided, *above.values()], keys)


def _identity(key: Key) -> str:
    """A carrier's name holds an absolute path, which must not reach the import's files."""
    path = "/".join(CARRIER if name.startswith(CARRIER) else name for name in key.path)
    choice = f"{{{key.scope.set_name}={key.scope.choice}#{key.scope.version}}}" if key.scope.set_name else ""
    return choice + path + (f" {key.label}" if key.path[-1].startswith(CARRIER) else "")


class _Text:
    """The JSON of one file."""

    def __init__(self, writer: Writer, path: str, prefab: Prefab | None) -> None:
        self._writer, self._folder, self._prefab = writer, posixpath.dirname(path), prefab

    def node(self, node: Node) -> Fields:
        """Also a root or an override."""
        if node.removed:
            return {"removed": True}
        written: Fields = {}
        if node.prefab:
            written["prefab"] = self._from_here(self._writer.scene(node.prefab).path)
        if args := {parameter_name(name): choice_name(each) for name, each in node.args.items() if each is not None}:
            written["args"] = args
        written |= self.value(node.fields)
        if node.wrapper and node.wrapper.key and not node.key:
            written["parent"] = self._writer.keys[node.wrapper.key]
        if node.overrides:
            written["overrides"] = self.overrides(node.overrides)
        if node.children:
            written["children"] = dict(map(self._child, node.children))
        is_root = self._prefab is not None and node is self._prefab.root
        if node.key and node.prefab:
            self._writer.brought["instances"] += 1
        elif (source := source_of(node.fields)) and (node.key or is_root and not node.prefab):
            self._writer.brought[_PLURALS[source]] += 1
        elif node.key and node.name != WRAPPER:
            self._writer.brought["groups"] += 1
        return written

    def _child(self, node: Node) -> tuple[str, Fields]:
        assert node.key
        key, written = self._writer.keys[node.key], self.node(node)
        if node.wrapper and node.wrapper.key:
            return self._writer.keys[node.wrapper.key], {**node.wrapper.fields, "children": {key: written}}
        return key, written

    def overrides(self, overrides: Overrides) -> Fields:
        return {self._address(address): self.node(override) for address, override in overrides.items()}

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.value(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.value(each) for each in value]
        if isinstance(value, PrimReference):
            part = self._part_at(value)
            return part and {"$ref": self._address(part.address)}
        return self._from_here(self._writer.file(value)) if isinstance(value, File) else value

    def _from_here(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self._folder}")

    def _address(self, address: Address) -> str:
        return "/".join(self._writer.keys[key] for key in address) or "__root"

    def _part_at(self, reference: PrimReference) -> Part | None:
        """None if the target is no node of this file, whatever is chosen."""
        if not self._prefab or not reference.target.HasPrefix(self._prefab.origin.path):
            return None
        names = [each.name for each in reference.target.GetPrefixes()[self._prefab.origin.path.pathElementCount:]]
        for state in sorted(self._prefab.start.and_all_after(), key=lambda state: bool(state.pending)):
            part: Part | None = state.part
            for name in names:
                part = part and part.child(name)
            if part:
                return part
        return None
