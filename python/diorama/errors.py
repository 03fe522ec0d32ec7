"""How Diorama reports problems: an exception when a call fails, and a warning when the rest goes on."""
import inspect
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """One problem. `severity` is "error" or "warning", `code` is stable, and a line or column is 0 when unknown."""
    severity: str
    code: str
    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}{': ' if place else ''}{self.severity}[{self.code}]: {self.message}"


class DioramaError(Exception):
    """A call failed. `diagnostics` has every cause, and the other attributes are those of the first error."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        Exception.__init__(self, list(diagnostics))
        self.diagnostics = list(diagnostics)
        first = _first_error(diagnostics)
        self.code, self.file, self.line, self.column = first.code, first.file, first.line, first.column

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class AddressError(DioramaError, KeyError):
    """No node has that address."""


class BadValueError(DioramaError, ValueError):
    """A value has the wrong type or range."""


class MissingFileError(DioramaError, FileNotFoundError):
    """A path leads nowhere."""


class GoneError(DioramaError, ReferenceError):
    """The node has been removed, or its scene or game has been closed."""


class DioramaWarning(UserWarning):
    """A problem that did not stop the call, such as a missing image or a script that failed."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


_TYPES: dict[str, type[DioramaError]] = {
    "unknown-address": AddressError, "bad-value": BadValueError, "missing-file": MissingFileError,
    "removed": GoneError, "closed": GoneError,
}


def _first_error(diagnostics: Sequence[Diagnostic]) -> Diagnostic:
    return next((each for each in diagnostics if each.severity == "error"), diagnostics[0])


def error_for(diagnostics: Sequence[Diagnostic]) -> DioramaError:
    return _TYPES.get(_first_error(diagnostics).code, DioramaError)(diagnostics)


def failure(code: str, message: str, file: str = "") -> DioramaError:
    return error_for([Diagnostic("error", code, file, 0, 0, message)])


def warn_of(diagnostics: Iterable[Diagnostic]) -> None:
    """The warnings name the first line outside this package."""
    for diagnostic in diagnostics:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").split(".")[0] == "diorama":
            frame, level = frame.f_back, level + 1
        warnings.warn(DioramaWarning(diagnostic), stacklevel=level)
