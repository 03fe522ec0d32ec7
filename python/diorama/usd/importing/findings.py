"""Collects what an import leaves out, and its warnings, each with its place in the source."""
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager

from pxr import Sdf, Usd

from ...errors import Diagnostic

_ASSET_OR_PRIM = re.compile(r'@[^@\n]+@|<[^<>\n]+>|\b(?:def|over|class)\b[ \t]+(?:\w+[ \t]+)?("\w+")')


def shown_path(identifier: str) -> str:
    """A layer's path from the working folder, if it is below that."""
    whole = os.path.abspath(identifier)
    return whole.removeprefix(os.path.join(os.getcwd(), ""))


class _TextIndex:
    """Where a text layer spells each asset path, prim path and prim name. OpenUSD keeps no line numbers."""

    def __init__(self, path: str) -> None:
        text = ""
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if file.read(5) == b"#usda":
                    text = "#usda" + file.read().decode(errors="replace")
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self._offsets: dict[str, list[int]] = {}
        for match in _ASSET_OR_PRIM.finditer(text):
            word = match[1] or match[0]
            self._offsets.setdefault(word, []).append(match.start())

    def place(self, words: list[str]) -> tuple[int, int]:
        """The line and column of the last word, each being looked for after the one before. Zeros if it is absent."""
        at = -1
        for word in words:
            offsets = self._offsets.get(word, [])
            index = bisect_right(offsets, at)
            if index == len(offsets):
                return 0, 0
            at = offsets[index]
        line = bisect_right(self._lines, at)
        return (line, at - self._lines[line - 1] + 1) if line else (0, 0)


class Findings:
    def __init__(self, source: str) -> None:
        self._folder = os.path.dirname(os.path.abspath(source))
        self._left_out: dict[str, set[str]] = {}
        self._warnings: dict[object, Diagnostic] = {}
        self._indexes: dict[str, _TextIndex] = {}
        self.is_muted = False

    @property
    def left_out(self) -> dict[str, list[str]]:
        return {kind: sorted(places) for kind, places in self._left_out.items()}

    @property
    def warnings(self) -> list[Diagnostic]:
        return sorted(self._warnings.values(), key=lambda each: (each.file, each.line, each.column, each.message))

    @contextmanager
    def muted(self, mute: bool) -> Iterator[None]:
        """A prim whose variants are not yet chosen is incomplete, and what it lacks is no fault of the source."""
        before, self.is_muted = self.is_muted, mute
        try:
            yield
        finally:
            self.is_muted = before

    def leave_out(self, kind: str, subject: Usd.Prim | Usd.Property) -> None:
        """The place is where the subject is defined, so an asset is listed once however often it is used."""
        spec = _defining_spec(subject)
        if spec:
            self.leave_out_at(kind, spec.layer.identifier, spec.path.GetPrimPath())

    def leave_out_at(self, kind: str, layer: str, path: Sdf.Path) -> None:
        if not self.is_muted:
            file = os.path.relpath(layer, self._folder).replace(os.sep, "/")
            self._left_out.setdefault(kind, set()).add(f"{file}<{path}>")

    def warn(self, code: str, subject: Usd.Prim | Usd.Property, message: str, spelled: str = "") -> None:
        """`message` follows the subject's path. `spelled` is the text to point at, such as `@wood.png@`."""
        spec = _defining_spec(subject)
        if spec:
            path = spec.path.GetPrimPath().StripAllVariantSelections()
            self.warn_at(code, spec.layer.identifier, path, f"{path} {message}", spelled)

    def warn_at(self, code: str, layer: str, path: Sdf.Path, message: str, spelled: str = "",
                cause: object = None) -> None:
        """Of the warnings that have one `cause`, only the first is kept."""
        identity = (code, layer, message) if cause is None else cause
        if self.is_muted or identity in self._warnings:
            return
        if layer not in self._indexes:
            self._indexes[layer] = _TextIndex(layer)
        index = self._indexes[layer]
        names = [f'"{prefix.name}"' for prefix in path.StripAllVariantSelections().GetPrefixes()]
        line, column = index.place([*names, spelled])
        if not line:
            line, column = index.place(names)
        self._warnings[identity] = Diagnostic("warning", code, shown_path(layer), line, column, message)


def _defining_spec(subject: Usd.Prim | Usd.Property) -> Sdf.Spec | None:
    if isinstance(subject, Usd.Property):
        return next(iter(subject.GetPropertyStack(Usd.TimeCode.Default())), None) or _defining_spec(subject.GetPrim())
    specs = [spec for spec in subject.GetPrimStack() if not spec.layer.anonymous]
    return next((spec for spec in reversed(specs) if spec.typeName), specs[-1] if specs else None)
