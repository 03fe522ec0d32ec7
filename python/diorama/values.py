"""Paths, vectors and arguments on their way to the engine and back."""
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import failure

# float32, but float64 for positions that are far from the origin.
Floats: TypeAlias = NDArray[np.floating[Any]]
Pathish: TypeAlias = str | os.PathLike[str]


def asset(path: Pathish) -> dict[str, str]:
    """The value for a field or a parameter that takes a file. A relative path starts from the scene's folder."""
    return {"$asset": os.fspath(path)}


def arguments(args: Mapping[str, object]) -> dict[str, object]:
    return {name: asset(value) if isinstance(value, os.PathLike) else value for name, value in args.items()}


def triple(vector: ArrayLike) -> list[float]:
    numbers = np.asarray(vector, dtype=float)
    if numbers.shape != (3,):
        raise failure("bad-value", f"a vector has three numbers, not the shape {numbers.shape}")
    return [float(number) for number in numbers]


def _refuse(*arguments: object, **options: object) -> Any:
    raise TypeError("this is a copy, so a change to it would reach no node; assign a whole new value to the field")


class _FrozenList(list[Any]):
    __setitem__ = __delitem__ = append = extend = insert = pop = remove = clear = sort = reverse = _refuse

    def __iadd__(self, more: Any) -> Any:  # type: ignore[misc]
        return [*self, *more]

    def __reduce__(self) -> Any:
        return list, (list(self),)


class _FrozenDict(dict[str, Any]):
    __setitem__ = __delitem__ = update = setdefault = pop = popitem = clear = _refuse

    def __ior__(self, more: Any) -> Any:  # type: ignore[misc]
        return {**self, **more}

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


def frozen(value: Any) -> Any:
    """The same lists and dicts, but a write into one raises, and so is not lost."""
    if isinstance(value, dict):
        return _FrozenDict({key: frozen(item) for key, item in value.items()})
    return _FrozenList(map(frozen, value)) if isinstance(value, list) else value


class _Reading(np.ndarray[Any, np.dtype[np.floating[Any]]]):
    """Writing to an item would change no node, so it raises. `node.position += step` makes a new array, and works."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and inputs[0] is self and options.get("out", [None])[0] is self and not self.flags.writeable:
            del options["out"]
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __repr__(self) -> str:
        return repr(_plain(self))


def _plain(array: Any) -> Any:
    return array.view(np.ndarray) if isinstance(array, _Reading) else array


def reading(numbers: ArrayLike) -> Floats:
    """An array from the engine keeps its type, and a list becomes float32."""
    array = np.asarray(numbers, dtype=numbers.dtype if isinstance(numbers, np.ndarray) else np.float32).view(_Reading)
    array.flags.writeable = False
    return array
