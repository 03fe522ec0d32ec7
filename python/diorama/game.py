"""A world, its undo history, and its frames."""
from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .errors import Diagnostic, error_for, failure, warn_of
from .node import Node, Nodes, ref_of
from .scene import Scene
from .values import Floats, Pathish, arguments, triple

Mode = Literal["play", "edit"]
CellState = Literal["unloaded", "loading", "loaded", "failed"]
# Ctrl-C is heard between two runs of this many frames.
_FRAMES_AT_ONCE = 20
_CELL_STATES: tuple[CellState, ...] = ("unloaded", "loading", "loaded", "failed")


@dataclass(frozen=True, eq=False)
class Hit:
    """Where a ray or a sphere meets a node, in world space."""
    node: Node
    distance: float
    point: Floats
    normal: Floats


@dataclass(frozen=True, eq=False)
class Hits:
    """For many rays. One that misses has an infinite distance, and NaN for its point and its normal."""
    nodes: Nodes
    """One for each ray that hits."""
    distances: Floats
    points: Floats
    normals: Floats

    @property
    def found(self) -> NDArray[np.bool_]:
        """For each ray, whether it hits."""
        return np.isfinite(self.distances)


@dataclass(frozen=True)
class Event:
    """An event of the game's. `to` is None for one that went to all components."""
    name: str
    to: Node | None
    data: Any


def _is_playing(mode: Mode) -> bool:
    if mode not in ("play", "edit"):
        raise failure("bad-value", f'the mode is "play" or "edit", not {mode!r}')
    return mode == "play"


def set_thread_budget(threads: int) -> None:
    """Caps the threads that load, update and cull, for all games together. 0 allows one for each core."""
    _core.set_thread_budget(threads)


