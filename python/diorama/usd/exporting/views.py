"""What USD will compose from layers that are not written yet, so that an `over` need say only the rest."""
from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from .prims import IDENTITY, REFERENCE, Key, Layer, Prim

_NOTHING = Prim()


class _Site(NamedTuple):
    """A prim's opinions in one place, and the weaker places that it brings in."""
    prim: Prim
    variants: list[_Site]
    references: list[_Site]

    def prims(self) -> Iterator[Prim]:
        """Strongest first."""
        yield self.prim
        for site in (*self.variants, *self.references):
            yield from site.prims()

    def child(self, name: str) -> _Site | None:
        def of_each(sites: list[_Site]) -> list[_Site]:
            return [found for site in sites if (found := site.child(name)) is not None]

        site = _Site(self.prim.children.get(name, _NOTHING), of_each(self.variants), of_each(self.references))
        return site if site.prim or site.variants or site.references else None

    def expanded(self, selections: Mapping[str, str]) -> _Site:
        """With the layers that the prim itself refers to. Those are stronger than what its ancestors refer to."""
        direct = [_root_of(self.prim.fields[REFERENCE], selections)] if REFERENCE in self.prim.fields else []
        return _Site(self.prim, [site.expanded(selections) for site in self.variants],
                     direct + [site.expanded(selections) for site in self.references])


def _root_of(layer: Layer, selections: Mapping[str, str]) -> _Site:
    in_force = {**layer.selections, **selections}
    chosen = (choices.get(in_force[name], _NOTHING) for name, choices in reversed(layer.variants.items()))
    return _Site(layer.root, [_Site(prim, [], []) for prim in chosen], []).expanded(in_force)


class View:
    """A composed prim. A child's view lacks what its own reference brings until it is `expanded`."""

    def __init__(self, site: _Site) -> None:
        self._site = site
        self._children: dict[str, View] = {}
        self._expanded: dict[tuple[tuple[str, str], ...], View] = {}

    @staticmethod
    def of(prim: Prim) -> View:
        return View(_Site(prim, [], []))

    @cached_property
    def fields(self) -> dict[Key, Any]:
        """The strongest opinion of each field."""
        return {key: value for prim in reversed(list(self._site.prims())) for key, value in prim.fields.items()}

    @cached_property
    def references(self) -> list[Layer]:
        """References add up: a stronger one does not replace a weaker one."""
        return [prim.fields[REFERENCE] for prim in self._site.prims() if REFERENCE in prim.fields]

    @cached_property
    def names(self) -> dict[str, None]:
        """Those of its children, as an ordered set."""
        return dict.fromkeys(name for prim in self._site.prims() for name in prim.children)

    @cached_property
    def content_names(self) -> list[str]:
        """Those of the children that are no nodes."""
        return [name for name in self.names if isinstance(self.child(name).fields.get(IDENTITY), str)]

    @cached_property
    def names_by_identity(self) -> dict[object, list[str]]:
        """Those of the nodes. A part whose file was swapped has two prims, of which one is inactive."""
        found: dict[object, list[str]] = {}
        for name in self.names:
            if isinstance(identity := self.child(name).fields.get(IDENTITY), tuple):
                found.setdefault(identity, []).append(name)
        return found

    def child(self, name: str) -> View:
        if name not in self._children:
            self._children[name] = View(self._site.child(name) or _Site(_NOTHING, [], []))
        return self._children[name]

    def expanded(self, selections: Mapping[str, str]) -> View:
        key = tuple(selections.items())
        if key not in self._expanded:
            self._expanded[key] = View(self._site.expanded(selections))
        return self._expanded[key]
