"""`python -m diorama.usd import|export …`, which `diorama import` and `diorama export` run for USD files."""
import sys
from importlib import import_module

from ..errors import DioramaError
from . import require_openusd
from .console import Console

_COMMANDS = {"import": "importing", "export": "exporting"}


def main(argv: list[str]) -> int:
    """The exit status: 0 when done, 1 on failure, and 2 for wrong usage."""
    if not argv or argv[0] not in _COMMANDS:
        print("error[usage]: the first word is import or export", file=sys.stderr)
        return 2
    try:
        require_openusd()
        return int(import_module(f"diorama.usd.{_COMMANDS[argv[0]]}.command").main(argv[1:]))
    except DioramaError as error:
        options = argv[:argv.index("--")] if "--" in argv else argv
        Console(as_json="--json" in options).report(error.diagnostics)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
