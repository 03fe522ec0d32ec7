"""Splits the prims that each choice gives into what all share and what each variant adds.

In USD a prim's own opinions win over those of its variants. So a value that a variant set changes cannot stay on the
prim: it goes into each variant of the weakest set that changes it.
"""
from typing import TypeAlias

from .prims import ACTIVE, INSTANCEABLE, REFERENCE, TYPE, Json, Prim, data, identifier, numbered

Choice: TypeAlias = tuple[str, str]
"""A set's name, and a variant's."""


def split(present: Prim, by_choice: dict[Choice, Prim]) -> tuple[Prim, dict[Choice, Prim]]:
    """`by_choice` has the prim as each choice alone makes it, weakest set first. That includes the choices in force."""
    if all(prim is present or prim == present for prim in by_choice.values()):
        return present, {}
    shared = Prim()
    variants = {choice: Prim() for choice in by_choice}
    _split_fields(present, by_choice, shared, variants)
    names = dict.fromkeys(name for prim in (present, *by_choice.values()) for name in prim.children)
    for name in list(names):
        child = present.children.get(name, Prim())
        removed = Prim({**child.fields, ACTIVE: False}, child.children) if TYPE in child.fields else Prim()
        versions = {choice: prim.children.get(name, removed) for choice, prim in by_choice.items()}
        for choice in _swaps_that_need_a_new_prim(child, versions):
            new_name = next(each for each in numbered(identifier(f"{name}_{choice[1]}")) if each not in names)
            names[new_name] = None
            variants[choice].children[new_name] = Prim({data("key"): Json.of(name), **versions[choice].fields}, versions[choice].children)
            versions[choice] = removed
        common, own = split(child, versions)
        if common:
            shared.children[name] = common
        for choice, prim in own.items():
            variants[choice].children[name] = prim
    return shared, {choice: prim for choice, prim in variants.items() if prim}


def _split_fields(present: Prim, by_choice: dict[Choice, Prim], shared: Prim, variants: dict[Choice, Prim]) -> None:
    for key in dict.fromkeys(key for prim in (present, *by_choice.values()) for key in prim.fields):
        value = present.fields.get(key)
        values = {choice: prim.fields.get(key) for choice, prim in by_choice.items()}
        if key == INSTANCEABLE and value is False and len({name for name, _ in by_choice}) > 1:
            # Another set may keep the `over`s that this one drops, and an instance would ignore them.
            values = dict.fromkeys(values, False)
        weakest = next((choice[0] for choice, each in values.items() if each != value), None)
        if weakest is None:
            shared.fields[key] = value
        for choice, each in values.items():
            if each is not None and (choice[0] == weakest or each != value):
                variants[choice].fields[key] = each


def _swaps_that_need_a_new_prim(present: Prim, versions: dict[Choice, Prim]) -> list[Choice]:
    """A reference in a variant would win over weaker sets, and would add to another set's reference."""
    if TYPE not in present.fields:
        return []
    swaps = [choice for choice, prim in versions.items() if prim.fields.get(REFERENCE) is not present.fields.get(REFERENCE)]
    return swaps if swaps and len({choice[0] for choice, prim in versions.items() if prim != present}) > 1 else []
