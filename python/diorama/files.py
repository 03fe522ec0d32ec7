"""Comparing and merging scene files by what they mean."""
import os
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _core
from .errors import failure, warn_of
from .values import Pathish


@dataclass(frozen=True)
class _Finding:
    text: str
    details: dict[str, Any] = field(repr=False)
    """As the command line prints it with `--json`."""

    def __str__(self) -> str:
        return self.text

    @property
    def address(self) -> str:
        """The node, or "/" for the file itself."""
        return str(self.details["address"])


class Difference(_Finding):
    """One way in which two scenes differ."""


class Conflict(_Finding):
    """A place where the two sides of a merge made changes that do not go together."""


@dataclass(frozen=True)
class Merged:
    """The merged file, which has conflict markers unless a side was preferred; and all the conflicts."""
    data: bytes = field(repr=False)
    conflicts: list[Conflict]

    def save(self, path: Pathish) -> None:
        """Writes it atomically. Its paths are those of `ours`, so put it in that folder."""
        _core.write_file(os.fspath(path), self.data)


def diff(before: Pathish, after: Pathish) -> list[Difference]:
    """What changed, node by node and field by field. Layout, comments and the spelling of numbers do not count."""
    return [Difference(*each) for each in _core.diff(os.fspath(before), os.fspath(after))]


def merge(base: Pathish, ours: Pathish, theirs: Pathish, *, prefer: Literal["ours", "theirs"] | None = None) -> Merged:
    """Merges two versions of a scene that both come from `base`, with their comments. It writes nothing."""
    if prefer not in (None, "ours", "theirs"):
        raise failure("bad-value", f'prefer is "ours", "theirs" or None, not {prefer!r}')
    data, conflicts, problems = _core.merge(os.fspath(base), os.fspath(ours), os.fspath(theirs), prefer or "")
    warn_of(problems)
    return Merged(data, [Conflict(*each) for each in conflicts])