class Game:
    """A live world with Lua and physics. `with Game() as game:` frees it at the end.

    Threads may share one, and take turns. Long calls let other threads run.
    """
    __slots__ = ("_session",)

    def __init__(self, *, mode: Mode = "play", time_step: float = 1 / 60, seed: int = 0,
                 saves: Pathish | None = None, project: Pathish | None = None, streams: bool = False) -> None:
        """In edit mode scripts and physics stand still. `seed` chooses the numbers of Lua's `math.random`, `saves` is
        the folder for the games that scripts save, and `project` is the project's root, if it cannot be found.
        Every cell is loaded, as an instance like any other, unless it `streams`: then only those near a viewer are.
        """
        self._session = _core.Session(_is_playing(mode), time_step, seed, os.fspath(saves or ""), os.fspath(project or ""),
                                      streams, None)

    @classmethod
    def _with_files(cls, files: dict[str, bytes]) -> Game:
        """A game that sees only these files, by their absolute paths."""
        game = cls.__new__(cls)
        game._session = _core.Session(True, 1 / 60, 0, "", "", False, files)
        return game

    def __enter__(self) -> Game:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the world, and drops unsaved edits. Its scenes and nodes then raise GoneError."""
        self._session.close()

    def open(self, path: Pathish, args: Mapping[str, object] | None = None) -> Scene:
        """Opens a scene, a pack or a glTF file, beside those that are open.

        It raises if that file does not load. Any other problem, such as a missing prefab, is a DioramaWarning.
        """
        return self._opened(self._session.open(os.path.abspath(path), arguments(args or {})))

    def create(self, path: Pathish, text: str = '{\n  "diorama": 2,\n  "nodes": {}\n}\n') -> Scene:
        """Starts a scene that is not on disk until it is saved."""
        return self._opened(self._session.create(os.path.abspath(path), text))

    def _opened(self, scene: _core.SceneRef) -> Scene:
        warn_of(self.diagnostics())
        self._session.take_problems()
        return Scene(self, scene)

    def refresh(self) -> list[Path]:
        """Loads again the files that have changed on disk, and lists them. One with unsaved edits gets a warning."""
        reloaded, conflicts, problems = self._session.refresh()
        cause = "it has changed on disk and has unsaved edits here, so it was not loaded again"
        warn_of([*problems, *(Diagnostic("warning", "changed-on-disk", file, 0, 0, cause) for file in conflicts)])
        return [Path(file) for file in reloaded]

    def diagnostics(self) -> list[Diagnostic]:
        """All that is wrong now with the open scenes, their files and their scripts."""
        return self._session.diagnostics()

    def check(self) -> None:
        """Raises if any of the diagnostics is an error."""
        if errors := [each for each in self.diagnostics() if each.severity == "error"]:
            raise error_for(errors)

    def step(self, frames: int = 1) -> None:
        """Runs frames of scripts and physics. A script that fails stops alone, with a DioramaWarning."""
        for done in range(0, frames, _FRAMES_AT_ONCE):
            self._session.step(min(frames - done, _FRAMES_AT_ONCE))
            warn_of(self._session.take_problems())

    @property
    def time(self) -> float:
        """Seconds played."""
        return self._session.time()

    @property
    def mode(self) -> Mode:
        """"play" or "edit". Leaving play mode drops every run-time change."""
        return "play" if self._session.playing() else "edit"

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self._session.set_playing(_is_playing(mode))

    def reset(self) -> None:
        """Drops every run-time change, and starts the time and the scripts again. Edits stay."""
        mode, self.mode = self.mode, "edit"
        self._session.drop_changes()
        self.mode = mode

    @property
    def camera(self) -> Node | None:
        """The camera node of the view. By default it is the first active one."""
        return self._session.camera()

    @camera.setter
    def camera(self, camera: Node | None) -> None:
        self._session.set_camera(ref_of(camera))

    def set_viewer(self, name: str, at: Node | ArrayLike | None) -> None:
        """Loads the cells around a point, or around a node wherever that goes. None removes the viewer.

        One named "view" stands in for the camera. Leaving play mode and `reset` drop all viewers and pins.
        """
        node, point = (ref_of(at), None) if at is None or isinstance(at, Node) else (None, triple(at))
        _core.set_viewer(self._session, name, node, point)
        warn_of(self._session.take_problems())

    def pin(self, cell: Node, pinned: bool = True) -> None:
        """Loads a cell and keeps it, wherever the viewers are; or with False lets it go."""
        _core.pin(self._session, ref_of(cell), pinned)
        warn_of(self._session.take_problems())

    def load_cell(self, cell: Node) -> None:
        """Loads a cell, or raises as its file fails. The next frame unloads it, unless it is pinned or near a viewer."""
        _core.load_cell(self._session, ref_of(cell))

    def cell_state(self, cell: Node) -> CellState | None:
        """None for a node that has no `stream`."""
        state = _core.cell_state(self._session, ref_of(cell))
        return _CELL_STATES[state] if state is not None else None if cell["stream"] is None else "loaded"

    @property
    def cells(self) -> Nodes:
        """The instances that come and go. There are none unless the game `streams`."""
        return Nodes(_core.cells(self._session))

    def press(self, key: str) -> None:
        """Holds a key down for the scripts, from the next frame."""
        self._session.set_key(key, True)

    def release(self, key: str) -> None:
        """Lets a key go."""
        self._session.set_key(key, False)

    def replay(self, recording: Pathish) -> int:
        """Takes the keys from a recording of `diorama play --record`. Returns how many frames it spans."""
        return self._session.replay(os.fspath(recording))

    def emit(self, event: str, data: object = None) -> None:
        """Queues an event for all components. The next frame delivers it."""
        self._session.send(event, data)

    def listen(self, *events: str) -> None:
        """From now on, keeps the events of these names for `take_events`, and no others. "*" is all."""
        self._session.listen([""] if "*" in events else list(dict.fromkeys(events)))

    def take_events(self) -> list[Event]:
        """Those that were heard since the last call, in order."""
        return [Event(*event) for event in self._session.take_events()]

    def undo(self) -> None:
        """Takes back the last edit or transaction."""
        self._session.undo()

    def redo(self) -> None:
        """Makes the last undone step again."""
        self._session.redo()

    @property
    def history(self) -> list[str]:
        """The labels of the steps that can be undone, oldest first."""
        return self._session.history()

    @property
    def unsaved(self) -> list[Path]:
        """The files whose edits are not on disk. Run-time changes do not count."""
        return [Path(file) for file in self._session.unsaved()]

    @contextmanager
    def transaction(self, label: str = "Edit") -> Iterator[None]:
        """Makes the edits of a `with` block one undo step. An exception takes them back, but not run-time writes.

        Other threads wait for the block's end.
        """
        self._session.begin(label)
        try:
            yield
        except BaseException:
            self._session.end(False)
            raise
        self._session.end(True)

    def pick(self, origin: ArrayLike, direction: ArrayLike, *, tag: str = "") -> Hit | None:
        """The nearest visible surface along a ray. With `tag`, only nodes at or below one with that tag count."""
        hits = self.pick_many([triple(origin)], [triple(direction)], tag=tag)
        return Hit(hits.nodes[0], float(hits.distances[0]), hits.points[0], hits.normals[0]) if hits.nodes else None

    def pick_many(self, origins: ArrayLike, directions: ArrayLike, *, tag: str = "") -> Hits:
        """The same for (N, 3) arrays of rays, as for a lidar. One origin or one direction may serve all."""
        starts, ways = np.broadcast_arrays(np.atleast_2d(origins), np.atleast_2d(directions))
        nodes, distances, points, normals = self._session.pick_many(starts, ways, tag)
        return Hits(Nodes(nodes), distances, points, normals)

    def cast(self, start: ArrayLike, end: ArrayLike, *, radius: float = 0, mask: int = -1, triggers: bool = False,
             ignore: Node | None = None) -> Hit | None:
        """The first collider that a ray, or a sphere of that radius, meets between two points."""
        hit = self._session.cast(triple(start), triple(end), radius, mask, triggers, ref_of(ignore))
        return Hit(*hit) if hit else None

    def overlap(self, at: ArrayLike, *, radius: float = 0, mask: int = -1, triggers: bool = False) -> Nodes:
        """The nodes whose colliders hold a point, or touch a sphere of that radius."""
        return Nodes(self._session.overlap(triple(at), radius, mask, triggers))
