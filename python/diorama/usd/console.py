"""Diagnostics and progress on the standard error stream, in the forms that the program `diorama` uses."""
import json
import sys
import time
from collections.abc import Iterable
from dataclasses import asdict

from ..errors import Diagnostic


def _printable(text: str) -> str:
    """Names come from the source, and must not reach a terminal as commands."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


class Console:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._start = time.monotonic()
        self._next_progress = self._start + 1 if sys.stderr.isatty() else float("inf")
        self._progress_shown = False

    def progress(self, activity: str, done: int, total: int) -> None:
        """Shows one line on a terminal, once the work has taken a second. `total` is 0 when it is not known."""
        now = time.monotonic()
        if now < self._next_progress:
            return
        self._next_progress = now + 0.2
        self.clear_progress()
        count = f": {done} of {total}" if total else ""
        # Line wrapping is off meanwhile, so that a long activity can be erased too.
        print(f"\x1b[?7l[{int(now - self._start)} s] {_printable(activity)}{count}\x1b[?7h",
              end="", file=sys.stderr, flush=True)
        self._progress_shown = True

    def clear_progress(self) -> None:
        if self._progress_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self._progress_shown = False

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.clear_progress()
        for each in diagnostics:
            print(json.dumps(asdict(each), separators=(",", ":")) if self._as_json else _printable(str(each)),
                  file=sys.stderr)
