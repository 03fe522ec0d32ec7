"""Layers and their prims as plain data, which can be compared before they are written."""
from __future__ import annotations

import json
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

Key: TypeAlias = tuple[str, ...]
"""Names one opinion of a prim: one of the constants below, or what `attribute`, `data` or `selection` gives."""

TYPE: Key = ("type",)
"""A prim with a type is a `def`, and any other an `over`."""
REFERENCE: Key = ("reference",)
ACTIVE: Key = ("active",)
INSTANCEABLE: Key = ("instanceable",)
SCHEMA: Key = ("schema",)
BINDING: Key = ("binding",)
PROTOTYPE: Key = ("prototype",)
"""The name of the child that a PointInstancer repeats."""
IDENTITY: Key = ("identity",)
"""What the prim stands for, said the same way in every instance. It is not written."""
INPUTS: Key = ("inputs",)
"""The arguments for which the prims below an instance are right. It is not written."""

MATERIALS_SCOPE = "_materials"


def attribute(name: str) -> Key:
    return "attribute", name


def data(*names: str) -> Key:
    """A leaf of the customData dictionary `diorama`."""
    return "data", *names


def selection(variant_set: str) -> Key:
    return "selection", variant_set


@dataclass(frozen=True)
class Lazy:
    """A large value that is compared by a digest, and made only if it is written."""
    digest: object
    make: Callable[[], Any] = field(compare=False)


class Attribute(NamedTuple):
    type: str
    """A member of Sdf.ValueTypeNames."""
    value: Any
    """None blocks a weaker layer's value."""
    uniform: bool = False
    interpolation: str = ""


@dataclass
class Json:
    """A leaf of customData. References in `text` are relative to the node, so that instances compare equal."""
    text: str
    with_addresses: Any = field(default=None, compare=False)
    """The value with the addresses of its scene, if it has references."""
    with_paths: str = field(default="", compare=False)
    """Its text with prim paths, once those are known."""

    @staticmethod
    def of(value: object) -> Json:
        return Json(json.dumps(value))


@dataclass
class Prim:
    """What one layer, or one variant in it, says about a prim."""
    fields: dict[Key, Any] = field(default_factory=dict)
    children: dict[str, Prim] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.fields or self.children)

    def set(self, name: str, type: str, value: object, *, uniform: bool = False, interpolation: str = "") -> None:
        self.fields[attribute(name)] = Attribute(type, value, uniform, interpolation)


@dataclass(eq=False)
class Layer:
    """The layer of a scene file or of a model."""
    name: str
    """That of its file, with no extension."""
    is_model: bool
    root: Prim = field(default_factory=Prim)
    variants: dict[str, dict[str, Prim]] = field(default_factory=dict)
    """The root's variant sets, weakest first."""
    selections: dict[str, str] = field(default_factory=dict)
    """The choice in force of each variant set, those of its bases included."""
    touched: list[tuple[str, bool]] = field(default_factory=list)
    """Where the file and its bases reach into their instances; see `reach.Outline`."""
    has_model_parts: bool = False
    """Whether its root is a model, whose parts take the root's `material`."""
    has_shadowed_keys: bool = False
    """Whether an address may stand for two of its nodes. Then only a full comparison tells what an instance needs."""
    has_moves: bool = False
    """Whether a part may stand outside its instance, where a change to that instance reaches it too."""
    settings: dict[Key, Json] = field(default_factory=dict)
    """Its customLayerData."""

    @property
    def default_prim(self) -> str:
        return identifier(self.name)

    @property
    def variants_are_exact(self) -> bool:
        """Whether each selection gives what the file gives. Several sets may affect each other in ways that USD's cannot."""
        return len(self.selections) == len(self.variants) == 1 and REFERENCE not in self.root.fields


def identifier(text: str) -> str:
    """The nearest name that any version of USD accepts for a prim."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", text)
    return name if re.match(r"[A-Za-z_]", name) else f"_{name}"


def set_name(name: str) -> str:
    """A variant set's name in USD. Different names stay different."""
    return name if identifier(name) == name else f"{identifier(name)}_{zlib.crc32(name.encode()):08x}"


def choice_name(name: str) -> str:
    """The same for a choice, which may also have hyphens or start with a digit."""
    return name if re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]*", name) else set_name(name or "(default)")


def numbered(name: str) -> Iterator[str]:
    """The name, and then NAME_2, NAME_3 and so on."""
    yield name
    number = 2
    while True:
        yield f"{name}_{number}"
        number += 1


def content_prim(name: str, type: str) -> Prim:
    """A prim that is no node, such as a node's Mesh. Such names start with an underscore, and no node gets them."""
    return Prim({TYPE: type, IDENTITY: name})
