"""A scene file for each prim that is worth one, with its variant sets worked out by composing each choice.

A file's own nodes are its prim with no variant chosen. The sets are then decided one after the other, and each choice
holds what that step changes. So the choices form a tree of states, which is right even where the sets affect each other.
"""
from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from pxr import Gf, Sdf, Usd

from .fields import TRANSFORM, NotOverridable
from .items import Item, Origin, Selections
from .nodes import Node, Overrides, Scope
from .overriding import NodeMaker, Path
from .parts import Part
from .reading import Reader, Source

# Every choice is composed at least once. Combinations of choices are tried until one of these is reached.
_MOST_STATES = 200
_MOST_PRIMS = 20_000

_DEEPEST = 60
"""Diorama nests at most 64 prefabs. Deeper assets become plain nodes."""


class _NeedsBareRoot(Exception):
    """The choices do not go with the root's source or its base, which must be in children that a choice can replace."""


@dataclass(eq=False)
class State:
    """A prefab with some of its variant sets decided."""
    prefab: Prefab
    chosen: dict[str, str]
    pending: list[str]
    """The sets that are still open. The first is decided next."""
    choices: list[str]
    """Those of that set, with its default first."""
    blocks: list[Overrides] = field(default_factory=list)
    """What each of the choices so far has changed."""
    after: dict[str, State] = field(default_factory=dict)
    """The states that are known so far, by the next choice."""

    @property
    def selections(self) -> Selections:
        return {**self.chosen, **dict.fromkeys(self.pending)}

    @cached_property
    def part(self) -> Part:
        """The file's root."""
        return Part(Node(prefab=self.prefab, origin=self.prefab.origin), state=self)

    def and_all_after(self) -> Iterator[State]:
        yield self
        for state in self.after.values():
            yield from state.and_all_after()


