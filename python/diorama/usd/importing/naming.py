"""Gives keys and files their names. A name that is taken is qualified by where the thing is, and numbered only as a
last resort, so that other things keep their names when the source gains one."""
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from .items import SHAPE
from .nodes import WRAPPER, Key


def keys_of_file(keys: Mapping[Key, Iterable[set[str]]], taken: set[str]) -> dict[Key, str]:
    """Each key comes with further sets of names that it must avoid. The node nearest the root keeps a shared name."""
    names: dict[Key, str] = {}
    used, numbers = set(taken), dict[str, int]()

    def is_free(key: Key, name: str) -> bool:
        return name not in used and not any(name in others for others in keys[key])

    ranked = sorted(keys, key=lambda key: (bool(key.scope.set_name), len(key.path)))
    for key in ranked:
        if is_free(key, name := _legal_key(key.label)):
            names[key] = name
            used.add(name)
    for key in ranked:
        if key not in names:
            names[key] = _first_free(map(_legal_key, _qualified(key)), lambda name: is_free(key, name), numbers)
            used.add(names[key])
    return names


def _qualified(key: Key) -> Iterator[str]:
    """Such as `geo`, `wheel_geo` and `car_wheel_geo`."""
    path = key.path[:-1]
    if key.path[-1] in (SHAPE, WRAPPER):
        path = path[:-1]
    name = key.label
    yield name
    for outer in [key.scope.choice, *reversed(path)]:
        if outer and not outer.startswith("@"):
            name = f"{outer}_{name}"
            yield name


def _legal_key(name: str) -> str:
    return re.sub(r"^__+", "_", name.replace("/", "_")).encode(errors="replace").decode()


def _first_free(names: Iterable[str], is_free: Callable[[str], bool], numbers: dict[str, int]) -> str:
    name = ""
    for name in names:
        if is_free(name):
            return name
    while True:
        numbers[name] = numbers.get(name, 1) + 1
        if is_free(numbered := f"{name}_{numbers[name]}"):
            return numbered


class FileNames:
    """Paths that are legal and distinct on every system, also where letter case does not count."""

    def __init__(self) -> None:
        self._used: set[str] = set()
        self._numbers: dict[str, int] = {}

    def take(self, folder: str, names: Iterable[str], ending: str) -> str:
        start = f"{folder}/" if folder else ""
        path = _first_free((start + _legal_file_name(name) for name in names),
                           lambda name: (name + ending).casefold() not in self._used, self._numbers) + ending
        self._used.add(path.casefold())
        return path


def _legal_file_name(name: str) -> str:
    name = re.sub(r"[^\w.+-]|^\.", "_", name).encode(errors="replace")[:120].decode(errors="ignore") or "_"
    return f"_{name}" if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name, re.IGNORECASE) else name
