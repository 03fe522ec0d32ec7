"""`python -m diorama.usd export`, which `diorama export` runs for a USD output."""
import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from ... import _core
from ...errors import Diagnostic, DioramaError, failure
from ...game import Game
from ..console import Console
from .layers import with_absolute_assets
from .output import ENDINGS
from .stage import Playing, write_stage


def _wrong_usage(message: str) -> DioramaError:
    return failure("usage", f"{message}; see `diorama export --help`")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _wrong_usage(message)


def whole_number(text: str) -> int:
    if not 0 <= int(text) < 2 ** 31:
        raise ValueError(text)
    return int(text)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="python -m diorama.usd export", description="Write a scene as USD.", allow_abbrev=False)
    parser.add_argument("scene", metavar="SCENE", help="a scene, a keyed asset, a pack or a glTF file")
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help=f"a name that ends in {', '.join(ENDINGS)}")
    parser.add_argument("--arg", metavar="NAME=VALUE", action="append", default=[], help="set a parameter or a variant set")
    parser.add_argument("--project", metavar="DIR", help="the project's root")
    parser.add_argument("--edit", action="store_true", help="open in edit mode, where no aspect runs")
    parser.add_argument("--frames", metavar="N", type=whole_number, help="first run N frames")
    parser.add_argument("--input", metavar="FILE", help="play keys from JSON lines")
    parser.add_argument("--seed", metavar="N", type=whole_number, default=0, help="give math.random other numbers")
    parser.add_argument("--saves", metavar="DIR", help="the folder for game.save and game.load")
    parser.add_argument("--json", action="store_true", help="print diagnostics as JSON lines")
    options = parser.parse_args(argv)
    if Path(options.output).suffix.lower() not in ENDINGS:
        parser.error(f"the output's name must end in one of {', '.join(ENDINGS)}")
    if options.edit and options.input:
        parser.error("--input plays the scene, so it does not go with --edit")
    return options


def _arguments(options: argparse.Namespace) -> dict[str, object]:
    if not options.arg:
        return {}
    with Game(mode="edit", project=options.project) as game:
        try:
            return with_absolute_assets(_core.parse_arguments(game._session, options.scene, options.arg))
        except DioramaError as error:
            raise _wrong_usage(error.diagnostics[0].message) from None


def main(argv: list[str]) -> int:
    """The exit status: 0 when done, 1 if there was an error, and 2 for wrong usage."""
    as_json = "--json" in (argv[:argv.index("--")] if "--" in argv else argv)
    console = Console(as_json)
    heard: list[Diagnostic] = []
    # Prefabs are opened by their absolute paths, and a message reads better with a short one.
    here = ""

    def report(diagnostics: list[Diagnostic]) -> None:
        heard.extend(diagnostics)
        console.report(replace(each, file=each.file.removeprefix(here)) for each in diagnostics)

    try:
        options = _parse(argv)
        here = "" if os.path.isabs(options.scene) else os.path.join(os.getcwd(), "")
        if options.project and not os.path.isdir(options.project):
            raise failure("missing-file", "there is no such folder; --project takes the project's root", options.project)
        playing = Playing("edit" if options.edit else "play", options.frames, options.input, options.seed, options.saves)
        files = write_stage(options.scene, Path(options.output), _arguments(options), options.project, playing,
                            report, console.progress)
    except DioramaError as error:
        report(error.diagnostics)
        return 2 if error.code == "usage" else 1
    if not as_json:
        size = sum(file.stat().st_size for file in files)
        print(f"Exported {options.output} ({size} bytes{f' in {len(files)} files' if len(files) > 1 else ''})", file=sys.stderr)
    return int(any(each.severity == "error" for each in heard))
