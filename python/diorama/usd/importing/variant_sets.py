"""Folds a prefab's tree of states into Diorama's variant sets, which are a flat list.

A USD set whose choices do the same whatever was chosen before stays one set. One that depends on earlier sets becomes
a parameter, and a further set, whose default is computed from the parameters, holds the overrides.
"""
import json
import re
from dataclasses import dataclass, field
from typing import Any

from .nodes import Address, Overrides
from .prefabs import Prefab, State

NO_CHOICE = "(none)"
"""USD lets a set go without a selection. No USD variant can have this name."""

_TAKEN_IN_LUA = set("and break do else elseif end false for function goto if in local math nil not or repeat return "
                    "string then true until while".split())

_Cases = list[tuple[dict[str, str], str]]
"""Choices by their sets, each with an outcome."""


@dataclass
class VariantSets:
    variants: dict[str, dict[str, Overrides]] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    root_args: dict[str, Any] = field(default_factory=dict)
    """New defaults for the sets of the file's base."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Of every parameter, those of the base too."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    plain_parameters: set[str] = field(default_factory=set)
    """The USD sets that are no variant sets here or in the base, so that a variant of the file cannot add to them."""
    has_dependent_sets: bool = False


def parameter_name(set_name: str) -> str:
    """An expression must be able to spell it."""
    name = re.sub(r"\W", lambda match: f"_{ord(match[0]):x}_" if ord(match[0]) > 127 else "_", set_name, flags=re.ASCII)
    return f"{name}_" if name in _TAKEN_IN_LUA else f"_{name}" if name[0].isdigit() else name


def choice_name(choice: str) -> str:
    return choice or NO_CHOICE


def variant_sets_of(prefab: Prefab, base: VariantSets) -> VariantSets:
    sets = VariantSets(defaults=dict(base.defaults), choices=dict(base.choices),
                       plain_parameters=set(base.plain_parameters))
    states = list(prefab.start.and_all_after())
    # Deciding a set last of all those that ever come before it keeps each path's order.
    by_depth = sorted((state for state in states if state.pending), key=lambda state: -len(state.chosen))
    for set_name in reversed(dict.fromkeys(state.pending[0] for state in by_depth)):
        deciding = [state for state in states if state.pending[:1] == [set_name]]
        lacking = [state for state in states if not state.pending and set_name not in state.chosen]
        name = parameter_name(set_name)
        choices = list(dict.fromkeys(choice_name(each) for state in deciding for each in (*state.choices, *state.after)))
        default = _computed([(state.chosen, choice_name(state.choices[0])) for state in deciding])
        blocks = _independent_blocks(deciding, lacking)
        inherited = base.choices.get(name, [])
        if name in base.plain_parameters and blocks and any(blocks.values()):
            blocks = None

        if blocks is None and not inherited:
            sets.params[name] = {"type": "string", "default": default, "choices": choices}
            sets.plain_parameters.add(name)
        else:
            own = {each: block for each in choices if (block := (blocks or {}).get(each, {})) or each not in inherited}
            if own:
                sets.variants[name] = own
            if inherited and default != base.defaults[name]:
                sets.root_args[name] = default
            elif not inherited and default != choices[0]:
                sets.params[name] = {"type": "string", "default": default}
        sets.defaults[name], sets.choices[name] = default, [*inherited, *choices]
        if blocks is None:
            _add_dependent_set(sets, set_name, deciding, lacking)
    return sets


def _independent_blocks(deciding: list[State], lacking: list[State]) -> dict[str, Overrides] | None:
    """One block for each choice that is right in every state, if there is one.

    Diorama passes over an override of a node that another choice adds, so blocks for different nodes can be joined.
    """
    joined: dict[str, Overrides] = {}
    for state in deciding:
        for choice, after in state.after.items():
            block = joined.setdefault(choice_name(choice), {})
            if any(block.setdefault(address, override) != override for address, override in after.blocks[-1].items()):
                return None
    for state in (*deciding, *lacking):
        unwanted: set[Address] = set()
        for choice, block in joined.items():
            known = state.after.get("" if choice == NO_CHOICE else choice)
            if known or choice not in map(choice_name, state.choices):
                unwanted |= block.keys() - (known.blocks[-1].keys() if known else set())
        if unwanted and not all(unwanted.isdisjoint(each.part.addresses()) for each in (state, *state.after.values())):
            return None
    return joined


def _add_dependent_set(sets: VariantSets, set_name: str, deciding: list[State], lacking: list[State]) -> None:
    blocks: dict[str, Overrides] = {NO_CHOICE: {}}
    names: dict[int, str] = {}
    cases: _Cases = [(state.chosen, NO_CHOICE) for state in lacking]
    for after in (after for state in deciding for after in state.after.values()):
        block = after.blocks[-1]
        if block and id(block) not in names:
            names[id(block)] = "+".join(map(choice_name, after.chosen.values()))
            while names[id(block)] in blocks:
                names[id(block)] += "+"
            blocks[names[id(block)]] = block
        cases.append((after.chosen, names.get(id(block), NO_CHOICE)))

    name = f"{parameter_name(set_name)}_combined"
    while name in sets.defaults:
        name += "_"
    default = _computed(cases, NO_CHOICE)
    sets.params[name] = {"type": "string", "default": default,
                         "doc": f"Follows from {parameter_name(set_name)} and the sets before it. Set those instead."}
    sets.variants[name], sets.defaults[name], sets.has_dependent_sets = blocks, default, True


def _computed(cases: _Cases, otherwise: str | None = None) -> Any:
    """The one outcome of all cases, or else an expression that gives each. It names only the sets that matter."""
    otherwise = cases[0][1] if otherwise is None else otherwise
    if len({outcome for _, outcome in cases}) == 1:
        return cases[0][1]
    for name in reversed(dict.fromkeys(name for chosen, _ in cases for name in chosen)):
        fewer = [({key: each for key, each in chosen.items() if key != name}, outcome) for chosen, outcome in cases]
        if not any(outcome != other_outcome and all(other.get(key, each) == each for key, each in chosen.items())
                   for chosen, outcome in fewer for other, other_outcome in fewer):
            cases = fewer
    terms = dict.fromkeys(
        " and ".join([*(f"{parameter_name(name)} == {_lua(choice_name(each))}" for name, each in chosen.items()),
                      _lua(outcome)]) for chosen, outcome in cases if outcome != otherwise)
    return {"$expr": " or ".join([*terms, _lua(otherwise)])}


def _lua(text: str) -> str:
    return f"'{text}'" if re.fullmatch(r"[\w+().|-]*", text) else json.dumps(text, ensure_ascii=False)
