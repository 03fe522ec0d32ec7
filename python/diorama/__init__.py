"""Opens, edits, simulates and draws Diorama's scenes.

    game = diorama.Game()
    scene = game.open("town.scene.json")
    scene["lamp1/bulb"].position = (0, 3, 0)
    shot = diorama.Renderer().render(game, size=(640, 480))
    scene.save()

`diorama.dataset` makes many labelled pictures of one scene, and `diorama.usd` reads and writes USD. The public names
are those in the `__all__` of these three modules; the other modules are private.
"""
from importlib import import_module
from typing import TYPE_CHECKING

from . import _core
from .errors import AddressError, BadValueError, Diagnostic, DioramaError, DioramaWarning, GoneError, MissingFileError
from .files import Conflict, Difference, Merged, diff, merge
from .game import Event, Game, Hit, Hits, set_thread_budget
from .labels import LabelledObject, Labels
from .node import Component, Node, Nodes
from .renderer import Device, Renderer, Shot, devices
from .scene import Editor, Scene
from .values import asset

if TYPE_CHECKING:
    from . import dataset, usd
else:
    def __getattr__(name: str) -> object:
        """`dataset` and `usd` load on first use, since their libraries take a while."""
        if name not in ("dataset", "usd"):
            raise AttributeError(f"module 'diorama' has no attribute {name!r}")
        return import_module(f"diorama.{name}")

__version__ = _core.VERSION
__all__ = [
    "AddressError", "BadValueError", "Component", "Conflict", "Device", "Diagnostic", "Difference", "DioramaError",
    "DioramaWarning", "Editor", "Event", "Game", "GoneError", "Hit", "Hits", "LabelledObject", "Labels", "Merged",
    "MissingFileError", "Node", "Nodes", "Renderer", "Scene", "Shot", "asset", "dataset", "devices", "diff", "merge",
    "set_thread_budget", "usd",
]
