"""A whole export, from the scene's file to the files of the stage."""
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import Diagnostic, error_for, failure, warn_of
from ...game import Game, Mode
from ...values import Pathish, arguments
from .layers import Library
from .output import check_output, write_files
from .reading import Reader

_MAX_CALL_DEPTH = 10_000


@dataclass(frozen=True)
class Playing:
    """How the scene is opened, and how long it plays before it is written."""
    mode: Mode = "play"
    frames: int | None = None
    recording: Pathish | None = None
    seed: int = 0
    saves: Pathish | None = None


@contextmanager
def _room_for_deep_nodes(scene: str) -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _MAX_CALL_DEPTH))
    try:
        yield
    except RecursionError:
        raise failure("limit", "its nodes nest too deeply for USD export", scene) from None
    finally:
        sys.setrecursionlimit(before)


def write_stage(scene: str, output: Path, args: dict[str, Any], project: Pathish | None, playing: Playing,
                report: Callable[[list[Diagnostic]], None], progress: Callable[[str, int, int], None]) -> list[Path]:
    """`report` hears the scene's own problems, and later what is not exported."""
    check_output(output)
    games: list[Game] = []

    def play(with_args: dict[str, Any]) -> Reader:
        while games:
            games.pop().close()
        game = Game(mode=playing.mode, seed=playing.seed, saves=playing.saves, project=project)
        games.append(game)
        recorded = game.replay(playing.recording) if playing.recording else 0
        opened = game._session.open(scene, with_args)
        if playing.mode == "play":
            game._session.step(recorded if playing.frames is None else playing.frames)
        problems[:] = game.diagnostics()
        if cycles := [each for each in problems if each.code == "prefab-cycle"]:
            raise error_for(cycles)
        return Reader(game, opened)

    def game_for_prefabs() -> Game:
        game = Game(mode="edit", seed=playing.seed, project=project)
        if scene.endswith(".pack"):
            game._session.open(os.path.abspath(scene), args)
        return game

    problems: list[Diagnostic] = []
    library = Library(game_for_prefabs, progress)
    try:
        with _room_for_deep_nodes(scene):
            reader = play(args)
            report(list(problems))
            main = library.add_scene(reader, args, play)
            progress("Writing", 0, 0)
            files = write_files(main, output, library.sources)
    finally:
        library.close()
        for game in games:
            game.close()
    report(library.losses.warnings())
    return files


def export_stage(scene_path: Pathish, output: Pathish, args: Mapping[str, object] | None = None, *,
                 project: Pathish | None = None, mode: Mode = "play", frames: int = 0, seed: int = 0) -> list[Path]:
    """Writes a scene as a .usda, .usdc, .usd or .usdz file, and returns the files that it wrote, `output` first.

    The layers of prefabs and models, and the textures, go into the folder OUTPUT.layers, or into the .usdz file.
    The scene is written as it stands after `frames` of play, or in edit mode as its files have it. What USD cannot
    hold gives a DioramaWarning, and so does a problem that does not keep the scene from opening.
    """
    return write_stage(os.fspath(scene_path), Path(output), arguments(args or {}), project, Playing(mode, frames, seed=seed),
                       warn_of, lambda activity, done, total: None)