class Prefab:
    """`subject` is the prim whose variant sets become the file's. In the main scene it may be below the root."""

    def __init__(self, library: Library, origin: Origin, subject: Sdf.Path, units: Gf.Matrix4d) -> None:
        self.number = library.new_number()
        self.origin, self.subject = origin, subject
        self._library, self._source, self._units = library, library.source, units
        self._stage = library.source.stages.of(origin.layer)
        self._versions: dict[tuple[str, str], list[tuple[Overrides, Overrides]]] = {}
        self.is_complete = True
        """False if some combinations of choices were not composed."""
        self.is_busy = False
        """True while its nodes are being made. Using it then would be a cycle."""
        self._may_start_again = True
        self.root: Node = Node()
        self.start = State(self, {}, [], [])

    def build(self) -> None:
        self.is_busy = True
        try:
            self._build(NodeMaker.node)
        except _NeedsBareRoot:
            self._versions, self._may_start_again = {}, False
            self._build(NodeMaker.bare_node)
        self.is_busy = self._may_start_again = False

    def _build(self, make_root: Callable[[NodeMaker, Item, Path], Node]) -> None:
        prims_before = self._source.prims_read
        self.start, item = self._compose({})
        cost = self._source.prims_read - prims_before
        self.root = make_root(NodeMaker(self._library, Scope(self.number)), item, ())
        self._try_each_choice(self.start, set())
        queue = deque([self.start])
        prims_before, states = self._source.prims_read, 0
        while queue:
            state = queue.popleft()
            for choice in state.choices:
                if choice not in state.after:
                    states += 1
                    if states > _MOST_STATES or self._source.prims_read - prims_before + cost > _MOST_PRIMS:
                        self.is_complete = False
                        continue
                queue.append(self._after(state, choice))

    def _try_each_choice(self, state: State, tried: set[tuple[str, str]]) -> None:
        """Each choice once, with the defaults of the other sets as far as that can be."""
        for choice in state.choices:
            step = (state.pending[0], choice)
            if choice == state.choices[0] or step not in tried:
                tried.add(step)
                self._try_each_choice(self._after(state, choice), tried)

    def state_for(self, args: Selections) -> State:
        """It stops at the first set whose argument is None."""
        state = self.start
        while state.pending and (choice := args.get(state.pending[0], state.choices[0])) is not None:
            state = self._after(state, choice)
        return state

    def arguments(self, wanted: Selections, given: Selections) -> Selections:
        """What must be added to the `given` arguments for the prefab to have the `wanted` choices."""
        added: Selections = {}
        state = self.start
        while state.pending:
            name, default = state.pending[0], state.choices[0]
            choice = wanted.get(name, default)
            if choice is not None and choice not in state.choices:
                choice = ""
            if choice != given.get(name, default):
                added[name] = choice
            if choice is None:
                break
            state = self._after(state, choice)
        return added

    def _after(self, state: State, choice: str) -> State:
        choice = choice if choice in state.choices else ""
        if choice not in state.after:
            was_busy, self.is_busy = self.is_busy, True
            following, item = self._compose({**state.chosen, state.pending[0]: choice})
            following.blocks = [*state.blocks, self._block(state, choice, item)]
            state.after[choice] = following
            self.is_busy = was_busy
        return state.after[choice]

    def _block(self, state: State, choice: str, item: Item) -> Overrides:
        """Blocks that do the same are one object. Blocks that differ add nodes with keys of their own."""
        name = state.pending[0]
        following = replace(state, chosen={**state.chosen, name: choice},
                            pending=[each for each, made in item.selections.items() if made is None])
        if self._may_start_again and self._differs_from_base(state):
            raise _NeedsBareRoot
        # A base has variant sets of its own, which the same arguments decide.
        has_base = bool(self.root.prefab)
        present = following.part if has_base else state.part

        def block(version: int) -> Overrides:
            try:
                return NodeMaker(self._library, Scope(self.number, name, choice, version)).overrides(item, present, has_base)
            except NotOverridable:
                if self._may_start_again:
                    raise _NeedsBareRoot from None
                findings, layer = self._source.findings, self.origin.layer.identifier
                findings.warn_at("unsupported", layer, self.subject, f'{self.subject} is another kind of thing in the '
                                 f'variant "{choice}" of "{name}"; a root cannot change so, and keeps its own fields')
                findings.leave_out_at("variants of a root's kind", layer, self.subject)
                kept = replace(item, fields=present.fields)
                return NodeMaker(self._library, Scope(self.number, name, choice, version)).overrides(kept, present, has_base)

        first, versions = block(0), self._versions.setdefault((name, choice), [])
        for as_first, made in versions:
            if as_first == first:
                return made
        versions.append((first, block(len(versions)) if versions else first))
        return versions[-1][1]

    def _differs_from_base(self, state: State) -> bool:
        """Whether the set to be decided has the name of one of a base's, but not its choices."""
        name, base = state.pending[0], self.root.prefab
        while base and not any(name in each.pending for each in base.start.and_all_after()):
            base = base.root.prefab
        if not base:
            return False
        below = base.state_for(state.selections)
        return below.pending[:1] != [name] or {*below.choices, ""} != {*state.choices, ""}

    def _compose(self, chosen: dict[str, str]) -> tuple[State, Item]:
        stage = self._stage
        selections = {**self.origin.context, **{(self.subject, name): choice for name, choice in chosen.items()}}
        stage.select(selections)
        prim = stage.usd.GetPrimAtPath(self.subject)
        state = State(self, chosen, [], [])
        if prim.HasVariantSets():
            state.pending = [name for name in _sets_in_order(prim) if name not in chosen]
        if state.pending:
            next_set = prim.GetVariantSet(state.pending[0])
            names, default = next_set.GetVariantNames(), next_set.GetVariantSelection()
            state.choices = list(dict.fromkeys([default if default in names else "", *names]))
            stage.select(selections | {(self.subject, name): "" for name in state.pending})
        item = Reader(self._source, stage, self.subject, state.pending).read(self.origin.path, self._units)

        # The subject's variant sets are this file's, so they are no reason for a further one.
        subject = item if self.subject == self.origin.path else item.children.get(self.subject.name)
        if subject:
            subject.origins = tuple(origin for origin in subject.origins if origin.kind == "asset")
        return state, item

    def is_empty(self) -> bool:
        """Such as a library of materials."""
        root = self.root
        return not (root.prefab or root.children or self.start.pending or root.fields.keys() - set(TRANSFORM))

    def only_renames_its_base(self) -> bool:
        root = self.root
        return bool(root.prefab) and not (root.children or root.overrides or root.fields.keys() - set(TRANSFORM))


def _sets_in_order(prim: Usd.Prim) -> list[str]:
    """A set whose variants choose in other sets, such as one of presets, is decided before the rest."""
    names = prim.GetVariantSets().GetNames()
    choosers = {name for spec in prim.GetPrimStack() for name, variant_set in spec.variantSets.items()
                for variant in variant_set.variantList
                if set(variant.primSpec.variantSelections.keys()) - {name, *variant.primSpec.variantSets.keys()}}
    return sorted(names, key=lambda name: name not in choosers)


class Library:
    """The prefabs of one import."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._prefabs: dict[Origin, Prefab | None] = {}
        self._count = self._depth = 0

    def new_number(self) -> int:
        self._count += 1
        return self._count

    def prefab(self, origin: Origin) -> Prefab | None:
        """None if a prefab would be of no use, or cannot be made."""
        if origin not in self._prefabs and self._depth < _DEEPEST:
            stage = self.source.stages.of(origin.layer)
            stage.select(origin.context)
            prim = stage.usd.GetPrimAtPath(origin.path)
            # USD ignores a choice that is made inside an instance.
            if prim and prim.IsActive() and not (prim.IsInstanceProxy() and prim.HasVariantSets()):
                self._prefabs[origin] = None
                made = Prefab(self, origin, origin.path, Gf.Matrix4d(1))
                self._depth += 1
                made.build()
                self._depth -= 1
                if not (made.is_empty() or (origin.kind == "prototype" and made.only_renames_its_base())):
                    self._prefabs[origin] = made
        prefab = self._prefabs.get(origin)
        return prefab if prefab and not prefab.is_busy else None
